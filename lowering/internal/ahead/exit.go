package ahead

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/loops"
	"github.com/weft/weft/lowering/internal/parallel"
	"github.com/weft/weft/lowering/internal/tree"
)

const (
	// leastExitGain is the ratio of cycles for which running past an exit is worth its slots.
	leastExitGain = 1.2
	maxLead       = 32
)

// PastExits lets the loops that wait for their own exit test run some iterations ahead of it.
//
// An iteration then has two parts. The early part computes the test and the carried values, without
// a branch, and with loads that only guess. The rest runs only if the iteration is real: it makes the
// stores, confirms the guesses and fails where the program would.
func PastExits(a *dependence.Analysis, target *parallel.Target) *tree.Tree {
	old := newCosts(a.Tree, target)
	chosen := slices.DeleteFunc(slices.Clone(a.Tree.Loops), func(loop *tree.Loop) bool { return !canLead(a, old.uses, loop) })
	if len(chosen) == 0 {
		return a.Tree
	}
	// Timing a rewritten loop is easier than predicting it, so rewrite a trial copy first.
	trial, copies := runAhead(a.Tree, chosen)
	now := newCosts(trial, target)
	leads := map[*tree.Loop]int{}
	chosen = slices.DeleteFunc(chosen, func(loop *tree.Loop) bool {
		if copies[loop] != nil && now.hasRoom(0) {
			leads[loop] = chooseLead(old, now, loop, copies[loop], waitsForOuterLoop(a, loop))
		}
		return leads[loop] == 0
	})
	if len(chosen) == 0 {
		return a.Tree
	}
	t, copies := runAhead(a.Tree, chosen)
	for _, loop := range chosen {
		copies[loop].Ahead.Lead = leads[loop]
		t.Remark(loop.Pos, ir.Speculated, leads[loop])
	}
	return t
}

// canLead reports whether loop waits for its exit, and for nothing in memory.
func canLead(a *dependence.Analysis, uses *tree.Uses, loop *tree.Loop) bool {
	if loop.Counter != nil || loops.IsCounted(loop) || !loop.Varies(loop.Repeat) || !isCandidate(a.Tree, loop) {
		return false
	}
	early := sliceOf(loop, append(nextValues(uses.Carried(loop)), loop.Repeat))
	effects := slices.DeleteFunc(slices.Clone(a.Tree.EffectsIn(loop.Body.Effects)), func(n *tree.Node) bool { return !n.HasAddress() })
	for i, later := range effects {
		if early[later] && !later.IsLoad() {
			return false
		}
		for _, earlier := range effects[:i] {
			if a.Across(loop, later, earlier) || (early[later] && (a.Within(earlier, later) || a.Across(loop, earlier, later))) {
				return false
			}
		}
	}
	return true
}

// waitsForOuterLoop reports whether a run of loop waits for a store that follows the run before.
func waitsForOuterLoop(a *dependence.Analysis, loop *tree.Loop) bool {
	outer := loop.Outer()
	if outer == nil {
		return false
	}
	return slices.ContainsFunc(a.Tree.EffectsIn(loop.Body.Effects), func(load *tree.Node) bool {
		precedes := func(store *tree.Node) bool { return store.HasAddress() && a.Across(outer, store, load) }
		return load.IsLoad() && slices.ContainsFunc(a.Tree.EffectsIn(outer.Body.Effects), precedes)
	})
}

func nextValues(carried []*tree.Node) []*tree.Node {
	next := make([]*tree.Node, len(carried))
	for i, n := range carried {
		next[i] = n.Args[1]
	}
	return next
}

// sliceOf returns what some values are computed from, within one iteration of loop.
func sliceOf(loop *tree.Loop, values []*tree.Node) map[*tree.Node]bool {
	found := map[*tree.Node]bool{}
	for pending := slices.Clone(values); len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if n == nil || found[n] || !loop.Varies(n) {
			continue
		}
		found[n] = true
		if n.Kind == tree.Merge {
			pending = append(pending, n.Branch.Condition)
		}
		if n.Kind != tree.Carried {
			pending = append(pending, n.Args...)
		}
	}
	return found
}

// chooseLead returns how many iterations a loop should run ahead, or 0 if it would not gain.
func chooseLead(old, now costs, before, after *tree.Loop, ordered bool) int {
	// The test's result passes a carry in the old loop, and also a Lead and its route in the new.
	const carry, leadPath, leadSlots = 1, 2, 4
	waited, latency := 0.0, 0.0
	for _, n := range old.uses.Carried(before) {
		waited = max(waited, old.Delay(before, n, before.Repeat, parallel.QuickestArms)+carry)
	}
	for _, n := range now.uses.Carried(after) {
		latency = max(latency, now.Delay(after, n, after.Repeat, parallel.SlowestArms))
	}
	was := max(waited, old.recurrence(before, parallel.QuickestArms), old.demand(before, 0))
	// Running ahead delays the ordering tokens into and out of a run. Even
	// the shortest run must stay within worstLoss.
	const orderingDelay, leastOuterRing = 3, 4
	if shortest := was + leastOuterRing; ordered && shortest+orderingDelay > worstLoss*shortest {
		return 0
	}
	demand := now.demand(after, leadSlots)
	interval := max(now.recurrence(after, parallel.SlowestArms), demand)
	// Routes lengthen the path, unless the lead covers them too.
	const routing = 1.15
	lead := min(roundUp(routing*(latency+leadPath)/interval), maxLead)
	// Even the shortest run starts lead+1 iterations, which matters in a loop that runs many times.
	shortestRun := max(worstLoss*was, latency+leadPath+carry)
	for before.Outer() != nil && lead > 1 && float64(lead+1)*interval > shortestRun {
		lead--
	}
	interval = max(interval, (latency+leadPath+carry)/float64(lead+1))
	trips := tripsOf(before)
	if (trips+float64(lead))*interval*leastExitGain > trips*was {
		return 0
	}
	return lead
}

// runAhead rewrites some loops, and returns their copies. Their leads are yet to be set.
func runAhead(old *tree.Tree, chosen []*tree.Loop) (*tree.Tree, map[*tree.Loop]*tree.Loop) {
	copies := map[*tree.Loop]*tree.Loop{}
	var running *scout
	t := tree.Rewrite(old, func(c tree.Copier, step tree.Step) bool {
		switch {
		case running != nil:
			return running.follow(c, step)
		case !slices.Contains(chosen, step.Loop):
			return false
		}
		loop := c.LoopLike(step.Loop)
		running = newScout(c.In(loop.Body), step.Loop)
		running.fill(c)
		copies[step.Loop], running = loop, nil
		return true
	})
	return t, copies
}

// fill builds both parts of the body, and the values that leave for outside.
func (s *scout) fill(outside tree.Copier) {
	c, old := s.Copier, s.old
	loop := c.Region.Loop
	carried, exits := c.Uses.Carried(old), c.Uses.Products(tree.Step{Loop: old})
	for _, n := range carried {
		c.Set(n, outside.Carry(loop, n.Type, c.Node(n.Args[0])))
	}
	isReal := outside.Carry(loop, arith.I1, c.Truth(true))

	var last []*tree.Node
	c.Tree.Fill(loop.Body, func() {
		loop.Repeat = s.exact.early(old.Repeat)
		for i, n := range carried {
			loop.Carried[i].Args[1] = s.hoping.early(n.Args[1])
		}
		last = c.If(isReal, make([]*tree.Node, len(exits)), func(arm *tree.Region) []*tree.Node {
			c.In(arm).Steps(old.Body)
			return c.Operands(exits, 0)
		})
	})

	isReal.Args[1] = c.Op(arith.And, isReal, loop.Repeat)
	loop.Ahead = &tree.Ahead{Real: isReal}
	for i, exit := range exits {
		c.Set(exit, outside.Exit(loop, cmp.Or(s.exact.copies[exit.Args[0]], last[i])))
	}
}
