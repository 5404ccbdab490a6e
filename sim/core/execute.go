package core

import (
	"encoding/binary"
	"math"

	"github.com/weft/weft/ir/arith"
)

// execute runs f's instructions until a check is due, when it returns true, or
// until one needs [Thread.step]. It leaves f at the instruction to run next.
//
// This is one function that calls no other, so that Go keeps its state in machine
// registers. Whatever is rare defers to step: faults, and also NaN results, whose
// bits only Eval decides.
func (t *Thread) execute(f *frame) (checkDue bool) {
	in, r, space := f.at, f.registers, t.private
	for {
		var result uint64
		var taken bool
		a, b := r[in.a], r[in.b]

		switch in.op {
		case opJump:
			taken = true
			goto branch
		case opBranchEq:
			taken = a == b
			goto branch
		case opBranchNe:
			taken = a != b
			goto branch
		case opBranchLt:
			taken = in.rank(a) < in.rank(b)
			goto branch
		case opBranchLe:
			taken = in.rank(a) <= in.rank(b)
			goto branch
		case opAddBranchNe:
			sum := (a + b) & in.mask
			r[in.dst] = sum
			taken = sum != r[in.c]
			goto branch
		case opAddBranchLt:
			sum := (a + b) & in.mask
			r[in.dst] = sum
			taken = in.rank(sum) < in.rank(r[in.c])
			goto branch
		case opDenseSwitch:
			slot, targets := a-in.offset, in.site.targets
			if slot >= uint64(len(targets)) {
				goto branch
			}
			t.pay(in.charge)
			in = targets[slot]
			goto arrive

		case opIndex:
			result = in.address(a, b)
		case opLoad8:
			bytes, at := space.ReadableWindow(in.address(a, b))
			if at >= uint64(len(bytes)) {
				goto deferred
			}
			result = uint64(bytes[at]) & in.mask
		case opLoad16:
			bytes, at := space.ReadableWindow(in.address(a, b))
			if at+2 > uint64(len(bytes)) {
				goto deferred
			}
			result = uint64(binary.LittleEndian.Uint16(bytes[at:at+2])) & in.mask
		case opLoad32:
			bytes, at := space.ReadableWindow(in.address(a, b))
			if at+4 > uint64(len(bytes)) {
				goto deferred
			}
			result = uint64(binary.LittleEndian.Uint32(bytes[at:at+4])) & in.mask
		case opLoad64:
			bytes, at := space.ReadableWindow(in.address(a, b))
			if at+8 > uint64(len(bytes)) {
				goto deferred
			}
			result = binary.LittleEndian.Uint64(bytes[at:at+8]) & in.mask
		case opStore8:
			bytes, at := space.WritableWindow(in.address(a, b))
			if at >= uint64(len(bytes)) {
				goto deferred
			}
			bytes[at] = byte(r[in.c])
			goto advance
		case opStore16:
			bytes, at := space.WritableWindow(in.address(a, b))
			if at+2 > uint64(len(bytes)) {
				goto deferred
			}
			binary.LittleEndian.PutUint16(bytes[at:at+2], uint16(r[in.c]))
			goto advance
		case opStore32:
			bytes, at := space.WritableWindow(in.address(a, b))
			if at+4 > uint64(len(bytes)) {
				goto deferred
			}
			binary.LittleEndian.PutUint32(bytes[at:at+4], uint32(r[in.c]))
			goto advance
		case opStore64:
			bytes, at := space.WritableWindow(in.address(a, b))
			if at+8 > uint64(len(bytes)) {
				goto deferred
			}
			binary.LittleEndian.PutUint64(bytes[at:at+8], r[in.c])
			goto advance

		case opMove:
			result = a
		case opSelect:
			// a is 0 or 1. A branch on data would often be mispredicted.
			result = b&-a | r[in.c]&(a-1)
		case opAdd:
			result = (a + b) & in.mask
		case opSub:
			result = (a - b) & in.mask
		case opMul:
			result = (a * b) & in.mask
		case opMulAdd:
			result = (a*b + r[in.c]) & in.mask
		case opAnd:
			result = a & b
		case opOr:
			result = a | b
		case opXor:
			result = a ^ b
		case opShl:
			result = (a << b) & in.mask
		case opLShr:
			result = a >> b
		case opAShr:
			result = uint64(in.signed(a)>>b) & in.mask
		case opFShl:
			shift := r[in.c] & (in.scale - 1)
			result = (a<<shift | b>>(in.scale-shift)) & in.mask
		case opMin:
			result = min(in.rank(a), in.rank(b)) ^ in.sign
		case opMax:
			result = max(in.rank(a), in.rank(b)) ^ in.sign
		case opAbs:
			result = uint64(max(in.signed(a), -in.signed(a))) & in.mask
		case opTrunc:
			result = a & in.mask
		case opSExt:
			result = uint64(in.signed(a)) & in.mask
		case opUDiv:
			if b == 0 {
				goto deferred
			}
			result = a / b
		case opURem:
			if b == 0 {
				goto deferred
			}
			result = a % b
		case opSDiv:
			if b == 0 || b == in.mask {
				goto deferred
			}
			result = uint64(in.signed(a)/in.signed(b)) & in.mask
		case opSRem:
			if b == 0 || b == in.mask {
				goto deferred
			}
			result = uint64(in.signed(a)%in.signed(b)) & in.mask
		case opEq:
			result = arith.Bool(a == b)
		case opNe:
			result = arith.Bool(a != b)
		case opLt:
			result = arith.Bool(in.rank(a) < in.rank(b))
		case opLe:
			result = arith.Bool(in.rank(a) <= in.rank(b))

		case opAdd32F:
			result = word32(float32Of(a) + float32Of(b))
			goto rounded32
		case opSub32F:
			result = word32(float32Of(a) - float32Of(b))
			goto rounded32
		case opMul32F:
			result = word32(float32Of(a) * float32Of(b))
			goto rounded32
		case opDiv32F:
			result = word32(float32Of(a) / float32Of(b))
			goto rounded32
		case opLt32F:
			result = arith.Bool(float32Of(a) < float32Of(b))
		case opLe32F:
			result = arith.Bool(float32Of(a) <= float32Of(b))
		case opAdd64F:
			result = math.Float64bits(math.Float64frombits(a) + math.Float64frombits(b))
			goto rounded64
		case opSub64F:
			result = math.Float64bits(math.Float64frombits(a) - math.Float64frombits(b))
			goto rounded64
		case opMul64F:
			result = math.Float64bits(math.Float64frombits(a) * math.Float64frombits(b))
			goto rounded64
		case opDiv64F:
			result = math.Float64bits(math.Float64frombits(a) / math.Float64frombits(b))
			goto rounded64
		case opLt64F:
			result = arith.Bool(math.Float64frombits(a) < math.Float64frombits(b))
		case opLe64F:
			result = arith.Bool(math.Float64frombits(a) <= math.Float64frombits(b))
		case opSignedTo32F:
			result = word32(float32(in.signed(a)))
		case opSignedTo64F:
			result = math.Float64bits(float64(in.signed(a)))

		default:
			goto deferred
		}

	write:
		r[in.dst] = result
	advance:
		in = in.next
		continue

	rounded32:
		if isNaN32(result) {
			goto deferred
		}
		goto write
	rounded64:
		if isNaN64(result) {
			goto deferred
		}
		goto write

	branch:
		t.pay(in.charge)
		if !taken {
			goto advance
		}
		in = in.taken
	arrive:
		if t.cycles >= t.nextCheck {
			f.at = in
			return true
		}
		continue

	deferred:
		f.at = in
		return false
	}
}

func (in *instruction) address(base, index uint64) uint64 { return base + index*in.scale + in.offset }

// rank maps an operand to a word whose unsigned order is the operand's order.
func (in *instruction) rank(word uint64) uint64 { return word ^ in.sign }

func (in *instruction) signed(word uint64) int64 { return int64((word ^ in.sign) - in.sign) }

func float32Of(word uint64) float32 { return math.Float32frombits(uint32(word)) }
func word32(x float32) uint64       { return uint64(math.Float32bits(x)) }

// A NaN without its sign bit is above infinity.
func isNaN32(word uint64) bool { return uint32(word)<<1 > 0xff<<24 }
func isNaN64(word uint64) bool { return word<<1 > 0x7ff<<53 }
