package core

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

var testTypes = []arith.Type{
	arith.I1, arith.Int(4), arith.I8, arith.I16, arith.Int(24), arith.I32, arith.Int(63), arith.I64,
	arith.F32, arith.F64, arith.Ptr,
}

func allOperations() []arith.Operation {
	var operations []arith.Operation
	for _, op := range arith.Ops() {
		for _, from := range testTypes {
			for _, to := range append([]arith.Type{arith.None}, testTypes...) {
				if operation := (arith.Operation{Op: op, Type: from, To: to}); operation.Check() == nil {
					operations = append(operations, operation)
				}
			}
		}
	}
	return operations
}

// awkwardWord favours the words at which operations change behaviour.
func awkwardWord(random *rand.Rand, t arith.Type) uint64 {
	sign := uint64(1) << (t.Bits() - 1)
	words := []uint64{0, 1, t.Mask(), t.Mask() - 1, sign, sign - 1, uint64(t.Bits()), random.Uint64N(70), random.Uint64()}
	if t.IsFloat() {
		words = append(words, t.FromFloat(math.Inf(1)), t.FromFloat(math.Inf(-1)), t.FromFloat(math.Inf(1))+1,
			t.FromFloat(1), t.FromFloat(random.NormFloat64()), t.FromFloat(random.NormFloat64()))
	}
	return words[random.IntN(len(words))] & t.Mask()
}

func TestOperationsMatchEval(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, operation := range allOperations() {
		var p ssa.Program
		f := define(&p, "f", operation.Operand(0), operation.Operand(1), operation.Operand(2))
		f.ret(f.compute(operation, f.args[:operation.Op.Arity()]...))
		thread := start(t, &p, Environment{})
		for range 50 {
			var args [3]uint64
			for i := range operation.Op.Arity() {
				args[i] = awkwardWord(random, operation.Operand(i))
			}
			var got [1]uint64
			want, wantErr := operation.Eval(args[0], args[1], args[2])
			if err := thread.Call(f.id, args[:], got[:]); !errors.Is(err, wantErr) || got[0] != want {
				t.Fatalf("%s of %#x = %#x, %v; want %#x, %v", operation, args, got[0], err, want, wantErr)
			}
		}
	}
}

// Each comparison is fused into its branch, inverted or not, with or without the
// addition before it.
func TestFusedBranchesMatchEval(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, compare := range allOperations() {
		if !compare.Op.ComparesIntegers() || !compare.Type.IsInt() {
			continue
		}
		for variant := range 4 {
			sumIsFirst, yesIsNext := variant&1 == 0, variant&2 == 0
			var p ssa.Program
			f := defineFusedBranch(&p, compare, sumIsFirst, yesIsNext)
			thread := start(t, &p, Environment{})
			for range 300 {
				a, b, c := awkwardWord(random, compare.Type), awkwardWord(random, compare.Type), awkwardWord(random, compare.Type)
				left, right := (a+b)&compare.Type.Mask(), c
				if !sumIsFirst {
					left, right = right, left
				}
				if want, _ := compare.Eval(left, right, 0); mustCall(t, thread, f, a, b, c) != want {
					t.Fatalf("variant %d: %s of %#x and %#x should be %d", variant, compare, left, right, want)
				}
			}
		}
	}
}

func defineFusedBranch(p *ssa.Program, compare arith.Operation, sumIsFirst, yesIsNext bool) *builder {
	f := define(p, "f", compare.Type, compare.Type, compare.Type)
	yes, no := f.newBlock(), f.newBlock()
	if !yesIsNext {
		yes, no = no, yes
	}
	left, right := f.op(arith.Add, f.args[0], f.args[1]), f.args[2]
	if !sumIsFirst {
		left, right = right, left
	}
	f.branch(f.compute(compare, left, right), edge(yes), edge(no))
	f.enter(yes)
	f.ret(f.i64(1))
	f.enter(no)
	f.ret(f.i64(0))
	return f
}

// Clang often puts a loop's exit block before the loop.
func TestLoopsAreLaidOutInOnePiece(t *testing.T) {
	var p ssa.Program
	f := define(&p, "f", arith.I1)
	outer, done, latch, inner, body := f.newBlock(), f.newBlock(), f.newBlock(), f.newBlock(), f.newBlock()
	f.jump(edge(outer))
	for block, successors := range map[ssa.BlockID][2]ssa.BlockID{
		outer: {done, inner}, inner: {latch, body}, body: {inner, done}, latch: {outer, done},
	} {
		f.enter(block)
		f.branch(f.args[0], edge(successors[0]), edge(successors[1]))
	}
	f.enter(done)
	f.ret()
	var got []ssa.BlockID
	for _, block := range newSelector(f.Func, false).selectInstructions().blocks {
		got = append(got, block.source)
	}
	if want := []ssa.BlockID{0, outer, inner, body, latch, done}; !slices.Equal(got, want) {
		t.Errorf("the blocks are in the order %v, want %v", got, want)
	}
}

// Short copies and fills of a known size become loads and stores. Those of an unknown size do not.
func TestShortBulkInstructionsMatchTheGeneralOnes(t *testing.T) {
	const room = 80
	type outcome struct {
		bytes, fault string
		cycles       uint64
	}
	run := func(kind ssa.InstrKind, to, from, size int64, isKnown bool) outcome {
		var p ssa.Program
		f := define(&p, "f", arith.I64)
		data := []byte(strings.Repeat("0123456789abcdefghijklmnopqrstuvwxyzABCD", 2))
		array := f.NewValue(addGlobal(&p, ssa.Global{Name: "array", Size: room, Data: data}))
		args := values{f.index(array, f.i64(to), 1), f.index(array, f.i64(from), 1), f.args[0]}
		if kind == ssa.MemSet {
			args[1] = f.constant(arith.I8, 0xa5)
		}
		if isKnown {
			args[2] = f.i64(size)
		}
		f.add(ssa.Instr{Kind: kind, Contract: ir.Plain{}, Args: args})
		f.ret()
		thread := start(t, &p, Environment{})
		var got outcome
		thread.Space().Trial(func() { // in which the first store takes the slow path, and the second does not
			for range 2 {
				if err := thread.Call(f.id, []uint64{uint64(size)}, nil); err != nil {
					got.fault = err.Error()
					return
				}
			}
			address, _ := thread.Symbol("array")
			got.bytes, got.cycles = string(thread.Space().Bytes(address)), thread.Cycles()
		})
		return got
	}
	for size := range int64(maxInlineBytes + 2) {
		for _, kind := range []ssa.InstrKind{ssa.MemMove, ssa.MemSet} {
			for _, ends := range [][2]int64{{0, 3}, {5, 2}, {room - size, 0}, {room - size + 1, 0}, {-1, 0}, {0, room - size + 1}} {
				if got, want := run(kind, ends[0], ends[1], size, true), run(kind, ends[0], ends[1], size, false); got != want {
					t.Fatalf("%d bytes to %d from %d give %+v, want %+v", size, ends[0], ends[1], got, want)
				}
			}
		}
	}
}
