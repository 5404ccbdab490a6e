package trial

import (
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
)

// MaxCandidates is the most that are tried at a time.
const MaxCandidates = 16

// Set has a bit for each candidate.
type Set uint32

// Turns runs candidates on the host core. It measures each, and notes how they alternate,
// since a fabric loads a configuration again whenever another has run in between.
type Turns struct {
	Counts  [MaxCandidates]launch.KernelCounts
	between [MaxCandidates]map[Set]uint64 // how often just those have run since a candidate's last call
	threads map[*process.Thread]*threadTurns
}

type threadTurns struct {
	inside bool
	called Set
	since  [MaxCandidates]Set
}

// Call returns what runs in place of one of a candidate's parts.
func (t *Turns) Call(candidate int, part ssa.FuncID) process.Call {
	if t.threads == nil {
		t.threads = map[*process.Thread]*threadTurns{}
	}
	t.between[candidate] = map[Set]uint64{}
	counted := process.OnCore(part, &t.Counts[candidate])
	return func(thread *process.Thread, args, results []uint64) error {
		own := t.threads[thread]
		if own == nil {
			own = &threadTurns{}
			t.threads[thread] = own
		}
		if own.inside {
			// On a fabric, this call would be inlined.
			return thread.Core.Call(part, args, results)
		}
		t.note(own, candidate)
		own.inside = true
		err := counted(thread, args, results)
		own.inside = false
		return err
	}
}

func (t *Turns) note(own *threadTurns, candidate int) {
	self, others := Set(1)<<candidate, own.since[candidate]
	if own.called&self == 0 {
		others = ^Set(0) // the first call always loads
	}
	if others == 0 {
		return
	}
	t.between[candidate][others]++
	for other := range own.since {
		own.since[other] |= self
	}
	own.called, own.since[candidate] = own.called|self, 0
}

// Loads returns how often a candidate's configuration is loaded if a set that holds it is on the fabric.
func (t *Turns) Loads(candidate int, offloaded Set) (loads uint64) {
	for others, times := range t.between[candidate] {
		if others&offloaded != 0 {
			loads += times
		}
	}
	return loads
}
