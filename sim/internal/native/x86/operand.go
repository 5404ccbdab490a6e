// Package x86 encodes the x86-64 instructions that the back end uses.
package x86

// Register is a general or a vector register.
type Register uint8

// The registers, in the order of their encodings.
const (
	RAX Register = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	X0
	X1
	X2
	X3
	X4
	X15 = X0 + 15

	// Registers counts them.
	Registers = X15 + 1
)

// IsVector reports whether r is one of X0 to X15.
func (r Register) IsVector() bool { return r >= X0 }

func (r Register) number() uint8 { return uint8(r) & 15 }

type form uint8

const (
	direct form = iota
	based
	labelled
)

// Operand is a register or a place in memory.
type Operand struct {
	form        form
	base, index Register
	scale       uint8 // zero without an index
	offset      int32 // or the label
}

// In returns a register as an operand.
func In(r Register) Operand { return Operand{base: r} }

// At returns the memory at base + offset.
func At(base Register, offset int32) Operand {
	return Operand{form: based, base: base, offset: offset}
}

// Indexed returns the memory at base + index×scale + offset. The scale is 1, 2, 4 or 8,
// and the index is not RSP.
func Indexed(base, index Register, scale uint8, offset int32) Operand {
	return Operand{form: based, base: base, index: index, scale: scale, offset: offset}
}

// AtLabel returns the memory at a label.
func AtLabel(l Label) Operand { return Operand{form: labelled, offset: int32(l)} }

// Plus returns the memory that lies some bytes after o, which has a base.
func (o Operand) Plus(bytes int32) Operand {
	o.offset += bytes
	return o
}

// Condition is a state of the flags.
type Condition uint8

// The conditions, in the order of their encodings.
const (
	Overflow Condition = iota
	NoOverflow
	Below
	AboveOrEqual
	Equal
	NotEqual
	BelowOrEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterOrEqual
	LessOrEqual
	Greater
)

// Not returns the opposite condition.
func (c Condition) Not() Condition { return c ^ 1 }
