// Package ir is the canonical dataflow graph: its actors, their memory
// contracts, a verifier, a text form and DOT output.
//
// Edges are FIFO streams of tokens, so results do not depend on timing, atomics
// aside. A launch ends when no actor can fire. By then each result must hold one
// token, every edge must be empty and every actor must be back in its first state.
package ir

import (
	"slices"

	"github.com/weft/weft/ir/arith"
)

// ActorID indexes Graph.Actors.
type ActorID int32

// Graph is the part of a kernel that one configuration of a fabric holds.
type Graph struct {
	Name    string
	Params  []Param
	Actors  []Actor
	Results []Result
	Loops   []Loop
	// Version names the form of the kernel that the graph is part of, if the host
	// chooses among several by tests at run time.
	Version string
	// Remarks cover all of a version's loops, and stand in its first graph.
	Remarks []Remark
}

// Param is a word that the host sets before a launch.
type Param struct {
	Name string
	Type arith.Type
}

// Result is a word that the host reads after a launch.
type Result struct {
	Type arith.Type
	From Input // a token
}

// LoopID numbers Graph.Loops from 1. Zero stands for no loop.
type LoopID int32

// Loop records a source loop. It guides mapping and reports, never execution.
type Loop struct {
	Parent LoopID // less than the loop's own ID
	Pos    Position
	// Width, unless 0, is how many iterations of the source loop each iteration does.
	Width int
	// Trips, unless 0, is the compiler's guess at the iterations from entry to exit.
	Trips int
	// Cold marks a loop that runs only if a test for overlapping memory fails.
	Cold bool
}

// Kind says how an actor fires.
type Kind uint8

// The actors, with their inputs → outputs. Unless it says otherwise, an actor
// takes one token from every input that is not static and gives one to every
// output. At least one of the inputs that it waits for is a token.
//
// Loops are tested at their end. Each iteration makes one phase token, which is
// true if another iteration follows.
const (
	// Start: → event. Fires once per launch. A graph has exactly one.
	Start Kind = iota
	// Compute: operands → result, by Actor.Operation.
	Compute
	// Constant: ctrl, value → value. The value is static. Mapping may make it an
	// immediate of its readers, so they need not follow ctrl.
	Constant
	// Sync: two or more inputs of any type → event.
	Sync
	// Stream: start, limit, step → index, phase. Takes its inputs once, then gives
	// start, start+step, … each with the phase Operation(index, limit), up to and
	// including the first index whose phase is false.
	Stream
	// Carry: initial, phase, feedback → value. Gives the initial value, then one
	// feedback token per true phase. A false phase takes no feedback and resets it.
	// Initial and phase are tokens.
	Carry
	// Invariant: value, phase → value. Gives the value, then repeats it once per
	// true phase. A false phase resets it. Both inputs are tokens.
	Invariant
	// Demux: selector, value → if false, if true. Gives only to the selected output.
	Demux
	// Mux: selector, if false, if true → value. Takes only from the selected input.
	// The selector is a token.
	Mux
	// Load: address, ctrl → value, done.
	//
	// For all memory actors: ctrl is static when nothing need come first; the
	// outputs appear together; one actor's accesses take effect in firing order.
	Load
	// Store: address, value, ctrl → done.
	Store
	// AtomicRMW: address, operand, ctrl → old, done.
	AtomicRMW
	// CmpXchg: address, expected, desired, ctrl → old, success, done.
	CmpXchg
	// Fence: ctrl → done.
	Fence
	// Trap: ctrl →. Ends the program with Actor.Note as the reason.
	Trap
	// After: ctrl, value → value. Holds the value back until ctrl has come. Unlike
	// a Constant it orders what follows it, and its value may be a token.
	After
	// Lead: head start, rest → phase. Gives a true phase for each token of the head start up to
	// its first false one, and then passes on the rest up to its first false one. A loop with
	// that phase runs Actor.Lag iterations ahead of the test that gives the rest.
	Lead
	// Put: word, ctrl → done. Adds the word to the payload queue Actor.Queue.
	Put
	// Get: ctrl → word. Takes the oldest word of the payload queue Actor.Queue.
	Get
)

// Actor is a node of a graph.
type Actor struct {
	Kind Kind
	// Type is that of the value that the actor gives or stores: the result for
	// Compute, the index for Stream, None for Start, Sync, Fence and Trap.
	Type      arith.Type
	Operation arith.Operation // for Compute; for Stream an integer comparison at Type
	Contract  Contract        // for memory actors
	Inputs    []Input
	Loop      LoopID // the innermost loop in whose iterations it fires
	Pos       Position
	// Note says why a memory actor's ctrl input exists, or why a Trap fires.
	Note string
	// MMIO binds a volatile load or store to devices, where any other access is
	// bound to RAM. An access that leaves its binding is an error.
	MMIO bool
	// Lanes, unless 0, makes an atomic access per-lane. Each operand and each
	// result is then that many inputs or outputs in a row, and as many I1 masks come
	// before ctrl. An inactive lane accesses nothing and gives zeros.
	Lanes int
	// Lane is set on the accesses that [Graph.ExpandLanes] makes.
	Lane *Lane
	// Lag, for a Mux or a Lead, says that the last input takes the tokens of so many iterations
	// before. Its edge may close a cycle, and must have room for that many.
	Lag         int
	Speculation Speculation
	// Counts, for an After, keeps the actor although nothing may read it.
	Counts Event
	// Vector, if set, makes one access to lanes that follow one address. Each value is then an
	// input or an output for each lane, and any masks, of type I1, come before ctrl.
	Vector Vector
	// Queue, unless 0, is the payload queue of a Put or a Get, or the first of a vector access
	// that [Graph.ExpandVectors] has given the inputs and outputs of an access of I64.
	Queue int
}

// InputKind says where an input's values come from.
type InputKind uint8

// The kinds of input. Immediate and Parameter are static: always present and
// never used up.
const (
	Immediate InputKind = iota
	Parameter
	Token
)

// Input is one operand of an actor. An input of type None accepts an output of
// any type and ignores its value. Otherwise the types are equal.
type Input struct {
	Kind  InputKind
	Port  uint8   // for Token: which output of Actor
	Actor ActorID // for Token
	Value uint64  // the word for Immediate, an index into Graph.Params for Parameter
}

// Output returns the input that reads one output of an actor.
func Output(actor ActorID, port int) Input {
	return Input{Kind: Token, Actor: actor, Port: uint8(port)}
}

// Word returns an immediate input.
func Word(value uint64) Input { return Input{Kind: Immediate, Value: value} }

// FromParam returns the input that reads a graph's index-th parameter.
func FromParam(index int) Input { return Input{Kind: Parameter, Value: uint64(index)} }

// IsToken reports whether in is an edge from another actor.
func (in Input) IsToken() bool { return in.Kind == Token }

// AccessesMemory reports whether k is one of Load to Fence, or a Put or a Get.
func (k Kind) AccessesMemory() bool { return k >= Load && k <= Fence || k.UsesQueue() }

// HasAddress reports whether k is one of Load to CmpXchg.
func (k Kind) HasAddress() bool { return k >= Load && k <= CmpXchg }

// UsesQueue reports whether k is a Put or a Get, which have no contract and never reach a bank.
func (k Kind) UsesQueue() bool { return k == Put || k == Get }

// AccessesDevices reports whether an actor of g is bound to MMIO.
func (g *Graph) AccessesDevices() bool {
	return slices.ContainsFunc(g.Actors, func(a Actor) bool { return a.MMIO })
}

// Outputs returns the types of a's outputs.
func (a *Actor) Outputs() []arith.Type {
	if a.hasLanePorts() {
		return vectorOutputs(a.Vector, a.scalarOutputs(), sameType)
	}
	return acrossLanes(a.scalarOutputs(), a.Lanes, sameType)
}

func (a *Actor) scalarOutputs() []arith.Type {
	switch a.Kind {
	case Stream:
		return []arith.Type{a.Type, arith.I1}
	case Demux:
		return []arith.Type{a.Type, a.Type}
	case Load, AtomicRMW:
		return []arith.Type{a.Type, arith.None}
	case CmpXchg:
		return []arith.Type{a.Type, arith.I1, arith.None}
	case Store, Put:
		return []arith.Type{arith.None}
	case Trap:
		return nil
	default:
		return []arith.Type{a.Type}
	}
}
