// Package spin tells whether a launch that has been busy for a long time, while memory
// stayed as it was, can ever end by itself.
package spin

import (
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// Verdict grows with the evidence that a launch is stuck.
type Verdict uint8

// The verdicts.
const (
	Works   Verdict = iota // it does not look at what other threads write
	Polls                  // it does, but a value that it computes may end it too
	Endless                // nothing but another thread's write can end it
)

// Judge takes the actors that fired. If no value that steers their loops is computed
// from its own past, those loops only repeat what they have done.
func Judge(g *ir.Graph, busy []ir.ActorID) Verdict {
	if !slices.ContainsFunc(busy, func(id ir.ActorID) bool { return polls(&g.Actors[id]) }) {
		return Works
	}
	// Whole loops, since a slot does not say when the actors that it absorbs fire.
	loops := map[ir.LoopID]bool{}
	for _, id := range busy {
		loops[g.Actors[id].Loop] = true
	}
	if loops[0] {
		return Polls
	}
	steering := steeringValues(g, loops)
	for _, component := range topo.TarjanSCC(steering) {
		changes := func(node graph.Node) bool { return !onlyPassesOn(g.Actors[node.ID()].Kind) }
		if g.Actors[component[0].ID()].Kind == ir.Stream || len(component) > 1 && slices.ContainsFunc(component, changes) {
			return Polls
		}
	}
	return Endless
}

func polls(a *ir.Actor) bool {
	reads := a.Kind == ir.Load || a.Kind == ir.AtomicRMW || a.Kind == ir.CmpXchg
	return reads && !ir.IsOrdinary(a.Contract)
}

func onlyPassesOn(kind ir.Kind) bool {
	return kind == ir.Carry || kind == ir.Invariant || kind == ir.Demux || kind == ir.After
}

// steeringValues returns the actors of some loops on which a choice or an access
// depends, with an edge to each from which one takes its value.
func steeringValues(g *ir.Graph, loops map[ir.LoopID]bool) *simple.DirectedGraph {
	values := simple.NewDirectedGraph()
	var visit func(in ir.Input) graph.Node
	visit = func(in ir.Input) graph.Node {
		if !in.IsToken() || !loops[g.Actors[in.Actor].Loop] {
			return nil
		}
		node, isNew := values.NodeWithID(int64(in.Actor))
		if !isNew {
			return node
		}
		values.AddNode(node)
		passed, _ := splitInputs(&g.Actors[in.Actor])
		for _, source := range passed {
			if from := visit(source); from != nil && from.ID() != node.ID() {
				values.SetEdge(values.NewEdge(node, from))
			}
		}
		return node
	}
	for id := range g.Actors {
		if actor := &g.Actors[id]; loops[actor.Loop] {
			_, steering := splitInputs(actor)
			if actor.Kind == ir.Stream {
				steering = []ir.Input{ir.Output(ir.ActorID(id), 1)}
			}
			for _, in := range steering {
				visit(in)
			}
		}
	}
	return values
}

// splitInputs returns the inputs on which an actor's value depends, and those on which
// its effect or its firing does. Events are neither.
func splitInputs(a *ir.Actor) (passed, steering []ir.Input) {
	for i, inputType := range a.InputTypes() {
		role := a.Kind.InputName(i)
		onlySteers := role == "phase" || a.Kind == ir.Demux && role == "selector"
		switch {
		case inputType == arith.None:
		case onlySteers, a.Kind.AccessesMemory() && role != "address":
			steering = append(steering, a.Inputs[i])
		case role == "selector", role == "address":
			steering = append(steering, a.Inputs[i])
			passed = append(passed, a.Inputs[i])
		default:
			passed = append(passed, a.Inputs[i])
		}
	}
	return passed, steering
}
