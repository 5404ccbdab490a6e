package system

import (
	"slices"

	"github.com/weft/weft/sim"
)

const vacant sim.ThreadID = -1

// seating lists the running threads by tile, when each has one of its own. A new thread
// takes the first that is vacant, so a simulator needs no more tiles than threads run at once.
type seating []sim.ThreadID

func (s *seating) tileOf(thread sim.ThreadID) int { return slices.Index(*s, thread) }

func (s *seating) seat(thread sim.ThreadID) {
	if tile := s.tileOf(vacant); tile >= 0 {
		(*s)[tile] = thread
	} else {
		*s = append(*s, thread)
	}
}

func (s *seating) unseat(thread sim.ThreadID) { (*s)[s.tileOf(thread)] = vacant }
