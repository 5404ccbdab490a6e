package syntax

import (
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm/internal/slab"
)

type parser struct {
	lexer
	module     *Module
	types      typeTable
	layout     dataLayout
	tripleLine int32
	symbols    map[string]int
	body       bodyScope
	depth      int       // of nested types and constants
	pending    []Operand // operands of the constructs now being read, as a stack
	slabs      slabs
	// toDevice says that the type just read points into [deviceSpace]. All pointers
	// have one Type, which therefore cannot say so.
	toDevice bool
}

// slabs is the memory that the tree is made of.
type slabs struct {
	operands    slab.Slab[Operand]
	instrs      slab.Slab[Instr]
	details     slab.Slab[InstrDetail]
	attachments slab.Slab[Attachments]
	targets     slab.Slab[BlockID]
	blocks      slab.Slab[Block]
	locals      slab.Slab[Local]
	items       slab.Slab[Item]
}

// Parse reads a module. Its errors are of type *ir.Error and carry the given name.
func Parse(name string, text []byte) (module *Module, err error) {
	if len(text) > MaxTextBytes {
		return nil, ir.Errorf(ir.Position{File: name}, "the file is larger than %d MiB", MaxTextBytes>>20).
			WithRemedy("split it into several files")
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			module, err = nil, cause.err
		default:
			panic(cause)
		}
	}()
	p := newParser(name, strings.TrimPrefix(string(text), "\uFEFF"))
	for p.next(); p.kind != endOfFile; {
		p.parseEntity()
	}
	p.completeSymbols()
	p.layOutTypes()
	return p.module, nil
}

// completeSymbols deals with the names that the text only uses.
func (p *parser) completeSymbols() {
	for _, symbol := range p.module.Symbols {
		switch {
		case symbol.Kind != 0:
		case strings.HasPrefix(symbol.Name, "llvm."):
			// An intrinsic needs no declaration, and only its calls' types count.
			symbol.Kind, symbol.Type = Function, p.composite(Type{Kind: FunctionType, Element: p.types.void})
		default:
			p.failAt(symbol.Place.Line, "@%s is neither defined nor declared", symbol.Name)
		}
	}
}

func newParser(name, source string) *parser {
	p := &parser{
		lexer:   lexer{file: name, source: source, line: 1},
		module:  &Module{Name: name, LabelAddresses: map[Label]uint64{}, tuples: map[Node][]Item{}, files: make([]sourceFile, 1)},
		types:   typeTable{primitives: map[string]*Type{}, named: map[string]*Type{}, composites: map[string]*Type{}},
		layout:  naturalLayout(),
		symbols: map[string]int{},
	}
	p.makeRoom()
	p.types.void, p.types.pointer = p.primitive("void"), p.primitive("ptr")
	p.types.truth, p.types.i32 = p.primitive("i1"), p.primitive("i32")
	return p
}

// makeRoom sizes the tree by how lines begin. That is exact for what compilers write, and harmless otherwise.
func (p *parser) makeRoom() {
	var instrs, results, nodes int
	for line := range strings.Lines(p.source) {
		switch {
		case len(line) < len("  br"):
		case line[0] == '!':
			nodes++
		case line[0] == ' ' && line[2] == '%':
			instrs, results = instrs+1, results+1
		case line[0] == ' ' && line[2] != ' ':
			instrs++
		}
	}
	p.module.debug.dense = make([]debugNode, nodes+1)
	p.slabs.instrs.Expect(instrs)
	p.slabs.locals.Expect(results)
}

// descend enters a nested construct; the caller decrements depth on leaving it.
func (p *parser) descend() {
	p.depth++
	if p.depth > MaxNesting {
		p.fail("types or constants are nested more than %d deep", MaxNesting)
	}
}

func (p *parser) parseEntity() {
	switch {
	case p.kind == metadataToken:
		p.parseMetadataDefinition()
	case p.kind == globalToken:
		p.parseGlobal()
	case p.kind == localToken:
		p.parseTypeDefinition()
	case p.atWord("define") || p.atWord("declare"):
		p.parseFunction()
	case p.acceptWord("attributes"):
		p.take(hashToken, "an attribute group")
		p.expect('=')
		p.skipItem()
	case p.accept(comdatToken):
		p.expect('=')
		p.expectWord("comdat")
		if !slices.ContainsFunc([]string{"any", "exactmatch", "samesize", "nodeduplicate"}, p.acceptWord) {
			p.failExpecting("a selection kind")
		}
	case p.atUseListOrder():
		p.skipUseListOrder()
	case p.acceptWord("target"):
		p.parseTarget()
	case p.acceptWord("source_filename"):
		p.expect('=')
		p.take(stringToken, "a file name")
	case p.acceptWord("module"):
		// Whatever the assembly defines stays undefined, and is reported if it is used.
		p.expectWord("asm")
		p.take(stringToken, "assembly text")
	case p.accept('^'):
		// An entry of a ThinLTO summary.
		p.unsigned()
		p.expect('=')
		p.take(labelToken, "a summary entry")
		p.skipItem()
	default:
		p.failExpecting("a definition or declaration of LLVM text")
	}
}

func (p *parser) atUseListOrder() bool {
	return p.atWord("uselistorder") || p.atWord("uselistorder_bb")
}

// skipUseListOrder passes a directive, which ends with a comma and a list in braces.
func (p *parser) skipUseListOrder() {
	for !p.accept(',') || p.kind != '{' {
		p.skipItem()
	}
	p.skipItem()
}

func (p *parser) parseTarget() {
	isTriple := p.acceptWord("triple")
	if !isTriple {
		p.expectWord("datalayout")
	}
	p.expect('=')
	if isTriple {
		p.module.Triple, p.tripleLine = p.text, p.line
	} else if p.kind == stringToken {
		p.setDataLayout(p.text)
	}
	p.take(stringToken, "a string")
}

// mentionSymbol takes a global name and returns its index.
func (p *parser) mentionSymbol() int {
	line := p.line
	name := p.take(globalToken, "a global name")
	index, known := p.symbols[name]
	if !known {
		index = len(p.module.Symbols)
		p.symbols[name] = index
		// A leading \01 only asks LLVM not to decorate the name.
		name = strings.Clone(strings.TrimPrefix(name, "\x01"))
		p.module.Symbols = append(p.module.Symbols, &Symbol{Name: name, Place: Place{Line: line}})
	}
	return index
}

func (p *parser) defineSymbol(kind SymbolKind) *Symbol {
	line := p.line
	index := p.mentionSymbol()
	symbol := p.module.Symbols[index]
	if symbol.Kind != 0 {
		p.failAt(line, "@%s already appears on line %d", symbol.Name, symbol.Place.Line)
	}
	symbol.Kind, symbol.Place.Line = kind, line
	return symbol
}

var linkages = map[string]Linkage{
	"external": External, "private": Internal, "internal": Internal,
	"weak": Weak, "weak_odr": Weak, "linkonce": Weak, "linkonce_odr": Weak,
	"common": Common, "available_externally": AvailableExternally,
	"extern_weak": ExternWeak, "appending": Appending,
}

func (p *parser) parseLinkage() (linkage Linkage, stated bool) {
	linkage, stated = linkages[p.text]
	if !stated || !p.accept(wordToken) {
		return External, false
	}
	return linkage, true
}

// parseGlobal reads a variable or an alias.
func (p *parser) parseGlobal() {
	symbol := p.defineSymbol(Variable)
	p.expect('=')
	linkage, stated := p.parseLinkage()
	symbol.Linkage = linkage
	symbol.Defined = !stated || (linkage != External && linkage != ExternWeak)
	p.parseAttributes()
	if p.acceptWord("thread_local") {
		symbol.ThreadLocal = true
		p.skipArguments()
		p.parseAttributes()
	}
	switch {
	case p.acceptWord("alias"):
		symbol.Kind, symbol.Defined, symbol.Type = Alias, true, p.parseType()
		p.expect(',')
		symbol.Value = p.parseAliasTarget()
	default:
		if symbol.ReadOnly = p.acceptWord("constant"); !symbol.ReadOnly {
			p.expectWord("global")
		}
		symbol.Type = p.parseType()
		if symbol.Defined {
			symbol.Value = p.parseValue(symbol.Type)
		}
	}
	p.parseGlobalProperties(symbol)
}

func (p *parser) parseAliasTarget() Operand {
	if p.kind == wordToken && opcodes[p.text].opcode != 0 {
		// LLVM leaves out the type before an expression here.
		return p.parseValue(p.types.pointer)
	}
	target := p.parseOperand()
	if target.Type != p.types.pointer {
		p.fail("an alias must name an address, not %s", target.Type)
	}
	return target
}

func (p *parser) parseGlobalProperties(symbol *Symbol) {
	for p.accept(',') {
		switch {
		case p.kind == metadataToken:
			p.parseAttachment(&symbol.Place)
		case p.acceptWord("section"):
			symbol.Section = p.take(stringToken, "a section name")
		case p.acceptWord("align"):
			symbol.Alignment = p.parseAlignment()
		case !p.parseAttribute(&Param{}):
			p.failExpecting("a property of a global")
		}
	}
	p.parseAttributes()
}
