package trial

import (
	"math/bits"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/process"
)

// MaxCandidates is the most that are tried at a time.
const MaxCandidates = 16

// Set has a bit for each candidate.
type Set uint32

// Turns runs candidates on the host core. It measures each, and notes how they alternate,
// since a fabric loads a configuration again once others have taken its place.
type Turns struct {
	// Timings must each come from [NewTiming].
	Timings []*Timing
	// Contexts is how many configurations a tile holds.
	Contexts int

	calls   Calls
	between [MaxCandidates]map[Set]uint64 // by candidate: its calls, counted by the others that ran since its last
	threads map[*process.Thread]*threadTurns
}

type threadTurns struct {
	called Set
	since  [MaxCandidates]Set
}

// firstCall is the key in Turns.between for a thread's first call of a candidate, which always loads.
const firstCall = ^Set(0)

// Call returns what runs in place of one of a candidate's parts.
func (t *Turns) Call(candidate int, part ssa.FuncID) process.Call {
	if t.threads == nil {
		t.threads = map[*process.Thread]*threadTurns{}
	}
	t.between[candidate] = map[Set]uint64{}
	return t.calls.Outermost(part, func(thread *process.Thread, args, results []uint64) error {
		if t.threads[thread] == nil {
			t.threads[thread] = &threadTurns{}
		}
		t.note(t.threads[thread], candidate)
		before := busyCycles(thread)
		err := thread.Core.Call(part, args, results)
		t.Timings[candidate].add(busyCycles(thread)-before, err == nil)
		return err
	})
}

func (t *Turns) note(own *threadTurns, candidate int) {
	self, others := Set(1)<<candidate, own.since[candidate]
	if own.called&self == 0 {
		others = firstCall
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

// loads returns how often a candidate's configuration is loaded if it shares the fabric with the rest of offloaded.
func (t *Turns) loads(candidate int, offloaded Set) (loads uint64) {
	for others, times := range t.between[candidate] {
		if others == firstCall || bits.OnesCount32(uint32(others&offloaded)) >= t.Contexts {
			loads += times
		}
	}
	return loads
}
