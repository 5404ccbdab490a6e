package tree

import (
	"math/bits"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// New returns an empty tree.
func New(name string, pos ir.Position) *Tree {
	return &Tree{Name: name, Pos: pos, Top: &Region{}, known: map[nodeKey][]*Node{}}
}

// Builder adds nodes at one place in a tree. It folds constants, reuses equal
// nodes and hoists a node out of the loops that it does not vary in.
type Builder struct {
	Tree   *Tree
	Region *Region
	Pos    ir.Position
}

type nodeKey struct {
	kind      Kind
	operation arith.Operation
	bits      uint64
	args      [3]*Node
}

// Add gives n its identity and puts it in the builder's region as it is.
func (b Builder) Add(n Node) *Node {
	n.ID, n.Region, n.Pos = len(b.Tree.Nodes), b.Region, b.Pos
	b.Tree.Nodes = append(b.Tree.Nodes, &n)
	return &n
}

// In returns a builder for another region.
func (b Builder) In(region *Region) Builder {
	b.Region = region
	return b
}

// Word returns a constant.
func (b Builder) Word(t arith.Type, word uint64) *Node {
	word &= t.Mask()
	key := nodeKey{kind: Constant, operation: arith.Operation{Type: t}, bits: word}
	if known := b.Tree.known[key]; known != nil {
		return known[0]
	}
	n := b.In(b.Tree.Top).Add(Node{Kind: Constant, Type: t, Bits: word})
	b.Tree.known[key] = []*Node{n}
	return n
}

// Int returns a constant of type I64.
func (b Builder) Int(value int64) *Node { return b.Word(arith.I64, uint64(value)) }

// Truth returns a constant of type I1.
func (b Builder) Truth(value bool) *Node { return b.Word(arith.I1, arith.Bool(value)) }

// Input declares a word that the caller supplies.
func (b Builder) Input(input Input) *Node {
	index := uint64(len(b.Tree.Inputs))
	input.Node = b.In(b.Tree.Top).Add(Node{Kind: External, Type: input.Binding.Type, Bits: index})
	b.Tree.Inputs = append(b.Tree.Inputs, input)
	return input.Node
}

// Op returns op applied to operands that all have the first one's type.
func (b Builder) Op(op arith.Op, args ...*Node) *Node {
	return b.Compute(arith.Operation{Op: op, Type: args[0].Type}, Flags{}, args...)
}

// Select returns yes if condition holds, and otherwise no.
func (b Builder) Select(condition, yes, no *Node) *Node {
	return b.Compute(arith.Operation{Op: arith.Select, Type: yes.Type}, Flags{}, condition, yes, no)
}

// Convert returns value converted by op.
func (b Builder) Convert(op arith.Op, value *Node, to arith.Type) *Node {
	if value.Type == to {
		return value
	}
	return b.Compute(arith.Operation{Op: op, Type: value.Type, To: to}, Flags{}, value)
}

// Offset returns value + times×step, for an integer or a pointer.
func (b Builder) Offset(value, step *Node, times int64) *Node {
	switch {
	case value.Type == arith.Ptr:
		return b.Op(arith.Index, value, step, b.Int(times))
	case times < 0 && -times > 0 && step.Kind != Constant:
		return b.Op(arith.Sub, value, b.Times(step, -times))
	default:
		return b.Op(arith.Add, value, b.Times(step, times))
	}
}

// Times returns value×factor, by a shift if that will do.
func (b Builder) Times(value *Node, factor int64) *Node {
	if shift := bits.TrailingZeros64(uint64(factor)); factor == 1<<shift && shift < value.Type.Bits() {
		return b.Op(arith.Shl, value, b.Word(value.Type, uint64(shift)))
	}
	return b.Op(arith.Mul, value, b.Word(value.Type, uint64(factor)))
}

// Become turns n, in place, into another name for value. The next copy of the tree has only value.
func (n *Node) Become(value *Node) {
	n.Kind, n.Loop, n.Branch, n.Flags = Compute, nil, nil, Flags{}
	n.Operation, n.Args = arith.Operation{Op: arith.Copy, Type: n.Type}, []*Node{value}
}

// Compute returns o applied to args.
func (b Builder) Compute(o arith.Operation, flags Flags, args ...*Node) *Node {
	if simpler := b.simplify(o, args); simpler != nil {
		return simpler
	}
	home := b.Region
	if !canFail(o, args) {
		home = hoist(home, args)
	}
	key := nodeKey{kind: Compute, operation: o}
	copy(key.args[:], args)
	if n := b.Tree.find(key, home); n != nil {
		n.Flags = n.Flags.And(flags)
		return n
	}
	n := b.In(home).Add(Node{Kind: Compute, Type: o.Result(), Operation: o, Args: args, Flags: flags})
	b.Tree.known[key] = append(b.Tree.known[key], n)
	home.floating = append(home.floating, n)
	return n
}

// find returns a node with this key that region can use.
func (t *Tree) find(key nodeKey, region *Region) *Node {
	// Older candidates sit in arms that have ended; trying all would be quadratic.
	const candidates = 8
	known := t.known[key]
	for _, n := range known[max(0, len(known)-candidates):] {
		if n.Region.Contains(region) {
			return n
		}
	}
	return nil
}

// hoist returns the region just outside the outermost loop that no arg varies in.
func hoist(region *Region, args []*Node) *Region {
	deepest := 0
	for _, arg := range args {
		deepest = max(deepest, arg.Region.depth)
	}
	for region.innermost != nil && region.innermost.Body.depth > deepest {
		region = region.innermost.Body.Parent
	}
	return region
}

// Effect appends an access or a trap to the region.
func (b Builder) Effect(action Action, t arith.Type, args ...*Node) *Node {
	action.Index = len(b.Tree.Effects)
	n := b.Add(Node{Kind: Effect, Type: t, Action: action, Args: args})
	b.Tree.Effects = append(b.Tree.Effects, n)
	b.Region.Steps = append(b.Region.Steps, Step{Effect: n})
	return n
}

// Output returns one output of an effect.
func (b Builder) Output(effect *Node, number int, t arith.Type) *Node {
	return b.Add(Node{Kind: Output, Type: t, Bits: uint64(number), Args: []*Node{effect}})
}

// Fill runs build, which adds the steps of region, and records their effects.
func (t *Tree) Fill(region *Region, build func()) {
	region.Effects.From = len(t.Effects)
	build()
	region.Effects.To = len(t.Effects)
}

func (r *Region) newChild() *Region {
	return &Region{Parent: r, depth: r.depth + 1, innermost: r.innermost, cold: r.cold}
}

// Loop appends a loop with an empty body to the region.
func (b Builder) Loop(label Label) *Loop {
	loop := &Loop{Index: len(b.Tree.Loops), Body: b.Region.newChild(), Label: label}
	loop.Body.Loop, loop.Body.innermost = loop, loop
	b.Tree.Loops = append(b.Tree.Loops, loop)
	b.Region.Steps = append(b.Region.Steps, Step{Loop: loop})
	return loop
}

// Count gives loop a stream, which repeats it while test(index, limit) holds, and returns the index.
func (b Builder) Count(loop *Loop, test arith.Op, start, limit, step *Node) *Node {
	body := b.In(loop.Body)
	operation := arith.Operation{Op: test, Type: start.Type}
	loop.Counter = body.Add(Node{Kind: Counter, Type: start.Type, Operation: operation, Loop: loop, Args: []*Node{start, limit, step}})
	loop.Repeat = body.Add(Node{Kind: Phase, Type: arith.I1, Args: []*Node{loop.Counter}})
	return loop.Counter
}

// Carry adds a value that loop passes from one iteration to the next. The caller
// sets Args[1] once the body has computed it.
func (b Builder) Carry(loop *Loop, t arith.Type, initial *Node) *Node {
	n := b.In(loop.Body).Add(Node{Kind: Carried, Type: t, Loop: loop, Args: []*Node{initial, nil}})
	loop.Carried = append(loop.Carried, n)
	return n
}

// Exit returns the value that n has when loop ends. A nil n gives nil.
func (b Builder) Exit(loop *Loop, n *Node) *Node {
	switch {
	case n == nil || !loop.Varies(n):
		return n
	case n == loop.Repeat:
		return b.Word(arith.I1, 0)
	default:
		return b.Add(Node{Kind: Exit, Type: n.Type, Loop: loop, Args: []*Node{n}})
	}
}
