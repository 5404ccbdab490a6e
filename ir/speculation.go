package ir

import (
	"errors"
	"fmt"
)

// Speculation is a load's part in a loop that runs ahead of its exit. Such a loop makes each
// early load twice: as a [Guess] in every iteration, and as a [Confirm] in those that are real.
type Speculation uint8

// The parts. Images store these numbers.
const (
	// Certain is any other access.
	Certain Speculation = iota
	// Guess reads memory, but is no access of the program: it never faults or races, and no
	// trace shows it. A byte that it may not read is zero.
	Guess
	// Confirm is the program's access. Its value is not needed, so on a fabric it asks for no bank.
	Confirm
)

var speculationNames = [...]string{Certain: "certain", Guess: "guess", Confirm: "confirm"}

func (s Speculation) String() string {
	if int(s) >= len(speculationNames) {
		return "invalid"
	}
	return speculationNames[s]
}

// MaxLag bounds [Actor.Lag].
const MaxLag = 64

func (a *Actor) verifySpeculation() error {
	switch {
	case a.Speculation > Confirm:
		return fmt.Errorf("%d is no part in speculation", a.Speculation)
	case a.Speculation != Certain && (a.Kind != Load || a.Contract != Plain{} || a.Vector.IsSet()):
		return fmt.Errorf("only a plain load of one word can be a %s", a.Speculation)
	}
	return nil
}

func (a *Actor) verifyLag() error {
	switch {
	case a.Lag < 0 || a.Lag > MaxLag:
		return fmt.Errorf("a lag is from 1 to %d, not %d", MaxLag, a.Lag)
	case a.Lag == 0 && a.Kind == Lead:
		return errors.New("a lead needs a lag")
	case a.Lag != 0 && a.Kind != Lead && a.Kind != Mux:
		return errors.New("only a mux or a lead can have a lag")
	case a.Lag != 0 && !a.Inputs[len(a.Inputs)-1].IsToken():
		return errors.New("the input that lags must be a token")
	}
	return nil
}

// LoopsBack reports whether a's i-th input takes tokens of earlier iterations. Only such inputs close cycles.
func (a *Actor) LoopsBack(i int) bool {
	if a.Kind == Carry || a.Kind == Invariant {
		return i > 0
	}
	return a.Lag > 0 && i == len(a.Inputs)-1
}

// Event is something rare that an actor's firings count for the statistics.
type Event uint8

// The events.
const (
	CountsNothing Event = iota
	// Collision is an access that waits for the iteration before, as it may overlap a recent one.
	Collision
	// Forwarding is a load that takes its value from the store of the iteration before.
	Forwarding
	events
)

var eventNames = [events]string{CountsNothing: "nothing", Collision: "collisions", Forwarding: "forwardings"}

func (e Event) String() string {
	if e >= events {
		return "invalid"
	}
	return eventNames[e]
}

func parseEvent(word string) (Event, bool) {
	for event := Collision; event < events; event++ {
		if event.String() == word {
			return event, true
		}
	}
	return 0, false
}

func (a *Actor) verifyEvent() error {
	if a.Counts >= events || (a.Counts != CountsNothing && a.Kind != After) {
		return errors.New("only an after can count, and only collisions or forwardings")
	}
	return nil
}

// RareSelectors returns the conditions whose true side leads to an actor that counts an event.
// A Mux with such a selector seldom waits for its true lane.
func (g *Graph) RareSelectors() map[Input]bool {
	rare := map[Input]bool{}
	for id := range g.Actors {
		if counter := &g.Actors[id]; counter.Counts != CountsNothing && counter.Inputs[0].IsToken() {
			if demux := &g.Actors[counter.Inputs[0].Actor]; demux.Kind == Demux {
				rare[demux.Inputs[0]] = true
			}
		}
	}
	return rare
}
