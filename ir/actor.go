package ir

import (
	"fmt"
	"strconv"

	"github.com/weft/weft/ir/arith"
)

// kindInfo names a kind of actor and its ports.
type kindInfo struct {
	name    string
	inputs  []string // nil where the inputs are only numbered
	outputs []string
	untyped bool // Actor.Type is always None
}

var kindTable = [...]kindInfo{
	Start:     {name: "start", outputs: []string{"event"}, untyped: true},
	Compute:   {name: "compute", outputs: []string{"result"}},
	Constant:  {name: "constant", inputs: []string{"ctrl", "value"}, outputs: []string{"value"}},
	Sync:      {name: "sync", outputs: []string{"event"}, untyped: true},
	Stream:    {name: "stream", inputs: []string{"start", "limit", "step"}, outputs: []string{"index", "phase"}},
	Carry:     {name: "carry", inputs: []string{"initial", "phase", "feedback"}, outputs: []string{"value"}},
	Invariant: {name: "invariant", inputs: []string{"value", "phase"}, outputs: []string{"value"}},
	Demux:     {name: "demux", inputs: []string{"selector", "value"}, outputs: []string{"false", "true"}},
	Mux:       {name: "mux", inputs: []string{"selector", "false", "true"}, outputs: []string{"value"}},
	Load:      {name: "load", inputs: []string{"address", "ctrl"}, outputs: []string{"value", "done"}},
	Store:     {name: "store", inputs: []string{"address", "value", "ctrl"}, outputs: []string{"done"}},
	AtomicRMW: {name: "atomic_rmw", inputs: []string{"address", "operand", "ctrl"}, outputs: []string{"old", "done"}},
	CmpXchg: {
		name:    "cmpxchg",
		inputs:  []string{"address", "expected", "desired", "ctrl"},
		outputs: []string{"old", "success", "done"},
	},
	Fence: {name: "fence", inputs: []string{"ctrl"}, outputs: []string{"done"}, untyped: true},
	Trap:  {name: "trap", inputs: []string{"ctrl"}, untyped: true},
	After: {name: "after", inputs: []string{"ctrl", "value"}, outputs: []string{"value"}},
	Lead:  {name: "lead", inputs: []string{"head_start", "rest"}, outputs: []string{"phase"}},
	Put:   {name: "put", inputs: []string{"word", "ctrl"}, outputs: []string{"done"}},
	Get:   {name: "get", inputs: []string{"ctrl"}, outputs: []string{"word"}},
}

func (k Kind) valid() bool { return int(k) < len(kindTable) }

// String returns the text form's spelling of k.
func (k Kind) String() string {
	if !k.valid() {
		return "invalid"
	}
	return kindTable[k].name
}

// InputName returns the role of an actor's i-th input, such as "address", or its
// number if the inputs have no roles.
func (k Kind) InputName(i int) string {
	if k.valid() && i < len(kindTable[k].inputs) {
		return kindTable[k].inputs[i]
	}
	return strconv.Itoa(i)
}

// InputTypes returns the types of the inputs that a takes. The step of a Stream
// of pointers is an I64.
func (a *Actor) InputTypes() []arith.Type {
	if a.hasLanePorts() {
		return vectorInputs(a.Vector, a.scalarInputs(), arith.I1, sameType)
	}
	return acrossLanes(withMask(a, a.scalarInputs(), arith.I1), a.Lanes, sameType)
}

func (a *Actor) scalarInputs() []arith.Type {
	switch a.Kind {
	case Compute:
		return operandTypes(a.Operation)
	case Constant, After:
		return []arith.Type{arith.None, a.Type}
	case Sync:
		return make([]arith.Type, len(a.Inputs))
	case Stream:
		if a.Type == arith.Ptr {
			return []arith.Type{arith.Ptr, arith.Ptr, arith.I64}
		}
		return []arith.Type{a.Type, a.Type, a.Type}
	case Carry:
		return []arith.Type{a.Type, arith.I1, a.Type}
	case Invariant:
		return []arith.Type{a.Type, arith.I1}
	case Lead:
		return []arith.Type{arith.I1, arith.I1}
	case Demux:
		return []arith.Type{arith.I1, a.Type}
	case Mux:
		return []arith.Type{arith.I1, a.Type, a.Type}
	case Load:
		return []arith.Type{arith.Ptr, arith.None}
	case Store, AtomicRMW:
		return []arith.Type{arith.Ptr, a.Type, arith.None}
	case CmpXchg:
		return []arith.Type{arith.Ptr, a.Type, a.Type, arith.None}
	case Put:
		return []arith.Type{a.Type, arith.None}
	case Fence, Trap, Get:
		return []arith.Type{arith.None}
	default:
		return nil
	}
}

func operandTypes(o arith.Operation) []arith.Type {
	types := make([]arith.Type, o.Op.Arity())
	for i := range types {
		types[i] = o.Operand(i)
	}
	return types
}

// heading returns what a does, as the text form spells it: "load i32".
func (a *Actor) heading() string {
	switch {
	case a.Kind == Compute:
		return a.Operation.String()
	case a.Kind == Stream:
		return "stream " + a.Operation.String()
	case !a.Kind.valid() || kindTable[a.Kind].untyped:
		return a.Kind.String()
	case a.Lanes != 0:
		return fmt.Sprintf("%s %d x %s", a.Kind, a.Lanes, a.Type)
	case a.Vector.IsSet():
		return fmt.Sprintf("%s vector %s%s", a.Kind, a.Vector, count("queue", a.Queue))
	default:
		return a.Kind.String() + " " + a.Type.String() + count("queue", a.Queue)
	}
}

// Describe names an actor for a message: "actor 7 (load i32)".
func (g *Graph) Describe(id ActorID) string {
	return fmt.Sprintf("actor %d (%s)", id, g.Actors[id].heading())
}
