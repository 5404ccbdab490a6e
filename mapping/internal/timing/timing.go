// Package timing estimates how fast each loop can run and which edges limit it.
// Its figures only steer the search: no result depends on their being right.
package timing

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
)

const (
	// assumedTrips is how many iterations a loop is taken to run per entry. It is low
	// because a crowded outer loop costs a short inner one dearly, and room is cheap.
	assumedTrips = 3
	// pipelineDelay is the cost of a register off every recurrence, against one on
	// the critical recurrence. It only lengthens the pipeline and fills queues.
	pipelineDelay = 0.1
)

// Profile is the estimate for one netlist.
type Profile struct {
	Cells []Cell // by netlist.CellID
}

// Cell is the estimate for one cell.
type Cell struct {
	Depth     int     // of its loop; 0 outside all loops
	Frequency float64 // of its firings; 1 in an innermost loop
	Interval  int     // cycles between its firings
	Start     int     // cycle of its firing within an iteration
	Remaining int     // cycles from its firing to the iteration's last
	Slack     int     // cycles that it can lose before a recurrence lengthens the interval
	Critical  bool    // on a recurrence that sets its loop's interval
	// Delay is the cost of one register on the way to each operand, in cycles per
	// iteration of an innermost loop.
	Delay [fabric.OperandCount]float64
}

// Analyse returns the profile of n.
func Analyse(n *netlist.Netlist, catalog *netlist.Catalog) *Profile {
	loops := Loops(n, catalog)
	paces := pace(n, loops)
	profile := &Profile{Cells: make([]Cell, len(n.Cells))}
	for id, cell := range n.All() {
		profile.Cells[id] = paces[cell.Loop]
	}
	for _, e := range n.Edges() {
		from, to := &profile.Cells[e.From], &profile.Cells[e.To]
		to.Delay[e.Operand] = pipelineDelay * min(from.Frequency, to.Frequency) / float64(to.Interval)
	}
	for id := 1; id < len(loops); id++ {
		profile.addRecurrences(n, &loops[id], paces[id].Frequency)
	}
	for id, cell := range n.All() {
		estimate := &profile.Cells[id]
		if latency := catalog.Latency(cell); cell.Accumulates() && latency > 1 {
			estimate.Slack = min(estimate.Slack, loops[cell.Loop].Interval-latency)
		}
		estimate.Critical = estimate.Slack == 0
	}
	return profile
}

// pace returns the depth, frequency and interval of the cells of each loop.
func pace(n *netlist.Netlist, loops []Loop) []Cell {
	paces := make([]Cell, len(loops))
	for id := range loops {
		paces[id] = Cell{Frequency: 1, Slack: offRecurrence, Interval: loops[id].Interval}
		if id > 0 {
			paces[id].Depth = paces[n.Loops[id-1].Parent].Depth + 1
		}
	}
	for id := len(loops) - 1; id > 0; id-- {
		parent := &paces[n.Loops[id-1].Parent]
		parent.Frequency = min(parent.Frequency, paces[id].Frequency/assumedTrips)
		const longest = 1 << 20 // keeps deep nests from overflowing
		parent.Interval = min(max(parent.Interval, paces[id].Interval*assumedTrips), longest)
	}
	paces[0].Frequency /= assumedTrips * assumedTrips
	paces[0].Interval *= assumedTrips * assumedTrips
	return paces
}

func (p *Profile) addRecurrences(n *netlist.Netlist, loop *Loop, frequency float64) {
	schedule, remaining := loop.Schedule(loop.Interval), loop.reversed().Schedule(loop.Interval)
	for i, start := range schedule {
		if id := loop.Cells[i]; n.Cells[id].Loop == loop.ID {
			p.Cells[id].Start, p.Cells[id].Remaining = start, remaining[i]
		}
	}
	for i, slack := range loop.slacks(schedule) {
		arc := &loop.Arcs[i]
		if slack == offRecurrence {
			continue
		}
		consumer := &p.Cells[arc.To]
		consumer.Delay[arc.Operand] += frequency / float64((1+slack)*(1+slack))
		if n.Cells[arc.To].Loop == loop.ID {
			consumer.Slack = min(consumer.Slack, slack)
		}
	}
}
