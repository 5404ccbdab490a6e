package wheel

import (
	"cmp"
	"strings"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/memtime"
)

// sharing is what an engine needs if it has a port.
type sharing struct {
	Port      *sim.Port // may be nil
	portUsers slotSet
	guessing  memtime.Guessing
	onFiring  func(cycle uint64, site *sim.Site)
	// Reached is the latest cycle that the other threads have caught up with. Setting it to
	// [Never] lets them catch up before the next one, for a loop may never touch memory.
	Reached uint64

	// The turn of the wheel that is under way. Its step is made once, as that allocates.
	until    struct{ cycles, firings uint64 }
	failure  error
	turnStep sim.Step
}

// share names the slots for the port, and sends their accesses there.
func (w *Wheel) share(port *sim.Port) {
	w.sharing = sharing{Port: port, portUsers: newSlotSet(len(w.Slots)), onFiring: port.OnFiring, turnStep: w.stepToPort}
	for i := range w.Slots {
		s := &w.Slots[i]
		in, debug := &s.Source.Instruction, &s.Source.Debug
		s.Site = &sim.Site{Kernel: port.Kernel, Actor: strings.ReplaceAll(debug.Name, " ", "_"), Pos: debug.Pos}
		if in.Kind.AccessesMemory() {
			s.access = newRequester(in)
			s.access.Site = s.Site
		}
		s.watched = s.watched || w.onFiring != nil
		if s.access != nil || w.onFiring != nil {
			w.portUsers.add(s)
		}
	}
}

// ThreadCycle returns the running cycle on the clock that all threads share.
func (w *Wheel) ThreadCycle() uint64 { return w.Port.Start + w.Now - w.LaunchedAt }

// turnShared is [Wheel.Turn], but lets the other threads catch up before each cycle
// that uses the port.
func (w *Wheel) turnShared(cycle, firings uint64) error {
	w.until.cycles, w.until.firings = cycle, firings
	stopped := w.Port.Drive(w.turnStep)
	return cmp.Or(stopped, w.failure)
}

func (w *Wheel) stepToPort() (next uint64, more bool) {
	for w.failure == nil && w.Running() && w.Now < w.until.cycles && w.Firings < w.until.firings {
		if w.mustReach() {
			w.Reached = w.Now
			return w.ThreadCycle(), true
		}
		w.failure = w.step()
	}
	return 0, false
}

// mustReach reports whether the other threads have to catch up before this cycle.
func (w *Wheel) mustReach() bool {
	if w.Reached == w.Now {
		return false
	}
	for group, due := range w.due.dueIn(w.Now) {
		if due&w.portUsers[group] != 0 {
			return true
		}
	}
	return w.Reached == Never
}

// TracesFirings reports whether the port hears of every firing, which only the wheel can tell it.
func (w *Wheel) TracesFirings() bool { return w.onFiring != nil }

// StepAlone runs one cycle outside a turn. The listener may be nil.
func (w *Wheel) StepAlone(listener Listener) error {
	if w.Port != nil && w.mustReach() {
		w.Reached = w.Now
		if err := w.Port.Strand.Reach(w.ThreadCycle()); err != nil {
			return err
		}
	}
	w.listener, w.watchesAll = listener, listener != nil
	err := w.step()
	w.listener, w.watchesAll = nil, false
	return err
}
