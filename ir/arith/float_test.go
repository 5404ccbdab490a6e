package arith_test

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/ir/arith"
)

var floatTypes = []arith.Type{arith.F32, arith.F64}

// finiteSamples include 1 + 2^-12, whose square is halfway between two floats,
// and a tiny addend that must break that tie.
func finiteSamples(t arith.Type) []uint64 {
	random := rand.New(rand.NewPCG(3, 4))
	var words []uint64
	for _, x := range []float64{
		1, 3, 0.1, 1 + 0x1p-12, 1 + 0x1p-23, 0x1p-24, 0x1p-100, 0x1p-149, 0x1p31, 0x1p63, 255.9,
		math.MaxFloat32, random.Float64(), 1e10 * random.Float64(),
	} {
		words = append(words, t.FromFloat(x), t.FromFloat(-x))
	}
	return words
}

func exact(t arith.Type, word uint64) *big.Float {
	return new(big.Float).SetPrec(1000).SetFloat64(t.Float(word))
}

func rounded(t arith.Type, x *big.Float) uint64 {
	if t == arith.F32 {
		single, _ := x.Float32()
		return uint64(math.Float32bits(single))
	}
	double, _ := x.Float64()
	return math.Float64bits(double)
}

// The rule is that of x86-64's SSE instructions.
func TestArithmeticGivesTheSameNaNOnEveryMachine(t *testing.T) {
	for typ, words := range map[arith.Type]struct{ infinity, quietBit, invalid uint64 }{
		arith.F32: {0x7f8 << 20, 1 << 22, 0xffc << 20},
		arith.F64: {0x7ff << 52, 1 << 51, 0xfff8 << 48},
	} {
		first, second, one := words.infinity|1, words.infinity|words.quietBit|2, typ.FromFloat(1)
		for _, op := range []arith.Op{arith.FAdd, arith.FSub, arith.FMul, arith.FDiv, arith.FMulAdd, arith.FMA} {
			operation := arith.Operation{Op: op, Type: typ}
			expect(t, operation, first|words.quietBit, first, second, one)
			expect(t, operation, second, second, first, first)
			expect(t, operation, second, one, second, first)
		}
		expect(t, arith.Operation{Op: arith.FSub, Type: typ}, words.invalid, words.infinity, words.infinity)
		expect(t, arith.Operation{Op: arith.FDiv, Type: typ}, words.invalid, 0, 0)
		expect(t, arith.Operation{Op: arith.FMA, Type: typ}, words.invalid, 0, words.infinity, one)
	}
}

func TestFloatArithmeticRoundsAsIEEE754Says(t *testing.T) {
	for _, typ := range floatTypes {
		forEachTuple(3, finiteSamples(typ), func(a, b, c uint64) {
			x, y, z := exact(typ, a), exact(typ, b), exact(typ, c)
			product := new(big.Float).Mul(x, y)
			for op, want := range map[arith.Op]*big.Float{
				arith.FAdd:    new(big.Float).Add(x, y),
				arith.FSub:    new(big.Float).Sub(x, y),
				arith.FMul:    product,
				arith.FDiv:    new(big.Float).Quo(x, y),
				arith.FMA:     new(big.Float).Add(product, z),
				arith.FMulAdd: new(big.Float).Add(exact(typ, rounded(typ, product)), z),
				arith.FNeg:    new(big.Float).Neg(x),
				arith.FAbs:    new(big.Float).Abs(x),
			} {
				expect(t, arith.Operation{Op: op, Type: typ}, rounded(typ, want), a, b, c)
			}
		})
	}
}

func TestFloatComparisons(t *testing.T) {
	values := []float64{math.Inf(-1), -1, math.Copysign(0, -1), 0, 2, math.NaN()}
	for op := arith.FOEq; op <= arith.FUno; op++ {
		name := op.String()
		for _, x := range values {
			for _, y := range values {
				want := op == arith.FOrd || holds(name[2:], cmp.Compare(x, y))
				if math.IsNaN(x) || math.IsNaN(y) {
					want = name[1] == 'u'
				}
				for _, typ := range floatTypes {
					expect(t, arith.Operation{Op: op, Type: typ}, arith.Bool(want), typ.FromFloat(x), typ.FromFloat(y))
				}
			}
		}
	}
}

func TestMinimaAndSigns(t *testing.T) {
	nan, minusZero := math.Float64frombits(0x7ff8<<48), math.Copysign(0, -1)
	for _, example := range []struct {
		op         arith.Op
		x, y, want float64
	}{
		{arith.MinNum, 1, 2, 1}, {arith.MinNum, nan, 2, 2}, {arith.MinNum, 2, nan, 2},
		{arith.MaxNum, 1, 2, 2}, {arith.MaxNum, nan, 2, 2}, {arith.MaxNum, 2, nan, 2},
		{arith.Minimum, 0, minusZero, minusZero}, {arith.Minimum, -3, nan, nan},
		{arith.Maximum, minusZero, 0, 0}, {arith.Maximum, nan, math.Inf(1), nan},
		{arith.CopySign, 3, minusZero, -3}, {arith.CopySign, -3, nan, 3},
	} {
		for _, typ := range floatTypes {
			o := arith.Operation{Op: example.op, Type: typ}
			expect(t, o, typ.FromFloat(example.want), typ.FromFloat(example.x), typ.FromFloat(example.y))
		}
	}
}

func TestIntegersRoundToFloatsOnce(t *testing.T) {
	// Rounding these to double first would make a false tie.
	falseTies := []uint64{1<<62 + 1<<38 + 1, 1<<63 + 1<<39 + 1}
	for _, to := range floatTypes {
		for _, from := range integerTypes {
			for _, word := range append(integerSamples(from), falseTies...) {
				word &= from.Mask()
				a := newOperand(word, from.Bits())
				for op, want := range map[arith.Op]*big.Int{arith.SIToFP: a.signed, arith.UIToFP: a.unsigned} {
					expect(t, arith.Operation{Op: op, Type: from, To: to}, rounded(to, new(big.Float).SetInt(want)), word)
				}
			}
		}
	}
}

func TestFloatsSaturateToIntegers(t *testing.T) {
	clamp := func(value, low, end *big.Int) *big.Int {
		if value.Cmp(end) >= 0 {
			return new(big.Int).Sub(end, count(1))
		}
		if value.Cmp(low) < 0 {
			return low
		}
		return value
	}
	for _, from := range floatTypes {
		for _, to := range integerTypes {
			signed := arith.Operation{Op: arith.FPToSI, Type: from, To: to}
			unsigned := arith.Operation{Op: arith.FPToUI, Type: from, To: to}
			half := power(to.Bits() - 1)
			for _, word := range finiteSamples(from) {
				whole, _ := exact(from, word).Int(nil)
				expect(t, signed, wrap(clamp(whole, new(big.Int).Neg(half), half), to), word)
				expect(t, unsigned, wrap(clamp(whole, count(0), power(to.Bits())), to), word)
			}
			expect(t, signed, 0, from.FromFloat(math.NaN()))
			expect(t, unsigned, 0, from.FromFloat(math.NaN()))
		}
	}
}

func TestFloatConversions(t *testing.T) {
	for _, word := range finiteSamples(arith.F64) {
		narrow := rounded(arith.F32, exact(arith.F64, word))
		expect(t, arith.Operation{Op: arith.FPConvert, Type: arith.F64, To: arith.F32}, narrow, word)
		expect(t, arith.Operation{Op: arith.Bitcast, Type: arith.F64, To: arith.I64}, word, word)
	}
	expect(t, arith.Operation{Op: arith.FPConvert, Type: arith.F32, To: arith.F64}, 0xbff8<<48, 0xbfc0<<16)
}
