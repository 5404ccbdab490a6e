package mapping

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
	"github.com/weft/weft/mapping/witness"
)

const (
	// minSide is that of the smallest corner.
	minSide = 4
	// maxSharers is how many cells share a PE in a corner, however seldom they fire.
	maxSharers = 12
	// roominess is how many PEs and ports a corner has for each that its loops keep busy.
	roominess = 4
)

// corner is the square at the top left of a grid, as a fabric of its own. It is the
// same in every grid of one kind that holds it, and so are the mappings on it.
type corner struct {
	catalog *netlist.Catalog
	nodes   []fabric.NodeID // the grid's, for each of its own
	links   []fabric.LinkID
}

// appetite is what a netlist can make use of.
type appetite struct {
	pes   map[netlist.Class]float64 // that its firings keep busy, by pool
	cells map[netlist.Class]int     // by pool
	edges int
}

// findCorner returns the smallest corner in which n has room to run at full speed, or nil.
func findCorner(n *netlist.Netlist, catalog *netlist.Catalog) *corner {
	f := catalog.Fabric
	rows, cols, isGrid := f.Grid()
	if !isGrid {
		return nil
	}
	wanted := appetiteOf(n, timing.Analyse(n, catalog))
	for side := minSide; side <= min(rows, cols); side++ {
		if c := cutCorner(f, cols, side); wanted.isMetBy(c.catalog, catalog) {
			c.addLinks(f, cols, side)
			return c
		}
	}
	return nil
}

func appetiteOf(n *netlist.Netlist, profile *timing.Profile) appetite {
	a := appetite{cells: map[netlist.Class]int{}, edges: len(n.Edges())}
	busy := map[netlist.Class]*[timing.MaxPhases]float64{}
	for _, cell := range n.All() {
		pace := &profile.Paces[cell.Loop]
		for _, pool := range slices.Compact([]netlist.Class{netlist.AnyPool(), cell.Pool()}) {
			if a.cells[pool]++; busy[pool] == nil {
				busy[pool] = new([timing.MaxPhases]float64)
			}
			for phase := pace.First; phase < pace.End; phase++ {
				busy[pool][phase] += 1 / pace.Interval
			}
		}
	}
	a.pes = map[netlist.Class]float64{}
	for pool, phases := range busy {
		a.pes[pool] = roominess * slices.Max(phases[:])
	}
	for pool, cells := range a.cells {
		a.pes[pool] = max(a.pes[pool], float64(cells)/maxSharers)
	}
	return a
}

// isMetBy asks for twice the slots and credits, as a full fabric places badly, and
// for PEs as quick as the whole fabric's.
func (a appetite) isMetBy(part, whole *netlist.Catalog) bool {
	for pool, pes := range a.pes {
		support := part.Support(pool)
		if float64(len(support.Nodes)) < pes || support.Slots < 2*a.cells[pool] || support.Latency > whole.Support(pool).Latency {
			return false
		}
	}
	return part.TotalCredits() >= 2*a.edges
}

// cutCorner returns a corner without its links.
func cutCorner(f *fabric.Fabric, cols, side int) *corner {
	square := &fabric.Fabric{Name: f.Name, HopsPerCycle: f.HopsPerCycle, Features: f.Features, Memory: f.Memory}
	c := &corner{catalog: netlist.NewCatalog(square)}
	for row := range side {
		for col := range side {
			id := fabric.NodeID(row*cols + col)
			node := f.Nodes[id]
			// Ports on the grid's right edge are not there in a larger grid.
			node.MemoryPort = node.MemoryPort && col < side-1
			square.Nodes, c.nodes = append(square.Nodes, node), append(c.nodes, id)
		}
	}
	return c
}

func (c *corner) addLinks(f *fabric.Fabric, cols, side int) {
	inside := func(id fabric.NodeID) (fabric.NodeID, bool) {
		row, col := int(id)/cols, int(id)%cols
		return fabric.NodeID(row*side + col), row < side && col < side
	}
	square := c.catalog.Fabric
	for id, link := range f.Links {
		from, hasFrom := inside(link.From)
		to, hasTo := inside(link.To)
		if hasFrom && hasTo {
			square.Links = append(square.Links, fabric.Link{From: from, To: to})
			c.links = append(c.links, fabric.LinkID(id))
		}
	}
}

// embed renumbers a configuration of the corner for the whole grid.
func (c *corner) embed(configuration *witness.Configuration) {
	link := func(id fabric.LinkID) fabric.LinkID {
		if id == fabric.NoLink {
			return id
		}
		return c.links[id]
	}
	for i := range configuration.Slots {
		slot := &configuration.Slots[i]
		slot.Node = c.nodes[slot.Node]
		for operand := range slot.Sources {
			if slot.Instruction.Operands[operand].HasEdge() {
				slot.Sources[operand].Via = link(slot.Sources[operand].Via)
			}
		}
	}
	for i := range configuration.Links {
		use := &configuration.Links[i]
		use.Link, use.From = link(use.Link), link(use.From)
	}
}
