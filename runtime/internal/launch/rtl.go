package launch

import (
	"errors"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rtl"
	"github.com/weft/weft/sim"
)

// RTL makes engines on one simulator of a fabric's SystemVerilog. It must be closed.
type RTL struct {
	Fabric  *fabric.Fabric
	Space   *memory.Space
	Options rtl.Options
	Traced  bool // the run writes a trace

	simulator *rtl.Simulator // nil until a kernel is called
}

// Engine is a [NetlistEngines].
func (r *RTL) Engine(netlist *configabi.Netlist, port *sim.Port, client *caches.Client) (sim.Engine, error) {
	switch {
	case port == nil:
	case r.Traced:
		return nil, errors.New("a run on RTL cannot be traced; use --on cgra")
	case r.Space.IsSplit():
		return nil, errors.New("the RTL runs only programs with one thread; use --on cgra")
	default:
		return nil, errors.New("the RTL runs only programs with one thread and no devices; use --on cgra")
	}
	if r.simulator == nil {
		r.simulator = rtl.New(r.Fabric, r.Space, r.Options)
	}
	return r.simulator.Engine(netlist, client), nil
}

// Close ends the simulator, if it has begun.
func (r *RTL) Close() {
	if r.simulator != nil {
		r.simulator.Close()
	}
}
