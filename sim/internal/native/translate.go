package native

import (
	"maps"
	"slices"

	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

// translator turns a program into machine code, an instruction at a time. What is rare goes
// after all of that: the stubs that leave and enter, and the data.
type translator struct {
	x86.Assembler
	*allocation
	role
	program  *code.Program
	isTarget []bool
	first    x86.Label // of the instructions' labels
	leave    x86.Label

	pc code.PC
	// stops are the instructions that may end the run, each with the label of its stub.
	stops []stop
	// resumes marks the instructions that need an entry even if that takes a stub.
	resumes []bool
	entries []int32
	detours []func()
	pool    map[uint64]x86.Label
	tables  map[code.Table]jumpTable
	// flags is the comparison whose outcome the flags held after the instruction at its pc.
	flags struct {
		pc        code.PC
		condition x86.Condition
	}
	scratch []code.Register
}

type stop struct {
	pc   code.PC
	stub x86.Label
}

type jumpTable struct {
	label   x86.Label
	targets []code.PC
}

// bytesPerInstr is a guess.
const bytesPerInstr = 32

func translate(p *code.Program, as role) translation {
	instrs := p.Instrs()
	t := &translator{
		role: as, program: p, isTarget: findTargets(p),
		resumes: make([]bool, len(instrs)+1), entries: make([]int32, len(instrs)),
		pool: map[uint64]x86.Label{}, tables: map[code.Table]jumpTable{},
	}
	t.Reserve(bytesPerInstr * len(instrs))
	t.allocation = allocate(p, t.isTarget)
	t.first, t.leave, t.flags.pc, t.resumes[0] = t.NewLabels(len(instrs)), t.NewLabel(), code.Open-1, true
	t.reload(t.globals)
	if t.usesLanes {
		t.prepareLanes()
	}
	t.EmitOne(x86.JumpThrough, x86.In(x86.RAX))
	for pc := range instrs {
		t.pc = code.PC(pc)
		t.Place(t.labelOf(t.pc))
		if !t.hasResidents(t.pc) {
			t.entries[pc] = t.Here()
		}
		t.instruction(&instrs[pc])
	}
	t.stubs()
	t.data()
	bytes, absolutes := t.Finish()
	return translation{bytes: bytes, absolutes: absolutes, entries: t.entries}
}

func findTargets(p *code.Program) []bool {
	instrs := p.Instrs()
	isTarget, seen := make([]bool, len(instrs)), map[code.Table]bool{}
	for pc := range instrs {
		switch in := &instrs[pc]; {
		case in.Branches() && in.Target != code.Open:
			isTarget[in.Target] = true
		case in.HasTable() && !seen[in.TableID()]:
			seen[in.TableID()] = true
			for _, target := range p.Table(in) {
				isTarget[target] = true
			}
		}
	}
	return isTarget
}

func (t *translator) instruction(in *code.Instr) {
	switch in.Kind {
	case code.Compute:
		t.compute(in)
	case code.Later:
		t.later(in)
	case code.Load, code.Store:
		t.access(in)
	case code.Time:
		t.time(in)
	case code.Get:
		t.loadFrom(in, t.element(in))
	case code.Put:
		t.storeTo(in, t.element(in))
	case code.Update:
		t.update(in)
	case code.Drain, code.Probe:
		t.lanes(in)
	case code.Jump:
		t.charge(in)
		if in.Target != t.pc+1 {
			t.Jump(t.target(in))
		}
	case code.Branch:
		t.charge(in)
		t.JumpIf(negatedIf(in.Negated, t.condition(in)), t.target(in))
	case code.Claim:
		t.claim(in)
	case code.Switch:
		t.switchOn(in)
	case code.Aim:
		t.Emit(x86.Lea.Wide(), x86.RAX, x86.AtLabel(t.labelOf(in.Target)))
		t.write(in.Dst, x86.RAX)
	case code.Dispatch:
		t.EmitOne(x86.JumpThrough, t.source(in.A, x86.RAX))
	case code.Exit, code.Return:
		t.exit(in)
	}
}

func negatedIf(negated bool, c x86.Condition) x86.Condition {
	if negated {
		return c.Not()
	}
	return c
}

func (t *translator) labelOf(pc code.PC) x86.Label { return t.first + x86.Label(pc) }

func (t *translator) target(in *code.Instr) x86.Label {
	if in.Target == code.Open {
		return t.stopHere()
	}
	if in.Target <= t.pc {
		t.resumes[in.Target] = true // so that a loop which the interpreter has begun can go on here
	}
	return t.labelOf(in.Target)
}

// stopHere returns a label that ends the run at this instruction, which must have written nothing yet.
func (t *translator) stopHere() x86.Label {
	if len(t.stops) == 0 || t.stops[len(t.stops)-1].pc != t.pc {
		t.stops = append(t.stops, stop{t.pc, t.NewLabel()})
	}
	t.resumes[t.pc+1] = true
	return t.stops[len(t.stops)-1].stub
}

func (t *translator) stopIf(c x86.Condition) { t.JumpIf(c, t.stopHere()) }

// leaveToGo leaves this instruction to [code.Program.Finish].
func (t *translator) leaveToGo() { t.Jump(t.stopHere()) }

func (t *translator) leaveAt(pc code.PC) {
	t.scratch = t.residents(t.scratch[:0], pc)
	t.spill(t.scratch)
	t.Set(x86.RAX, uint64(pc))
	t.Jump(t.leave)
}

func (t *translator) switchOn(in *code.Instr) {
	table, found := t.tables[in.TableID()]
	if !found {
		table = jumpTable{label: t.NewLabel(), targets: t.program.Table(in)}
		t.tables[in.TableID()] = table
	}
	index, missing := t.read(in.A, x86.RAX), t.NewLabel()
	t.withImmediate(x86.Cmp, 8, x86.In(index), int32(len(table.targets)))
	t.JumpIf(x86.AboveOrEqual, missing)
	t.Emit(x86.Lea.Wide(), x86.RCX, x86.AtLabel(table.label))
	t.EmitOne(x86.JumpThrough, x86.Indexed(x86.RCX, index, 8, 0))
	t.Place(missing)
}

func (t *translator) stubs() {
	for _, detour := range t.detours {
		detour()
	}
	for _, s := range t.stops {
		t.Place(s.stub)
		t.leaveAt(s.pc)
	}
	for pc := range code.PC(len(t.entries)) {
		if t.resumes[pc] && t.entries[pc] == 0 {
			t.entries[pc], t.scratch = t.Here(), t.residents(t.scratch[:0], pc)
			t.reload(t.scratch)
			t.Jump(t.labelOf(pc))
		}
	}
	t.Place(t.leave)
	t.spill(t.globals)
	t.publishFrame()
	if t.usesLanes {
		t.ZeroUpper() // or Go's own floating point would be slow
	}
	t.Return()
}

func (t *translator) data() {
	t.AlignData()
	for _, id := range slices.Sorted(maps.Keys(t.tables)) {
		t.Place(t.tables[id].label)
		for _, target := range t.tables[id].targets {
			t.AddressOf(t.labelOf(target))
		}
	}
	for _, word := range slices.Sorted(maps.Keys(t.pool)) {
		t.Place(t.pool[word])
		t.Word(word)
	}
	t.Word(0) // an instruction on vectors reads sixteen bytes
}
