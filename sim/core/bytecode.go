package core

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
)

// register is a word of a frame.
type register uint32

const (
	zeroRegister    register = iota // always 0; stands for an unused operand or result
	scratchRegister                 // breaks cycles of moves
	firstValueRegister
)

func registerOf(value ssa.ValueID) register { return firstValueRegister + register(value) }

type opcode uint8

// Integer opcodes serve every width and both signs through instruction.mask and
// instruction.sign.
const (
	// opGeneral is any SSA instruction but a call, run by [Thread.step].
	opGeneral opcode = iota
	opCall
	opReturn
	opTrap

	// Control. The fused forms first set dst to a + b, then compare it with c.
	opJump
	opBranchEq
	opBranchNe
	opBranchLt
	opBranchLe
	opAddBranchNe
	opAddBranchLt
	opDenseSwitch  // to site.targets[a - offset], or on if there is none
	opSparseSwitch // to the target of a's place in site.cases, or on

	// These use the address a + b×scale + offset. A store writes c.
	opIndex
	opLoad8
	opLoad16
	opLoad32
	opLoad64
	opStore8
	opStore16
	opStore32
	opStore64

	opMove
	opSelect
	opAdd
	opSub
	opMul
	opMulAdd
	opAnd
	opOr
	opXor
	opShl
	opLShr
	opAShr
	opFShl // width in scale, which is a power of two
	opMin
	opMax
	opAbs
	opTrunc
	opSExt
	opUDiv
	opURem
	opSDiv
	opSRem
	opEq
	opNe
	opLt
	opLe

	opAdd32F
	opSub32F
	opMul32F
	opDiv32F
	opLt32F
	opLe32F
	opAdd64F
	opSub64F
	opMul64F
	opDiv64F
	opLt64F
	opLe64F
	opSignedTo32F
	opSignedTo64F
)

// instruction computes dst from a, b and c.
type instruction struct {
	op           opcode
	dst, a, b, c register
	mask         uint64 // the bits of the result's type
	sign         uint64 // the sign bit of the operands, or 0 if they are unsigned
	scale        uint64
	offset       uint64
	charge       charge       // paid by calls and block exits
	next         *instruction // spares the inner loop a bounds check
	taken        *instruction // of a jump or branch
	site         *site
}

// site holds what an instruction needs only outside the inner loop.
type site struct {
	pos           ir.Position
	instr         *ssa.Instr // nil for the instructions of a block exit
	exit          *ssa.Exit  // nil for all others
	args, results []register // of an instruction with too many for dst, a, b and c
	cases         []uint64   // ascending
	targets       []*instruction
	// unpaid is the cycles of the instructions before it in its straight run.
	unpaid uint64
	shared *sim.Site // as strands know it; nil until needed
	// access is what each execution of a plain load or store has in common; nil until needed.
	access *sim.Action
}

// bytecode is a compiled function. Its last instruction never continues to a next.
type bytecode struct {
	instructions []instruction
	params       []register
	points       map[*instruction]*programPoint // nil until needed
}

// eachUse visits the registers that in reads.
func (in *instruction) eachUse(visit func(*register)) {
	visit(&in.a)
	visit(&in.b)
	visit(&in.c)
	for i := range in.site.args {
		visit(&in.site.args[i])
	}
}

// eachDefinition visits the registers that in writes.
func (in *instruction) eachDefinition(visit func(*register)) {
	visit(&in.dst)
	for i := range in.site.results {
		visit(&in.site.results[i])
	}
}

// draft is a function between selection and layout. Until it is coalesced, each
// register has one definition.
type draft struct {
	params    []register
	blocks    []draftBlock
	registers int
}

type draftBlock struct {
	params []register
	body   []instruction
	exit   instruction // a branch is taken to edges[0]
	edges  []draftEdge
}

type draftEdge struct {
	to   ssa.BlockID
	args []register
}

// eachExitUse visits the registers that b reads as it ends.
func (b *draftBlock) eachExitUse(visit func(*register)) {
	b.exit.eachUse(visit)
	for _, edge := range b.edges {
		for i := range edge.args {
			visit(&edge.args[i])
		}
	}
}

func compile(f *ssa.Func, costs Costs) *bytecode {
	d := selectInstructions(f, costs)
	d.removeUnused()
	d.coalesce()
	return layOut(d)
}

func registerCount(f *ssa.Func) int { return int(firstValueRegister) + len(f.Values) }
