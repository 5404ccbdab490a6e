package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/code"
)

const (
	// maxSlotsPerCase bounds the entries of a jump table for each case. A sparser switch gets no table.
	maxSlotsPerCase = 16
	// maxComparedCases is how many cases are tested one by one.
	maxComparedCases = 2
	// maxLivenessBits bounds blocks times values. A larger function keeps its values in its frame, as
	// finding machine registers for them would take time and memory in that proportion.
	maxLivenessBits = 1 << 27
)

// layout joins a draft's blocks, in order, into a program.
type layout struct {
	*code.Program
	machine     *Machine
	f           *function
	sites       []*site         // by PC
	temporaries []code.Register // for inlineBulk
	draft       *draft
	body        *body
	registers   []code.Register // by the draft's register; Zero until it is used
	labels      []code.Label    // by block
	current     ssa.BlockID
}

func (m *Machine) layOut(f *function, d *draft) (*body, []*site) {
	words := len(d.params)
	for i := range d.blocks {
		words = max(words, len(d.blocks[i].exit.args))
	}
	l := &layout{Program: code.NewFunction(words), machine: m, f: f, draft: d, body: &body{}}
	l.registers = make([]code.Register, d.registers)
	for range d.blocks {
		l.labels = append(l.labels, l.NewLabel())
	}
	for i, param := range d.params {
		l.Move(l.register(param), code.Argument(i))
	}
	for id := range d.blocks {
		l.block(ssa.BlockID(id))
	}
	l.body.Program = l.Program
	return l.body, l.sites
}

func (l *layout) register(r register) code.Register {
	if r != zeroRegister && l.registers[r] == code.Zero {
		l.registers[r] = l.newRegister(r)
	}
	return l.registers[r]
}

func (l *layout) newRegister(r register) code.Register {
	if r == scratchRegister {
		return l.Variable()
	}
	switch value := l.f.Values[r-firstValueRegister]; {
	case value.Kind == ssa.Local && len(l.draft.blocks)*l.draft.registers > maxLivenessBits:
		return l.Cell()
	case value.Kind == ssa.Local:
		return l.Variable()
	case value.Kind == ssa.GlobalAddress && isPerThread(l.machine.program.Globals[value.Bits]):
		cell := l.Cell()
		l.body.threadLocals = append(l.body.threadLocals, threadLocal{cell, int(value.Bits)})
		return cell
	default:
		return l.Constant(l.machine.resolve(value, l.machine.globals))
	}
}

func (l *layout) list(registers []register) []code.Register {
	list := make([]code.Register, len(registers))
	for i, r := range registers {
		list[i] = l.register(r)
	}
	return list
}

// markUpTo gives a site to each instruction that has none yet.
func (l *layout) markUpTo(pc code.PC, at *site) {
	at.function = l.f
	for len(l.sites) <= int(pc) {
		l.sites = append(l.sites, at)
	}
}

// markStop says what to do when the instruction at pc ends a run.
func (l *layout) markStop(pc code.PC, at *site) {
	l.markUpTo(pc, at)
	at.at, at.in = pc, l.Instrs()[pc]
	if at.in.Kind == code.Exit || at.in.Kind == code.Return {
		at.args, at.results = l.Exchanged(&at.in)
	}
	at.describePlain()
}

func (l *layout) pay(cost charge) {
	if cost != (charge{}) {
		l.Increase(code.Clock, cost.packed())
	}
}

// appendPaying emits a jump or a branch that pays first.
func (l *layout) appendPaying(cost charge, to code.Label, in code.Instr) {
	if in.CanCharge() {
		in.Charge(cost.packed())
	} else {
		l.pay(cost)
	}
	l.AppendTo(to, in)
}

func (l *layout) block(id ssa.BlockID) {
	block := &l.draft.blocks[id]
	l.current = id
	l.Place(l.labels[id])
	if block.repeats {
		l.markStop(l.GuardClock(), &site{task: pauseForCheck, pos: block.pos()})
	}
	for i := range block.body {
		l.instruction(&block.body[i])
	}
	switch exit := &block.exit; exit.kind {
	case code.Jump:
		l.continueAlong(block.edges[0], exit.charge.plus(block.edges[0].cycles))
	case code.Branch:
		l.branch(exit, block.edges[0], block.edges[1])
	case code.Switch:
		l.pay(exit.charge)
		l.multiway(exit, block.edges)
	default:
		l.pay(exit.charge)
		l.leave(exit)
	}
	l.markUpTo(l.Next()-1, block.exit.site)
}

func (l *layout) instruction(in *instruction) {
	switch {
	case in.site.task == makeCall:
		l.call(in)
	case in.kind != code.Exit:
		l.markStop(l.Append(code.Instr{
			Kind: in.kind, Operation: in.operation, Scale: in.scale, Offset: in.offset,
			Dst: l.register(in.dst), A: l.register(in.a), B: l.register(in.b), C: l.register(in.c),
		}), in.site)
	case !l.inlineBulk(in):
		l.markStop(l.Exit(l.list(in.args), l.list(in.results)), in.site)
	}
}

func (l *layout) call(in *instruction) {
	at, instr := in.site, in.site.instr
	if named := l.f.Values[instr.Args[0]]; named.Kind == ssa.FuncAddress {
		at.callee = &l.machine.functions[named.Bits]
	}
	results := l.typesOf(instr.Returned())
	for _, t := range results {
		at.resultMasks = append(at.resultMasks, t.Mask())
	}
	l.pay(in.charge)
	signature := l.machine.signatureOf(l.typesOf(instr.Args[1:]), results)
	l.markStop(l.Call(l.register(in.a), signature, l.list(in.args), l.list(in.results[:len(results)])), at)
	l.receiveLanding(in.results[len(results):])
}

func (l *layout) typesOf(values []ssa.ValueID) []arith.Type {
	types := make([]arith.Type, len(values))
	for i, value := range values {
		types[i] = l.f.Values[value].Type
	}
	return types
}

// leave emits a return or a trap.
func (l *layout) leave(exit *instruction) {
	switch {
	case exit.site.task == trap: // compiled code would take a Return back to the caller
		l.markStop(l.Exit(nil, nil), &site{task: trap, pos: exit.site.pos, exit: exit.site.exit})
	case l.draft.hasLocals:
		l.markStop(l.Exit(nil, nil), &site{task: freeLocals, pos: exit.site.pos})
	}
	l.markStop(l.Return(l.list(exit.args)...), exit.site)
}

func (l *layout) movesOn(edge draftEdge) []move {
	return sequence(l.draft.blocks[edge.to].params, edge.args)
}

func (l *layout) emitMoves(edge draftEdge) {
	for _, m := range l.movesOn(edge) {
		l.Move(l.register(m.to), l.register(m.from))
	}
}

func (l *layout) jumpAlong(edge draftEdge, cost charge) {
	l.emitMoves(edge)
	l.appendPaying(cost, l.labels[edge.to], code.Instr{Kind: code.Jump})
}

// continueAlong is jumpAlong for the last code of a block.
func (l *layout) continueAlong(edge draftEdge, cost charge) {
	if edge.to == l.current+1 {
		l.emitMoves(edge)
		l.pay(cost)
	} else {
		l.jumpAlong(edge, cost)
	}
}

func (l *layout) branch(exit *instruction, taken, other draftEdge) {
	in := code.Instr{Kind: code.Branch, Operation: exit.operation, A: l.register(exit.a), B: l.register(exit.b)}
	if l.gainIfTaken(other) > l.gainIfTaken(taken) {
		taken, other, in.Negated = other, taken, true
	}
	// The branch pays for the edge that it takes, and the code after it makes up the difference.
	if len(l.movesOn(taken)) == 0 {
		l.appendPaying(exit.charge.plus(taken.cycles), l.labels[taken.to], in)
		l.continueAlong(other, charge{cycles: other.cycles - taken.cycles})
		return
	}
	skip := l.NewLabel()
	in.Negated = !in.Negated
	l.appendPaying(exit.charge.plus(other.cycles), skip, in)
	l.jumpAlong(taken, charge{cycles: taken.cycles - other.cycles})
	l.Place(skip)
	l.continueAlong(other, charge{})
}

// gainIfTaken ranks an edge by the jumps that are saved if the branch itself takes it.
// One that goes back closes a loop, and the nearer of two the inner one.
func (l *layout) gainIfTaken(edge draftEdge) int {
	switch {
	case edge.to == l.current+1:
		return 0
	case len(l.movesOn(edge)) > 0:
		return 1
	case edge.to > l.current:
		return 2
	default:
		return 3 + int(edge.to)
	}
}

// switchCase is a value and where it leads.
type switchCase struct {
	value  uint64
	target code.Label
}

// multiway emits a switch, and after it the moves and cycles of those edges that have any.
func (l *layout) multiway(exit *instruction, edges []draftEdge) {
	targets := make([]code.Label, len(edges))
	for i, edge := range edges {
		if targets[i] = l.labels[edge.to]; len(l.movesOn(edge)) > 0 || edge.cycles > 0 {
			targets[i] = l.NewLabel()
		}
	}
	cases := make([]switchCase, len(edges)-1)
	for i := range cases {
		cases[i] = switchCase{exit.site.exit.Cases[i], targets[i]}
	}
	slices.SortFunc(cases, func(a, b switchCase) int { return cmp.Compare(a.value, b.value) })
	l.search(l.register(exit.a), cases, targets[len(cases)])
	for i, edge := range edges {
		if targets[i] != l.labels[edge.to] {
			l.Place(targets[i])
			l.jumpAlong(edge, charge{cycles: edge.cycles})
		}
	}
}

// search halves the sorted cases until they are few or lie close together.
func (l *layout) search(selector code.Register, cases []switchCase, otherwise code.Label) {
	switch count := uint64(len(cases)); {
	case count <= maxComparedCases:
		for _, c := range cases {
			l.BranchIf(code.Word(arith.Eq), selector, l.Constant(c.value), c.target)
		}
		l.Jump(otherwise)
	case cases[count-1].value-cases[0].value < maxSlotsPerCase*count:
		first, slot := cases[0].value, l.register(scratchRegister)
		table := slices.Repeat([]code.Label{otherwise}, int(cases[count-1].value-first)+1)
		for _, c := range cases {
			table[c.value-first] = c.target
		}
		l.Compute(slot, code.Word(arith.Sub), selector, l.Constant(first))
		l.Switch(slot, l.NewTable(table))
		l.Jump(otherwise)
	default:
		upper := l.NewLabel()
		l.BranchIf(code.Word(arith.UGe), selector, l.Constant(cases[count/2].value), upper)
		l.search(selector, cases[:count/2], otherwise)
		l.Place(upper)
		l.search(selector, cases[count/2:], otherwise)
	}
}
