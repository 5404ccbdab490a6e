package threads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Status says what a thread that has not ended is doing.
type Status struct {
	Thread sim.ThreadID
	// Waits is empty unless the thread is blocked or queues, and else like "waits for a tile".
	Waits  string
	Failed bool
	// LastAccess is empty if it has made none.
	LastAccess string
}

func (s *scheduler) statuses() []Status {
	var all []Status
	for _, t := range s.strands {
		if t != nil {
			all = append(all, t.status())
		}
	}
	return all
}

func (t *strand) status() Status {
	status := Status{Thread: t.id, Failed: t.err != nil}
	if t.lastSite != nil {
		status.LastAccess = describeAddress(t.space, t.address) + describeSite(t.lastSite)
	}
	switch {
	case slices.Contains(t.ready, t):
	case t.tiles != nil && slices.Contains(t.tiles.queue, t):
		status.Waits = "waits for a tile"
	case t.joining != nil:
		status.Waits = fmt.Sprintf("waits for thread %d%s", t.joining.id, describeSite(t.blockedAt))
	default:
		status.Waits = "waits for " + describeAddress(t.space, t.address) + describeSite(t.blockedAt)
	}
	return status
}

// deadlock describes a run in which no thread is ready.
func (s *scheduler) deadlock() error {
	var text strings.Builder
	var pos ir.Position
	for _, t := range s.strands {
		if t == nil {
			continue
		}
		// A join is seldom the cause, so another wait is the better place to point at.
		if pos == (ir.Position{}) || t.joining == nil {
			pos = t.blockedAt.Pos
		}
		fmt.Fprintf(&text, "\n  thread %d %s", t.id, t.status().Waits)
	}
	return ir.Errorf(pos, "deadlock in cycle %d: every thread is blocked%s", s.now, &text)
}

func describeSite(site *sim.Site) string {
	text := " in " + site.Actor
	if site.Kernel != "" {
		text = " in " + site.Kernel
	}
	if site.Pos != (ir.Position{}) {
		text += fmt.Sprintf(" at %s", site.Pos)
	}
	return text
}

func describeAddress(space *memory.Space, address memory.Address) string {
	allocation, base, live := space.Find(address)
	switch {
	case !live:
		return "freed memory"
	case address == base:
		return allocation.String()
	default:
		return fmt.Sprintf("offset %d of %s", address-base, allocation)
	}
}
