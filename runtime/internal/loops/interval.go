package loops

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/sim"
)

// longRun is the number of iterations from which a slot's running ahead into its queues hardly skews its timing.
const longRun = 64

func (m *measurer) measureMapped(loop *Loop, mapped *analysis.Loop) {
	loop.ResourceBound, loop.RecurrenceBound, loop.Mapped = mapped.ResourceBound, mapped.RecurrenceBound, mapped.Interval
	loop.Limit, loop.Critical = mapped.Limit, mapped.Critical
	if mapped.PerIteration == analysis.NoSlot {
		return
	}
	loop.Iterations = m.bySlot[mapped.PerIteration].Firing
	if mapped.Head == analysis.NoSlot {
		return
	}
	if head := m.bySlot[mapped.Head]; head.Firing > head.Loops && loop.Iterations > head.Loops {
		loop.Achieved = m.achieved(loop, mapped, head)
	}
}

// achieved returns a loop's cycles per iteration.
//
// Each slot that holds the loop's control has counted the cycles from the first iteration of
// a run to the last. That count can err both ways. It is too low for a slot that runs ahead
// into its queues. It is too high for one that begins early, or is held up in mid-run, while
// a loop beside this one is at work.
func (m *measurer) achieved(loop *Loop, mapped *analysis.Loop, head sim.Usage) float64 {
	interval := meanGap(head)
	if loop.hasSiblings {
		pacers := loop.actors
		if !mapped.Varies || loop.Iterations >= longRun*head.Loops {
			interval = min(interval, m.leastGap(loop, head.Loops))
		} else if mapped.Limit == analysis.Recurrence {
			pacers = loop.Critical
		}
		if !m.LateMemory {
			interval = min(interval, m.slowestAlone(loop, pacers))
		}
	}
	if loop.Collisions+loop.Forwardings > 0 {
		interval = max(interval, m.collidingPace(loop, head.Loops))
	}
	interval = max(interval, m.fastestPossible(loop, mapped))
	return min(interval, float64(m.Cycles)/float64(loop.Iterations))
}

// meanGap is the mean time from one firing of a slot to the next within a run.
func meanGap(slot sim.Usage) float64 { return float64(slot.InLoop) / float64(slot.Firing-slot.Loops) }

// leastGap is the mean gap of the slot that begins last: the one that waits for a sibling's result.
func (m *measurer) leastGap(loop *Loop, runs uint64) float64 {
	least := float64(m.Cycles)
	for _, id := range loop.actors {
		if slot := m.byActor[id]; slot.Loops == runs && slot.Firing >= loop.Iterations {
			least = min(least, meanGap(slot))
		}
	}
	return least
}

// collidingPace is the pace of the slots that wait for the iteration before. The loop's control
// is no guide to it: that can start dozens of iterations before the first of those waits has ended.
func (m *measurer) collidingPace(loop *Loop, runs uint64) (slowest float64) {
	for _, id := range loop.actors {
		slot := m.byActor[id]
		if slot.Loops == runs && slot.Firing > runs {
			slowest = max(slowest, meanGap(slot))
		}
		slowest = max(slowest, float64(slot.Firing+slot.OrderingWait)/float64(loop.Iterations))
	}
	if !loop.hasSiblings {
		return slowest
	}
	// Those slots may also have waited for a sibling, which is not this loop's time.
	least := m.leastGap(loop, runs)
	if m.LateMemory {
		slowest = min(slowest, least+m.collisionWait(loop))
	} else {
		slowest = min(slowest, m.slowestAlone(loop, loop.actors))
	}
	if ahead := longRun * runs; loop.Iterations > ahead {
		// The slot that began last has waited for none, but may end so many iterations early.
		slowest = min(slowest, least*float64(loop.Iterations)/float64(loop.Iterations-ahead))
	}
	return slowest
}

// slowestAlone is the interval if every collision, and every conflict that the given actors lost, had held the whole loop up.
// PE conflicts count until they double it. A slot that loses more waits for a sibling on its PE to finish.
func (m *measurer) slowestAlone(loop *Loop, actors []ir.ActorID) float64 {
	iterations := float64(loop.Iterations)
	refused, crowded := float64(m.total(actors, bankConflicts)), float64(m.total(actors, peConflicts))
	return loop.Mapped + (loop.innerCycles+refused)/iterations + min(crowded/iterations, loop.Mapped) + m.collisionWait(loop)
}

// fastestPossible is a lower bound on the interval, from the busiest slot, the inner loops and the mapping.
func (m *measurer) fastestPossible(loop *Loop, mapped *analysis.Loop) float64 {
	var busiest uint64
	for _, id := range loop.actors {
		slot := m.byActor[id]
		busiest = max(busiest, min(slot.Firing, loop.Iterations)+slot.BankConflict)
	}
	interval := max(max(float64(busiest), loop.longestInner)/float64(loop.Iterations), loop.ResourceBound)
	switch {
	case mapped.Varies:
		return interval
	case mapped.Limit == analysis.Queues: // a short run never fills them
		return max(interval, loop.RecurrenceBound)
	default:
		return max(interval, loop.Mapped)
	}
}

// measureIdeal is for the graph simulator, where every actor takes one cycle and only
// recurrences hold a loop back. It finds those that span one iteration.
func (m *measurer) measureIdeal(loop *Loop) {
	rare := m.Graph.RareSelectors()
	for _, id := range loop.actors {
		if !repeats(&m.Graph.Actors[id]) {
			loop.Iterations = max(loop.Iterations, m.byActor[id].Firing)
		} else if ring := longestRing(m.Graph, id, rare); len(ring) > len(loop.Critical) {
			loop.Critical = ring
		}
	}
	loop.RecurrenceBound = float64(max(len(loop.Critical), 1))
	if loop.RecurrenceBound > 1 {
		loop.Limit = analysis.Recurrence
	}
}

// repeats reports whether an actor also fires when its loop ends. All its inputs but the
// first come from the iteration before.
func repeats(actor *ir.Actor) bool { return actor.Kind == ir.Carry || actor.Kind == ir.Invariant }

// longestRing returns the longest path from a carry or an invariant back to it. It leaves
// out the inputs that lag, and the true lanes of rare selectors.
func longestRing(g *ir.Graph, head ir.ActorID, rare map[ir.Input]bool) []ir.ActorID {
	type reach struct {
		length   int // 0 if the head does not lead here
		previous ir.ActorID
	}
	known := map[ir.ActorID]reach{head: {length: 1}}
	var longestInto func(id ir.ActorID, back bool) reach
	longestInto = func(id ir.ActorID, back bool) (best reach) {
		actor := &g.Actors[id]
		for i, in := range actor.Inputs {
			isRare := actor.Kind == ir.Mux && i == len(actor.Inputs)-1 && rare[actor.Inputs[0]]
			if !in.IsToken() || isRare || actor.LoopsBack(i) != back || !isWithin(g, in.Actor, g.Actors[head].Loop) {
				continue
			}
			if _, seen := known[in.Actor]; !seen {
				known[in.Actor] = longestInto(in.Actor, false)
			}
			if length := known[in.Actor].length; length > 0 && length+1 > best.length {
				best = reach{length + 1, in.Actor}
			}
		}
		return best
	}
	var ring []ir.ActorID
	for step := longestInto(head, true); step.length > 1; step = known[step.previous] {
		ring = append(ring, step.previous)
	}
	slices.Reverse(ring)
	return ring
}

func isWithin(g *ir.Graph, actor ir.ActorID, loop ir.LoopID) bool {
	at := g.Actors[actor].Loop
	for at > loop {
		at = g.Loops[at-1].Parent
	}
	return at == loop
}
