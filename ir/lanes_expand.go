package ir

import (
	"slices"

	"github.com/weft/weft/ir/arith"
)

// ExpandLanes returns k with each of its graphs expanded. k must be verified.
func (k *Kernel) ExpandLanes() *Kernel {
	expanded := &Kernel{Host: k.Host}
	for _, g := range k.Graphs {
		expanded.Graphs = append(expanded.Graphs, g.ExpandLanes())
	}
	return expanded
}

// ExpandLanes returns a graph that means what g does and has only scalar accesses:
// g itself if it has no other. Simulators and mapping work on that. g must be verified.
//
// A per-lane actor becomes a sync that is its issue, one access per lane that
// depends on no other lane, and a sync that is its retirement, after which all its
// outputs come. Actors keep their numbers, and the per-lane actor's gives its done.
func (g *Graph) ExpandLanes() *Graph {
	return g.expand(func(a *Actor) bool { return a.Lanes > 0 }, func(e *expander) []Input {
		e.issued = e.sync(e.vector.Inputs)
		return e.lanes()
	})
}

// expand replaces the chosen actors. Replace returns what stands for each of an actor's outputs.
func (g *Graph) expand(chosen func(*Actor) bool, replace func(*expander) []Input) *Graph {
	if !slices.ContainsFunc(g.Actors, func(a Actor) bool { return chosen(&a) }) {
		return g
	}
	expanded := *g
	expanded.Actors, expanded.Results = slices.Clone(g.Actors), slices.Clone(g.Results)
	moved := map[Input]Input{}
	for id := range g.Actors {
		if !chosen(&g.Actors[id]) {
			continue
		}
		e := &expander{graph: &expanded, id: ActorID(id), vector: &g.Actors[id]}
		for port, output := range replace(e) {
			moved[Output(e.id, port)] = output
		}
	}
	redirect := func(in *Input) {
		if to, ok := moved[*in]; ok {
			*in = to
		}
		if in.Kind == replacement {
			in.Kind = Token
		}
	}
	for id := range expanded.Actors {
		actor := &expanded.Actors[id]
		actor.Inputs = slices.Clone(actor.Inputs)
		for i := range actor.Inputs {
			redirect(&actor.Inputs[i])
		}
	}
	for i := range expanded.Results {
		redirect(&expanded.Results[i].From)
	}
	return &expanded
}

// replacement stands in for Token during expansion. It tells an edge from an actor's replacement apart
// from an edge from the old actor, which has the same number.
const replacement = Token + 1

func isEdge(in Input) bool { return in.IsToken() || in.Kind == replacement }

// expander replaces one actor that has lanes.
type expander struct {
	graph  *Graph
	id     ActorID
	vector *Actor
	issued Input
}

// own returns an output of the actor that takes the vector's number.
func (e *expander) own(port int) Input {
	return Input{Kind: replacement, Actor: e.id, Port: uint8(port)}
}

// lanes gives each lane an access, and returns what stands for each of the vector's outputs.
func (e *expander) lanes() []Input {
	lanes, types := e.vector.Lanes, e.vector.Outputs()
	outputs := make([]Input, len(types))
	var finished []Input
	for lane := range lanes {
		results := e.lane(lane)
		finished = append(finished, results[0])
		for i := range (len(types) - 1) / lanes {
			outputs[i*lanes+lane] = results[i]
		}
	}
	retired := e.sync(append(finished, e.issued))
	done := len(outputs) - 1
	for port, result := range outputs[:done] {
		outputs[port] = e.add(e.actor(After, types[port], retired, result))
	}
	e.graph.Actors[e.id] = e.actor(After, arith.None, retired, Word(0))
	outputs[done] = e.own(0)
	return outputs
}

// lane returns a lane's results, or a store's done. They are zero if it is inactive.
func (e *expander) lane(lane int) []Input {
	access := e.actor(e.vector.Kind, e.vector.Type)
	access.Contract, access.Note, access.Lane = e.vector.Contract, e.vector.Note, &Lane{Of: e.id, Index: lane}
	operands := access.InputTypes()
	operands = operands[:len(operands)-1]
	for i := range operands {
		access.Inputs = append(access.Inputs, e.vector.Inputs[i*e.vector.Lanes+lane])
	}
	types := access.Outputs()
	results := make([]Input, max(len(types)-1, 1))

	mask := e.vector.Inputs[len(operands)*e.vector.Lanes+lane]
	if mask == Word(0) {
		return results
	}
	ctrl, guarded := e.issued, mask != Word(1)
	if guarded {
		mask, ctrl = e.add(e.actor(After, arith.I1, e.issued, mask)), Word(0)
		for i, t := range operands {
			if i == 0 || access.Inputs[i].IsToken() {
				access.Inputs[i] = Output(e.add(e.actor(Demux, t, mask, access.Inputs[i])).Actor, 1)
			}
		}
	}
	access.Inputs = append(access.Inputs, ctrl)
	id := e.add(access).Actor
	for port := range results {
		results[port] = Output(id, port)
		if guarded {
			results[port] = e.add(e.actor(Mux, types[port], mask, Word(0), results[port]))
		}
	}
	return results
}

// sync returns a token that follows all the tokens among inputs, or a static input if there is none.
func (e *expander) sync(inputs []Input) Input {
	var tokens []Input
	for _, in := range inputs {
		if isEdge(in) && !slices.Contains(tokens, in) {
			tokens = append(tokens, in)
		}
	}
	switch len(tokens) {
	case 0:
		return Word(0)
	case 1:
		return tokens[0]
	default:
		return e.add(e.actor(Sync, arith.None, tokens...))
	}
}

func (e *expander) actor(kind Kind, t arith.Type, inputs ...Input) Actor {
	return Actor{Kind: kind, Type: t, Inputs: inputs, Loop: e.vector.Loop, Pos: e.vector.Pos}
}

func (e *expander) add(actor Actor) Input {
	e.graph.Actors = append(e.graph.Actors, actor)
	return Output(ActorID(len(e.graph.Actors)-1), 0)
}
