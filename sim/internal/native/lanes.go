package native

import (
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

const vectorBytes = 32

// lanes translates a Drain or a Probe. Narrowing saturates, so it keeps a lane from becoming zero.
func (t *translator) lanes(in *code.Instr) {
	const zero = x86.X3
	block, other := t.inFrameAt(in.A, 1, in.Offset, x86.RAX), t.inFrameAt(in.B, 1, in.Scale, x86.RCX)
	masked := func(to x86.Register, vector int32) {
		at := vector * vectorBytes
		t.Emit(x86.LoadLanes, to, block.Plus(at))
		if in.Kind == code.Drain {
			t.EmitThree(x86.AddLanes, to, to, other.Plus(at))
			t.Emit(x86.StoreLanes, to, block.Plus(at))
			t.Emit(x86.StoreLanes, zero, other.Plus(at))
		} else {
			t.EmitThree(x86.AndLanes, to, to, other.Plus(at))
		}
		t.EmitThree(x86.AndLanes, to, to, block.Plus(at+code.BlockBytes))
	}
	t.usesLanes = true
	t.EmitThree(x86.XorVector, zero, zero, x86.In(zero))
	masked(x86.X0, 0)
	masked(x86.X1, 1)
	t.EmitThree(x86.NarrowTo16, x86.X0, x86.X0, x86.In(x86.X1))
	masked(x86.X1, 2)
	masked(x86.X2, 3)
	t.EmitThree(x86.NarrowTo16, x86.X1, x86.X1, x86.In(x86.X2))
	t.EmitThree(x86.NarrowTo8, x86.X0, x86.X0, x86.In(x86.X1))
	t.EmitThree(x86.EqualBytes, x86.X0, x86.X0, x86.In(zero))
	result := t.work(in.Dst, x86.RAX)
	t.Emit(x86.ByteSigns, result, x86.In(x86.X0))
	t.write(in.Dst, result)
}
