// Package timing estimates how fast each loop can run and which edges limit it.
// Its figures only steer the search: no result depends on their being right.
package timing

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
)

// pipelineDelay is the cost of a register off every recurrence, against one on
// the critical recurrence. It only lengthens the pipeline and fills queues.
const pipelineDelay = 0.1

// Profile is the estimate for one netlist.
type Profile struct {
	Loops []Loop // by ir.LoopID
	Paces []Pace // by ir.LoopID
	Cells []Cell // by netlist.CellID
}

// Cell is the estimate for one cell.
type Cell struct {
	Latency   int
	Start     int // cycle of its firing within an iteration
	Remaining int // cycles from its firing to the iteration's last
	Slack     int // cycles that it can lose before a recurrence lengthens the interval
	// Ring is equal for the cells of one loop that lie on a common recurrence.
	Ring int
	// Delay is the cost of one register on the way to each operand, in cycles per
	// iteration of an innermost loop. Stall is that of firing a cycle late.
	Delay [fabric.OperandCount]float64
	Stall float64
}

// Analyse returns the profile of n.
func Analyse(n *netlist.Netlist, catalog *netlist.Catalog) *Profile {
	p := &Profile{Loops: Loops(n, catalog), Cells: make([]Cell, len(n.Cells))}
	p.Paces = Paces(n, catalog, p.Loops)
	for id, cell := range n.All() {
		p.Cells[id] = Cell{Latency: catalog.Latency(cell), Slack: offRecurrence}
	}
	for id := 1; id < len(p.Loops); id++ {
		p.addRecurrences(n, &p.Loops[id])
	}
	for id, cell := range n.All() {
		estimate := &p.Cells[id]
		estimate.Stall = slices.Max(estimate.Delay[:])
		if cell.Accumulates() && estimate.Latency > 1 {
			estimate.Slack = min(estimate.Slack, p.Period(&p.Loops[cell.Loop])-estimate.Latency)
			estimate.Stall = max(estimate.Stall, p.Paces[cell.Loop].Frequency*urgency(estimate.Slack))
		}
	}
	for _, e := range n.Edges() {
		outer := &p.Paces[n.CommonLoop(n.Cells[e.From].Loop, n.Cells[e.To].Loop)]
		p.Cells[e.To].Delay[e.Operand] += pipelineDelay * outer.Frequency / outer.Interval
	}
	return p
}

// Period returns the whole cycles that each recurrence of a loop may take, with one
// iteration of each loop inside it.
func (p *Profile) Period(loop *Loop) int {
	if loop.Innermost {
		return max(loop.Interval, int(p.Paces[loop.ID].Interval))
	}
	return loop.Interval
}

// urgency is the share of a cycle's delay that a recurrence with this slack is taken to pass on.
func urgency(slack int) float64 { return 1 / float64(1+slack) }

func (p *Profile) addRecurrences(n *netlist.Netlist, loop *Loop) {
	period := p.Period(loop)
	schedule, remaining := loop.Schedule(period), loop.reversed().Schedule(period)
	for i, id := range loop.Cells {
		if cell := &p.Cells[id]; n.Cells[id].Loop == loop.ID {
			cell.Start, cell.Remaining, cell.Ring = schedule[i], remaining[i], loop.Cycles[i]
		}
	}
	for i, slack := range loop.slacks(schedule, period) {
		arc := &loop.Arcs[i]
		if slack == offRecurrence {
			continue
		}
		consumer := &p.Cells[arc.To]
		consumer.Delay[arc.Operand] += p.Paces[loop.ID].Frequency * urgency(slack)
		if n.Cells[arc.To].Loop == loop.ID {
			consumer.Slack = min(consumer.Slack, slack)
		}
	}
	if worst := loop.atWorst(n); worst != nil {
		p.addRareRecurrences(worst)
	}
}

// addRareRecurrences keeps short the cycles that set a loop's pace when all its iterations collide.
func (p *Profile) addRareRecurrences(worst *Loop) {
	const weight = 0.7
	for i, slack := range worst.slacks(worst.Schedule(worst.Interval), worst.Interval) {
		if arc := &worst.Arcs[i]; slack == 0 {
			p.Cells[arc.To].Delay[arc.Operand] += weight * p.Paces[worst.ID].Frequency
		}
	}
}
