package parallel

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/traffic"
	"github.com/weft/weft/lowering/internal/tree"
)

// Target is what the optimiser needs to know of a fabric.
type Target struct {
	PEs, Slots int
	// Ports are the PEs that reach memory. An address lies in bank address / Interleave mod Banks.
	Ports, Banks, Interleave  int
	LoadLatency, StoreLatency int
	// JoinBytes, unless 0, is the size of the widest access to make of neighbouring ones.
	JoinBytes int
	// Units holds the functional units that some PE has.
	Units map[arith.Unit]Unit
	// LoadCycles is about what each slot adds to the loading of a configuration.
	LoadCycles float64
	// Updates is nil if the kernel may yet be mapped on another fabric. Compares and Speculates are then false.
	Updates       traffic.Banks
	UpdateLatency int
	// Compares says that the fabric has the operations that compare addresses,
	// and Speculates that it has features.speculation.
	Compares, Speculates bool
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
	case n.Kind == tree.Effect && n.Action.Kind == ir.AtomicRMW && n.IsOrdinary():
		return float64(t.UpdateLatency)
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

// Arms says which arm of each branch an estimate assumes.
type Arms bool

// The choices of arm.
const (
	SlowestArms  Arms = false
	QuickestArms Arms = true
)

// Delay returns the cycles from one value of an iteration to another. It is negative if the other does not need the one.
func (t *Target) Delay(loop *tree.Loop, from, to *tree.Node, arms Arms) float64 {
	return (&timer{target: t, loop: loop, from: from, arms: arms, arrivals: map[*tree.Node]float64{}}).arrival(to)
}

// Latency returns the cycles from an access's firing to its done.
func (t *Target) Latency(access *tree.Node) float64 { return t.latency(access) }

// Interval returns the cycles that the PEs and the banks need for so many firings and accesses.
func (t *Target) Interval(firings, accesses float64) float64 {
	return max(firings/(peEfficiency*float64(t.PEs)), accesses/(bankEfficiency*float64(min(t.Banks, t.Ports))))
}

// isCast reports whether the slots that read n compute it on the way.
func isCast(n *tree.Node) bool {
	return n.Is(arith.ZExt) || n.Is(arith.SExt) || n.Is(arith.Trunc) || n.Is(arith.Bitcast) || n.Is(arith.Copy)
}
