package arith

import "math/bits"

// failure is why an operation has no result.
type failure string

// The failures of [Operation.Eval].
const (
	ErrDivideByZero   failure = "division by zero"
	ErrDivideOverflow failure = "signed division overflows"
)

func (f failure) Error() string { return string(f) }

// Eval computes o, which must pass [Operation.Check]. Operands past the arity are
// ignored. Where LLVM gives poison, Eval gives one fixed value, so that every
// simulator agrees.
func (o Operation) Eval(a, b, c uint64) (uint64, error) {
	switch opTable[o.Op].shape {
	case comparesIntegers:
		return Bool(compareIntegers(o.Op, o.Type, a, b)), nil
	case comparesFloats:
		return Bool(compareFloats(o.Op, o.Type.Float(a), o.Type.Float(b))), nil
	case converts:
		return convert(o, a), nil
	case floats:
		return evalFloat(o.Op, o.Type, a, b, c), nil
	default:
		if o.Op.CanFail() {
			return divide(o.Op, o.Type, a, b)
		}
		return evalInteger(o.Op, o.Type, a, b, c) & o.Type.Mask(), nil
	}
}

// Bool returns the I1 word for a truth value.
func Bool(truth bool) uint64 {
	if truth {
		return 1
	}
	return 0
}

// ShiftMask returns the bits of a count that x86-64 looks at when it shifts an integer of type t.
func (t Type) ShiftMask() uint64 {
	if t.Bits() <= 32 {
		return 31
	}
	return 63
}

func evalInteger(op Op, t Type, a, b, c uint64) uint64 {
	switch op {
	case Select:
		if a != 0 {
			return b
		}
		return c
	case Add:
		return a + b
	case Sub:
		return a - b
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case Shl:
		return a << b
	case LShr:
		return a >> b
	case AShr:
		return uint64(t.Signed(a) >> b)
	case ShlX86, LShrX86, AShrX86:
		return evalInteger(op.Base(), t, a, b&t.ShiftMask(), c)
	case SMin:
		return uint64(min(t.Signed(a), t.Signed(b)))
	case SMax:
		return uint64(max(t.Signed(a), t.Signed(b)))
	case UMin:
		return min(a, b)
	case UMax:
		return max(a, b)
	case Abs:
		return uint64(max(t.Signed(a), -t.Signed(a)))
	case Index:
		return a + b*c
	case Mul:
		return a * b
	case MulAdd:
		return a*b + c
	default:
		return evalBits(op, uint64(t.Bits()), a, b, c)
	}
}

// evalBits computes the operations whose result depends on where the word ends.
func evalBits(op Op, width, a, b, c uint64) uint64 {
	unused := 64 - width
	switch op {
	case CtPop:
		return uint64(bits.OnesCount64(a))
	case CtLz:
		return uint64(bits.LeadingZeros64(a)) - unused
	case CtTz:
		return min(uint64(bits.TrailingZeros64(a)), width)
	case BSwap:
		return bits.ReverseBytes64(a) >> unused
	case BitReverse:
		return bits.Reverse64(a) >> unused
	case FShl:
		shift := c % width
		return a<<shift | b>>(width-shift)
	case FShr:
		shift := c % width
		return a<<(width-shift) | b>>shift
	case UMulHigh:
		high, _ := bits.Mul64(a<<unused, b)
		return high
	default: // Copy
		return a
	}
}

func divide(op Op, t Type, a, b uint64) (uint64, error) {
	if b&t.Mask() == 0 {
		return 0, ErrDivideByZero
	}
	switch op {
	case UDiv:
		return a / b, nil
	case URem:
		return a % b, nil
	}
	mostNegative := uint64(1) << (t.Bits() - 1)
	if a == mostNegative && b == t.Mask() {
		return 0, ErrDivideOverflow
	}
	if op == SDiv {
		return uint64(t.Signed(a)/t.Signed(b)) & t.Mask(), nil
	}
	return uint64(t.Signed(a)%t.Signed(b)) & t.Mask(), nil
}

func compareIntegers(op Op, t Type, a, b uint64) bool {
	switch op {
	case Eq:
		return a == b
	case Ne:
		return a != b
	case ULt:
		return a < b
	case ULe:
		return a <= b
	case UGt:
		return a > b
	case UGe:
		return a >= b
	case SLt:
		return t.Signed(a) < t.Signed(b)
	case SLe:
		return t.Signed(a) <= t.Signed(b)
	case SGt:
		return t.Signed(a) > t.Signed(b)
	default:
		return t.Signed(a) >= t.Signed(b)
	}
}
