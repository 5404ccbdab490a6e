package system

import (
	"errors"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// strand puts a thread's actions in a queue before the simulator. It is no [sim.Driver], as
// an action may have to wait in the middle of an engine's step.
type strand struct {
	sim.Strand
	actions *provider
}

// Claim always succeeds: what an access contends for is the simulator's to say.
func (s *strand) Claim(sim.BankSet) bool { return true }

// Perform returns once the action is admitted. Meanwhile the strand's clock passes that of
// a fabric, whose later actions then linearize late, as if they had queued behind this one.
func (s *strand) Perform(action *sim.Action) (sim.Outcome, error) {
	if action.Payload != nil {
		return s.performVector(action)
	}
	for {
		outcome, err := s.Strand.Perform(action)
		refusal, refused := errors.AsType[notAdmitted](err)
		if !refused {
			return outcome, err
		}
		if err := s.Reach(refusal.until); err != nil {
			return sim.Outcome{}, err
		}
	}
}

// performVector shows the simulator a vector access as one range, or as one for each run of active lanes.
func (s *strand) performVector(action *sim.Action) (sim.Outcome, error) {
	outcome, err := s.Strand.Perform(action)
	if err != nil {
		return outcome, err
	}
	for from, to := range action.Payload.Runs() {
		done, err := s.Moved(action.Issued, action.Address+from, to-from, action.Kind != ir.Load)
		if err != nil {
			return outcome, err
		}
		outcome.Delay = max(outcome.Delay, max(done, action.Retires)-action.Retires)
	}
	return outcome, nil
}

// Moved implements [sim.Mover].
func (s *strand) Moved(cycle uint64, address memory.Address, size uint64, write bool) (uint64, error) {
	return s.actions.move(s.Thread(), cycle, address, size, write)
}

func (s *strand) Spawn(body func(sim.Strand) error, site *sim.Site) (sim.ThreadID, error) {
	child, err := s.Strand.Spawn(func(timed sim.Strand) error {
		if err := body(&strand{Strand: timed, actions: s.actions}); err != nil {
			return err
		}
		s.actions.seating.unseat(timed.Thread())
		s.actions.link.tell("finish %d", timed.Thread())
		return nil
	}, site)
	if err == nil {
		s.actions.seating.seat(child)
		s.actions.link.tell("spawn %d %d", s.Thread(), child)
	}
	return child, err
}

func (s *strand) Join(thread sim.ThreadID, site *sim.Site) (uint64, error) {
	cycle, err := s.Strand.Join(thread, site)
	if err == nil {
		s.actions.link.tell("join %d %d", s.Thread(), thread)
	}
	return cycle, err
}
