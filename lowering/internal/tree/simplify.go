package tree

import "github.com/weft/weft/ir/arith"

// simplify returns a cheaper node that equals o applied to args, or nil.
// The input is usually optimised already, so the rules are those that clean up
// after inlining, promotion and restructuring.
func (b Builder) simplify(o arith.Operation, args []*Node) *Node {
	if folded := b.fold(o, args); folded != nil {
		return folded
	}
	switch o.Op {
	case arith.Copy:
		return args[0]
	case arith.Select:
		return b.simplifySelect(args[0], args[1], args[2])
	case arith.Index:
		if args[1].IsWord(0) || args[2].IsWord(0) {
			return args[0]
		}
	case arith.ShlX86, arith.LShrX86, arith.AShrX86:
		if args[1].Kind == Constant { // analyses know only the plain shifts
			count := b.Word(o.Type, args[1].Bits&o.Type.ShiftMask())
			return b.Compute(arith.Operation{Op: o.Op.Base(), Type: o.Type}, Flags{}, args[0], count)
		}
	case arith.Bitcast, arith.Trunc:
		if undoes(o, args[0]) {
			return args[0].Args[0]
		}
	case arith.Add, arith.Mul, arith.And, arith.Or, arith.Xor:
		if args[0].Kind == Constant {
			return b.simplifyWithConstant(o.Op, args[1], args[0].Bits)
		}
		fallthrough
	case arith.Sub, arith.Shl, arith.LShr, arith.AShr, arith.Eq, arith.Ne:
		if args[1].Kind == Constant {
			return b.simplifyWithConstant(o.Op, args[0], args[1].Bits)
		}
	}
	return nil
}

func (b Builder) fold(o arith.Operation, args []*Node) *Node {
	var words [3]uint64
	for i, arg := range args {
		if arg.Kind != Constant {
			return nil
		}
		words[i] = arg.Bits
	}
	result, err := o.Eval(words[0], words[1], words[2])
	if err != nil {
		return nil // it fails at run time, if it runs
	}
	return b.Word(o.Result(), result)
}

// undoes reports whether conversion o gives back the operand of value.
func undoes(o arith.Operation, value *Node) bool {
	if value.Kind != Compute || value.Args[0].Type != o.To {
		return false
	}
	if o.Op == arith.Bitcast {
		// A pointer made from an integer may reach other objects than the original.
		return value.Is(arith.Bitcast) && o.To != arith.Ptr
	}
	return value.Is(arith.ZExt) || value.Is(arith.SExt)
}

func (b Builder) simplifyWithConstant(op arith.Op, x *Node, word uint64) *Node {
	switch op {
	case arith.Mul, arith.And:
		if word == 0 {
			return b.Word(x.Type, 0)
		}
		if (op == arith.Mul && word == 1) || (op == arith.And && word == x.Type.Mask()) {
			return x
		}
	case arith.Or:
		if word == 0 {
			return x
		}
		if word == x.Type.Mask() {
			return b.Word(x.Type, word)
		}
	case arith.Eq, arith.Ne:
		return b.simplifyTest(op, x, word)
	default:
		if word == 0 {
			return x
		}
	}
	if op == arith.Xor && x.Type == arith.I1 {
		return b.invert(x)
	}
	return nil
}

// simplifyTest sees through a truth value that was widened only to be tested.
func (b Builder) simplifyTest(op arith.Op, x *Node, word uint64) *Node {
	if x.Is(arith.ZExt) {
		x = x.Args[0]
	}
	if x.Type != arith.I1 || word > 1 {
		return nil
	}
	if (op == arith.Eq) == (word == 1) {
		return x
	}
	return b.Not(x)
}

// Not returns the negation of a truth value.
func (b Builder) Not(x *Node) *Node { return b.Op(arith.Xor, x, b.Word(arith.I1, 1)) }

// invert returns the negation of x if that needs no further operation, or nil.
func (b Builder) invert(x *Node) *Node {
	if x.Is(arith.Xor) && x.Args[1].IsWord(1) {
		return x.Args[0]
	}
	if x.Kind == Compute && x.Operation.Op.ComparesIntegers() {
		return b.Op(comparisons[x.Operation.Op].negated, x.Args[0], x.Args[1])
	}
	return nil
}

func (b Builder) simplifySelect(condition, yes, no *Node) *Node {
	switch {
	case yes == no, condition.IsWord(1):
		return yes
	case condition.IsWord(0):
		return no
	case yes.Type != arith.I1:
		return b.extremum(condition, yes, no)
	case yes.IsWord(1) && no.IsWord(0):
		return condition
	case yes.IsWord(0) && no.IsWord(1):
		return b.Not(condition)
	default:
		return nil
	}
}

// extremum returns the minimum or maximum that a select spells out, or nil.
func (b Builder) extremum(condition, yes, no *Node) *Node {
	if condition.Kind != Compute || !condition.Operation.Op.ComparesIntegers() || !yes.Type.IsInt() {
		return nil
	}
	op := condition.Operation.Op
	if condition.Args[0] == no && condition.Args[1] == yes {
		op = Swapped(op)
	} else if condition.Args[0] != yes || condition.Args[1] != no {
		return nil
	}
	switch op {
	case arith.SLt, arith.SLe:
		return b.Op(arith.SMin, yes, no)
	case arith.SGt, arith.SGe:
		return b.Op(arith.SMax, yes, no)
	case arith.ULt, arith.ULe:
		return b.Op(arith.UMin, yes, no)
	case arith.UGt, arith.UGe:
		return b.Op(arith.UMax, yes, no)
	default:
		return nil
	}
}

var comparisons = [...]struct{ negated, swapped arith.Op }{
	arith.Eq:  {arith.Ne, arith.Eq},
	arith.Ne:  {arith.Eq, arith.Ne},
	arith.ULt: {arith.UGe, arith.UGt},
	arith.ULe: {arith.UGt, arith.UGe},
	arith.UGt: {arith.ULe, arith.ULt},
	arith.UGe: {arith.ULt, arith.ULe},
	arith.SLt: {arith.SGe, arith.SGt},
	arith.SLe: {arith.SGt, arith.SGe},
	arith.SGt: {arith.SLe, arith.SLt},
	arith.SGe: {arith.SLt, arith.SLe},
}

// Negated returns the integer comparison that holds when op does not.
func Negated(op arith.Op) arith.Op { return comparisons[op].negated }

// Swapped returns the integer comparison that equals op with its operands exchanged.
func Swapped(op arith.Op) arith.Op { return comparisons[op].swapped }
