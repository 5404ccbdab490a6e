// Package join makes one vector access of plain accesses that lie side by side in memory.
//
// The other passes see each lane of a plain vector as an access of its own, so that they can
// forward, promote and compare it like any other. This pass runs after them. It moves the
// accesses that belong together into consecutive steps and marks them [tree.Action.Joined]. They
// are ordered one by one, and become one actor only when the graph is emitted.
package join

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// maxDistance bounds the effects that an access may move past, and so the time of the pass.
const maxDistance = 512

// Accesses joins the lanes of each of the source's vectors that still has them all. It also joins
// any other neighbours, into accesses of at most so many bytes.
func Accesses(t *tree.Tree, analyse func() *dependence.Analysis, bytes int) *tree.Tree {
	if bytes == 0 && !slices.ContainsFunc(t.Effects, func(n *tree.Node) bool { return n.Action.Beat != nil }) {
		return t
	}
	j := &joiner{Analysis: analyse(), bytes: bytes, runs: map[*tree.Node]*run{}, conflicts: map[[2]*tree.Node]bool{}}
	j.visit(t.Top)
	if len(j.runs) == 0 {
		return t
	}
	return tree.Rewrite(t, j.copyRun)
}

// run is accesses that become one.
type run struct {
	lanes []*tree.Node // in the order of their addresses
	// anchor is the lane at whose place they all go: the first of loads, and the last of stores.
	anchor *tree.Node
}

type joiner struct {
	*dependence.Analysis
	bytes     int
	runs      map[*tree.Node]*run // by lane
	conflicts map[[2]*tree.Node]bool
	// steps are those of the region at hand, with the runs so far in their new places.
	steps []tree.Step
}

func (j *joiner) copyRun(c tree.Copier, old tree.Step) bool {
	r := j.runs[old.Effect]
	if r == nil || r.anchor != old.Effect {
		return r != nil
	}
	for i, lane := range r.lanes {
		c.CopyStep(tree.Step{Effect: lane})
		c.Node(lane).Action.Joined = i > 0
	}
	return true
}

// family is what the lanes of one run share.
type family struct {
	kind ir.Kind
	lane arith.Type
	base *tree.Node
	// For the lanes of a vector of the source, these are its shape and its offset from base.
	whole ir.Vector
	start int64
}

// candidate is an access that may become a lane.
type candidate struct {
	*tree.Node
	offset int64 // from its family's base
}

func (j *joiner) visit(region *tree.Region) {
	for _, step := range region.Steps {
		for _, inner := range step.Regions() {
			j.visit(inner)
		}
	}
	j.steps = slices.Clone(region.Steps)
	j.joinFamilies(region, true)
	if j.bytes > 0 {
		j.joinFamilies(region, false)
	}
}

// joinFamilies joins the lanes of the source's vectors if ofSource, and
// otherwise any accesses that are not joined yet.
func (j *joiner) joinFamilies(region *tree.Region, ofSource bool) {
	var families []family
	members := map[family][]candidate{}
	for _, step := range region.Steps {
		n := step.Effect
		if n == nil || !canBeLane(n) || j.runs[n] != nil || ofSource && n.Action.Beat == nil {
			continue
		}
		base, offset := splitAddress(n.Args[0])
		f := family{kind: n.Action.Kind, lane: n.Type, base: base}
		if beat := n.Action.Beat; ofSource {
			f.whole, f.start = beat.Whole, offset-int64(beat.Offset)
		}
		if members[f] == nil {
			families = append(families, f)
		}
		members[f] = append(members[f], candidate{n, offset})
	}
	for _, f := range families {
		for rest := members[f]; len(rest) > 1; {
			var firsts []candidate
			firsts, rest = firstAtEachOffset(rest)
			j.joinNeighbours(f, firsts)
		}
	}
}

func canBeLane(n *tree.Node) bool {
	return n.IsPlain() && n.Action.Probe == 0 && ir.CanBeLane(n.Type)
}

// splitAddress takes the constant displacements off an address.
func splitAddress(address *tree.Node) (base *tree.Node, offset int64) {
	for address.Is(arith.Index) && address.Args[1].Kind == tree.Constant && address.Args[2].Kind == tree.Constant {
		address, offset = address.Args[0], offset+int64(address.Args[1].Bits*address.Args[2].Bits)
	}
	return address, offset
}

// firstAtEachOffset returns the first candidate at each offset, sorted by offset, and the others.
func firstAtEachOffset(all []candidate) (firsts, others []candidate) {
	seen := map[int64]bool{}
	for _, c := range all {
		if seen[c.offset] {
			others = append(others, c)
		} else {
			firsts, seen[c.offset] = append(firsts, c), true
		}
	}
	slices.SortFunc(firsts, func(a, b candidate) int { return cmp.Compare(a.offset, b.offset) })
	return firsts, others
}

// joinNeighbours cuts a list of candidates into the longest runs that it can.
func (j *joiner) joinNeighbours(f family, sorted []candidate) {
	size, fewest, most := f.lane.Bytes(), f.whole.Lanes, f.whole.Lanes
	if !f.whole.IsSet() {
		fewest, most = 2, min(j.bytes/size, ir.MaxLanes)
	}
	for len(sorted) > 0 {
		lanes := []*tree.Node{sorted[0].Node}
		for _, next := range sorted[1:min(max(most, 1), len(sorted))] {
			if next.offset != sorted[0].offset+int64(len(lanes)*size) || !j.canGather(append(lanes, next.Node)) {
				break
			}
			lanes = append(lanes, next.Node)
		}
		if sorted = sorted[len(lanes):]; len(lanes) >= fewest {
			j.gather(lanes, !f.whole.IsSet())
		}
	}
}

// stretch returns the steps from the first of some lanes to the last, which is the stores' anchor.
func (j *joiner) stretch(lanes []*tree.Node) (from, to int) {
	isLane := func(step tree.Step) bool { return slices.Contains(lanes, step.Effect) }
	from = slices.IndexFunc(j.steps, isLane)
	for to = len(j.steps); !isLane(j.steps[to-1]); {
		to--
	}
	return from, to
}

// canGather reports whether each lane can move to the anchor without passing anything that it depends on.
func (j *joiner) canGather(lanes []*tree.Node) bool {
	from, to := j.stretch(lanes)
	steps := slices.Clone(j.steps[from:to])
	if lanes[0].IsLoad() {
		slices.Reverse(steps)
	}
	var moving []*tree.Node
	passed := 0
	for _, step := range steps {
		if slices.Contains(lanes, step.Effect) {
			moving = append(moving, step.Effect)
			continue
		}
		effects := j.Tree.EffectsIn(step.Effects())
		if passed += len(effects); passed > maxDistance || step.HasLoops() {
			return false
		}
		for _, other := range effects {
			if !other.IsPlain() || slices.ContainsFunc(moving, func(lane *tree.Node) bool { return j.conflict(lane, other) }) {
				return false
			}
		}
	}
	return true
}

func (j *joiner) conflict(a, b *tree.Node) bool {
	if a.Action.Index > b.Action.Index {
		a, b = b, a
	}
	conflict, known := j.conflicts[[2]*tree.Node{a, b}]
	if !known {
		conflict = j.Within(a, b)
		j.conflicts[[2]*tree.Node{a, b}] = conflict
	}
	return conflict
}

// gather makes a run of some lanes.
func (j *joiner) gather(lanes []*tree.Node, isNew bool) {
	from, to := j.stretch(lanes)
	r := &run{lanes: lanes, anchor: j.steps[to-1].Effect}
	if lanes[0].IsLoad() {
		r.anchor = j.steps[from].Effect
	}
	var together []tree.Step
	for _, lane := range lanes {
		j.runs[lane], together = r, append(together, tree.Step{Effect: lane})
	}
	j.steps = slices.DeleteFunc(j.steps, func(step tree.Step) bool { return j.runs[step.Effect] == r && step.Effect != r.anchor })
	place := slices.Index(j.steps, tree.Step{Effect: r.anchor})
	j.steps = slices.Replace(j.steps, place, place+1, together...)
	if loop := r.anchor.Region.Innermost(); loop != nil && isNew && !loop.Body.IsCold() {
		j.Tree.Remark(loop.Pos, ir.Joined, len(lanes))
	}
}
