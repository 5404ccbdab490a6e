package configabi

import (
	"fmt"
	"math/bits"

	"github.com/weft/weft/configabi/internal/layout"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// fields holds the values of a slot frame, by layout.FieldID.
type fields []uint64

// putInstruction fills in every field but those of the edges, for an instruction
// that has passed checkRuns.
func (v fields) putInstruction(f *fabric.Fabric, in *fabric.Instruction) {
	v[layout.Kind] = uint64(in.Kind)
	v[layout.Op] = uint64(in.Operation.Op)
	v[layout.Type] = uint64(in.Operation.Type)
	v[layout.To] = uint64(in.Operation.To)
	v[layout.DropsLast] = arith.Bool(in.DropsLast)
	v[layout.Result] = uint64(in.Result)
	v[layout.Access] = uint64(in.Access)
	v[layout.Scale] = uint64(uint32(in.Scale))
	v[layout.Offset] = uint64(uint32(in.Offset))
	v[layout.Strided] = arith.Bool(in.Strided)
	v[layout.MMIO] = arith.Bool(in.MMIO)
	v.putContract(f, in.Contract)
	for i, operand := range in.Operands {
		v[layout.Mode.Of(i)] = uint64(operand.Mode)
		v[layout.Filter.Of(i)] = uint64(operand.Filter)
		v[layout.ReadsFlag.Of(i)] = arith.Bool(operand.ReadsFlag)
		v[layout.Value.Of(i)] = operand.Value
		v[layout.Feedback.Of(i)] = arith.Bool(operand.Feedback)
		v[layout.CastFrom.Of(i)] = uint64(operand.Cast.From)
		v[layout.CastTo.Of(i)] = uint64(operand.Cast.To)
	}
}

// instruction is the inverse of putInstruction. The result is unchecked.
func (v fields) instruction(f *fabric.Fabric) fabric.Instruction {
	in := fabric.Instruction{
		Kind:      fabric.Kind(v[layout.Kind]),
		Operation: arith.Operation{Op: arith.Op(v[layout.Op]), Type: arith.Type(v[layout.Type]), To: arith.Type(v[layout.To])},
		DropsLast: v[layout.DropsLast] == 1,
		Result:    int(v[layout.Result]),
		Access:    arith.Type(v[layout.Access]),
		Scale:     int32(v[layout.Scale]),
		Offset:    int32(v[layout.Offset]),
		Strided:   v[layout.Strided] == 1,
		MMIO:      v[layout.MMIO] == 1,
	}
	// An unknown scope reads as the system, and its bits are then left unexplained.
	scope, _ := f.Scope(fabric.ScopeCode(v[layout.Scope]))
	in.Contract = v.contract(in.Kind, scope)
	for i := range in.Operands {
		in.Operands[i] = fabric.Operand{
			Mode:      fabric.Mode(v[layout.Mode.Of(i)]),
			Filter:    fabric.Filter(v[layout.Filter.Of(i)]),
			ReadsFlag: v[layout.ReadsFlag.Of(i)] == 1,
			Value:     v[layout.Value.Of(i)],
			Feedback:  v[layout.Feedback.Of(i)] == 1,
			Cast:      fabric.Cast{From: uint8(v[layout.CastFrom.Of(i)]), To: uint8(v[layout.CastTo.Of(i)])},
		}
	}
	return in
}

func (v fields) putContract(f *fabric.Fabric, contract ir.Contract) {
	if access, atomic := ir.AccessOf(contract); atomic {
		scope, _ := f.ScopeCode(access.Scope)
		v[layout.Ordering] = uint64(access.Ordering)
		v[layout.Scope] = uint64(scope)
		v[layout.Alignment] = uint64(bits.TrailingZeros64(max(access.Alignment, 1)))
		v[layout.Granularity] = uint64(access.Granularity)
		v[layout.Volatile] = arith.Bool(access.Volatile)
	}
	switch c := contract.(type) {
	case ir.Plain:
		v[layout.Volatile] = arith.Bool(c.Volatile)
	case ir.RMW:
		v[layout.Update] = uint64(c.Kind)
	case ir.CompareExchange:
		v[layout.FailureOrdering] = uint64(c.Failure)
		v[layout.Weak] = arith.Bool(c.Weak)
	}
}

func (v fields) contract(kind fabric.Kind, scope ir.Scope) ir.Contract {
	access := ir.Atomic{
		Ordering:    ir.Ordering(v[layout.Ordering]),
		Scope:       scope,
		Alignment:   1 << v[layout.Alignment],
		Granularity: ir.Granularity(v[layout.Granularity]),
		Volatile:    v[layout.Volatile] == 1,
	}
	switch kind {
	case fabric.Load, fabric.Store:
		if access.Ordering == 0 {
			return ir.Plain{Volatile: access.Volatile}
		}
		return access
	case fabric.AtomicRMW:
		return ir.RMW{Kind: ir.RMWKind(v[layout.Update]), Access: access}
	case fabric.CmpXchg:
		return ir.CompareExchange{
			Success: access.Ordering, Failure: ir.Ordering(v[layout.FailureOrdering]), Scope: access.Scope,
			Alignment: access.Alignment, Granularity: access.Granularity, Weak: v[layout.Weak] == 1, Volatile: access.Volatile,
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
	return nil
}
