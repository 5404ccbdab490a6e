// Package analysis says how fast each loop of a mapping can run and what limits
// it, and relates slots to actors. It reads the mapping alone, so one from a file
// serves as well as a fresh one. docs/reference/mapping.md defines the figures.
package analysis

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
	"github.com/weft/weft/mapping/witness"
)

// NoSlot stands where no slot fits a description.
const NoSlot witness.SlotID = -1

// Configuration is the analysis of one configuration.
type Configuration struct {
	Loops []Loop // as in ir.Graph.Loops: loop N is at N-1
	// SlotActors lists, by witness.SlotID, a slot's own actor and then those without
	// a slot that it absorbs. An actor that several absorb is listed once.
	SlotActors [][]ir.ActorID
	// Decoded lists the slots by node and then by index, as a decoded image does.
	Decoded []witness.SlotID
}

// Loop is one loop as it is mapped. Intervals are cycles per iteration, at least 1.
type Loop struct {
	ir.Loop
	ID    ir.LoopID
	Depth int // 1 for a loop in no other

	// ResourceBound is the interval that the fabric's PEs and banks allow.
	ResourceBound float64
	// RecurrenceBound is the interval that the latencies of its instructions allow.
	RecurrenceBound float64
	// Interval is what it can reach as placed and routed, and Limit says why no less.
	// Bank conflicts and lost arbitration can add to it.
	Interval float64
	Limit    Limit
	// Varies says that it holds a branch or a loop. Recurrences then count the
	// slowest arm of each branch and one iteration of each loop, so a run may
	// beat them. Resources count only what every iteration uses.
	Varies bool

	// Critical is the slowest recurrence as routed, in the order of the flow. It is
	// empty if no value circulates.
	Critical []ir.ActorID

	// PerIteration fires once in each iteration, and Head is in mid-loop from the
	// first iteration to the last. Either may be NoSlot.
	PerIteration, Head witness.SlotID
}

// Limit is what sets a loop's interval.
type Limit uint8

// The limits.
const (
	FullRate   Limit = iota // nothing: it can start an iteration in each cycle
	Recurrence              // Loop.Critical, with the registers on its routes
	Banks                   // it makes more accesses than there are banks
	SharedPE                // several of its slots are in one PE
	Queues                  // a queue is too short for the time that its tokens wait
)

func (l Limit) String() string {
	return [...]string{"full rate", "recurrence", "banks", "shared PE", "queues"}[l]
}

// Analyse returns the analysis of each configuration of m, which must be verified,
// as those from mapping.Map and mapping.Parse are.
func Analyse(m *witness.Mapping) []Configuration {
	catalog := netlist.NewCatalog(m.Fabric)
	configurations := make([]Configuration, len(m.Configurations))
	for i := range configurations {
		c := newCircuit(m.Kernel.Graphs[i], &m.Configurations[i], catalog)
		configurations[i] = Configuration{Loops: c.loops(), SlotActors: c.slotActors(), Decoded: c.decodedOrder()}
	}
	return configurations
}

func (c *circuit) loops() []Loop {
	loops := make([]Loop, len(c.graph.Loops))
	for i, source := range c.graph.Loops {
		loops[i] = Loop{Loop: source, ID: ir.LoopID(i + 1), Depth: 1}
		if source.Parent != 0 {
			loops[i].Depth += loops[source.Parent-1].Depth
			loops[source.Parent-1].Varies = true
		}
	}
	own := make([][]witness.SlotID, len(loops))
	for id, cell := range c.All() {
		if cell.Loop != 0 {
			loop := &loops[cell.Loop-1]
			own[cell.Loop-1] = append(own[cell.Loop-1], witness.SlotID(id))
			loop.Varies = loop.Varies || !c.steady[id]
		}
	}
	for i, body := range timing.Loops(c.Netlist, c.catalog)[1:] {
		critical := c.findIntervals(&loops[i], &body, own[i])
		c.findCounters(&loops[i], own[i], critical)
	}
	return loops
}

func (c *circuit) decodedOrder() []witness.SlotID {
	order := make([]witness.SlotID, len(c.slots))
	for id := range order {
		order[id] = witness.SlotID(id)
	}
	slices.SortFunc(order, func(a, b witness.SlotID) int {
		return cmp.Or(cmp.Compare(c.slots[a].Node, c.slots[b].Node), cmp.Compare(c.slots[a].Index, c.slots[b].Index))
	})
	return order
}
