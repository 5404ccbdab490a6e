package code

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

// Leash makes the interpreter pause after a branch, so that compiled code can take over.
type Leash struct {
	// Steps is how many more instructions may run. The interpreter counts it down.
	Steps int64
	// Floor is the lowest target that it goes to without a pause.
	Floor PC
}

// Interpret runs from an instruction to the end of the run, or to the one before which it pauses.
func (p *Program) Interpret(frame []uint64, space *memory.Space, from PC, leash *Leash) (at PC, paused bool) {
	frame = frame[:len(p.classes)]
	for {
		if at, paused = p.interpretInline(frame, space, from, leash); paused {
			return at, true
		}
		if !p.Finish(frame, at) {
			return at, false
		}
		from = at + 1
	}
}

// registers is a frame without bounds checks, which [Program.Append] has made already.
type registers struct {
	first unsafe.Pointer
}

func (r registers) at(i Register) *uint64 { return (*uint64)(unsafe.Add(r.first, 8*uintptr(i))) }

// following has no bounds check, as no run may go on past a program's last instruction.
func (in *Instr) following() *Instr {
	return (*Instr)(unsafe.Add(unsafe.Pointer(in), unsafe.Sizeof(*in)))
}

func (in *Instr) address(a, b uint64) uint64 { return a + b*uint64(in.Scale) + uint64(in.Offset) }

// signAtTop moves a word's sign to where it compares as it should.
func (in *Instr) signAtTop(word uint64) int64 { return int64(word << (in.unused & 63)) }

func (in *Instr) signed(word uint64) int64 { return in.signAtTop(word) >> (in.unused & 63) }

func (in *Instr) holds(order uint64) uint64 { return in.mask >> (order & 63) & 1 }

func (in *Instr) width() uint64 { return 64 - uint64(in.unused) }

func (in *Instr) countOnX86(count uint64) uint64 { return count & (31 | in.mask>>27&32) }

func (in *Instr) wordIndex(b uint64) uint64 { return (b*uint64(in.Scale) + uint64(in.Offset)) / 8 }

func float32Of(word uint64) float32 { return math.Float32frombits(uint32(word)) }
func float64Of(word uint64) float64 { return math.Float64frombits(word) }
func word32(x float32) uint64       { return uint64(math.Float32bits(x)) }
func word64(x float64) uint64       { return math.Float64bits(x) }

// A NaN without its sign is above infinity.
func isNaN32(word uint64) bool { return uint32(word)<<1 > 0xff<<24 }
func isNaN64(word uint64) bool { return word<<1 > 0x7ff<<53 }

// interpretInline is the hot loop. It is one long switch and makes no calls, so that its
// variables stay in machine registers. It stops at whatever is rare, as at a result that is NaN:
// which NaN is for Eval to say.
func (p *Program) interpretInline(frame []uint64, space *memory.Space, from PC, leash *Leash) (at PC, paused bool) {
	r, next := registers{unsafe.Pointer(&frame[0])}, from
	leash.Steps += int64(next)
	for in := &p.instrs[next]; ; in = in.following() {
	dispatch:
		a, b := *r.at(in.A), *r.at(in.B)
		var result uint64
		switch in.opcode {
		case opMask:
			result = a & in.mask
		case opSExt:
			result = uint64(in.signed(a)) & in.mask
		case opSelect:
			other := *r.at(in.C)
			if a == 0 {
				b = other
			}
			result = b & in.mask
		case opAdd:
			result = (a + b) & in.mask
		case opSub:
			result = (a - b) & in.mask
		case opAnd:
			result = a & b & in.mask
		case opOr:
			result = (a | b) & in.mask
		case opXor:
			result = (a ^ b) & in.mask
		case opShl:
			if b >= in.width() {
				goto stop
			}
			result = a << (b & 63) & in.mask
		case opLShr:
			if b >= in.width() {
				goto stop
			}
			result = a >> (b & 63) & in.mask
		case opAShr:
			if b >= in.width() {
				goto stop
			}
			result = uint64(in.signed(a)>>(b&63)) & in.mask
		case opShlX86:
			result = a << in.countOnX86(b) & in.mask
		case opLShrX86:
			result = a >> in.countOnX86(b) & in.mask
		case opAShrX86:
			result = uint64(in.signed(a)>>in.countOnX86(b)) & in.mask
		case opFShl:
			shift := *r.at(in.C)
			if shift >= in.width() {
				goto stop
			}
			result = (a<<(shift&63) | b>>(in.width()-shift)) & in.mask
		case opSMin:
			result = uint64(min(in.signed(a), in.signed(b))) & in.mask
		case opSMax:
			result = uint64(max(in.signed(a), in.signed(b))) & in.mask
		case opUMin:
			result = min(a, b) & in.mask
		case opUMax:
			result = max(a, b) & in.mask
		case opAbs:
			result = uint64(max(in.signed(a), -in.signed(a))) & in.mask
		case opIndex:
			result = a + b**r.at(in.C)
		case opMul:
			result = a * b & in.mask
		case opMulAdd:
			result = (a*b + *r.at(in.C)) & in.mask
		case opUDiv:
			if b == 0 || b > in.mask {
				goto stop
			}
			result = a / b
		case opURem:
			if b == 0 || b > in.mask {
				goto stop
			}
			result = a % b
		case opSDiv:
			divisor := in.signed(b)
			if divisor == 0 || divisor == -1 {
				goto stop
			}
			result = uint64(in.signed(a)/divisor) & in.mask
		case opSRem:
			divisor := in.signed(b)
			if divisor == 0 || divisor == -1 {
				goto stop
			}
			result = uint64(in.signed(a)%divisor) & in.mask
		case opCompareUnsigned:
			result = in.holds(order(a, b))
		case opCompareSigned:
			result = in.holds(order(in.signAtTop(a), in.signAtTop(b)))
		case opCompare32:
			result = in.holds(order(float32Of(a), float32Of(b)))
		case opCompare64:
			result = in.holds(order(float64Of(a), float64Of(b)))

		case opFAdd32:
			result = word32(float32Of(a) + float32Of(b))
			goto rounded32
		case opFAdd64:
			result = word64(float64Of(a) + float64Of(b))
			goto rounded64
		case opFSub32:
			result = word32(float32Of(a) - float32Of(b))
			goto rounded32
		case opFSub64:
			result = word64(float64Of(a) - float64Of(b))
			goto rounded64
		case opFMul32:
			result = word32(float32Of(a) * float32Of(b))
			goto rounded32
		case opFMul64:
			result = word64(float64Of(a) * float64Of(b))
			goto rounded64
		case opFDiv32:
			result = word32(float32Of(a) / float32Of(b))
			goto rounded32
		case opFDiv64:
			result = word64(float64Of(a) / float64Of(b))
			goto rounded64
		case opFMulAdd32:
			// The conversion of the product forbids fusing.
			result = word32(float32(float32Of(a)*float32Of(b)) + float32Of(*r.at(in.C)))
			goto rounded32
		case opFMulAdd64:
			result = word64(float64(float64Of(a)*float64Of(b)) + float64Of(*r.at(in.C)))
			goto rounded64
		case opSignedTo32:
			result = word32(float32(in.signed(a)))
		case opSignedTo64:
			result = word64(float64(in.signed(a)))
		case opTruncate32:
			a = word64(float64(float32Of(a)))
			fallthrough
		case opTruncate64:
			if !(math.Abs(float64Of(a)) < float64(int64(in.mask>>1))) {
				goto stop
			}
			result = uint64(int64(float64Of(a))) & in.mask

		case opLater:
			result = max(a, b, *r.at(in.C)) + uint64(in.Offset)
		case opLoad8:
			first := space.ToRead(in.address(a, b), 1)
			if first == nil {
				goto stop
			}
			result = uint64(*(*byte)(first)) & in.mask
		case opLoad32:
			first := space.ToRead(in.address(a, b), 4)
			if first == nil {
				goto stop
			}
			result = uint64(binary.LittleEndian.Uint32((*[4]byte)(first)[:])) & in.mask
		case opLoad64:
			first := space.ToRead(in.address(a, b), 8)
			if first == nil {
				goto stop
			}
			result = binary.LittleEndian.Uint64((*[8]byte)(first)[:]) & in.mask
		case opLoad:
			first := space.ToRead(in.address(a, b), uint64(in.size))
			if first == nil {
				goto stop
			}
			result = littleEndian(unsafe.Slice((*byte)(first), in.size)) & in.mask
		case opStore8:
			first := space.ToWrite(in.address(a, b), 1)
			if first == nil {
				goto stop
			}
			*(*byte)(first) = byte(*r.at(in.C))
			continue
		case opStore32:
			first := space.ToWrite(in.address(a, b), 4)
			if first == nil {
				goto stop
			}
			binary.LittleEndian.PutUint32((*[4]byte)(first)[:], uint32(*r.at(in.C)))
			continue
		case opStore64:
			first := space.ToWrite(in.address(a, b), 8)
			if first == nil {
				goto stop
			}
			binary.LittleEndian.PutUint64((*[8]byte)(first)[:], *r.at(in.C))
			continue
		case opStore:
			first := space.ToWrite(in.address(a, b), uint64(in.size))
			if first == nil {
				goto stop
			}
			putLittleEndian(unsafe.Slice((*byte)(first), in.size), *r.at(in.C))
			continue
		case opGet64:
			result = frame[in.wordIndex(b)]
		case opPut64:
			frame[in.wordIndex(b)] = *r.at(in.C)
			continue
		case opAddTo64:
			frame[in.wordIndex(b)] += *r.at(in.C)
			continue

		case opJump:
			goto taken
		case opBranchEq:
			if a == b {
				goto taken
			}
			continue
		case opBranchNe:
			if a != b {
				goto taken
			}
			continue
		case opBranchUnsigned:
			result = order(a, b)
			goto ordered
		case opBranchSigned:
			result = order(in.signAtTop(a), in.signAtTop(b))
			goto ordered
		case opChargeJump:
			*r.at(Clock) += in.Charged()
			goto charged
		case opChargeEq:
			if *r.at(Clock) += in.Charged(); a == b {
				goto charged
			}
			continue
		case opChargeNe:
			if *r.at(Clock) += in.Charged(); a != b {
				goto charged
			}
			continue
		case opChargeUnsigned:
			if *r.at(Clock) += in.Charged(); in.holds(order(a, b)) != 0 {
				goto charged
			}
			continue
		case opChargeSigned:
			if *r.at(Clock) += in.Charged(); in.holds(order(in.signAtTop(a), in.signAtTop(b))) != 0 {
				goto charged
			}
			continue
		case opBranch32:
			result = order(float32Of(a), float32Of(b))
			goto ordered
		case opBranch64:
			result = order(float64Of(a), float64Of(b))
			goto ordered
		case opBranchAnd:
			if (a&b == 0) == in.Negated {
				goto taken
			}
			continue
		case opClaim:
			banks := sim.BankSet(*r.at(in.C))
			if banks.Claim(p.Banks.Touched(in.address(a, b), uint64(in.size))) == in.Negated {
				goto taken
			}
			result = uint64(banks)
		case opSwitch:
			if table := p.tables[in.list]; a < uint64(len(table)) {
				next = table[a]
				goto arrived
			}
			continue
		default:
			goto stop
		}

	write:
		*r.at(in.Dst) = result
		continue
	rounded32:
		if isNaN32(result) {
			goto stop
		}
		goto write
	rounded64:
		if isNaN64(result) {
			goto stop
		}
		goto write

	charged:
		if next = in.Target; int64(*r.at(Clock)) < 0 {
			next += PC(in.list)
		}
		goto arrived

	ordered:
		if in.holds(result) == 0 {
			continue
		}
	taken:
		if in.Target == Open {
			goto stop
		}
		next = in.Target
	arrived:
		if leash.Steps -= int64(in.pc) + 1; leash.Steps < 0 || next < leash.Floor {
			return next, true
		}
		leash.Steps += int64(next)
		in = &p.instrs[next]
		goto dispatch

	stop:
		leash.Steps -= int64(in.pc) + 1
		return in.pc, false
	}
}

func littleEndian(bytes []byte) (word uint64) {
	for i, b := range bytes {
		word |= uint64(b) << (8 * i & 63)
	}
	return word
}

func putLittleEndian(bytes []byte, word uint64) {
	for i := range bytes {
		bytes[i] = byte(word >> (8 * i & 63))
	}
}
