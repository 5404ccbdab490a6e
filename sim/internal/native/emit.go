package native

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

// RAX, RCX, RDX and X0 to X3 hold nothing between instructions. The low 64 bits of any other
// register are the word of its tenant. An instruction's Dst may share a machine register with an
// operand, so it is written last.
const frameBase = x86.RBX

// The stack holds the table of windows and its length, above the address to return to.
const windowsSlot, windowCountSlot = 8, 16

func cellOf(r code.Register) x86.Operand { return x86.At(frameBase, 8*int32(r)) }

func (t *translator) constant(r code.Register) (word uint64, isConstant bool) {
	if t.program.Class(r) != code.Constant {
		return 0, false
	}
	return t.program.Word(r), true
}

// immediate finds a constant that an instruction of 4 or 8 bytes can hold.
func (t *translator) immediate(r code.Register, size int) (n int32, fits bool) {
	word, isConstant := t.constant(r)
	return int32(word), isConstant && (size == 4 || word == uint64(int32(word)))
}

func (t *translator) pooled(word uint64) x86.Operand {
	label, found := t.pool[word]
	if !found {
		label = t.NewLabel()
		t.pool[word] = label
	}
	return x86.AtLabel(label)
}

// locate returns where the word of r is, which may be in a register of either kind.
func (t *translator) locate(r code.Register) x86.Operand {
	if word, isConstant := t.constant(r); isConstant {
		return t.pooled(word)
	}
	if t.homes[r] == inFrame {
		return cellOf(r)
	}
	return x86.In(t.homes[r])
}

func (t *translator) inGeneral(r code.Register) bool {
	return t.homes[r] != inFrame && !t.homes[r].IsVector()
}

// moveTo copies r into a machine register of either kind, and leaves the flags alone.
func (t *translator) moveTo(to x86.Register, r code.Register) {
	word, isConstant := t.constant(r)
	switch home := t.homes[r]; {
	case isConstant && !to.IsVector():
		t.Set(to, word)
	case home == inFrame:
		t.fetch(to, t.locate(r))
	default:
		t.move(to, home)
	}
}

func (t *translator) fetch(to x86.Register, from x86.Operand) {
	if to.IsVector() {
		t.Emit(x86.ToVector.Wide(), to, from)
	} else {
		t.Emit(x86.Load.Wide(), to, from)
	}
}

func (t *translator) put(to x86.Operand, from x86.Register) {
	if from.IsVector() {
		t.Emit(x86.FromVector.Wide(), from, to)
	} else {
		t.Emit(x86.Store.Wide(), from, to)
	}
}

func (t *translator) move(to, from x86.Register) {
	switch {
	case to == from:
	case !from.IsVector():
		t.fetch(to, x86.In(from))
	case to.IsVector():
		t.Emit(x86.MoveVector, to, x86.In(from))
	default:
		t.put(x86.In(to), from)
	}
}

// read returns a register of the same kind as scratch that holds r, and must not be changed.
func (t *translator) read(r code.Register, scratch x86.Register) x86.Register {
	if home := t.homes[r]; home != inFrame && home.IsVector() == scratch.IsVector() {
		return home
	}
	t.moveTo(scratch, r)
	return scratch
}

// source is like read, but leaves a word in memory where it is.
func (t *translator) source(r code.Register, scratch x86.Register) x86.Operand {
	if t.homes[r] == inFrame {
		return t.locate(r)
	}
	return x86.In(t.read(r, scratch))
}

// work returns the register in which to compute dst: its home if that is of the same kind as
// scratch and holds none of the operands that are still to be read.
func (t *translator) work(dst code.Register, scratch x86.Register, pending ...code.Register) x86.Register {
	home := t.homes[dst]
	if home == inFrame || home.IsVector() != scratch.IsVector() {
		return scratch
	}
	for _, r := range pending {
		if t.homes[r] == home {
			return scratch
		}
	}
	return home
}

func (t *translator) write(dst code.Register, from x86.Register) {
	if t.homes[dst] == inFrame {
		t.put(cellOf(dst), from)
	} else {
		t.move(t.homes[dst], from)
	}
}

// writeMasked cuts a register that may be changed down to a type, and writes it.
func (t *translator) writeMasked(dst code.Register, from x86.Register, of arith.Type) {
	t.mask(from, x86.In(from), of)
	t.write(dst, from)
}

func (t *translator) spill(registers []code.Register) {
	for _, r := range registers {
		t.put(cellOf(r), t.homes[r])
	}
}

func (t *translator) reload(registers []code.Register) {
	for _, r := range registers {
		t.fetch(t.homes[r], cellOf(r))
	}
}

func (t *translator) withImmediate(op x86.ALU, size int, to x86.Operand, n int32) {
	t.EmitOne(op.With(n).Sized(size), to, n)
}

// alu changes a register by r, in 4 or 8 bytes. It may use RDX.
func (t *translator) alu(op x86.ALU, size int, to x86.Register, r code.Register) {
	if n, fits := t.immediate(r, size); fits {
		t.withImmediate(op, size, x86.In(to), n)
	} else {
		t.Emit(op.From().Sized(size), to, t.source(r, x86.RDX))
	}
}

func (t *translator) shift(op x86.Opcode, r x86.Register, by int) {
	if by != 0 {
		t.EmitOne(op.Wide(), x86.In(r), int32(by))
	}
}

func (t *translator) copyWord(to x86.Register, from x86.Operand) {
	if from != x86.In(to) {
		t.fetch(to, from)
	}
}

// mask copies the bits of a type.
func (t *translator) mask(to x86.Register, from x86.Operand, of arith.Type) {
	switch bits := of.Bits(); {
	case bits == 8:
		t.Emit(x86.ZeroExtend8, to, from)
	case bits == 16:
		t.Emit(x86.ZeroExtend16, to, from)
	case bits == 32:
		t.Emit(x86.Load, to, from)
	case bits < 32:
		t.copyWord(to, from)
		t.withImmediate(x86.And, 4, x86.In(to), int32(of.Mask()))
	case bits < 64:
		t.copyWord(to, from)
		t.Emit(x86.And.From().Wide(), to, t.pooled(of.Mask()))
	default:
		t.copyWord(to, from)
	}
}

// extend copies a number of a type with its sign.
func (t *translator) extend(to x86.Register, from x86.Operand, of arith.Type) {
	switch bits := of.Bits(); bits {
	case 8:
		t.Emit(x86.SignExtend8, to, from)
	case 16:
		t.Emit(x86.SignExtend16, to, from)
	case 32:
		t.Emit(x86.SignExtend32, to, from)
	default:
		t.copyWord(to, from)
		t.shift(x86.ShlBy, to, 64-bits)
		t.shift(x86.SarBy, to, 64-bits)
	}
}

// signed reads r into a general register with its sign.
func (t *translator) signed(to x86.Register, r code.Register, of arith.Type) {
	if word, isConstant := t.constant(r); isConstant {
		t.Set(to, uint64(of.Signed(word)))
	} else {
		t.extend(to, t.source(r, to), of)
	}
}
