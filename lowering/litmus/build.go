package litmus

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

const wordAlignment = 4

// builder writes one thread's function. Registers are stack slots, which lowering
// turns into values.
type builder struct {
	*reader
	module    *llir.Module
	scope     *metadata.DISubprogram
	index     int
	params    map[string]*llir.Global
	registers map[string]value.Value
	function  *llir.Func
	entry     *llir.Block
	block     *llir.Block
	depth     int
}

func word(n int32) *constant.Int { return constant.NewInt(types.I32, int64(n)) }

func (r *reader) build(filename string, threads []*thread) *llir.Module {
	module := llir.NewModule()
	module.SourceFilename = filename
	source := &metadata.DIFile{Filename: filename}
	defineMetadata(module, source)
	globals := map[string]*llir.Global{}
	for _, location := range r.test.Locations {
		globals[location.Name] = module.NewGlobalDef(location.Name, word(location.Initial))
		globals[location.Name].Align = wordAlignment
	}
	for index, t := range threads {
		b := &builder{
			reader: r, module: module, index: index,
			scope:  &metadata.DISubprogram{Name: t.Name, File: source, Line: int64(t.Pos.Line), Distinct: true},
			params: map[string]*llir.Global{}, registers: map[string]value.Value{},
		}
		for _, p := range t.Params {
			b.params[p.Name] = globals[p.Name]
		}
		b.buildThread(t)
	}
	return module
}

func defineMetadata(module *llir.Module, node metadata.Definition) {
	node.SetID(int64(len(module.MetadataDefs)))
	module.MetadataDefs = append(module.MetadataDefs, node)
}

// at returns the debug information for an instruction.
func (b *builder) at(pos lexer.Position) llir.Metadata {
	location := &metadata.DILocation{Line: int64(pos.Line), Column: int64(pos.Column), Scope: b.scope}
	defineMetadata(b.module, location)
	return llir.Metadata{{Name: "dbg", Node: location}}
}

func (b *builder) buildThread(t *thread) {
	observed := b.test.Threads[b.index].Registers
	results := types.NewStruct(slices.Repeat([]types.Type{types.I32}, len(observed))...)
	defineMetadata(b.module, b.scope)
	b.function = b.module.NewFunc(t.Name, results)
	b.function.Metadata = llir.Metadata{{Name: "dbg", Node: b.scope}}
	b.entry, b.block = b.newBlock(), b.newBlock()
	b.entry.NewBr(b.block)
	for _, s := range t.Body {
		b.statement(s)
	}
	var returned value.Value = constant.NewZeroInitializer(results)
	for i, name := range observed {
		returned = b.block.NewInsertValue(returned, b.load(b.register(name, t.Pos), t.Pos), uint64(i))
	}
	b.block.NewRet(returned)
}

func (b *builder) newBlock() *llir.Block { return b.function.NewBlock("") }

// register returns a register's slot. Registers last for the whole thread.
func (b *builder) register(name string, pos lexer.Position) value.Value {
	if b.params[name] != nil {
		b.fail(pos, "%s is a pointer, and registers hold only integers; write *%[1]s for what it points to", name)
	}
	if b.registers[name] == nil {
		b.registers[name] = b.entry.NewAlloca(types.I32)
		b.entry.NewStore(word(b.initial[variable{b.index, name}]), b.registers[name])
	}
	return b.registers[name]
}

func (b *builder) load(pointer value.Value, pos lexer.Position) *llir.InstLoad {
	load := b.block.NewLoad(types.I32, pointer)
	load.Align, load.Metadata = wordAlignment, b.at(pos)
	return load
}

func (b *builder) store(stored, pointer value.Value, pos lexer.Position) *llir.InstStore {
	store := b.block.NewStore(stored, pointer)
	store.Align, store.Metadata = wordAlignment, b.at(pos)
	return store
}

// enter counts a level of nesting, and is false past the limit.
func (b *builder) enter(pos lexer.Position) bool {
	if b.depth++; b.depth > maxNesting {
		b.fail(pos, "the code nests deeper than the limit of %d", maxNesting)
	}
	return b.depth <= maxNesting
}

func (b *builder) leave() { b.depth-- }

func (b *builder) statement(s *statement) {
	if s == nil {
		return
	}
	defer b.leave()
	if !b.enter(s.Pos) {
		return
	}
	switch {
	case s.If != nil:
		test := b.isTrue(b.expression(s.If.Test))
		b.branch(test, s.Pos, func() { b.statement(s.If.Body) }, func() { b.statement(s.Else) })
	case s.While != nil:
		b.loop(s.While, s.Pos)
	case s.Declaration != nil:
		b.declare(s.Declaration)
	case s.Expression != nil:
		b.expression(s.Expression)
	default:
		for _, inner := range s.Block {
			b.statement(inner)
		}
	}
}

func (b *builder) declare(d *declaration) {
	b.checkType(d.Type)
	for _, r := range d.Registers {
		if r.Pointer {
			b.fail(r.Pos, "%s is a pointer, and registers hold only integers", r.Name)
		}
		if r.Value != nil {
			b.store(b.expression(r.Value), b.register(r.Name, r.Pos), r.Pos)
		}
	}
}

func (b *builder) isTrue(v value.Value) value.Value { return b.block.NewICmp(enum.IPredNE, v, word(0)) }

func (b *builder) branch(test value.Value, pos lexer.Position, ifTrue, ifFalse func()) {
	yes, no, after := b.newBlock(), b.newBlock(), b.newBlock()
	b.block.NewCondBr(test, yes, no).Metadata = b.at(pos)
	b.block = yes
	ifTrue()
	b.block.NewBr(after)
	b.block = no
	ifFalse()
	b.block.NewBr(after)
	b.block = after
}

func (b *builder) loop(g *guarded, pos lexer.Position) {
	head, body, after := b.newBlock(), b.newBlock(), b.newBlock()
	b.block.NewBr(head)
	b.block = head
	test := b.isTrue(b.expression(g.Test))
	b.block.NewCondBr(test, body, after).Metadata = b.at(pos)
	b.block = body
	b.statement(g.Body)
	b.block.NewBr(head).Metadata = b.at(pos)
	b.block = after
}
