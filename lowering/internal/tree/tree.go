// Package tree is a kernel with structured control: regions nest as branches
// and as loops tested at their end, and a node can use the nodes of every region
// around it.
//
// Only effects, branches and loops have an order. Other nodes float in their
// region and exist only as far as something needs them, unless they can fail.
package tree

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// MaxNodes bounds the passes whose result can be many times the size of their input.
const MaxNodes = 500_000

// Tree is one kernel.
type Tree struct {
	Name    string
	Pos     ir.Position
	Top     *Region
	Nodes   []*Node // by ID
	Inputs  []Input // the arguments come first
	Effects []*Node // in program order
	Loops   []*Loop // outer loops before the loops inside them
	Results []*Node
	// Guard, unless nil, collects what the host must test before it may run this tree.
	Guard   *Guard
	Remarks []ir.Remark

	known map[nodeKey][]*Node
}

// Input is a word that a call to the kernel supplies.
type Input struct {
	Node     *Node
	Binding  ir.Binding
	NoAlias  bool // an argument that is restrict, or what stands for an Allocate
	ReadOnly bool // a constant global
}

// Kind says how a node gets its value.
type Kind uint8

// The kinds of node, with their Args.
const (
	Constant Kind = iota // Bits
	External             // Tree.Inputs[Bits]
	Compute              // operands
	Effect               // the actor's inputs before ctrl; the value is its first output
	Output               // an Effect, whose output number Bits this is
	Merge                // if false, if true; nil where the value does not matter
	Carried              // initial, next; nil where the value does not matter
	Exit                 // a node of Loop's body, whose last value this is
	Counter              // start, limit, step: the index of a stream, tested by Operation
	Phase                // a Counter
)

// Node is a value.
type Node struct {
	ID        int
	Kind      Kind
	Type      arith.Type
	Operation arith.Operation
	Args      []*Node
	Bits      uint64
	Region    *Region
	Pos       ir.Position
	Flags     Flags

	Branch *Branch // for Merge
	Loop   *Loop   // for Carried and Exit
	Action Action  // for Effect
}

// Flags hold what the source promises of an operation whose result is used.
type Flags struct {
	// NoSigned and NoUnsigned say that it does not overflow, or for a truncation that
	// it keeps the value.
	NoSigned, NoUnsigned bool
	Reassociate          bool // floating-point operations may be regrouped
}

// And returns the promises that both make.
func (f Flags) And(other Flags) Flags {
	return Flags{f.NoSigned && other.NoSigned, f.NoUnsigned && other.NoUnsigned, f.Reassociate && other.Reassociate}
}

// Guard is a list of conditions that a part of the tree may rely on. Something else runs if one fails.
type Guard struct {
	Tests []*Node
	// Tables are further conditions, each of which takes a loop to test.
	Tables []TableTest
	// Closed says that no pass may add to the tests, or rely on the guard.
	Closed bool
	// Ahead is the region in which the tests run, and Trusting the one that relies on them.
	Ahead, Trusting *Region
}

// TableTest requires that none of the Count pointers at First, First+Stride, … lies in
// the allocation of Other.
type TableTest struct {
	First, Stride, Count, Other *Node
	Load                        Action // like the access that reads the table
	Pos                         ir.Position
}

func (t TableTest) operands() []*Node { return []*Node{t.First, t.Stride, t.Count, t.Other} }

// Action is what an effect does.
type Action struct {
	Kind ir.Kind // a memory actor or Trap, unless Callee or Stack is set
	// Callee is a function that was too large to inline. The effect's Args are the
	// arguments, and the host sequences the call.
	Callee   *ssa.Func
	Stack    StackChange
	Contract ir.Contract
	MMIO     bool
	Lanes    int // of a per-lane access, whose Args are laid out as the actor's inputs
	// Vector is the shape of an access that stays whole throughout. Its Args too are the actor's inputs.
	Vector ir.Vector
	// Beat, unless nil, says that the source has this plain access as a lane of a vector.
	Beat *ir.Beat
	// Joined makes a plain access one more lane of the step before it.
	Joined      bool
	Reason      string // for Trap
	Index       int    // in Tree.Effects
	Aliasing    *ssa.Aliasing
	Speculation ir.Speculation
	// Probe, unless 0, marks a load that has been hoisted, and numbers the guard that it passed, from 1.
	// The load stays in its loop only so that a pass can check it for conflicts.
	Probe int
	// Origin, unless nil, says which access of a narrower tree this one is a copy of.
	Origin *Origin
}

// Origin relates an access in a tree whose iterations run side by side to the tree from before.
type Origin struct {
	Effect *Node
	Places []Place // for each loop around Effect, outermost first
}

// Place says which iterations of a loop from before widening a copy of an access runs in.
type Place struct {
	// Family is shared by the new loops that divide one run of the earlier loop among them. Stamp
	// identifies the new loop that holds the copy.
	Family, Stamp int
	// In iteration n of that loop, the copy belongs to the earlier loop's iteration
	// n×Stride + Offset, plus a number that is the same for all of Stamp's accesses.
	Stride, Offset int64
}

// StackChange is what the host does for an array whose size is known only at run time.
type StackChange uint8

// The changes, with their Args.
const (
	Allocate StackChange = iota + 1 // size, and an input that only names the alias partition
	Release                         // what an Allocate gave; later allocations go too
)

// Region is the whole kernel, one arm of a branch or the body of a loop.
type Region struct {
	Parent *Region
	Branch *Branch // if it is an arm
	Loop   *Loop   // if it is a body
	Steps  []Step
	// Effects is the range of Tree.Effects in this region and those inside it.
	Effects Span

	depth     int
	cold      bool
	innermost *Loop
	floating  []*Node
}

// Span is the half-open range [From, To).
type Span struct {
	From, To int
}

// Step is exactly one of an effect, a branch and a loop.
type Step struct {
	Effect *Node
	Branch *Branch
	Loop   *Loop
}

// Branch runs Arms[1] if Condition is true and Arms[0] otherwise.
type Branch struct {
	Condition *Node
	// Guard, unless nil, stands in for Condition while passes still add tests to it.
	Guard *Guard
	// Cautious says that Arms[0] runs only if a guard's test fails.
	Cautious bool
	// Counts is the event that the statistics count on each run of Arms[1].
	Counts ir.Event
	Arms   [2]*Region
	Pos    ir.Position
}

// Loop runs Body, and again for as long as Repeat is true at its end.
type Loop struct {
	Index   int // in Tree.Loops
	Body    *Region
	Repeat  *Node
	Carried []*Node
	Counter *Node // if a stream gives Repeat
	// Ahead and Watched come from the last passes, and no copy of the tree keeps them.
	Ahead *Ahead
	// Watched are the values that tell the loop's rings when to wait.
	Watched []*Node
	Label
}

// Ahead says that a loop makes Lead more iterations after the one in which Repeat is first false.
type Ahead struct {
	Lead int
	// Real is false in those extra iterations. Values leave from the last real one.
	Real *Node
}

// Label is what a loop passes on to its copies.
type Label struct {
	Pos    ir.Position
	Source *ssa.Loop // the source's pragmas; may be nil
	Stamp  int       // see [Place]
	// Width and Trips are as in [ir.Loop].
	Width, Trips int
}

// Contains reports whether inner is r or lies inside it.
func (r *Region) Contains(inner *Region) bool {
	for inner.depth > r.depth {
		inner = inner.Parent
	}
	return inner == r
}

// Depth returns how many regions lie around r.
func (r *Region) Depth() int { return r.depth }

// Innermost returns the nearest loop around r's nodes, or nil.
func (r *Region) Innermost() *Loop { return r.innermost }

// IsCold reports whether r runs only if a guard's test fails.
func (r *Region) IsCold() bool { return r.cold }

// Checks returns r's own operations that can end the program. They run even if
// nothing needs their values.
func (r *Region) Checks() []*Node { return Checks(r.floating) }

// Checks returns those of nodes that can end the program.
func Checks(nodes []*Node) []*Node {
	var checks []*Node
	for _, n := range nodes {
		if n.CanFail() {
			checks = append(checks, n)
		}
	}
	return checks
}

// Varies reports whether n can differ between iterations of l.
func (l *Loop) Varies(n *Node) bool { return l.Body.Contains(n.Region) }

// Effects returns the range of Tree.Effects that s holds.
func (s Step) Effects() Span {
	switch {
	case s.Effect != nil:
		return Span{s.Effect.Action.Index, s.Effect.Action.Index + 1}
	case s.Loop != nil:
		return s.Loop.Body.Effects
	default:
		no, yes := s.Branch.Arms[0].Effects, s.Branch.Arms[1].Effects
		return Span{min(no.From, yes.From), max(no.To, yes.To)}
	}
}

// Is reports whether n computes op.
func (n *Node) Is(op arith.Op) bool { return n.Kind == Compute && n.Operation.Op == op }

// IsWord reports whether n is the constant word.
func (n *Node) IsWord(word uint64) bool { return n.Kind == Constant && n.Bits == word }

// HasAddress reports whether n is an effect whose first operand is an address.
func (n *Node) HasAddress() bool {
	return n.Kind == Effect && n.Action.Kind.AccessesMemory() && n.Action.Kind != ir.Fence
}

// Addresses returns the operands that say where an effect accesses memory.
func (n *Node) Addresses() []*Node {
	if !n.HasAddress() {
		return nil
	}
	return n.Args[:max(n.Action.Lanes, 1)]
}

// IsCall reports whether n is an effect that calls a function.
func (n *Node) IsCall() bool { return n.Action.Callee != nil }

// NeedsHost reports whether n is an effect that no actor can perform.
func (n *Node) NeedsHost() bool { return n.IsCall() || n.Action.Stack != 0 }

// Producer returns the step that a merge, an exit or an output comes from.
func (n *Node) Producer() (Step, bool) {
	switch n.Kind {
	case Merge:
		return Step{Branch: n.Branch}, true
	case Exit:
		return Step{Loop: n.Loop}, true
	case Output:
		return Step{Effect: n.Args[0]}, true
	default:
		return Step{}, false
	}
}

// Regions returns the regions directly inside s.
func (s Step) Regions() []*Region {
	switch {
	case s.Branch != nil:
		return s.Branch.Arms[:]
	case s.Loop != nil:
		return []*Region{s.Loop.Body}
	default:
		return nil
	}
}

// CanFail reports whether computing n can end the program.
func (n *Node) CanFail() bool { return n.Kind == Compute && canFail(n.Operation, n.Args) }

func canFail(o arith.Operation, args []*Node) bool {
	if !o.Op.CanFail() {
		return false
	}
	divisor := args[1]
	if o.Op == arith.UDiv && divisor.Is(arith.UMax) && divisor.Args[1].IsWord(1) {
		return false
	}
	return divisor.Kind != Constant || divisor.Bits == 0 || divisor.Bits == o.Type.Mask()
}
