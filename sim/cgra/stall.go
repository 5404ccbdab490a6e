package cgra

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/failure"
)

// overrun explains a launch that has reached its deadline.
func (e *Engine) overrun() error {
	var pos ir.Position
	for i := range e.slots {
		if s := &e.slots[i]; s.missing == 0 && s.source.Debug.Pos.Line != 0 {
			pos = s.source.Debug.Pos
			break
		}
	}
	return failure.Overrun("the kernel", pos, e.options.MaxCycles, e.Spins())
}

// Spins implements [sim.Profiler].
func (e *Engine) Spins() []sim.Spin {
	if !e.running() {
		return nil
	}
	end := min(e.now, e.deadline())
	since := end - failure.Lookback(end-e.launchedAt)
	var spins failure.Spins
	for i := range e.slots {
		if s := &e.slots[i]; s.usesBanks && s.kind != fabric.Store && s.askedAt >= since && s.askedAt > e.launchedAt {
			spins.Add(e.space, s.name(), s.source.Debug.Pos, s.source.Instruction.Contract, s.address, s.size)
		}
	}
	return spins.Sorted()
}

// checkDrained explains a launch in which nothing can fire, unless it has ended
// as it should.
func (e *Engine) checkDrained() error {
	if e.drained() {
		return nil
	}
	unfinished := e.unfinished()
	cycles := e.retiredAt - e.launchedAt
	ring := e.findRing()
	if ring == nil {
		unfinished.Cause = fmt.Errorf("the kernel stopped after %d cycles, but %w", cycles, unfinished.Cause)
		return unfinished
	}
	var text strings.Builder
	for _, w := range ring {
		fmt.Fprintf(&text, "\n  %s waits for a %s from %s", w.waiter.nameAndLine(), w.what, w.awaited.name())
	}
	return ir.Errorf(ring[0].waiter.source.Debug.Pos, "deadlock after %d cycles:%s", cycles, text.String())
}

// drained reports whether the launch has no work left.
func (e *Engine) drained() bool {
	for s := range e.slotsOf(e.active) {
		if s.looping {
			return false
		}
		for i := range s.outputs {
			if s.outputs[i].head.full {
				return false
			}
		}
	}
	return !slices.ContainsFunc(e.results, func(r result) bool { return !r.written })
}

// unfinished returns the first sign that the launch has work left.
func (e *Engine) unfinished() *ir.Error {
	for _, ed := range e.edges {
		if ed.head.full {
			return ir.Errorf(ed.consumer.source.Debug.Pos, "a token from %s is left over at %s",
				ed.producer.nameAndLine(), ed.consumer.name())
		}
	}
	for i := range e.slots {
		if s := &e.slots[i]; s.looping {
			return ir.Errorf(s.source.Debug.Pos, "%s is in the middle of a loop", s.name())
		}
	}
	for i := range e.results {
		if !e.results[i].written {
			return ir.Errorf(e.resultPosition(i), "result %d is missing", i)
		}
	}
	return nil
}

func (e *Engine) resultPosition(index int) ir.Position {
	for i := range e.slots {
		if s := &e.slots[i]; s.kind == fabric.Result && s.source.Instruction.Result == index {
			return s.source.Debug.Pos
		}
	}
	return ir.Position{}
}

// wait is one reason why a slot cannot fire.
type wait struct {
	waiter, awaited *slot
	what            string
}

func (s *slot) waits() []wait {
	var waits []wait
	for _, ed := range s.outputs {
		if ed.producerWaits {
			waits = append(waits, wait{s, ed.consumer, "credit"})
		}
	}
	for _, ed := range s.inputs {
		if ed != nil && ed.consumerWaits && ed.producer != nil {
			waits = append(waits, wait{s, ed.producer, "token"})
		}
	}
	return waits
}

// findRing returns a cycle of waits, or nil if there is none.
func (e *Engine) findRing() []wait {
	search := ringSearch{onPath: map[*slot]bool{}}
	for i := range e.slots {
		if ring := search.from(&e.slots[i]); ring != nil {
			return ring
		}
	}
	return nil
}

// ringSearch is a depth-first search through the waits.
type ringSearch struct {
	path   []wait
	onPath map[*slot]bool // false once a slot is explored
}

func (r *ringSearch) from(s *slot) []wait {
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

func (s *slot) name() string { return failure.SlotName(s.source) }

func (s *slot) nameAndLine() string {
	if pos := s.source.Debug.Pos; pos != (ir.Position{}) {
		return fmt.Sprintf("%s (%s)", s.name(), pos)
	}
	return s.name()
}
