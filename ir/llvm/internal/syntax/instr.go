package syntax

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/ir/arith"
)

type instrForm struct {
	opcode Opcode
	op     arith.Op
}

var opcodes = map[string]instrForm{
	"add": {IntegerArithmetic, arith.Add}, "sub": {IntegerArithmetic, arith.Sub},
	"mul": {IntegerArithmetic, arith.Mul}, "shl": {IntegerArithmetic, arith.Shl},
	"udiv": {IntegerArithmetic, arith.UDiv}, "sdiv": {IntegerArithmetic, arith.SDiv},
	"urem": {IntegerArithmetic, arith.URem}, "srem": {IntegerArithmetic, arith.SRem},
	"lshr": {IntegerArithmetic, arith.LShr}, "ashr": {IntegerArithmetic, arith.AShr},
	"and": {IntegerArithmetic, arith.And}, "or": {IntegerArithmetic, arith.Or},
	"xor": {IntegerArithmetic, arith.Xor},

	"fadd": {FloatArithmetic, arith.FAdd}, "fsub": {FloatArithmetic, arith.FSub},
	"fmul": {FloatArithmetic, arith.FMul}, "fdiv": {FloatArithmetic, arith.FDiv},
	"frem": {FloatArithmetic, arith.FRem}, "fneg": {FloatArithmetic, arith.FNeg},

	"trunc": {Convert, arith.Trunc}, "zext": {Convert, arith.ZExt}, "sext": {Convert, arith.SExt},
	"fptrunc": {Convert, arith.FPConvert}, "fpext": {Convert, arith.FPConvert},
	"fptoui": {Convert, arith.FPToUI}, "fptosi": {Convert, arith.FPToSI},
	"uitofp": {Convert, arith.UIToFP}, "sitofp": {Convert, arith.SIToFP},
	"bitcast": {Convert, arith.Bitcast}, "addrspacecast": {Convert, arith.Bitcast},
	"ptrtoint": {opcode: PointerToInteger}, "ptrtoaddr": {opcode: PointerToInteger},
	"inttoptr": {opcode: IntegerToPointer},

	"icmp": {opcode: IntegerCompare}, "fcmp": {opcode: FloatCompare},
	"select": {opcode: Select}, "freeze": {opcode: Freeze}, "phi": {opcode: Phi},
	"getelementptr": {opcode: GetElementPtr}, "shufflevector": {opcode: ShuffleVector},
	"extractelement": {opcode: ExtractElement}, "insertelement": {opcode: InsertElement},
	"extractvalue": {opcode: ExtractValue}, "insertvalue": {opcode: InsertValue},
	"alloca": {opcode: Alloca}, "load": {opcode: Load}, "store": {opcode: Store},
	"atomicrmw": {opcode: AtomicRMW}, "cmpxchg": {opcode: CmpXchg}, "fence": {opcode: Fence},
	"va_arg": {opcode: VaArg}, "landingpad": {opcode: LandingPad},
	"call": {opcode: Call}, "invoke": {opcode: Invoke}, "callbr": {opcode: CallBranch},
	"ret": {opcode: Return}, "br": {opcode: Branch}, "switch": {opcode: Switch},
	"indirectbr": {opcode: IndirectBranch}, "resume": {opcode: Resume},
	"unreachable": {opcode: Unreachable},
}

var predicates = [...]map[string]arith.Op{
	IntegerCompare: {
		"eq": arith.Eq, "ne": arith.Ne,
		"ult": arith.ULt, "ule": arith.ULe, "ugt": arith.UGt, "uge": arith.UGe,
		"slt": arith.SLt, "sle": arith.SLe, "sgt": arith.SGt, "sge": arith.SGe,
	},
	FloatCompare: {
		"oeq": arith.FOEq, "one": arith.FONe, "ord": arith.FOrd,
		"olt": arith.FOLt, "ole": arith.FOLe, "ogt": arith.FOGt, "oge": arith.FOGe,
		"ueq": arith.FUEq, "une": arith.FUNe, "uno": arith.FUno,
		"ult": arith.FULt, "ule": arith.FULe, "ugt": arith.FUGt, "uge": arith.FUGe,
	},
}

func (i *Instr) converts() bool {
	return i.Opcode == Convert || i.Opcode == PointerToInteger || i.Opcode == IntegerToPointer
}

func (p *parser) parseInstr(instr *Instr) {
	if p.acceptWord("tail") || p.acceptWord("musttail") || p.acceptWord("notail") {
		if !p.atWord("call") {
			p.failExpecting(`"call"`)
		}
	}
	if p.kind != wordToken {
		p.failExpecting("an instruction")
	}
	form, known := opcodes[p.text]
	if !known {
		p.refuseWord(fmt.Sprintf("unknown instruction %.40q", p.text))
	}
	p.next()
	instr.Opcode, instr.Op = form.opcode, form.op
	instr.Flags, instr.FastMath = p.parseFlags()
	base := len(p.pending)
	p.parseOperands(instr)
	instr.Operands = p.popFrom(base)
	for p.kind == metadataToken || p.accept(',') {
		p.parseInstrAttachment(instr)
	}
	p.inferType(instr)
}

// moreOperands takes a comma, and reports whether anything but metadata follows it.
func (p *parser) moreOperands() bool { return p.accept(',') && p.kind != metadataToken }

func (p *parser) pushOperands() {
	for ok := true; ok; ok = p.moreOperands() {
		p.push(p.parseOperand())
	}
}

func (p *parser) parseOperands(instr *Instr) {
	switch instr.Opcode {
	case IntegerArithmetic, FloatArithmetic, IntegerCompare, FloatCompare:
		p.parsePredicate(instr)
		first := p.parseOperand()
		p.push(first)
		if instr.Op != arith.FNeg {
			p.expect(',')
			p.push(p.parseValue(first.Type))
		}
	case Convert, PointerToInteger, IntegerToPointer:
		p.push(p.parseOperand())
		p.expectWord("to")
		instr.Type = p.parseType()
	case GetElementPtr:
		instr.Subject = p.parseType()
		p.expect(',')
		p.pushOperands()
	case Phi:
		p.parsePhi(instr)
	case ExtractValue, InsertValue:
		p.parseMemberAccess(instr)
	case Alloca:
		p.parseAlloca(instr)
	case Load, Store, AtomicRMW, CmpXchg, Fence:
		p.parseAccess(instr)
	case VaArg:
		p.push(p.parseOperand())
		p.expect(',')
		instr.Type = p.parseType()
	case LandingPad:
		instr.Type = p.parseType()
		if p.acceptWord("cleanup") {
			instr.Flags |= Cleans
		}
		for p.acceptWord("catch") || p.acceptWord("filter") {
			p.push(p.parseOperand())
		}
	case Call, Invoke, CallBranch:
		p.parseCall(instr)
	case Return:
		p.parseReturn()
	case Branch, Switch, IndirectBranch:
		instr.Detail = p.slabs.details.New()
		instr.Detail.Targets = p.parseBranch(instr.Opcode)
	case Unreachable:
	default:
		p.pushOperands()
	}
}

func (p *parser) parsePredicate(instr *Instr) {
	if instr.Opcode != IntegerCompare && instr.Opcode != FloatCompare {
		return
	}
	op, known := predicates[instr.Opcode][p.text]
	switch {
	case known:
		instr.Op = op
	case instr.Opcode == FloatCompare && p.atWord("true"):
		instr.Opcode, instr.Flags = ConstantCompare, AlwaysTrue
	case instr.Opcode == FloatCompare && p.atWord("false"):
		instr.Opcode = ConstantCompare
	default:
		p.failExpecting("a comparison predicate")
	}
	p.take(wordToken, "a comparison predicate")
}

func (p *parser) parsePhi(instr *Instr) {
	type incoming struct {
		value Operand
		from  BlockID
	}
	instr.Type = p.parseType()
	edges := make([]incoming, 0, 4)
	for ok := p.kind == '['; ok; ok = p.moreOperands() {
		p.expect('[')
		value := p.parseValue(instr.Type)
		p.expect(',')
		edges = append(edges, incoming{value, p.parseBlockName()})
		p.expect(']')
	}
	slices.SortStableFunc(edges, func(a, b incoming) int { return cmp.Compare(a.from, b.from) })
	instr.Detail = p.slabs.details.New()
	instr.Detail.Targets = p.slabs.targets.Make(len(edges))
	for i, edge := range edges {
		p.push(edge.value)
		instr.Detail.Targets[i] = edge.from
	}
}

func (p *parser) parseMemberAccess(instr *Instr) {
	p.push(p.parseOperand())
	if instr.Opcode == InsertValue {
		p.expect(',')
		p.push(p.parseOperand())
	}
	instr.Detail = &InstrDetail{}
	for p.moreOperands() {
		instr.Detail.Path = append(instr.Detail.Path, p.unsigned())
	}
}

func (p *parser) parseAlloca(instr *Instr) {
	p.acceptWord("swifterror")
	instr.Subject = p.parseType()
	count := Operand{Type: p.types.i32, Kind: Word, Bits: 1}
	var attributes Param
	for p.moreOperands() {
		if !p.parseAttribute(&attributes) {
			count = p.parseOperand()
		}
	}
	instr.Detail = p.slabs.details.New()
	instr.Detail.Alignment = attributes.Alignment
	p.push(count)
}

func (p *parser) parseReturn() {
	line, t := p.line, p.parseType()
	if want := p.body.function.Type.Element; t != want {
		p.failAt(line, "the function returns %s, not %s", want, t)
	}
	if t != p.types.void {
		p.push(p.parseValue(t))
	}
}

func (p *parser) parseBranch(opcode Opcode) []BlockID {
	if opcode == Branch && p.atWord("label") {
		return p.slabs.targets.Of(p.parseTargetBlock())
	}
	selector := p.parseOperand()
	p.push(selector)
	p.expect(',')
	if opcode == IndirectBranch {
		return p.parseTargetList()
	}
	first := p.parseTargetBlock()
	if opcode == Branch {
		p.expect(',')
		return p.slabs.targets.Of(first, p.parseTargetBlock())
	}
	targets := []BlockID{first}
	p.expect('[')
	for !p.accept(']') {
		p.push(p.parseMember(selector.Type))
		p.expect(',')
		targets = append(targets, p.parseTargetBlock())
	}
	return targets
}

func (p *parser) parseTargetList() []BlockID {
	var targets []BlockID
	p.expect('[')
	for p.more(len(targets), ']') {
		targets = append(targets, p.parseTargetBlock())
	}
	return targets
}
