package litmus

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// precedences lists C's binary operators, the loosest first.
var precedences = [][]string{
	{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!=", "<>"}, {"<", "<=", ">", ">="}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"},
}

var comparisons = map[string]enum.IPred{
	"==": enum.IPredEQ, "!=": enum.IPredNE, "<>": enum.IPredNE,
	"<": enum.IPredSLT, "<=": enum.IPredSLE, ">": enum.IPredSGT, ">=": enum.IPredSGE,
}

func precedence(operator string) int {
	return slices.IndexFunc(precedences, func(level []string) bool { return slices.Contains(level, operator) })
}

// expression evaluates operands from left to right.
func (b *builder) expression(e *expression) value.Value {
	defer b.leave()
	pos := e.First.Pos
	if !b.enter(pos) {
		return word(0)
	}
	if e.Assigned != nil {
		assigned := b.expression(e.Assigned)
		if e.Rest != nil {
			b.fail(pos, "only a register or *location can be assigned")
		}
		target := b.target(*e.First)
		if e.Update != "" {
			assigned = b.arithmetic(&operation{Pos: pos, Operator: strings.TrimSuffix(e.Update, "=")}, b.load(target, pos), assigned)
		}
		b.store(assigned, target, pos)
		return assigned
	}
	result := b.operations(e.First, e.Rest)
	if e.Then == nil {
		return result
	}
	return b.choose(result, pos, func() value.Value { return b.expression(e.Then) }, func() value.Value { return b.expression(e.Else) })
}

// operations applies the loosest operators, each to the run of tighter ones that follows it.
func (b *builder) operations(first *operand, rest []*operation) value.Value {
	if len(rest) == 0 {
		return b.operand(*first)
	}
	loosest := len(precedences)
	for _, o := range rest {
		loosest = min(loosest, precedence(o.Operator))
	}
	takeTighter := func() (run []*operation) {
		for len(rest) > 0 && precedence(rest[0].Operator) > loosest {
			run, rest = append(run, rest[0]), rest[1:]
		}
		return run
	}
	result := b.operations(first, takeTighter())
	for len(rest) > 0 {
		o := rest[0]
		rest = rest[1:]
		run := takeTighter()
		result = b.apply(o, result, func() value.Value { return b.operations(o.Right, run) })
	}
	return result
}

func (b *builder) apply(o *operation, left value.Value, right func() value.Value) value.Value {
	rightTruth := func() value.Value { return b.compare(enum.IPredNE, right(), word(0)) }
	switch o.Operator {
	case "&&":
		return b.choose(left, o.Pos, rightTruth, func() value.Value { return word(0) })
	case "||":
		return b.choose(left, o.Pos, func() value.Value { return word(1) }, rightTruth)
	default:
		return b.arithmetic(o, left, right())
	}
}

func (b *builder) arithmetic(o *operation, x, y value.Value) value.Value {
	switch o.Operator {
	case "+":
		return b.offset(x, y)
	case "-":
		return b.block.NewSub(x, y)
	case "*":
		return b.block.NewMul(x, y)
	case "/":
		quotient := b.block.NewSDiv(x, y)
		quotient.Metadata = b.at(o.Pos)
		return quotient
	case "%":
		remainder := b.block.NewSRem(x, y)
		remainder.Metadata = b.at(o.Pos)
		return remainder
	case "&":
		return b.block.NewAnd(x, y)
	case "|":
		return b.block.NewOr(x, y)
	case "^":
		return b.block.NewXor(x, y)
	case "<<":
		return b.block.NewShl(x, y)
	case ">>":
		return b.block.NewAShr(x, y)
	default:
		return b.compare(comparisons[o.Operator], x, y)
	}
}

func (b *builder) compare(predicate enum.IPred, x, y value.Value) value.Value {
	return b.block.NewZExt(b.block.NewICmp(predicate, x, y), types.I32)
}

// choose evaluates only one of two values.
func (b *builder) choose(test value.Value, pos lexer.Position, ifTrue, ifFalse func() value.Value) value.Value {
	var incoming []*llir.Incoming
	arm := func(evaluate func() value.Value) func() {
		return func() {
			result := evaluate()
			incoming = append(incoming, llir.NewIncoming(result, b.block))
		}
	}
	b.branch(b.isTrue(test), pos, arm(ifTrue), arm(ifFalse))
	return b.block.NewPhi(incoming...)
}

// withoutPrefix returns what o's first prefix applies to.
func (o operand) withoutPrefix() operand {
	o.Prefixes = o.Prefixes[1:]
	return o
}

func (b *builder) operand(o operand) value.Value {
	defer b.leave()
	switch {
	case !b.enter(o.Pos):
		return word(0)
	case len(o.Prefixes) > 0:
		return b.prefixed(o.Prefixes[0], o.withoutPrefix())
	case o.Step != "":
		step := o.Step
		o.Step = ""
		old, _ := b.step(o, step)
		return old
	case o.Index != nil:
		return b.load(b.target(o), o.Pos)
	default:
		return b.primary(&o)
	}
}

func (b *builder) prefixed(p *prefix, o operand) value.Value {
	switch p.Operator {
	case "*":
		return b.load(b.pointer(o), o.Pos)
	case "&":
		return b.addressOf(o)
	case "++", "--":
		_, stepped := b.step(o, p.Operator)
		return stepped
	case "-":
		return b.block.NewSub(word(0), b.operand(o))
	case "~":
		return b.block.NewXor(b.operand(o), word(-1))
	case "!":
		return b.compare(enum.IPredEQ, b.operand(o), word(0))
	default:
		b.checkType(p.Cast)
		return b.operand(o)
	}
}

// step applies ++ or --.
func (b *builder) step(o operand, operator string) (old, stepped value.Value) {
	target := b.target(o)
	old = b.load(target, o.Pos)
	stepped = b.arithmetic(&operation{Pos: o.Pos, Operator: operator[:1]}, old, word(1))
	b.store(stepped, target, o.Pos)
	return old, stepped
}

func (b *builder) primary(o *operand) value.Value {
	switch object, isParam := b.params[o.Name]; {
	case o.Number != "":
		return word(b.number(o.Pos, o.Number))
	case o.Inner != nil:
		return b.expression(o.Inner)
	case o.IsCall:
		return b.call(o)
	case isParam:
		b.test.hasPointers = true
		return word(handleOf(object, 0))
	case o.Name == "true":
		return word(1)
	case o.Name == "false", o.Name == nullName:
		return word(0)
	default:
		return b.readRegister(o.Name, o.Pos)
	}
}

// lone returns the operand that is all of an expression, or nil.
func (e *expression) lone() *operand {
	if e == nil || e.Rest != nil || e.Assigned != nil || e.Then != nil {
		return nil
	}
	return e.First
}

// unwrapped returns o without the parentheses around all of it.
func (o operand) unwrapped() operand {
	for len(o.Prefixes) == 0 && o.Index == nil && o.Step == "" && o.Inner.lone() != nil {
		o = *o.Inner.lone()
	}
	return o
}

func (o operand) isRegister() bool {
	return len(o.Prefixes) == 0 && o.Name != "" && !o.IsCall && o.Index == nil && o.Step == ""
}

// target returns the address of what an operand names.
func (b *builder) target(o operand) value.Value {
	if o = o.unwrapped(); o.isRegister() {
		b.defined[o.Name] = true
		return b.register(o.Name, o.Pos)
	}
	return b.locationAt(func() value.Value { return b.addressOf(o) }, o.Pos)
}

// addressOf returns the handle of a location.
func (b *builder) addressOf(o operand) value.Value {
	switch o = o.unwrapped(); {
	case len(o.Prefixes) > 0 && o.Prefixes[0].Operator == "*":
		return b.operand(o.withoutPrefix())
	case len(o.Prefixes) == 0 && o.Index != nil && o.Step == "":
		array := b.primary(&o)
		return b.offset(array, b.expression(o.Index))
	case o.isRegister():
		b.fail(o.Pos, "only a compare-exchange can take the address of a register")
	default:
		b.fail(o.Pos, "only a register or *location can be assigned")
	}
	return word(0)
}

// pointer returns the address that an operand gives.
func (b *builder) pointer(o operand) value.Value {
	for o = o.unwrapped(); len(o.Prefixes) > 0 && o.Prefixes[0].Cast != nil; o = o.withoutPrefix().unwrapped() {
		b.checkType(o.Prefixes[0].Cast)
	}
	if len(o.Prefixes) > 0 && o.Prefixes[0].Operator == "&" {
		return b.target(o.withoutPrefix())
	}
	return b.locationAt(func() value.Value { return b.operand(o) }, o.Pos)
}

// locationAt dereferences a handle. A constant one does not count as a use
// of pointers, since no final state could show it.
func (b *builder) locationAt(evaluate func() value.Value, pos lexer.Position) value.Value {
	hadPointers := b.test.hasPointers
	handle := evaluate()
	if _, isKnown := handle.(*constant.Int); isKnown {
		b.test.hasPointers = hadPointers
	}
	return b.dereference(handle, pos)
}
