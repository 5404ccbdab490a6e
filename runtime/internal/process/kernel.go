package process

import (
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// Call is what a thread does in place of a function.
type Call func(t *Thread, args, results []uint64) error

// OnTile returns a call that launches k.
func OnTile(k *launch.Kernel) Call {
	return func(t *Thread, args, results []uint64) error {
		if err := t.Tile.Call(k, t.Core, args, results); err != nil {
			return err
		}
		return t.Tile.CheckLimit(t.Core.Pos(), t.Core)
	}
}

// unclaimed is the thread's clock without its waits, and without what kernels have counted.
func (t *Thread) unclaimed() uint64 {
	counts := t.Tile.Counts
	return t.Core.Cycles() - t.Core.Waited() - counts.ConfigurationCycles - counts.Cycles - counts.HostCycles
}

// OnCore returns a call that runs a function itself, and counts it as a kernel.
func OnCore(function ssa.FuncID, counts *launch.KernelCounts) Call {
	return func(t *Thread, args, results []uint64) error {
		if err := t.beginKernel(); err != nil {
			return err
		}
		before := t.unclaimed()
		counts.Calls++
		err := t.Core.Call(function, args, results)
		t.Tile.Count(counts, sim.Counts{Cycles: t.unclaimed() - before})
		return err
	}
}

// BetweenParts returns a call that runs a function which calls the parts of a kernel, and counts it as that kernel's host code.
func BetweenParts(function ssa.FuncID, counts *launch.KernelCounts) Call {
	return func(t *Thread, args, results []uint64) error {
		before := t.unclaimed()
		counts.Calls++
		err := t.Core.Call(function, args, results)
		spent := t.unclaimed() - before
		counts.HostCycles += spent
		t.Tile.Counts.HostCycles += spent
		return err
	}
}

func (p *Process) overrides() map[ssa.FuncID]core.Builtin {
	overrides := map[ssa.FuncID]core.Builtin{}
	for function, call := range p.options.Kernels {
		overrides[function] = func(thread *core.Thread, args, results []uint64) error {
			if t := p.running[thread]; t != nil {
				return call(t, args, results)
			}
			return thread.Call(function, args, results) // on a scratch core
		}
	}
	return overrides
}
