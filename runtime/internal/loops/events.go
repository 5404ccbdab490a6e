package loops

import (
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/wording"
)

// Events counts what befell a loop that runs ahead.
type Events struct {
	// Collisions are the iterations that waited for the one before, as they may have overlapped a recent one.
	Collisions uint64
	// Forwardings are the loads that took their value from the store of the iteration before.
	Forwardings uint64
	// Wasted are the iterations that were started after the last real one.
	Wasted uint64
}

func (e Events) plus(other Events) Events {
	return Events{e.Collisions + other.Collisions, e.Forwardings + other.Forwardings, e.Wasted + other.Wasted}
}

func (e Events) phrases(iterations uint64) (phrases []string) {
	if e.Collisions > 0 {
		phrases = append(phrases, wording.Percent(e.Collisions, iterations)+" of its iterations collided")
	}
	if e.Forwardings > 0 {
		phrases = append(phrases, wording.Percent(e.Forwardings, iterations)+" of its iterations took a value from a store in flight")
	}
	if e.Wasted > 0 {
		phrases = append(phrases, wording.Percent(e.Wasted, e.Wasted+iterations)+" of the iterations that it started were wasted")
	}
	return phrases
}

func (m *measurer) countEvents(loop *Loop) {
	for _, id := range loop.actors {
		switch actor := &m.Graph.Actors[id]; {
		case actor.Counts == ir.Collision:
			loop.Collisions += m.byActor[id].Firing
		case actor.Counts == ir.Forwarding:
			loop.Forwardings += m.byActor[id].Firing
		case actor.Kind == ir.Lead && actor.Inputs[0].IsToken():
			// Each token of the head start adds an iteration to a run.
			loop.Wasted = m.byActor[actor.Inputs[0].Actor].Firing
		}
	}
}

// wastesMuch reports whether wasted iterations are common, and cost more cycles than the useful ones lose.
func (l *Loop) wastesMuch() bool {
	real := float64(l.Iterations - l.Wasted)
	return float64(l.Wasted) > (nearlyFullRate-1)*real && float64(l.Wasted)*l.Interval() > real*(l.Interval()-1)
}

func diagnoseWaste(loop *Loop) Diagnosis {
	return Diagnosis{
		Cause: WastedWork, Actors: loop.Critical, Clause: "because its runs are short, and each starts iterations past its exit",
		Advice: "Make its runs longer, or give several independent runs to an outer loop that can be copied.",
	}
}

// collisionWait estimates the cycles that collisions and forwardings add to the mean iteration. It errs on the high side.
func (m *measurer) collisionWait(loop *Loop) float64 {
	lag := 0
	for _, id := range loop.actors {
		lag = max(lag, m.Graph.Actors[id].Lag)
	}
	// The optimiser chooses the lag so that so many iterations outlast one such wait.
	return float64(loop.Collisions+loop.Forwardings) * float64(lag) * loop.foreseen() / float64(loop.Iterations)
}

// collidesMuch reports whether waits for the iteration before could explain most of what the mapping does not foresee.
func (m *measurer) collidesMuch(loop *Loop) bool {
	return loop.unforeseen() > loop.foreseen()-1 && m.collisionWait(loop) > loop.unforeseen()/2
}

func (m *measurer) diagnoseCollisions(loop *Loop) Diagnosis {
	waiting := slices.DeleteFunc(slices.Clone(loop.actors), func(id ir.ActorID) bool {
		return !m.Graph.Actors[id].Kind.AccessesMemory() || m.Graph.Actors[id].Note == ""
	})
	return Diagnosis{
		Cause: Collisions, Actors: waiting,
		Clause: fmt.Sprintf("because the accesses at %s often touch what a recent iteration did, and then wait for it", m.lines(waiting, loop)),
		Advice: "Order the data so that equal addresses lie far apart, or give each part of the work an array of its own.",
	}
}
