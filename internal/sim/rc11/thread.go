package rc11

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

const (
	// maxSlots is how many threads can run at once.
	maxSlots = 1 << slotBits
	// roomySlots is how long clocks may grow for the sake of threads that have ended.
	roomySlots = 256
)

type thread struct {
	consistency.Origin
	slot  slotID
	epoch epoch
	// stamp holds slot and epoch as the shadow records them.
	stamp stamp

	view       view
	released   view // at the last release fence
	acquirable view // what the next acquire fence imports
	// These replace released and acquirable if the target has groups.
	scopedReleased, scopedAcquirable releases

	last lastRead
}

// tick starts a new epoch, so that the summaries published so far cover nothing later.
func (t *thread) tick() {
	t.epoch++
	t.view.slots[t.slot] = progress{happened: t.epoch, seen: t.epoch}
	t.stamp = newStamp(t.slot, t.epoch)
}

// slot is a place in vector clocks. Threads take turns in it and go on counting its epochs,
// so that clocks grow with the threads that run at once, not with all there have been.
type slot struct {
	tenants []tenant // oldest first
	busy    bool
	end     epoch // the last tenant's last epoch, unless busy
}

type tenant struct {
	thread sim.ThreadID
	first  epoch
}

func (s *slot) tenantAt(when epoch) sim.ThreadID {
	index, exact := slices.BinarySearchFunc(s.tenants, when, func(t tenant, when epoch) int {
		return cmp.Compare(t.first, when)
	})
	if !exact {
		index--
	}
	return s.tenants[index].thread
}

// Spawn adds a thread that follows all that parent has done. IDs count up from 1.
func (e *Engine) Spawn(parent sim.ThreadID, cycle uint64, site *sim.Site) (sim.ThreadID, error) {
	creator := e.threads[parent]
	slot, ok := e.vacantSlot(&creator.view)
	if !ok {
		return 0, faultAt(site, fmt.Errorf("more than %d threads would run at once", maxSlots)).
			WithRemedy("join some before creating more")
	}
	child := &thread{Origin: consistency.Origin{Thread: sim.ThreadID(len(e.threads)), Parent: parent, Site: site}}
	child.view.set(&creator.view)
	creator.tick()
	e.start(child, slot)
	if e.options.Observer != nil {
		e.options.Observer.Spawned(parent, child.Thread, cycle, site)
	}
	return child.Thread, nil
}

// vacantSlot prefers a slot whose whole history the creator follows, for then sharing it
// orders nothing new. Sharing any other can hide a race with a thread that has ended.
func (e *Engine) vacantSlot(creator *view) (id slotID, ok bool) {
	for i := range e.slots {
		candidate := &e.slots[i]
		switch {
		case candidate.busy:
		case candidate.end <= creator.of(slotID(i)).happened:
			return slotID(i), true
		case !ok || candidate.lastTenant() < e.slots[id].lastTenant():
			id, ok = slotID(i), true
		}
	}
	if len(e.slots) < roomySlots || !ok && len(e.slots) < maxSlots {
		e.slots = append(e.slots, slot{})
		return slotID(len(e.slots) - 1), true
	}
	return id, ok
}

func (s *slot) lastTenant() sim.ThreadID { return s.tenants[len(s.tenants)-1].thread }

func (e *Engine) start(t *thread, id slotID) {
	slot := &e.slots[id]
	t.slot, t.epoch = id, slot.end
	t.view.widen(int(id) + 1)
	t.tick()
	slot.busy = true
	slot.tenants = append(slot.tenants, tenant{thread: t.Thread, first: t.epoch})
	e.threads = append(e.threads, t)
}

// Finish ends a thread, which must perform nothing more.
func (e *Engine) Finish(id sim.ThreadID, cycle uint64) {
	t := e.threads[id]
	slot := &e.slots[t.slot]
	slot.busy, slot.end = false, t.epoch
	t.released, t.acquirable, t.last = view{}, view{}, lastRead{}
	t.scopedReleased, t.scopedAcquirable = nil, nil
	if e.options.Observer != nil {
		e.options.Observer.Finished(id, cycle)
	}
}

// Join orders a thread after all that joined has done. That one must have finished.
func (e *Engine) Join(id, joined sim.ThreadID, cycle uint64, site *sim.Site) {
	e.threads[id].view.join(&e.threads[joined].view)
	if e.options.Observer != nil {
		e.options.Observer.Joined(id, joined, cycle, site)
	}
}

// lastRead is what a thread knows of the object that it last read atomically.
type lastRead struct {
	object   *object
	version  uint64 // the date of the version that it read, or that it then wrote
	spurious bool   // a weak compare-exchange failed for no reason
	// woken is an object whose next read must be of the newest version.
	woken *object
}

// Wake reports whether a thread that cannot go on with the result of its last atomic read
// could now get another. If so, its next read of that object gets the newest write and does
// not fail spuriously. Ask when the thread starts to wait, as it may have read a stale
// version, and again after each write to the object.
func (e *Engine) Wake(id sim.ThreadID) bool {
	last := &e.threads[id].last
	if last.object == nil {
		return false
	}
	unchanged := e.isCurrent(last.object) && last.object.newest().date == last.version
	if unchanged && !last.spurious {
		return false
	}
	last.woken = last.object
	return true
}

// isCurrent reports whether memory still holds an object's newest version.
func (e *Engine) isCurrent(o *object) bool {
	if e.options.Provider != nil {
		return len(o.versions) > 0 // any other write has dropped them
	}
	value, err := e.space.Load(o.address, int(min(o.size, wordSize)))
	return err == nil && o.holds(value)
}
