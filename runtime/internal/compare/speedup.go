// Package compare runs a kernel's calls on the host core too: for its speed-up, and to verify it.
package compare

import (
	"errors"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/sim/core"
)

// Undoing a measured call takes wall time, estimated here as bytes to copy. Measuring stops, and no
// speed-up is reported, once that exceeds undoBytesAtFirst plus undoBytesPerCycle for each cycle measured.
const (
	undoBytesPerTrial      = 32 << 10 // about 5 µs
	undoBytesPerAllocation = 64
	undoBytesAtFirst       = 1 << 30
	undoBytesPerCycle      = 4
)

// Baseline finds what the host core would take for a kernel's calls.
type Baseline struct {
	Function ssa.FuncID
	Kernel   *launch.Kernel
	// FirstCallOnly saves time if nobody needs a speed-up. Trying that call still finds an endless loop at once.
	FirstCallOnly bool

	calls     uint64 // measured so far
	cycles    uint64
	undoBytes uint64
}

// Before wraps call so that it is first measured on the host core. Once one call is missed, no more are measured.
func (b *Baseline) Before(call process.Call) process.Call {
	return func(t *process.Thread, args, results []uint64) error {
		if b.measuresNext(t.Core.Space()) {
			if err := b.try(t, args); err != nil {
				return err
			}
		}
		return call(t, args, results)
	}
}

func (b *Baseline) measuresNext(space *memory.Space) bool {
	// Alone, a call that waits for another thread would never end. A system simulator cannot undo one.
	canUndo := !space.IsSplit() && !space.IsDelegated()
	affordable := b.undoBytes <= undoBytesAtFirst+undoBytesPerCycle*b.cycles
	calls := b.Kernel.Counts.Calls
	return canUndo && affordable && b.calls == calls && (calls == 0 || !b.FirstCallOnly)
}

// try runs a call on the host core, undoes it and counts it. It counts nothing if the call
// fails, which the real call then reports, or comes to a device, which it cannot reach
// without a strand. Only an endless loop is an error here, as a simulator would take far
// longer to find it.
func (b *Baseline) try(t *process.Thread, args []uint64) (endless error) {
	space := t.Core.Space()
	space.Trial(func() {
		undoneInCaches := t.TryOnScratch(func(scratch *core.Thread) {
			switch err := scratch.Call(b.Function, args, nil); {
			case err == nil:
				b.calls++
				b.cycles += scratch.Cycles()
				b.undoBytes += bytesToUndo(space)
			case errors.Is(err, core.ErrEndlessLoop):
				endless = err
			}
		})
		b.undoBytes += undoneInCaches
	})
	return endless
}

func bytesToUndo(space *memory.Space) uint64 {
	bytes := undoBytesPerTrial + undoBytesPerAllocation*uint64(len(space.Windows()))
	for _, base := range space.Written() {
		bytes += 3 * space.Remaining(base) // the copy is allocated, made and copied back
	}
	return bytes
}

// Host is what the host core adds to a kernel in which it takes over. It is zero for any other.
type Host struct {
	Cycles uint64 // between the parts
	// CutCycles is the overhead of calling a part, which the kernel would not have if it ran uncut on the host core.
	CutCycles uint64
}

// Speedup is that of a kernel's parts together with the host core's work between them. It is 0
// unless the baselines cover every call, and all of those have returned.
func Speedup(parts []*Baseline, host Host) float64 {
	before, after := host.Cycles, host.Cycles
	for _, b := range parts {
		if b.Kernel == nil {
			return 0
		}
		counts := &b.Kernel.Counts
		if b.calls != counts.Calls || counts.Returns != counts.Calls {
			return 0
		}
		before = before + b.cycles - min(before+b.cycles, host.CutCycles*b.calls)
		after += counts.Cycles + counts.ConfigurationCycles + counts.HostCycles
	}
	if after == host.Cycles {
		return 0
	}
	return float64(before) / float64(after)
}
