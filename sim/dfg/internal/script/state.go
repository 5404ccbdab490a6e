package script

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// State is a launch that has paused or is stuck.
type State struct {
	Actors []ActorState
	// Tokens has an entry for each input that has yet to take one. That of a result leads to unit -1.
	Tokens []Token
}

// ActorState is the state of an actor.
type ActorState struct {
	Active bool
	// Clock is the cycle after its last firing, or an earlier one if that can hold up no firing.
	Clock uint64
	// Held has an Invariant's value, or a Stream's latest index, limit and step.
	Held [3]uint64
}

// Token is a value and the first cycle in which it can be used.
type Token struct {
	Edge        sim.Edge
	Value, Time uint64
}

// State returns the state at the latest junction.
func (s *Script) State() State {
	s.begin(&s.at.control)
	state := State{Actors: make([]ActorState, len(s.actors))}
	for i := range s.actors {
		a, out := &s.actors[i], &state.Actors[i]
		out.Active, out.Clock = a.active, s.frame[a.clockHome]
		for held := 0; a.active && held < a.holds(); held++ {
			out.Held[held] = s.frame[a.held[held]]
		}
	}
	for _, unread := range s.at.unread {
		in := s.inputs[unread.input]
		token := Token{Edge: s.edgeOf(in), Value: s.frame[in.from.value], Time: s.frame[in.from.timeHome]}
		producer := &state.Actors[in.from.owner.id]
		producer.Clock = max(producer.Clock, token.Time)
		if in.owner != nil && in.owner.source.Kind == ir.Stream && token.Edge.Input == ownPhase {
			producer.Active = token.Value != 0
		} else {
			state.Tokens = append(state.Tokens, token)
		}
	}
	return state
}

func (s *Script) edgeOf(in *input) sim.Edge {
	if in.owner == nil {
		return sim.Edge{To: -1, Input: int32(in.id - s.results[0].id)}
	}
	return sim.Edge{To: sim.Unit(in.owner.id), Input: int32(in.id - in.owner.in[0].id)}
}
