package analysis

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
	"github.com/weft/weft/mapping/witness"
)

// findIntervals applies docs/reference/timing.md to one iteration of a loop with these slots of
// its own, and returns the slots of its critical recurrence.
func (c *circuit) findIntervals(loop *Loop, body *timing.Loop, own []witness.SlotID) (critical []witness.SlotID) {
	var ideal, routed []timing.Wait
	for _, arc := range body.Arcs {
		// Another mapping may do without a buffer.
		if c.Cells[arc.From].Actor == witness.NoActor {
			arc.Latency = 0
		}
		ideal = append(ideal, arc.Wait(arc.Latency))
		routed = append(routed, arc.Wait(c.latency(arc.From)+c.registersOn(arc.Edge)))
	}
	for i, id := range body.Cells {
		if cell := &c.Cells[id]; cell.Loop == body.ID && cell.Accumulates() {
			ideal = append(ideal, timing.Wait{Tail: i, Head: i, Cycles: c.catalog.Latency(cell), Lag: 1})
			routed = append(routed, timing.Wait{Tail: i, Head: i, Cycles: c.latency(id), Lag: 1})
		}
	}
	unrouted, _ := timing.SlowestCycle(len(body.Cells), ideal)
	recurrence, cycle := timing.SlowestCycle(len(body.Cells), routed)
	queued, _ := timing.SlowestCycle(len(body.Cells), append(routed, c.creditWaits(body)...))
	for _, wait := range cycle {
		critical = append(critical, witness.SlotID(body.Cells[routed[wait].Head]))
	}
	loop.Critical = c.actorsRound(critical)

	use := c.useOf(own)
	loop.ResourceBound = max(1, use.banks, use.units)
	loop.RecurrenceBound = max(1, unrouted.Float())
	allowed := [...]float64{FullRate: 1, Recurrence: recurrence.Float(), Banks: use.banks, SharedPE: use.busiestPE, Queues: queued.Float()}
	loop.Interval = slices.Max(allowed[:])
	loop.Limit = Limit(slices.Index(allowed[:], loop.Interval))
	return critical
}

func (c *circuit) latency(id netlist.CellID) int {
	return c.catalog.Fabric.Latency(c.slots[id].Node, &c.slots[id].Instruction)
}

func (c *circuit) registersOn(e netlist.Edge) int {
	return c.registers[c.slots[e.To].Sources[e.Operand].Via]
}

// creditWaits returns how producers wait for room in their consumers' queues.
func (c *circuit) creditWaits(body *timing.Loop) []timing.Wait {
	var waits []timing.Wait
	for _, arc := range slices.Backward(body.Arcs) {
		if arc.Rare || c.Cells[arc.From].Loop != body.ID || c.Cells[arc.To].Loop != body.ID {
			continue
		}
		depth := c.catalog.Fabric.Nodes[c.slots[arc.To].Node].QueueDepth
		depth = max(depth-arc.Lag, 1) // tokens stay until the iteration that they serve
		waits = append(waits, timing.Wait{Tail: arc.Head, Head: arc.Tail, Cycles: 1 + c.registersOn(arc.Edge), Lag: depth})
	}
	return waits
}

// use is the cycles for which every iteration occupies the fabric.
type use struct {
	banks     float64
	units     float64 // the PEs that can run some kind of instruction, if they shared it evenly
	busiestPE float64
}

func (c *circuit) useOf(slots []witness.SlotID) use {
	var u use
	accesses := 0
	byPE, bySupport := map[fabric.NodeID]float64{}, map[*netlist.Support]float64{}
	for _, id := range slots {
		cell, node := &c.Cells[id], c.slots[id].Node
		if !c.steady[id] {
			continue
		}
		byPE[node]++
		u.busiestPE = max(u.busiestPE, byPE[node])
		if cell.Actor == witness.NoActor {
			continue
		}
		if cell.UsesBank() {
			accesses++
		}
		bySupport[c.catalog.PEs()]++
		if support := c.catalog.Support(cell.Pool()); support != c.catalog.PEs() {
			bySupport[support]++
		}
	}
	for support, firings := range bySupport {
		u.units = max(u.units, firings/float64(len(support.Nodes)))
	}
	u.banks = float64(accesses) / float64(c.catalog.Fabric.Memory.Banks)
	return u
}
