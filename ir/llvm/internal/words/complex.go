package words

import (
	"math"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// ComplexProduct multiplies two pairs of a real and an imaginary part. As Annex G of
// the C standard asks, an infinite product stays infinite where the formula gives NaN.
func (b *Builder) ComplexProduct(x, y Value) Value {
	terms := b.complexTerms(x, y)
	plain := b.sumOfTerms(terms)
	xInfinite, yInfinite := b.anyInfinite(x), b.anyInfinite(y)
	infinite := b.Op(arith.Or, b.Op(arith.Or, xInfinite, yInfinite), b.anyInfinite(terms))

	direction := b.sumOfTerms(b.complexTerms(b.direction(x, xInfinite), b.direction(y, yInfinite)))
	recovered := b.scaleParts(b.float(b.TypeOf(x[0]), math.Inf(1)), direction)
	return b.Select(b.Op(arith.And, b.bothNaN(plain), infinite), recovered, plain)
}

// ComplexQuotient divides two such pairs, and rounds as the libgcc of GCC 12 does.
func (b *Builder) ComplexQuotient(x, y Value) Value {
	var plain Value
	if b.TypeOf(x[0]) == arith.F32 {
		plain = b.quotientInDouble(x, y)
	} else {
		factor := b.quotientScale(x, y)
		x, y = b.scaleParts(factor, x), b.scaleParts(factor, y)
		plain = b.quotientByRatio(x, y)
	}
	return b.Select(b.bothNaN(plain), b.specialQuotient(x, y, plain), plain)
}

// quotientInDouble uses the plain formula, in a format where it cannot overflow.
func (b *Builder) quotientInDouble(x, y Value) Value {
	resize := func(z Value, to arith.Type) Value { return b.List(b.ResizeFloat(z[0], to), b.ResizeFloat(z[1], to)) }
	x, y = resize(x, arith.F64), resize(y, arith.F64)
	return resize(b.divideParts(b.timesConjugate(x, y), b.timesConjugate(y, y)[0]), arith.F32)
}

// The bounds of a double that complex division cares about.
const (
	epsilon        = 0x1p-52
	smallestNormal = 0x1p-1022
	large          = math.MaxFloat64 / 2
)

// quotientScale returns a factor that moves all four parts away from the ends of the range.
func (b *Builder) quotientScale(x, y Value) ssa.ValueID {
	number := func(x float64) ssa.ValueID { return b.float(arith.F64, x) }
	under := func(part ssa.ValueID, bound float64) ssa.ValueID {
		return b.Op(arith.FOLt, b.Op(arith.FAbs, part), number(bound))
	}
	hasRoom := func(part ssa.ValueID) ssa.ValueID { return under(part, large*epsilon) }
	major := b.Op(arith.Select, b.steep(y), y[1], y[0])
	tinyPart := b.Op(arith.Or, under(x[0], smallestNormal), under(x[1], smallestNormal))
	room := b.Op(arith.And, b.Op(arith.And, hasRoom(x[0]), hasRoom(x[1])), hasRoom(major))
	grows := b.Op(arith.Or, under(major, epsilon), b.Op(arith.And, tinyPart, room))
	shrinks := b.Op(arith.FOGe, b.Op(arith.FAbs, major), number(large))
	return b.Op(arith.Select, shrinks, number(0.5), b.Op(arith.Select, grows, number(1/epsilon), number(1)))
}

// quotientByRatio is Smith's method, which divides through by the larger part of y.
func (b *Builder) quotientByRatio(x, y Value) Value {
	steep := b.steep(y)
	x, y = b.Select(steep, Value{x[1], x[0]}, x), b.Select(steep, Value{y[1], y[0]}, y)
	major, minor := y[0], y[1]
	ratio := b.Op(arith.FDiv, minor, major)
	// A ratio that has underflowed is of no use, so the division then comes first.
	usable := b.Op(arith.FOGt, b.Op(arith.FAbs, ratio), b.float(arith.F64, smallestNormal))
	reduced := b.Select(usable, b.scaleParts(ratio, x), b.scaleParts(minor, b.divideParts(x, major)))
	imaginary := b.Op(arith.Select, steep, b.Op(arith.FSub, reduced[0], x[1]), b.Op(arith.FSub, x[1], reduced[0]))
	denominator := b.Op(arith.FAdd, b.Op(arith.FMul, minor, ratio), major)
	return b.divideParts(Value{b.Op(arith.FAdd, reduced[1], x[0]), imaginary}, denominator)
}

// specialQuotient gives the infinities and zeros that Annex G asks for, or else otherwise.
func (b *Builder) specialQuotient(x, y, otherwise Value) Value {
	t := b.TypeOf(x[0])
	zero, infinity, always := b.float(t, 0), b.float(t, math.Inf(1)), b.Const(arith.I1, 1)
	vanishing := b.scaleParts(zero, b.timesConjugate(x, b.direction(y, always)))
	result := b.Select(b.Op(arith.And, b.anyInfinite(y), b.bothFinite(x)), vanishing, otherwise)
	endless := b.scaleParts(infinity, b.timesConjugate(b.direction(x, always), y))
	result = b.Select(b.Op(arith.And, b.anyInfinite(x), b.bothFinite(y)), endless, result)
	byZero := b.Op(arith.And, b.Op(arith.FOEq, y[0], zero), b.Op(arith.FOEq, y[1], zero))
	return b.Select(byZero, b.scaleParts(b.Op(arith.CopySign, infinity, y[0]), x), result)
}

// steep reports whether z's imaginary part is the larger.
func (b *Builder) steep(z Value) ssa.ValueID {
	return b.Op(arith.FOLt, b.Op(arith.FAbs, z[0]), b.Op(arith.FAbs, z[1]))
}

func (b *Builder) scaleParts(factor ssa.ValueID, z Value) Value {
	return b.wordwise(arith.FMul, Value{factor, factor}, z)
}

func (b *Builder) divideParts(z Value, divisor ssa.ValueID) Value {
	return b.wordwise(arith.FDiv, z, Value{divisor, divisor})
}

func (b *Builder) timesConjugate(x, y Value) Value {
	terms := b.complexTerms(x, y)
	return b.List(b.Op(arith.FAdd, terms[0], terms[1]), b.Op(arith.FSub, terms[3], terms[2]))
}

func (b *Builder) complexTerms(x, y Value) Value {
	times := func(p, q ssa.ValueID) ssa.ValueID { return b.Op(arith.FMul, p, q) }
	return b.List(times(x[0], y[0]), times(x[1], y[1]), times(x[0], y[1]), times(x[1], y[0]))
}

func (b *Builder) sumOfTerms(terms Value) Value {
	return b.List(b.Op(arith.FSub, terms[0], terms[1]), b.Op(arith.FAdd, terms[2], terms[3]))
}

// direction returns z without NaNs and, if it is infinite, with parts of size 0 or 1.
func (b *Builder) direction(z Value, infinite ssa.ValueID) Value {
	t := b.TypeOf(z[0])
	var parts Value
	for _, part := range z {
		size := b.Op(arith.Select, b.anyInfinite(Value{part}), b.float(t, 1), b.float(t, 0))
		replaced := b.Op(arith.Or, infinite, b.isNaN(part))
		parts = append(parts, b.Op(arith.Select, replaced, b.Op(arith.CopySign, size, part), part))
	}
	return parts
}

func (b *Builder) isNaN(x ssa.ValueID) ssa.ValueID { return b.Op(arith.FUno, x, x) }

func (b *Builder) bothNaN(z Value) ssa.ValueID { return b.Op(arith.And, b.isNaN(z[0]), b.isNaN(z[1])) }

func (b *Builder) bothFinite(z Value) ssa.ValueID {
	// Of anything else, the difference from itself is NaN.
	return b.Op(arith.FOrd, b.Op(arith.FSub, z[0], z[0]), b.Op(arith.FSub, z[1], z[1]))
}

func (b *Builder) anyInfinite(floats Value) ssa.ValueID {
	found := b.Const(arith.I1, 0)
	for _, x := range floats {
		found = b.Op(arith.Or, found, b.Op(arith.FOEq, b.Op(arith.FAbs, x), b.float(b.TypeOf(x), math.Inf(1))))
	}
	return found
}
