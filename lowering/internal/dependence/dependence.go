// Package dependence says whether two accesses can touch the same byte, and in which
// iterations. A question that it settles only by an assumption adds a test to a guard.
package dependence

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// Gap bounds how many iterations of one loop the second of two accesses comes after the first.
type Gap struct {
	Min, Max int64
}

// Unbounded, or its negation, stands for no bound.
const Unbounded = math.MaxInt64

// Same returns the gap within one iteration.
func Same() Gap { return Gap{} }

// Later returns the gap to any later iteration.
func Later() Gap { return Gap{1, Unbounded} }

// Any returns the gap between any two iterations.
func Any() Gap { return Gap{-Unbounded, Unbounded} }

// Exactly returns a gap of so many iterations.
func Exactly(iterations int64) Gap { return Gap{iterations, iterations} }

func (g Gap) reversed() Gap { return Gap{-g.Max, -g.Min} }

func (g Gap) excludesSame() bool { return g.Min > 0 || g.Max < 0 }

// maxNest is how many loops a question can tell apart. In deeper ones any gap is possible.
const maxNest = 12

// Analysis answers questions about one tree.
type Analysis struct {
	*symbolic.Analysis
	roots   *roots
	answers map[question]bool
	offsets map[offsetQuestion]answer
	extents map[extentKey]*extent
	inPlace map[[2]*tree.Node]bool
	through map[*tree.Node]accesses
	ever    map[[2]*tree.Node]bool
	earlier *Analysis // see [Analysis.Widened]
	// inspecting is set while a table of pointers is shown not to change.
	inspecting bool
}

type question struct {
	first, second *tree.Node
	gaps          [maxNest]Gap
}

// answer says whether two accesses are apart, and which assumptions that needs.
type answer struct {
	needs symbolic.Needs
	apart bool
}

// New returns an analysis of t. A bold one makes riskier assumptions; see [symbolic.Belief].
func New(t *tree.Tree, bold bool) *Analysis {
	return &Analysis{
		Analysis: symbolic.New(t, symbolic.Options{Inductions: true, Bold: bold}),
		roots:    findRoots(t),
		answers:  map[question]bool{},
		offsets:  map[offsetQuestion]answer{},
		inPlace:  map[[2]*tree.Node]bool{},
		through:  map[*tree.Node]accesses{},
		ever:     map[[2]*tree.Node]bool{},
		extents:  map[extentKey]*extent{},
	}
}

// Partitions returns the alias partitions that an address may reach. Each input is the
// partition of its number, and all other memory is the one after the last.
func (a *Analysis) Partitions(address *tree.Node) *bitset.BitSet { return a.roots.partitions(address) }

// CommonNest returns the loops around both accesses, outermost first.
func CommonNest(first, second *tree.Node) []*tree.Loop {
	return tree.Common(first.Region, second.Region).Nest()
}

// Prefix returns the gaps that put two accesses in one run of loop, followed by more.
func Prefix(loop *tree.Loop, more ...Gap) []Gap {
	return append(make([]Gap, len(loop.Body.Parent.Nest())), more...)
}

// Within reports whether two accesses may conflict in one iteration of all the loops around both.
func (a *Analysis) Within(first, second *tree.Node) bool {
	return a.Conflict(first, second, make([]Gap, len(CommonNest(first, second)))...)
}

// Across reports whether first may conflict with second in a later iteration of loop.
func (a *Analysis) Across(loop *tree.Loop, first, second *tree.Node) bool {
	return a.Conflict(first, second, Prefix(loop, Later())...)
}

// Inside reports whether two accesses of loop may conflict anywhere in one run of it.
func (a *Analysis) Inside(loop *tree.Loop, first, second *tree.Node) bool {
	return a.ConflictAt(first, second, Prefix(loop))
}

// Conflict reports whether two accesses may touch one byte, which one of them writes.
// The gaps are for the loops around both, from the outermost; missing ones are [Any].
func (a *Analysis) Conflict(first, second *tree.Node, gaps ...Gap) bool {
	if first.IsLoad() && second.IsLoad() {
		return false
	}
	if first.Action.Lanes > 0 || second.Action.Lanes > 0 || !first.HasAddress() || !second.HasAddress() {
		return true
	}
	if a.earlier != nil && first.Action.Origin != nil && second.Action.Origin != nil {
		return a.conflictOfOrigins(first, second, gaps)
	}
	if a.roots.separate(first.Args[0], second.Args[0]) {
		return false
	}
	q := newQuestion(first, second, gaps)
	conflict, asked := a.answers[q]
	if !asked {
		found := a.answer(q)
		conflict = !found.apart || !a.Commit(found.needs)
		a.answers[q] = conflict
	}
	return conflict
}

func newQuestion(first, second *tree.Node, gaps []Gap) question {
	q := question{first: first, second: second}
	for level := range q.gaps {
		q.gaps[level] = Any()
	}
	copy(q.gaps[:], gaps)
	if first.ID > second.ID {
		q.first, q.second = second, first
		for level, gap := range q.gaps {
			q.gaps[level] = gap.reversed()
		}
	}
	return q
}

func (a *Analysis) newPair(q question) pair {
	nest := CommonNest(q.first, q.second)
	p := pair{Analysis: a, question: q, nest: nest[:min(len(nest), maxNest)]}
	var same *tree.Loop
	for ; p.level < len(p.nest) && q.gaps[p.level] == Same(); p.level++ {
		same = p.nest[p.level]
	}
	p.context = a.Between(q.first.Region, q.second.Region, same)
	return p
}

func (a *Analysis) answer(q question) answer {
	p := a.newPair(q)
	if p.isCarried() && p.isDeniedByPragma() {
		return answer{apart: true}
	}
	x, y := a.Address(q.first.Args[0]), a.Address(q.second.Args[0])
	if x.Base == y.Base && p.context.Shares(x.Base.Region) {
		return p.compareOffsets(x.Offset, y.Offset)
	}
	if found, ok := p.compareInPlace(x, y); ok {
		return found
	}
	return p.compareBases(x.Base, y.Base)
}

// isCarried reports whether the accesses are sure to lie in different iterations of the loop at p.level.
func (p pair) isCarried() bool { return p.level < len(p.nest) && p.gaps[p.level].excludesSame() }

// isDeniedByPragma reports whether a SIMD pragma on the loop at p.level rules this dependence out. It
// does so only for one that runs backwards in the text: OpenMP keeps those that run forwards.
func (p pair) isDeniedByPragma() bool {
	covered := func(n *tree.Node) bool { return n.IsOrdinary() && p.nest[p.level].Source.Covers(n.Action.Aliasing) }
	if !covered(p.first) || !covered(p.second) {
		return false
	}
	earlier, later := p.first, p.second
	if p.gaps[p.level].Max < 0 {
		earlier, later = later, earlier
	}
	around := tree.Common(earlier.Region, later.Region)
	return earlier == later || around.StepOf(earlier) > around.StepOf(later)
}

// pair is a question that is being answered.
type pair struct {
	*Analysis
	question
	nest    []*tree.Loop
	level   int // how many loops of nest have one iteration for both
	context symbolic.Context
}

func (p pair) separateByType() bool {
	return p.first.IsOrdinary() && p.second.IsOrdinary() && ssa.SeparateByType(p.first.Action.Aliasing, p.second.Action.Aliasing)
}

// Distance returns how many bytes second's address lies past first's, if that is a
// constant whenever both run in one iteration.
func (a *Analysis) Distance(first, second *tree.Node) (int64, bool) {
	x, y := a.Address(first.Args[0]), a.Address(second.Args[0])
	if x.Base != y.Base {
		return 0, false
	}
	bytes, constant := y.Offset.Minus(x.Offset.Poly).Constant()
	return bytes, constant && a.Commit(x.Offset.Needs.And(y.Offset.Needs))
}

// SamePlace reports whether two plain accesses touch exactly the same bytes in one iteration.
func (a *Analysis) SamePlace(first, second *tree.Node) bool {
	if !first.IsPlain() || !second.IsPlain() || first.Type.Bits() != second.Type.Bits() {
		return false
	}
	bytes, known := a.Distance(first, second)
	return known && bytes == 0
}

// Serialises returns two accesses of loop that may conflict in different iterations, or nil.
func (a *Analysis) Serialises(loop *tree.Loop) (first, second *tree.Node) {
	effects := a.Tree.EffectsIn(loop.Body.Effects)
	for _, x := range effects {
		if at := slices.IndexFunc(effects, func(y *tree.Node) bool { return a.Across(loop, x, y) }); at >= 0 {
			return x, effects[at]
		}
	}
	return nil, nil
}

// Settle asks in advance each question that ordering the accesses will ask, so that the guards collect
// all their tests. It skips the cautious copies of loops.
func (a *Analysis) Settle() {
	effects := slices.DeleteFunc(slices.Clone(a.Tree.Effects), func(n *tree.Node) bool { return n.Region.IsCold() })
	for i, second := range effects {
		for _, first := range effects[:i] {
			a.Within(first, second)
			for _, loop := range CommonNest(first, second) {
				a.Across(loop, first, second)
				a.Across(loop, second, first)
			}
		}
	}
}
