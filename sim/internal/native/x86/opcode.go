package x86

// Opcode is an instruction without its operands.
type Opcode struct {
	prefix  prefix
	table   table
	byte    uint8
	traits  trait
	variant uint8 // fills the field of the register, in an instruction that has none
}

// prefix is in the numbering of VEX.
type prefix uint8

const (
	p66 prefix = iota + 1
	pF3
	pF2
)

// table is the escape before the opcode's byte, in the numbering of VEX.
type table uint8

const (
	t0F table = iota + 1
	t0F38
	t0F3A
)

type trait uint8

const (
	wide  trait = 1 << iota // the W bit
	long                    // 256 bits
	vex                     // has a VEX prefix
	bytes                   // has a register of 8 bits
	imm8
	imm32
)

// Wide returns the form for 64 bits of an instruction on general registers.
func (o Opcode) Wide() Opcode {
	o.traits |= wide
	return o
}

// Sized returns the form for 1, 2, 4 or 8 bytes of [Store] or of an [ALU.Into]. Only 4 and 8 suit any other.
func (o Opcode) Sized(size int) Opcode {
	switch size {
	case 1:
		o.byte, o.traits = o.byte-1, o.traits|bytes
	case 2:
		o.prefix = p66
	case 8:
		o.traits |= wide
	}
	return o
}

// Double returns the form for 64 bits of a scalar instruction on floats of 32.
func (o Opcode) Double() Opcode {
	switch {
	case o.table == t0F38:
		o.traits |= wide
	case o.table == t0F3A:
		o.byte++
	case o.prefix == pF3:
		o.prefix = pF2
	default:
		o.prefix = p66
	}
	return o
}

// ALU is an operation of the family of ADD.
type ALU uint8

// The family.
const (
	Add ALU = 0
	Or  ALU = 1
	And ALU = 4
	Sub ALU = 5
	Xor ALU = 6
	Cmp ALU = 7
)

// From returns the form that changes the register.
func (op ALU) From() Opcode { return Opcode{byte: uint8(op)<<3 | 3} }

// Into returns the form that changes the operand.
func (op ALU) Into() Opcode { return Opcode{byte: uint8(op)<<3 | 1} }

// WithByte returns the form that changes a byte by an immediate.
func (op ALU) WithByte() Opcode { return Opcode{byte: 0x80, variant: uint8(op), traits: imm8 | bytes} }

// With returns the shortest form that changes the operand by an immediate.
func (op ALU) With(immediate int32) Opcode {
	if immediate == int32(int8(immediate)) {
		return Opcode{byte: 0x83, variant: uint8(op), traits: imm8}
	}
	return Opcode{byte: 0x81, variant: uint8(op), traits: imm32}
}

// MoveIf returns CMOVcc.
func MoveIf(c Condition) Opcode { return Opcode{table: t0F, byte: 0x40 | uint8(c)} }

// SetIf returns SETcc.
func SetIf(c Condition) Opcode { return Opcode{table: t0F, byte: 0x90 | uint8(c), traits: bytes} }

// Instructions on general registers of 32 bits. None of these variables changes.
var (
	Load           = Opcode{byte: 0x8b}
	Store          = Opcode{byte: 0x89}
	StoreImmediate = Opcode{byte: 0xc7, traits: imm32}
	Lea            = Opcode{byte: 0x8d}
	ZeroExtend8    = Opcode{table: t0F, byte: 0xb6, traits: bytes}
	ZeroExtend16   = Opcode{table: t0F, byte: 0xb7}
	SignExtend8    = Opcode{table: t0F, byte: 0xbe, traits: bytes | wide}
	SignExtend16   = Opcode{table: t0F, byte: 0xbf, traits: wide}
	SignExtend32   = Opcode{byte: 0x63, traits: wide}
	Test           = Opcode{byte: 0x85}
	TestImmediate  = Opcode{byte: 0xf7, traits: imm32}
	TestByte       = Opcode{byte: 0xf6, traits: imm8 | bytes}
	Negate         = Opcode{byte: 0xf7, variant: 3}
	MultiplyWide   = Opcode{byte: 0xf7, variant: 4}
	Divide         = Opcode{byte: 0xf7, variant: 6}
	DivideSigned   = Opcode{byte: 0xf7, variant: 7}
	Multiply       = Opcode{table: t0F, byte: 0xaf}
	MultiplyBy     = Opcode{byte: 0x69, traits: imm32}
	ShlBy          = Opcode{byte: 0xc1, variant: 4, traits: imm8}
	ShrBy          = Opcode{byte: 0xc1, variant: 5, traits: imm8}
	SarBy          = Opcode{byte: 0xc1, variant: 7, traits: imm8}
	ShldByCL       = Opcode{table: t0F, byte: 0xa5}
	ShrdByCL       = Opcode{table: t0F, byte: 0xad}
	SetBit         = Opcode{table: t0F, byte: 0xab}
	Popcnt         = Opcode{prefix: pF3, table: t0F, byte: 0xb8}
	Tzcnt          = Opcode{prefix: pF3, table: t0F, byte: 0xbc}
	Lzcnt          = Opcode{prefix: pF3, table: t0F, byte: 0xbd}
	JumpThrough    = Opcode{byte: 0xff, variant: 4}
	Shlx           = Opcode{prefix: p66, table: t0F38, byte: 0xf7, traits: vex}
	Shrx           = Opcode{prefix: pF2, table: t0F38, byte: 0xf7, traits: vex}
	Sarx           = Opcode{prefix: pF3, table: t0F38, byte: 0xf7, traits: vex}
	Rorx           = Opcode{prefix: pF2, table: t0F3A, byte: 0xf0, traits: vex | imm8}
)

// Instructions on floats of 32 bits, and on the low halves of vector registers.
var (
	ToVector      = Opcode{prefix: p66, table: t0F, byte: 0x6e, traits: vex} // VMOVD
	FromVector    = Opcode{prefix: p66, table: t0F, byte: 0x7e, traits: vex}
	MoveVector    = Opcode{table: t0F, byte: 0x28, traits: vex} // VMOVAPS
	AndVector     = Opcode{table: t0F, byte: 0x54, traits: vex}
	XorVector     = Opcode{table: t0F, byte: 0x57, traits: vex}
	InsertFloat   = Opcode{prefix: p66, table: t0F3A, byte: 0x21, traits: vex | imm8}
	SqrtFloat     = Opcode{prefix: pF3, table: t0F, byte: 0x51, traits: vex}
	AddFloat      = Opcode{prefix: pF3, table: t0F, byte: 0x58, traits: vex}
	MultiplyFloat = Opcode{prefix: pF3, table: t0F, byte: 0x59, traits: vex}
	SubtractFloat = Opcode{prefix: pF3, table: t0F, byte: 0x5c, traits: vex}
	DivideFloat   = Opcode{prefix: pF3, table: t0F, byte: 0x5e, traits: vex}
	ResizeFloat   = Opcode{prefix: pF3, table: t0F, byte: 0x5a, traits: vex}        // VCVTSS2SD
	IntToFloat    = Opcode{prefix: pF3, table: t0F, byte: 0x2a, traits: vex | wide} // VCVTSI2SS
	FloatToInt    = Opcode{prefix: pF3, table: t0F, byte: 0x2c, traits: vex}        // VCVTTSS2SI
	OrderFloats   = Opcode{table: t0F, byte: 0x2e, traits: vex}                     // VUCOMISS
	CompareFloats = Opcode{prefix: pF3, table: t0F, byte: 0xc2, traits: vex | imm8}
	RoundFloat    = Opcode{prefix: p66, table: t0F3A, byte: 0x0a, traits: vex | imm8}
	FuseFloats    = Opcode{prefix: p66, table: t0F38, byte: 0xb9, traits: vex} // VFMADD231SS
)

// Instructions on 256 bits.
var (
	FillLanes     = Opcode{prefix: p66, table: t0F38, byte: 0x58, traits: vex | long}
	WidenBytes    = Opcode{prefix: p66, table: t0F38, byte: 0x31, traits: vex | long}
	MultiplyLanes = Opcode{prefix: p66, table: t0F38, byte: 0x40, traits: vex | long}
	AndNotLanes   = Opcode{prefix: p66, table: t0F, byte: 0xdf, traits: vex | long}
	StoreLanes    = Opcode{prefix: pF3, table: t0F, byte: 0x7f, traits: vex | long}
	AddLanes      = Opcode{prefix: p66, table: t0F, byte: 0xfe, traits: vex | long}
	AndLanes      = Opcode{prefix: p66, table: t0F, byte: 0xdb, traits: vex | long}
	NarrowTo16    = Opcode{prefix: p66, table: t0F, byte: 0x6b, traits: vex | long}
	NarrowTo8     = Opcode{prefix: p66, table: t0F, byte: 0x63, traits: vex | long}
	EqualBytes    = Opcode{prefix: p66, table: t0F, byte: 0x74, traits: vex | long}
	ByteSigns     = Opcode{prefix: p66, table: t0F, byte: 0xd7, traits: vex | long}
)
