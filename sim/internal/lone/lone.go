// Package lone gives the simulators' tests a strand for a thread that has no company.
package lone

import (
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/sim"
)

// strand has only the methods that an engine may call.
type strand struct {
	sim.Strand
	memory *rc11.Engine
	now    uint64
	taken  sim.BankSet
}

// NewPort returns a port that fails an engine which goes back in time, or which
// linearizes an action outside its issue and retirement.
func NewPort(space *memory.Space) *sim.Port {
	return &sim.Port{Strand: &strand{memory: rc11.New(space, rc11.Options{})}}
}

func (s *strand) Thread() sim.ThreadID { return 0 }

func (s *strand) Reach(cycle uint64) error {
	if cycle < s.now {
		return fmt.Errorf("cycle %d is reached after cycle %d", cycle, s.now)
	}
	if cycle > s.now {
		s.now, s.taken = cycle, 0
	}
	return nil
}

func (s *strand) Claim(banks sim.BankSet) bool { return s.taken.Claim(banks) }

func (s *strand) Perform(action *sim.Action) (sim.Outcome, error) {
	if action.Issued > s.now || action.Retires <= s.now {
		return sim.Outcome{}, fmt.Errorf("%+v linearizes in cycle %d", action, s.now)
	}
	return s.memory.Perform(0, s.now, action)
}
