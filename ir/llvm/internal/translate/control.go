package translate

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/ssa"
)

func (t *translator) terminate(instr *syntax.Instr) {
	switch instr.Opcode {
	case syntax.Return:
		t.End(ssa.Exit{Kind: ssa.Return, Args: slices.Concat(t.values(instr.Operands)...)})
	case syntax.Branch:
		if len(instr.Operands) == 0 {
			t.Jump(t.edges(instr.Detail.Targets)[0])
			return
		}
		condition := t.List(t.word(&instr.Operands[0]))
		t.End(ssa.Exit{Kind: ssa.Branch, Args: condition, Edges: t.edges(instr.Detail.Targets)})
	case syntax.Switch:
		t.switchOn(instr)
	case syntax.IndirectBranch:
		t.branchIndirectly(instr)
	case syntax.Invoke:
		t.invoke(instr)
	case syntax.CallBranch:
		t.unsupported("write it in C", "asm goto is not supported")
	case syntax.Resume:
		t.resume()
	default:
		t.trap("reached code that the compiler took to be unreachable")
	}
}

// edges returns edges from the current source block. It evaluates all their
// arguments first, so that an unsupported one queues no block.
func (t *translator) edges(targets []syntax.BlockID) []ssa.Edge {
	edges := make([]ssa.Edge, len(targets))
	for i, target := range targets {
		edges[i].Args = t.phiArguments(&t.entity.Blocks[target])
	}
	for i, target := range targets {
		edges[i].To = t.reach(target)
	}
	return edges
}

func (t *translator) phiArguments(target *syntax.Block) []ssa.ValueID {
	var args []ssa.ValueID
	for i := range target.Phis {
		phi := &target.Phis[i]
		index, found := slices.BinarySearch(phi.Detail.Targets, t.source)
		if !found {
			fail(t.entity.unit.Position(phi.Place), "this phi has no value for block %%%s", t.entity.Blocks[t.source].Name)
		}
		args = append(args, t.value(&phi.Operands[index])...)
	}
	return args
}

// reach returns the block where a source block starts, and queues it if it is new.
func (t *translator) reach(id syntax.BlockID) ssa.BlockID {
	if t.entries[id] != 0 {
		return t.entries[id]
	}
	source := &t.entity.Blocks[id]
	t.noteNewBlocks(t.entity.Blocks[t.source].Line)
	t.entries[id] = t.Func.NewBlock()
	t.noteNewBlocks(source.Line)
	t.queue = append(t.queue, id)
	block := t.Func.Blocks[t.entries[id]]
	for i := range source.Phis {
		phi := &source.Phis[i]
		t.locals[phi.Result] = t.Locals(t.wordsOf(phi.Type)...)
		block.Params = append(block.Params, t.locals[phi.Result]...)
	}
	if isLandingPad(source) {
		block.Params = append(block.Params, t.Locals(arith.Ptr, arith.I32)...)
	}
	return t.entries[id]
}

func (t *translator) switchOn(instr *syntax.Instr) {
	values := t.values(instr.Operands)
	selector, cases := values[0], values[1:]
	exit := ssa.Exit{Kind: ssa.Switch, Args: t.List(selector[0])}
	if len(selector) > 1 {
		// A wide selector becomes the number of its case.
		number := t.I64(uint64(len(cases)))
		for i, value := range cases {
			number = t.Op(arith.Select, t.Compare(arith.Eq, selector, value), t.I64(uint64(i)), number)
			cases[i] = t.List(t.I64(uint64(i)))
		}
		exit.Args[0] = number
	}
	for _, value := range cases {
		exit.Cases = append(exit.Cases, t.constant(value[0], "a switch case"))
	}
	edges := t.edges(instr.Detail.Targets)
	if len(cases) == 0 {
		t.Jump(edges[0])
		return
	}
	exit.Edges = slices.Concat(edges[1:], edges[:1])
	t.End(exit)
}

func (t *translator) constant(id ssa.ValueID, what string) uint64 {
	bits, known := t.Known(id)
	if !known {
		t.fail("%s must be a constant", what)
	}
	return bits
}

// branchIndirectly switches on the numbers that stand for the labels' addresses.
func (t *translator) branchIndirectly(instr *syntax.Instr) {
	address := t.Convert(arith.Bitcast, t.word(&instr.Operands[0]), arith.I64)
	exit := ssa.Exit{Kind: ssa.Switch, Args: t.List(address)}
	var targets []syntax.BlockID
	for _, target := range slices.Compact(slices.Sorted(slices.Values(instr.Detail.Targets))) {
		label := syntax.Label{Function: t.entity.Name, Block: t.entity.Blocks[target].Name}
		if number := t.entity.unit.LabelAddresses[label]; number != 0 {
			exit.Cases, targets = append(exit.Cases, number), append(targets, target)
		}
	}
	exit.Edges = t.edges(targets)
	stray := t.Func.NewBlock()
	exit.Edges = append(exit.Edges, ssa.Edge{To: stray})
	t.End(exit)
	t.Block = stray
	t.trap("a computed goto leads to no label of this function")
}
