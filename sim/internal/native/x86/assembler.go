package x86

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Assembler collects machine code. The zero value is empty.
type Assembler struct {
	bytes     []byte
	labels    []int32 // their offsets
	distances []reference
	addresses []reference
}

// Label names a place in the code.
type Label int32

const unplaced = -1

// reference is a field that depends on a label.
type reference struct {
	at, from int32 // a distance is from the end of its instruction
	label    Label
}

// Reserve makes room for some more bytes.
func (a *Assembler) Reserve(bytes int) { a.bytes = slices.Grow(a.bytes, bytes) }

// NewLabels returns the first of some consecutive labels.
func (a *Assembler) NewLabels(count int) Label {
	for range count {
		a.labels = append(a.labels, unplaced)
	}
	return Label(len(a.labels) - count)
}

// NewLabel returns a label that has no place yet.
func (a *Assembler) NewLabel() Label { return a.NewLabels(1) }

// Place puts a label here.
func (a *Assembler) Place(l Label) { a.labels[l] = a.Here() }

// Here returns the offset of the next byte.
func (a *Assembler) Here() int32 { return int32(len(a.bytes)) }

// Finish returns the code, and the offsets of the words to which its address must be added.
func (a *Assembler) Finish() (code []byte, absolutes []int32) {
	for _, r := range a.distances {
		binary.LittleEndian.PutUint32(a.bytes[r.at:], uint32(a.labels[r.label]-r.from))
	}
	for _, r := range a.addresses {
		binary.LittleEndian.PutUint64(a.bytes[r.at:], uint64(a.labels[r.label]))
		absolutes = append(absolutes, r.at)
	}
	return a.bytes, absolutes
}

// Emit adds an instruction of a register and an operand, with its immediate if it has one.
func (a *Assembler) Emit(op Opcode, r Register, o Operand, immediate ...int32) {
	a.EmitThree(op, r, RAX, o, immediate...)
}

// EmitOne adds an instruction that has only an operand.
func (a *Assembler) EmitOne(op Opcode, o Operand, immediate ...int32) {
	a.EmitThree(op, Register(op.variant), RAX, o, immediate...)
}

// EmitThree adds an instruction whose VEX prefix names a second register.
func (a *Assembler) EmitThree(op Opcode, r, second Register, o Operand, immediate ...int32) {
	extension := r.number()>>3<<2 | o.index.number()>>3<<1 | o.base.number()>>3
	if op.traits&vex != 0 {
		a.vexPrefix(op, extension, second)
	} else {
		a.legacyPrefixes(op, extension, r, o)
	}
	a.bytes = append(a.bytes, op.byte)
	a.operand(r.number()&7<<3, o)
	switch {
	case op.traits&imm8 != 0:
		a.bytes = append(a.bytes, byte(immediate[0]))
	case op.traits&imm32 != 0:
		a.add32(immediate[0])
	}
	if o.form == labelled {
		a.distances[len(a.distances)-1].from = a.Here()
	}
}

func (op Opcode) bit(t trait) uint8 { return uint8(bits.OnesCount8(uint8(op.traits & t))) }

func (a *Assembler) vexPrefix(op Opcode, extension uint8, second Register) {
	last := ^second.number()&15<<3 | op.bit(long)<<2 | uint8(op.prefix)
	if op.table == t0F && op.traits&wide == 0 && extension&3 == 0 {
		a.bytes = append(a.bytes, 0xc5, ^extension>>2<<7|last)
		return
	}
	a.bytes = append(a.bytes, 0xc4, ^extension<<5|uint8(op.table), op.bit(wide)<<7|last)
}

func (a *Assembler) legacyPrefixes(op Opcode, extension uint8, r Register, o Operand) {
	if op.prefix != 0 {
		a.bytes = append(a.bytes, [...]byte{p66: 0x66, pF3: 0xf3, pF2: 0xf2}[op.prefix])
	}
	// Without a REX prefix, the bytes of RSP to RDI would mean AH to BH.
	needsRex := op.traits&bytes != 0 && (r >= RSP || o.form == direct && o.base >= RSP)
	if rex := op.bit(wide)<<3 | extension; rex != 0 || needsRex {
		a.bytes = append(a.bytes, 0x40|rex)
	}
	if op.table == t0F {
		a.bytes = append(a.bytes, 0x0f)
	}
}

// operand adds the ModRM byte, whose middle field is given, and what follows it.
func (a *Assembler) operand(middle uint8, o Operand) {
	const (
		noOffset, shortOffset, longOffset, isRegister = 0x00, 0x40, 0x80, 0xc0
		hasSIB, isRelative                            = 4, 5 // in place of RSP and RBP
	)
	base := o.base.number() & 7
	mode := uint8(longOffset)
	switch {
	case o.form == direct:
		a.bytes = append(a.bytes, isRegister|middle|base)
		return
	case o.form == labelled:
		a.bytes = append(a.bytes, middle|isRelative)
		a.distanceTo(Label(o.offset))
		return
	case o.offset == 0 && base != isRelative:
		mode = noOffset
	case o.offset == int32(int8(o.offset)):
		mode = shortOffset
	}
	switch {
	case o.scale != 0:
		a.bytes = append(a.bytes, mode|middle|hasSIB, uint8(bits.TrailingZeros8(o.scale))<<6|o.index.number()&7<<3|base)
	case base == hasSIB:
		a.bytes = append(a.bytes, mode|middle|hasSIB, hasSIB<<3|base)
	default:
		a.bytes = append(a.bytes, mode|middle|base)
	}
	switch mode {
	case shortOffset:
		a.bytes = append(a.bytes, byte(o.offset))
	case longOffset:
		a.add32(o.offset)
	}
}

func (a *Assembler) add32(n int32) { a.bytes = binary.LittleEndian.AppendUint32(a.bytes, uint32(n)) }

func (a *Assembler) distanceTo(l Label) {
	a.distances = append(a.distances, reference{at: a.Here(), from: a.Here() + 4, label: l})
	a.add32(0)
}

// Set loads a word into a general register, and leaves the flags alone.
func (a *Assembler) Set(r Register, word uint64) {
	switch {
	case word <= math.MaxUint32:
		if r >= R8 {
			a.bytes = append(a.bytes, 0x41)
		}
		a.bytes = append(a.bytes, 0xb8|r.number()&7)
		a.add32(int32(word))
	case word == uint64(int32(word)):
		a.EmitOne(StoreImmediate.Wide(), In(r), int32(word))
	default:
		a.bytes = append(a.bytes, 0x48|r.number()>>3, 0xb8|r.number()&7)
		a.Word(word)
	}
}

// Jump adds a JMP.
func (a *Assembler) Jump(to Label) {
	a.bytes = append(a.bytes, 0xe9)
	a.distanceTo(to)
}

// JumpIf adds a Jcc.
func (a *Assembler) JumpIf(c Condition, to Label) {
	a.bytes = append(a.bytes, 0x0f, 0x80|uint8(c))
	a.distanceTo(to)
}

// SwapBytes adds a BSWAP of 64 bits.
func (a *Assembler) SwapBytes(r Register) {
	a.bytes = append(a.bytes, 0x48|r.number()>>3, 0x0f, 0xc8|r.number()&7)
}

// SpreadSign adds a CQO.
func (a *Assembler) SpreadSign() { a.bytes = append(a.bytes, 0x48, 0x99) }

// ZeroUpper adds a VZEROUPPER.
func (a *Assembler) ZeroUpper() { a.bytes = append(a.bytes, 0xc5, 0xf8, 0x77) }

// Return adds a RET.
func (a *Assembler) Return() { a.bytes = append(a.bytes, 0xc3) }

// AlignData pads to a multiple of eight bytes, with an instruction that traps.
func (a *Assembler) AlignData() {
	for a.Here()%8 != 0 {
		a.bytes = append(a.bytes, 0xcc)
	}
}

// Word adds eight bytes of data.
func (a *Assembler) Word(word uint64) { a.bytes = binary.LittleEndian.AppendUint64(a.bytes, word) }

// AddressOf adds the address of a label as data.
func (a *Assembler) AddressOf(l Label) {
	a.addresses = append(a.addresses, reference{at: a.Here(), label: l})
	a.Word(0)
}
