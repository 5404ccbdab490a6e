package check

import (
	"slices"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/check/instrument"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// overrides supplies the hooks of an instrumented program, and its per-lane accesses.
func overrides(p *instrument.Program) map[ssa.FuncID]core.Builtin {
	table := map[ssa.FuncID]core.Builtin{}
	for hook, id := range p.Hooks {
		table[id] = func(t *core.Thread, args, _ []uint64) error { return callHook(instrument.Hook(hook), t, args) }
	}
	for id, f := range p.Funcs {
		if f.Lanes != 0 {
			table[ssa.FuncID(id)] = newLanes(f).perform
		}
	}
	return table
}

func callHook(hook instrument.Hook, t *core.Thread, args []uint64) error {
	checked := t.Strand().(*checkedStrand)
	switch strand := checked.Strand; hook {
	case instrument.EnterLoop:
		checked.enterLoop(t.Depth())
	case instrument.Landed:
		checked.leaveLoopsFrom(t.Depth() + 1)
	case instrument.Reenter:
		checked.leaveLoopsFrom(t.Depth())
		for range args[0] {
			checked.enterLoop(t.Depth())
		}
	case instrument.Iterate:
		return strand.Iterate(args[1:1+args[0]], args[1+args[0]:], t.Site(""))
	case instrument.LeaveLoops:
		checked.leaveLoops(int(args[0]))
	case instrument.Use:
		return strand.Use(args[0], args[1], t.Site(""))
	case instrument.IgnoreValue:
		strand.IgnoreValue()
	case instrument.Retry:
		return strand.Abandon(t.Site(""))
	default:
		strand.Copied(args[0], args[1], args[2])
	}
	return nil
}

func (s *checkedStrand) enterLoop(depth int) {
	s.loopDepths = append(s.loopDepths, depth)
	s.EnterLoop()
}

func (s *checkedStrand) leaveLoops(count int) {
	s.loopDepths = s.loopDepths[:len(s.loopDepths)-count]
	s.LeaveLoops(count)
}

// leaveLoopsFrom leaves the open loops of all calls at depth or deeper.
func (s *checkedStrand) leaveLoopsFrom(depth int) {
	if kept, _ := slices.BinarySearch(s.loopDepths, depth); kept < len(s.loopDepths) {
		s.leaveLoops(len(s.loopDepths) - kept)
	}
}

// lanes is a per-lane access. The source gives its lanes no order.
type lanes struct {
	count  int
	action sim.Action
}

func newLanes(f *ssa.Func) lanes {
	access := f.LaneAccess()
	l := lanes{f.Lanes, sim.Action{Contract: access.Contract}}
	l.action.Kind = access.ActorKind()
	if access.Kind == ssa.Load {
		l.action.Type = f.Values[access.Results[0]].Type
	} else {
		l.action.Type = f.Values[access.Args[1]].Type
	}
	return l
}

// perform takes a row of words for each of the addresses, the expected values, the operands and the mask.
func (l lanes) perform(t *core.Thread, args, results []uint64) error {
	rows, strand := slices.Collect(slices.Chunk(args, l.count)), t.Strand().(explorer.Strand)
	var waiting []int
	for lane, active := range rows[len(rows)-1] {
		if active != 0 {
			waiting = append(waiting, lane)
		}
	}
	for len(waiting) > 0 {
		rivals := l.rivals(waiting, rows[0], strand.Alone())
		chosen, err := strand.Choose(len(rivals), t.Site(""))
		if err != nil {
			return err
		}
		lane, action := rivals[chosen], l.action
		action.Address, action.Operand, action.Site = rows[0][lane], rows[len(rows)-2][lane], t.Site("")
		if action.Kind == ir.CmpXchg {
			action.Expected = rows[1][lane]
		}
		outcome, err := t.Perform(action)
		if err != nil {
			return err
		}
		for row := range len(results) / l.count {
			results[row*l.count+lane] = [...]uint64{outcome.Value, arith.Bool(outcome.Success)}[row]
		}
		waiting = slices.DeleteFunc(waiting, func(other int) bool { return other == lane })
	}
	return nil
}

// rivals returns the waiting lanes to try next. It leaves out choices that no thread could tell apart.
func (l lanes) rivals(waiting []int, addresses []uint64, alone bool) []int {
	if alone && l.action.Kind == ir.Load {
		return waiting[:1]
	}
	// The order of updates decides what they may read without a cycle of program order and reads-from.
	if access, loadOrStore := l.action.Contract.(ir.Atomic); alone || (loadOrStore && access.Ordering <= ir.Monotonic) {
		return slices.DeleteFunc(slices.Clone(waiting), func(lane int) bool { return addresses[lane] != addresses[waiting[0]] })
	}
	return waiting
}
