package threads

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

// strand is the [sim.Strand] of a timed run.
type strand struct {
	*scheduler
	id    sim.ThreadID
	cycle uint64 // that it waits for, while it is ready

	backlog backlog
	step    sim.Step // takes its turns while it is in Drive
	resume  func() (struct{}, bool)
	yield   func(struct{}) bool
	stop    func()
	err     error // that its body returned

	address   memory.Address // of its last action
	lastSite  *sim.Site
	blockedAt *sim.Site
	joining   *strand // nil if it is blocked in Await
	joiners   []*strand

	tile     TileID // that it holds or last held
	sliceEnd uint64
	queued   uint64 // cycles
}

func (t *strand) Thread() sim.ThreadID { return t.id }

func (t *strand) Reach(cycle uint64) error {
	if t.arrive(cycle) {
		return nil
	}
	return t.pause()
}

// arrive reports whether the strand may go on in cycle at once. If not, it has a turn then.
func (t *strand) arrive(cycle uint64) bool {
	switch {
	case cycle <= t.now:
		return true
	case len(t.due) == 0 && cycle < t.later:
		t.advance(cycle)
		return true
	default:
		t.cycle, t.later = cycle, min(t.later, cycle)
		return false
	}
}

// Drive implements [sim.Driver].
func (t *strand) Drive(step sim.Step) error {
	if t.step = step; t.takeSteps() {
		return t.pause()
	}
	return nil
}

// takeSteps reports whether the steps go on in a later turn.
func (t *strand) takeSteps() bool {
	for {
		next, more := t.step()
		if !more {
			t.step = nil
			return false
		}
		if !t.arrive(next) {
			return true
		}
	}
}

func (t *strand) pause() error {
	if !t.yield(struct{}{}) {
		return errStopped
	}
	return nil
}

func (t *strand) Claim(banks uint64) bool {
	if t.taken&banks != 0 {
		return false
	}
	t.taken |= banks
	return true
}

func (t *strand) Perform(action *sim.Action) (sim.Outcome, error) {
	t.address, t.lastSite = action.Address, action.Site
	t.actions++
	outcome, err := t.memory.Perform(t.id, t.now, action)
	if len(t.waiters) > 0 && action.Kind != ir.Load {
		t.wakeWaiters(action)
	}
	if t.tiles != nil && err == nil {
		err = t.tiles.observe(t, action, outcome)
	}
	return outcome, err
}

func (t *strand) Touch(address memory.Address, size uint64, write bool, site *sim.Site) error {
	t.memory.Touch(t.id, t.now, address, size, write, site)
	return nil
}

func (t *strand) Redate(address memory.Address, size uint64, write bool, site *sim.Site) {
	t.memory.Redate(t.id, address, size, write, site)
}

func (t *strand) Forget(address memory.Address, size uint64) { t.memory.Forget(address, size) }

func (t *strand) Spawn(body func(sim.Strand) error, site *sim.Site) (sim.ThreadID, error) {
	if t.running == MaxRunning {
		return 0, ir.Errorf(site.Pos, "more than %d threads would run at once", MaxRunning).
			WithRemedy("join some before creating more")
	}
	id, err := t.memory.Spawn(t.id, t.now, site)
	if err == nil {
		t.start(body, t.now+1)
	}
	return id, err
}

func (t *strand) Join(thread sim.ThreadID, site *sim.Site) (uint64, error) {
	if joined := t.strands[thread]; joined != nil {
		joined.joiners = append(joined.joiners, t)
		if err := t.block(site, joined); err != nil {
			return 0, err
		}
	}
	t.memory.Join(t.id, thread, t.now, site)
	return t.now, nil
}

func (t *strand) Await(site *sim.Site) (uint64, error) {
	if t.memory.Wake(t.id) {
		return t.now + 1, nil
	}
	t.waiters = append(t.waiters, t)
	err := t.block(site, nil)
	return t.now, err
}

func (t *strand) block(site *sim.Site, joining *strand) error {
	t.blockedAt, t.joining = site, joining
	t.vacate()
	t.leaveReady(t)
	if err := t.pause(); err != nil {
		return err
	}
	return t.occupy()
}
