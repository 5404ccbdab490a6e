package stats

import (
	"maps"
	"slices"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/runtime/internal/launch"
)

// Activity is what a run has done that takes energy.
type Activity struct {
	Kernels          []*launch.Kernel // that ran on a fabric, with a profile
	HostInstructions uint64
	TileCycles       uint64            // adds up the time for which each tile was powered
	Hierarchy        *caches.Hierarchy // nil if memory is flat
}

// Nanojoules multiplies each kind of event with its cost on f.
func (a Activity) Nanojoules(f *fabric.Fabric) (total float64, byEvent map[fabric.Event]float64) {
	const picojoulesPerNanojoule = 1000
	events := a.countEvents(f)
	byEvent = map[fabric.Event]float64{}
	for _, event := range slices.Sorted(maps.Keys(events)) {
		byEvent[event] = events[event] * f.Costs.Picojoules[event] / picojoulesPerNanojoule
		total += byEvent[event]
	}
	return total, byEvent
}

func (a Activity) countEvents(f *fabric.Fabric) map[fabric.Event]float64 {
	counts := map[fabric.Event]uint64{
		fabric.HostInstructionEvent: a.HostInstructions,
		fabric.ConfigurationEvent:   0,
	}
	if a.Hierarchy != nil {
		maps.Copy(counts, a.Hierarchy.Events())
	}
	for _, k := range a.Kernels {
		for _, c := range k.Configurations {
			counts[fabric.ConfigurationEvent] += c.Loading.PortCycles * uint64(f.ConfigBitsPerCycle)
			if c.Loading.Switches > 0 {
				counts[fabric.ContextSwitchEvent] += c.Loading.Switches * uint64(len(c.Netlist.Slots))
			}
			for unit, usage := range c.Usage {
				slot := &c.Netlist.Slots[unit]
				counts[slot.Instruction.Event()] += usage.Firing
				for operand := range slot.Edges {
					tokens := tokensTaken(slot, operand, usage.Firing, usage.Loops)
					counts[fabric.TokenEvent] += tokens
					counts[fabric.RouteRegisterEvent] += tokens * uint64(slot.Edges[operand].Registers)
				}
			}
		}
	}
	events := map[fabric.Event]float64{fabric.LeakageEvent: f.SquareMillimetres() * float64(a.TileCycles)}
	for event, count := range counts {
		events[event] = float64(count)
	}
	return events
}

// tokensTaken is exact but for a mux, whose arms are taken to be equally likely.
func tokensTaken(slot *configabi.Slot, operand int, firings, loops uint64) uint64 {
	in := &slot.Instruction
	repeats := in.Kind == fabric.Carry || in.Kind == fabric.Invariant
	switch {
	case !in.Operands[operand].HasEdge():
		return 0
	case in.Operands[operand].Mode == fabric.Held, in.Kind == fabric.Stream, repeats && operand == fabric.A:
		return loops
	case in.Kind == fabric.Lead && operand == fabric.A:
		return 0 // counted with the rest
	case in.Kind == fabric.Carry && operand == fabric.B && !in.DropsLast:
		return firings - min(firings, 2*loops)
	case repeats:
		return firings - loops
	case in.Kind == fabric.Mux && operand != fabric.A:
		return firings / 2
	default:
		return firings
	}
}
