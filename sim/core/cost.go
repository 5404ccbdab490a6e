package core

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/memtime"
)

// Costs describes the memory.
type Costs struct {
	Load, Store uint64 // latencies in cycles
	// Threads contend for so many banks, which take turns every so many bytes. Zero means one bank.
	Banks, Interleave int
}

func (c *Costs) banks() memtime.Banks { return memtime.NewBanks(max(c.Banks, 1), c.Interleave) }

// exitCycles is the cost of leaving a block.
const exitCycles = 1

// charge is the cost of a straight run of SSA instructions. The call or block
// exit that ends the run pays it, so the choice of code cannot change it.
type charge struct {
	cycles, instructions uint64
}

func (c *charge) add(cycles uint64) {
	c.cycles += cycles
	c.instructions++
}

// packed returns a charge as compiled code counts it: in one word, with the cycles in the upper half.
func (c charge) packed() int64 { return int64(c.cycles<<32 + c.instructions) }

func unpack(word uint64) charge {
	return charge{cycles: word >> 32, instructions: uint64(uint32(word))}
}

// fixed returns the cycles of instr that are known before it runs.
func (c Costs) fixed(instr *ssa.Instr) uint64 {
	switch instr.Kind {
	case ssa.Load, ssa.Store, ssa.AtomicRMW, ssa.CmpXchg, ssa.Fence:
		return c.latency(actionKind(instr.Kind))
	case ssa.MemCopy, ssa.MemMove, ssa.MemSet:
		return 0
	}
	if keepsWord(instr) {
		return 0
	}
	return 1
}

func (c Costs) latency(kind ir.Kind) uint64 {
	switch kind {
	case ir.Load:
		return c.Load
	case ir.Store:
		return c.Store
	case ir.Fence:
		return 1
	default:
		return c.Load + c.Store
	}
}

// bulk returns the cycles of a MemCopy, MemMove or MemSet of size bytes.
func (c Costs) bulk(kind ssa.InstrKind, size uint64) uint64 {
	words := (size + 7) / 8
	if kind == ssa.MemSet {
		return words * c.Store
	}
	return words * (c.Load + c.Store)
}

// keepsWord reports whether instr's result has the same bits as its operand.
func keepsWord(instr *ssa.Instr) bool {
	op := instr.Operation.Op
	return instr.Kind == ssa.Compute && (op == arith.Copy || op == arith.ZExt || op == arith.Bitcast)
}
