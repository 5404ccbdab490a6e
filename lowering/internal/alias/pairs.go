package alias

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// maxPaired bounds the accesses of a partition that are compared in pairs.
const maxPaired = 1024

// pairing finds exactly which accesses of one partition wait for which.
type pairing struct {
	plan     *Plan
	analysis *dependence.Analysis
	accesses []*tree.Node
	// waiters is indexed like accesses; see [Use.Waiters]. operands caches [pairing.feeds].
	waiters  []*bitset.BitSet
	operands map[*tree.Node]*bitset.BitSet
	// leaders is a union-find forest over accesses. Each set becomes one channel.
	leaders []int
	carried map[*tree.Loop][]edge
}

// edge says that one access waits for another's earlier iterations. Both are positions.
type edge struct {
	from, to int
}

// addPaired adds a channel for each group of accesses that are linked by conflicts.
func (p *Plan) addPaired(analysis *dependence.Analysis, reason string, accesses []*tree.Node) {
	g := &pairing{plan: p, analysis: analysis, accesses: accesses, operands: map[*tree.Node]*bitset.BitSet{}, carried: map[*tree.Loop][]edge{}}
	for to := range accesses {
		g.waiters, g.leaders = append(g.waiters, &bitset.BitSet{}), append(g.leaders, to)
		for from := range to {
			g.compare(from, to)
		}
	}
	groups := make([]Channel, len(accesses))
	for at, access := range accesses {
		group := &groups[g.leaderOf(at)]
		group.members = append(group.members, member{access.Action.Index, roleOf(access), g.waiters[at]})
	}
	channels := make([]ChannelID, len(accesses))
	for leader, group := range groups {
		group.Reason, group.paired = reason, true
		channels[leader] = ChannelID(len(p.Channels))
		p.add(group)
	}
	for _, loop := range analysis.Tree.Loops {
		edges := g.carried[loop]
		slices.SortStableFunc(edges, func(a, b edge) int { return g.leaderOf(a.from) - g.leaderOf(b.from) })
		for len(edges) > 0 {
			leader, end := g.leaderOf(edges[0].from), 0
			for end < len(edges) && g.leaderOf(edges[end].from) == leader {
				end++
			}
			p.rings[ringsKey{loop, channels[leader]}] = g.rings(loop, edges[:end])
			edges = edges[end:]
		}
	}
}

func (g *pairing) leaderOf(at int) int {
	for g.leaders[at] != at {
		g.leaders[at] = g.leaders[g.leaders[at]]
		at = g.leaders[at]
	}
	return at
}

func (g *pairing) link(a, b int) {
	a, b = g.leaderOf(a), g.leaderOf(b)
	g.leaders[max(a, b)] = min(a, b)
}

func (g *pairing) order(from, to int) {
	g.link(from, to)
	g.waiters[from].Set(uint(g.accesses[to].Action.Index))
}

func (g *pairing) carry(loop *tree.Loop, from, to int) {
	g.link(from, to)
	g.carried[loop] = append(g.carried[loop], edge{from, to})
	g.plan.Carried[loop] = append(g.plan.Carried[loop], Edge{g.accesses[from], g.accesses[to]})
}

// compare takes two accesses in program order. An access needs no order with itself,
// since one actor's accesses take effect in order.
func (g *pairing) compare(from, to int) {
	first, second := g.accesses[from], g.accesses[to]
	if (first.IsLoad() && second.IsLoad()) || g.commute(first, second) {
		return
	}
	if g.analysis.Within(first, second) {
		g.order(from, to)
	}
	nest := dependence.CommonNest(first, second)
	for _, loop := range slices.Backward(nest) {
		if g.analysis.Across(loop, second, first) {
			g.carry(loop, to, from)
		}
		// To follow an access in one iteration is to follow it in all earlier ones.
		switch inTurn := !areAlternatives(first, second); {
		case inTurn && g.precedes(from, to), !g.analysis.Across(loop, first, second):
		case inTurn && first.Region.Innermost() == loop && second.Region.Innermost() == loop:
			g.order(from, to)
		default:
			g.carry(loop, from, to)
		}
	}
}

// commute reports whether two accesses are updates whose order nothing can tell.
func (g *pairing) commute(first, second *tree.Node) bool {
	x, firstUpdates := first.Action.Contract.(ir.Update)
	y, secondUpdates := second.Action.Contract.(ir.Update)
	if !firstUpdates || !secondUpdates || !tree.UpdatesCommute(first, second, x.Kind, y.Kind) {
		return false
	}
	if g.plan.uses == nil {
		g.plan.uses = tree.FindUses(g.analysis.Tree)
	}
	return g.plan.uses.Count(first) == 0 && g.plan.uses.Count(second) == 0
}

// areAlternatives reports whether two effects lie in the two arms of one branch.
func areAlternatives(a, b *tree.Node) bool {
	common := tree.Common(a.Region, b.Region)
	outermost := func(r *tree.Region) *tree.Branch {
		for r != common && r.Parent != common {
			r = r.Parent
		}
		if r == common {
			return nil
		}
		return r.Branch
	}
	return outermost(a.Region) != nil && outermost(a.Region) == outermost(b.Region)
}

// precedes reports whether one access waits for another in every iteration.
func (g *pairing) precedes(from, to int) bool {
	first, second := g.accesses[from], g.accesses[to]
	return g.waiters[from].Test(uint(second.Action.Index)) || g.feeds(second).Test(uint(first.Action.Index))
}

// feeds returns the effects whose values n's operands are computed from.
func (g *pairing) feeds(n *tree.Node) *bitset.BitSet {
	if g.operands[n] != nil {
		return g.operands[n]
	}
	effects := &bitset.BitSet{}
	for _, arg := range n.Args {
		if arg.Kind == tree.Effect {
			effects.Set(uint(arg.Action.Index))
		}
		if arg.Kind == tree.Effect || arg.Kind == tree.Compute {
			effects.InPlaceUnion(g.feeds(arg))
		}
	}
	g.operands[n] = effects
	return effects
}

// rings assigns each edge to a ring: Watched if a watch tests it, Writes if its source is a write or a
// read that a write waits for anyway, and otherwise Reads.
func (g *pairing) rings(loop *tree.Loop, edges []edge) Rings {
	var writes []int
	for _, e := range edges {
		if !g.accesses[e.from].IsLoad() && !slices.Contains(writes, e.from) {
			writes = append(writes, e.from)
		}
	}
	var rings Rings
	for _, e := range edges {
		source, sink := g.accesses[e.from], g.accesses[e.to]
		follows := func(write int) bool {
			return write == e.from || (g.precedes(e.from, write) && g.accesses[write].Region.Contains(source.Region))
		}
		ring := &rings.Reads
		watch := g.plan.watches[loop]
		switch {
		case watch != nil && slices.Contains(watch.Edges, Edge{source, sink}):
			ring = &rings.Watched
		case slices.ContainsFunc(writes, follows):
			ring = &rings.Writes
		}
		if *ring == nil {
			*ring = g.plan.newRing()
			(*ring).Waiters, (*ring).Slack = &bitset.BitSet{}, maxSlack
		}
		if (*ring).Cause[0] == nil && e.from > e.to {
			(*ring).Cause = [2]*tree.Node{source, sink}
		}
		g.waiters[e.from].Set((*ring).ID)
		(*ring).Waiters.Set(uint(sink.Action.Index))
		(*ring).Slack = g.slack(loop, source, sink, (*ring).Slack)
	}
	if rings.Watched != nil {
		rings.Watched.Watch = g.plan.watches[loop]
	}
	return rings
}

// maxSlack is about the cycles that a ring takes, beyond which more slack gains nothing.
const maxSlack = 8

// slack returns a number of iterations, up to most, that are sure to pass before sink conflicts with source.
func (g *pairing) slack(loop *tree.Loop, source, sink *tree.Node, most int) int {
	slack := 1
	for slack < most && !loop.Body.HasLoops() {
		if g.analysis.Conflict(source, sink, dependence.Prefix(loop, dependence.Gap{Min: 1, Max: int64(2*slack - 1)})...) {
			break
		}
		slack *= 2
	}
	return slack
}
