package tick

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// firing is one path through the code of a slot. Each branch goes on with a copy. Nothing
// changes before the path is settled, so a slot that fails has not fired.
type firing struct {
	*generator
	slot  *wheel.Slot
	first bool
	// replays says that it is part of a replay, which knows the timing already.
	replays bool
	taking  wheel.OperandSet
	in      translate.Latches
	count   code.Register // a copy of its counter of firings
	places  []place

	word, flag code.Register
	late       code.Register // what caches add to its latency; Zero if the code does not ask them
	given      wheel.Outcome
	loopsOn    bool // it leaves the slot in a loop
}

// place is an index that has been worked out for rings of one size.
type place struct {
	counter, index code.Register
	size           uint64
}

// body writes the code of a slot that its PE has picked.
func (g *generator) body(s *wheel.Slot) {
	g.Place(g.bodies[s.Unit])
	g.pick(s)
	f := firing{generator: g, slot: s, first: !s.Loops, in: g.Fixed(s)}
	f.count = g.apply(arith.Copy, of(g.firings, s))
	if s.Loops {
		starting := f
		starting.first = true
		g.BranchUnless(code.Word(arith.And), f.count, g.Constant(loopingBit), g.coldLabel(starting.execute))
	}
	f.execute()
}

// pick drops the other slots of the PE, and finds the next slot.
func (g *generator) pick(s *wheel.Slot) {
	own, end := g.gauges[s.Unit].last.word(), g.endOfPE(s)
	if end.word() == own {
		g.dropBefore(g.ready, end)
		g.lookAhead(own)
	} else if end%lanesPerWord != 0 {
		g.dropBefore(g.pending+code.Register(end.word()), end)
	}
}

// endOfPE returns the lane after those of the PE of s.
func (g *generator) endOfPE(s *wheel.Slot) lane {
	rivals := g.wheel.PEOf(s)
	return g.gauges[rivals[len(rivals)-1].Unit].last + 1
}

// dropBefore uses no wide constant, which would have to be loaded.
func (g *generator) dropBefore(word code.Register, l lane) {
	if bit := uint64(l % lanesPerWord); bit < laneBits {
		g.Compute(word, code.Word(arith.And), word, g.Constant(-l.bit()))
	} else {
		g.Compute(word, code.Word(arith.Shl), g.apply(arith.LShr, word, g.Constant(bit)), g.Constant(bit))
	}
}

// rarelyIf branches to cold code if a word compares so with zero.
func (g *generator) rarelyIf(op arith.Op, word code.Register, write func()) {
	g.BranchIf(code.Word(op), word, code.Zero, g.coldLabel(write))
}

func (g *generator) coldLabel(write func()) code.Label {
	label := g.NewLabel()
	g.cold = append(g.cold, func() {
		g.Place(label)
		write()
	})
	return label
}

func (f firing) execute() {
	s := f.slot
	intake := s.First
	if !f.first {
		intake = s.Later
		for _, latch := range s.Kept {
			f.in[latch] = f.cells[s.Unit].latches[latch]
		}
	}
	switch {
	case s.Kind == fabric.Mux:
		f.take(intake.Selector)
		f.rarelyIf(arith.Eq, f.in[fabric.A], func() { f.pass(intake.Operands, fabric.B) })
		f.pass(intake.Selected, fabric.C)
	case s.Kind == fabric.Lead:
		f.take(intake.Operands)
		f.givePhase()
	case (s.Kind == fabric.Carry || s.Kind == fabric.Invariant) && !f.first:
		f.repeat(intake)
	case s.Kind == fabric.Carry || s.Kind == fabric.Invariant:
		f.pass(intake.Operands, fabric.A)
	default:
		f.take(intake.Operands)
		f.work()
	}
}

// take reads the tokens of some more operands.
func (f *firing) take(operands wheel.OperandSet) {
	c := &f.cells[f.slot.Unit]
	for ed := range f.slot.EdgesOf(operands &^ f.taking) {
		if ring := c.from[ed.Operand]; ring != nil {
			f.in[ed.Operand] = f.get(f.placeIn(ring, c.taken[ed.Operand]))
		}
	}
	f.taking |= operands
}

func (f *firing) placeIn(r *ring, counter code.Register) code.Element {
	for _, p := range f.places {
		if p.counter == counter && p.size == r.size {
			return code.WordAt(r.words, p.index)
		}
	}
	count := counter
	if counter == of(f.firings, f.slot) {
		count = f.count
	}
	index := f.apply(arith.And, count, f.Constant(r.indexMask()))
	f.places = append([]place{{counter, index, r.size}}, f.places...) // the other branch keeps the old list
	return code.WordAt(r.words, index)
}

// pass is a firing that gives one of its operands.
func (f firing) pass(operands wheel.OperandSet, given int) {
	f.take(operands)
	f.word, f.given, f.loopsOn = f.in[given], wheel.GivesFalse, f.slot.Loops
	f.settle()
}

// repeat is a later firing of a Carry or an Invariant.
func (f firing) repeat(intake wheel.Intake) {
	f.take(1 << fabric.Gate)
	ending := f
	ending.taking = intake.Operands
	f.rarelyIf(arith.Eq, f.in[fabric.Gate], ending.settle)
	if f.slot.Kind == fabric.Invariant {
		f.pass(intake.Operands, fabric.A)
	} else {
		f.pass(intake.Operands|intake.Selected, fabric.B)
	}
}

// givePhase is a firing of a Lead, which changes its state on a zero.
func (f firing) givePhase() {
	taken, changing := f.in[fabric.B], f
	if f.first {
		taken, changing.word = f.in[fabric.A], translate.One
	}
	changing.given, changing.loopsOn = wheel.GivesFalse, f.first
	f.rarelyIf(arith.Eq, taken, changing.settle)
	f.word, f.given, f.loopsOn = translate.One, wheel.GivesFalse, !f.first
	f.settle()
}

// work is a firing of any other slot, whose operands have been read.
func (f firing) work() {
	s, flag := f.slot, f.in[fabric.Gate]
	switch {
	case s.Kind == fabric.Stream:
		if f.word = f.in[wheel.Counter]; f.first {
			f.word = f.in[fabric.A]
		}
		f.AppendTo(f.coldLabel(f.giving(false).settle), code.Instr{
			Kind: code.Branch, Operation: s.Operation, A: f.word, B: f.in[fabric.B], Negated: true,
		})
		f.giving(true).settle()
		return
	case s.Kind == fabric.Trap || s.Kind == fabric.Result:
		f.mayStopAt(f.Append(translate.Call(s, code.Address{Base: f.in[fabric.A]}, &f.in)))
		f.settle()
		return
	case s.UsesBanks || s.Calls():
		f.access()
		if s.Kind == fabric.CmpXchg {
			flag = f.success
		}
	case s.Kind == fabric.Compute && s.Computes() && translate.PassesA(s):
		f.word = f.in[fabric.A]
	case s.Kind == fabric.Compute && s.Computes():
		f.word = f.evaluate(s.Operation, f.in[:s.Operation.Op.Arity()]...)
		f.mayStopAt(f.Next() - 1)
	}
	f.giveWith(flag)
}

func (f firing) giving(flag bool) firing {
	f.given, f.flag, f.loopsOn = wheel.Gives(flag), code.Register(arith.Bool(flag)), flag && f.slot.Loops
	return f
}

// giveWith branches on a flag only if it decides where tokens go, or what the slot does next.
func (f firing) giveWith(flag code.Register) {
	s, decides := f.slot, f.slot.Loops
	for i := range s.Outputs {
		decides = decides || s.Outputs[i].Carries != givesAnything
	}
	switch {
	case flag == code.Zero:
		f.giving(false).settle()
	case decides:
		f.rarelyIf(arith.Eq, flag, f.giving(false).settle)
		f.giving(true).settle()
	default:
		f = f.giving(false)
		f.flag = f.apply(arith.Ne, flag, code.Zero)
		f.settle()
	}
}

func (f *firing) access() {
	s, scratch := f.slot, f.Variable()
	address, product := f.Address(s, &f.in, scratch)
	if address.Index == scratch {
		f.Append(product)
	}
	update, updates := s.Source.Instruction.Contract.(ir.Update)
	updates = updates && f.wheel.Port == nil
	if !s.Calls() || updates || mayLead(f.wheel, s) {
		address = f.resolve(address)
		if s.Timing != nil {
			f.late = f.Variable()
		}
	}
	if f.wheel.Port == nil && s.Source.Instruction.UsesBanks() {
		f.claim(address, f.refuse)
	}
	switch {
	case updates:
		f.update(address, update.Kind)
		f.time(address)
	case mayLead(f.wheel, s):
		f.lead(address)
	case s.Calls():
		f.call(address)
		f.rarelyIf(arith.Ne, f.refused, f.refuse)
		f.word = f.value
	default:
		f.word = f.Variable()
		f.transfer(address)
		f.time(address)
	}
	if s.Kind == fabric.Store {
		f.word = code.Zero
	}
}

// resolve works out an address that is needed twice.
func (f *firing) resolve(address code.Address) code.Address {
	at := address.Base
	if address.Index != code.Zero && address.Scale != 0 {
		at = f.apply(arith.Index, at, address.Index, f.Constant(uint64(address.Scale)))
	}
	if address.Offset != 0 {
		at = f.apply(arith.Add, at, f.Constant(uint64(address.Offset)))
	}
	return code.Address{Base: at}
}

func (f *firing) claim(address code.Address, writeRefusal func()) {
	claim := address.Access(code.Claim, f.slot.Source.Instruction.Access)
	claim.Dst, claim.C = f.granted, f.granted
	f.AppendTo(f.coldLabel(writeRefusal), claim)
}

// transfer is a load into f.word, or a store.
func (f *firing) transfer(address code.Address) {
	if of := f.slot.Source.Instruction.Access; f.slot.Kind == fabric.Load {
		load := translate.Load(f.slot, address)
		load.Dst = f.word
		f.mayStopAt(f.Append(load))
	} else {
		f.mayStopAt(f.Store(of, address, f.in[fabric.C]))
	}
}

func (f *firing) update(address code.Address, kind ir.RMWKind) {
	op, _ := kind.Op()
	of := f.slot.Source.Instruction.Access
	f.word = f.Variable()
	f.mayStopAt(f.Load(f.word, of, address))
	f.mayStopAt(f.Store(of, address, f.evaluate(arith.Operation{Op: op, Type: of}, f.word, f.in[fabric.C])))
}

func (f *firing) call(address code.Address) {
	f.Move(f.gate, f.in[fabric.Gate])
	f.mayStopAt(f.Append(translate.Call(f.slot, address, &f.in)))
}

func (f *firing) mayStopAt(pc code.PC) { f.slotAt[pc] = f.slot }

func (f firing) refuse() {
	f.Increase(of(f.refusals, f.slot), 1)
	f.notePath(course{refused: true})
	f.goOn()
}

func (f *firing) goOn() {
	switch own, end := f.gauges[f.slot.Unit].last.word(), f.endOfPE(f.slot).word(); {
	case f.replays:
		f.Dispatch(f.nextBody, f.replayTable)
	case end == own:
		f.Dispatch(f.next, f.targets)
	default:
		f.Jump(f.words[end])
	}
}
