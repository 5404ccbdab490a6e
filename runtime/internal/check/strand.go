package check

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/device"
)

// checkedStrand keeps the hardware from the explorer. It serves device accesses, which the
// timer counts for want of time, and turns a target's scopes into LLVM's own.
type checkedStrand struct {
	explorer.Strand
	in         *instance
	accesses   uint64
	loopDepths []int // of the call that each open loop is in
}

func (s *checkedStrand) Perform(action *sim.Action) (sim.Outcome, error) {
	if _, plain := action.Contract.(ir.Plain); !plain {
		s.in.atomics[action.Site] = true
	}
	if !action.MMIO {
		return s.Strand.Perform(s.inStandardScope(action))
	}
	s.accesses++
	s.NoteEffect() // the next access may find the device changed
	outcome, err := s.in.bus.Perform(s.Thread(), s.accesses, action)
	if err != nil {
		return sim.Outcome{}, &ir.Error{Pos: action.Site.Pos, Cause: err}
	}
	return outcome, nil
}

// inStandardScope narrows an action in one of the fabric's local scopes to a single thread. Other
// scopes can stay: the explorer knows those of groups, and takes any other to hold all threads.
func (s *checkedStrand) inStandardScope(action *sim.Action) *sim.Action {
	if len(s.in.localScopes) == 0 {
		return action
	}
	if access, _ := ir.AccessOf(action.Contract); !slices.Contains(s.in.localScopes, access.Scope.Key) {
		return action
	}
	narrowed := *action
	narrowed.Contract = ir.WithScope(action.Contract, ir.Scope{Kind: ir.SingleThreadScope})
	return &narrowed
}

func (s *checkedStrand) Spawn(body func(sim.Strand) error, site *sim.Site) (sim.ThreadID, error) {
	if s.Thread() != 0 && s.in.options.Groups.Exist() {
		cause := errors.New("a thread other than main starts a thread, whose tile, and so its scopes, would depend on timing")
		return 0, (&ir.Error{Pos: site.Pos, Cause: ir.Unsupported(cause)}).WithRemedy("start all threads from main")
	}
	return s.Strand.Spawn(func(child sim.Strand) error {
		return body(&checkedStrand{Strand: child.(explorer.Strand), in: s.in})
	}, site)
}

// uncheckable stands in for a device through which threads could communicate.
type uncheckable struct{}

var errUncheckable = ir.Unsupported(errors.New(
	"the memory model does not order a device's accesses; use weft run with --memory weak and several seeds"))

func (uncheckable) Read(device.Access) (uint64, error) { return 0, errUncheckable }
func (uncheckable) Write(device.Access, uint64) error  { return errUncheckable }

func (uncheckable) Update(device.Access, func(uint64) (uint64, bool)) error { return errUncheckable }
