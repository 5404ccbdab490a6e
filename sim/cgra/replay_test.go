package cgra

import (
	"math"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

// Random words are seldom equal, zero or NaN, so the random netlists leave these to chance.
func TestReplayedFloatsAtTheirEdges(t *testing.T) {
	edges := []float64{math.Inf(-1), -1.5, math.Copysign(0, -1), 0, math.SmallestNonzeroFloat32, 1.5, math.Inf(1), math.NaN()}
	for _, kind := range arith.Ops() {
		if !kind.ComparesFloats() && kind != arith.FSub {
			continue
		}
		for _, of := range []arith.Type{arith.F32, arith.F64} {
			operation := arith.Operation{Op: kind, Type: of}
			replay := replayerOf(operation)
			for _, x := range edges {
				for _, y := range edges {
					a, b := of.FromFloat(x), of.FromFloat(y)
					want, err := operation.Eval(a, b, 0)
					if got := replay(a, b); err != nil || got != want {
						t.Errorf("%s of %v and %v replays as %#x, want %#x (%v)", operation, x, y, got, want, err)
					}
				}
			}
		}
	}
}

func replayerOf(operation arith.Operation) func(a, b uint64) uint64 {
	o := templateOf(&fabric.Instruction{Kind: fabric.Compute, Operation: operation}).op
	o.a, o.b, o.result = firstConstant, firstConstant+1, scratch
	m := &memo{}
	m.file, m.code = new(registerFile), []op{o, {code: opLeave}}
	return func(a, b uint64) uint64 {
		m.file[o.a], m.file[o.b], m.pc = a, b, 0
		m.resume()
		return m.file[o.result]
	}
}
