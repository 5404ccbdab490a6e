package core

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/code"
)

// register is a value of a draft.
type register uint32

const (
	zeroRegister    register = iota // always 0; stands for an unused operand or result
	scratchRegister                 // breaks cycles of moves
	firstValueRegister
)

func registerOf(value ssa.ValueID) register { return firstValueRegister + register(value) }

// instruction is a [code.Instr] in a draft's registers.
type instruction struct {
	kind          code.Kind
	operation     arith.Operation
	dst, a, b, c  register
	scale, offset int32
	args, results []register // of an Exit or a Return
	charge        charge     // paid before calls and block exits
	site          *site
	index         int // in its block of the function
}

// eachUse visits the registers that in reads.
func (in *instruction) eachUse(visit func(*register)) {
	visit(&in.a)
	visit(&in.b)
	visit(&in.c)
	for i := range in.args {
		visit(&in.args[i])
	}
}

// eachDefinition visits the registers that in writes.
func (in *instruction) eachDefinition(visit func(*register)) {
	visit(&in.dst)
	for i := range in.results {
		visit(&in.results[i])
	}
}

// draft is a function between selection and layout.
// Until it is coalesced, each register has one definition.
type draft struct {
	params    []register
	blocks    []draftBlock
	registers int
	hasLocals bool
	hasCalls  bool
}

type draftBlock struct {
	source ssa.BlockID // in the function
	params []register
	body   []instruction
	exit   instruction // a branch is taken to edges[0]
	edges  []draftEdge
	// repeats marks the head of a loop, and the entry of a function that may be recursive.
	repeats bool
}

type draftEdge struct {
	to     ssa.BlockID // an index into draft.blocks
	args   []register
	cycles uint64 // that it costs beyond the blocks at its ends
}

func (b *draftBlock) pos() ir.Position {
	if len(b.body) > 0 {
		return b.body[0].site.pos
	}
	return b.exit.site.pos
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
