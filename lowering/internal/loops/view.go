package loops

import (
	"math"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// testOwnVariable gives a loop that tests an induction variable at another width a variable
// of that width. It reports whether it did.
func testOwnVariable(t *tree.Tree, loop *tree.Loop) bool {
	test := loop.Repeat
	if test.Kind != tree.Compute || !test.Operation.Op.ComparesIntegers() || test.Region != loop.Body {
		return false
	}
	op, view, limit := test.Operation.Op, test.Args[0], test.Args[1]
	if loop.Varies(limit) {
		op, view, limit = tree.Swapped(op), limit, view
	}
	if loop.Varies(limit) || view.Kind != tree.Compute {
		return false
	}
	for _, carried := range loop.Carried {
		induction, ok := carried.Induction()
		if !ok || carried.Args[0] == nil || (view.Args[0] != carried && view.Args[0] != induction.Next) {
			continue
		}
		outside, body := t.Before(loop), t.At(test)
		conversion, to, flags := view.Operation.Op, view.Type, tree.Flags{}
		switch {
		case view.Is(arith.Trunc):
		case view.Is(arith.SExt) && induction.Next.Flags.NoSigned:
			flags.NoSigned = true
		case view.Is(arith.And) && view.Args[1].IsWord(math.MaxUint32) && op == arith.Ne && fitsUnsigned32(t, loop, limit):
			conversion, to = arith.Trunc, arith.I32
			limit = outside.Convert(conversion, limit, to)
		default:
			return false
		}
		own := body.Carry(loop, to, outside.Convert(conversion, carried.Args[0], to))
		step := outside.Offset(outside.Word(to, 0), outside.Convert(conversion, induction.Step, to), induction.Scale)
		own.Args[1] = body.Compute(arith.Operation{Op: arith.Add, Type: to}, flags, own, step)
		if view.Args[0] != carried {
			own = own.Args[1]
		}
		loop.Repeat = body.Op(op, own, limit)
		test.Become(loop.Repeat)
		return true
	}
	return false
}

func fitsUnsigned32(t *tree.Tree, loop *tree.Loop, n *tree.Node) bool {
	a, outside := symbolic.New(t, symbolic.Options{}), loop.Body.Parent
	value := a.Exact(n, symbolic.Signed, outside)
	above, natural := a.At(outside).NonNegative(value.Poly, symbolic.Usual)
	below, fits := a.At(outside).NonNegative(poly.Const(math.MaxUint32).Minus(value.Poly), symbolic.Usual)
	return natural && fits && a.Commit(value.Needs.And(above).And(below))
}
