package core

import (
	"cmp"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/memtime"
)

// Costs describes the core and its memory. With the zero value, each instruction takes a cycle.
type Costs struct {
	Load, Store, Atomic uint64   // latencies in cycles
	Acknowledge         uint64   // what a release adds to its latency
	Operations          []uint64 // latencies by [arith.Op.Base]
	IssueWidth          int
	// Bubble is the cycles in which nothing issues after a taken branch.
	Bubble      uint64
	StoreBuffer int
	// Threads contend for Banks banks, which alternate every Interleave bytes. Zero means one bank.
	Banks, Interleave int
}

// ownLatencies are those of the operations that no PE has, by unit.
var ownLatencies = [...]int{
	arith.Integer: 1, arith.Multiply: 3, arith.Divide: 16, arith.Float: 3, arith.FloatDivide: 14, arith.Elementary: 24,
}

// CostsOf describes the host core beside a fabric.
func CostsOf(f *fabric.Fabric) Costs {
	memory, host := f.Memory, f.Host.WithDefaults()
	costs := Costs{
		Load: uint64(memory.LoadLatency), Store: uint64(memory.StoreLatency), Atomic: uint64(memory.AtomicLatency),
		IssueWidth: host.IssueWidth, Bubble: uint64(host.TakenBranchCycles - 1), StoreBuffer: host.StoreBuffer,
		Banks: memory.Banks, Interleave: memory.Interleave, Acknowledge: uint64(f.AcknowledgeLatency()),
	}
	for _, op := range arith.BaseOps() {
		costs.Operations = append(costs.Operations, uint64(cmp.Or(f.LeastLatency(op), ownLatencies[op.Unit()])))
	}
	return costs
}

func (c *Costs) banks() memtime.Banks { return memtime.NewBanks(max(c.Banks, 1), c.Interleave) }

func (c *Costs) operation(op arith.Op) uint64 {
	if int(op.Base()) >= len(c.Operations) {
		return 1
	}
	return c.Operations[op.Base()]
}

func (c *Costs) latency(kind ir.Kind, contract ir.Contract) uint64 {
	var acknowledge uint64
	if c.Acknowledge != 0 && ir.Publishes(kind, contract) {
		acknowledge = c.Acknowledge
	}
	switch kind {
	case ir.Load:
		return c.Load
	case ir.Store, ir.Fence:
		return c.Store + acknowledge
	default:
		return c.Atomic + acknowledge
	}
}

// bulk returns the cycles of a MemCopy, MemMove or MemSet of size bytes, but for the one in which it issues.
func (c *Costs) bulk(kind ssa.InstrKind, size uint64) uint64 {
	switch words := (size + wordBytes - 1) / wordBytes; {
	case words == 0:
		return 0
	case kind == ssa.MemSet:
		return words - 1
	default: // the stores follow the loads, once the first of those is back
		return max(words, c.Load) + words - 1
	}
}

// wordBytes is how much a copy or the library moves in a cycle.
const wordBytes = 8

// charge is the cost of a straight run of SSA instructions, while memory is on time. The call or
// block exit that ends the run pays it, so the choice of code cannot change it.
type charge struct {
	cycles, instructions uint64
}

// packed returns a charge as compiled code counts it: in one word, with the cycles in the upper half.
func (c charge) packed() int64 { return int64(c.cycles<<32 + c.instructions) }

func unpack(word uint64) charge {
	return charge{cycles: word >> 32, instructions: uint64(uint32(word))}
}

// plus adds cycles, which may have wrapped below zero to give some back.
func (c charge) plus(cycles uint64) charge { return charge{c.cycles + cycles, c.instructions} }

// isFree reports whether an operation's result has the same bits as its operand.
func isFree(op arith.Op) bool { return op == arith.Copy || op == arith.ZExt || op == arith.Bitcast }

func keepsWord(instr *ssa.Instr) bool { return instr.Kind == ssa.Compute && isFree(instr.Operation.Op) }

func isAccess(kind ssa.InstrKind) bool {
	return kind >= ssa.Load && kind <= ssa.Fence || kind == ssa.Vector
}

// overlaps reports whether the core goes on while an access is under way.
func overlaps(instr *ssa.Instr) bool {
	_, isPlain := instr.Contract.(ir.Plain)
	return isPlain && !instr.MMIO && instr.Kind != ssa.Vector
}
