package place

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
)

const (
	// A region has at least minSites PEs, and more only as the netlist needs them,
	// so a larger fabric costs neither time nor quality.
	minSites = 64
	// maxSparseSites bounds a region that could be denser, as its tables are square.
	maxSparseSites = 1024
)

// siteID indexes region.nodes.
type siteID int32

// noSite is the site of a cell that has no PE yet.
const noSite siteID = -1

// region is the PEs that a placement chooses among.
type region struct {
	nodes   []fabric.NodeID
	routes  []route    // from site to site, row by row
	nearest [][]siteID // all sites, by distance from each
	inlets  []int32    // links into each site
}

// route is the way from one site to another. It is small, as there are many.
type route struct {
	hops  int16
	edges int16 // that take it now
}

func newRegion(n *netlist.Netlist, catalog *netlist.Catalog) *region {
	f := catalog.Fabric
	neighbours := make([][]fabric.NodeID, len(f.Nodes))
	inlets := make([]int32, len(f.Nodes))
	for _, link := range f.Links {
		inlets[link.To]++
		if !slices.Contains(neighbours[link.From], link.To) {
			neighbours[link.From] = append(neighbours[link.From], link.To)
		}
	}
	r := &region{nodes: chooseNodes(n, catalog, distances(neighbours, anchor(catalog)))}
	for _, node := range r.nodes {
		hops := distances(neighbours, node)
		var others []siteID
		for to, other := range r.nodes {
			r.routes = append(r.routes, route{hops: int16(hops[other])})
			others = append(others, siteID(to))
		}
		slices.SortStableFunc(others, func(a, b siteID) int { return cmp.Compare(hops[r.nodes[a]], hops[r.nodes[b]]) })
		r.nearest = append(r.nearest, others)
		r.inlets = append(r.inlets, inlets[node])
	}
	return r
}

func (r *region) route(from, to siteID) *route { return &r.routes[int(from)*len(r.nodes)+int(to)] }

// anchor returns the node that a region grows from: a memory port off the corners.
func anchor(catalog *netlist.Catalog) fabric.NodeID {
	nodes := catalog.Support(netlist.Class{Kind: fabric.Load}).Nodes
	if len(nodes) == 0 {
		nodes = catalog.PEs().Nodes
	}
	return nodes[len(nodes)/2]
}

// distances returns the hops from one node to each, and the number of nodes for
// those that it cannot reach.
func distances(neighbours [][]fabric.NodeID, from fabric.NodeID) []int32 {
	unreached := int32(len(neighbours))
	hops := slices.Repeat([]int32{unreached}, len(neighbours))
	hops[from] = 0
	for queue := []fabric.NodeID{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range neighbours[queue[0]] {
			if hops[next] == unreached {
				hops[next] = hops[queue[0]] + 1
				queue = append(queue, next)
			}
		}
	}
	return hops
}

// chooseNodes picks, for each class of cell, enough of the nearest PEs that run it.
func chooseNodes(n *netlist.Netlist, catalog *netlist.Catalog, distance []int32) []fabric.NodeID {
	demand := map[netlist.Class]int{}
	for _, cell := range n.All() {
		demand[cell.Class()]++
	}
	demand[netlist.AnyPool()] = max(len(n.Cells), minSites)

	var chosen []fabric.NodeID
	for class, cells := range demand {
		nodes := slices.Clone(catalog.Support(class).Nodes)
		slices.SortStableFunc(nodes, func(a, b fabric.NodeID) int { return cmp.Compare(distance[a], distance[b]) })
		slots := 0
		for i, node := range nodes {
			if i >= min(2*cells, maxSparseSites) && slots >= 2*len(n.Cells) {
				break
			}
			chosen = append(chosen, node)
			slots += catalog.Fabric.Nodes[node].Slots
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}
