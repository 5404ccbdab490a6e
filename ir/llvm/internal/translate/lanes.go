package translate

import (
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// lanesIntrinsic is the function behind weft.h's per-lane atomics.
const lanesIntrinsic = "__weft_lanes"

// Its arguments. Those up to laneFailure are constants.
const (
	laneKind = iota // indexes laneKinds
	laneUpdate
	laneBytes
	laneCount
	laneOrder // indexes cOrderings
	laneFailure
	laneBase
	laneIndices
	laneMask
	laneExpected
	laneOperands
	laneResults
	laneSuccesses
)

var (
	laneSignature = []arith.Type{
		arith.I32, arith.I32, arith.I32, arith.I32, arith.I32, arith.I32,
		arith.Ptr, arith.Ptr, arith.I64, arith.Ptr, arith.Ptr, arith.Ptr, arith.Ptr,
	}
	laneKinds = []laneForm{
		{ssa.Load, ir.Load, nil, []int{laneResults}},
		{ssa.Store, ir.Store, []int{laneOperands}, nil},
		{ssa.AtomicRMW, ir.AtomicRMW, []int{laneOperands}, []int{laneResults}},
		{ssa.CmpXchg, ir.CmpXchg, []int{laneExpected, laneOperands}, []int{laneResults, laneSuccesses}},
	}
	// cOrderings is by C's memory_order. Consume is acquire, as in clang.
	cOrderings = []ir.Ordering{ir.Monotonic, ir.Acquire, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst}
)

// laneForm is a kind of access, with the arguments that point to its arrays.
type laneForm struct {
	instr             ssa.InstrKind
	actor             ir.Kind
	operands, results []int
}

// perLane turns a call of the intrinsic into a call of a function that is one
// per-lane access, between plain accesses to the caller's arrays.
func (t *translator) perLane(call *syntax.Instr) {
	args := slices.Concat(t.values(call.Operands[1:])...)
	if !slices.Equal(t.TypesOf(args), laneSignature) || len(call.Type.Words) != 0 {
		t.fail("%s is not declared as in weft.h", lanesIntrinsic)
	}
	form, actor := t.laneActor(args)
	size := uint64(actor.Type.Bytes())
	var inputs words.Value
	for lane := range uint64(actor.Lanes) {
		index := t.loadWord(t.Offset(args[laneIndices], 4*lane), arith.I32, ir.Plain{})
		inputs = append(inputs, t.Op(arith.Index, args[laneBase], t.Convert(arith.SExt, index, arith.I64), t.I64(size)))
	}
	for _, array := range form.operands {
		for lane := range uint64(actor.Lanes) {
			inputs = append(inputs, t.loadWord(t.Offset(args[array], size*lane), actor.Type, ir.Plain{}))
		}
	}
	for lane := range uint64(actor.Lanes) {
		inputs = append(inputs, t.Convert(arith.Trunc, t.OpConst(arith.LShr, args[laneMask], lane), arith.I1))
	}

	f := t.laneFunction(form, actor)
	for i, result := range t.emitCall(t.Fixed(t.linker.enterFunction(f)), inputs, f.Results) {
		if t.TypeOf(result) == arith.I1 {
			result = t.Convert(arith.ZExt, result, arith.I8)
		}
		offset := uint64(i % actor.Lanes * t.TypeOf(result).Bytes())
		t.storeWord(t.Offset(args[form.results[i/actor.Lanes]], offset), result, ir.Plain{})
	}
}

// laneActor reads the constant arguments.
func (t *translator) laneActor(args words.Value) (laneForm, *ir.Actor) {
	constant := func(argument int, what string, least, most int) int {
		value, known := t.Known(args[argument])
		if !known || value < uint64(least) || value > uint64(most) {
			t.unsupported("write it as a literal in that range", "the %s of a per-lane access must be a constant from %d to %d", what, least, most)
		}
		return int(value)
	}
	form, size := laneKinds[constant(laneKind, "kind", 0, len(laneKinds)-1)], constant(laneBytes, "element size", 1, 8)
	access := ir.Atomic{
		Ordering:    cOrderings[constant(laneOrder, "memory order", 0, len(cOrderings)-1)],
		Alignment:   uint64(size),
		Granularity: ir.PerLane,
	}
	actor := &ir.Actor{
		Kind: form.actor, Type: arith.Int(8 * size), Contract: access, Pos: t.Pos,
		Lanes: constant(laneCount, "number of lanes", 1, ir.MaxLanes),
	}
	switch form.actor {
	case ir.AtomicRMW:
		actor.Contract = ir.RMW{Kind: ir.RMWKind(constant(laneUpdate, "update", 0, int(ir.RMWUSubSat))), Access: access}
	case ir.CmpXchg:
		actor.Contract = ir.CompareExchange{
			Success: access.Ordering, Failure: cOrderings[constant(laneFailure, "failure order", 0, len(cOrderings)-1)],
			Alignment: access.Alignment, Granularity: ir.PerLane,
		}
	}
	if err := actor.VerifyContract(); err != nil {
		t.fail("a per-lane %s is illegal: %v", form.actor, err)
	}
	return form, actor
}

// laneFunction returns a function that does what actor does, lane by lane.
func (t *translator) laneFunction(form laneForm, actor *ir.Actor) *ssa.Func {
	inputs, outputs, lanes := actor.InputTypes(), actor.Outputs(), actor.Lanes
	f := &ssa.Func{
		Name: fmt.Sprintf("%s.%d", lanesIntrinsic, len(t.linker.program.Funcs)), Pos: t.Pos,
		Results: outputs[:len(outputs)-1], Lanes: lanes,
	}
	addParam(f, ssa.Param{}, inputs[:len(inputs)-1])
	b := words.NewBuilder(f, t.Memory)
	resultTypes := []arith.Type{actor.Type, arith.I1}[:len(form.results)]
	results := make(words.Value, len(f.Results))
	for lane := range lanes {
		var operands words.Value
		for i := lane; i < len(f.Params); i += lanes {
			operands = append(operands, f.Params[i].Value)
		}
		mask := len(operands) - 1
		access := func() words.Value {
			return b.Emit(ssa.Instr{Kind: form.instr, Args: operands[:mask:mask], Contract: actor.Contract}, resultTypes...)
		}
		for i, result := range b.If(operands[mask], access, b.Zero(resultTypes)) {
			results[i*lanes+lane] = result
		}
	}
	b.End(ssa.Exit{Kind: ssa.Return, Args: results})
	return f
}
