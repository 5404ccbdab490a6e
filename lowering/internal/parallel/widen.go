package parallel

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/tree"
)

// Factors say how many of a loop's iterations run side by side: Copies loops of Lanes each.
type Factors struct {
	Lanes, Copies int
}

// Plan holds the factors by loop.
type Plan []Factors

// Serial returns the plan that leaves every loop as it is.
func (s *Study) Serial() Plan { return slices.Repeat(Plan{{1, 1}}, len(s.freedoms)) }

// IsSerial reports whether p leaves every loop as it is.
func (p Plan) IsSerial() bool {
	return !slices.ContainsFunc(p, func(f Factors) bool { return f != Factors{1, 1} })
}

// Unrolling returns the plan that gives each innermost counted loop so many lanes.
func (s *Study) Unrolling(lanes int) Plan {
	plan := s.Serial()
	for i, f := range s.freedoms {
		if f.canJam && !f.loop.Body.HasLoops() {
			plan[i].Lanes = lanes
		}
	}
	return plan
}

// lane builds the code of one of the iterations that run side by side.
type lane struct {
	tree.Copier
	places []tree.Place // for each old loop around
}

// bundle is the lanes that are built in one region, in the order of their iterations.
type bundle struct {
	lanes []lane
	// jammed are the old loops that the lanes are different iterations of.
	jammed []*freedom
}

type widener struct {
	*Study
	plan   Plan
	trips  []float64 // guesses, by old loop; may be nil
	stamps int
}

// Widen returns the tree that follows plan. Each of its accesses has an origin. Trips may be nil.
func (s *Study) Widen(plan Plan, trips []float64) *tree.Tree {
	w := &widener{Study: s, plan: plan, trips: trips}
	t := tree.RewriteWith(s.Tree, nil, func(c tree.Copier) {
		w.region(s.Tree.Top, bundle{lanes: []lane{{Copier: c}}}, nil)
	})
	for i, f := range s.freedoms {
		switch lanes := plan[i].Lanes; {
		case lanes > 1 && !f.loop.Body.HasLoops():
			t.Remark(f.loop.Pos, ir.Unrolled, lanes)
		case lanes > 1 && f.skewed != nil:
			t.Remark(f.loop.Pos, ir.Skewed, int(f.lag))
			fallthrough
		case lanes > 1:
			t.Remark(f.loop.Pos, ir.Jammed, lanes)
		}
		if plan[i].Copies > 1 {
			t.Remark(f.loop.Pos, ir.Copied, plan[i].Copies)
		}
	}
	return t
}

func (w *widener) stamp() int {
	w.stamps++
	return w.stamps
}

func (b bundle) in(region *tree.Region) bundle {
	b.lanes = slices.Clone(b.lanes)
	for i := range b.lanes {
		b.lanes[i].Copier = b.lanes[i].In(region)
	}
	return b
}

// entering returns the lane inside a loop.
func (l lane) entering(place tree.Place) lane {
	places := append(slices.Clip(l.places), place)
	l.places = places
	l.Origin = func(old *tree.Node) *tree.Origin { return &tree.Origin{Effect: old, Places: places} }
	return l
}

// split returns the bundles whose lanes agree in the loops that differs picks.
func (b bundle) split(differs func(*freedom) bool) []bundle {
	var apart, together []*freedom
	for _, f := range b.jammed {
		if differs(f) {
			apart = append(apart, f)
		} else {
			together = append(together, f)
		}
	}
	var parts []bundle
	for _, l := range b.lanes {
		at := slices.IndexFunc(parts, func(part bundle) bool {
			return !slices.ContainsFunc(apart, func(f *freedom) bool { return l.number(f) != part.lanes[0].number(f) })
		})
		if at < 0 {
			at, parts = len(parts), append(parts, bundle{jammed: together})
		}
		parts[at].lanes = append(parts[at].lanes, l)
	}
	return parts
}

// number returns which of a jammed loop's lanes l is in.
func (l lane) number(f *freedom) int64 { return l.places[len(f.loop.Body.Parent.Nest())].Offset }

// region copies old for each lane. Chain, unless nil, wraps the copying of each tail; see [head].
func (w *widener) region(old *tree.Region, b bundle, chain func(lane int, tail func())) {
	for i := range b.lanes {
		if b.lanes[i].Origin == nil {
			b.lanes[i].Origin = func(old *tree.Node) *tree.Origin { return &tree.Origin{Effect: old} }
		}
		b.lanes[i].Enter(old)
	}
	together := len(old.Steps)
	if slices.ContainsFunc(b.jammed, func(f *freedom) bool { return !f.independent || (f.chained && f.loop.Body == old) }) {
		together = head(old)
	}
	for _, step := range old.Steps[:together] {
		w.step(step, b)
	}
	for i, l := range b.lanes {
		tail := func() {
			for _, step := range old.Steps[together:] {
				l.CopyStep(step)
			}
			l.Leave(old)
		}
		if chain == nil {
			tail()
		} else {
			chain(i, tail)
		}
	}
}

func (w *widener) step(old tree.Step, b bundle) {
	if old.Effect != nil {
		for _, l := range b.lanes {
			l.CopyStep(old)
		}
		return
	}
	for _, part := range b.split(func(f *freedom) bool { return controlVaries(old, f.varying) }) {
		if old.Branch != nil {
			w.branch(old.Branch, part)
		} else {
			w.loop(old.Loop, part)
		}
	}
}

func (w *widener) branch(old *tree.Branch, b bundle) {
	first, merges := b.lanes[0], w.uses.Products(tree.Step{Branch: old})
	fill := func(arm *tree.Region, side int) (values []*tree.Node) {
		inside := b.in(arm)
		w.region(old.Arms[side], inside, nil)
		for _, l := range inside.lanes {
			values = append(values, l.Operands(merges, side)...)
		}
		return values
	}
	var merged []*tree.Node
	if condition := first.Node(old.Condition); condition.Kind == tree.Constant && old.Guard == nil {
		merged = fill(first.Region, int(condition.Bits))
	} else {
		merged = first.FillBranch(first.BranchLike(old), func(arm tree.Copier, side int) []*tree.Node { return fill(arm.Region, side) })
	}
	for i, l := range b.lanes {
		l.SetAll(merges, merged[i*len(merges):])
	}
}

// CheckSize refuses a plan whose innermost loops have too many lanes to build.
func (s *Study) CheckSize(plan Plan) error {
	size := len(s.Tree.Nodes)
	for i, loop := range s.Tree.Loops {
		if lanes := plan[i].Lanes; lanes > 1 {
			if size += lanes * s.uses.Size(loop.Body); size > tree.MaxNodes {
				return ir.Errorf(loop.Pos, "unrolled %d times, %s has more than %d operations", lanes, s.Tree.Name, tree.MaxNodes).
					WithRemedy("unroll less")
			}
		}
	}
	return nil
}
