// Package syntax reads LLVM text into a typed tree.
//
// The tree keeps what decides a program's behaviour, and the hints that weft's optimiser
// uses. Other attributes and metadata are checked for form and dropped. In a tree that [Parse]
// returns, every name is defined and every instruction's operands have the types
// that it needs.
package syntax

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// Limits on the input.
const (
	MaxTextBytes   = 1 << 30
	MaxNesting     = 256 // of types and of constants
	maxIntegerBits = 4096
	maxLanes       = 4096
	MaxWords       = 4096 // in one first-class value
)

// Module is one file of LLVM text. Nothing changes it after parsing.
type Module struct {
	Name    string
	Triple  string
	Symbols []*Symbol // in order of first mention
	// LabelAddresses numbers from 1 the blocks whose address is taken.
	LabelAddresses map[Label]uint64
	debug          nodeTable[debugNode]
	files          []sourceFile // the first stands for none
	tuples         map[Node][]Item
}

// Label names a block from outside its function.
type Label struct {
	Function, Block string
}

// SymbolKind says what a global name stands for.
type SymbolKind uint8

// The kinds of symbol. The zero value is a name that is not defined yet.
const (
	Variable SymbolKind = iota + 1
	Function
	Alias
)

// Linkage says how a symbol meets others of its name.
type Linkage uint8

// The linkages, without the distinctions that only matter to optimisers.
const (
	External Linkage = iota
	Internal
	Weak
	Common
	AvailableExternally
	ExternWeak
	Appending
)

// Symbol is a global variable, a function or an alias.
type Symbol struct {
	Name        string
	Kind        SymbolKind
	Linkage     Linkage
	Defined     bool
	ReadOnly    bool
	ThreadLocal bool
	Section     string
	Alignment   uint64 // of a variable; zero if not stated
	Place       Place
	Type        *Type   // of the variable or function, not of its address
	Value       Operand // a variable's initializer or an alias's target
	Params      []Param // Params[i] is local number i
	Locals      []Local
	Blocks      []Block // in order of first mention, so the entry is first
}

// Place says where something is written.
type Place struct {
	Line  int32 // in the LLVM text
	debug int32 // the !dbg node's number plus one, or zero
}

// Param holds the attributes of a parameter or an argument.
type Param struct {
	NoAlias        bool
	SignExtend     bool
	ByValue        *Type
	Element        *Type  // what an operand of inline assembly points to
	Alignment      uint64 // of what it points to; zero if not stated
	StackAlignment uint64 // of its place among the arguments; zero if not stated
}

// Local is a parameter or the result of an instruction.
type Local struct {
	Name    string
	Type    *Type
	line    int32
	defined bool
}

// BlockID indexes [Symbol.Blocks].
type BlockID int32

// Block is a basic block. Its last instruction, and no other, is a terminator.
type Block struct {
	Name   string
	Line   int32
	Phis   []Instr
	Instrs []Instr
}

// OperandKind says how an operand gives its value.
type OperandKind uint8

// The kinds of operand.
const (
	Zero       OperandKind = iota // also undef, poison and metadata
	Word                          // Bits is the value
	LocalRef                      // Bits indexes Symbol.Locals
	SymbolRef                     // Bits indexes Module.Symbols
	Bytes                         // Detail.Bytes is the value as memory holds it
	Elements                      // Detail.Elements are the members
	Splat                         // Detail.Elements[0] fills every lane
	Expression                    // Detail.Expression computes it from constants
	Assembly                      // Detail.Bytes is the template
)

// Operand is a typed value.
type Operand struct {
	Type   *Type
	Kind   OperandKind
	Bits   uint64
	Detail *OperandDetail
}

// OperandDetail is the part of an operand that does not fit a word.
type OperandDetail struct {
	Bytes       string
	Constraints string
	Elements    []Operand
	Expression  *Instr
}

// Opcode is a class of instructions that share their syntax.
type Opcode uint8

// The opcodes, with their operands where LLVM's order is not obvious.
const (
	IntegerArithmetic Opcode = iota + 1 // Op says which, here and in the next four
	FloatArithmetic
	IntegerCompare
	FloatCompare
	Convert
	ConstantCompare // fcmp true or false
	PointerToInteger
	IntegerToPointer
	Select
	Freeze
	Phi // Operands[i] comes from Targets[i], sorted by block
	GetElementPtr
	ExtractElement
	InsertElement
	ShuffleVector
	ExtractValue
	InsertValue
	Alloca // the count
	Load
	Store // value, address
	AtomicRMW
	CmpXchg
	Fence
	VaArg
	LandingPad // a pointer for each handler, and an array for each filter
	Call       // callee, arguments

	// Terminators.
	Invoke // as Call; the targets are the normal one and the landing pad
	CallBranch
	Return
	Branch
	Switch // selector, cases; Targets are the default and then the cases' blocks
	IndirectBranch
	Resume
	Unreachable
)

// Flags are the modifiers of an instruction.
type Flags uint16

// The flags that a translation can use.
const (
	NoSignedWrap Flags = 1 << iota
	NoUnsignedWrap
	Disjoint
	NonNegative
	InBounds
	Cleans           // for a LandingPad
	AlwaysTrue       // for ConstantCompare
	ForwardsVariadic // for a musttail Call that passes on its function's variadic arguments
	volatile
	weakExchange
	atomic
)

// NoResult is the [Instr.Result] of an instruction of type void.
const NoResult = -1

// Instr is an instruction or a constant expression.
type Instr struct {
	Opcode      Opcode
	Op          arith.Op
	Flags       Flags
	FastMath    ssa.FastMath
	Result      int32 // indexes Symbol.Locals
	Place       Place
	Type        *Type // of the result
	Subject     *Type // what is allocated or indexed, or the callee's function type
	Operands    []Operand
	Detail      *InstrDetail
	Attachments *Attachments // nil if there are none
}

// InstrDetail holds the parts that few instructions have. It is present whenever
// the opcode needs it.
type InstrDetail struct {
	Targets   []BlockID
	Path      []uint64      // for ExtractValue and InsertValue
	Contract  ir.Contract   // for Load to Fence
	MMIO      bool          // for a volatile Load or Store
	Alignment uint64        // for an Alloca; zero if not stated
	Arguments map[int]Param // those of a call that are byval, elementtype, signext or alignstack
}
