package cgra

import (
	"github.com/weft/weft/sim/cgra/internal/tick"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/native"
)

// What the tick costs, in the time that the wheel takes for a firing.
const (
	// Generating and compiling it.
	buildCost, buildCostPerSlot = 4000, 500
	// Taking over in the middle of a launch, and handing back.
	handoverCostPerSlot = 16
	// Running it: a firing, a cycle, and each slot in a cycle.
	firingCost, cycleCost, slotCost = 0.2, 0.35, 0.005
	// Replaying a firing from a trail.
	replayCost = 0.1
)

// ticker chooses between the wheel and the tick. The zero value chooses the wheel.
type ticker struct {
	tick *tick.Tick // nil until it is worth making
	// plain is a tick without trails, which is faster while tick is not learning any. It is nil until needed.
	plain *tick.Tick
	// dueAt is the count of firings at which to consider making the tick, or zero for never.
	dueAt uint64
	// handoverCost is how many firings a launch makes before the tick takes over in the middle of it.
	handoverCost uint64
	// What the wheel and the tick have run so far.
	firings, cycles uint64
}

func newTicker(w *wheel.Wheel, mode native.Mode) ticker {
	if !mode.Compiles() { // interpreted, the tick is slower than the wheel
		return ticker{}
	}
	slots := uint64(len(w.Slots))
	return ticker{dueAt: buildCost + buildCostPerSlot*slots, handoverCost: handoverCostPerSlot * slots}
}

// turn runs up to a cycle, or to about a count of firings. It returns how many times faster than the wheel it was.
func (t *ticker) turn(w *wheel.Wheel, cycle, firings uint64) (speed float64, err error) {
	if t.dueAt != 0 && t.firings >= t.dueAt {
		t.consider(w)
	}
	fromCycle, fromFirings := w.Now, w.Firings
	switch {
	case t.tick != nil && w.Now != w.LaunchedAt && w.Firings < t.handoverCost: // the launch may be nearly over
		speed, err = 1, w.Turn(cycle, min(firings, t.handoverCost))
	case t.tick != nil:
		speed, err = t.speed(w), t.fastestTick(w).Turn(w.Now+min(cycle-w.Now, t.cyclesFor(firings-w.Firings)))
	case t.dueAt != 0:
		speed, err = 1, w.Turn(cycle, min(firings, w.Firings+t.dueAt-t.firings))
	default:
		speed, err = 1, w.Turn(cycle, firings)
	}
	t.cycles += w.Now - fromCycle
	t.firings += w.Firings - fromFirings
	return speed, err
}

// consider makes the tick, unless so few slots fire that looking at all of them would cost more than it saves.
func (t *ticker) consider(w *wheel.Wheel) {
	if t.dueAt *= 2; t.speed(w) > 1 {
		t.tick, t.dueAt = tick.New(w, native.AtOnce, tick.UsualPolicy()), 0
	}
}

func (t *ticker) fastestTick(w *wheel.Wheel) *tick.Tick {
	if !t.tick.RestsIn(w.Now) {
		return t.tick
	}
	if t.plain == nil {
		t.plain = tick.New(w, native.AtOnce, tick.Policy{})
	}
	return t.plain
}

// speed guesses how many times faster than the wheel the tick is.
func (t *ticker) speed(w *wheel.Wheel) float64 {
	cost := firingCost + (cycleCost+slotCost*float64(len(w.Slots)))*t.cyclesPerFiring()
	if t.tick != nil {
		replayed := float64(t.tick.Replayed()) / float64(t.cycles+1)
		cost += replayed * (replayCost - cost)
	}
	return 1 / cost
}

func (t *ticker) cyclesPerFiring() float64 { return float64(t.cycles+1) / float64(t.firings+1) }

// cyclesFor guesses in how many cycles some firings will have been made, with a little to spare.
func (t *ticker) cyclesFor(firings uint64) uint64 {
	const longest = 1 << 40
	return uint64(min(1.25*float64(firings)*t.cyclesPerFiring(), longest)) + 1
}
