package configabi

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
	"github.com/weft/weft/ir"
)

// slotOf returns the frame of an instruction that has passed checkRuns, without its edges.
func slotOf(f *fabric.Fabric, in *fabric.Instruction) layout.Slot {
	slot := layout.Slot{Instruction: *in}
	terms := &slot.Terms
	if access, atomic := ir.AccessOf(in.Contract); atomic {
		terms.Scope, _ = f.ScopeCode(access.Scope)
		terms.Ordering, terms.Granularity, terms.Volatile = access.Ordering, access.Granularity, access.Volatile
		terms.LogAlignment = uint8(bits.TrailingZeros64(max(access.Alignment, 1)))
	}
	switch c := in.Contract.(type) {
	case ir.Plain:
		terms.Volatile = c.Volatile
	case ir.Update:
		terms.Update = c.Kind
	case ir.RMW:
		terms.Update = c.Kind
	case ir.CompareExchange:
		terms.FailureOrdering, terms.Weak = c.Failure, c.Weak
	}
	return slot
}

// contractOf returns the contract in a slot's frame, unchecked.
func contractOf(f *fabric.Fabric, slot *layout.Slot) ir.Contract {
	terms := &slot.Terms
	// An unknown scope reads as the system, and its bits are then left unexplained.
	scope, _ := f.Scope(terms.Scope)
	access := ir.Atomic{
		Ordering:    terms.Ordering,
		Scope:       scope,
		Alignment:   1 << terms.LogAlignment,
		Granularity: terms.Granularity,
		Volatile:    terms.Volatile,
	}
	switch slot.Kind {
	case fabric.Load, fabric.Store:
		if access.Ordering == 0 {
			return ir.Plain{Volatile: access.Volatile}
		}
		return access
	case fabric.AtomicRMW:
		if access.Ordering == 0 {
			return ir.Update{Kind: terms.Update}
		}
		return ir.RMW{Kind: terms.Update, Access: access}
	case fabric.CmpXchg:
		return ir.CompareExchange{
			Success: access.Ordering, Failure: terms.FailureOrdering, Scope: access.Scope,
			Alignment: access.Alignment, Granularity: access.Granularity, Weak: terms.Weak, Volatile: access.Volatile,
		}
	case fabric.Fence:
		return ir.FenceContract{Ordering: access.Ordering, Scope: access.Scope}
	default:
		return nil
	}
}

// checkRuns reports an instruction that is malformed, or that its PE cannot run.
func checkRuns(f *fabric.Fabric, node fabric.NodeID, in *fabric.Instruction) error {
	if in.Kind.AccessesMemory() && !f.Nodes[node].MemoryPort {
		return fmt.Errorf("%s needs a memory port, and the PE has none", in.Kind)
	}
	if err := in.Check(); err != nil {
		return err
	}
	access, _ := ir.AccessOf(in.Contract)
	if _, defined := f.ScopeCode(access.Scope); !defined {
		return fmt.Errorf("the fabric does not define the scope %s", access.Scope)
	}
	if f.Latency(node, in) == 0 {
		return fmt.Errorf("the PE lacks the operation %s", in.Operation.Op)
	}
	return cmp.Or(f.CheckWidth(in), f.Features.Allow(in))
}
