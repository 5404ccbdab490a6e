package parallel

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// Target is what the optimiser needs to know of a fabric.
type Target struct {
	PEs, Slots int
	// Ports are the PEs that reach memory. An address lies in bank address / Interleave mod Banks.
	Ports, Banks, Interleave  int
	LoadLatency, StoreLatency int
	// Units holds the functional units that some PE has.
	Units map[arith.Unit]Unit
	// LoadCycles is about what each slot adds to the loading of a configuration.
	LoadCycles float64
}

// Unit is one kind of functional unit.
type Unit struct {
	PEs, Latency int
}

// latency returns the cycles from n's operands to its value.
func (t *Target) latency(n *tree.Node) float64 {
	switch {
	case n.Kind == tree.Effect && n.Action.Kind == ir.Store:
		return float64(t.StoreLatency)
	case n.Kind == tree.Effect:
		return float64(t.LoadLatency)
	case n.Kind == tree.Merge:
		// A value is steered into the arm and merged after it.
		return 2
	case n.Kind != tree.Compute || isCast(n) || n.Is(arith.Index):
		return 0
	default:
		return float64(max(1, t.Units[n.Operation.Op.Unit()].Latency))
	}
}

// isCast reports whether the slots that read n compute it on the way.
func isCast(n *tree.Node) bool {
	return n.Is(arith.ZExt) || n.Is(arith.SExt) || n.Is(arith.Trunc) || n.Is(arith.Bitcast) || n.Is(arith.Copy)
}
