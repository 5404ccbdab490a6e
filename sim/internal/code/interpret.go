package code

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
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
	if last := &p.instrs[len(p.instrs)-1]; last.Continues() && last.Kind != Exit {
		panic("code: the program runs off its end")
	}
	frame = frame[:max(len(frame), len(p.classes))]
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

func (r registers) a(in *Instr) uint64 { return *r.at(in.A) }
func (r registers) b(in *Instr) uint64 { return *r.at(in.B) }
func (r registers) c(in *Instr) uint64 { return *r.at(in.C) }

func (r registers) set(in *Instr, word uint64)       { *r.at(in.Dst) = word }
func (r registers) setMasked(in *Instr, word uint64) { *r.at(in.Dst) = word & in.mask }

func (r registers) charge(in *Instr) { *r.at(Clock) += in.Charged() }

func (r registers) address(in *Instr) uint64 { return in.address(r.a(in), r.b(in)) }

// setFloat32 and setFloat64 do not write a NaN, as Eval decides which NaN results.
func (r registers) setFloat32(in *Instr, x float32) (isNumber bool) {
	if isNumber = !math.IsNaN(float64(x)); isNumber {
		r.set(in, uint64(math.Float32bits(x)))
	}
	return isNumber
}

func (r registers) setFloat64(in *Instr, x float64) (isNumber bool) {
	if isNumber = !math.IsNaN(x); isNumber {
		r.set(in, math.Float64bits(x))
	}
	return isNumber
}

func (in *Instr) address(a, b uint64) uint64 { return a + b*uint64(in.Scale) + uint64(in.Offset) }

// signAtTop shifts a word's sign to bit 63, so that narrow numbers compare correctly as int64.
func (in *Instr) signAtTop(word uint64) int64 { return int64(word << (in.unused & 63)) }

func (in *Instr) signRestored(atTop int64) uint64 { return uint64(atTop) >> (in.unused & 63) }

func (in *Instr) signed(word uint64) int64 { return in.signAtTop(word) >> (in.unused & 63) }

func (in *Instr) holds(order uint64) uint64 { return in.mask >> (order & 63) & 1 }

func (in *Instr) width() uint64 { return 64 - uint64(in.unused) }

func (in *Instr) countOnX86(count uint64) uint64 { return count & (31 | in.mask>>27&32) }

// following needs no check, as a program does not end with an instruction that continues.
func (in *Instr) following() *Instr {
	return (*Instr)(unsafe.Add(unsafe.Pointer(in), unsafe.Sizeof(*in)))
}

func float32Of(word uint64) float32 { return math.Float32frombits(uint32(word)) }
func float64Of(word uint64) float64 { return math.Float64frombits(word) }

// interpretInline is the hot loop. It is one long switch and makes no calls, so that its
// variables stay in machine registers. It stops at whatever is rare. Each case has loads of
// its own, as a processor learns by their places which loads follow a store.
func (p *Program) interpretInline(frame []uint64, space *memory.Space, from PC, leash *Leash) (at PC, paused bool) {
	r, in := registers{unsafe.Pointer(&frame[0])}, &p.instrs[from]
	leash.Steps += int64(from)
	for {
		var target PC
		switch in.opcode {
		case opMove:
			r.set(in, r.a(in))
		case opMask:
			r.setMasked(in, r.a(in))
		case opSExt:
			r.setMasked(in, uint64(in.signed(r.a(in))))
		case opSelect:
			chosen, other := r.b(in), r.c(in)
			if r.a(in) == 0 {
				chosen = other
			}
			r.setMasked(in, chosen)
		case opAdd:
			r.setMasked(in, r.a(in)+r.b(in))
		case opSub:
			r.setMasked(in, r.a(in)-r.b(in))
		case opAnd:
			r.setMasked(in, r.a(in)&r.b(in))
		case opOr:
			r.setMasked(in, r.a(in)|r.b(in))
		case opXor:
			r.setMasked(in, r.a(in)^r.b(in))
		case opShl:
			if r.b(in) >= in.width() {
				goto stop
			}
			r.setMasked(in, r.a(in)<<(r.b(in)&63))
		case opLShr:
			if r.b(in) >= in.width() {
				goto stop
			}
			r.setMasked(in, r.a(in)>>(r.b(in)&63))
		case opAShr:
			if r.b(in) >= in.width() {
				goto stop
			}
			r.setMasked(in, uint64(in.signed(r.a(in))>>(r.b(in)&63)))
		case opShlX86:
			r.setMasked(in, r.a(in)<<in.countOnX86(r.b(in)))
		case opLShrX86:
			r.setMasked(in, r.a(in)>>in.countOnX86(r.b(in)))
		case opAShrX86:
			r.setMasked(in, uint64(in.signed(r.a(in))>>in.countOnX86(r.b(in))))
		case opFShl:
			shift := r.c(in)
			if shift >= in.width() {
				goto stop
			}
			r.setMasked(in, r.a(in)<<(shift&63)|r.b(in)>>(in.width()-shift))
		case opSMin:
			r.set(in, in.signRestored(min(in.signAtTop(r.a(in)), in.signAtTop(r.b(in)))))
		case opSMax:
			r.set(in, in.signRestored(max(in.signAtTop(r.a(in)), in.signAtTop(r.b(in)))))
		case opUMin:
			r.setMasked(in, min(r.a(in), r.b(in)))
		case opUMax:
			r.setMasked(in, max(r.a(in), r.b(in)))
		case opAbs:
			atTop := in.signAtTop(r.a(in))
			r.set(in, in.signRestored(max(atTop, -atTop)))
		case opIndex:
			r.set(in, r.a(in)+r.b(in)*r.c(in))
		case opMul:
			r.setMasked(in, r.a(in)*r.b(in))
		case opMulAdd:
			r.setMasked(in, r.a(in)*r.b(in)+r.c(in))
		case opUDiv:
			if r.b(in) == 0 || r.b(in) > in.mask {
				goto stop
			}
			r.set(in, r.a(in)/r.b(in))
		case opURem:
			if r.b(in) == 0 || r.b(in) > in.mask {
				goto stop
			}
			r.set(in, r.a(in)%r.b(in))
		case opSDiv:
			divisor := in.signed(r.b(in))
			if divisor == 0 || divisor == -1 {
				goto stop
			}
			r.setMasked(in, uint64(in.signed(r.a(in))/divisor))
		case opSRem:
			divisor := in.signed(r.b(in))
			if divisor == 0 || divisor == -1 {
				goto stop
			}
			r.setMasked(in, uint64(in.signed(r.a(in))%divisor))
		case opCompareUnsigned:
			r.set(in, in.holds(order(r.a(in), r.b(in))))
		case opCompareSigned:
			r.set(in, in.holds(order(in.signAtTop(r.a(in)), in.signAtTop(r.b(in)))))
		case opCompare32:
			r.set(in, in.holds(order(float32Of(r.a(in)), float32Of(r.b(in)))))
		case opCompare64:
			r.set(in, in.holds(order(float64Of(r.a(in)), float64Of(r.b(in)))))

		case opFAdd32:
			if !r.setFloat32(in, float32Of(r.a(in))+float32Of(r.b(in))) {
				goto stop
			}
		case opFAdd64:
			if !r.setFloat64(in, float64Of(r.a(in))+float64Of(r.b(in))) {
				goto stop
			}
		case opFSub32:
			if !r.setFloat32(in, float32Of(r.a(in))-float32Of(r.b(in))) {
				goto stop
			}
		case opFSub64:
			if !r.setFloat64(in, float64Of(r.a(in))-float64Of(r.b(in))) {
				goto stop
			}
		case opFMul32:
			if !r.setFloat32(in, float32Of(r.a(in))*float32Of(r.b(in))) {
				goto stop
			}
		case opFMul64:
			if !r.setFloat64(in, float64Of(r.a(in))*float64Of(r.b(in))) {
				goto stop
			}
		case opFDiv32:
			if !r.setFloat32(in, float32Of(r.a(in))/float32Of(r.b(in))) {
				goto stop
			}
		case opFDiv64:
			if !r.setFloat64(in, float64Of(r.a(in))/float64Of(r.b(in))) {
				goto stop
			}
		case opFMulAdd32: // converting the product forbids fusing
			if !r.setFloat32(in, float32(float32Of(r.a(in))*float32Of(r.b(in)))+float32Of(r.c(in))) {
				goto stop
			}
		case opFMulAdd64:
			if !r.setFloat64(in, float64(float64Of(r.a(in))*float64Of(r.b(in)))+float64Of(r.c(in))) {
				goto stop
			}
		case opSignedTo32:
			r.set(in, uint64(math.Float32bits(float32(in.signed(r.a(in))))))
		case opSignedTo64:
			r.set(in, math.Float64bits(float64(in.signed(r.a(in)))))
		case opTruncate32, opTruncate64:
			x := float64Of(r.a(in))
			if in.opcode == opTruncate32 {
				x = float64(float32Of(r.a(in)))
			}
			if !(math.Abs(x) < float64(int64(in.mask>>1))) {
				goto stop
			}
			r.setMasked(in, uint64(int64(x)))

		case opPlus:
			r.set(in, r.a(in)+uint64(in.Offset))
		case opLaterOfTwo:
			r.set(in, max(r.a(in), r.b(in))+uint64(in.Offset))
		case opLater:
			r.set(in, max(r.a(in), r.b(in), r.c(in))+uint64(in.Offset))
		case opLoad8:
			first := space.ToRead(r.address(in), 1)
			if first == nil {
				goto stop
			}
			r.setMasked(in, uint64(*(*byte)(first)))
		case opStore8:
			first := space.ToWrite(r.address(in), 1)
			if first == nil {
				goto stop
			}
			*(*byte)(first) = byte(r.c(in))
		case opLoad32:
			first := space.ToRead(r.address(in), 4)
			if first == nil {
				goto stop
			}
			r.setMasked(in, uint64(binary.LittleEndian.Uint32((*[4]byte)(first)[:])))
		case opStore32:
			first := space.ToWrite(r.address(in), 4)
			if first == nil {
				goto stop
			}
			binary.LittleEndian.PutUint32((*[4]byte)(first)[:], uint32(r.c(in)))
		case opLoad64:
			first := space.ToRead(r.address(in), 8)
			if first == nil {
				goto stop
			}
			r.setMasked(in, binary.LittleEndian.Uint64((*[8]byte)(first)[:]))
		case opStore64:
			first := space.ToWrite(r.address(in), 8)
			if first == nil {
				goto stop
			}
			binary.LittleEndian.PutUint64((*[8]byte)(first)[:], r.c(in))
		case opLoad:
			first := space.ToRead(r.address(in), uint64(in.size))
			if first == nil {
				goto stop
			}
			r.setMasked(in, littleEndian(unsafe.Slice((*byte)(first), in.size)))
		case opStore:
			first := space.ToWrite(r.address(in), uint64(in.size))
			if first == nil {
				goto stop
			}
			putLittleEndian(unsafe.Slice((*byte)(first), in.size), r.c(in))

		case opJump:
			goto taken
		case opBranchEq:
			if r.a(in) == r.b(in) {
				goto taken
			}
		case opBranchNe:
			if r.a(in) != r.b(in) {
				goto taken
			}
		case opBranchUnsigned:
			if in.holds(order(r.a(in), r.b(in))) != 0 {
				goto taken
			}
		case opBranchSigned:
			if in.holds(order(in.signAtTop(r.a(in)), in.signAtTop(r.b(in)))) != 0 {
				goto taken
			}
		case opChargeJump:
			r.charge(in)
			goto charged
		case opChargeEq:
			if r.charge(in); r.a(in) == r.b(in) {
				goto charged
			}
		case opChargeNe:
			if r.charge(in); r.a(in) != r.b(in) {
				goto charged
			}
		case opChargeUnsigned:
			if r.charge(in); in.holds(order(r.a(in), r.b(in))) != 0 {
				goto charged
			}
		case opChargeSigned:
			if r.charge(in); in.holds(order(in.signAtTop(r.a(in)), in.signAtTop(r.b(in)))) != 0 {
				goto charged
			}
		case opBranch32:
			if in.holds(order(float32Of(r.a(in)), float32Of(r.b(in)))) != 0 {
				goto taken
			}
		case opBranch64:
			if in.holds(order(float64Of(r.a(in)), float64Of(r.b(in)))) != 0 {
				goto taken
			}
		case opBranchAnd:
			if (r.a(in)&r.b(in) == 0) == in.Negated {
				goto taken
			}
		case opClaim:
			banks := sim.BankSet(r.c(in))
			if banks.Claim(p.Banks.Touched(r.address(in), uint64(in.size))) == in.Negated {
				goto taken
			}
			r.set(in, uint64(banks))
		case opDispatch:
			target = PC(r.a(in))
			goto arrive
		case opSwitch:
			if table := p.tables[in.list]; r.a(in) < uint64(len(table)) {
				target = table[r.a(in)]
				goto arrive
			}
		default:
			goto stop
		}
		in = in.following()
		continue

	charged:
		if target = in.Target; int64(*r.at(Clock)) < 0 {
			target += PC(in.list)
		}
		goto arrive
	taken:
		if target = in.Target; target == Open {
			goto stop
		}
	arrive:
		if leash.Steps -= int64(in.pc) + 1; leash.Steps < 0 || target < leash.Floor {
			return target, true
		}
		in = &p.instrs[target]
		leash.Steps += int64(target)
	}
stop:
	leash.Steps -= int64(in.pc) + 1
	return in.pc, false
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
