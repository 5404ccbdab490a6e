package build

import (
	"math"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering"
)

// bitsPerSlot is about what a slot takes in an image, with its credit counters and its share of the links.
const bitsPerSlot = 2200

// targetOf sums a fabric up for the optimiser.
func targetOf(f *fabric.Fabric) *lowering.Target {
	const framesPerSlot = 4.3
	t := &lowering.Target{
		Banks: f.Memory.Banks, Interleave: f.Memory.Interleave,
		LoadLatency: f.Memory.LoadLatency, StoreLatency: f.Memory.StoreLatency,
		Units:      map[arith.Unit]lowering.Unit{},
		LoadCycles: max(framesPerSlot, bitsPerSlot/float64(f.ConfigBitsPerCycle)),
	}
	if f.Memory.HasWidePorts() {
		t.JoinBytes = f.Memory.Width()
	}
	for _, node := range f.Nodes {
		if node.Slots == 0 {
			continue
		}
		t.PEs, t.Slots = t.PEs+1, t.Slots+node.Slots
		if node.MemoryPort {
			t.Ports++
		}
		counted := map[arith.Unit]bool{}
		for op, latency := range node.OpLatency {
			if unit := arith.Op(op).Unit(); latency > 0 && !counted[unit] {
				counted[unit] = true
				t.Units[unit] = lowering.Unit{PEs: t.Units[unit].PEs + 1, Latency: max(t.Units[unit].Latency, latency)}
			}
		}
	}
	t.Updates, t.UpdateLatency = f.Atomics.Updates, f.Memory.AtomicLatency
	t.Compares, t.Speculates = performsAll(f, lowering.Comparisons()), f.Features.Has(fabric.Speculation)
	// Routes are longer on a larger fabric.
	const usualPEs = 64
	t.LoadCycles *= math.Sqrt(math.Sqrt(max(1, float64(t.PEs)/usualPEs)))
	return t
}

// performsAll reports whether each of some operations has a PE.
func performsAll(f *fabric.Fabric, ops []arith.Op) bool {
	for _, op := range ops {
		performs := func(node fabric.Node) bool {
			return node.Slots > 0 && int(op) < len(node.OpLatency) && node.OpLatency[op] > 0
		}
		if !slices.ContainsFunc(f.Nodes, performs) {
			return false
		}
	}
	return true
}
