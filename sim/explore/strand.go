package explore

import (
	"iter"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/alignment"
	"github.com/weft/weft/sim/memory"
)

// strand is a thread of a replayed program. It stops before each step that the graph records.
type strand struct {
	untimed
	all    *replayedThreads
	resume func() (*step, bool)
	yield  func(*step) bool
	stop   func()

	pending   *step
	reply     reply
	spawning  func(sim.Strand) error
	unwinding bool

	time    int32 // how many events it has
	seen    clock // what happens before its next access
	actions int
	stepped []int // the values of actions at which it took a step
}

var _ sim.Strand = (*strand)(nil)

// reply is the result of a step.
type reply struct {
	outcome sim.Outcome
	spawned sim.ThreadID
}

func newStrand(all *replayedThreads, id sim.ThreadID, body func(sim.Strand) error) *strand {
	s := &strand{untimed: untimed{id}, all: all}
	s.resume, s.stop = iter.Pull(func(yield func(*step) bool) {
		s.yield = yield
		_ = s.take(finalStep(id, all.program.Classify(body(s)))) // it has nothing left to unwind
	})
	return s
}

// take returns once the step has been played, or else with an error.
func (s *strand) take(next *step) error {
	if s.unwinding || !s.yield(next) {
		return errUnwind
	}
	return nil
}

func (s *strand) Perform(action *sim.Action) (sim.Outcome, error) {
	s.actions++
	if _, plain := action.Contract.(ir.Plain); plain {
		return s.performPlainly(action)
	}
	if err := s.checkAlignment(action); err != nil {
		return sim.Outcome{}, &ir.Error{Pos: action.Site.Pos, Cause: err}
	}
	if !isShared(action.Contract) {
		return s.performPlainly(action)
	}
	s.stepped = append(s.stepped, s.actions)
	err := s.take(newActionStep(action))
	return s.reply.outcome, err
}

// checkAlignment blames the address first if it is outside any allocation, as a run does.
func (s *strand) checkAlignment(action *sim.Action) error {
	atomic, _ := ir.AccessOf(action.Contract)
	space, size := s.all.space, uint64(action.Type.Bytes())
	if action.Kind == ir.Fence || alignment.Holds(action.Address, size, atomic.Alignment) {
		return nil
	}
	if err := space.Check(action.Address, size, action.Kind == ir.Store); err != nil {
		return err
	}
	return alignment.Explain(space, action.Address, size, atomic.Alignment)
}

func (s *strand) performPlainly(action *sim.Action) (outcome sim.Outcome, err error) {
	if action.Kind == ir.Fence {
		return outcome, nil
	}
	space, size := s.all.space, action.Type.Bytes()
	if action.Kind != ir.Store {
		outcome.Value, err = space.Load(action.Address, size)
		outcome.Value &= action.Type.Mask()
	}
	outcome.Success = action.Kind == ir.CmpXchg && outcome.Value == action.Expected
	writes := outcome.Success || action.Kind == ir.Store || action.Kind == ir.AtomicRMW
	if writes && err == nil {
		err = space.Store(action.Address, size, written(action, outcome.Value))
	}
	if err != nil {
		return outcome, &ir.Error{Pos: action.Site.Pos, Cause: err}
	}
	return outcome, s.touch(action.Address, uint64(size), writes, action.Site)
}

// Touch leaves bytes outside any allocation to the caller, whose own access fails.
func (s *strand) Touch(address memory.Address, size uint64, write bool, site *sim.Site) error {
	within, base, live := s.all.space.Find(address)
	if offset := address - base; live && offset < within.Size {
		return s.touch(address, min(size, within.Size-offset), write, site)
	}
	return nil
}

func (s *strand) touch(address memory.Address, size uint64, write bool, site *sim.Site) error {
	if write && len(s.all.objects) > 0 {
		s.all.shadow.retire(address, size)
	}
	a := access{site: site, address: address, size: size, thread: s.id, time: s.time + 1, write: write}
	if fault := s.record(&a); fault != nil {
		return s.take(&step{kind: faultStep, fault: fault})
	}
	return nil
}

// record returns the race that an access is part of, if any.
func (s *strand) record(a *access) *Fault {
	r := s.all
	if !r.threaded || s.unwinding {
		return nil
	}
	for len(s.seen) < len(r.strands) {
		s.seen = append(s.seen, 0)
	}
	rival := r.shadow.record(a, s.seen)
	if rival == nil {
		return nil
	}
	address := max(a.address, rival.address)
	within, base, _ := r.space.Find(address)
	fault := &Fault{Verdict: Race, Location: nameOf(within, address-base)}
	for side, racing := range [2]*access{rival, a} {
		fault.Accesses[side] = Access{racing.thread, racing.site, racing.size, racing.write, racing.atomic}
		fault.moments[side] = moment{index: racing.time - 1, isEvent: racing.atomic}
	}
	return fault
}

func (s *strand) Forget(address memory.Address, size uint64) { s.all.shadow.forget(address, size) }

func (s *strand) Spawn(body func(sim.Strand) error, site *sim.Site) (sim.ThreadID, error) {
	s.spawning = body
	err := s.take(&step{kind: spawnStep, Action: sim.Action{Site: site}})
	return s.reply.spawned, err
}

func (s *strand) Join(thread sim.ThreadID, site *sim.Site) (uint64, error) {
	if strands := s.all.strands; thread < 0 || int(thread) >= len(strands) || strands[thread] == nil {
		return 0, ir.Errorf(site.Pos, "there is no thread %d to join", thread)
	}
	return 0, s.take(&step{kind: joinStep, Action: sim.Action{Site: site}, target: thread})
}

// Chooser lets a running thread make choices of its own.
type Chooser struct{ strand *strand }

// NewChooser returns a thread's chooser. root is what [Program.Main] has been called with.
func NewChooser(root sim.Strand, thread sim.ThreadID) Chooser {
	return Chooser{root.(*strand).all.strands[thread]}
}

// Choose returns each number below options, in an execution of its own.
func (c Chooser) Choose(options int, site *sim.Site) (int, error) {
	err := c.strand.take(&step{kind: choiceStep, Action: sim.Action{Site: site}, options: options})
	return int(c.strand.reply.outcome.Value), err
}

// Alone reports whether the program has yet to start a thread.
func (c Chooser) Alone() bool { return !c.strand.all.threaded }

func (s *strand) Await(site *sim.Site) (uint64, error) { return 0, s.Spun(1, site) }

func (s *strand) Spun(actions int, site *sim.Site) error {
	steps := 0
	for steps < len(s.stepped) && s.stepped[len(s.stepped)-1-steps] > s.actions-actions {
		steps++
	}
	return s.take(&step{kind: waitStep, Action: sim.Action{Site: site}, window: window{steps, steps < actions}})
}
