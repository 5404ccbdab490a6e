package native

import (
	"slices"

	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

const vectorBytes = 32

// A program that works on lanes keeps the last vector registers for that.
const (
	spareVector = x86.X15 - iota
	zeroVector
	factorVector
	maskVector
	laneRegisters = iota
)

func usesLanes(p *code.Program) bool {
	return slices.ContainsFunc(p.Instrs(), func(in code.Instr) bool { return in.Kind == code.Drain || in.Kind == code.Probe })
}

// prepareLanes is part of the prologue.
func (t *translator) prepareLanes() {
	t.EmitThree(x86.XorVector, zeroVector, zeroVector, x86.In(zeroVector))
	t.Emit(x86.FillLanes, factorVector, t.pooled(uint64(t.program.Spread.Factor)))
	t.Emit(x86.FillLanes, maskVector, t.pooled(uint64(t.program.Spread.Mask)))
}

// lanes translates a Drain or a Probe. Narrowing saturates, so it keeps a lane from becoming zero.
func (t *translator) lanes(in *code.Instr) {
	const first, second, lacks, lacksProbed = x86.X0, x86.X1, x86.X2, x86.X3
	block, arrivals := t.inFrameAt(in.A, 1, in.Offset, x86.RAX), t.inFrameAt(in.B, 1, in.Scale, x86.RCX)
	// half leaves what sixteen lanes lack in two registers, of which the second may be first.
	half := func(vector int32, lacks, lacksProbed x86.Register) {
		t.drainVector(first, block.Plus(vector*vectorBytes), arrivals.Plus(vector*8))
		t.drainVector(second, block.Plus((vector+1)*vectorBytes), arrivals.Plus((vector+1)*8))
		t.EmitThree(x86.NarrowTo16, lacks, first, x86.In(second))
		if in.Kind == code.Probe {
			t.EmitThree(x86.AndLanes, first, first, block.Plus(2*code.BlockBytes+vector*vectorBytes))
			t.EmitThree(x86.AndLanes, second, second, block.Plus(2*code.BlockBytes+(vector+1)*vectorBytes))
			t.EmitThree(x86.NarrowTo16, lacksProbed, first, x86.In(second))
		}
	}
	half(0, lacks, lacksProbed)
	half(2, spareVector, first)
	t.Emit(x86.StoreLanes, zeroVector, arrivals)
	result := t.work(in.Dst, x86.RAX)
	t.clearLanes(result, lacks, spareVector)
	if in.Kind == code.Probe {
		t.clearLanes(x86.RCX, lacksProbed, first)
		t.shift(x86.ShlBy, x86.RCX, code.Lanes)
		t.Emit(x86.Or.From().Wide(), result, x86.In(x86.RCX))
	}
	t.write(in.Dst, result)
}

// drainVector adds what arrives to eight lanes, and leaves in a register the bits that they lack.
func (t *translator) drainVector(to x86.Register, lanes, arrivals x86.Operand) {
	t.Emit(x86.WidenBytes, to, arrivals)
	t.EmitThree(x86.MultiplyLanes, to, to, x86.In(factorVector))
	t.EmitThree(x86.AndLanes, to, to, x86.In(maskVector))
	t.EmitThree(x86.AddLanes, to, to, lanes)
	t.Emit(x86.StoreLanes, to, lanes)
	t.EmitThree(x86.AndNotLanes, to, to, lanes.Plus(code.BlockBytes))
}

// clearLanes sets a bit for each lane of 16 bits that is zero.
func (t *translator) clearLanes(to, low, high x86.Register) {
	t.EmitThree(x86.NarrowTo8, low, low, x86.In(high))
	t.EmitThree(x86.EqualBytes, low, low, x86.In(zeroVector))
	t.Emit(x86.ByteSigns, to, x86.In(low))
}
