package loops

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// unrolling puts a loop of several iterations at a time ahead of a counted loop.
// The original loop stays for the last iterations, at least one, so it alone
// decides the values that leave.
type unrolling struct {
	tree.Copier
	counted
	old    *tree.Loop
	factor int64
	step   int64
}

// Unroll returns t with its innermost counted loops unrolled factor times, where
// their step is a constant.
func Unroll(t *tree.Tree, factor int) (*tree.Tree, error) {
	if factor < 2 {
		return t, nil
	}
	plans := map[*tree.Loop]*unrolling{}
	for _, old := range t.Loops {
		count, ok := findCount(old)
		if !ok || count.Step.Kind != tree.Constant || hasLoops(old.Body) {
			continue
		}
		step := count.Step.Type.Signed(count.Step.Bits * uint64(count.Scale))
		if u := (&unrolling{counted: count, old: old, factor: int64(factor), step: step}); u.isPossible() {
			plans[old] = u
		}
	}
	size := len(t.Nodes)
	for _, n := range t.Nodes {
		if u := plans[n.Region.Innermost()]; u != nil {
			if size += factor; size > tree.MaxNodes {
				return nil, ir.Errorf(u.old.Pos, "unrolled %d times, %s has more than %d operations", factor, t.Name, tree.MaxNodes).
					WithRemedy("unroll less")
			}
		}
	}
	return tree.Copy(t, func(c tree.Copier, old *tree.Loop, initial []*tree.Node) {
		if u := plans[old]; u != nil {
			u.Copier = c
			u.build(initial)
		}
	}), nil
}

func hasLoops(region *tree.Region) bool {
	return slices.ContainsFunc(region.Steps, func(step tree.Step) bool {
		return step.Loop != nil || slices.ContainsFunc(step.Regions(), hasLoops)
	})
}

func (u unrolling) isPossible() bool {
	// The wider step must not overflow, even as a signed number.
	if bits.Len64(uint64(max(u.step, -u.step)))+bits.Len64(uint64(u.factor)) >= u.Step.Type.Bits() {
		return false
	}
	switch u.op {
	case arith.Ne:
		return u.step != 0
	case arith.ULt, arith.ULe, arith.SLt, arith.SLe:
		return u.step > 0
	case arith.UGt, arith.UGe, arith.SGt, arith.SGe:
		return u.step < 0
	default:
		return false
	}
}

// span returns how far the index can move, in whole groups of iterations, with the
// loop's test sure to hold throughout; and whether that is any way at all.
func (u unrolling) span(start *tree.Node) (span, some *tree.Node) {
	first, limit, integer := start, u.Node(u.limit), u.Step.Type
	if u.tested == u.Next {
		first = u.Offset(start, u.Word(integer, uint64(u.step)), 1)
	}
	from, to := u.Convert(arith.Bitcast, first, integer), u.Convert(arith.Bitcast, limit, integer)
	if u.step < 0 {
		from, to = to, from
	}
	distance, group := u.Op(arith.Sub, to, from), uint64(u.factor*max(u.step, -u.step))
	if bits.OnesCount64(group) == 1 {
		span = u.Op(arith.And, distance, u.Word(integer, -group))
	} else {
		span = u.Op(arith.Sub, distance, u.Op(arith.URem, distance, u.Word(integer, group)))
	}
	some = u.Op(arith.Ne, span, u.Word(integer, 0))
	if u.op != arith.Ne {
		some = u.Op(arith.And, some, u.Op(u.op, first, limit))
	}
	return span, some
}

func (u unrolling) build(initial []*tree.Node) {
	start := initial[u.index]
	span, some := u.span(start)
	end := u.Offset(start, span, max(-1, min(u.step, 1)))

	guard := u.Branch(some)
	var last []*tree.Node
	u.Tree.Fill(guard.Arms[1], func() { last = u.buildLoop(u.In(guard.Arms[1]), initial, end) })
	u.Tree.Fill(guard.Arms[0], func() {})
	u.EndBranch(guard)
	for i := range initial {
		initial[i] = u.Merge(guard, initial[i], last[i])
	}
}

// buildLoop returns the carried values for the iteration after its last.
func (u unrolling) buildLoop(c tree.Copier, initial []*tree.Node, end *tree.Node) []*tree.Node {
	loop := c.Loop()
	for i, old := range u.old.Carried {
		c.Carry(loop, old.Type, initial[i])
	}
	body, values := c.In(loop.Body), loop.Carried
	u.Tree.Fill(loop.Body, func() {
		for done := range u.factor {
			values = body.Iteration(u.old, values)
			u.shortenInductions(body, loop, values, done+1)
		}
	})
	loop.Repeat = body.Op(arith.Ne, values[u.index], end)
	last := make([]*tree.Node, len(values))
	for i, next := range values {
		next = reassociate(body.Builder, loop.Carried[i], next)
		loop.Carried[i].Args[1] = next
		last[i] = c.Exit(loop, next)
	}
	return last
}

// shortenInductions makes each induction variable one addition from its value at
// the start of the group, so that it is an induction variable of the new loop.
func (u unrolling) shortenInductions(body tree.Copier, loop *tree.Loop, values []*tree.Node, iterations int64) {
	for i, old := range u.old.Carried {
		induction, ok := old.Induction()
		if !ok {
			continue
		}
		induction.Step = body.Node(induction.Step)
		induction.Scale *= iterations
		values[i] = body.Offset(loop.Carried[i], stepOf(body.Builder, induction), 1)
		if i == u.index {
			values[i].Wrap.NoSigned = induction.Next.Wrap.NoSigned
		}
	}
}

// reassociate turns ((carried + a) + b) + c into carried + ((a + b) + c), so that
// an unrolled reduction's recurrence is still one operation long.
func reassociate(b tree.Builder, carried, next *tree.Node) *tree.Node {
	if next.Kind != tree.Compute || !isAssociative(next.Operation.Op) {
		return next
	}
	op := next.Operation.Op
	var terms []*tree.Node
	var collect func(n *tree.Node)
	collect = func(n *tree.Node) {
		// Shared operands could otherwise be visited exponentially often.
		const maxTerms = 256
		if n.Is(op) && n.Region == b.Region && len(terms) < maxTerms {
			collect(n.Args[0])
			collect(n.Args[1])
		} else {
			terms = append(terms, n)
		}
	}
	collect(next)
	at := slices.Index(terms, carried)
	if at < 0 || len(terms) < 3 {
		return next
	}
	terms = slices.Delete(terms, at, at+1)
	for len(terms) > 1 {
		terms = append(terms[2:], b.Op(op, terms[0], terms[1]))
	}
	return b.Op(op, carried, terms[0])
}

func isAssociative(op arith.Op) bool {
	switch op {
	case arith.Add, arith.Mul, arith.And, arith.Or, arith.Xor, arith.SMin, arith.SMax, arith.UMin, arith.UMax:
		return true
	default:
		return false
	}
}
