package wheel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Overrun explains a launch that has reached its deadline.
func (w *Wheel) Overrun() error {
	var pos ir.Position
	for i := range w.Slots {
		if s := &w.Slots[i]; s.missing == 0 && s.Source.Debug.Pos.Line != 0 {
			pos = s.Source.Debug.Pos
			break
		}
	}
	return failure.Overrun("the kernel", pos, w.maxCycles, w.Spins())
}

// Spins is [sim.Profiler.Spins].
func (w *Wheel) Spins() []sim.Spin {
	if !w.Running() {
		return nil
	}
	end := min(w.Now, w.Deadline())
	since := end - failure.Lookback(end-w.LaunchedAt)
	var spins failure.Spins
	for i := range w.Slots {
		if s := &w.Slots[i]; s.UsesBanks && s.Kind != fabric.Store && s.askedAt >= since && s.askedAt > w.LaunchedAt {
			spins.Add(w.Space, s.Name(), s.Source.Debug.Pos, s.Source.Instruction.Contract, s.address, s.size)
		}
	}
	return spins.Sorted()
}

// CheckDrained explains a launch in which nothing can fire, unless it has ended
// as it should.
func (w *Wheel) CheckDrained() error {
	if w.Drained() {
		return nil
	}
	unfinished := w.unfinished()
	cycles := w.RetiredAt - w.LaunchedAt
	ring := w.findRing()
	if ring == nil {
		unfinished.Cause = fmt.Errorf("the kernel stopped after %d cycles, but %w", cycles, unfinished.Cause)
		return unfinished
	}
	var text strings.Builder
	for _, w := range ring {
		fmt.Fprintf(&text, "\n  %s waits for a %s from %s", w.waiter.nameAndLine(), w.what, w.awaited.Name())
	}
	return ir.Errorf(ring[0].waiter.Source.Debug.Pos, "deadlock after %d cycles:%s", cycles, text.String())
}

// Drained reports whether the launch has no work left.
func (w *Wheel) Drained() bool {
	for s := range w.slotsOf(w.active) {
		if s.Looping {
			return false
		}
		for i := range s.Outputs {
			if s.Outputs[i].Head.full {
				return false
			}
		}
	}
	return !slices.ContainsFunc(w.Results, func(r Result) bool { return !r.Written })
}

// unfinished returns the first sign that the launch has work left.
func (w *Wheel) unfinished() *ir.Error {
	for _, ed := range w.edges {
		if ed.Head.full {
			return ir.Errorf(ed.Consumer.Source.Debug.Pos, "a token from %s is left over at %s",
				ed.Producer.nameAndLine(), ed.Consumer.Name())
		}
	}
	for i := range w.Slots {
		if s := &w.Slots[i]; s.Looping {
			return ir.Errorf(s.Source.Debug.Pos, "%s is in the middle of a loop", s.Name())
		}
	}
	for i := range w.Results {
		if !w.Results[i].Written {
			return ir.Errorf(w.resultPosition(i), "result %d is missing", i)
		}
	}
	return nil
}

func (w *Wheel) resultPosition(index int) ir.Position {
	for i := range w.Slots {
		if s := &w.Slots[i]; s.Kind == fabric.Result && s.Source.Instruction.Result == index {
			return s.Source.Debug.Pos
		}
	}
	return ir.Position{}
}

// wait is one reason why a slot cannot fire.
type wait struct {
	waiter, awaited *Slot
	what            string
}

func (s *Slot) waits() []wait {
	var waits []wait
	for _, ed := range s.Outputs {
		if ed.producerWaits {
			waits = append(waits, wait{s, ed.Consumer, "credit"})
		}
	}
	for _, ed := range s.Inputs {
		if ed != nil && ed.consumerWaits && ed.Producer != nil {
			waits = append(waits, wait{s, ed.Producer, "token"})
		}
	}
	return waits
}

// findRing returns a cycle of waits, or nil if there is none.
func (w *Wheel) findRing() []wait {
	search := ringSearch{onPath: map[*Slot]bool{}}
	for i := range w.Slots {
		if ring := search.from(&w.Slots[i]); ring != nil {
			return ring
		}
	}
	return nil
}

// ringSearch is a depth-first search through the waits.
type ringSearch struct {
	path   []wait
	onPath map[*Slot]bool // false once a slot is explored
}

func (r *ringSearch) from(s *Slot) []wait {
	onPath, seen := r.onPath[s]
	if onPath {
		return r.path[slices.IndexFunc(r.path, func(w wait) bool { return w.waiter == s }):]
	}
	if seen {
		return nil
	}
	r.onPath[s] = true
	for _, w := range s.waits() {
		r.path = append(r.path, w)
		if ring := r.from(w.awaited); ring != nil {
			return ring
		}
		r.path = r.path[:len(r.path)-1]
	}
	r.onPath[s] = false
	return nil
}

func (s *Slot) Name() string { return failure.SlotName(s.Source) }

func (s *Slot) nameAndLine() string {
	if pos := s.Source.Debug.Pos; pos != (ir.Position{}) {
		return fmt.Sprintf("%s (%s)", s.Name(), pos)
	}
	return s.Name()
}
