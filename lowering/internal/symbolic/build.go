package symbolic

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/tree"
)

// value returns v as an I64.
func (a *Analysis) value(b tree.Builder, v poly.Var) *tree.Node {
	x := a.atomOf(v)
	return b.Convert(Sign(x.unsigned).Extension(), b.Lift(x.node, nil), arith.I64)
}

// CanBuild reports whether nodes hold all of p's variables; see [Options.Inductions].
func (a *Analysis) CanBuild(p poly.Poly) bool {
	return p.Known() && !p.Any(func(v poly.Var) bool { return a.Node(v) == nil })
}

// Build returns an I64 that equals p modulo 2⁶⁴. What changes least often is
// computed first, so that it moves out of loops.
func (a *Analysis) Build(b tree.Builder, p poly.Poly) *tree.Node {
	if value, constant := p.Constant(); constant {
		return b.Int(value)
	}
	v := a.Deepest(p.Vars())
	coefficient, rest := p.Split(v)
	if factor, constant := coefficient.Constant(); constant {
		if offset := rest.Offset(); offset != 0 && factor > 0 && len(rest.Terms()) == 1 {
			return b.Op(arith.Add, b.Times(a.value(b, v), factor), b.Int(offset))
		}
		return b.Offset(a.Build(b, rest), a.value(b, v), factor)
	}
	return b.Op(arith.Add, a.Build(b, rest), b.Op(arith.Mul, a.value(b, v), a.Build(b, coefficient)))
}

// Address is a pointer that forms do not look into, plus so many bytes.
type Address struct {
	Base   *tree.Node
	Offset Form
}

// Address splits the form of a pointer.
func (a *Analysis) Address(pointer *tree.Node) Address {
	address, ok := a.addresses[pointer]
	if ok {
		return address
	}
	if address, ok = a.AsAddress(a.Raw(pointer)); !ok || !isModest(address.Offset.Poly) {
		address = Address{Base: pointer}
	}
	a.addresses[pointer] = address
	return address
}

// AsAddress splits a form, if it has a pointer.
func (a *Analysis) AsAddress(form Form) (Address, bool) {
	for _, v := range form.Vars() {
		if n := a.Node(v); n != nil && n.Type == arith.Ptr {
			_, offset := form.Split(v)
			return Address{Base: n, Offset: Form{offset, form.Needs}}, true
		}
	}
	return Address{}, false
}

// isModest rules out the strides with which an address could wrap around in a few steps.
func isModest(p poly.Poly) bool {
	const limit = 1 << 32
	for _, term := range p.Terms() {
		if term.Coefficient >= limit || term.Coefficient <= -limit {
			return false
		}
	}
	return true
}

// BuildAddress returns address as base + index×scale + offset, which a memory slot
// computes by itself. The base takes in all but the variable that changes last.
func (a *Analysis) BuildAddress(b tree.Builder, address Address) *tree.Node {
	offset := address.Offset.Offset()
	return b.Offset(a.buildPointer(b, address.Base, address.Offset.Add(-offset)), b.Int(offset), 1)
}

func (a *Analysis) buildPointer(b tree.Builder, base *tree.Node, bytes poly.Poly) *tree.Node {
	if bytes.IsZero() {
		return b.Lift(base, nil)
	}
	v := a.Deepest(bytes.Vars())
	if loop := base.Region.Innermost(); loop != nil && !loop.Body.Contains(a.Region(v)) {
		// The base itself changes last.
		scale := bytes.Content()
		count, _ := bytes.Divide(poly.Const(scale))
		return b.Offset(b.Lift(base, nil), a.Build(b, count), scale)
	}
	coefficient, rest := bytes.Split(v)
	base, index := a.buildPointer(b, base, rest), a.value(b, v)
	if index.Kind == tree.Counter && !index.Loop.Body.HasLoops() && index.Args[0].IsWord(0) && !a.Varies(coefficient, index.Loop) {
		if _, constant := coefficient.Constant(); !constant {
			// Mapping turns this product into a stride.
			return b.Offset(base, b.Op(arith.Mul, index, a.Build(b, coefficient)), 1)
		}
	}
	return b.Op(arith.Index, base, index, a.Build(b, coefficient))
}
