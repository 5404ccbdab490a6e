package check

import (
	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
)

// signature describes an operator or a function.
type signature struct {
	op     program.Op
	params []kinds
	// result is 0 if the result and all the arguments have one type.
	result kinds
	// variadic functions take two or more arguments and fold them from the left.
	variadic bool
}

func uniform(op program.Op, k kinds) signature { return signature{op: op, params: []kinds{k, k}} }

// signatureOf has no params if t applies no known function.
func signatureOf(t *syntax.Term) signature {
	switch t.Text {
	case "+":
		return uniform(program.Add, numeric)
	case "-":
		if len(t.Args) == 1 {
			return signature{op: program.Negate, params: []kinds{numeric}}
		}
		return uniform(program.Subtract, numeric)
	case "*":
		return uniform(program.Multiply, numeric)
	case "/":
		return uniform(program.Divide, numeric)
	case "%":
		return uniform(program.Remainder, integer)
	case "^":
		return uniform(program.Power, numeric)
	case "band":
		return uniform(program.BitAnd, integer)
	case "bor":
		return uniform(program.BitOr, integer)
	case "bxor":
		return uniform(program.BitXor, integer)
	case "bnot":
		return signature{op: program.BitNot, params: []kinds{integer}}
	case "bshl":
		return uniform(program.ShiftLeft, integer)
	case "bshr":
		return uniform(program.ShiftRight, integer)
	case "bshru":
		return uniform(program.ShiftRightUnsigned, integer)
	case "min":
		return signature{op: program.Min, params: []kinds{scalar, scalar}, variadic: true}
	case "max":
		return signature{op: program.Max, params: []kinds{scalar, scalar}, variadic: true}
	case "cat":
		return signature{op: program.Concat, params: []kinds{symbol, symbol}, variadic: true}
	case "strlen":
		return signature{op: program.Length, params: []kinds{symbol}, result: number}
	case "substr":
		return signature{op: program.Substring, params: []kinds{symbol, number, number}, result: symbol}
	case "to_string":
		return signature{op: program.ToString, params: []kinds{numeric}, result: symbol}
	case "to_number":
		return signature{op: program.ToNumber, params: []kinds{symbol}, result: number}
	default:
		return signature{}
	}
}

func isFunction(t *syntax.Term) bool { return signatureOf(t).params != nil }

func (d *drafter) call(n *node, t *syntax.Term, where place) {
	s := signatureOf(t)
	switch {
	case isHeadFold(t):
		d.refuse(t.Pos, "elsewhere write it as in: sum x : { r(x) }", "%s(...) must be a whole argument of the head", t.Text)
		return
	case t.Text == "as":
		d.refuse(t.Pos, "declare the types with = in place of <:, as aliases need none", "casts are not supported")
		return
	case s.params == nil:
		d.refuse(t.Pos, "the functions are cat, strlen, substr, to_string, to_number, min and max", "unknown function %s", t.Text)
		return
	case len(t.Args) < len(s.params) && s.variadic:
		d.fail(t.Pos, "%s takes at least %d arguments", t.Text, len(s.params))
		return
	case len(t.Args) != len(s.params) && !s.variadic:
		d.fail(t.Pos, "%s takes %d arguments, not %d", t.Text, len(s.params), len(t.Args))
		return
	}
	n.kind, n.op, n.args = callNode, s.op, d.terms(t.Args, where)
	if s.result != 0 {
		n.class.kinds = s.result
	}
	for i, arg := range n.args {
		d.restrict(arg, s.params[min(i, len(s.params)-1)])
		if s.result == 0 {
			d.expect(arg, n.class)
		}
	}
}
