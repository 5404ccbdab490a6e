package launch

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// endlessCycles is how long a thread's kernels may run if the user sets no limit. The
// clock itself has none then, since a program may sleep for as long as it likes.
const endlessCycles = 10_000_000_000

// Limit bounds the cycles of a thread.
type Limit struct {
	Cycles      uint64
	KernelsOnly bool // only those of its launches count
}

// NewLimit returns the limit for a value of --max-cycles, which may be 0.
func NewLimit(maxCycles uint64) Limit {
	return Limit{Cycles: cmp.Or(maxCycles, endlessCycles), KernelsOnly: maxCycles == 0}
}

// TileCounts describes all calls that one thread makes.
type TileCounts struct {
	Counts
	Overhead
}

// Tile is the fabric beside one thread's host core. It must be retired.
type Tile struct {
	Thread    sim.ThreadID
	Limit     Limit
	Counts    *TileCounts
	HostCosts core.Costs
	// Claim is set if threads share tiles. It is called before each launch, for the PEs that this thread holds.
	Claim func() (*Array, error)
	// OnFiring, if set, hears of each firing of a thread that is not alone.
	OnFiring func(cycle uint64, site *sim.Site)

	own     Array
	kernels map[*Kernel]*instance

	// Both are nil between launches.
	launched *Configuration
	engine   sim.Engine
}

// Call runs a kernel on its caller's clock. The engines are reused, but made anew once the caller has a strand.
func (t *Tile) Call(k *Kernel, from Caller, args, results []uint64) error {
	in := t.kernels[k]
	if in == nil || in.port == nil && from.Strand() != nil {
		in = t.instantiate(k, from.Strand())
	}
	return in.call(from, args, results)
}

func (t *Tile) instantiate(k *Kernel, strand sim.Strand) *instance {
	if t.kernels == nil {
		t.kernels = map[*Kernel]*instance{}
	}
	if earlier := t.kernels[k]; earlier != nil {
		earlier.retire()
	}
	var port *sim.Port
	if strand != nil {
		port = &sim.Port{Strand: strand, Kernel: k.Host.Name, OnFiring: t.OnFiring}
	}
	t.kernels[k] = newInstance(t, k, port)
	return t.kernels[k]
}

// array returns the PEs that the thread has for its next launch.
func (t *Tile) array() (*Array, error) {
	if t.Claim != nil {
		return t.Claim()
	}
	return &t.own, nil
}

// Count adds a launch, or a call that ran on the host core, to the counts of the tile and of a kernel.
func (t *Tile) Count(k *KernelCounts, launch sim.Counts) {
	k.Counts.add(launch)
	t.Counts.Counts.add(launch)
}

// Running returns the configuration and engine of the launch that is under way, or nil for both.
func (t *Tile) Running() (*Configuration, sim.Engine) { return t.launched, t.engine }

// CheckLimit returns an error if the thread is past its limit of cycles. Call it between launches.
func (t *Tile) CheckLimit(pos ir.Position, from Caller) error {
	cycles := from.CountedCycles()
	if t.Limit.KernelsOnly {
		cycles = t.Counts.Cycles
	}
	if cycles > t.Limit.Cycles {
		return &ir.Error{Pos: pos, Cause: fmt.Errorf("%w of %d", sim.ErrCycleLimit, t.Limit.Cycles), Remedy: "raise --max-cycles"}
	}
	return nil
}

// Retire hands what the tile's engines have counted to their configurations.
func (t *Tile) Retire() {
	for _, in := range t.kernels {
		in.retire()
	}
}
