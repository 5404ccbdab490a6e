package syntax

func (p *parser) parseCall(instr *Instr) {
	instr.Detail = p.slabs.details.New()
	p.parseAttributes()
	signature := p.parseType()
	p.push(p.parseCallee())
	base := len(p.pending)
	p.expect('(')
	for count := 0; p.more(count, ')'); count++ {
		if signature.Variadic && p.body.function.Type.Variadic && count == len(signature.Fields) && p.acceptWord("...") {
			instr.Flags |= ForwardsVariadic
			p.expect(')')
			break
		}
		p.parseArgument(instr.Detail, count)
	}
	if signature.Kind != FunctionType {
		fields := p.types.arguments[:0]
		for _, argument := range p.pending[base:] {
			fields = append(fields, argument.Type)
		}
		p.types.arguments = fields
		signature = p.composite(Type{Kind: FunctionType, Element: signature, Fields: fields})
	}
	instr.Subject = signature
	p.parseAttributes()
	if p.kind == '[' {
		p.skipItem() // operand bundles
	}
	if instr.Opcode == Call {
		return
	}
	p.expectWord("to")
	instr.Detail.Targets = []BlockID{p.parseTargetBlock()}
	if instr.Opcode == Invoke {
		p.expectWord("unwind")
		instr.Detail.Targets = append(instr.Detail.Targets, p.parseTargetBlock())
	} else {
		p.parseTargetList()
	}
}

func (p *parser) parseCallee() Operand {
	if !p.acceptWord("asm") {
		return p.parseValue(p.types.pointer)
	}
	for _, modifier := range []string{"sideeffect", "alignstack", "inteldialect", "unwind"} {
		p.acceptWord(modifier)
	}
	detail := &OperandDetail{Bytes: p.take(stringToken, "assembly text")}
	p.expect(',')
	detail.Constraints = p.take(stringToken, "constraints")
	return Operand{Type: p.types.pointer, Kind: Assembly, Detail: detail}
}

func (p *parser) parseArgument(call *InstrDetail, index int) {
	t := p.parseType()
	if t.Name == "metadata" {
		p.push(Operand{Type: t, Bits: uint64(p.nodeReference())})
		p.skipListItem()
		return
	}
	param := p.parseAttributes()
	if param.ByValue != nil || param.Element != nil || param.SignExtend || param.StackAlignment != 0 {
		if call.Arguments == nil {
			call.Arguments = map[int]Param{}
		}
		call.Arguments[index] = param
	}
	p.push(p.parseValue(t))
}
