package dependence

import (
	"fmt"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// compareBases follows two different bases back to pointers that a guard can test. After the
// declarations it tries the host's test, then strict aliasing, which some programs break, and last a
// test on the fabric, which takes slots.
func (p pair) compareBases(x, y *tree.Node) answer {
	if found := p.trace(nil, x, y); found.apart {
		return found
	}
	guards := p.context.Guards()
	if len(guards) > 0 && guards[0] == p.Tree.Guard {
		if found := p.trace(guards[0], x, y); found.apart {
			return found
		}
		guards = guards[1:]
	}
	if p.separateByType() {
		return answer{apart: true}
	}
	for _, guard := range guards {
		if found := p.trace(guard, x, y); found.apart {
			return found
		}
	}
	return answer{}
}

// tracer finds every two pointers that two bases can come from at once.
type tracer struct {
	pair
	guard *tree.Guard // nil if only declarations count
	seen  map[origins]bool
	needs symbolic.Needs
}

// origins are two pointers. If together, they have their values in one iteration of the
// loops around both, and so go the same way at each merge.
type origins struct {
	x, y     *tree.Node
	together bool
}

func (p pair) trace(guard *tree.Guard, x, y *tree.Node) answer {
	t := &tracer{pair: p, guard: guard, seen: map[origins]bool{}}
	together := p.context.Shares(tree.Common(x.Region, y.Region))
	apart := t.apart(origins{x, y, together})
	return answer{t.needs, apart}
}

func (t *tracer) knows(n *tree.Node) bool {
	return t.guard != nil && t.Knows(t.guard, n) && t.context.Shares(n.Region)
}

// withoutOffsets returns the pointer that n lies at some distance from.
func withoutOffsets(n *tree.Node) *tree.Node {
	for n != nil && (n.Is(arith.Index) || n.Is(arith.Copy)) {
		n = n.Args[0]
	}
	return n
}

// chooseAlike reports whether two nodes always take the same one of their alternatives.
func chooseAlike(x, y *tree.Node) bool {
	if x.Is(arith.Select) {
		return y.Is(arith.Select) && x.Args[0] == y.Args[0]
	}
	return x.Alternatives() != nil && x.Kind == y.Kind && x.Branch == y.Branch && x.Loop == y.Loop
}

func (t *tracer) apart(o origins) bool {
	const maxOrigins = 64
	o.x, o.y = withoutOffsets(o.x), withoutOffsets(o.y)
	if o.x == nil || o.y == nil || t.seen[o] {
		return true
	}
	if o.x == o.y || o.x.Kind == tree.Constant || o.y.Kind == tree.Constant || len(t.seen) == maxOrigins {
		return false
	}
	t.seen[o] = true
	// The pointer to look into comes first: one that the guard does not know, or else the later.
	opens := func(n *tree.Node) bool { return !t.knows(n) && n.Alternatives() != nil }
	if opens(o.y) && (!opens(o.x) || o.y.ID > o.x.ID) || t.knows(o.x) {
		o.x, o.y = o.y, o.x
	}
	switch {
	case t.roots.separate(o.x, o.y):
		return true
	case t.knows(o.x):
		t.needs = t.needs.And(symbolic.Needs{t.assumeApart(t.guard, o.x, o.y)})
		return true
	case !opens(o.x):
		return t.knows(o.y) && t.apartFromTable(o.x, o.y)
	}
	alike := o.together && chooseAlike(o.x, o.y)
	for i, x := range o.x.Alternatives() {
		next := origins{x, o.y, o.together}
		if alike {
			next.y = o.y.Alternatives()[i]
		} else if o.x.Loop != nil && o.x.Loop.Varies(o.y) {
			next.together = false
		}
		if !t.apart(next) {
			return false
		}
	}
	return true
}

// Apart returns the assumption that no access through x meets one through y, which the host tests.
func (a *Analysis) Apart(x, y *tree.Node) symbolic.Needs {
	return symbolic.Needs{a.assumeApart(a.Tree.Guard, x, y)}
}

func (a *Analysis) assumeApart(guard *tree.Guard, x, y *tree.Node) *symbolic.Assumption {
	if x.ID > y.ID {
		x, y = y, x
	}
	return a.Assume(guard, fmt.Sprint("apart ", x.ID, y.ID), func(b tree.Builder) *tree.Node {
		elsewhere := b.Op(arith.Ne, AllocationOf(b, b.Lift(x, nil)), AllocationOf(b, b.Lift(y, nil)))
		return b.Op(arith.Or, elsewhere, a.testExtents(b, guard, x, y))
	})
}

// AllocationOf returns a number that only the pointers into one allocation share.
//
// Each allocation lies in the lower half of a window of its own. The margin is for pointers
// that lie ahead of their array, as where subscripts count from 1.
func AllocationOf(b tree.Builder, pointer *tree.Node) *tree.Node {
	const windowBits, margin = 32, 1 << 30
	address := b.Convert(arith.Bitcast, pointer, arith.I64)
	return b.Op(arith.LShr, b.Op(arith.Add, address, b.Int(margin)), b.Int(windowBits))
}
