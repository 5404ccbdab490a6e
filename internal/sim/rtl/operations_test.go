package rtl_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/tests/testenv"
)

// launchesPerCase is how many operands each operation gets at each type.
func launchesPerCase() uint64 { return 16 * *seedFactor }

// drawWord favours the edges of a type.
func drawWord(random *rand.Rand, t arith.Type) uint64 {
	top := uint64(1) << (t.Bits() - 1)
	if !t.IsFloat() {
		return oneOf(random, 0, 1, top, top-1, t.Mask(), random.Uint64N(70), random.Uint64(), random.Uint64()>>random.IntN(64)) & t.Mask()
	}
	magnitude := oneOf(random, 0, 0.5, 1, 1.5, 2.5, math.Inf(1), math.NaN(), math.Ldexp(1, oneOf(random, 7, 8, 31, 63, 64)))
	ordinary := t.FromFloat(math.Ldexp(random.Float64(), random.IntN(70)-10))
	tiny := random.Uint64() & t.Mask() >> (9 + random.IntN(t.Bits()-9))
	return oneOf(random, t.FromFloat(magnitude), ordinary, ordinary, tiny, random.Uint64()&t.Mask()) ^ oneOf(random, 0, top)
}

// sameWord allows that, of two NaN operands, a compiler may pass on either.
func sameWord(t arith.Type, got, want uint64, operands ...uint64) bool {
	isNaN := func(word uint64) bool { return t.IsFloat() && math.IsNaN(t.Float(word)) }
	nans := 0
	for _, operand := range operands {
		nans += int(arith.Bool(isNaN(operand)))
	}
	// A multiply-add may make the other NaN itself.
	return got == want || isNaN(got) && isNaN(want) && nans > 0 && nans+len(operands) > 3
}

func operations() []arith.Operation {
	var all []arith.Operation
	types := []arith.Type{arith.I1, arith.Int(13), arith.I32, arith.I64, arith.F32, arith.F64, arith.Ptr}
	for _, op := range arith.Ops() {
		for _, from := range types {
			for _, to := range append(types, arith.None) {
				if operation := (arith.Operation{Op: op, Type: from, To: to}); operation.Check() == nil {
					all = append(all, operation)
				}
			}
		}
	}
	return all
}

func TestEveryOperationComputesWhatArithSays(t *testing.T) {
	simulator, random := newSimulator(t, testFabric(t), newMachine().Space, 0), rand.New(rand.NewPCG(1, 1))
	for _, o := range operations() {
		t.Run(o.String(), func(t *testing.T) {
			engine := simulator.Engine(single(t, fmt.Sprintf("compute %s a=$0 b=$1 c=$2 trigger=queue", o)), nil)
			for range launchesPerCase() {
				in, got := make([]uint64, 3), make([]uint64, 1)
				for i := range o.Op.Arity() {
					in[i] = drawWord(random, o.Operand(i))
				}
				if o.Op == arith.FMA && random.IntN(2) == 0 { // all but the product's rounding error cancels
					in[2] = o.Type.FromFloat(-o.Type.Float(in[0]) * o.Type.Float(in[1]))
				}
				want, failure := o.Eval(in[0], in[1], in[2])
				_, err := engine.Launch(t.Context(), in, got)
				if failure != nil {
					expectError(t, err, failure.Error())
				} else if err != nil || !sameWord(o.Result(), got[0], want, in[:o.Op.Arity()]...) {
					t.Fatalf("of %#x: got %#x and the error %v, want %#x", in, got[0], err, want)
				}
			}
		})
	}
}

func TestEveryAtomicUpdate(t *testing.T) {
	m := newMachine()
	simulator, random := newSimulator(t, testFabric(t), m.Space, 0), rand.New(rand.NewPCG(2, 2))
	for kind := range ir.RMWUSubSat + 1 {
		types := []arith.Type{arith.I8, arith.I64}
		if kind >= ir.RMWFAdd && kind <= ir.RMWFMinimum {
			types = []arith.Type{arith.F32, arith.F64}
		}
		for _, access := range types {
			text := fmt.Sprintf("atomic_rmw %s a=$0 c=$1 trigger=queue [rmw %s seq_cst align 1]", access, kind)
			engine := simulator.Engine(single(t, text), nil)
			for range launchesPerCase() {
				address, old, operand := m.base+random.Uint64N(32), drawWord(random, access), drawWord(random, access)
				if err := m.Store(address, access.Bytes(), old); err != nil {
					t.Fatal(err)
				}
				result := make([]uint64, 1)
				testenv.OrPanic(engine.Launch(t.Context(), []uint64{address, operand, 0}, result))
				got, want := testenv.OrPanic(m.Load(address, access.Bytes())), kind.Apply(access, old, operand)
				if result[0] != old || !sameWord(access, got, want, old, operand) {
					t.Fatalf("%s of %#x with %#x gave %#x and stored %#x, want %#x", text, old, operand, result[0], got, want)
				}
			}
		}
	}
}
