// Package ssa is the form of a linked program that the host core runs and that
// lowering turns into graphs.
//
// Every value is one word of an [arith.Type]. The LLVM front end has already
// split vectors, aggregates and wide integers into words, turned each byval
// parameter into a copy, and packed variadic arguments into memory. Blocks take
// parameters where LLVM has phi nodes. An access to a vector keeps its shape, as
// [Instr.Shape] or [Instr.Beat].
package ssa

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// Dense identifiers: each indexes the slice of its name in a Program or a Func.
type (
	FuncID  int32
	BlockID int32
	ValueID int32
)

// Program is a whole linked program. Names are unique across Funcs and Globals.
type Program struct {
	Funcs        []*Func
	Globals      []*Global
	Constructors []FuncID // run in order before main
	Destructors  []FuncID // run in order after it
	VaList       VaListForm
}

// VaListForm says what a va_list argument is, as vprintf takes it.
type VaListForm uint8

// The forms of va_list.
const (
	VaListSysV    VaListForm = iota // points to x86-64's struct
	VaListAAPCS                     // points to AArch64's struct, which has no registers left
	VaListPointer                   // points to the next argument
)

// Global is a variable with static storage.
type Global struct {
	Name        string
	Size        uint64
	Align       uint64 // a power of two, or 0 if unknown
	Data        []byte // the first bytes; the rest are zero
	Relocations []Relocation
	ReadOnly    bool
	ThreadLocal bool
	External    bool // declared only: libc must supply it
	Weak        bool // if External and nobody supplies it, its address is null
}

// Relocation adds the address of Target to the little-endian integer of Size
// bytes at Offset, or subtracts it.
type Relocation struct {
	Offset   uint64
	Size     uint8
	Subtract bool
	Target   Value // a GlobalAddress or a FuncAddress
}

// Func is a function. One without blocks is declared only: libc must supply it.
type Func struct {
	Name    string
	Pos     ir.Position
	Params  []Param
	Results []arith.Type
	// Variadic functions have a last Ptr parameter, listed in Params, that
	// is a va_list of the remaining arguments.
	Variadic bool
	Weak     bool // if declared only and nobody supplies it, its address is null
	Kernel   bool // marked WEFT_KERNEL
	Library  bool // part of weft's C++ library, which stays on the host core
	// Lanes, unless 0, says that the function is one per-lane atomic access. Its
	// parameters and results are those of the actor, less ctrl and done. Its body
	// does the same for the host core, with one access for each lane.
	Lanes  int
	Values []Value
	// Blocks[0] is the entry; it has no parameters and no predecessors. Every
	// block is reachable from it.
	Blocks []*Block
}

// Param is one word of a function's parameters.
type Param struct {
	Value   ValueID
	Name    string // may be empty
	NoAlias bool
}

// ValueKind says where a value comes from.
type ValueKind uint8

// The kinds of value. Only Local values have a place of definition.
const (
	Local         ValueKind = iota // a parameter of the function or a block, or a result
	Constant                       // undef and poison are zero
	GlobalAddress                  // for a thread-local, the running thread's copy
	FuncAddress
)

// Value is a word.
type Value struct {
	Kind ValueKind
	Type arith.Type
	Bits uint64 // the constant, the index in Program.Globals or the FuncID
}

// Block is a basic block.
type Block struct {
	Params   []ValueID
	Instrs   []Instr
	Exit     Exit
	Declares []AliasScope // the scopes that start anew in this block; see [SeparateByScope]
}

// InstrKind says what an instruction does.
type InstrKind uint8

// The instructions, with their Args → Results. A memory access moves
// Type.Bytes() bytes of its value's type, at any alignment.
const (
	Compute      InstrKind = iota // operands → result
	Load                          // address → value
	Store                         // address, value →
	AtomicRMW                     // address, operand → old
	CmpXchg                       // address, expected, desired → old, success
	Fence                         // →
	Alloca                        // I64 size in bytes → address, alive until return
	StackSave                     // → Ptr mark
	StackRestore                  // mark → ; frees the allocas made since
	MemCopy                       // to, from, I64 size → ; the ranges are equal or disjoint
	MemMove                       // to, from, I64 size →
	MemSet                        // to, I8 byte, I64 size →
	Call                          // callee, arguments → results
	// Vector is a volatile, masked or atomic access to several lanes. It has the inputs and
	// outputs of that actor, less ctrl and done.
	Vector
)

// Instr is an instruction.
type Instr struct {
	Kind      InstrKind
	Operation arith.Operation // for Compute
	// NoSignedWrap and NoUnsignedWrap are LLVM's nsw and nuw on Add, Sub, Mul and
	// Shl. They inform analyses; the instruction still wraps.
	NoSignedWrap   bool
	NoUnsignedWrap bool
	// InBounds marks an Index of an inbounds getelementptr: its offset does not overflow, and
	// the last Index of that address lies in the allocation of its base or just past it.
	InBounds bool
	FastMath FastMath
	MMIO     bool // binds a volatile access to devices
	Args     []ValueID
	Results  []ValueID
	Contract ir.Contract // for Load to Fence and Vector; ir.Plain for MemCopy to MemSet
	Shape    *Shape      // for Vector
	Beat     *ir.Beat    // for a plain Load or Store of one lane of a vector; all lanes follow in order
	Aliasing *Aliasing   // for accesses and calls; may be nil, and is shared
	Landing  *Landing    // for a Call at which exceptions stop; is shared
	Align    uint64      // for Alloca, a power of two, or 0 if unknown
	Name     string      // for Alloca, the variable; may be empty
	Pos      ir.Position
}

// ExitKind says how a block ends.
type ExitKind uint8

// The ways to leave a block.
const (
	Jump   ExitKind = iota // to Edges[0]
	Branch                 // to Edges[0] if Args[0] is 1, else to Edges[1]
	Switch                 // to Edges[i] if Args[0] equals Cases[i], else to the last edge
	Return                 // Args are the results
	Trap                   // ends the program with Reason
)

// Exit ends a block.
type Exit struct {
	Kind   ExitKind
	Args   []ValueID
	Cases  []uint64 // distinct
	Edges  []Edge
	Reason string
	// Unsupported marks a Trap that stands for code that weft cannot run, rather
	// than for a fault of the program. Its Reason gives the cause and a remedy.
	Unsupported bool
	Loop        *Loop // the source loop that this exit repeats, if the compiler says so
	Pos         ir.Position
}

// Edge passes Args to the parameters of block To, all at once.
type Edge struct {
	To   BlockID
	Args []ValueID
}

// Func finds a function by name.
func (p *Program) Func(name string) (FuncID, bool) {
	for id, f := range p.Funcs {
		if f.Name == name {
			return FuncID(id), true
		}
	}
	return 0, false
}

// Defined reports whether f has a body.
func (f *Func) Defined() bool { return len(f.Blocks) > 0 }

// LaneAccess returns the access of one lane of a function that has Lanes, or nil.
func (f *Func) LaneAccess() *Instr {
	for _, block := range f.Blocks {
		for i := range block.Instrs {
			if block.Instrs[i].Contract == nil {
				continue
			}
			if access, _ := ir.AccessOf(block.Instrs[i].Contract); access.Granularity == ir.PerLane {
				return &block.Instrs[i]
			}
		}
	}
	return nil
}

// NewValue adds v to f.
func (f *Func) NewValue(v Value) ValueID {
	f.Values = append(f.Values, v)
	return ValueID(len(f.Values) - 1)
}

// NewBlock adds an empty block to f.
func (f *Func) NewBlock() BlockID {
	f.Blocks = append(f.Blocks, &Block{})
	return BlockID(len(f.Blocks) - 1)
}
