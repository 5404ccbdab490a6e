package translate

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// Clang expands va_arg inline, into code that reads saved registers until they run
// out and the stack after that. So a caller lays its variadic arguments out in a
// buffer as that code expects them, and passes a va_list for them, which va_start copies.
//
// On x86-64, clang chooses the form of each argument by the registers that are left,
// so they must be used as on the real machine. On AArch64 it does not, and the list
// starts with the registers used up.

const slotBytes = 8

// vaListLayout describes a target's va_list.
type vaListLayout struct {
	size, cursor uint64
	stack        uint64 // where the arguments that no register holds start in the buffer
}

var vaListLayouts = [...]vaListLayout{
	ssa.VaListSysV:    {size: 24, cursor: 8, stack: savedRegisters + savedBytes},
	ssa.VaListAAPCS:   {size: 32, cursor: 0, stack: 32},
	ssa.VaListPointer: {size: 8, cursor: 0, stack: 0},
}

const (
	aapcsCounters  = 24 // in its va_list: two I32, which are zero when no register is left
	savedField     = 16 // in x86-64's va_list: the address of the saved registers
	savedRegisters = 32 // in the buffer
	savedBytes     = 6*8 + 8*16
)

// bank is one kind of x86-64's argument registers.
type bank struct {
	counter    uint64 // the I32 in a va_list that holds the offset of the next one
	start, end uint64 // among the saved registers
}

var (
	integerBank = bank{counter: 0, start: 0, end: 6 * 8}
	vectorBank  = bank{counter: 4, start: 6 * 8, end: savedBytes}
)

// registersFor returns the registers that a scalar or a vector takes if they are
// free, as a number of bytes in a bank. That is zero if it always goes on the stack.
func (t *translator) registersFor(of *syntax.Type, named bool) (bank, uint64) {
	const vectorBytes = 16
	if of.Lanes() == 1 {
		of = of.Lane()
	}
	switch {
	case t.linker.program.VaList != ssa.VaListSysV || isLongDouble(of):
		return bank{}, 0
	case of.Kind == syntax.IntegerType || of.Kind == syntax.PointerType:
		return integerBank, slotBytes * uint64(len(of.Words))
	case of.Size <= vectorBytes || named:
		return vectorBank, vectorBytes
	default:
		return bank{}, 0
	}
}

// partsOf returns the values that travel on their own when one of a type is passed.
func (t *translator) partsOf(of *syntax.Type) []*syntax.Type {
	if len(t.wordsOf(of)) == 0 {
		return nil
	}
	if t.linker.program.VaList != ssa.VaListSysV || (of.Kind != syntax.StructType && of.Kind != syntax.ArrayType) {
		return []*syntax.Type{of}
	}
	var parts []*syntax.Type
	for i := range of.Members() {
		parts = append(parts, t.partsOf(of.Member(i))...)
	}
	return parts
}

// appleSystem matches the rest of a triple, which may leave the vendor unknown.
var appleSystem = regexp.MustCompile(`\b(apple|darwin|macos|ios)`)

// slottedArchitecture matches the triples whose va_arg reads arguments as they are packed here.
var slottedArchitecture = regexp.MustCompile(`^($|x86_64|amd64|aarch64|arm64|riscv64)`)

func vaListForm(triple string) ssa.VaListForm {
	architecture, system, _ := strings.Cut(triple, "-")
	switch {
	case strings.Contains(system, "windows") || strings.Contains(system, "uefi"):
		return ssa.VaListPointer
	case architecture == "x86_64" || architecture == "x86_64h" || architecture == "amd64":
		return ssa.VaListSysV
	case (architecture == "aarch64" || architecture == "arm64") && !appleSystem.MatchString(system):
		return ssa.VaListAAPCS
	default:
		return ssa.VaListPointer
	}
}

// commonVaList returns the form on which all modules that name a target agree.
func commonVaList(modules []*syntax.Module) ssa.VaListForm {
	var first *syntax.Module
	for _, module := range modules {
		switch {
		case module.Triple == "":
		case first == nil:
			first = module
		case vaListForm(module.Triple) != vaListForm(first.Triple):
			refuse(ir.Position{File: module.Name}, "compile every file for one target",
				"its target %s does not match %s of %s", module.Triple, first.Triple, first.Name)
		}
	}
	if first == nil {
		return ssa.VaListSysV
	}
	return vaListForm(first.Triple)
}

// libraryVariadics holds the fixed parameters of the C library's variadic functions.
// A real machine passes the rest alike whatever the declaration says; here they must be packed.
var libraryVariadics = map[string][]arith.Type{
	"printf": {arith.Ptr}, "fprintf": {arith.Ptr, arith.Ptr}, "dprintf": {arith.I32, arith.Ptr},
	"sprintf": {arith.Ptr, arith.Ptr}, "asprintf": {arith.Ptr, arith.Ptr}, "snprintf": {arith.Ptr, arith.I64, arith.Ptr},
	"scanf": {arith.Ptr}, "fscanf": {arith.Ptr, arith.Ptr}, "sscanf": {arith.Ptr, arith.Ptr},
	"warn": {arith.Ptr}, "warnx": {arith.Ptr}, "err": {arith.I32, arith.Ptr}, "errx": {arith.I32, arith.Ptr},
	"open": {arith.Ptr, arith.I32},
}

// packer gives the arguments of one call their places in the buffer.
type packer struct {
	*translator
	buffer ssa.ValueID
	used   map[bank]uint64 // bytes
	stack  uint64          // the offset of its next free slot
}

// packVariadic stores a call's arguments from the first on, and returns a va_list for them.
func (t *translator) packVariadic(call *syntax.Instr, first int) ssa.ValueID {
	if call.Flags&syntax.ForwardsVariadic != 0 {
		return t.ownVariadic()
	}
	layout, arguments := t.vaListLayout(), call.Operands[1:]
	p := packer{translator: t, buffer: t.reserveScratch(layout.size), used: map[bank]uint64{}, stack: layout.stack}
	for i, named := range arguments[:first] {
		if call.Detail.Arguments[i].ByValue == nil {
			for _, part := range t.partsOf(named.Type) {
				p.takeRegisters(part, true)
			}
		}
	}
	p.writeList()
	for i := first; i < len(arguments); i++ {
		p.pack(&arguments[i], call.Detail.Arguments[i])
	}
	if callee := t.entity.unit.entityIn(&call.Operands[0]); callee == nil || callee.Defined {
		// va_arg may copy a struct's padding from a register that holds nothing. The
		// C library never does, so a tight buffer can show it that an argument is missing.
		t.reserveScratch(layout.stack)
	}
	return p.buffer
}

func (p *packer) writeList() {
	set := func(field uint64, word ssa.ValueID) { p.storeWord(p.Offset(p.buffer, field), word, ir.Plain{}) }
	switch p.linker.program.VaList {
	case ssa.VaListSysV:
		for _, b := range []bank{integerBank, vectorBank} {
			set(b.counter, p.Const(arith.I32, b.start+p.used[b]))
		}
		set(savedField, p.Offset(p.buffer, savedRegisters))
	case ssa.VaListAAPCS:
		set(aapcsCounters, p.I64(0))
	case ssa.VaListPointer:
		return
	}
	set(p.vaListLayout().cursor, p.Offset(p.buffer, p.stack))
}

func (p *packer) pack(argument *syntax.Operand, param syntax.Param) {
	value := p.value(argument)
	if param.ByValue != nil {
		size := sizeOf(param.ByValue, p.Pos)
		offset := p.takeStack(size, cmp.Or(param.Alignment, param.ByValue.Alignment))
		p.moveMemory(ssa.MemCopy, false, p.Offset(p.buffer, offset), p.byValueAddress(value), p.I64(size))
		return
	}
	for _, of := range p.partsOf(argument.Type) {
		offset, ok := p.takeRegisters(of, false)
		if !ok {
			offset = p.takeStack(of.Size, cmp.Or(param.StackAlignment, variadicAlignment(of)))
		}
		if of.Kind == syntax.IntegerType && of.Bits < 64 {
			p.storeWord(p.Offset(p.buffer, offset), p.toI64(value, words.Signedness(param.SignExtend)), ir.Plain{})
		} else {
			p.store(p.buffer, offset, of, value[:len(of.Words)], ir.Plain{})
		}
		value = value[len(of.Words):]
	}
}

// takeRegisters returns an offset in the buffer, if the whole value fits the free registers.
func (p *packer) takeRegisters(of *syntax.Type, named bool) (offset uint64, ok bool) {
	b, size := p.registersFor(of, named)
	if size == 0 || b.start+p.used[b]+size > b.end {
		return 0, false
	}
	offset = savedRegisters + b.start + p.used[b]
	p.used[b] += size
	p.reserveScratch(offset + size)
	return offset, true
}

func (p *packer) takeStack(size, alignment uint64) (offset uint64) {
	if alignment > slotBytes && p.linker.program.VaList == ssa.VaListPointer {
		// These targets differ on whether padding comes first.
		p.unsupported("pass it by address", "for this target, a variadic argument cannot be aligned to %d bytes", alignment)
	}
	offset = syntax.AlignUp(p.stack, max(alignment, slotBytes))
	p.stack = offset + syntax.AlignUp(size, slotBytes)
	p.reserveScratch(p.stack)
	return offset
}

// variadicAlignment differs from the data layout for i128, which C aligns to 16
// bytes although the layout of older x86-64 targets says 8.
func variadicAlignment(of *syntax.Type) uint64 {
	if of.Kind == syntax.IntegerType && of.Bits == 128 {
		return 16
	}
	return of.Alignment
}

func (t *translator) vaListLayout() *vaListLayout { return &vaListLayouts[t.linker.program.VaList] }

func (t *translator) startVariadic(list ssa.ValueID) {
	if !t.Func.Variadic {
		t.fail("va_start in a function that is not variadic")
	}
	if triple := t.entity.unit.Triple; !slottedArchitecture.MatchString(triple) {
		t.unsupported("compile for x86-64 or AArch64", "variadic functions are not supported for the target %s", triple)
	}
	if t.linker.program.VaList == ssa.VaListPointer {
		t.storeWord(list, t.ownVariadic(), ir.Plain{})
	} else {
		t.copyVaList(list, t.ownVariadic())
	}
}

func (t *translator) copyVaList(to, from ssa.ValueID) {
	t.moveMemory(ssa.MemCopy, false, to, from, t.I64(t.vaListLayout().size))
}

// ownVariadic returns the va_list that the function was given.
func (t *translator) ownVariadic() ssa.ValueID { return t.Func.Params[len(t.Func.Params)-1].Value }

// nextVariadic translates the va_arg instruction.
func (t *translator) nextVariadic(list ssa.ValueID, of *syntax.Type) words.Value {
	var value words.Value
	for _, part := range t.partsOf(of) {
		value = append(value, t.load(t.nextAddress(list, part), part, ir.Plain{})...)
	}
	return value
}

func (t *translator) nextAddress(list ssa.ValueID, of *syntax.Type) ssa.ValueID {
	b, size := t.registersFor(of, false)
	if size == 0 {
		return t.nextOnStack(list, of)
	}
	counter := t.Offset(list, b.counter)
	offset := t.loadWord(counter, arith.I32, ir.Plain{})
	after := t.OpConst(arith.Add, offset, size)
	spilled := t.OpConst(arith.UGt, after, b.end)
	t.storeWord(counter, t.Op(arith.Select, spilled, offset, after), ir.Plain{})
	saved := t.loadWord(t.Offset(list, savedField), arith.Ptr, ir.Plain{})
	register := t.Op(arith.Index, saved, t.Convert(arith.ZExt, offset, arith.I64), t.I64(1))
	return t.If(spilled, func() words.Value { return t.List(t.nextOnStack(list, of)) }, t.List(register))[0]
}

func (t *translator) nextOnStack(list ssa.ValueID, of *syntax.Type) ssa.ValueID {
	field := t.Offset(list, t.vaListLayout().cursor)
	cursor := t.loadWord(field, arith.Ptr, ir.Plain{})
	if alignment := variadicAlignment(of); alignment > slotBytes {
		cursor = t.maskPointer(t.Offset(cursor, alignment-1), t.I64(-alignment))
	}
	t.storeWord(field, t.Offset(cursor, syntax.AlignUp(of.Size, slotBytes)), ir.Plain{})
	return cursor
}

// maskPointer clears bits of an address by moving it, which keeps its provenance.
func (t *translator) maskPointer(address, mask ssa.ValueID) ssa.ValueID {
	bits := t.Convert(arith.Bitcast, address, arith.I64)
	return t.Op(arith.Index, address, t.Op(arith.Sub, t.Op(arith.And, bits, mask), bits), t.I64(1))
}
