package place

import (
	"cmp"
	"slices"

	"github.com/weft/weft/mapping/internal/netlist"
)

// seatAll finds a first placement within the limits of slots and operations, by
// bipartite matching, so it fails only if there is none.
func (s *state) seatAll(n *netlist.Netlist, catalog *netlist.Catalog) error {
	order := n.Order()
	slices.SortStableFunc(order, func(a, b netlist.CellID) int {
		return cmp.Compare(catalog.Support(n.Cells[a].Class()).Slots, catalog.Support(n.Cells[b].Class()).Slots)
	})
	for i, id := range order {
		tried := make([]bool, len(s.hosts))
		if !s.seat(id, tried) {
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

// seat gives a cell a slot, moving others out of untried PEs if it must.
func (s *state) seat(id netlist.CellID, tried []bool) bool {
	roomiest := siteID(-1)
	for site := range siteID(len(s.hosts)) {
		isFree := !tried[site] && s.runs(id, site) && !s.isFull(site)
		if isFree && (roomiest < 0 || s.hosts[site].credits > s.hosts[roomiest].credits) {
			roomiest = site
		}
	}
	if roomiest >= 0 {
		s.enter(id, roomiest)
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
