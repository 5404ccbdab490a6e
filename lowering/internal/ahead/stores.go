package ahead

import (
	"math"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/parallel"
	"github.com/weft/weft/lowering/internal/tree"
)

const (
	// leastCompareGain is the ratio of cycles for which comparing addresses is worth its slots.
	leastCompareGain = 1.5
	// maxWatchedEffects bounds the loops that are tried, as timing one takes the cube of that.
	maxWatchedEffects = 48
	maxWords          = 5
)

// PastStores returns a plan in which the accesses of some loops wait for the iteration before only
// if their addresses may overlap. It adds the comparisons to the tree, of which static is the plan.
func PastStores(a *dependence.Analysis, static *alias.Plan, target *parallel.Target) *alias.Plan {
	designs := chooseDesigns(a, static, target)
	if len(designs) == 0 {
		return static
	}
	watches := map[*tree.Loop]*alias.Watch{}
	for _, d := range designs {
		watch := d.build()
		watches[d.loop], d.loop.Watched = watch, []*tree.Node{watch.Hit, watch.Elapsed, watch.Remaining, watch.IsLater}
		a.Tree.Remark(d.loop.Pos, ir.Disambiguated, watch.Window)
	}
	return alias.Analyze(a, watches)
}

// design says which addresses one loop compares, and over how many iterations.
type design struct {
	*dependence.Analysis
	loop    *tree.Loop
	effects []*tree.Node
	edges   []alias.Edge
	// ring is the cycles of an iteration that waits for the last, and words the size of each window.
	ring  float64
	words int
	// early holds what isEarly has found.
	early map[*tree.Node]bool
}

func chooseDesigns(a *dependence.Analysis, static *alias.Plan, target *parallel.Target) (designs []*design) {
	if static.Coarse || len(static.Carried) == 0 {
		return nil
	}
	c, added := newCosts(a.Tree, target), 0
	for _, loop := range a.Tree.Loops {
		effects := a.Tree.EffectsIn(loop.Body.Effects)
		if _, counts := loop.Range(); !counts || len(static.Carried[loop]) == 0 || len(effects) > maxWatchedEffects || !isCandidate(a.Tree, loop) {
			continue
		}
		d := &design{Analysis: a, loop: loop, effects: effects, early: map[*tree.Node]bool{}}
		if d.choose(c, static.Carried[loop]) && c.hasRoom(added+d.slots(d.words)) {
			designs, added = append(designs, d), added+d.slots(d.words)
		}
	}
	return designs
}

// choose finds the edges to watch and the size of the windows, and reports whether the loop would gain.
func (d *design) choose(c costs, carried []alias.Edge) bool {
	floor := c.recurrence(d.loop, parallel.QuickestArms)
	paths := map[*tree.Node]map[*tree.Node]float64{}
	for _, edge := range carried {
		if paths[edge.Sink] == nil {
			paths[edge.Sink] = d.pathsFrom(c, edge.Sink)
		}
		const carry = 1
		ring := paths[edge.Sink][edge.Source] + carry
		switch {
		case slices.Contains(d.edges, edge):
		case !d.alwaysMeet(edge) && d.isKnownEarly(edge.Source) && d.isKnownEarly(edge.Sink):
			d.edges, d.ring = append(d.edges, edge), max(d.ring, ring)
		case edge.Sink.Region == d.loop.Body:
			floor = max(floor, ring)
		}
	}
	if len(d.edges) == 0 {
		return false
	}

	// Each run first waits for the comparisons and the gate, which take longer with a larger window. Each
	// further word must also gain enough to be worth its slots.
	const start, startPerWord, perWord = 8, 4, 1.15
	trips, best := tripsOf(d.loop), math.Inf(1)
	for words := 1; words <= maxWords; words++ {
		cycles := trips*max(floor, d.interval(c, words)) + start + startPerWord*float64(words)
		if cycles*perWord < best {
			best, d.words = cycles, words
		}
	}
	return best*leastCompareGain <= trips*max(floor, d.ring, c.demand(d.loop, 0))
}

// interval estimates the cycles per iteration with windows of so many words, for addresses that fall evenly.
func (d *design) interval(c costs, words int) float64 {
	const gate, routing = 3, 1.15
	window := float64(tagsPerWord * words)
	missed := 1.0
	for _, edge := range d.edges {
		missed *= math.Pow(1-1/max(placesOf(edge.Source), placesOf(edge.Sink)), window)
	}
	unhindered := max(1, routing*(d.ring+gate)/(window+1), c.demand(d.loop, d.slots(words)))
	return missed*unhindered + (1-missed)*d.ring
}

// slots is about how many the comparisons and the gate take.
func (d *design) slots(words int) int {
	const gate, perTag, perComparison = 13, 3, 3
	tags, windows, comparisons := map[*tree.Node]bool{}, map[*tree.Node]bool{}, map[[2]*tree.Node]bool{}
	for _, edge := range d.edges {
		source, sink := edge.Source.Args[0], edge.Sink.Args[0]
		tags[source], tags[sink], windows[source], comparisons[[2]*tree.Node{source, sink}] = true, true, true, true
	}
	return gate + perTag*len(tags) + words*(len(windows)+perComparison*len(comparisons))
}

// pathsFrom returns the cycles from an access's firing to the end of each that follows it in one iteration.
func (d *design) pathsFrom(c costs, first *tree.Node) map[*tree.Node]float64 {
	done, reached := map[*tree.Node]float64{first: c.Latency(first)}, []*tree.Node{first}
	for _, n := range d.effects {
		if n.Action.Index <= first.Action.Index || !n.HasAddress() {
			continue
		}
		for _, earlier := range reached {
			if delay := d.delay(c, earlier, n); delay >= 0 {
				done[n] = max(done[n], done[earlier]+delay)
			}
		}
		if done[n] > 0 {
			reached = append(reached, n)
		}
	}
	return done
}

// delay returns the cycles from the end of one access to that of a later one, or less than 0 if that need not wait.
func (d *design) delay(c costs, from, to *tree.Node) float64 {
	delay := c.Delay(d.loop, from, to, parallel.SlowestArms)
	if d.Within(from, to) {
		delay = max(delay, c.Latency(to))
	}
	const merge = 1
	for arm := to.Region; arm != d.loop.Body; arm = arm.Parent {
		delay = max(delay, c.Delay(d.loop, from, arm.Branch.Condition, parallel.SlowestArms)+c.Latency(to)+merge)
	}
	return delay
}

// alwaysMeet reports whether two accesses move in step, a constant distance apart. A test would find nothing new.
func (d *design) alwaysMeet(edge alias.Edge) bool {
	source, sink := d.Address(edge.Source.Args[0]), d.Address(edge.Sink.Args[0])
	_, constant := source.Offset.Minus(sink.Offset.Poly).Constant()
	if source.Base != sink.Base || !constant || d.loop.Varies(source.Base) {
		return false
	}
	stride, fixed := source.Offset.Split(d.Raw(d.loop.Counter).Vars()[0])
	return !d.Varies(stride, d.loop) && !d.Varies(fixed, d.loop)
}

// isKnownEarly reports whether an access's address, and the conditions under which it has one, can be
// computed without waiting for a write of the loop.
func (d *design) isKnownEarly(access *tree.Node) bool {
	address := access.Args[0]
	if !d.isEarly(address) {
		return false
	}
	for arm := d.homeOf(address); arm != d.loop.Body; arm = arm.Parent {
		if !d.isEarly(arm.Branch.Condition) {
			return false
		}
	}
	return true
}

// isEarly reports whether no value that n comes from, in this iteration or another, waits for a write of the loop.
func (d *design) isEarly(n *tree.Node) bool {
	if _, known := d.early[n]; !known {
		d.early[n] = !d.waits(n, map[*tree.Node]bool{})
	}
	return d.early[n]
}

func (d *design) waits(n *tree.Node, seen map[*tree.Node]bool) bool {
	if n == nil || seen[n] || !d.loop.Varies(n) {
		return false
	}
	seen[n] = true
	needs := slices.Clone(n.Args)
	if n.Kind == tree.Merge {
		needs = append(needs, n.Branch.Condition)
	}
	if n.Kind != tree.Compute || n.CanFail() {
		for arm := n.Region; arm != d.loop.Body; arm = arm.Parent {
			needs = append(needs, arm.Branch.Condition)
		}
	}
	conflicts := func(other *tree.Node) bool { return other.HasAddress() && d.Inside(d.loop, n, other) }
	if n.Kind == tree.Effect && (!n.IsLoad() || slices.ContainsFunc(d.effects, conflicts)) {
		return true
	}
	return slices.ContainsFunc(needs, func(need *tree.Node) bool { return d.waits(need, seen) })
}

// homeOf returns the outermost region of the loop in which n can be computed.
func (d *design) homeOf(n *tree.Node) *tree.Region {
	home := d.loop.Body
	for source := range sliceOf(d.loop, []*tree.Node{n}) {
		if pinned := source.Kind != tree.Compute || source.CanFail(); pinned && source.Region.Contains(n.Region) && home.Contains(source.Region) {
			home = source.Region
		}
	}
	return home
}

// placesOf bounds how many addresses an access can have, if its subscript shows that.
func placesOf(access *tree.Node) float64 {
	places := float64(tagMask + 1)
	if address := access.Args[0]; address.Is(arith.Index) && address.Args[0].Region.Innermost() != access.Region.Innermost() {
		n := address.Args[1]
		for n.Is(arith.ZExt) || n.Is(arith.SExt) {
			n = n.Args[0]
		}
		places = min(places, math.Exp2(float64(n.Type.Bits())))
		if n.Kind == tree.Compute && len(n.Args) == 2 && n.Args[1].Kind == tree.Constant {
			switch word := float64(n.Args[1].Bits); {
			case n.Is(arith.And):
				places = min(places, word+1)
			case n.Is(arith.URem), n.Is(arith.SRem):
				places = min(places, max(word, 1))
			}
		}
	}
	return places
}
