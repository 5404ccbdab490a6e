package syntax

import (
	"strconv"
	"strings"
)

// bodyScope holds the names of the function being read.
type bodyScope struct {
	function               *Symbol
	localNames, blockNames nameTable
	locals                 []Local
	nextNumber             int // for the next value or block that has no name
}

func (s *bodyScope) begin(function *Symbol) {
	s.function, s.locals, s.nextNumber = function, nil, 0
	s.localNames.reset()
	s.blockNames.reset()
}

func (p *parser) parseFunction() {
	defined := p.take(wordToken, "define or declare") == "define"
	for p.kind == metadataToken {
		p.parseAttachment(&Place{})
	}
	linkage, _ := p.parseLinkage()
	p.parseAttributes()
	result := p.parseType()
	function := p.defineSymbol(Function)
	function.Linkage, function.Defined = linkage, defined

	p.body.begin(function)
	p.parseParams(function, result)
	p.parseAttributes()
	for p.acceptWord("personality") || p.acceptWord("prefix") || p.acceptWord("prologue") {
		p.parseOperand()
	}
	if defined {
		for p.kind == metadataToken {
			p.parseAttachment(&function.Place)
		}
		p.parseBody(function)
	}
	p.body.function = nil
}

func (p *parser) parseParams(function *Symbol, result *Type) {
	signature := Type{Kind: FunctionType, Element: result}
	p.expect('(')
	for p.more(len(signature.Fields), ')') {
		if p.acceptWord("...") {
			signature.Variadic = true
			p.expect(')')
			break
		}
		t := p.parseType()
		signature.Fields = append(signature.Fields, t)
		function.Params = append(function.Params, p.parseAttributes())
		name := ""
		if p.kind == localToken {
			name = p.take(localToken, "a name")
		}
		p.defineLocal(name, t, p.line)
	}
	function.Type = p.composite(signature)
}

// number returns the name of a value or block that is being defined, which is
// the next number if the text gives none.
func (s *bodyScope) number(name string) string {
	if name == "" {
		name = strconv.Itoa(s.nextNumber)
	}
	if isDigit(name[0]) {
		if number, err := strconv.Atoi(name); err == nil {
			s.nextNumber = number + 1
		}
	}
	return name
}

func (p *parser) mentionLocal(name string, t *Type, line int32) int32 {
	index, isNew := p.body.localNames.intern(name)
	if isNew {
		p.body.locals = p.slabs.locals.Extend(p.body.locals)
		p.body.locals[index] = Local{Name: name, Type: t, line: line}
	} else if local := &p.body.locals[index]; local.Type != t {
		p.failAt(line, "%%%s has type %s here but %s on line %d", name, t, local.Type, local.line)
	}
	return index
}

func (p *parser) defineLocal(name string, t *Type, line int32) int32 {
	index := p.mentionLocal(p.body.number(name), t, line)
	local := &p.body.locals[index]
	if local.defined {
		p.failAt(line, "%%%s is defined twice", local.Name)
	}
	local.defined = true
	return index
}

// SourceName returns the name of l, or nothing if it only has a number.
func (l *Local) SourceName() string {
	if isDigit(l.Name[0]) {
		return ""
	}
	return strings.Clone(l.Name)
}

func (p *parser) mentionBlock(name string) BlockID {
	id, isNew := p.body.blockNames.intern(name)
	if isNew {
		function := p.body.function
		function.Blocks = p.slabs.blocks.Extend(function.Blocks)
		function.Blocks[id] = Block{Name: name, Line: p.line}
	}
	return BlockID(id)
}

func (p *parser) parseBlockName() BlockID {
	if p.kind != localToken {
		p.failExpecting("a label")
	}
	id := p.mentionBlock(p.text)
	p.next()
	return id
}

// parseTargetBlock reads "label %name".
func (p *parser) parseTargetBlock() BlockID {
	p.expectWord("label")
	line := p.line
	id := p.parseBlockName()
	if id == 0 {
		p.failAt(line, "a branch cannot lead to the entry block")
	}
	return id
}

func (p *parser) parseBody(function *Symbol) {
	p.expect('{')
	for ok := true; ok; ok = !p.accept('}') {
		p.parseBlock(function)
		for p.atUseListOrder() {
			p.skipUseListOrder()
		}
	}
	function.Locals = p.body.locals
	for _, local := range function.Locals {
		if !local.defined {
			p.failAt(local.line, "%%%s is not defined", local.Name)
		}
	}
	for _, block := range function.Blocks {
		if block.Instrs == nil {
			p.failAt(block.Line, "label %%%s is not defined", block.Name)
		}
	}
}

func (p *parser) parseBlock(function *Symbol) {
	name, line := "", p.line
	if p.kind == labelToken {
		name = p.take(labelToken, "a label")
	}
	id := p.mentionBlock(p.body.number(name))
	if function.Blocks[id].Instrs != nil {
		p.failAt(line, "label %%%s is defined twice", function.Blocks[id].Name)
	}
	var instrs []Instr
	phis := 0
	for len(instrs) == 0 || instrs[len(instrs)-1].Opcode < Invoke {
		instrs = p.slabs.instrs.Extend(instrs)
		instr := &instrs[len(instrs)-1]
		p.parseStatement(instr)
		if instr.Opcode == Phi {
			if phis++; phis != len(instrs) || id == 0 {
				p.failAt(instr.Place.Line, "a phi must come first in a block other than the entry")
			}
		}
	}
	block := &function.Blocks[id]
	block.Line, block.Phis, block.Instrs = line, instrs[:phis], instrs[phis:]
}

// parseStatement reads an instruction with its result's name.
func (p *parser) parseStatement(instr *Instr) {
	for p.kind == hashToken && strings.HasPrefix(p.text, "dbg_") {
		p.next()
		p.skipArguments()
	}
	instr.Result, instr.Place.Line = NoResult, p.line
	name := ""
	if p.kind == localToken {
		name = p.take(localToken, "a name")
		p.expect('=')
	}
	p.parseInstr(instr)
	if instr.Type != p.types.void {
		instr.Result = p.defineLocal(name, instr.Type, instr.Place.Line)
	} else if name != "" {
		p.failAt(instr.Place.Line, "%%%s names an instruction that has no result", name)
	}
}
