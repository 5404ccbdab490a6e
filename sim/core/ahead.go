package core

import (
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
)

// maxLead is how many accesses a thread may make before the others catch up.
const maxLead = 512

// lead is how far a thread has run ahead of the others. See [sim.Forerunner]. The accesses that
// have not had their turns are in its stack's log.
type lead struct {
	forerunner sim.Forerunner // the offered strand, if it is one
	runsAhead  bool
	checked    int // how many of the accesses the race detector has seen
}

// choosePace decides whether to run ahead. The log must be empty. A thread never
// runs ahead with caches, which must see the accesses of all threads in order.
func (t *Thread) choosePace() {
	if t.forerunner == nil || t.machine.hierarchy != nil || t.forerunner.MayRunAhead() == t.runsAhead {
		return
	}
	t.runsAhead, t.private = !t.runsAhead, &t.machine.nothing
	if t.runsAhead {
		t.private, t.calls.Log = t.Space(), make([]sim.EarlyAccess, 0, maxLead)
		t.calls.StartLogging()
	}
}

// dateLog completes the log's newest entries, from a run that began with the given clock.
func (t *Thread) dateLog(entries []sim.EarlyAccess, began uint64) {
	banks := t.machine.costs.banks()
	for i := range entries {
		e := &entries[i]
		e.Cycle = t.cycles + unpack(e.Cycle-began).cycles + e.Place.Delay
		e.Banks = banks.Touched(e.Address, e.Place.Size)
	}
}

// accessEarly makes an access before its turn and logs it, as compiled code does,
// if the thread may. An access that faults must wait for its turn.
func (t *Thread) accessEarly(f frame, at *site) (made bool) {
	logged := len(t.calls.Log)
	if !t.runsAhead || at.place == nil || logged == maxLead {
		return false
	}
	in, registers := &at.in, f.Registers()
	address, of := in.Address(registers), in.Operation.Type
	if in.Kind == code.Store {
		made = t.Space().Store(address, of.Bytes(), registers[in.C]) == nil
	} else if word, err := t.Space().Load(address, of.Bytes()); err == nil {
		registers[in.Dst], made = word&of.Mask(), true
	}
	if made {
		t.calls.Log = append(t.calls.Log, sim.EarlyAccess{Address: address, Place: at.place})
		t.dateLog(t.calls.Log[logged:], 0)
	}
	return made
}

// checkEarly shows the race detector the newly logged accesses. It must see them before any later action.
func (t *Thread) checkEarly() {
	if t.checked < len(t.calls.Log) {
		t.forerunner.CheckEarly(t.calls.Log[t.checked:])
		t.checked = len(t.calls.Log)
	}
}

// endLead lets the other threads catch up, if this one has run ahead. Only then
// does its clock include the bank stalls of its early accesses.
func (t *Thread) endLead() error {
	if len(t.calls.Log) == 0 {
		return nil
	}
	return t.reach(0)
}

// reach returns once the other threads have caught up with delay cycles from now.
func (t *Thread) reach(delay uint64) error {
	if len(t.calls.Log) == 0 && t.cycles+delay <= t.reached {
		return nil
	}
	t.handOverLog()
	err := t.strand.Reach(t.cycles + delay)
	t.arrive(delay)
	return err
}

// handOverLog passes the early accesses to the strand. Call it before waiting for a turn, and arrive after.
func (t *Thread) handOverLog() {
	if len(t.calls.Log) > 0 {
		t.checkEarly()
		t.forerunner.Owe(t.calls.Log)
	}
}

func (t *Thread) arrive(delay uint64) {
	if len(t.calls.Log) > 0 {
		t.stall(t.forerunner.Stalls())
		t.calls.Log, t.checked = t.calls.Log[:0], 0
	}
	t.reached = t.cycles + delay
	t.choosePace()
}

func (t *Thread) stall(cycles uint64) {
	t.hold(cycles)
	t.stalls += cycles
}
