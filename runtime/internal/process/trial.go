package process

import (
	"errors"

	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/sim/core"
)

// These bound the work of a trial that is slow to simulate: library calls and extra threads.
const (
	trialLibraryCalls = 1 << 23
	trialThreadCycles = 1 << 26 // of each thread but the first
)

// ErrTrialTooLong ends a process with [Options.Trial] that has used up its calls of the library.
var ErrTrialTooLong = errors.New("the trial has made too many calls")

// boundThread sets a trial's limit for a thread. Waits do not count, since they take no time to simulate.
func (p *Process) boundThread(thread *core.Thread) {
	if !p.options.Trial {
		return
	}
	if thread.ExcuseWaits(); thread.ID() != 0 {
		thread.SetCycleLimit(thread.CountedCycles() + trialThreadCycles)
	}
}

// SpareTile returns an empty tile that no other thread shares, and whose counts go nowhere.
func (t *Thread) SpareTile() *launch.Tile {
	tile := t.process.newTile(t.Core, &Usage{ID: t.Tile.Thread})
	tile.Claim = nil
	return tile
}

// libraryFunction finds a function of the C library. In a trial, its calls count towards trialLibraryCalls.
func (p *Process) libraryFunction(symbol string) (core.Builtin, bool) {
	builtin, found := p.library.Builtin(symbol)
	if !found || !p.options.Trial {
		return builtin, found
	}
	return func(thread *core.Thread, args, results []uint64) error {
		if p.libraryCalls++; p.libraryCalls > trialLibraryCalls {
			return ErrTrialTooLong
		}
		return builtin(thread, args, results)
	}, true
}
