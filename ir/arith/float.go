package arith

import (
	"math"
	"slices"
)

// Float reads a word of type t, which is F32 or F64.
func (t Type) Float(word uint64) float64 {
	if t == F32 {
		return float64(math.Float32frombits(uint32(word)))
	}
	return math.Float64frombits(word)
}

// FromFloat rounds x to t, which is F32 or F64, and returns its word.
func (t Type) FromFloat(x float64) uint64 {
	if t == F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// evalFloat computes F32 operations in float64. For +, −, ×, ÷ and the square
// root, rounding that result again is exact, as 53 ≥ 2×24 + 2.
func evalFloat(op Op, t Type, a, b, c uint64) uint64 {
	sign := uint64(1) << (t.Bits() - 1)
	x, y := t.Float(a), t.Float(b)
	switch op {
	case FNeg:
		return a ^ sign
	case FAbs:
		return a &^ sign
	case CopySign:
		return a&^sign | b&sign
	case FAdd:
		return t.rounded(x+y, x, y)
	case FSub:
		return t.rounded(x-y, x, y)
	case FMul:
		return t.rounded(x*y, x, y)
	case FDiv:
		return t.rounded(x/y, x, y)
	case FMulAdd:
		// The conversion keeps Go from fusing the two.
		product, z := t.Float(t.rounded(float64(x*y), x, y)), t.Float(c)
		return t.rounded(product+z, product, z)
	case FMA:
		z := t.Float(c)
		return t.rounded(fusedMultiplyAdd(t, x, y, z), x, y, z)
	case MinNum, MaxNum:
		return pickNumber(op, t, a, b)
	default:
		return t.FromFloat(opFunctions[op].eval(x, y))
	}
}

// rounded returns the word for result. Machines and compilers differ in which NaN
// they give, so it picks as x86-64 does: the first among the operands, made quiet,
// or else the negative one.
func (t Type) rounded(result float64, operands ...float64) uint64 {
	if !math.IsNaN(result) {
		return t.FromFloat(result)
	}
	nan := uint64(negativeNaN)
	if first := slices.IndexFunc(operands, math.IsNaN); first >= 0 {
		nan = math.Float64bits(operands[first]) | positiveNaN
	}
	return t.FromFloat(math.Float64frombits(nan))
}

// fusedMultiplyAdd returns a number that rounds to t as x×y + z does.
func fusedMultiplyAdd(t Type, x, y, z float64) float64 {
	if t == F64 {
		return math.FMA(x, y, z)
	}
	// The product of two F32 values is exact. Rounding the sum to odd keeps the
	// second rounding from seeing a false tie.
	product := float64(x * y)
	sum := product + z
	rounded := sum - product
	lost := (product - (sum - rounded)) + (z - rounded)
	if lost != 0 && !math.IsNaN(lost) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// pickNumber is MinNum or MaxNum, which ignore a NaN operand.
func pickNumber(op Op, t Type, a, b uint64) uint64 {
	x, y := t.Float(a), t.Float(b)
	if math.IsNaN(x) || (op == MinNum && y < x) || (op == MaxNum && y > x) {
		return b
	}
	return a
}

func compareFloats(op Op, x, y float64) bool {
	unordered := math.IsNaN(x) || math.IsNaN(y)
	switch op {
	case FOEq:
		return x == y
	case FONe:
		return !unordered && x != y
	case FOLt:
		return x < y
	case FOLe:
		return x <= y
	case FOGt:
		return x > y
	case FOGe:
		return x >= y
	case FOrd:
		return !unordered
	case FUEq:
		return unordered || x == y
	case FUNe:
		return x != y
	case FULt:
		return unordered || x < y
	case FULe:
		return unordered || x <= y
	case FUGt:
		return unordered || x > y
	case FUGe:
		return unordered || x >= y
	default:
		return unordered
	}
}

func convert(o Operation, a uint64) uint64 {
	switch o.Op {
	case SExt:
		return uint64(o.Type.Signed(a)) & o.To.Mask()
	case FPConvert:
		return o.To.FromFloat(o.Type.Float(a))
	case FPToSI:
		return saturateSigned(o.Type.Float(a), o.To)
	case FPToUI:
		return saturateUnsigned(o.Type.Float(a), o.To)
	case FPToSIX86:
		return truncateOnX86(o.Type.Float(a), o.To.Bits()) & o.To.Mask()
	case FPToUIX86:
		return truncateUnsignedOnX86(o.Type.Float(a), o.To.Bits()) & o.To.Mask()
	case SIToFP:
		if o.To == F32 {
			return uint64(math.Float32bits(float32(o.Type.Signed(a))))
		}
		return math.Float64bits(float64(o.Type.Signed(a)))
	case UIToFP:
		if o.To == F32 {
			return uint64(math.Float32bits(float32(a)))
		}
		return math.Float64bits(float64(a))
	default: // Trunc, ZExt, Bitcast
		return a & o.To.Mask()
	}
}

// truncateOnX86 is cvttsd2si into the narrowest register that has so many bits. A NaN, and a number
// that does not fit the register, give its most negative value.
func truncateOnX86(x float64, bits int) uint64 {
	switch {
	case bits > 32 && math.Abs(x) < 1<<63, math.Abs(x) < 1<<31:
		return uint64(int64(x))
	case bits > 32:
		return 1 << 63
	default:
		return 1 << 31
	}
}

// truncateUnsignedOnX86 is what clang makes of an unsigned conversion: a signed one with a bit
// to spare, or at 64 bits the union of two.
func truncateUnsignedOnX86(x float64, bits int) uint64 {
	if bits == 64 && x >= 1<<63 && x < 1<<64 {
		return uint64(x)
	}
	return truncateOnX86(x, bits+1)
}

func saturateSigned(x float64, to Type) uint64 {
	mostNegative := uint64(1) << (to.Bits() - 1)
	bound := float64(mostNegative)
	switch {
	case math.IsNaN(x):
		return 0
	case x >= bound:
		return mostNegative - 1
	case x <= -bound:
		return mostNegative
	default:
		return uint64(int64(x)) & to.Mask()
	}
}

func saturateUnsigned(x float64, to Type) uint64 {
	bound := 2 * float64(uint64(1)<<(to.Bits()-1))
	switch {
	case math.IsNaN(x) || x <= 0:
		return 0
	case x >= bound:
		return to.Mask()
	default:
		return uint64(x)
	}
}
