// Package code is the register code that the host core, the graph simulator and the
// fabric's engines all translate to, and its interpreter. Package native compiles it.
//
// A [Program] works on a frame of words, which are its registers, and on simulated memory.
// It holds no pointer and calls nothing. A run ends with the [PC] of an instruction that
// only its caller can carry out:
//
//   - an [Exit] or a [Return];
//   - a guard, which is a branch that is taken while its target is still [Open];
//   - a [Load] or a [Store] that needs the slow path of its [memory.Space];
//   - a division that fails.
//
// That instruction has changed nothing. The caller may do its work and run on from the next.
//
// Nothing interrupts a run, not even the garbage collector. So every loop must count
// something, and exit within about a millisecond.
package code

import "github.com/weft/weft/ir/arith"

// Register is the index of a word in a frame.
type Register uint32

// Zero is the constant 0. It stands for an operand that is not used.
const Zero Register = 0

// Class says when the frame holds a register's word, which may otherwise be in a machine register.
type Class uint8

// The classes.
const (
	// Constant: it must be in the frame before a run, and no instruction writes it.
	Constant Class = iota
	// Cell: it is always in the frame.
	Cell
	// Global: it is in the frame between runs. It gets a machine register before any variable does.
	Global
	// Variable: it is in the frame between runs if the code that follows may read it, or the exit names it.
	Variable
)

// PC is the index of an instruction.
type PC int32

// Open is the target of a branch that ends the run when it is taken.
const Open PC = -1

// Kind is what an instruction does.
type Kind uint8

// The instructions. An address is A + B×Scale + Offset. An element lies B×Scale + Offset
// bytes into the frame, among cells, and has 8, 16, 32 or 64 bits. Operation.Type is the
// type of what lies at either.
const (
	// Compute sets Dst to Operation(A, B, C), exactly as [arith.Operation.Eval] does.
	Compute Kind = iota
	// Later sets Dst to the unsigned maximum of A, B and C, plus Offset.
	Later
	// Load sets Dst to the value at its address.
	Load
	// Store writes C to its address.
	Store

	// Get sets Dst to its element.
	Get
	// Put sets its element to C.
	Put
	// Update sets its element to Operation(element, C), which is an Add or an Or.
	Update

	// Jump goes to Target.
	Jump
	// Branch goes to Target if Operation(A, B) is not zero, or with Negated if it is.
	// The operation is a comparison or an And of I64.
	Branch
	// Claim asks for the banks under its address, of which those in C are taken. It goes to
	// Target if it is refused, or with Negated if it is not. Otherwise it sets Dst to the
	// banks that are then taken.
	Claim
	// Switch goes to entry A of its table, or on if there is none.
	Switch
	// Aim sets Dst to a word with which a Dispatch can go to Target. The word differs between
	// interpreted and compiled code, so a program that keeps one must not be compiled lazily.
	Aim
	// Dispatch goes to the target of the Aim in A, which must be in its table. Compiled code does not check.
	Dispatch
	// Exit ends the run. The caller reads its uses, writes its results and goes on from the next.
	// A, B and C are uses too, and the other fields are the caller's.
	Exit
	// Return is an Exit that nothing follows.
	Return

	// Drain works on the block that lies A + Offset bytes into the frame, which a block of needs
	// follows. It adds to each lane the [Spread] of its byte among those at B + Scale, and clears
	// those. Then it sets a bit of Dst for each lane that has all the bits that it needs.
	Drain
	// Probe is a Drain that also fills the upper half of Dst. There it heeds only those needs
	// that a third block has too.
	Probe

	// Time sets Dst to the cycles by which the caches delay an access to its address in cycle C.
	// It moves no data, and never fails.
	Time
)

// A block is 32 lanes of 32 bits each.
const (
	Lanes      = 32
	BlockBytes = 4 * Lanes
)

// PlaceOfLane returns where in its block the lane for a bit lies, counting lanes. This is the
// order in which vector units narrow them.
func PlaceOfLane(bit int) int32 { return int32(bit%16/4*8 + bit/16*4 + bit%4) }

// Spread widens a byte to a lane, as byte×Factor & Mask.
type Spread struct {
	Factor, Mask uint32
}

// Instr is one instruction. Operands that it does not use are [Zero].
type Instr struct {
	Kind      Kind
	Operation arith.Operation
	Negated   bool
	Guesses   bool // a Load never fails, as an [ir.Guess]

	opcode opcode
	unused uint8 // the upper bits that the operands' type leaves zero
	size   uint8 // of that type, in bytes

	Dst, A, B, C  Register
	Target        PC
	Scale, Offset int32
	pc            PC    // its own place
	list          int32 // indexes the program's tables, exits or sites; for a branch that charges, 1 if it leads to a guard of the clock

	mask uint64 // of the result's type
}

// Branches reports whether the instruction has a Target.
func (in *Instr) Branches() bool { return in.Kind == Jump || in.Kind == Branch || in.Kind == Claim }

// HasTable reports whether the instruction is a [Switch] or a [Dispatch].
func (in *Instr) HasTable() bool { return in.Kind == Switch || in.Kind == Dispatch }

// Continues reports whether the next instruction may follow this one.
func (in *Instr) Continues() bool { return in.Kind != Jump && in.Kind != Dispatch && in.Kind != Return }

// Writes reports whether the instruction has a Dst.
func (in *Instr) Writes() bool {
	switch in.Kind {
	case Compute, Later, Load, Get, Claim, Aim, Drain, Probe, Time:
		return true
	default:
		return false
	}
}
