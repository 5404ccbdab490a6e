package runtime

import (
	"errors"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// Undoing a call costs time for each allocation there is, and for each byte of those that it
// writes. That must stay in proportion to the calls, or their speed-up goes unmeasured.
const (
	undoBytesPerAllocation = 128
	undoBytesAtFirst       = 256 << 20
	undoBytesPerCycle      = 16
)

// baseline is what the host core would take for a kernel's calls.
type baseline struct {
	calls     uint64 // that it covers
	cycles    uint64
	undoBytes uint64
}

// replace returns the builtin that stands for function id.
func (p *process) replace(id ssa.FuncID, k *kernel) core.Builtin {
	return func(thread *core.Thread, args, results []uint64) (err error) {
		if p.inTrial {
			return thread.Call(id, args, results)
		}
		if p.measures(k) {
			if err := p.tryOnCore(thread, id, args, &k.baseline); err != nil {
				return err
			}
		}
		t := p.tiles[thread]
		if p.options.Verify {
			err = p.callVerified(thread, id, k, args, results)
		} else {
			err = t.call(k, thread, args, results)
		}
		if err != nil {
			return err
		}
		return t.checkCycleLimit(thread.Pos(), thread)
	}
}

// measures reports whether the next call of k goes to the host core first. The first call
// does even without a profile, since that finds an endless loop at once.
func (p *process) measures(k *kernel) bool {
	// Alone, a call that waits for another thread would never end. A system simulator cannot undo one.
	canUndo := !p.replayed && !p.space.IsSplit() && !p.space.IsDelegated()
	affordable := k.baseline.undoBytes <= undoBytesAtFirst+undoBytesPerCycle*k.baseline.cycles
	return canUndo && affordable && k.baseline.calls == k.stats.Calls && (p.options.Profile || k.stats.Calls == 0)
}

// tryOnCore runs a call on the host core, undoes it and adds it to b. It adds nothing if the
// call fails, which the real call then reports, or comes to a device, which it cannot reach
// without a strand. Only an endless loop is an error here, as a simulator would take far
// longer to find it.
func (p *process) tryOnCore(thread *core.Thread, id ssa.FuncID, args []uint64, b *baseline) (endless error) {
	p.inTrial = true
	defer func() { p.inTrial = false }()
	p.space.Trial(func() {
		scratch := p.scratchOf(thread)
		switch err := scratch.Call(id, args, nil); {
		case err == nil:
			b.calls++
			b.cycles += scratch.Cycles()
			b.undoBytes += p.bytesToUndo()
		case errors.Is(err, core.ErrEndlessLoop):
			endless = err
		}
	})
	return endless
}

func (p *process) bytesToUndo() uint64 {
	bytes := undoBytesPerAllocation * uint64(len(p.space.Windows()))
	for _, base := range p.space.Written() {
		bytes += p.space.Remaining(base)
	}
	return bytes
}

// speedup is 0 unless the baseline covers every call, and all of them have returned.
func (k *kernel) speedup() float64 {
	s := k.stats
	if s.Calls == 0 || k.baseline.calls != s.Calls || k.returned != s.Calls {
		return 0
	}
	return float64(k.baseline.cycles) / float64(s.Cycles+s.ConfigurationCycles+s.HostCycles)
}

func (p *process) scratchOf(thread *core.Thread) *core.Thread {
	scratch := thread.Scratch()
	scratch.SetCycleLimit(p.options.MaxCycles)
	return scratch
}

// keepOnCore returns a builtin that runs function id itself and counts its cycles.
func (p *process) keepOnCore(id ssa.FuncID, stats *KernelStats) core.Builtin {
	p.stats.Kernels = append(p.stats.Kernels, stats)
	return func(thread *core.Thread, args, results []uint64) error {
		if p.inTrial {
			return thread.Call(id, args, results)
		}
		t := p.tiles[thread]
		// Waiting is not the kernel's, nor is what other kernels take during the call.
		unclaimed := func() uint64 {
			return thread.Cycles() - thread.Waited() - t.usage.ConfigurationCycles - t.usage.KernelCycles
		}
		before := unclaimed()
		stats.Calls++
		err := thread.Call(id, args, results)
		t.count(stats, sim.Counts{Cycles: unclaimed() - before})
		return err
	}
}
