package runtime

import (
	"errors"
	"path/filepath"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/rtl"
)

// newRTLEngine returns an engine on the one RTL simulator of the run.
func (p *process) newRTLEngine(netlist *configabi.Netlist, port *sim.Port) (sim.Engine, error) {
	switch {
	case port == nil:
	case p.tracer != nil:
		return nil, errors.New("a run on RTL cannot be traced; use --on cgra")
	case p.space.IsSplit():
		return nil, errors.New("the RTL runs only programs with one thread; use --on cgra")
	default:
		return nil, errors.New("the RTL runs only programs with one thread and no devices; use --on cgra")
	}
	if p.rtl == nil {
		options := rtl.Options{MaxCycles: p.cycleLimit, OnBuild: p.beginRTLBuild}
		if p.options.CacheDir != "" {
			options.CacheDir = filepath.Join(p.options.CacheDir, "rtl")
		}
		p.rtl = rtl.New(p.options.Fabric, p.space, options)
	}
	return p.rtl.Engine(netlist), nil
}

// beginRTLBuild keeps a build, which the first launch starts, out of the time of simulation.
func (p *process) beginRTLBuild() (done func()) {
	p.options.Progress("building " + p.options.Fabric.Name + " with Verilator")
	var seconds float64
	stop := timed(&seconds)
	return func() {
		stop()
		p.stats.Seconds.Simulate -= seconds
		p.options.Progress("simulating")
	}
}

func (p *process) closeRTL() {
	if p.rtl != nil {
		p.rtl.Close()
	}
}
