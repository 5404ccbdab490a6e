package place

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
)

// seatAll finds a first placement within the limits of slots and operations. Each cell takes
// the PE that is cheapest beside those before it. Where all are full it pushes others out, as in
// bipartite matching, so seating fails only if there is no placement.
func (s *state) seatAll(n *netlist.Netlist, catalog *netlist.Catalog, start []fabric.NodeID) error {
	for id, node := range start {
		if site, inRegion := slices.BinarySearch(s.nodes, node); inRegion {
			s.enter(netlist.CellID(id), siteID(site))
		}
	}
	order := slices.DeleteFunc(s.growthOrder(n), func(id netlist.CellID) bool { return s.cells[id].site != noSite })
	// Cells that few slots can run go first if they would be hard to seat later.
	if 2*len(n.Cells) > catalog.PEs().Slots {
		slices.SortStableFunc(order, func(a, b netlist.CellID) int {
			return cmp.Compare(catalog.Support(n.Cells[a].Class()).Slots, catalog.Support(n.Cells[b].Class()).Slots)
		})
	}
	tried := make([]bool, len(s.hosts))
	for i, id := range order {
		if clear(tried); !s.seat(id, tried) {
			return s.shortage(n.Cells[id].Class(), tried, order[i:])
		}
	}
	for id := range s.cells {
		for _, w := range s.cells[id].wires {
			if w.leaves {
				s.connect(s.cells[id].site, s.cells[w.other].site, 1)
			}
		}
	}
	return nil
}

// growthOrder lists the cells loop by loop, the busiest first. Each loop grows from an
// access, along its recurrences before its other edges, as annealing cannot gather a
// recurrence that starts out scattered.
func (s *state) growthOrder(n *netlist.Netlist) []netlist.CellID {
	boundToPort := func(id netlist.CellID) float32 {
		if n.Cells[id].Kind.AccessesMemory() {
			return s.habits[id].stall
		}
		return -1
	}
	seeds := n.Order()
	slices.SortStableFunc(seeds, func(a, b netlist.CellID) int {
		x, y := &s.habits[a], &s.habits[b]
		return cmp.Or(cmp.Compare(y.frequency, x.frequency), cmp.Compare(x.loop, y.loop), cmp.Compare(boundToPort(b), boundToPort(a)))
	})
	order, listed := make([]netlist.CellID, 0, len(seeds)), make([]bool, len(seeds))
	for _, seed := range seeds {
		for tight, loose := []netlist.CellID{seed}, []netlist.CellID(nil); len(tight)+len(loose) > 0; {
			var id netlist.CellID
			if len(tight) > 0 {
				id, tight = tight[0], tight[1:]
			} else {
				id, loose = loose[0], loose[1:]
			}
			if listed[id] {
				continue
			}
			order, listed[id] = append(order, id), true
			for _, w := range s.cells[id].wires {
				switch h := &s.habits[id]; {
				case listed[w.other] || s.habits[w.other].loop != h.loop:
				case float32(w.register) > h.frequency/5:
					tight = append(tight, w.other)
				default:
					loose = append(loose, w.other)
				}
			}
		}
	}
	return order
}

// seat gives a cell a slot, moving others out of untried PEs if it must.
func (s *state) seat(id netlist.CellID, tried []bool) bool {
	if site := s.cheapestSite(id, tried); site != noSite {
		s.enter(id, site)
		return true
	}
	for site := range siteID(len(s.hosts)) {
		if !tried[site] && s.runs(id, site) && s.vacate(site, tried) {
			s.enter(id, site)
			return true
		}
	}
	return false
}

// cheapestSite chooses among the untried PEs with room that lie nearest to a seated neighbour.
func (s *state) cheapestSite(id netlist.CellID, tried []bool) siteID {
	const maxChoices = 32
	cell := &s.cells[id]
	centre, pull := noSite, cost(-1)
	for _, w := range cell.wires {
		if site := s.cells[w.other].site; site != noSite && w.register > pull {
			centre, pull = site, w.register
		}
	}
	best, least, choices := noSite, cost(0), 0
	for _, site := range s.nearest[max(centre, 0)] {
		if tried[site] || !s.runs(id, site) || s.isFull(site) {
			continue
		}
		price := s.rent(id, site) + s.overload(id, site, 1) + s.pull(cell, site) + creditCost*cost(max(cell.fanout-s.hosts[site].credits, 0))
		if best == noSite || price < least {
			best, least = site, price
		}
		if choices++; choices == maxChoices {
			break
		}
	}
	return best
}

// pull returns the cost of a cell's wires from a site to its seated neighbours.
func (s *state) pull(cell *tenant, site siteID) cost {
	var total cost
	for _, w := range cell.wires {
		if other := s.cells[w.other].site; other != noSite {
			hops := s.route(site, other).hops
			total += w.price(s.registers[hops]) + s.hop*cost(hops)
		}
	}
	return total
}

// vacate frees one slot of a full PE.
func (s *state) vacate(site siteID, tried []bool) bool {
	tried[site] = true
	for _, id := range slices.Clone(s.hosts[site].cells) {
		s.leave(id)
		if s.seat(id, tried) {
			return true
		}
		s.enter(id, site)
	}
	return false
}

// shortage describes a failed search: the tried PEs are full of cells that can
// run nowhere else, and some waiting cells can run nowhere else either.
func (s *state) shortage(class netlist.Class, tried []bool, waiting []netlist.CellID) error {
	supply := 0
	for site, isTried := range tried {
		if isTried {
			supply += s.hosts[site].slots
		}
	}
	need := supply
	for _, id := range waiting {
		confined := true
		for site, isTried := range tried {
			confined = confined && (isTried || !s.runs(id, siteID(site)))
		}
		if confined {
			need++
		}
	}
	return netlist.ShortOf(class, need, supply)
}

// checkCredits reports the PE that annealing left furthest over its credits.
func (s *state) checkCredits(catalog *netlist.Catalog) error {
	worst := 0
	for site := range s.hosts {
		if s.hosts[site].credits < s.hosts[worst].credits {
			worst = site
		}
	}
	if s.hosts[worst].credits >= 0 {
		return nil
	}
	supply := catalog.Fabric.Nodes[s.nodes[worst]].Credits
	return &netlist.Shortage{Resource: netlist.Credits, Need: supply - int(s.hosts[worst].credits), Supply: supply}
}
