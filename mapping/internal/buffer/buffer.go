// Package buffer inserts Copy cells: where the hardware needs them, and where
// they let a loop run faster.
package buffer

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// insert moves edges that carry the same results behind a new Copy, and returns the Copy's
// own edge. If some read the word and some the flag, the Copy passes on both.
func insert(n *netlist.Netlist, edges []netlist.Edge, loop ir.LoopID) netlist.Edge {
	signal := n.Input(edges[0]).Signal()
	both := slices.ContainsFunc(edges, func(e netlist.Edge) bool { return n.Input(e).Signal() != signal })
	relay := netlist.NewCopy(loop)
	if both {
		signal.ReadsFlag = false
		relay.SetInput(fabric.Gate, netlist.Queued(netlist.Signal{Source: signal.Source, ReadsFlag: true}))
	}
	relay.SetInput(fabric.A, netlist.Queued(signal))
	id := n.Add(relay)
	for _, e := range edges {
		in := n.Input(e)
		n.Cells[e.To].SetInput(e.Operand, in.Reading(netlist.Signal{Source: id, ReadsFlag: both && in.ReadsFlag}))
	}
	return netlist.Edge{From: signal.Source, To: id, Operand: fabric.A}
}

// loopOf returns the loop in which a Copy on e fires: an edge between two loops
// carries tokens at the outer one's rate.
func loopOf(n *netlist.Netlist, e netlist.Edge) ir.LoopID {
	return n.CommonLoop(n.Cells[e.From].Loop, n.Cells[e.To].Loop)
}

// bySignal groups edges that carry the same tokens, keeping their order.
func bySignal(n *netlist.Netlist, edges []netlist.Edge) [][]netlist.Edge {
	return groupBy(edges, func(first, e netlist.Edge) bool { return n.Input(first).Signal() == n.Input(e).Signal() })
}

// groupBy puts each edge in the first group with whose first edge it belongs.
func groupBy(edges []netlist.Edge, belongs func(first, e netlist.Edge) bool) [][]netlist.Edge {
	var groups [][]netlist.Edge
	for _, e := range edges {
		i := slices.IndexFunc(groups, func(group []netlist.Edge) bool { return belongs(group[0], e) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}

// OpenRings puts a Copy into every ring of Carries and Invariants alone. Each of
// those holds a token, so with queues of one none would have a credit to fire.
func OpenRings(n *netlist.Netlist) {
	edges := slices.DeleteFunc(n.Edges(), func(e netlist.Edge) bool {
		return !n.LoopsBack(e) || !n.Cells[e.From].Repeats() && n.Cells[e.From].Lag == 0
	})
	rings := n.FindCycles(edges)
	for _, e := range edges {
		if e.From >= e.To && rings.Joined(int(e.From), int(e.To)) {
			insert(n, []netlist.Edge{e}, n.Cells[e.To].Loop)
		}
	}
}

// HoldLags lengthens each edge that must hold more tokens than a queue does.
func HoldLags(n *netlist.Netlist, catalog *netlist.Catalog) {
	depth := timing.QueueDepth(catalog)
	for _, e := range n.Edges() {
		consumer := n.Cells[e.To]
		for room := depth; room < consumer.LagOf(e.Operand); room += depth {
			insert(n, []netlist.Edge{e}, consumer.Loop)
		}
	}
}

// SplitFanouts builds trees of Copies until no cell has more edges than a typical
// PE has credits. The edges that matter most stay nearest the root.
func SplitFanouts(n *netlist.Netlist, catalog *netlist.Catalog) error {
	fanouts := n.Fanouts()
	// Of a netlist that is too large, only the number of Copies matters.
	mayFit := len(n.Cells) <= catalog.PEs().Slots
	var profile *timing.Profile
	for id, edges := range fanouts {
		limit := min(typicalCredits(catalog, catalog.Support(n.Cells[id].Class())), typicalCredits(catalog, catalog.PEs()))
		if len(edges) <= limit {
			continue
		}
		if profile == nil && mayFit {
			profile = timing.Analyse(n, catalog)
		}
		if profile != nil {
			slices.SortStableFunc(edges, func(a, b netlist.Edge) int {
				return cmp.Compare(profile.Cells[a.To].Delay[a.Operand], profile.Cells[b.To].Delay[b.Operand])
			})
		}
		if err := split(n, bySignal(n, edges), len(edges), limit); err != nil {
			return err
		}
	}
	return nil
}

// split reduces the edges of one cell, in groups by signal, from count to limit.
func split(n *netlist.Netlist, groups [][]netlist.Edge, count, limit int) error {
	if need := max(len(groups), 2); need > limit {
		return &netlist.Shortage{Resource: netlist.Credits, Need: need, Supply: limit}
	}
	for count > limit {
		slices.SortStableFunc(groups, func(a, b []netlist.Edge) int { return cmp.Compare(len(b), len(a)) })
		largest := groups[0]
		moved := min(len(largest), limit, count-limit+1)
		groups[0] = append(largest[moved:], insert(n, largest[:moved], loopOf(n, largest[0])))
		count -= moved - 1
	}
	return nil
}

// typicalCredits returns the median credits of the PEs that support a class.
func typicalCredits(catalog *netlist.Catalog, support *netlist.Support) int {
	if len(support.Nodes) == 0 {
		support = catalog.PEs()
	}
	return support.MedianCredits
}
