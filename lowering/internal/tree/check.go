package tree

import (
	"fmt"
	"slices"

	"github.com/weft/weft/ir/arith"
)

// Check returns the first flaw of t: a value that is used before it exists or outside its
// region, an operand of the wrong type, or a list of effects or loops that is out of step.
func (t *Tree) Check() error {
	c := &checker{tree: t, uses: FindUses(t), defined: map[*Node]bool{}}
	for _, input := range t.Inputs {
		c.defined[input.Node] = true
	}
	c.use(t.Top, t.Guard.operands()...)
	c.region(t.Top)
	c.use(t.Top, t.Results...)
	if c.effects != len(t.Effects) || c.loops != len(t.Loops) {
		c.failf("the steps hold %d effects and %d loops, but the lists %d and %d", c.effects, c.loops, len(t.Effects), len(t.Loops))
	}
	return c.err
}

type checker struct {
	tree           *Tree
	uses           *Uses
	defined        map[*Node]bool
	effects, loops int // seen so far
	err            error
}

func (c *checker) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *checker) use(region *Region, nodes ...*Node) {
	for _, n := range nodes {
		switch {
		case n == nil || n.Kind == Constant:
		case n.ID >= len(c.tree.Nodes) || c.tree.Nodes[n.ID] != n:
			c.failf("%s belongs to another tree", nameOf(n))
		case !n.Region.Contains(region):
			c.failf("%s is used outside its region", nameOf(n))
		case c.defined[n]:
		case n.Kind == Compute:
			c.use(n.Region, n.Args...)
			c.types(n)
			c.defined[n] = true
		default:
			c.failf("%s is used before it exists", nameOf(n))
		}
	}
}

func (c *checker) types(n *Node) {
	if len(n.Args) != n.Operation.Op.Arity() || slices.Contains(n.Args, nil) {
		c.failf("%s lacks an operand", nameOf(n))
		return
	}
	for i, arg := range n.Args {
		c.hasType(arg, n.Operation.Operand(i))
	}
}

func (c *checker) hasType(n *Node, t arith.Type) {
	if n != nil && n.Type != t {
		c.failf("%s has type %s where %s is needed", nameOf(n), n.Type, t)
	}
}

func (c *checker) region(r *Region) {
	first := c.effects
	for _, step := range r.Steps {
		switch {
		case step.Effect != nil:
			c.effect(r, step.Effect)
		case step.Branch != nil:
			c.use(r, step.Operands()...)
			c.hasType(step.Branch.Condition, arith.I1)
			c.region(step.Branch.Arms[1])
			c.region(step.Branch.Arms[0])
		default:
			c.loop(r, step.Loop)
		}
		for _, product := range c.uses.Products(step) {
			for i, inner := range step.Regions() {
				c.use(inner, product.Args[i])
				c.hasType(product.Args[i], product.Type)
			}
			c.defined[product] = true
		}
	}
	c.use(r, r.Checks()...)
	if r.Effects != (Span{first, c.effects}) {
		c.failf("a region has effects %d to %d, but says %v", first, c.effects, r.Effects)
	}
}

func (c *checker) effect(r *Region, n *Node) {
	if n.Action.Index != c.effects || n.Region != r {
		c.failf("effect %s is out of place", nameOf(n))
	}
	c.effects++
	c.use(r, n.Args...)
	if n.IsPlain() {
		c.hasType(n.Args[0], arith.Ptr)
		if !n.IsLoad() {
			c.hasType(n.Args[1], n.Type)
		}
	}
	c.defined[n] = true
}

func (c *checker) loop(outside *Region, l *Loop) {
	if l.Index != c.loops {
		c.failf("loop %d is out of place", l.Index)
	}
	c.loops++
	if l.Counter != nil {
		c.use(outside, l.Counter.Args...)
		c.defined[l.Counter], c.defined[l.Repeat] = true, true
	}
	carried := c.uses.Carried(l)
	for _, n := range carried {
		c.use(outside, n.Args[0])
		c.hasType(n.Args[0], n.Type)
		c.defined[n] = true
	}
	c.region(l.Body)
	c.use(l.Body, Step{Loop: l}.Operands()...)
	for _, n := range carried {
		c.use(l.Body, n.Args[1])
		c.hasType(n.Args[1], n.Type)
	}
}
