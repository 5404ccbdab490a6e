// Package route gives each PE a tree of links to the PEs that use its results.
//
// It follows McMurchie and Ebeling, "PathFinder: A negotiation-based
// performance-driven router for FPGAs" (FPGA 1995). Unlike there, parallel links
// are one resource with a capacity, since switches are full crossbars, and after
// the first round only the trees in a conflict are routed again.
package route

import (
	"cmp"
	"context"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
	"github.com/weft/weft/mapping/witness"
)

const (
	maxRounds = 300

	// Costs are whole numbers.
	linkCost     = 100
	historyStep  = 30   // per round and excess tree
	cycleCost    = 4000 // of a hop towards a sink that limits an innermost loop
	firstPenalty = 40   // per excess tree
	maxPenalty   = 20000
)

// Routes is the links of one configuration.
type Routes struct {
	Links    []witness.LinkUse
	arrivals map[[2]fabric.NodeID]fabric.LinkID
}

// Via returns the last link on the way from one PE to another.
func (r *Routes) Via(from, to fabric.NodeID) fabric.LinkID {
	if from == to {
		return fabric.NoLink
	}
	return r.arrivals[[2]fabric.NodeID{from, to}]
}

type channelID int32

// channel is the links from one node to another.
type channel struct {
	from, to fabric.NodeID
	links    []fabric.LinkID
	trees    int // that use it now
	history  int
}

func (c *channel) excess() int { return max(0, c.trees-len(c.links)) }

type sink struct {
	node    fabric.NodeID
	hopCost int
}

// tree carries the results of one PE.
type tree struct {
	root     fabric.NodeID
	sinks    []sink      // the most urgent first
	channels []channelID // each after the one that feeds it
}

type router struct {
	channels []channel
	leaving  [][]channelID // by node
	trees    []tree
	penalty  int
	search   search
}

// Route connects the placed cells, or returns a *netlist.Shortage. Patience is how many rounds
// may pass without fewer conflicts.
func Route(ctx context.Context, n *netlist.Netlist, f *fabric.Fabric, nodes []fabric.NodeID, profile *timing.Profile, patience int) (*Routes, error) {
	r := &router{trees: findTrees(n, nodes, profile), penalty: firstPenalty, search: newSearch(len(f.Nodes))}
	r.findChannels(f)
	if err := r.negotiate(ctx, patience); err != nil {
		return nil, err
	}
	return r.assignLinks(f.HopsPerCycle), nil
}

func (r *router) findChannels(f *fabric.Fabric) {
	r.leaving = make([][]channelID, len(f.Nodes))
	known := map[fabric.Link]channelID{}
	for id, link := range f.Links {
		if _, exists := known[link]; !exists {
			known[link] = channelID(len(r.channels))
			r.leaving[link.From] = append(r.leaving[link.From], known[link])
			r.channels = append(r.channels, channel{from: link.From, to: link.To})
		}
		parallel := &r.channels[known[link]]
		parallel.links = append(parallel.links, fabric.LinkID(id))
	}
}

func findTrees(n *netlist.Netlist, nodes []fabric.NodeID, profile *timing.Profile) []tree {
	var trees []tree
	treeOf := map[fabric.NodeID]int{}
	for _, e := range n.Edges() {
		from, to := nodes[e.From], nodes[e.To]
		if from == to {
			continue
		}
		if _, exists := treeOf[from]; !exists {
			treeOf[from] = len(trees)
			trees = append(trees, tree{root: from})
		}
		t := &trees[treeOf[from]]
		t.sinks = append(t.sinks, sink{node: to, hopCost: int(profile.Cells[e.To].Delay[e.Operand] * cycleCost)})
	}
	for _, t := range trees {
		slices.SortStableFunc(t.sinks, func(a, b sink) int { return cmp.Compare(b.hopCost, a.hopCost) })
	}
	return trees
}

// negotiate raises the price of contested channels until no two trees want one link.
func (r *router) negotiate(ctx context.Context, patience int) error {
	fewest, lastGain := 0, 0
	for round := 0; round < maxRounds && round-lastGain <= patience; round++ {
		for i := range r.trees {
			if err := ctx.Err(); err != nil {
				return err
			}
			if t := &r.trees[i]; (round == 0 || r.inConflict(t)) && !r.reroute(t) {
				return &netlist.Shortage{Resource: netlist.Links, Need: 1}
			}
		}
		conflicts := r.recordConflicts()
		if conflicts == 0 {
			return nil
		}
		if round == 0 || conflicts < fewest {
			fewest, lastGain = conflicts, round
		}
		r.penalty = min(r.penalty+r.penalty/5, maxPenalty)
	}
	worst := slices.MaxFunc(r.channels, func(a, b channel) int { return cmp.Compare(a.excess(), b.excess()) })
	return &netlist.Shortage{Resource: netlist.Links, Need: worst.trees, Supply: len(worst.links)}
}

func (r *router) inConflict(t *tree) bool {
	return slices.ContainsFunc(t.channels, func(id channelID) bool { return r.channels[id].excess() > 0 })
}

func (r *router) recordConflicts() int {
	conflicts := 0
	for i := range r.channels {
		c := &r.channels[i]
		conflicts += c.excess()
		c.history += c.excess() * max(historyStep, r.penalty/8)
	}
	return conflicts
}

// price is what one more tree pays for a channel.
func (r *router) price(c *channel) int {
	return linkCost + c.history + r.penalty*max(0, c.trees+1-len(c.links))
}

// assignLinks gives each tree its own link of every channel that it uses.
func (r *router) assignLinks(hopsPerCycle int) *Routes {
	routes := &Routes{arrivals: map[[2]fabric.NodeID]fabric.LinkID{}}
	taken := make([]int, len(r.channels))
	depth := make([]int, len(r.leaving))
	for _, t := range r.trees {
		depth[t.root] = 0
		for _, id := range t.channels {
			c := &r.channels[id]
			link := c.links[taken[id]]
			taken[id]++
			routes.Links = append(routes.Links, witness.LinkUse{
				Link:       link,
				From:       routes.Via(t.root, c.from),
				Registered: depth[c.from] > 0 && depth[c.from]%hopsPerCycle == 0,
			})
			routes.arrivals[[2]fabric.NodeID{t.root, c.to}] = link
			depth[c.to] = depth[c.from] + 1
		}
	}
	return routes
}
