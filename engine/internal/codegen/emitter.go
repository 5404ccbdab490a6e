package codegen

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// emitter appends instructions to the last block of a function. Memory is words, and
// pointers to them.
type emitter struct {
	*ir.Block
	function *ir.Func
	target   Target
}

func (e *emitter) at(pointer, index value.Value) value.Value {
	return e.NewGetElementPtr(types.I64, pointer, index)
}

func (e *emitter) loadWord(pointer value.Value, index int) value.Value {
	return e.NewLoad(types.I64, e.at(pointer, word(index)))
}

func (e *emitter) loadPointer(pointer, index value.Value) value.Value {
	return e.NewLoad(types.I64Ptr, e.NewBitCast(e.at(pointer, index), types.NewPointer(types.I64Ptr)))
}

func (e *emitter) isSet(v value.Value) value.Value {
	return e.NewICmp(enum.IPredNE, v, word(0))
}

func (e *emitter) both(a, b value.Value) value.Value {
	if a == constant.True {
		return b
	}
	return e.NewAnd(a, b)
}

func (e *emitter) flag(condition value.Value) value.Value { return e.NewZExt(condition, types.I64) }

func (e *emitter) pointer(address value.Value) value.Value {
	return e.NewIntToPtr(address, types.I64Ptr)
}

func (e *emitter) least(a, b value.Value) value.Value {
	return e.NewSelect(e.NewICmp(enum.IPredULT, a, b), a, b)
}

// when returns what body does if the condition holds, and otherwise the given values.
func (e *emitter) when(condition value.Value, otherwise []value.Value, body func() []value.Value) []value.Value {
	before, inside := e.Block, e.function.NewBlock("")
	e.Block = inside
	results := body()
	last, after := e.Block, e.function.NewBlock("")
	before.NewCondBr(condition, inside, after)
	last.NewBr(after)
	e.Block = after
	for i, result := range results {
		results[i] = after.NewPhi(ir.NewIncoming(otherwise[i], before), ir.NewIncoming(result, last))
	}
	return results
}

// loopBody takes the carried values, and returns their next values and whether to go on.
type loopBody func(carried []value.Value) (next []value.Value, again value.Value)

// loop repeats body, unless enter is false, and returns the final carried values.
func (e *emitter) loop(enter value.Value, initial []value.Value, body loopBody) []value.Value {
	before, header := e.Block, e.function.NewBlock("")
	var phis []*ir.InstPhi
	var carried []value.Value
	for _, v := range initial {
		phi := header.NewPhi(ir.NewIncoming(v, before))
		phis, carried = append(phis, phi), append(carried, phi)
	}

	e.Block = header
	next, again := body(carried)
	latch, after := e.Block, e.function.NewBlock("")
	latch.NewCondBr(again, header, after)
	for i, phi := range phis {
		phi.Incs = append(phi.Incs, ir.NewIncoming(next[i], latch))
	}

	if e.Block = after; enter == constant.True {
		before.NewBr(header)
		return next
	}
	before.NewCondBr(enter, header, after)
	var final []value.Value
	for i := range phis {
		final = append(final, after.NewPhi(ir.NewIncoming(initial[i], before), ir.NewIncoming(next[i], latch)))
	}
	return final
}
