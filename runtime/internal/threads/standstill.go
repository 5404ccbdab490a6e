package threads

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// standstillCycles is the time between two reports of one standstill. It is far longer
// than weak memory can hide a write for.
const standstillCycles = 1 << 16

// Standstill is a stretch of time in which threads queued for a tile, every holder had
// outstayed its slice, and nothing changed memory or reached a device.
type Standstill struct {
	Since, Until uint64
	Pos          ir.Position // of the latest access
	Holders      []Status
	Queued       []sim.ThreadID
}

type spinWatch struct {
	stuck      func(*Standstill) error
	since      uint64
	nextReport uint64 // 0 unless a standstill has begun
}

func (w *spinWatch) reset() { w.nextReport = 0 }

// observe follows each action of a run that has tiles.
func (p *Tiles) observe(t *strand, action *sim.Action, outcome sim.Outcome) error {
	w := &p.watch
	switch {
	case t.now < t.sliceEnd, len(p.queue) == 0, action.MMIO, sim.ChangesMemory(action, outcome):
		w.reset()
	case w.nextReport == 0:
		w.since, w.nextReport = t.now, t.now+standstillCycles
	case t.now < w.nextReport:
	case slices.ContainsFunc(p.holders, func(holder *strand) bool { return holder != nil && holder.sliceEnd > w.since }):
		w.reset()
	default:
		w.nextReport = t.now + standstillCycles
		return w.stuck(p.standstill(action.Site.Pos))
	}
	return nil
}

func (p *Tiles) standstill(pos ir.Position) *Standstill {
	s := &Standstill{Pos: pos, Since: p.watch.since, Until: p.scheduler.now}
	for _, t := range p.holders {
		if t != nil { // a tile may be free while threads queue for those of another group
			s.Holders = append(s.Holders, t.status())
		}
	}
	for _, t := range p.queue {
		s.Queued = append(s.Queued, t.id)
	}
	return s
}
