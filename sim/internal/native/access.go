package native

import (
	"math/bits"
	"unsafe"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

const (
	windowSize    = int32(unsafe.Sizeof(memory.Window{}))
	dataField     = int32(unsafe.Offsetof(memory.Window{}.Data))
	startField    = int32(unsafe.Offsetof(memory.Window{}.Start))
	readableField = int32(unsafe.Offsetof(memory.Window{}.Readable))
	writableField = int32(unsafe.Offsetof(memory.Window{}.Writable))
)

// address puts the simulated address of an instruction in RAX.
func (t *translator) address(in *code.Instr) {
	base := t.read(in.A, x86.RAX)
	switch {
	case in.B == code.Zero || in.Scale == 0:
		if in.Offset == 0 {
			t.move(x86.RAX, base)
		} else {
			t.Emit(x86.Lea.Wide(), x86.RAX, x86.At(base, in.Offset))
		}
	case isScale(in.Scale):
		t.Emit(x86.Lea.Wide(), x86.RAX, x86.Indexed(base, t.read(in.B, x86.RCX), uint8(in.Scale), in.Offset))
	default:
		t.Emit(x86.MultiplyBy.Wide(), x86.RCX, t.source(in.B, x86.RCX), in.Scale)
		t.Emit(x86.Lea.Wide(), x86.RAX, x86.Indexed(base, x86.RCX, 1, in.Offset))
	}
}

// simulated checks an access to the address in RAX as [memory.Window] says, and returns its bytes, which lie at RAX.
// It leaves the window in RCX.
func (t *translator) simulated(in *code.Instr, limitField int32) x86.Operand {
	const window, offset, room = x86.RCX, x86.RAX, x86.RDX
	t.findWindow()
	t.Emit(x86.Sub.From(), offset, x86.At(window, startField))
	t.Emit(x86.Load, room, x86.At(window, limitField))
	t.Emit(x86.Sub.From().Wide(), room, x86.In(offset))
	t.withImmediate(x86.Cmp, 8, x86.In(room), int32(in.Operation.Type.Bytes()))
	t.stopIf(x86.Less)
	t.Emit(x86.Add.From().Wide(), offset, x86.At(window, dataField))
	return x86.At(offset, 0)
}

// findWindow puts the window of the address in RAX into RCX, or ends the run.
func (t *translator) findWindow() {
	const window = x86.RCX
	t.move(window, x86.RAX)
	t.shift(x86.ShrBy, window, 32)
	t.Emit(x86.Cmp.From().Wide(), window, x86.At(x86.RSP, windowCountSlot))
	t.stopIf(x86.AboveOrEqual)
	t.shift(x86.ShlBy, window, bits.TrailingZeros(uint(windowSize)))
	t.Emit(x86.Add.From().Wide(), window, x86.At(x86.RSP, windowsSlot))
}

// The size of a window is a power of two.
var _ = [1]struct{}{}[windowSize&(windowSize-1)]

// element returns the bytes of an element, and may use RAX.
func (t *translator) element(in *code.Instr) x86.Operand {
	return t.inFrameAt(in.B, in.Scale, in.Offset, x86.RAX)
}

func (t *translator) inFrameAt(index code.Register, scale, offset int32, scratch x86.Register) x86.Operand {
	if word, isConstant := t.constant(index); isConstant {
		return x86.At(frameBase, int32(word)*scale+offset)
	}
	return x86.Indexed(frameBase, t.read(index, scratch), uint8(scale), offset)
}

var narrowLoads = [...]x86.Opcode{1: x86.ZeroExtend8, 2: x86.ZeroExtend16, 4: x86.Load, 8: x86.Load.Wide()}

func (t *translator) loadFrom(in *code.Instr, from x86.Operand) {
	of := in.Operation.Type
	size, result := of.Bytes(), t.work(in.Dst, x86.RCX)
	switch home := t.homes[in.Dst]; {
	case home.IsVector() && (of.Bits() == 32 || of.Bits() == 64):
		t.Emit(x86.ToVector.Sized(size), home, from)
		return
	case bits.OnesCount(uint(size)) == 1:
		t.Emit(narrowLoads[size], result, from)
	default: // two pieces that overlap
		piece := 1 << (bits.Len(uint(size)) - 1)
		t.Emit(narrowLoads[piece], x86.RDX, from.Plus(int32(size-piece)))
		t.Emit(narrowLoads[piece], result, from)
		t.shift(x86.ShlBy, x86.RDX, 8*(size-piece))
		t.Emit(x86.Or.From().Wide(), result, x86.In(x86.RDX))
	}
	if of.Bits() != 8*size {
		t.mask(result, x86.In(result), of)
	}
	t.write(in.Dst, result)
}

func (t *translator) storeTo(in *code.Instr, to x86.Operand) {
	size := in.Operation.Type.Bytes()
	piece := 1 << (bits.Len(uint(size)) - 1)
	t.storeWord(to, in.C, piece)
	if piece != size {
		t.moveTo(x86.RCX, in.C)
		t.shift(x86.ShrBy, x86.RCX, 8*(size-piece))
		t.Emit(x86.Store.Sized(piece), x86.RCX, to.Plus(int32(size-piece)))
	}
}

// storeWord writes 1, 2, 4 or 8 bytes of r, and may use RCX.
func (t *translator) storeWord(to x86.Operand, r code.Register, size int) {
	switch n, fits := t.immediate(r, size); {
	case size >= 4 && fits:
		t.EmitOne(x86.StoreImmediate.Sized(size), to, n)
	case size >= 4 && t.homes[r].IsVector():
		t.Emit(x86.FromVector.Sized(size), t.homes[r], to)
	default:
		t.Emit(x86.Store.Sized(size), t.read(r, x86.RCX), to)
	}
}

func (t *translator) update(in *code.Instr) {
	t.change(aluOps[in.Operation.Op], t.element(in), in.C, in.Operation.Type.Bytes())
}

// change changes 1, 2, 4 or 8 bytes by r, and may use RCX.
func (t *translator) change(op x86.ALU, to x86.Operand, r code.Register, size int) {
	switch n, fits := t.immediate(r, size); {
	case fits && size >= 4:
		t.withImmediate(op, size, to, n)
	case fits && size == 1:
		t.EmitOne(op.WithByte(), to, n)
	default:
		t.Emit(op.Into().Sized(size), t.read(r, x86.RCX), to)
	}
}

// claim is [sim.BankSet.Claim] of [memtime.Banks.Touched].
func (t *translator) claim(in *code.Instr) {
	const wanted = x86.RDX
	t.address(in)
	t.Emit(x86.Xor.From(), wanted, x86.In(wanted))
	t.addBankOfRAX(wanted)
	if of := in.Operation.Type; of.Bytes() > 1 {
		t.addLastBank(wanted, of)
	}
	if in.C != code.Zero || in.Negated {
		t.test(wanted, in.C)
		t.JumpIf(negatedIf(in.Negated, x86.NotEqual), t.target(in))
	}
	switch {
	case in.Negated:
		t.write(in.Dst, t.read(in.C, wanted))
	case in.C == code.Zero:
		t.write(in.Dst, wanted)
	case in.C == in.Dst && !t.homes[in.C].IsVector():
		t.Emit(x86.Or.Into().Wide(), wanted, t.locate(in.C))
	default:
		t.Emit(x86.Or.From().Wide(), wanted, t.source(in.C, x86.RCX))
		t.write(in.Dst, wanted)
	}
}

func (t *translator) addBankOfRAX(set x86.Register) {
	shift, mask := t.program.Banks.Field()
	t.Emit(x86.Rorx.Wide(), x86.RCX, x86.In(x86.RAX), int32(shift))
	t.withImmediate(x86.And, 4, x86.In(x86.RCX), int32(mask))
	t.Emit(x86.SetBit.Wide(), x86.RCX, x86.In(set))
}

// addLastBank makes a detour for an access that is not aligned, as no other touches two banks.
func (t *translator) addLastBank(set x86.Register, of arith.Type) {
	last := int32(of.Bytes() - 1)
	detour, back := t.NewLabel(), t.NewLabel()
	t.EmitOne(x86.TestByte, x86.In(x86.RAX), 1<<bits.Len32(uint32(last))-1)
	t.JumpIf(x86.NotEqual, detour)
	t.Place(back)
	t.detours = append(t.detours, func() {
		t.Place(detour)
		t.withImmediate(x86.Add, 8, x86.In(x86.RAX), last)
		t.addBankOfRAX(set)
		t.Jump(back)
	})
}
