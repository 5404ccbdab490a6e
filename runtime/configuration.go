package runtime

import (
	"github.com/weft/weft/configabi"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/runtime/internal/report"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra"
	"github.com/weft/weft/sim/dfg"
)

// kernel is ready to be called on any tile.
type kernel struct {
	host           *ir.Host
	configurations []*configuration
	stats          *KernelStats
	usesDevices    bool
	baseline       baseline
	returned       uint64 // calls
}

// configuration is what a tile holds at one time.
type configuration struct {
	// newEngine takes a nil port for a thread that is alone.
	newEngine  func(port *sim.Port) (sim.Engine, error)
	loadCycles uint64

	graph    *ir.Graph              // with its lanes expanded; nil for an image alone
	netlist  *configabi.Netlist     // nil on the graph simulator
	mapped   *witness.Configuration // nil unless there are both
	analysis analysis.Configuration // of mapped

	stats *ConfigurationStats
	usage []sim.Usage   // by unit, over the engines that have been retired
	loops []loops.Loop  // once the run has ended
	watch *report.Watch // nil without a report
}

// loadGraph prepares k to run on the DFG simulator.
func (p *process) loadGraph(k *ir.Kernel) *kernel {
	ready := p.newKernel(&k.Host, DFG)
	ready.stats.Actors = countActors(k)
	for index, g := range k.Graphs {
		ready.usesDevices = ready.usesDevices || g.AccessesDevices()
		newEngine := func(port *sim.Port) (sim.Engine, error) {
			if p.engines != nil {
				return p.engines(k, index, port.Strand)
			}
			options := dfg.Options{Seed: p.options.Seed, MaxCycles: p.cycleLimit, Port: port, Profile: p.profiles()}
			return dfg.New(g, p.space, options)
		}
		ready.add(&configuration{newEngine: newEngine, graph: g.ExpandLanes()})
	}
	return ready
}

// loadImage prepares image to run on the fabric.
func (p *process) loadImage(image *configabi.Image) (*kernel, error) {
	f := p.options.Fabric
	netlists, err := image.Decode(f)
	if err != nil {
		return nil, err
	}
	ready := p.newKernel(image.Host(), CGRA)
	if p.options.On == RTL {
		ready.stats.On = RTL
	}
	ready.stats.PEs = countPEs(f)
	for _, netlist := range netlists {
		ready.usesDevices = ready.usesDevices || netlist.AccessesDevices()
		newEngine := func(port *sim.Port) (sim.Engine, error) {
			if p.options.On == RTL {
				return p.newRTLEngine(netlist, port)
			}
			options := cgra.Options{MaxCycles: p.cycleLimit, Port: port, Profile: p.profiles()}
			return cgra.New(f, netlist, p.space, options)
		}
		ready.add(&configuration{newEngine: newEngine, loadCycles: netlist.LoadCycles, netlist: netlist})
		ready.stats.SlotsUsed = max(ready.stats.SlotsUsed, len(netlist.Slots))
		ready.stats.PEsUsed = max(ready.stats.PEsUsed, countUsedPEs(netlist))
	}
	return ready, nil
}

// loadMapping runs the mapping's image, and keeps the mapping only to explain the run.
func (p *process) loadMapping(m *witness.Mapping) (*kernel, error) {
	image, err := configabi.Encode(m)
	if err != nil {
		return nil, err
	}
	k, err := p.loadImage(image)
	if err != nil {
		return nil, err
	}
	k.stats.Actors = countActors(m.Kernel)
	for i, c := range k.configurations {
		c.graph, c.mapped = m.Kernel.Graphs[i], &m.Configurations[i]
	}
	if p.profiles() {
		for i, analysed := range analysis.Analyse(m) {
			k.configurations[i].analysis = analysed
		}
	}
	return k, nil
}

// profiles reports whether engines count each unit's cycles. Sharing tiles needs that
// to tell a kernel that spins from one that works.
func (p *process) profiles() bool { return p.options.Profile || p.options.Fabric.Tiles > 0 }

func (p *process) newKernel(host *ir.Host, on Target) *kernel {
	k := &kernel{host: host, stats: &KernelStats{Name: host.Name, On: on}}
	p.kernels = append(p.kernels, k)
	return k
}

func (k *kernel) add(c *configuration) {
	c.stats = &ConfigurationStats{}
	k.configurations = append(k.configurations, c)
	k.stats.Configurations = append(k.stats.Configurations, c.stats)
}

// actorOf returns the actor whose firings a unit performs, or witness.NoActor.
func (c *configuration) actorOf(unit sim.Unit) ir.ActorID {
	switch {
	case c.netlist == nil:
		return ir.ActorID(unit)
	case c.analysis.Decoded == nil:
		return witness.NoActor
	default:
		return c.mapped.Slots[c.analysis.Decoded[unit]].Actor
	}
}

// retire keeps what an engine that will not be launched again has counted.
func (c *configuration) retire(engine sim.Engine) {
	profiler, ok := engine.(sim.Profiler)
	if !ok {
		return
	}
	usage := profiler.Usage()
	if c.usage == nil {
		c.usage = usage
		return
	}
	for unit := range usage {
		c.usage[unit].Add(usage[unit])
	}
}
