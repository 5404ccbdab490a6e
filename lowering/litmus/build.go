package litmus

import (
	"maps"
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
	module  *llir.Module
	scope   *metadata.DISubprogram
	index   int
	globals map[string]*llir.Global
	params  map[string]int // the numbers of their objects
	// read has the first place where each register is read, and defined those that are declared or written.
	read      map[string]lexer.Position
	defined   map[string]bool
	loop      *jumps // of the innermost one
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
			scope:   &metadata.DISubprogram{Name: t.Name, File: source, Line: int64(t.Pos.Line), Distinct: true},
			globals: globals, params: map[string]int{}, registers: map[string]value.Value{},
			read: map[string]lexer.Position{}, defined: map[string]bool{},
		}
		for _, p := range t.Params {
			b.params[p.Name] = r.test.objectNumber(p.Name)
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
		returned = b.block.NewInsertValue(returned, b.readRegister(name, b.mentions[variable{b.index, name}]), uint64(i))
	}
	b.block.NewRet(returned)
	b.refuseUnknownRegisters()
}

func (b *builder) refuseUnknownRegisters() {
	known := slices.Concat(slices.Sorted(maps.Keys(b.defined)), slices.Sorted(maps.Keys(b.params)))
	for _, name := range slices.Sorted(maps.Keys(b.read)) {
		if _, initialised := b.initial[variable{b.index, name}]; !initialised && !b.defined[name] {
			b.refuseName(b.read[name], "register of "+b.scope.Name, name, known)
		}
	}
}

func (b *builder) readRegister(name string, pos lexer.Position) value.Value {
	if _, known := b.read[name]; !known {
		b.read[name] = pos
	}
	return b.load(b.register(name, pos), pos)
}

func (b *builder) newBlock() *llir.Block { return b.function.NewBlock("") }

// register returns a register's slot. Registers last for the whole thread.
func (b *builder) register(name string, pos lexer.Position) value.Value {
	if _, isParam := b.params[name]; isParam {
		b.fail(pos, "%s is a parameter and no register; write *%[1]s for what it points to", name)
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
		b.repeat(&counted{Test: s.While.Test, Body: s.While.Body}, true, s.Pos)
	case s.Do != nil:
		b.repeat(&counted{Test: s.Do.Test, Body: s.Do.Body}, false, s.Pos)
	case s.For != nil:
		b.statement(s.For.First)
		b.repeat(s.For, true, s.Pos)
	case s.Jump != "":
		b.jump(s)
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
		b.defined[r.Name] = true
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

// jumps is where break and continue go.
type jumps struct{ after, next *llir.Block }

func (b *builder) repeat(loop *counted, testsFirst bool, pos lexer.Position) {
	head, body, outer := b.newBlock(), b.newBlock(), b.loop
	own := &jumps{after: b.newBlock(), next: b.newBlock()}
	if testsFirst {
		b.block.NewBr(head)
	} else {
		b.block.NewBr(body)
	}
	if b.block = head; loop.Test == nil {
		head.NewBr(body).Metadata = b.at(pos)
	} else {
		test := b.isTrue(b.expression(loop.Test))
		b.block.NewCondBr(test, body, own.after).Metadata = b.at(pos)
	}
	b.block, b.loop = body, own
	b.statement(loop.Body)
	b.block.NewBr(own.next)
	b.block, b.loop = own.next, outer
	for _, step := range loop.Steps {
		b.expression(step)
	}
	b.block.NewBr(head).Metadata = b.at(pos)
	b.block = own.after
}

func (b *builder) jump(s *statement) {
	switch {
	case b.loop == nil:
		b.fail(s.Pos, "%s is outside any loop", s.Jump)
	case s.Jump == "break":
		b.block.NewBr(b.loop.after)
	default:
		b.block.NewBr(b.loop.next)
	}
	b.block = b.newBlock()
}
