package fabric

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// Kind is what a slot does when it fires. Images store these numbers.
type Kind uint8

// The instructions. A result is one token: a word and a flag. Unless said
// otherwise, a firing takes a token from every operand that needs one, even one
// whose value it ignores, and the flag is the Gate operand (false without one).
const (
	// Empty marks an unused slot.
	Empty Kind = iota
	// Start fires once per launch and gives zero.
	Start
	// Compute gives Operation(A, B, C). With Copy it also serves as a constant, a
	// sync, a demux and a buffer.
	Compute
	// Stream takes A, B, C and Trigger in its first firing only. Each firing gives
	// the index A, A+C, … with the flag Operation(index, B); a false flag resets it.
	Stream
	// Carry takes A and gives it. Each later firing takes Gate: if true it takes B
	// and gives that; if false it gives nothing and resets. The flag is false.
	Carry
	// Invariant takes A and gives it. Each later firing takes Gate: if true it gives
	// A again; if false it gives nothing and resets. The flag is false.
	Invariant
	// Mux takes A, then takes and gives B if A is 0 and C otherwise. It has no Gate.
	Mux
	// Load gives the value at its address.
	Load
	// Store writes C to its address and gives zero.
	Store
	// AtomicRMW updates its address with C and gives the old value.
	AtomicRMW
	// CmpXchg compares the value at A + Offset with B and, if equal, writes C. It
	// gives the old value with success as the flag. It has no Gate.
	CmpXchg
	// Fence gives zero. It needs a memory port but no bank.
	Fence
	// Trap ends the program.
	Trap
	// Result writes A to the result register Instruction.Result and gives nothing.
	Result
	// Lead takes A and gives 1, until it has taken an A that is 0. From then on it takes B and
	// gives whether that is not 0; a 0 resets it. The flag is false.
	Lead
	// Put adds C to the payload queue Instruction.Queue and gives zero. Like a Get it
	// needs a memory port but no bank, and takes as long as a store.
	Put
	// Get takes the oldest word of the payload queue Instruction.Queue and gives it.
	Get
)

// AccessesMemory reports whether k needs a memory port.
func (k Kind) AccessesMemory() bool { return k >= Load && k <= Fence || k == Put || k == Get }

// HasAddress reports whether k is one of Load to CmpXchg, which ask for banks.
func (k Kind) HasAddress() bool { return k >= Load && k <= CmpXchg }

// Actor returns the kind of actor whose work an instruction that accesses memory does.
func (k Kind) Actor() ir.Kind { return forms[k].actor }

// The operands of a slot, as indices into Instruction.Operands.
const (
	A = iota
	B
	C
	Trigger // only waited for
	Gate    // 0 or 1; in Queue mode or unused
	OperandCount
)

// Instruction is the content of a slot.
//
// Compute, Load, Store and AtomicRMW can absorb the control of one loop. Gate is
// then that loop's phase: a firing is the first of a loop if it is the slot's
// first or if the previous firing's Gate was false. Held operands, Feedback and
// Strided all need a Gate.
type Instruction struct {
	Kind      Kind
	Operation arith.Operation // for Compute and Stream
	Operands  [OperandCount]Operand

	// Load, Store and AtomicRMW access the address A + B×Scale + Offset. If
	// Strided, it is A + n×B×Scale + Offset in the loop's iteration n, from 0.
	Access   arith.Type // of the value in memory
	Contract ir.Contract
	Scale    int32
	Offset   int32
	Strided  bool
	MMIO     bool // the access goes to a device, and not to RAM
	// Speculation is for a Load.
	Speculation ir.Speculation

	// Vector, if set, widens an access of I64 to that shape. The slot has its first word. The
	// other words and the mask pass through the payload queues from Queue on, which count
	// from 1; see [ir.Vector.Queues].
	Vector ir.Vector
	Queue  int

	// DropsLast makes a Carry take and discard a B with a false Gate too.
	DropsLast bool
	Result    int
}

// UsesBanks reports whether each firing asks for the banks under its address.
func (in *Instruction) UsesBanks() bool { return in.Kind.HasAddress() && in.Speculation != ir.Confirm }

// Mode says where an operand's values come from.
type Mode uint8

// The modes.
const (
	Unused    Mode = iota // reads as zero
	Immediate             // Operand.Value
	Parameter             // the launch parameter numbered Operand.Value
	Queue                 // takes a token per firing
	Held                  // takes a token in a loop's first firing and keeps its value
)

// Filter picks which of a slot's results an edge carries, by their flag.
type Filter uint8

// The filters.
const (
	Always Filter = iota
	IfFalse
	IfTrue
)

// Operand is one input of a slot.
type Operand struct {
	Mode  Mode
	Value uint64
	// Filter and ReadsFlag apply to the edge behind a Queue or Held operand.
	// ReadsFlag takes the token's flag, as 0 or 1, instead of its word.
	Filter    Filter
	ReadsFlag bool
	// Feedback, on one of a Compute's A, B and C that is not in Queue mode, makes it
	// the slot's own previous result in all but the first firing of a loop.
	Feedback bool
	// Cast applies last, to a value of any mode. Only A, B and C have one.
	Cast Cast
}

// HasEdge reports whether tokens from a slot feed o.
func (o *Operand) HasEdge() bool { return o.Mode == Queue || o.Mode == Held }

// Cast sign-extends the low From bits of a word and keeps the low To bits of
// that. The zero value leaves the word alone. A truncation has From equal to To;
// a zero extension needs no cast.
type Cast struct {
	From, To uint8
}

// Apply casts word.
func (c Cast) Apply(word uint64) uint64 {
	if c == (Cast{}) {
		return word
	}
	extended := arith.Int(int(c.From)).Signed(word)
	return uint64(extended) & arith.Int(int(c.To)).Mask()
}
