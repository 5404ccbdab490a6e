package place

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// cost is whole, so that sums do not drift.
type cost int64

const (
	// cycleCost is one more cycle in each iteration of an innermost loop.
	cycleCost = 1000
	// hopCost is one link between two PEs that exchange any tokens.
	hopCost = 8
	// creditCost is one edge more than a PE has credits for.
	creditCost = 4000
	// roomyShare is how much of a queue its route may take up at no extra cost.
	roomyShare = 0.6
)

// wire is an edge as one of its ends sees it.
type wire struct {
	other    netlist.CellID
	leaves   bool
	register cost // for each register on its route
	// Each register beyond the first roomy costs an extra cramped, as too
	// little of the queue is left for waiting.
	roomy, cramped cost
}

// price returns the cost of so many registers on w's route.
func (w *wire) price(registers cost) cost {
	return w.register*registers + w.cramped*max(registers-w.roomy, 0)
}

// tenant is a cell as the annealer sees it.
type tenant struct {
	site    siteID
	seat    int32 // among its host's cells
	wires   []wire
	fanout  int32
	latency []cost // extra over the fastest PE, by site; negative where it cannot run
	stall   cost   // of one more cycle of latency
	rivals  []rival
}

// host is a PE as the annealer sees it.
type host struct {
	cells   []netlist.CellID
	slots   int
	credits int32 // left
	sources int32 // other PEs that feed it
}

// state is a placement whose cost follows each move.
type state struct {
	*region
	contention
	cells     []tenant
	hosts     []host
	registers []cost // on a route, by its hops
	hop       cost
}

func newState(n *netlist.Netlist, catalog *netlist.Catalog, profile *timing.Profile, wiring int) *state {
	s := &state{
		region: newRegion(n, catalog),
		cells:  make([]tenant, len(n.Cells)),
		hop:    hopCost * cost(wiring),
	}
	ports := make([]bool, len(s.nodes))
	for site, node := range s.nodes {
		ports[site] = catalog.Fabric.Nodes[node].MemoryPort
	}
	s.contention = newContention(n, profile, ports)
	for hops := range len(catalog.Fabric.Nodes) + 1 {
		s.registers = append(s.registers, cost(max(hops-1, 0)/catalog.Fabric.HopsPerCycle))
	}
	for _, node := range s.nodes {
		pe := &catalog.Fabric.Nodes[node]
		s.hosts = append(s.hosts, host{slots: pe.Slots, credits: int32(pe.Credits)})
	}
	latencies := map[netlist.Class][]cost{}
	for id, cell := range n.All() {
		if latencies[cell.Class()] == nil {
			latencies[cell.Class()] = s.extraLatencies(catalog, cell)
		}
		s.cells[id] = tenant{site: noSite, latency: latencies[cell.Class()]}
	}
	depth := timing.QueueDepth(catalog)
	for _, e := range n.Edges() {
		from, to := &s.cells[e.From], &s.cells[e.To]
		w := newWire(n, e, profile, depth)
		w.other = e.From
		to.wires = append(to.wires, w)
		w.other, w.leaves = e.To, true
		from.wires = append(from.wires, w)
		from.fanout++
		from.stall = max(from.stall, w.register)
	}
	s.findRivals(n, catalog.Fabric.Memory.Interleave, profile)
	return s
}

// newWire prices an edge whose queue has the given depth.
func newWire(n *netlist.Netlist, e netlist.Edge, profile *timing.Profile, depth int) wire {
	pace := &profile.Paces[n.CommonLoop(n.Cells[e.From].Loop, n.Cells[e.To].Loop)]
	// A token and its credit each pass every register.
	spare := float64(depth)*pace.Interval*roomyShare - float64(profile.Cells[e.From].Latency+1)
	return wire{
		register: cost(profile.Cells[e.To].Delay[e.Operand] * cycleCost),
		roomy:    cost(max(spare/2, 0)),
		cramped:  cost(cycleCost * pace.Frequency / float64(2*depth)),
	}
}

func (s *state) extraLatencies(catalog *netlist.Catalog, cell *netlist.Cell) []cost {
	extra := make([]cost, len(s.nodes))
	for site, node := range s.nodes {
		extra[site] = cost(catalog.Fabric.Latency(node, &cell.Instruction) - catalog.Latency(cell))
	}
	return extra
}

func (s *state) runs(id netlist.CellID, site siteID) bool { return s.cells[id].latency[site] >= 0 }

func (s *state) isFull(site siteID) bool { return len(s.hosts[site].cells) >= s.hosts[site].slots }

// rent is what a cell costs, at a site, apart from its wires and its load.
func (s *state) rent(id netlist.CellID, site siteID) cost {
	cell := &s.cells[id]
	return cell.latency[site]*cell.stall + s.meetings(id, s.hosts[site].cells) + s.lostBanks(cell, site)
}

// enter adds a cell to a PE, and returns the change in the cost of credits.
func (s *state) enter(id netlist.CellID, site siteID) cost {
	s.cells[id].site, s.cells[id].seat = site, int32(len(s.hosts[site].cells))
	s.count(id, site, 1)
	s.hosts[site].cells = append(s.hosts[site].cells, id)
	return s.spend(site, s.cells[id].fanout)
}

// leave undoes enter.
func (s *state) leave(id netlist.CellID) cost {
	site := s.cells[id].site
	s.cells[id].site = noSite
	s.count(id, site, -1)
	cells := s.hosts[site].cells
	last, seat := cells[len(cells)-1], s.cells[id].seat
	cells[seat], s.cells[last].seat = last, seat
	s.hosts[site].cells = cells[:len(cells)-1]
	return s.spend(site, -s.cells[id].fanout)
}

func (s *state) spend(site siteID, credits int32) cost {
	before := s.hosts[site].credits
	s.hosts[site].credits -= credits
	return creditCost * cost(min(before, 0)-min(before-credits, 0))
}

// connect adds (count 1) or removes (count -1) an edge, and returns the change in cost.
func (s *state) connect(from, to siteID, count int32) cost {
	if from == to {
		return 0
	}
	route := s.route(from, to)
	hops, before := int32(route.hops), int32(route.edges)
	var total cost
	route.edges += int16(count)
	// All edges between two PEs share one route.
	if before == 0 || before+count == 0 {
		sources := max(s.hosts[to].sources, s.hosts[to].sources+count)
		s.hosts[to].sources += count
		// Routes to other PEs pass through too, so crowding begins at a third of the inlets.
		crowding := 2 * max(0, 3*sources-s.inlets[to])
		total += s.hop * cost(hops+crowding)
	}
	return total * cost(count)
}

// move puts a cell on another PE, full or not, and returns the change in the cost of links and credits.
func (s *state) move(id netlist.CellID, to siteID) cost {
	return s.rewire(id, to) + s.leave(id) + s.enter(id, to)
}

// timeChange returns how much more time would be lost with a cell on another PE.
func (s *state) timeChange(id netlist.CellID, to siteID) cost {
	from := s.cells[id].site
	delta := s.rent(id, to) - s.rent(id, from) + s.overload(id, to, 1) + s.overload(id, from, -1)
	for _, w := range s.cells[id].wires {
		if w.other == id {
			continue
		}
		other := s.cells[w.other].site
		if w.leaves {
			delta += w.price(s.registersBetween(to, other)) - w.price(s.registersBetween(from, other))
		} else {
			delta += w.price(s.registersBetween(other, to)) - w.price(s.registersBetween(other, from))
		}
	}
	return delta
}

func (s *state) registersBetween(from, to siteID) cost { return s.registers[s.route(from, to).hops] }

// rewire moves a cell's ends of its edges, and returns the change in cost.
func (s *state) rewire(id netlist.CellID, to siteID) cost {
	from := s.cells[id].site
	var delta cost
	for _, w := range s.cells[id].wires {
		other := s.cells[w.other].site
		if w.leaves {
			delta += s.connect(from, other, -1) + s.connect(to, other, 1)
		} else {
			delta += s.connect(other, from, -1) + s.connect(other, to, 1)
		}
	}
	return delta
}

func (s *state) nodeOfEachCell() []fabric.NodeID {
	nodes := make([]fabric.NodeID, len(s.cells))
	for id := range s.cells {
		nodes[id] = s.nodes[s.cells[id].site]
	}
	return nodes
}
