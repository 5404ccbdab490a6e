package syntax

import "strings"

// push adds an operand to the list being read.
func (p *parser) push(operand Operand) { p.pending = append(p.pending, operand) }

// popFrom returns the operands pushed since there were base of them.
func (p *parser) popFrom(base int) []Operand {
	operands := p.slabs.operands.Of(p.pending[base:]...)
	p.pending = p.pending[:base]
	return operands
}

// parseOperand reads a type and a value.
func (p *parser) parseOperand() Operand { return p.parseValue(p.parseType()) }

func (p *parser) parseValue(t *Type) Operand {
	switch p.kind {
	case localToken:
		if p.body.function == nil || p.depth > 0 {
			p.failExpecting("a constant")
		}
		index := p.mentionLocal(p.text, t, p.line)
		p.next()
		return Operand{Type: t, Kind: LocalRef, Bits: uint64(index)}
	case globalToken:
		p.requireKind(t, PointerType)
		return Operand{Type: t, Kind: SymbolRef, Bits: uint64(p.mentionSymbol())}
	case wordToken:
		if isDigit(p.text[0]) || p.text[0] == '-' || p.text[0] == '+' || strings.HasPrefix(p.text[1:], "0x") {
			return p.parseNumber(t)
		}
		return p.parseKeywordValue(t)
	default:
		return p.parseElements(t)
	}
}

// requireKind checks that the value that starts at the current token can have type t.
func (p *parser) requireKind(t *Type, kind TypeKind) {
	if t.Kind != kind {
		p.failExpecting("a value of type " + t.String())
	}
}

func (p *parser) parseKeywordValue(t *Type) Operand {
	switch p.text {
	case "zeroinitializer", "undef", "poison", "none":
		p.next()
		return Operand{Type: t}
	case "null":
		p.requireKind(t, PointerType)
		p.next()
		return Operand{Type: t}
	case "true", "false":
		p.requireKind(t, IntegerType)
		if p.take(wordToken, "a truth value") == "false" {
			return Operand{Type: t, Kind: Word}
		}
		return Operand{Type: t, Kind: Word, Bits: 1}
	case "c":
		return p.parseString(t)
	case "splat":
		return p.parseSplat(t)
	case "blockaddress":
		return p.parseBlockAddress(t)
	case "dso_local_equivalent", "no_cfi":
		if p.next(); p.kind != globalToken {
			p.failExpecting("a function")
		}
		return p.parseValue(t)
	default:
		return p.parseExpression(t)
	}
}

func (p *parser) parseString(t *Type) Operand {
	p.next()
	if t.Kind != ArrayType || t.Element.Name != "i8" || t.Length != uint64(len(p.text)) {
		p.failExpecting("a value of type " + t.String())
	}
	return Operand{Type: t, Kind: Bytes, Detail: &OperandDetail{Bytes: p.take(stringToken, "a string")}}
}

func (p *parser) parseSplat(t *Type) Operand {
	p.requireKind(t, VectorType)
	p.next()
	p.expect('(')
	lane := p.parseMember(t.Element)
	p.expect(')')
	return Operand{Type: t, Kind: Splat, Detail: &OperandDetail{Elements: []Operand{lane}}}
}

// parseBlockAddress gives each label a small number as its address, which only
// an indirectbr can use.
func (p *parser) parseBlockAddress(t *Type) Operand {
	p.requireKind(t, PointerType)
	p.next()
	p.expect('(')
	function := p.mentionSymbol()
	p.expect(',')
	label := Label{p.module.Symbols[function].Name, p.take(localToken, "a label")}
	p.expect(')')
	addresses := p.module.LabelAddresses
	if addresses[label] == 0 {
		addresses[label] = uint64(len(addresses)) + 1
	}
	return Operand{Type: t, Kind: Word, Bits: addresses[label]}
}

func (p *parser) parseMember(want *Type) Operand {
	p.descend()
	line := p.line
	member := p.parseOperand()
	if member.Type != want {
		p.failAt(line, "expected a constant of type %s, found one of type %s", want, member.Type)
	}
	p.depth--
	return member
}

// parseElements reads an array, a struct or a vector that lists its members.
func (p *parser) parseElements(t *Type) Operand {
	var closing tokenKind
	switch {
	case t.Kind == ArrayType && p.accept('['):
		closing = ']'
	case t.Kind == VectorType && p.accept('<'):
		closing = '>'
	case t.Kind == StructType && (!t.Packed || p.accept('<')) && p.accept('{'):
		closing = '}'
	default:
		p.failExpecting("a value of type " + t.String())
	}
	base := len(p.pending)
	for i := range t.Members() {
		if i > 0 {
			p.expect(',')
		}
		p.push(p.parseMember(t.Member(i)))
	}
	p.expect(closing)
	if t.Packed {
		p.expect('>')
	}
	return Operand{Type: t, Kind: Elements, Detail: &OperandDetail{Elements: p.popFrom(base)}}
}

func (p *parser) parseExpression(t *Type) Operand {
	form := opcodes[p.text]
	instr := &Instr{Opcode: form.opcode, Op: form.op, Result: NoResult, Place: Place{Line: p.line}}
	if form.opcode == 0 || form.opcode > ShuffleVector || form.opcode == Phi || form.opcode == Freeze {
		p.failExpecting("a value of type " + t.String())
	}
	p.descend()
	p.next()
	instr.Flags, instr.FastMath = p.parseFlags()
	p.parsePredicate(instr)
	p.expect('(')
	if instr.Opcode == GetElementPtr {
		instr.Subject = p.parseType()
		p.expect(',')
	}
	base := len(p.pending)
	for ok := true; ok; ok = p.accept(',') {
		p.acceptWord("inrange")
		p.push(p.parseOperand())
	}
	if instr.converts() {
		p.expectWord("to")
		instr.Type = p.parseType()
	}
	p.expect(')')
	p.depth--
	instr.Operands = p.popFrom(base)
	if p.inferType(instr); instr.Type != t {
		p.failAt(instr.Place.Line, "expected a constant of type %s, found one of type %s", t, instr.Type)
	}
	return Operand{Type: t, Kind: Expression, Detail: &OperandDetail{Expression: instr}}
}
