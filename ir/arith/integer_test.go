package arith_test

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/ir/arith"
)

// operand is a word as mathematics and as text see it.
type operand struct {
	unsigned, signed *big.Int
	digits           string // binary, most significant first
}

func power(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func newOperand(word uint64, width int) operand {
	o := operand{unsigned: new(big.Int).SetUint64(word), digits: strconv.FormatUint(word, 2)}
	o.digits = strings.Repeat("0", width-len(o.digits)) + o.digits
	o.signed = o.unsigned
	if o.digits[0] == '1' {
		o.signed = new(big.Int).Sub(o.unsigned, power(width))
	}
	return o
}

func fromDigits(digits string) *big.Int {
	value, _ := new(big.Int).SetString(digits, 2)
	return value
}

func reverseGroups(digits string, size int) *big.Int {
	groups := slices.Collect(slices.Chunk([]byte(digits), size))
	slices.Reverse(groups)
	return fromDigits(string(slices.Concat(groups...)))
}

func count(n int) *big.Int { return big.NewInt(int64(n)) }

// referenceInteger gives the result of op before it wraps, or nil if there is none.
func referenceInteger(op arith.Op, a, b, c operand) *big.Int {
	z, width := new(big.Int), len(a.digits)
	shift := uint(min(b.unsigned.Uint64(), 64))
	if op != op.Base() {
		shift, op = uint(b.unsigned.Uint64()%uint64((width+31)/32*32)), op.Base()
	}
	rotation := int(c.unsigned.Uint64() % uint64(width))
	if op.CanFail() && b.unsigned.Sign() == 0 {
		return nil
	}
	switch op {
	case arith.Copy:
		return a.unsigned
	case arith.Add:
		return z.Add(a.signed, b.signed)
	case arith.Sub:
		return z.Sub(a.signed, b.signed)
	case arith.Mul:
		return z.Mul(a.signed, b.signed)
	case arith.MulAdd:
		return z.Add(z.Mul(a.signed, b.signed), c.signed)
	case arith.UMulHigh:
		return z.Quo(z.Mul(a.unsigned, b.unsigned), power(width))
	case arith.And:
		return z.And(a.signed, b.signed)
	case arith.Or:
		return z.Or(a.signed, b.signed)
	case arith.Xor:
		return z.Xor(a.signed, b.signed)
	case arith.Shl:
		return z.Lsh(a.unsigned, shift)
	case arith.LShr:
		return z.Rsh(a.unsigned, shift)
	case arith.AShr:
		return z.Rsh(a.signed, shift)
	case arith.SMin:
		return slices.MinFunc([]*big.Int{a.signed, b.signed}, (*big.Int).Cmp)
	case arith.SMax:
		return slices.MaxFunc([]*big.Int{a.signed, b.signed}, (*big.Int).Cmp)
	case arith.UMin:
		return slices.MinFunc([]*big.Int{a.unsigned, b.unsigned}, (*big.Int).Cmp)
	case arith.UMax:
		return slices.MaxFunc([]*big.Int{a.unsigned, b.unsigned}, (*big.Int).Cmp)
	case arith.Abs:
		return z.Abs(a.signed)
	case arith.CtPop:
		return count(strings.Count(a.digits, "1"))
	case arith.CtLz:
		return count(width - len(strings.TrimLeft(a.digits, "0")))
	case arith.CtTz:
		return count(width - len(strings.TrimRight(a.digits, "0")))
	case arith.BSwap:
		return reverseGroups(a.digits, 8)
	case arith.BitReverse:
		return reverseGroups(a.digits, 1)
	case arith.FShl:
		return fromDigits((a.digits + b.digits)[rotation:][:width])
	case arith.FShr:
		return fromDigits((a.digits + b.digits)[width-rotation:][:width])
	case arith.UDiv:
		return z.Quo(a.unsigned, b.unsigned)
	case arith.URem:
		return z.Rem(a.unsigned, b.unsigned)
	case arith.SDiv, arith.SRem:
		quotient, remainder := z.QuoRem(a.signed, b.signed, new(big.Int))
		if quotient.Cmp(power(width-1)) == 0 {
			return nil
		}
		return map[arith.Op]*big.Int{arith.SDiv: quotient, arith.SRem: remainder}[op]
	default:
		return referenceComparison(op.String(), a, b)
	}
}

// referenceComparison reads the predicate from its name, such as "sle".
func referenceComparison(name string, a, b operand) *big.Int {
	order := a.unsigned.Cmp(b.unsigned)
	if name[0] == 's' {
		order = a.signed.Cmp(b.signed)
	}
	return count(int(arith.Bool(holds(name[len(name)-2:], order))))
}

func holds(relation string, order int) bool {
	return strings.Contains([]string{"lt le ne", "eq le ge", "gt ge ne"}[order+1], relation)
}

func wrap(value *big.Int, t arith.Type) uint64 {
	return new(big.Int).Mod(value, power(t.Bits())).Uint64()
}

func integerSamples(t arith.Type) []uint64 {
	width := uint64(t.Bits())
	sign := uint64(1) << (width - 1)
	random := rand.New(rand.NewPCG(width, 0))
	words := []uint64{0, 1, 3, width - 1, width, width + 1, sign - 1, sign, sign + 1, ^uint64(1), ^uint64(0), random.Uint64(), random.Uint64()}
	for i := range words {
		words[i] = wrap(new(big.Int).SetUint64(words[i]), t)
	}
	return words
}

var integerTypes = []arith.Type{1, 2, 7, 8, 16, 24, 31, 32, 33, 48, 63, 64}

func TestIntegerOperations(t *testing.T) {
	for _, op := range arith.Ops() {
		for _, typ := range integerTypes {
			o := arith.Operation{Op: op, Type: typ}
			if o.Check() != nil || op == arith.Select {
				continue
			}
			forEachTuple(op.Arity(), integerSamples(typ), func(a, b, c uint64) { checkInteger(t, o, a, b, c) })
		}
	}
}

func forEachTuple(arity int, samples []uint64, visit func(a, b, c uint64)) {
	choices := [3][]uint64{{0}, {0}, {0}}
	for i := range arity {
		choices[i] = samples
	}
	for _, a := range choices[0] {
		for _, b := range choices[1] {
			for _, c := range choices[2] {
				visit(a, b, c)
			}
		}
	}
}

func checkInteger(t *testing.T, o arith.Operation, a, b, c uint64) {
	width := o.Type.Bits()
	want := referenceInteger(o.Op, newOperand(a, width), newOperand(b, width), newOperand(c, width))
	got, err := o.Eval(a, b, c)
	switch {
	case want == nil && b == 0 && errors.Is(err, arith.ErrDivideByZero):
	case want == nil && b != 0 && errors.Is(err, arith.ErrDivideOverflow):
	case want == nil || err != nil || got != wrap(want, o.Result()):
		t.Fatalf("%s of %#x, %#x, %#x = %#x, %v; want %#x", o, a, b, c, got, err, want)
	}
}

func TestIntegerConversions(t *testing.T) {
	for _, from := range integerTypes {
		for _, to := range integerTypes {
			for _, word := range integerSamples(from) {
				a := newOperand(word, from.Bits())
				for op, want := range map[arith.Op]*big.Int{arith.Trunc: a.unsigned, arith.ZExt: a.unsigned, arith.SExt: a.signed} {
					if o := (arith.Operation{Op: op, Type: from, To: to}); o.Check() == nil {
						expect(t, o, wrap(want, to), word)
					}
				}
			}
		}
	}
}

func expect(t *testing.T, o arith.Operation, want uint64, operands ...uint64) {
	t.Helper()
	var padded [3]uint64
	copy(padded[:], operands)
	if got, err := o.Eval(padded[0], padded[1], padded[2]); err != nil || got != want {
		t.Errorf("%s of %#x = %#x, %v; want %#x", o, operands, got, err, want)
	}
}

func TestSelectAndIndex(t *testing.T) {
	expect(t, arith.Operation{Op: arith.Select, Type: arith.F64}, 1<<63, 1, 1<<63, 7)
	expect(t, arith.Operation{Op: arith.Select, Type: arith.Ptr}, 7, 0, 1<<63, 7)
	expect(t, arith.Operation{Op: arith.Index, Type: arith.Ptr}, 1<<32-12, 1<<32, ^uint64(0), 12)
}

func TestNamesRoundTrip(t *testing.T) {
	for _, op := range arith.Ops() {
		if parsed, ok := arith.ParseOp(op.String()); !ok || parsed != op {
			t.Errorf("operation %d is called %q, which parses as %d", op, op, parsed)
		}
	}
	for typ := arith.None; typ.Valid(); typ++ {
		if parsed, ok := arith.ParseType(typ.String()); !ok || parsed != typ {
			t.Errorf("type %d is called %q, which parses as %d", typ, typ, parsed)
		}
	}
	for _, name := range []string{"", "i0", "i65", "i08", "i+8", "8", "f16"} {
		if _, ok := arith.ParseType(name); ok {
			t.Errorf("%q parses as a type", name)
		}
	}
}

func TestCheckRefusesIllTypedOperations(t *testing.T) {
	for _, o := range []arith.Operation{
		{Op: arith.Add, Type: arith.F32},
		{Op: arith.Add, Type: arith.I8, To: arith.I8},
		{Op: arith.FAdd, Type: arith.I32},
		{Op: arith.BSwap, Type: arith.Int(24)},
		{Op: arith.Index, Type: arith.I64},
		{Op: arith.Trunc, Type: arith.I8, To: arith.I16},
		{Op: arith.ZExt, Type: arith.I8, To: arith.I8},
		{Op: arith.Bitcast, Type: arith.F32, To: arith.I64},
		{Op: arith.FPConvert, Type: arith.F64, To: arith.F64},
		{Op: arith.Copy, Type: 200},
		{Op: 255, Type: arith.I8},
	} {
		if o.Check() == nil {
			t.Errorf("%s passes the check", o)
		}
	}
}
