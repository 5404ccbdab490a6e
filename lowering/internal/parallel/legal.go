// Package parallel runs a loop's iterations side by side, and chooses how many.
//
// Jamming makes one iteration out of several, called lanes. The lanes share each inner loop
// and branch that decides alike for them all, and so the loads in it that have one address.
// Copying deals the iterations out among loops that each have their own control.
package parallel

import (
	"slices"

	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/loops"
	"github.com/weft/weft/lowering/internal/tree"
)

// freedom records the ways in which a loop's dependences let it be widened.
type freedom struct {
	loop *tree.Loop
	// varying holds the nodes that can differ between lanes.
	varying map[*tree.Node]bool
	// independent says that no iteration conflicts with another in memory, and backwards
	// that one waits for an access at or after its own place in the body.
	independent, backwards bool
	// chained says that a carried value passes from lane to lane.
	chained    bool
	canJam     bool
	reductions map[*tree.Node]loops.Reduction // nil unless the loop can be copied
	skewed     *tree.Loop                     // the inner loop that lanes must run one behind the other
	lag        int64
}

// Study is a tree's dependences, with the freedom of each of its loops.
type Study struct {
	*dependence.Analysis
	uses     *tree.Uses
	freedoms []*freedom // by loop
}

// NewStudy studies each loop. It also adds the guards' tests that the tree needs under any plan.
func NewStudy(a *dependence.Analysis) *Study {
	a.Settle()
	s := &Study{Analysis: a, uses: tree.FindUses(a.Tree)}
	for _, loop := range a.Tree.Loops {
		s.freedoms = append(s.freedoms, s.study(loop))
	}
	return s
}

// Skim returns a study that allows only unrolling, and takes no time for dependences.
func Skim(a *dependence.Analysis) *Study {
	s := &Study{Analysis: a, uses: tree.FindUses(a.Tree)}
	for _, loop := range a.Tree.Loops {
		_, ranged := loop.Range()
		s.freedoms = append(s.freedoms, &freedom{loop: loop, backwards: true, chained: true, canJam: ranged && !loop.Body.HasLoops()})
	}
	return s
}

func (s *Study) study(loop *tree.Loop) *freedom {
	f := &freedom{loop: loop, backwards: true, chained: len(s.uses.Carried(loop)) > 0}
	if loop.Body.IsCold() {
		return f
	}
	var conflicts [][2]*tree.Node
	f.backwards = false
	plain := s.Tree.AllPlain(loop.Body.Effects)
	for _, first := range s.Tree.EffectsIn(loop.Body.Effects) {
		for _, second := range s.Tree.EffectsIn(loop.Body.Effects) {
			if plain && s.Across(loop, first, second) {
				conflicts = append(conflicts, [2]*tree.Node{first, second})
				f.backwards = f.backwards || first.Action.Index > second.Action.Index
			}
		}
	}
	f.independent, f.backwards = plain && conflicts == nil, f.backwards || !plain
	if _, ranged := loop.Range(); !ranged || (!plain && loop.Body.HasLoops()) {
		return f
	}
	f.varying = s.findVarying(loop)
	f.canJam = s.carriedStayInTail(loop) && !slices.ContainsFunc(conflicts, func(pair [2]*tree.Node) bool {
		return loop.Body.HasLoops() && !s.keepsOrder(f, pair[0], pair[1], loop.Body, dependence.Prefix(loop, dependence.Later()))
	})
	if f.independent {
		f.reductions = s.findReductions(loop)
	}
	return f
}

// spread adds to found all that is computed from n in loop.
func (s *Study) spread(loop *tree.Loop, n *tree.Node, found map[*tree.Node]bool) {
	if found[n] || !loop.Varies(n) {
		return
	}
	found[n] = true
	if s.uses.Count(n) == 0 {
		return
	}
	for _, reader := range s.uses.Readers(n) {
		s.spread(loop, reader, found)
	}
}

func (s *Study) findVarying(loop *tree.Loop) map[*tree.Node]bool {
	varying := map[*tree.Node]bool{}
	for _, n := range append(s.uses.Carried(loop), loop.Counter) {
		s.spread(loop, n, varying)
	}
	effects := s.Tree.EffectsIn(loop.Body.Effects)
	for _, n := range effects {
		if !n.IsPlain() || (n.IsLoad() && slices.ContainsFunc(effects, func(other *tree.Node) bool { return s.Inside(loop, other, n) })) {
			s.spread(loop, n, varying)
		}
	}
	for before := 0; before != len(varying); {
		before = len(varying)
		s.spreadControl(loop, loop.Body, varying)
	}
	return varying
}

// spreadControl adds what leaves a branch or a loop that decides differently for each lane.
func (s *Study) spreadControl(loop *tree.Loop, region *tree.Region, varying map[*tree.Node]bool) {
	for _, step := range region.Steps {
		if step.Effect == nil && controlVaries(step, varying) {
			for _, product := range s.uses.Products(step) {
				s.spread(loop, product, varying)
			}
		}
		for _, inner := range step.Regions() {
			s.spreadControl(loop, inner, varying)
		}
	}
}

func controlVaries(step tree.Step, varying map[*tree.Node]bool) bool {
	if step.Branch != nil {
		return step.Branch.Guard != nil || varying[step.Branch.Condition]
	}
	return varying[step.Loop.Repeat]
}

// head returns how many of region's steps the lanes take together: those up to the last that
// holds a loop. Each lane takes all of the rest, the tail, in its turn.
func head(region *tree.Region) int {
	for i, step := range slices.Backward(region.Steps) {
		if step.HasLoops() {
			return i + 1
		}
	}
	return 0
}

// carriedStayInTail reports whether no lane needs the one before until its tail.
func (s *Study) carriedStayInTail(loop *tree.Loop) bool {
	dependent := map[*tree.Node]bool{}
	for _, n := range s.uses.Carried(loop) {
		s.spread(loop, n, dependent)
	}
	stays := true
	for _, step := range loop.Body.Steps[:head(loop.Body)] {
		s.uses.Each(step, func(n *tree.Node) { stays = stays && !dependent[n] })
	}
	return stays
}

// keepsOrder reports whether first, in one lane, still comes before second in a later
// lane, and without holding that lane back for a whole inner loop.
func (s *Study) keepsOrder(f *freedom, first, second *tree.Node, region *tree.Region, gaps []dependence.Gap) bool {
	at, other := region.StepOf(first), region.StepOf(second)
	if min(at, other) >= head(region) {
		return true
	}
	step := region.Steps[at]
	if at != other || step.Effect != nil || controlVaries(step, f.varying) {
		return at == other && step.Effect != nil
	}
	if step.Branch != nil {
		for _, arm := range step.Branch.Arms {
			if arm.Contains(first.Region) && arm.Contains(second.Region) {
				return s.keepsOrder(f, first, second, arm, gaps)
			}
		}
		return false
	}
	inner, gaps := step.Loop, slices.Clip(gaps)
	const maxLag = 2
	for lag := range int64(maxLag + 1) {
		if s.Conflict(first, second, append(gaps, dependence.Gap{Min: -dependence.Unbounded, Max: -lag - 1})...) {
			continue
		}
		if lag == 0 {
			return s.keepsOrder(f, first, second, inner.Body, append(gaps, dependence.Gap{Max: dependence.Unbounded}))
		}
		_, ranged := inner.Range()
		canSkew := ranged && !inner.Body.HasLoops() && inner.Outer() == f.loop && (f.skewed == nil || f.skewed == inner)
		f.skewed, f.lag = inner, max(f.lag, lag)
		return canSkew
	}
	return false
}

// findReductions returns nil unless all that iterations pass on or give out is reductions.
func (s *Study) findReductions(loop *tree.Loop) map[*tree.Node]loops.Reduction {
	reductions, results := map[*tree.Node]loops.Reduction{}, map[*tree.Node]bool{}
	for _, n := range s.uses.Carried(loop) {
		reduction, ok := loops.FindReduction(n, s.uses)
		if !ok || n.Args[0] == nil {
			return nil
		}
		reductions[n], results[n.Args[1]] = reduction, true
	}
	for _, exit := range s.uses.Products(tree.Step{Loop: loop}) {
		if !results[exit.Args[0]] {
			return nil
		}
	}
	return reductions
}
