package launch

import (
	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra"
	"github.com/weft/weft/sim/dfg"
)

// The makers of engines. The port is nil for a thread that is alone, and the client if memory is flat.
type (
	GraphEngines   func(g *ir.Graph, port *sim.Port) (sim.Engine, error)
	NetlistEngines func(netlist *configabi.Netlist, port *sim.Port, client *caches.Client) (sim.Engine, error)
)

// Simulators makes the engines of weft's own two simulators.
type Simulators struct {
	Fabric    *fabric.Fabric
	Space     *memory.Space
	Seed      uint64
	MaxCycles uint64
	Profile   bool
	Interpret bool
}

// DFG is a [GraphEngines].
func (s *Simulators) DFG(g *ir.Graph, port *sim.Port) (sim.Engine, error) {
	options := dfg.Options{Seed: s.Seed, MaxCycles: s.MaxCycles, Port: port, Profile: s.Profile, Interpret: s.Interpret}
	options.Acknowledges = s.Fabric != nil && s.Fabric.AcknowledgeLatency() > 0
	return dfg.New(g, s.Space, options)
}

// CGRA is a [NetlistEngines].
func (s *Simulators) CGRA(netlist *configabi.Netlist, port *sim.Port, client *caches.Client) (sim.Engine, error) {
	return cgra.New(s.Fabric, netlist, s.Space, cgra.Options{
		MaxCycles: s.MaxCycles, Port: port, Caches: client, Profile: s.Profile, Interpret: s.Interpret,
	})
}

// LoadGraph prepares k to run as graphs.
func LoadGraph(k *ir.Kernel, engines GraphEngines) *Kernel {
	ready := &Kernel{Host: &k.Host}
	for _, g := range k.Graphs {
		ready.UsesDevices = ready.UsesDevices || g.AccessesDevices()
		newEngine := func(port *sim.Port) (sim.Engine, error) { return engines(g, port) }
		ready.Configurations = append(ready.Configurations, &Configuration{newEngine: newEngine, Graph: g.ExpandForIdealPorts()})
	}
	return ready
}

// LoadImage prepares image to run on f.
func LoadImage(image *configabi.Image, f *fabric.Fabric, engines NetlistEngines) (*Kernel, error) {
	netlists, err := image.Decode(f)
	if err != nil {
		return nil, err
	}
	ready := &Kernel{Host: image.Host()}
	for _, netlist := range netlists {
		ready.UsesDevices = ready.UsesDevices || netlist.AccessesDevices()
		c := &Configuration{loadCycles: netlist.LoadCycles, contexts: f.Contexts, Netlist: netlist}
		c.newEngine = func(port *sim.Port) (sim.Engine, error) { return engines(netlist, port, c.Caches) }
		ready.Configurations = append(ready.Configurations, c)
	}
	ready.guessFollowers()
	return ready, nil
}

// LoadMapping runs the mapping's image on f, and keeps the mapping only to explain the run.
func LoadMapping(m *witness.Mapping, f *fabric.Fabric, engines NetlistEngines) (*Kernel, error) {
	image, err := configabi.Encode(m)
	if err != nil {
		return nil, err
	}
	k, err := LoadImage(image, f, engines)
	if err != nil {
		return nil, err
	}
	for i, c := range k.Configurations {
		c.Graph, c.Mapped = m.Kernel.Graphs[i], &m.Configurations[i]
	}
	return k, nil
}

// Analyse relates the units of a kernel that was loaded from m to its actors and loops.
func (k *Kernel) Analyse(m *witness.Mapping) {
	for i, analysed := range analysis.Analyse(m) {
		k.Configurations[i].Analysis = analysed
	}
}
