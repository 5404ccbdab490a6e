package tick

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/memtime"
)

// leading is the state of a tick that has a port but makes plain accesses itself. See [sim.Leader].
type leading struct {
	leader  sim.Leader       // may be nil
	places  []sim.PlainPlace // by unit
	leadsAt []bool           // by unit
	// How many accesses it has made itself, and through the port.
	led, called uint64
	early       []sim.EarlyAccess
	// unclaimed holds the banks that the tick used in cycle unclaimedIn, before the other threads got there.
	unclaimed   sim.BankSet
	unclaimedIn uint64
}

// leadCells are the registers of an engine that leads.
type leadCells struct {
	leadUntil, awaited code.Register
	// leads is the answer of a call that leaves the access to the code.
	leads code.Register
	// requests lists the accesses that the code has asked for by itself. requestsEnd counts the cells in use.
	requests, requestsEnd code.Register
}

// The cells of a request.
const (
	requestAddress = iota
	requestCycle
	requestUnit // twice the unit, plus one if it was refused
	requestCells
)

// leadCycles bounds the cycles between two reports.
const leadCycles = 32

// mayLead reports whether the code of s can make its access without the port.
func mayLead(w *wheel.Wheel, s *wheel.Slot) bool {
	in := &s.Source.Instruction
	plain, isPlain := in.Contract.(ir.Plain)
	return leaderOf(w) != nil && s.UsesBanks && isPlain && !plain.Volatile && !in.MMIO && s.Speculation == ir.Certain
}

func leaderOf(w *wheel.Wheel) sim.Leader {
	if w.Port == nil {
		return nil
	}
	leader, _ := w.Port.Strand.(sim.Leader)
	return leader
}

func (r *registers) addLeadCells(w *wheel.Wheel) {
	r.leadCells = leadCells{leadUntil: r.Cell(), awaited: r.Cell(), leads: r.Cell(), requestsEnd: r.Cell()}
	leaders := 0
	for i := range w.Slots {
		leaders += int(arith.Bool(mayLead(w, &w.Slots[i])))
	}
	r.requests = r.array(leaders * leadCycles * requestCells)
}

func (t *Tick) prepareToLead() {
	t.leader = leaderOf(t.wheel)
	for i := 0; t.leader != nil && i < len(t.wheel.Slots); i++ {
		s := &t.wheel.Slots[i]
		t.leadsAt = append(t.leadsAt, mayLead(t.wheel, s))
		size := uint64(s.Source.Instruction.Access.Bytes())
		t.places = append(t.places, sim.PlainPlace{Site: s.Site, Size: size, Write: s.Kind == fabric.Store})
	}
}

// MostlyLeads reports whether the tick has made most accesses without the port that it has.
func (t *Tick) MostlyLeads() bool { return t.led > t.called }

// lead writes an access that goes through the port only if it must.
func (f *firing) lead(address code.Address) {
	s, at := f.slot, address.Base
	f.word = f.Variable()
	itself, done, asking := f.NewLabel(), f.NewLabel(), *f
	ask := f.coldLabel(func() {
		asking.call(address)
		asking.BranchIf(code.Word(arith.Ne), asking.leads, code.Zero, itself)
		asking.rarelyIf(arith.Ne, asking.refused, asking.refuse)
		asking.Move(asking.word, asking.value)
		if asking.late != code.Zero {
			asking.Move(asking.late, code.Zero) // the call has held the tokens back
		}
		asking.Jump(done)
	})
	f.BranchIf(code.Word(arith.UGe), f.now, f.leadUntil, ask)
	if s.Kind == fabric.Store {
		bit := f.apply(arith.ShlX86, f.Constant(1), f.apply(arith.LShr, at, f.Constant(sim.AwaitedShift)))
		f.BranchIf(code.Word(arith.And), bit, f.awaited, ask)
	}
	f.Place(itself)
	f.claim(address, func() {
		asking.listRequest(at, true)
		asking.refuse()
	})
	f.transfer(address)
	f.listRequest(at, false)
	f.time(address)
	f.Place(done)
}

func (f *firing) listRequest(address code.Register, refused bool) {
	end := f.apply(arith.Copy, f.requestsEnd)
	f.Put(code.WordAt(f.requests+requestAddress, end), address)
	f.Put(code.WordAt(f.requests+requestCycle, end), f.now)
	f.Put(code.WordAt(f.requests+requestUnit, end), f.Constant(2*uint64(f.slot.Unit)+arith.Bool(refused)))
	f.Increase(f.requestsEnd, requestCells)
}

// report tells the strand what the code has done by itself.
func (t *Tick) report() {
	w, early, reached := t.wheel, t.early[:0], sim.BankSet(0)
	for list := t.cellsAt(t.requests, int(t.frame[t.requestsEnd])); len(list) > 0; list = list[requestCells:] {
		address, cycle, unit := list[requestAddress], list[requestCycle], list[requestUnit]/2
		if w.Slots[unit].Asked(address, cycle); list[requestUnit]%2 != 0 {
			continue
		}
		place := &t.places[unit]
		early = append(early, sim.EarlyAccess{Address: address, Place: place})
		switch cycle {
		case w.Reached:
			reached |= w.Banks.Touched(address, place.Size)
		case w.Now:
			if t.unclaimedIn != cycle {
				t.unclaimed, t.unclaimedIn = 0, cycle
			}
			t.unclaimed |= w.Banks.Touched(address, place.Size)
		}
	}
	t.early, t.frame[t.requestsEnd], t.led = early, 0, t.led+uint64(len(early))
	if len(early) > 0 {
		t.leader.CheckEarly(early)
	}
	if reached != 0 {
		w.Port.Strand.Claim(reached)
	}
}

// leavesToCode handles a call in a cycle that the other threads have reached. It reports whether
// the code may make this access itself, and if so sets the cycle up to which it may make others.
func (t *Tick) leavesToCode(s *wheel.Slot, address uint64) bool {
	if t.unclaimed != 0 && t.unclaimedIn == t.frame[t.now] {
		t.wheel.Port.Strand.Claim(t.unclaimed)
	}
	t.unclaimed, t.frame[t.leadUntil], t.frame[t.leads] = 0, 0, 0
	if !t.leadsAt[s.Unit] {
		return false
	}
	lead := t.leader.Lead()
	if lead.Until == 0 || s.Kind == fabric.Store && lead.Awaited&sim.AwaitedBit(address) != 0 {
		return false
	}
	now := t.frame[t.now]
	t.frame[t.leadUntil] = now + min(lead.Until-t.wheel.ThreadCycle(), wheel.Never-now)
	t.frame[t.granted], t.frame[t.awaited], t.frame[t.leads] = uint64(lead.Taken), lead.Awaited, 1
	return true
}

// heed applies a port's answer. A refusal or a delay keeps the launch going for longer than the code expects.
func (t *Tick) heed(s *wheel.Slot, answer memtime.Answer) {
	t.called++
	now, busyUntil := t.frame[t.now], &t.frame[t.busyUntil]
	switch {
	case answer.Refused:
		*busyUntil = max(*busyUntil, now+1)
	case answer.Late != 0:
		*busyUntil = max(*busyUntil, now+answer.Late+s.Latency)
		t.holdBack(s, wheel.Gives(answer.Success || t.frame[t.gate] != 0), answer.Late)
	}
}

// holdBack takes the tokens of a firing out of the rows in which the code is about to put them.
func (t *Tick) holdBack(s *wheel.Slot, given wheel.Outcome, late uint64) {
	for i := range s.Outputs {
		if ed := &s.Outputs[i]; ed.Carries&given != 0 {
			g, due := t.tokensOf(ed), t.frame[t.now]+uint64(ed.TokenDelay)
			t.add(t.inRowOf(t.rowLane(g.lane), due), -uint32(g.arrival))
			t.send(arrival{due + late, ed})
		}
	}
}
