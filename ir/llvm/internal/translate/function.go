package translate

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// These bound a program, as one line of text can split into thousands of words.
const (
	maxValues     = 1 << 21
	maxSplitWords = 1 << 24 // in all the operands that have several
)

// translator turns one function into words.
//
// It takes up a block only after an edge to it is emitted. That leaves out
// unreachable blocks, and meets every definition before the uses it dominates.
type translator struct {
	*words.Builder
	linker  *linker
	entity  *entity
	locals  []words.Value // by local index; nil until defined
	entries []ssa.BlockID // by source block; zero until an edge leads there
	queue   []syntax.BlockID
	source  syntax.BlockID // the block being translated
	// lines holds, for each emitted block, where its source block starts.
	lines        []int32
	scratch      scratchBuffer
	hasDebugInfo bool
}

// spare is memory that the translations of all functions use in turn.
type spare struct {
	values      []ssa.Value
	locals      []words.Value
	operands    []words.Value // of the instruction that is being translated
	uses        []int32
	definitions []*ssa.Instr
}

// zeroed returns count zeros in spare memory.
func zeroed[T any](spare *[]T, count int) []T {
	*spare = slices.Grow((*spare)[:0], count)[:count]
	clear(*spare)
	return *spare
}

// unsupported ends the translation of a block at something that weft cannot run.
type unsupported struct{ err *ir.Error }

// trapped ends the translation of a block that already has its exit.
type trapped struct{}

func (l *linker) newTranslator(e *entity, f *ssa.Func) *translator {
	return &translator{Builder: words.NewBuilder(f, &l.memory), linker: l, entity: e}
}

func (t *translator) fail(format string, args ...any) { fail(t.Pos, format, args...) }

func (t *translator) unsupported(remedy, format string, args ...any) {
	panic(unsupported{ir.Errorf(t.Pos, format, args...).WithRemedy("%s", remedy)})
}

// trap ends the program here, and skips the rest of the source block.
func (t *translator) trap(reason string) {
	t.End(ssa.Exit{Kind: ssa.Trap, Reason: reason})
	panic(trapped{})
}

func (l *linker) translateFunction(e *entity) {
	t := l.newTranslator(e, l.program.Funcs[e.address.Bits])
	t.Func.Values = append(slices.Grow(l.spare.values[:0], 2*len(e.Locals)), t.Func.Values...)
	t.locals = zeroed(&l.spare.locals, len(e.Locals))
	t.entries = make([]ssa.BlockID, len(e.Blocks))
	t.lines = make([]int32, 1, len(e.Blocks))
	_, t.hasDebugInfo = e.unit.SourcePosition(e.Place)
	t.bindParams()
	t.queue = make([]syntax.BlockID, 1, len(e.Blocks))
	for i := 0; i < len(t.queue); i++ { //nolint:intrange // the queue grows
		t.translateBlock(t.queue[i])
	}
	l.values += len(t.Func.Values)
	t.allocateScratch()
	l.spare.values, t.Func.Values = t.Func.Values, slices.Clone(t.Func.Values)
	removeUnusedComputation(t.Func, &l.spare)
	sortBlocks(t.Func, t.lines)
}

func (t *translator) bindParams() {
	rest := t.Func.Params
	for i, param := range t.entity.Params {
		value := make(words.Value, len(t.entity.Locals[i].Type.Words))
		for k := range value {
			value[k] = rest[k].Value
		}
		rest = rest[len(value):]
		if param.ByValue != nil {
			size := t.I64(sizeOf(param.ByValue, t.Pos))
			private := t.allocate(size, max(param.Alignment, param.ByValue.Alignment), t.entity.Locals[i].SourceName())
			t.moveMemory(ssa.MemCopy, false, private, t.byValueAddress(value), size)
			value = t.List(private)
		}
		t.locals[i] = value
	}
}

func (t *translator) byValueAddress(value words.Value) ssa.ValueID {
	if len(value) != 1 || t.TypeOf(value[0]) != arith.Ptr {
		t.fail("only a pointer can be passed byval")
	}
	return value[0]
}

func (t *translator) translateBlock(id syntax.BlockID) {
	block := &t.entity.Blocks[id]
	t.source, t.Block = id, t.entries[id]
	defer func() {
		switch cause := recover().(type) {
		case nil, trapped:
		case unsupported:
			cause.err.Pos = ir.Position{}
			t.End(ssa.Exit{Kind: ssa.Trap, Reason: cause.err.Error(), Unsupported: true})
		default:
			panic(cause)
		}
		t.noteNewBlocks(block.Line)
	}()
	t.Pos = t.firstPosition(block)
	for i := range block.Instrs {
		instr := &block.Instrs[i]
		t.locate(instr)
		t.linker.spare.operands = t.linker.spare.operands[:0]
		if t.linker.values+len(t.Func.Values) > maxValues {
			t.fail("the program has more than %d values once they are split into words", maxValues)
		}
		if instr.Opcode >= syntax.Invoke {
			t.terminate(instr)
			if instr.Attachments != nil {
				t.Func.Blocks[t.Block].Exit.Loop = t.linker.hints.loop(t.entity.unit, instr.Attachments.Loop, t.repeatsVectors(instr))
			}
		} else {
			t.translateInstr(instr)
		}
	}
}

func (t *translator) translateInstr(instr *syntax.Instr) {
	block := t.Func.Blocks[t.Block]
	before := len(block.Instrs)
	result := t.instruction(instr)
	t.define(instr, result)
	// An expansion into several blocks goes without hints.
	if block == t.Func.Blocks[t.Block] {
		t.annotate(instr, block.Instrs[before:], result)
	}
}

func (t *translator) noteNewBlocks(line int32) {
	for len(t.lines) < len(t.Func.Blocks) {
		t.lines = append(t.lines, line)
	}
}

// firstPosition returns the position for a block's leading instructions, should
// the optimiser have left them without one.
func (t *translator) firstPosition(block *syntax.Block) ir.Position {
	for i := range block.Instrs {
		if pos, ok := t.entity.unit.SourcePosition(block.Instrs[i].Place); ok {
			return pos
		}
	}
	return t.Func.Pos
}

// locate moves to an instruction's position. In a function with debug
// information, one that has no line of its own shares its neighbour's.
func (t *translator) locate(instr *syntax.Instr) {
	if t.entity.unit.isLibrary {
		return
	}
	module := t.entity.unit.Module
	if pos, ok := module.SourcePosition(instr.Place); ok {
		t.Pos = pos
	} else if !t.hasDebugInfo {
		t.Pos = module.Position(instr.Place)
	} else if synchronizes(instr) {
		// It stands for the accesses of several lines, and reports must not blame another.
		if t.Pos, ok = module.ScopePosition(instr.Place); !ok {
			t.Pos = t.Func.Pos
		}
	}
}

// synchronizes reports whether instr is an atomic access or a fence.
func synchronizes(instr *syntax.Instr) bool {
	if instr.Detail == nil || instr.Detail.Contract == nil {
		return false
	}
	_, plain := instr.Detail.Contract.(ir.Plain)
	return !plain
}

func (t *translator) define(instr *syntax.Instr, value words.Value) {
	hasType := func(id ssa.ValueID, want arith.Type) bool { return t.TypeOf(id) == want }
	if !slices.EqualFunc(value, t.wordsOf(instr.Type), hasType) {
		t.fail("this instruction cannot give a value of type %s", instr.Type)
	}
	if instr.Result != syntax.NoResult {
		t.locals[instr.Result] = value
	}
}

func (t *translator) wordsOf(of *syntax.Type) []arith.Type { return wordsOf(of, t.Pos) }

// value returns the words of an operand.
func (t *translator) value(operand *syntax.Operand) words.Value {
	types := t.wordsOf(operand.Type)
	if len(types) > 1 {
		if t.linker.splitWords += len(types); t.linker.splitWords > maxSplitWords {
			refuse(t.Pos, "keep large values in memory", "the program's wide operands have more than %d words", maxSplitWords)
		}
	}
	switch operand.Kind {
	case syntax.LocalRef:
		value := t.locals[operand.Bits]
		if len(value) != len(types) {
			t.fail("the definition of %%%s does not dominate this use", t.entity.Locals[operand.Bits].Name)
		}
		return value
	case syntax.Word:
		return t.List(t.Const(types[0], operand.Bits))
	case syntax.SymbolRef:
		e := t.entity.referent(int(operand.Bits))
		if e.relative != nil {
			t.unsupported("store pointers in it", "@%s holds 32-bit distances between objects", e.Name)
		}
		address := t.Fixed(t.linker.addressOf(e, t.Pos))
		return t.List(t.Offset(address, e.offset))
	case syntax.Bytes:
		return t.fromBytes(operand.Detail.Bytes, types)
	case syntax.Elements:
		return slices.Concat(t.values(operand.Detail.Elements)...)
	case syntax.Splat:
		return slices.Repeat(t.value(&operand.Detail.Elements[0]), operand.Type.Lanes())
	case syntax.Expression:
		return t.instruction(operand.Detail.Expression)
	default:
		return t.Zero(types)
	}
}

// values returns a list that lasts until the next instruction.
func (t *translator) values(operands []syntax.Operand) []words.Value {
	stack := &t.linker.spare.operands
	start, end := len(*stack), len(*stack)+len(operands)
	*stack = slices.Grow(*stack, len(operands))[:end]
	values := (*stack)[start:end:end]
	for i := range operands {
		values[i] = t.value(&operands[i])
	}
	return values
}

// word returns an operand that the parser has checked to be a pointer or an i1.
func (t *translator) word(operand *syntax.Operand) ssa.ValueID { return t.value(operand)[0] }

func (t *translator) fromBytes(bytes string, types []arith.Type) words.Value {
	value := make(words.Value, len(types))
	for i, wordType := range types {
		var word [8]byte
		bytes = bytes[copy(word[:wordType.Bytes()], bytes):]
		value[i] = t.Const(wordType, binary.LittleEndian.Uint64(word[:]))
	}
	return value
}
