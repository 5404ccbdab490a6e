// Package launch calls kernels. It holds the one interpreter of their host steps, which
// loads each configuration into a tile and launches it on an engine.
package launch

import (
	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/sim"
)

// Kernel is ready to be called on any tile.
type Kernel struct {
	Host           *ir.Host
	Configurations []*Configuration
	UsesDevices    bool
	Counts         KernelCounts

	hierarchy *caches.Hierarchy // nil if its memory is flat
}

// Counts adds up launches.
type Counts struct{ Launches, Cycles, Firings uint64 }

func (c *Counts) add(launch sim.Counts) {
	c.Launches++
	c.Cycles += launch.Cycles
	c.Firings += launch.Firings
}

// Overhead is the cycles that calls take outside their launches.
type Overhead struct {
	ConfigurationCycles uint64
	HostCycles          uint64 // in the kernel's own host code
	SplitCycles         uint64 // the part of HostCycles in calls that launched more than once
}

func (o *Overhead) add(other Overhead) {
	o.ConfigurationCycles += other.ConfigurationCycles
	o.HostCycles += other.HostCycles
	o.SplitCycles += other.SplitCycles
}

// KernelCounts describes all calls to a kernel.
type KernelCounts struct {
	Counts
	Overhead
	Calls, Returns uint64
}

// AddWork adds all but the calls of another kernel.
func (c *KernelCounts) AddWork(other KernelCounts) {
	c.Launches += other.Launches
	c.Cycles += other.Cycles
	c.Firings += other.Firings
	c.Overhead.add(other.Overhead)
}

// Configuration is what a tile runs in one launch.
type Configuration struct {
	Graph    *ir.Graph              // with its lanes expanded; nil for an image alone
	Netlist  *configabi.Netlist     // nil on the graph simulator
	Mapped   *witness.Configuration // nil unless there are both
	Analysis analysis.Configuration // of Mapped, if engines profile
	Caches   *caches.Client         // nil if its memory is flat

	Counts  Counts
	Loading Loading
	// Chosen counts the calls that entered its version of the kernel through it.
	Chosen uint64
	Usage  []sim.Usage // by unit, over the engines that have been retired
	// OnLaunch, if set, hears of each launch before it begins.
	OnLaunch func(engine sim.Engine, thread sim.ThreadID, cycle uint64)

	// newEngine takes a nil port for a thread that is alone.
	newEngine  func(port *sim.Port) (sim.Engine, error)
	loadCycles uint64
	contexts   fabric.Contexts // of the fabric that it is for
	follower   *Configuration  // likely to be launched next, by the host code; may be nil
}

// Version names the form of the kernel that c is part of. It is empty if the host has no choice, or for an image alone.
func (c *Configuration) Version() string {
	if c.Graph == nil {
		return ""
	}
	return c.Graph.Version
}

// ActorOf returns the actor whose firings a unit performs, or witness.NoActor.
func (c *Configuration) ActorOf(unit sim.Unit) ir.ActorID {
	switch {
	case c.Netlist == nil:
		return ir.ActorID(unit)
	case c.Analysis.Decoded == nil:
		return witness.NoActor
	default:
		return c.Mapped.Slots[c.Analysis.Decoded[unit]].Actor
	}
}

// retire keeps what an engine that will not be launched again has counted.
func (c *Configuration) retire(engine sim.Engine) {
	profiler, ok := engine.(sim.Profiler)
	if !ok {
		return
	}
	usage := profiler.Usage()
	if c.Usage == nil {
		c.Usage = usage
		return
	}
	for unit := range usage {
		c.Usage[unit].Add(usage[unit])
	}
}
