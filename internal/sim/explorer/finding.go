package explorer

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim/explore"
)

// finding is a fault whose execution is not yet described.
type finding struct {
	*explore.Fault
	address memory.Address // of a race, or of an unwritten read
	moments [2]moment      // of a race's Accesses
}

// Exit ends the program. Other threads may run first, and none is stuck unless some wait for each other.
type Exit struct{ Status int }

func (e Exit) Error() string { return fmt.Sprint("the program exits with status ", e.Status) }

// ErrTooLong ends a thread that has used up its work, so the result is incomplete.
var ErrTooLong = errors.New("the thread runs for too long")

func raceBetween(earlier, later *record) *finding {
	fault := &finding{Fault: &explore.Fault{Verdict: explore.Race}, address: max(earlier.address, later.address)}
	for side, r := range [2]*record{earlier, later} {
		fault.Accesses[side] = explore.Access{
			Thread: r.thread, Site: r.site, Size: r.size, Write: r.wrote, Atomic: r.atomic,
			Allocates: r.life && r.wrote && !r.frees, Frees: r.frees,
		}
		if r.life && !r.wrote {
			fault.Accesses[side].Write, fault.Accesses[side].Atomic = r.onBehalf.write, r.onBehalf.atomic
		}
		fault.moments[side] = moment{index: r.time - 1, isEvent: r.atomic}
	}
	return fault
}

func unwrittenRead(e *event) *finding {
	read := &explore.Access{Thread: e.thread, Site: e.step.Site, Size: e.step.size(), Atomic: true}
	return &finding{Fault: &explore.Fault{Verdict: explore.Assert, Thread: e.thread, Unwritten: read}, address: e.step.Address}
}
