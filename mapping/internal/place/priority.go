package place

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// priorities returns each cell's index within its PE. Cells on a critical recurrence
// come first. Then rarer cells precede busier ones, which could starve them and so let
// an inner loop drain. For the same reason the loop with fewer cells in the PE goes
// first. Within a loop the least slack wins, and then the later cell, which frees queues.
func priorities(n *netlist.Netlist, nodes []fabric.NodeID, profile *timing.Profile) []int {
	type share struct {
		node fabric.NodeID
		loop ir.LoopID
	}
	shares := map[share]int{}
	for id, cell := range n.All() {
		shares[share{nodes[id], cell.Loop}]++
	}
	type claim struct {
		cell                    netlist.CellID
		urgency                 float64
		share, slack, remaining int
	}
	claims := make([]claim, len(nodes))
	for id, cell := range n.All() {
		estimate, pace := &profile.Cells[id], &profile.Paces[cell.Loop]
		claims[id] = claim{
			cell: id, urgency: -pace.Frequency, share: shares[share{nodes[id], cell.Loop}],
			slack: estimate.Slack, remaining: estimate.Remaining,
		}
		if estimate.Slack == 0 && pace.Interval > 1 {
			claims[id].urgency = pace.Frequency
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int {
		return cmp.Or(
			cmp.Compare(b.urgency, a.urgency), cmp.Compare(a.share, b.share),
			cmp.Compare(a.slack, b.slack), cmp.Compare(a.remaining, b.remaining))
	})

	indices := make([]int, len(nodes))
	taken := map[fabric.NodeID]int{}
	for _, c := range claims {
		indices[c.cell] = taken[nodes[c.cell]]
		taken[nodes[c.cell]]++
	}
	return indices
}
