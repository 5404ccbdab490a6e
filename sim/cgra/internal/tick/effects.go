package tick

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// change is a number to add to an element of the row delay cycles ahead or, if delay is 0, of the state.
type change struct {
	delay  int
	to     code.Element
	amount uint32
}

// changes gathers those of a firing, so that each place is changed once.
type changes []change

func (list *changes) add(delay int, to code.Element, amount uint32) {
	for i, c := range *list {
		if c.delay == delay && c.to == to {
			(*list)[i].amount += amount
			return
		}
	}
	*list = append(*list, change{delay, to, amount})
}

// settle writes the effects of a firing whose path is known. They are nearly all constants.
func (f firing) settle() {
	s := f.slot
	counters := f.sendWords()
	f.keepLatches()
	if !f.replays {
		f.applyChanges(f.listChanges())
		f.Compute(f.retiring, code.Word(arith.Or), f.retiring, f.Constant(1<<s.Latency))
	}
	if f.late != code.Zero {
		f.sendLate()
	}
	for _, counter := range counters {
		step := int64(countStep)
		if counter == of(f.firings, s) && f.first == f.loopsOn {
			step += loopingBit * (2*int64(arith.Bool(f.loopsOn)) - 1)
		}
		f.Increase(counter, step)
	}
	if f.first == f.loopsOn {
		f.changeState()
	}
	for _, selecting := range f.selecting() {
		f.heedSelector(selecting)
	}
	if s.Stamp != profile.NoStamp {
		f.Compute(of(f.firedAt, s), code.Word(arith.Add), f.now, translate.One)
	}
	f.notePath(course{taking: f.taking, given: f.given, loopsOn: f.loopsOn})
	f.goOn()
}

// selecting lists the slots whose next selector the firing may change.
func (f *firing) selecting() (slots []*wheel.Slot) {
	if f.slot.Selects {
		slots = append(slots, f.slot)
	}
	for i := range f.slot.Outputs {
		if ed := &f.slot.Outputs[i]; ed.Selects && ed.Carries&f.given != 0 {
			slots = append(slots, ed.Consumer)
		}
	}
	return slots
}

// sendWords fills the rings, and returns the counters that the firing moves on.
func (f *firing) sendWords() []code.Register {
	s, c := f.slot, &f.cells[f.slot.Unit]
	counters := []code.Register{of(f.firings, s)}
	if f.first {
		counters = append(counters, c.firsts)
	}
	for ed := range s.EdgesOf(f.taking) {
		counters = append(counters, c.taken[ed.Operand])
	}
	for _, ring := range c.rings {
		if ring.carries&f.given == 0 {
			continue
		}
		word, bits := f.word, s.Width
		if ring.readsFlag {
			word, bits = f.flag, 1
		}
		f.Put(f.placeIn(ring, ring.sent), f.cast(ring.cast, word, bits))
		counters = append(counters, ring.sent)
	}
	slices.Sort(counters)
	return slices.DeleteFunc(slices.Compact(counters), func(r code.Register) bool { return r == code.Zero })
}

func (f *firing) cast(cast fabric.Cast, word code.Register, bits int) code.Register {
	if operation, matters := translate.Cast(cast, bits); matters {
		return f.evaluate(operation, word)
	}
	return word
}

func (f *firing) keepLatches() {
	s := f.slot
	if !f.loopsOn {
		return
	}
	for _, latch := range s.Kept {
		switch cell := f.cells[s.Unit].latches[latch]; {
		case latch == wheel.Counter && s.Kind == fabric.Stream:
			f.Compute(cell, translate.Step(s), f.word, f.in[fabric.C])
		case latch == wheel.Counter:
			f.Compute(cell, code.Word(arith.Add), f.in[latch], translate.One)
		case latch == s.Feedback:
			f.Move(cell, f.cast(s.Source.Instruction.Operands[latch].Cast, f.word, s.Width))
		case f.first:
			f.Move(cell, f.in[latch])
		}
	}
}

// listChanges lists what the firing spends, and when that arrives elsewhere.
func (f *firing) listChanges() (list changes) {
	s, own := f.slot, &f.gauges[f.slot.Unit]
	spend := func(g gauge) { list.add(0, f.gaugeLane(g.lane), -g.one) }
	arrive := func(g gauge, delay uint32) { list.add(int(delay), f.rowLane(g.lane), uint32(g.arrival)) }
	for ed := range s.EdgesOf(f.taking) {
		spend(own.tokens[ed.Operand])
		if ed.Producer != nil {
			arrive(f.creditsOf(ed), ed.CreditDelay)
		}
	}
	for i := range s.Outputs {
		ed := &s.Outputs[i]
		if ed.Carries&f.given == 0 {
			continue
		}
		spend(own.credits[i])
		if f.late == code.Zero {
			arrive(f.tokensOf(ed), ed.TokenDelay)
		}
	}
	if f.loopsOn && own.feedback != (gauge{}) {
		spend(own.feedback)
		arrive(own.feedback, uint32(s.Latency))
	}
	for _, rival := range f.wheel.PEOf(s) {
		if l := f.gauges[rival.Unit].last; rival.Latency < s.Latency {
			half := f.rowClaims(l.word())
			half.Type, half.Offset = arith.I32, int32(l%lanesPerWord/32*4)
			list.add(int(s.Latency-rival.Latency), half, 1<<(l%32))
		}
	}
	return list
}

// applyChanges writes the changes in order of delay, so that those which the next cycle reads come first.
func (f *firing) applyChanges(list changes) {
	slices.SortStableFunc(list, func(a, b change) int { return cmp.Compare(a.delay, b.delay) })
	var row code.Register
	for i, c := range list {
		if c.delay != 0 && (i == 0 || c.delay != list[i-1].delay) {
			row = f.row(c.delay)
		}
		f.Update(arith.Add, inRow(c.to, row), f.Constant(uint64(c.amount)))
	}
}

// changeState is for a firing that starts or ends a loop.
func (f *firing) changeState() {
	s, g := f.slot, &f.gauges[f.slot.Unit]
	for l := g.first; l <= g.last; l++ {
		switch needs := f.needsOf(s, f.loopsOn, l); {
		case s.Selects && l == g.first:
			for i, cell := range f.cells[s.Unit].needsBySelector {
				f.Move(cell, f.Constant(needs[i]))
			}
		case needs != f.needsOf(s, !f.loopsOn, l):
			f.Put(f.needsLane(l), f.Constant(needs[0]))
		}
	}
	if cycles := of(f.loopCycles, s); f.loopsOn {
		f.Compute(cycles, code.Word(arith.Sub), cycles, f.now)
	} else {
		f.Compute(cycles, code.Word(arith.Add), cycles, f.now)
	}
}

// heedSelector makes s need what its next selector asks for. That word is known as soon as it
// is sent. Until then it does not matter, as s lacks the selector itself.
func (f *firing) heedSelector(s *wheel.Slot) {
	c, operand := &f.cells[s.Unit], selectorOf(s)
	ring := c.from[operand]
	selector := f.get(code.WordAt(ring.words, f.apply(arith.And, c.taken[operand], f.Constant(ring.indexMask()))))
	if s == f.slot && f.keepsTrails { // a stale word would tell states apart that are the same
		waiting := f.apply(arith.And, f.apply(arith.Xor, ring.sent, c.taken[operand]), f.Constant(^uint64(loopingBit)))
		selector = f.apply(arith.Select, waiting, selector, code.Zero)
	}
	f.noteSelector(selector)
	f.Put(f.needsLane(f.gauges[s.Unit].first), f.apply(arith.Select, selector, c.needsBySelector[1], c.needsBySelector[0]))
}
