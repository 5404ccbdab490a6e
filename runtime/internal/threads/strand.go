package threads

import (
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// strand is the [sim.Strand] of a timed run.
type strand struct {
	*scheduler
	id    sim.ThreadID
	cycle uint64 // that it waits for, while it is ready
	place int    // in the list of ready strands
	rank  turn   // within the running cycle, while that list changes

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
	t.askFor(cycle)
	return t.awaitTurn()
}

// askFor makes the strand wait for cycle, after the claims that it owes.
func (t *strand) askFor(cycle uint64) {
	if b := &t.backlog; len(b.accesses) > 0 {
		b.end, cycle = cycle, b.accesses[0].Cycle
	}
	t.waitFor(cycle)
}

// waitFor postpones the strand to cycle. If that has come already, the strand keeps its turn.
func (t *strand) waitFor(cycle uint64) {
	if cycle > t.now {
		t.postpone(t, cycle)
	}
}

// awaitTurn returns at the strand's next turn. It switches coroutines only if another thread must resume first.
func (t *strand) awaitTurn() error {
	if t.nextToResume() == t {
		return nil
	}
	return t.pause()
}

// Drive implements [sim.Driver].
func (t *strand) Drive(step sim.Step) error {
	t.step = step
	return t.awaitTurn()
}

// takeStep runs one step for Drive, and reports whether more follow.
func (t *strand) takeStep() bool {
	next, more := t.step()
	if more {
		t.askFor(next)
	} else {
		t.step = nil
	}
	return more
}

func (t *strand) pause() error {
	if !t.yield(struct{}{}) {
		return errStopped
	}
	return nil
}

func (t *strand) Claim(banks sim.BankSet) bool { return t.taken.Claim(banks) }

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
	t.remove(t)
	if err := t.pause(); err != nil {
		return err
	}
	return t.occupy()
}
