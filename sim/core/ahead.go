package core

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native"
)

// maxLead is how many accesses a thread may make before the others catch up.
const maxLead = 512

// lead is how far a thread has run ahead of the others. See [sim.Forerunner].
type lead struct {
	forerunner sim.Forerunner // the offered strand, if it is one
	runsAhead  bool
	early      []sim.EarlyAccess // that have not had their turns
	log        []native.Access   // from which the stack gets one with room for the rest
	checked    int               // how many of them the race detector has seen
}

// choosePace decides whether to run ahead, at a time when the thread does not lead.
func (t *Thread) choosePace() {
	if t.forerunner == nil || t.forerunner.MayRunAhead() == t.runsAhead {
		return
	}
	t.runsAhead, t.private = !t.runsAhead, &t.machine.nothing
	if t.runsAhead {
		t.private, t.log = t.Space(), make([]native.Access, 0, maxLead)
		t.calls.StartLogging()
	}
}

// noteLog takes over the accesses of a run that began with the given clock.
func (t *Thread) noteLog(began uint64) {
	for i := range t.calls.Log {
		logged := &t.calls.Log[i]
		f := &t.machine.functions[logged.Function]
		t.noteEarly(f, f.body.sites[logged.At], logged.Address, t.cycles+unpack(logged.Clock-began).cycles)
	}
}

// noteEarly takes the cycle in which the access's straight run begins.
func (t *Thread) noteEarly(f *function, at *site, address, cycle uint64) {
	access := at.action(f)
	size := access.Type.Bytes()
	t.early = append(t.early, sim.EarlyAccess{
		Address: address, Cycle: cycle + at.unpaid, Banks: t.machine.costs.Banks.Touched(address, uint64(size)),
		Site: access.Site, Size: uint8(size), Write: access.Kind == ir.Store,
	})
}

// accessEarly is what compiled code does by itself. An access that faults must wait for its turn.
func (t *Thread) accessEarly(f frame, at *site, in *code.Instr) (made bool) {
	registers, of := f.Registers(), in.Operation.Type
	address := in.Address(registers)
	if in.Kind == code.Store {
		made = t.Space().Store(address, of.Bytes(), registers[in.C]) == nil
	} else if word, err := t.Space().Load(address, of.Bytes()); err == nil {
		registers[in.Dst], made = word&of.Mask(), true
	}
	if made {
		t.noteEarly(t.functionOf(f), at, address, t.cycles)
	}
	return made
}

// checkEarly must come before the race detector hears of anything later.
func (t *Thread) checkEarly() {
	if t.checked < len(t.early) {
		t.forerunner.CheckEarly(t.early[t.checked:])
		t.checked = len(t.early)
	}
}

// endLead lets the other threads catch up, if this one leads. Until then its clock lacks its stalls.
func (t *Thread) endLead() error {
	if len(t.early) == 0 {
		return nil
	}
	return t.reach(0)
}

// reach returns once the other threads have caught up with delay cycles from now.
func (t *Thread) reach(delay uint64) (err error) {
	switch {
	case len(t.early) > 0:
		t.checkEarly()
		var stalls uint64
		stalls, err = t.forerunner.CatchUp(t.early, t.cycles+delay)
		t.early, t.checked = t.early[:0], 0
		t.cycles, t.stalls = t.cycles+stalls, t.stalls+stalls
	case t.cycles+delay > t.reached:
		err = t.strand.Reach(t.cycles + delay)
	default:
		return nil
	}
	t.reached = t.cycles + delay
	t.choosePace()
	return err
}
