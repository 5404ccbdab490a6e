package wheel

import (
	"github.com/weft/weft/sim"
)

// window is the recording that the next or the running launch adds to.
type window struct {
	recording *sim.Recording // may be nil
	start     uint64         // of the launch, on the recording's clock
	isOpen    bool
}

// Record is [sim.Profiler.Record].
func (w *Wheel) Record(r *sim.Recording, start uint64) {
	w.window = window{recording: r, start: start}
}

// HasWindow reports whether this launch is to record one.
func (w *Wheel) HasWindow() bool { return w.window.recording != nil }

// Window returns the cycles of this launch that are to be recorded.
func (w *Wheel) Window() (from, to uint64) {
	r := w.window.recording
	return w.engineCycle(r.From, w.Deadline()), w.engineCycle(r.To, w.Deadline())
}

// OpenWindow starts to record. The wheel must have run the [Wheel.Lead] cycles before, and must run those of the window.
func (w *Wheel) OpenWindow(from uint64) {
	w.recordInFlight(from)
	w.window.isOpen, w.watchesAll = true, true
}

// CloseWindow ends the recording, whether or not it has begun.
func (w *Wheel) CloseWindow() { w.window, w.watchesAll = window{}, false }

// Lead returns how many cycles the wheel must run before a window. A [Snapshot]
// may drop the arrival time of a token that is up to that many cycles away.
func (w *Wheel) Lead() uint64 { return w.mostCredits }

// engineCycle converts a cycle of the recording's clock, and keeps it within the launch.
func (w *Wheel) engineCycle(cycle, deadline uint64) uint64 {
	return w.LaunchedAt + min(max(cycle, w.window.start)-w.window.start, deadline-w.LaunchedAt)
}

func (w *Wheel) windowCycle(cycle uint64) uint64 { return w.window.start + cycle - w.LaunchedAt }

func (w *Wheel) recordInFlight(from uint64) {
	if !w.Running() {
		return
	}
	r := w.window.recording
	for _, ed := range w.edges {
		for t := range ed.Tokens() {
			r.InFlight = append(r.InFlight, sim.Token{Edge: ed.Name(), Arrives: w.windowCycle(max(t.At, from))})
		}
	}
}

func (w *Wheel) recordFiring(s *Slot, word uint64, given Outcome) {
	firing := sim.Firing{Cycle: w.windowCycle(w.Now), Unit: s.Unit}
	if s.WordUsed { // or else the memo may not have kept its operands
		firing.Word = word
	}
	for ed := range s.EdgesOf(s.Taking) {
		if ed.Producer != nil {
			firing.Took = append(firing.Took, ed.Name())
		}
	}
	for _, ed := range s.Outputs {
		if ed.Carries&given != 0 {
			firing.Sent = append(firing.Sent, sim.Token{Edge: ed.Name(), Arrives: firing.Cycle + s.late + uint64(ed.TokenDelay)})
		}
	}
	w.window.recording.Firings = append(w.window.recording.Firings, firing)
}
