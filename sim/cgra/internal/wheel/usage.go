package wheel

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/profile"
)

// account is what a slot needs to keep its tally. A wait is counted by the firing
// that ends it, unless [Wheel.Settle] has cut it first.
type account struct {
	loopCountedTo  uint64
	orderCountedTo uint64
	Order          *Edge         // with a profile, the input whose token orders its access; may be nil
	Stamp          profile.Stamp // if that is its only input
}

func (w *Wheel) openLedger() {
	visited := make([]bool, len(w.Slots))
	for i := range w.Slots {
		if s := &w.Slots[i]; s.Kind.AccessesMemory() {
			s.markOrdered(visited)
		}
	}
	w.Ledger, w.uncollected = profile.NewLedger(len(w.Slots)), newSlotSet(len(w.Slots))
	for i := range w.Slots {
		if s := &w.Slots[i]; s.Order != nil && s.First.Operands == 1<<fabric.Trigger {
			s.Stamp = w.Ledger.NewStamp()
		}
	}
}

// markOrdered finds the accesses whose trigger comes from s through tokens whose values nobody
// reads. A configuration does not mark its ordering edges, but such a path has no other purpose.
func (s *Slot) markOrdered(visited []bool) {
	for i := range s.Outputs {
		ed := &s.Outputs[i]
		switch next := ed.Consumer; {
		case ed.Use != AsEvent || next.Kind == fabric.Stream:
		case next.Kind.AccessesMemory():
			if ed.Operand == fabric.Trigger {
				next.Order, next.watched = ed, true
			}
		case !visited[next.Unit]:
			visited[next.Unit] = true
			next.markOrdered(visited)
		}
	}
}

// countLoopEnd is for a firing in which s has left its first state or gone back to it.
func (s *Slot) countLoopEnd(now uint64) {
	if !s.Looping {
		s.tally[profile.LoopCycles] += now + 1 - s.loopCountedTo
	}
	s.loopCountedTo = now + 1
}

// countOrderingWait is for a firing of an ordered access.
func (w *Wheel) countOrderingWait(s *Slot) {
	if s.Stamp != profile.NoStamp {
		w.Ledger.Fired(s.Stamp, w.Now)
		return
	}
	s.settleOrder(w.Now)
	s.orderCountedTo = w.Now + 1
}

// settleOrder counts the cycles before until in which s has lacked only its order token.
func (s *Slot) settleOrder(until uint64) {
	from, orderAt := s.orderCountedTo, uint64(0)
	for ed := range s.EdgesOf(s.Taking) {
		if ed == s.Order {
			orderAt = ed.tokenAt()
		} else {
			from = max(from, ed.tokenAt())
		}
	}
	s.tally[profile.OrderingWaits] += max(from, min(orderAt, until)) - from
	s.orderCountedTo = max(s.orderCountedTo, until)
}

// Settle counts the waits that are under way, as far as they lie before until.
// No slot may have fired in that cycle or later.
func (w *Wheel) Settle(until uint64) {
	if w.Ledger == nil {
		return
	}
	clear(w.involved)
	w.involve()
	w.uncollected.addAll(w.involved)
	for s := range w.slotsOf(w.involved) {
		if s.Looping {
			s.tally[profile.LoopCycles] += until - s.loopCountedTo
			s.loopCountedTo = until
		}
		if s.Order != nil && s.Stamp == profile.NoStamp {
			s.settleOrder(until)
		}
		if s.tokensAt < until && !slices.ContainsFunc(s.Inputs[:], (*Edge).starves) {
			creditsAt := min(s.creditsAt, until)
			if s.missing > 0 {
				creditsAt = until
			}
			s.tally[profile.BackPressured] += max(s.tokensAt, creditsAt) - s.tokensAt
			s.tokensAt = until
		}
	}
}

func (ed *Edge) starves() bool { return ed != nil && ed.consumerWaits }

// Collect moves the slots' tallies to the ledger, and appends them to packed.
func (w *Wheel) Collect(packed profile.Packed) profile.Packed {
	packer := profile.Packer{Packed: packed}
	for s := range w.slotsOf(w.uncollected) {
		if s.tally != (profile.Tally{}) {
			packer.Add(s.Unit, &s.tally)
			w.Ledger.AddTally(s.Unit, &s.tally)
			s.tally = profile.Tally{}
		}
	}
	clear(w.uncollected)
	return packer.Packed
}

// Usage is [sim.Profiler.Usage], once the other engines have posted their counts to the ledger.
func (w *Wheel) Usage() []sim.Usage {
	usage := make([]sim.Usage, len(w.Slots))
	for i := range usage {
		s := &w.Slots[i]
		usage[i] = w.Ledger.Usage(s.Unit, s.tally, s.Stamp)
		if !s.Loops {
			usage[i].Loops = 0
		}
	}
	return usage
}
