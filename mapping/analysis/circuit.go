package analysis

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/witness"
)

// circuit is a configuration as a netlist, whose cells have their slots' numbers.
type circuit struct {
	*netlist.Netlist
	graph   *ir.Graph
	catalog *netlist.Catalog
	slots   []witness.Slot
	// registers counts those on the route that ends with each used link.
	registers map[fabric.LinkID]int
	// entries holds, by loop, the edges that carry one token each time it runs.
	entries [][]netlist.Input
	// steady says, by cell, that it fires in every iteration of its loop.
	steady []bool
}

func newCircuit(g *ir.Graph, configuration *witness.Configuration, catalog *netlist.Catalog) *circuit {
	c := &circuit{
		Netlist:   &netlist.Netlist{Cells: make([]netlist.Cell, len(configuration.Slots)), Loops: g.Loops},
		graph:     g,
		catalog:   catalog,
		slots:     configuration.Slots,
		registers: countRegisters(configuration.Links),
		entries:   make([][]netlist.Input, len(g.Loops)+1),
		steady:    make([]bool, len(configuration.Slots)),
	}
	for id, cell := range c.All() {
		slot := &c.slots[id]
		cell.Instruction, cell.Actor = slot.Instruction, slot.Actor
		for operand, source := range slot.Sources {
			cell.Sources[operand] = netlist.CellID(source.Slot)
		}
	}
	c.NoteLags(g)
	order := c.Order()
	c.assignLoops(order)
	for _, id := range order {
		c.noteEntries(&c.Cells[id])
		c.steady[id] = !c.givesHeadStart(id) && c.firesInEveryIteration(&c.Cells[id])
	}
	return c
}

func countRegisters(links []witness.LinkUse) map[fabric.LinkID]int {
	uses := make(map[fabric.LinkID]witness.LinkUse, len(links))
	for _, use := range links {
		uses[use.Link] = use
	}
	registers := map[fabric.LinkID]int{fabric.NoLink: 0}
	var count func(fabric.LinkID) int
	count = func(link fabric.LinkID) int {
		if _, known := registers[link]; !known {
			registers[link] = count(uses[link].From)
			if uses[link].Registered {
				registers[link]++
			}
		}
		return registers[link]
	}
	for _, use := range links {
		count(use.Link)
	}
	return registers
}

// assignLoops puts a cell without an actor in the innermost loop that holds both
// its producer and its consumers.
func (c *circuit) assignLoops(order []netlist.CellID) {
	for _, id := range order {
		switch cell := &c.Cells[id]; {
		case cell.Actor != witness.NoActor:
			cell.Loop = c.graph.Actors[cell.Actor].Loop
		case cell.Kind != fabric.Result:
			cell.Loop = c.Cells[pacingInput(cell).Source].Loop
		}
	}
	fanouts := c.Fanouts()
	for _, id := range slices.Backward(order) {
		if cell := &c.Cells[id]; cell.Actor == witness.NoActor {
			for _, e := range fanouts[id] {
				cell.Loop = c.CommonLoop(cell.Loop, c.Cells[e.To].Loop)
			}
		}
	}
}

// pacingInput returns an input from which a stateless cell takes a token in each firing.
func pacingInput(cell *netlist.Cell) netlist.Input {
	for operand := range cell.Operands {
		if cell.Operands[operand].Mode == fabric.Queue {
			return cell.Input(operand)
		}
	}
	return netlist.Input{}
}

// hasState reports whether a cell knows the first iteration of its loop from the others.
func hasState(cell *netlist.Cell) bool {
	lasts := func(o fabric.Operand) bool { return o.Mode == fabric.Held || o.Feedback }
	return cell.Kind == fabric.Stream || cell.Kind == fabric.Lead || cell.Repeats() || cell.Strided || slices.ContainsFunc(cell.Operands[:], lasts)
}

// givesHeadStart reports whether a cell is the Stream that starts a loop ahead of its test.
func (c *circuit) givesHeadStart(id netlist.CellID) bool {
	actor := c.Cells[id].Actor
	leads := func(a ir.Actor) bool { return a.Kind == ir.Lead && a.Inputs[0].Actor == actor }
	return c.Cells[id].Kind == fabric.Stream && slices.ContainsFunc(c.graph.Actors, leads)
}

func (c *circuit) noteEntries(cell *netlist.Cell) {
	for operand := range cell.Operands {
		if in := cell.Input(operand); cell.EntersLoop(operand) && in.HasEdge() {
			c.entries[cell.Loop] = append(c.entries[cell.Loop], in)
		}
	}
}

func (c *circuit) firesInEveryIteration(cell *netlist.Cell) bool {
	return cell.Kind == fabric.Start || hasState(cell) || c.comesInEveryIteration(pacingInput(cell), cell.Loop)
}

// comesInEveryIteration reports whether an edge has a token in each iteration of a loop.
func (c *circuit) comesInEveryIteration(in netlist.Input, loop ir.LoopID) bool {
	// What leaves an inner loop comes as often as what enters it.
	for inner := c.Cells[in.Source].Loop; inner > loop && in.Filter == fabric.IfFalse && len(c.entries[inner]) > 0; {
		in = c.entries[inner][0]
		inner = min(inner-1, c.Cells[in.Source].Loop) // ends even if loops are mislabelled
	}
	return c.Cells[in.Source].Loop == loop && in.Filter == fabric.Always && c.steady[in.Source]
}

// findCounters finds the slots whose firings count a loop, among its own slots and
// those of its critical recurrence.
func (c *circuit) findCounters(loop *Loop, own, critical []witness.SlotID) {
	loop.PerIteration, loop.Head = NoSlot, NoSlot
	for _, id := range own {
		if c.steady[id] && !c.Cells[id].Repeats() {
			loop.PerIteration = id
			break
		}
	}
	// A slot off the critical recurrence, such as a Stream, can run ahead of the loop.
	for _, id := range slices.Concat(critical, own) {
		if cell := &c.Cells[id]; cell.Loop == loop.ID && hasState(cell) && c.steady[id] {
			loop.Head = id
			break
		}
	}
}
