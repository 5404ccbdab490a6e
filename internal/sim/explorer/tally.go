package explorer

import (
	"slices"

	"github.com/weft/weft/sim/explore"
)

// tally is what some searches have found.
type tally struct {
	explore.Result
	outcomes map[string]*uint64 // see worker.noteFinalState
	stopped  bool               // by the last of Faults
}

func (t *tally) explored() uint64 { return t.Executions + t.Abandoned + t.Blocked }

func (t *tally) countStatus(status int, executions uint64) {
	if t.Statuses == nil {
		t.Statuses = map[int]uint64{}
	}
	t.Statuses[status] += executions
}

func (t *tally) add(other *tally) {
	t.Executions += other.Executions
	t.Abandoned += other.Abandoned
	t.Blocked += other.Blocked
	t.Bounds |= other.Bounds
	t.stopped = other.stopped
	for _, fault := range other.Faults {
		if !slices.ContainsFunc(t.Faults, fault.IsSameAs) {
			t.Faults = append(t.Faults, fault)
		}
	}
	for status, executions := range other.Statuses {
		t.countStatus(status, executions)
	}
	for outcome, count := range other.outcomes {
		if sum := t.outcomes[outcome]; sum != nil {
			*sum += *count
		} else {
			t.outcomes[outcome] = count
		}
	}
}

// finish picks the fault that stopped the exploration, else the first race, else the first
// of any kind. If executions end at their faults, any fault makes the result incomplete.
func (t *tally) finish(outlivesFaults bool) {
	t.Complete = t.Bounds == 0 && !t.stopped && (outlivesFaults || len(t.Faults) == 0)
	switch race := slices.IndexFunc(t.Faults, func(f *explore.Fault) bool { return f.Verdict == explore.Race }); {
	case t.stopped:
		t.Fault = t.Faults[len(t.Faults)-1]
	case len(t.Faults) > 0:
		t.Fault = t.Faults[max(race, 0)]
	}
}
