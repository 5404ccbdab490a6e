package lowering

import (
	"math"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/emit"
	"github.com/weft/weft/lowering/internal/parallel"
	"github.com/weft/weft/lowering/internal/tree"
	"github.com/weft/weft/lowering/internal/version"
)

// The versions of a kernel, in the order in which the host tries them.
const (
	// widest is like wide, for the long calls on a large fabric.
	widest = "widest"
	// wide runs iterations side by side, and assumes all that usual calls fulfil.
	wide = "wide"
	// narrow runs one iteration at a time. It is quick to load, and assumes little but that arrays are apart.
	narrow = "narrow"
	// cautious assumes nothing.
	cautious = "cautious"
)

// Limits of the optimiser, whose time grows as the square of a kernel's accesses.
const (
	maxOptimisedNodes    = 6000
	maxOptimisedAccesses = 400
	maxOptimisedDepth    = 12
)

// worthwhile is the least ratio of cycles for which a version is worth its tests and its mapping.
const worthwhile = 1.15

func isOptimisable(t *tree.Tree) bool {
	tooDeep := func(loop *tree.Loop) bool { return len(loop.Body.Nest()) > maxOptimisedDepth }
	return len(t.Nodes) <= maxOptimisedNodes && len(t.Effects) <= maxOptimisedAccesses && !slices.ContainsFunc(t.Loops, tooDeep)
}

// fork returns a unit with a copy of u's tree, to become one version.
func (u *unit) fork(label string) *unit {
	other := &unit{Options: u.Options, ctx: u.ctx, f: u.f, label: label, tree: tree.Rewrite(u.tree, nil)}
	if label == cautious {
		version.DistrustRestrict(other.tree)
	} else {
		other.tree.AddGuard()
		version.TestRestrict(other.tree)
	}
	return other
}

func (u *unit) function() emit.Function {
	return emit.Function{Source: u.f, Tree: u.tree, Plan: u.plan, Version: u.label}
}

func (u *unit) tests() []*tree.Node {
	if u.tree.Guard == nil {
		return nil
	}
	return u.tree.Guard.Tests
}

// neverRuns reports whether one of the host's tests is known to fail.
func (u *unit) neverRuns() bool {
	return slices.ContainsFunc(u.tests(), func(test *tree.Node) bool { return test.IsWord(0) })
}

// lowerPlainly leaves the loops as the source has them, unless Unroll says otherwise.
func (u *unit) lowerPlainly() error {
	if u.Unroll <= 1 {
		return u.run([]pass{addresses}, back)
	}
	skim := pass{"choose", func(u *unit) {
		u.study = parallel.Skim(u.dependences())
		u.factors = u.study.Unrolling(u.Unroll)
	}}
	return u.run([]pass{normalise, skim}, widen, back)
}

// versions returns the forms of a kernel's tree, the last of which needs no test.
func (u *unit) versions() ([]*unit, error) {
	optimise := !u.NoOptimise && isOptimisable(u.tree) && len(u.apart) == 0
	versions := []*unit{u.fork(narrow)}
	var err error
	// Without a loop, the tests would cost more cycles than they save.
	versions[0].tree.Guard.Closed = !optimise || len(u.tree.Loops) == 0
	if optimise {
		versions, err = u.optimisedVersions(versions[0])
	} else {
		err = versions[0].lowerPlainly()
	}
	versions = slices.DeleteFunc(versions, (*unit).neverRuns)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 || len(versions[len(versions)-1].tests()) > 0 {
		last := u.fork(cautious)
		if last.Unroll = 0; optimise {
			err = last.run([]pass{normalise, addresses, updates}, back)
		} else {
			err = last.lowerPlainly()
		}
		versions = append(versions, last)
	}
	if len(versions) == 1 {
		versions[0].label = ""
	}
	return versions, err
}

func (u *unit) optimisedVersions(slim *unit) ([]*unit, error) {
	if err := slim.run(middle, choose); err != nil {
		return nil, err
	}
	versions := []*unit{slim}
	if u.Target != nil && u.Unroll == 0 && u.Largest == (Size{}) && len(u.tree.Loops) > 0 {
		for _, room := range u.rooms() {
			wider, err := u.widerThan(versions[0], room)
			if err != nil {
				return nil, err
			}
			if wider == nil {
				continue
			}
			if len(wider.tests()) <= len(versions[0].tests()) && !wider.needsWork {
				// The wider version has no more tests, so the narrower one would seldom run. Replace it.
				wider.label, versions = wide, versions[1:]
			}
			versions = slices.Insert(versions, 0, wider)
		}
	}
	if versions[len(versions)-1] != slim {
		return versions, nil
	}
	return versions, slim.run(widen, share, runAhead, back)
}

// room is the slots that a version may fill.
type room struct {
	label string
	slots float64
	scale float64 // of the calls that it is meant for
}

// rooms returns the sizes of the wide versions, the smaller first.
func (u *unit) rooms() []room {
	const (
		// Past these the PEs are busy anyway, and mapping is slow.
		slotsPerPE, shareOfSlots = 10, 0.6
		// wideSlots take so long to load that a still larger version suits only some calls.
		wideSlots = 640
	)
	all := min(slotsPerPE*float64(u.Target.PEs), shareOfSlots*float64(u.Target.Slots)) / math.Pow(2, float64(u.Halvings))
	if all < 2*wideSlots {
		return []room{{wide, all, 1}}
	}
	return []room{{wide, wideSlots, 1}, {widest, all, all / wideSlots}}
}

// widerThan returns the best version that fits, or nil if it does not beat the other.
func (u *unit) widerThan(other *unit, within room) (*unit, error) {
	const tries, shrinking = 3, 0.6
	for range tries {
		best, err := u.bestWithin(within)
		if err != nil {
			return nil, err
		}
		now, before := best.model.Estimate(best.factors), parallel.NewModel(other.study, u.Target, within.scale).Estimate(other.factors)
		if before.Cycles < worthwhile*now.Cycles {
			return nil, nil
		}
		// A short call is over before a large configuration has paid for its loading.
		if now.Loading > before.Loading {
			best.needsWork = best.model.RequireWork(now.Loading / (before.Cycles - now.Cycles))
		}
		if best.neverRuns() {
			return nil, nil
		}
		if built, err := best.buildBest(now.Slots); built != nil || err != nil {
			return built, err
		}
		within.slots = shrinking * min(within.slots, now.Slots)
	}
	return nil, nil
}

// bestWithin chooses factors with the loops in their own order and interchanged, and returns the better.
func (u *unit) bestWithin(within room) (*unit, error) {
	var best *unit
	for _, swap := range []bool{true, false} {
		next := u.fork(within.label)
		next.bold, next.slots, next.scale, next.swap = true, within.slots, within.scale, swap
		if err := next.run(middle, choose); err != nil {
			return nil, err
		}
		if best == nil || next.model.Estimate(next.factors).Total() <= best.model.Estimate(best.factors).Total() {
			best = next
		}
		if !next.swap {
			break
		}
	}
	return best, nil
}

// buildBest builds the chosen plan and a smaller one, and returns the one that the survey
// prefers, or nil if neither fits.
func (u *unit) buildBest(slots float64) (*unit, error) {
	const smaller = 0.6
	plans := []parallel.Plan{u.factors}
	if plan := u.model.Choose(smaller * slots); u.Survey != nil && !plan.IsSerial() {
		plans = append(plans, plan)
	}
	var best *unit
	leastCost := math.Inf(1)
	for _, plan := range plans {
		candidate := *u
		candidate.factors = plan
		if err := candidate.run(widen, share, runAhead, back); err != nil || u.Survey == nil {
			return &candidate, err
		}
		kernel, err := emit.Kernel(u.ctx, []emit.Function{candidate.function()}, nil, emit.Limits{})
		if err != nil {
			return nil, err
		}
		if cost := u.costOf(kernel); cost < leastCost {
			best, leastCost = &candidate, cost
		}
	}
	return best, nil
}

// costOf returns the cycles of a call with its loading, or infinity if a graph does not fit.
func (u *unit) costOf(kernel *ir.Kernel) (cycles float64) {
	for _, g := range kernel.Graphs {
		forecast, fits := u.Survey(g)
		if !fits {
			return math.Inf(1)
		}
		cycles += forecast.Cycles + u.Target.LoadCycles*float64(forecast.Slots)
	}
	return cycles
}
