// Package fabric describes what a CGRA can do: its PEs, links and memory, and
// the instructions that a PE's slots hold. docs/reference/timing.md says how it behaves.
package fabric

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// Dense identifiers: they index Fabric.Nodes and Fabric.Links.
type (
	NodeID int32
	LinkID int32
)

// NoLink stands where a value comes from the node's own PE instead of a link.
const NoLink LinkID = -1

// Limits that every checked fabric keeps. docs/reference/fabrics.md lists the others.
const (
	MaxNodes   = 4096
	MaxSlots   = 64   // of a PE
	MaxCredits = 1024 // of a PE
	MaxLatency = 63
)

// DefaultTimeSlice is in cycles.
const DefaultTimeSlice = 100_000

// Fabric is a directed graph of nodes. Treat one as read-only once it is checked.
type Fabric struct {
	Name  string
	Nodes []Node
	Links []Link
	// HopsPerCycle is how many links a token may cross between two registers.
	HopsPerCycle int
	Features     Features
	Memory       Memory
	Atomics      Atomics
	MMIO         MMIO
	// Scopes gives a meaning to the target's own synchronization scopes.
	Scopes ir.ScopeTable
	// ConfigBitsPerCycle is the width of the port that loads a configuration.
	ConfigBitsPerCycle int
	Contexts           Contexts

	// The rest is no part of the digest: one image runs under any values.

	// Tiles is how many threads can run at a time; 0 gives each a tile of its own.
	Tiles int
	// TimeSlice is the cycles for which a thread keeps a tile that another waits for;
	// 0 means DefaultTimeSlice.
	TimeSlice int
	Host      Host
	Hierarchy Hierarchy
	Costs     Costs

	// origin is the description that the fields came from, if any.
	origin origin
}

// origin keeps what the fields cannot say: the rules that produced them.
type origin struct {
	text       string // canonical YAML, overrides applied
	topology   topology
	rows, cols int
	identity   identity // shows whether the fields have changed since
}

// Grid returns the size of a mesh or torus, whose nodes are numbered row by row.
// It reports false for any other fabric, and for one changed in Go since parsing.
func (f *Fabric) Grid() (rows, cols int, ok bool) {
	if f.origin.rows == 0 || !f.isAsParsed() {
		return 0, 0, false
	}
	return f.origin.rows, f.origin.cols, true
}

// Node is a switch, and a PE too if it has slots. Its switch can feed each
// outgoing link from any incoming link or from the PE.
type Node struct {
	Name string
	// Slots is how many instructions the PE holds: one is spatial, more temporal.
	Slots int
	// QueueDepth is how many tokens each operand of a slot can queue.
	QueueDepth int
	// Credits is how many edges can leave the PE's slots in all, local ones included.
	Credits int
	// ControlLatency is that of every instruction that neither computes nor
	// accesses memory. Every PE can run those.
	ControlLatency int
	// OpLatency is indexed by arith.Op.Base; 0 if the PE lacks the operation.
	// Every PE has Copy.
	OpLatency []int
	// MemoryPort says that the PE can run memory instructions.
	MemoryPort bool
}

// Link carries one token per cycle one way, and credits back.
type Link struct {
	From, To NodeID
}

// Memory is the banked memory behind the ports.
type Memory struct {
	Banks         int // a power of two
	Interleave    int // bytes of one bank before the next begins; a power of two, at least 8
	LoadLatency   int
	StoreLatency  int // of fences too
	AtomicLatency int // of read-modify-writes and compare-exchanges
	PortWidth     int // bytes; read it with [Memory.Width]
}

// Latency returns the cycles from firing in at node to its result, or 0 if the
// node cannot run it.
func (f *Fabric) Latency(node NodeID, in *Instruction) int {
	pe := &f.Nodes[node]
	switch {
	case pe.Slots == 0, in.Kind.AccessesMemory() && !pe.MemoryPort:
		return 0
	case in.Kind == Load:
		return f.Memory.LoadLatency
	case in.Kind == AtomicRMW, in.Kind == CmpXchg:
		return f.Memory.AtomicLatency + f.acknowledgeLatencyOf(in)
	case in.Kind.AccessesMemory():
		return f.Memory.StoreLatency + f.acknowledgeLatencyOf(in)
	case in.Kind == Compute:
		return pe.opLatency(in.Operation.Op)
	default:
		return pe.ControlLatency
	}
}

func (f *Fabric) acknowledgeLatencyOf(in *Instruction) int {
	if !ir.Publishes(in.Kind.Actor(), in.Contract) {
		return 0
	}
	return f.AcknowledgeLatency()
}

func (n *Node) opLatency(op arith.Op) int {
	if int(op.Base()) >= len(n.OpLatency) {
		return 0
	}
	return n.OpLatency[op.Base()]
}
