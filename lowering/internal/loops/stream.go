// Package loops rewrites the arithmetic of loops so that it does not limit how
// often an iteration can start.
package loops

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// FormStreams gives each counted loop that has none a stream for its index and phase.
func FormStreams(t *tree.Tree) {
	for _, loop := range t.Loops {
		// A stream ends with the last real iteration, so it cannot serve a loop that runs past that.
		if count, ok := findCount(loop); ok && loop.Ahead == nil {
			formStream(tree.Builder{Tree: t, Region: loop.Body, Pos: loop.Repeat.Pos}, loop, count)
		}
	}
}

func formStream(b tree.Builder, loop *tree.Loop, count counted) {
	carried, op := loop.Carried[count.index], count.op
	start, limit, step := carried.Args[0], count.limit, stepOf(b, count.Induction)
	index := carried
	switch {
	case count.tested == carried:
	case op == arith.Ne || op == arith.Eq:
		// Equality survives wrapping, so the limit can move instead of the index.
		limit = b.Offset(limit, step, -1)
	default:
		index, start = count.Next, b.Offset(start, step, 1)
		becomeOffset(b, carried, index, b.Op(arith.Sub, b.Word(step.Type, 0), step))
	}
	index.Kind, index.Loop, index.Args = tree.Counter, loop, []*tree.Node{start, limit, step}
	index.Operation, index.Pos = arith.Operation{Op: op, Type: index.Type}, b.Pos
	loop.Counter = index
	loop.Repeat.Kind, loop.Repeat.Args = tree.Phase, []*tree.Node{index}
}

// becomeOffset turns n, in place, into base + step.
func becomeOffset(b tree.Builder, n, base, step *tree.Node) {
	n.Kind, n.Loop, n.Flags = tree.Compute, nil, tree.Flags{}
	n.Operation, n.Args = arith.Operation{Op: arith.Add, Type: n.Type}, []*tree.Node{base, step}
	if n.Type == arith.Ptr {
		n.Operation.Op, n.Args = arith.Index, append(n.Args, b.Word(arith.I64, 1))
	}
}

// FormAccumulators rewrites a counted loop's other induction variables so that
// the addition alone uses the carried value. One slot can then hold the whole ring.
func FormAccumulators(t *tree.Tree) {
	for _, loop := range t.Loops {
		if loop.Counter == nil {
			continue
		}
		for _, carried := range loop.Carried {
			induction, ok := carried.Induction()
			if !ok || carried.Args[0] == nil {
				continue
			}
			b := tree.Builder{Tree: t, Region: loop.Body, Pos: induction.Next.Pos}
			step := stepOf(b, induction)
			previous := b.Carry(loop, carried.Type, b.Offset(carried.Args[0], step, -1))
			previous.Args[1] = carried
			becomeOffset(b, carried, previous, step)
			carried.Pos = b.Pos
		}
	}
}
