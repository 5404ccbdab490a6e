package core

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/code"
)

// maxFoldedIndexes keeps selection linear on a long chain of Index instructions.
const maxFoldedIndexes = 4

// selector turns SSA into a draft. It folds an instruction into a user by reading
// that instruction's operands there, which SSA always allows; removeUnused then
// drops the original if nothing else needs it.
type selector struct {
	f           *ssa.Func
	definitions []*ssa.Instr // by ValueID; nil unless a Compute defines the value
	homes       []*ssa.Block // by ValueID; where that Compute is
	interpreted bool
	current     *ssa.Block
	sources     []ssa.ValueID // by ValueID; leads towards the first value with the same bits
}

func (s *selector) selectInstructions() *draft {
	d := &draft{registers: int(firstValueRegister) + len(s.f.Values)}
	for _, param := range s.f.Params {
		d.params = append(d.params, registerOf(param.Value))
	}
	blocks := make([]draftBlock, len(s.f.Blocks))
	for id := range blocks {
		blocks[id] = s.block(ssa.BlockID(id))
		for i := range blocks[id].body {
			kind := blocks[id].body[i].site.instr.Kind
			d.hasLocals, d.hasCalls = d.hasLocals || kind == ssa.Alloca, d.hasCalls || kind == ssa.Call
		}
	}
	d.arrange(blocks)
	return d
}

func newSelector(f *ssa.Func, interpreted bool) *selector {
	s := &selector{
		f:           f,
		interpreted: interpreted,
		definitions: make([]*ssa.Instr, len(f.Values)),
		homes:       make([]*ssa.Block, len(f.Values)),
		sources:     make([]ssa.ValueID, len(f.Values)),
	}
	for id := range s.sources {
		s.sources[id] = ssa.ValueID(id)
	}
	for _, block := range f.Blocks {
		for i := range block.Instrs {
			instr := &block.Instrs[i]
			if keepsWord(instr) {
				s.sources[instr.Results[0]] = instr.Args[0]
			} else if instr.Kind == ssa.Compute {
				s.definitions[instr.Results[0]], s.homes[instr.Results[0]] = instr, block
			}
		}
	}
	return s
}

func (s *selector) source(value ssa.ValueID) ssa.ValueID {
	for s.sources[value] != value {
		s.sources[value] = s.sources[s.sources[value]]
		value = s.sources[value]
	}
	return value
}

func (s *selector) register(value ssa.ValueID) register { return registerOf(s.source(value)) }

func (s *selector) registers(values []ssa.ValueID) []register {
	registers := make([]register, len(values))
	for i, value := range values {
		registers[i] = s.register(value)
	}
	return registers
}

func (s *selector) constant(value ssa.ValueID) (bits uint64, ok bool) {
	found := s.f.Values[s.source(value)]
	return found.Bits, found.Kind == ssa.Constant
}

func (s *selector) position(pos ir.Position) ir.Position {
	if pos == (ir.Position{}) {
		return s.f.Pos
	}
	return pos
}

func (s *selector) block(id ssa.BlockID) draftBlock {
	block := s.f.Blocks[id]
	b := draftBlock{source: id, params: s.registers(block.Params), body: make([]instruction, 0, len(block.Instrs))}
	s.current = block
	for i := range block.Instrs {
		if instr := &block.Instrs[i]; !keepsWord(instr) {
			in := s.instruction(instr)
			in.index = i
			b.body = append(b.body, in)
		}
	}
	b.exit = s.exit(&block.Exit)
	for _, edge := range block.Exit.Edges {
		b.edges = append(b.edges, draftEdge{to: edge.To, args: s.registers(edge.Args)})
	}
	return b
}

func (s *selector) instruction(instr *ssa.Instr) instruction {
	in := instruction{site: &site{pos: s.position(instr.Pos), instr: instr}}
	if isAccess(instr.Kind) {
		in.site.task = makeAccess
	}
	switch instr.Kind {
	case ssa.Compute:
		var operands [3]register
		for i, arg := range instr.Args {
			operands[i] = s.register(arg)
		}
		in.kind, in.operation, in.dst = code.Compute, instr.Operation, s.register(instr.Results[0])
		in.a, in.b, in.c = operands[0], operands[1], operands[2]
	case ssa.Load:
		in.kind, in.operation.Type, in.dst = code.Load, s.f.Values[instr.Results[0]].Type, s.register(instr.Results[0])
		s.foldAddress(&in, instr.Args[0])
	case ssa.Store:
		in.kind, in.operation.Type, in.c = code.Store, s.f.Values[instr.Args[1]].Type, s.register(instr.Args[1])
		s.foldAddress(&in, instr.Args[0])
	case ssa.Call:
		in.kind, in.site.task, in.a = code.Exit, makeCall, s.register(instr.Args[0])
		in.args, in.results = s.registers(instr.Args[1:]), s.registers(instr.Results)
	default:
		in.kind, in.args, in.results = code.Exit, s.registers(instr.Args), s.registers(instr.Results)
	}
	return in
}

// foldAddress sets in's addressing fields to compute address.
func (s *selector) foldAddress(in *instruction, address ssa.ValueID) {
	for range maxFoldedIndexes {
		index := s.definitions[s.source(address)]
		if index == nil || index.Operation.Op != arith.Index || !s.foldIndex(in, index) {
			break
		}
		address = index.Args[0]
	}
	in.a = s.register(address)
}

// foldIndex adds index's displacement to in's address, if there is room for it.
func (s *selector) foldIndex(in *instruction, index *ssa.Instr) bool {
	scale, scaleIsKnown := s.constant(index.Args[2])
	count, countIsKnown := s.constant(index.Args[1])
	switch offset := uint64(in.offset) + count*scale; {
	case scaleIsKnown && countIsKnown && fitsField(offset):
		in.offset = int32(offset)
	case scaleIsKnown && in.b == zeroRegister && fitsField(scale) && s.isNear(index):
		in.b, in.scale = s.register(index.Args[1]), int32(scale)
	default:
		return false
	}
	return true
}

func fitsField(word uint64) bool { return word == uint64(int32(word)) }

// isNear reports whether a computation is in the block at hand. Folding one from further
// away might bring it into a loop, and would keep two registers alive for one. The interpreter minds neither.
func (s *selector) isNear(instr *ssa.Instr) bool {
	return s.interpreted || s.homes[instr.Results[0]] == s.current
}

func (s *selector) exit(exit *ssa.Exit) instruction {
	in := instruction{site: &site{pos: s.position(exit.Pos), exit: exit}}
	switch exit.Kind {
	case ssa.Jump:
		in.kind = code.Jump
	case ssa.Branch:
		in.kind = code.Branch
		s.foldCondition(&in, exit.Args[0])
	case ssa.Switch:
		in.kind, in.a = code.Switch, s.register(exit.Args[0])
	case ssa.Return:
		in.kind, in.site.task, in.args = code.Return, leaveFunction, s.registers(exit.Args)
	case ssa.Trap:
		in.kind, in.site.task = code.Return, trap
	}
	return in
}

// foldCondition makes in a branch that is taken if condition is 1.
func (s *selector) foldCondition(in *instruction, condition ssa.ValueID) {
	compare := s.definitions[s.source(condition)]
	if compare != nil && s.isNear(compare) && (compare.Operation.Op.ComparesIntegers() || compare.Operation.Op.ComparesFloats()) {
		in.operation, in.a, in.b = compare.Operation, s.register(compare.Args[0]), s.register(compare.Args[1])
	} else {
		in.operation, in.a = code.Word(arith.Ne), s.register(condition)
	}
}

// removeUnused drops the computations that cannot fail and that nothing reads.
func (d *draft) removeUnused() {
	uses := make([]int, d.registers)
	count := func(r *register) { uses[*r]++ }
	for id := range d.blocks {
		block := &d.blocks[id]
		for i := range block.body {
			block.body[i].eachUse(count)
		}
		block.eachExitUse(count)
	}
	for id := len(d.blocks) - 1; id >= 0; id-- {
		d.blocks[id].removeUnused(uses)
	}
}

func (b *draftBlock) removeUnused(uses []int) {
	firstKept := len(b.body)
	for i := len(b.body) - 1; i >= 0; i-- {
		in := &b.body[i]
		instr := in.site.instr
		if instr.Kind == ssa.Compute && !instr.Operation.Op.CanFail() && uses[in.dst] == 0 {
			in.eachUse(func(r *register) { uses[*r]-- })
			continue
		}
		firstKept--
		b.body[firstKept] = *in
	}
	b.body = b.body[firstKept:]
}
