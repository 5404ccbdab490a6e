package core

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

const arrayBytes = 128

// generator writes nested loops, branches and switches whose edges shuffle values
// that stay alive, which is what coalescing and folding must get right.
type generator struct {
	*builder
	random *rand.Rand
	array  ssa.ValueID
	scope  values // the I64 values that dominate the current block
}

func generate(p *ssa.Program, random *rand.Rand) *builder {
	g := &generator{builder: define(p, "f", arith.I64, arith.I64), random: random}
	g.array = g.NewValue(addGlobal(p, ssa.Global{Name: "array", Size: arrayBytes}))
	g.scope = append(values{g.i64(3)}, g.args...)
	g.statements(3)
	g.ret(g.pickSome(4)...)
	return g.builder
}

func (g *generator) pick() ssa.ValueID {
	recent := g.scope
	if g.random.IntN(3) > 0 {
		recent = recent[max(0, len(recent)-5):]
	}
	return recent[g.random.IntN(len(recent))]
}

func (g *generator) pickSome(count int) values {
	picked := make(values, count)
	for i := range picked {
		picked[i] = g.pick()
	}
	return picked
}

func (g *generator) blockOf(params int) ssa.BlockID {
	return g.newBlock(slices.Repeat([]arith.Type{arith.I64}, params)...)
}

func (g *generator) edgeTo(to ssa.BlockID) ssa.Edge {
	return edge(to, g.pickSome(len(g.Blocks[to].Params))...)
}

func (g *generator) statements(depth int) {
	for range 1 + g.random.IntN(5) {
		switch choice := g.random.IntN(8); {
		case choice == 0 && depth > 0:
			g.loop(depth - 1)
		case choice == 1 && depth > 0:
			g.fork(depth - 1)
		case choice == 2:
			g.access()
		default:
			ops := []arith.Op{arith.Add, arith.Add, arith.Sub, arith.Xor, arith.Mul, arith.Copy}
			op := ops[g.random.IntN(len(ops))]
			g.scope = append(g.scope, g.op(op, g.pickSome(op.Arity())...))
		}
	}
}

func (g *generator) access() {
	address := g.array
	for range g.random.IntN(6) {
		count := g.i64(g.random.Int64N(4))
		if g.random.IntN(2) == 0 {
			count = g.op(arith.And, g.pick(), g.i64(3))
		}
		address = g.index(address, count, 1+g.random.Int64N(8))
	}
	narrow := arith.Int(1 + g.random.IntN(63))
	if g.random.IntN(2) == 0 {
		g.store(address, g.compute(arith.Operation{Op: arith.Trunc, Type: arith.I64, To: narrow}, g.pick()))
		return
	}
	loaded := g.load(narrow, address)
	g.scope = append(g.scope, g.compute(arith.Operation{Op: arith.ZExt, Type: narrow, To: arith.I64}, loaded))
}

func (g *generator) loop(depth int) {
	header, after := g.blockOf(1+g.random.IntN(5)), g.blockOf(g.random.IntN(3))
	entry := g.edgeTo(header)
	entry.Args[0] = g.i64(0)
	g.jump(entry)
	params := g.enter(header)
	g.scope = append(g.scope, params...)
	g.statements(depth)
	again := g.edgeTo(header)
	again.Args[0] = g.op(arith.Add, params[0], g.i64(1))
	if trips := g.i64(1 + g.random.Int64N(4)); g.random.IntN(2) == 0 {
		g.branch(g.op(arith.SLt, again.Args[0], trips), again, g.edgeTo(after))
	} else {
		g.branch(g.op(arith.Eq, params[0], trips), g.edgeTo(after), again)
	}
	g.scope = append(g.scope, g.enter(after)...)
}

// fork ends the block with a branch or a switch whose arms meet again.
func (g *generator) fork(depth int) {
	exit := ssa.Exit{Kind: ssa.Branch, Args: values{g.op(arith.SGt, g.pick(), g.pick())}}
	arms := 2
	if g.random.IntN(2) == 0 {
		arms = 1 + g.random.IntN(4)
		spacing := []int64{1, 1000}[g.random.IntN(2)]
		key := g.op(arith.Mul, g.op(arith.And, g.pick(), g.i64(3)), g.i64(spacing))
		exit = ssa.Exit{Kind: ssa.Switch, Args: values{key}}
		for _, n := range g.random.Perm(4)[:arms-1] {
			exit.Cases = append(exit.Cases, uint64(int64(n)*spacing))
		}
	}
	join := g.blockOf(g.random.IntN(4))
	for range arms {
		to := join
		if g.random.IntN(3) > 0 {
			to = g.blockOf(g.random.IntN(2))
		}
		exit.Edges = append(exit.Edges, g.edgeTo(to))
	}
	g.end(exit)
	outer := len(g.scope)
	for _, arm := range exit.Edges {
		if arm.To != join {
			g.scope = append(g.scope, g.enter(arm.To)...)
			g.statements(depth)
			g.jump(g.edgeTo(join))
			g.scope = g.scope[:outer]
		}
	}
	g.scope = append(g.scope, g.enter(join)...)
}

// outcome is all that a generated function does.
type outcome struct {
	results              [4]uint64
	array                [arrayBytes]byte
	cycles, instructions uint64
}

// reference walks a generated function's SSA. The array is at address 0.
type reference struct {
	outcome
	f     *ssa.Func
	words []uint64
}

func walk(f *ssa.Func, args []uint64) outcome {
	r := &reference{f: f}
	for _, value := range f.Values {
		r.words = append(r.words, value.Bits)
	}
	copy(r.words, args)
	for block := f.Blocks[0]; ; {
		for _, instr := range block.Instrs {
			r.perform(instr)
		}
		r.cycles++
		r.instructions += uint64(len(block.Instrs)) + 1
		if block.Exit.Kind == ssa.Return {
			copy(r.results[:], r.read(block.Exit.Args))
			return r.outcome
		}
		taken := r.choose(block.Exit)
		block = f.Blocks[taken.To]
		for i, word := range r.read(taken.Args) {
			r.words[block.Params[i]] = word
		}
	}
}

func (r *reference) read(ids values) []uint64 {
	var words []uint64
	for _, id := range ids {
		words = append(words, r.words[id])
	}
	return words
}

func (r *reference) perform(instr ssa.Instr) {
	args := append(r.read(instr.Args), 0, 0)
	switch instr.Kind {
	case ssa.Load:
		r.words[instr.Results[0]] = binary.LittleEndian.Uint64(r.array[args[0]:]) & r.f.Values[instr.Results[0]].Type.Mask()
		r.cycles += testCosts.Load
	case ssa.Store:
		copy(r.array[args[0]:], binary.LittleEndian.AppendUint64(nil, args[1])[:r.f.Values[instr.Args[1]].Type.Bytes()])
		r.cycles += testCosts.Store
	default:
		r.words[instr.Results[0]], _ = instr.Operation.Eval(args[0], args[1], args[2])
		if op := instr.Operation.Op; op != arith.Copy && op != arith.ZExt {
			r.cycles++
		}
	}
}

func (r *reference) choose(exit ssa.Exit) ssa.Edge {
	switch exit.Kind {
	case ssa.Branch:
		return exit.Edges[1-r.words[exit.Args[0]]]
	case ssa.Switch:
		if i := slices.Index(exit.Cases, r.words[exit.Args[0]]); i >= 0 {
			return exit.Edges[i]
		}
	}
	return exit.Edges[len(exit.Edges)-1]
}

func TestRandomProgramsMatchReference(t *testing.T) {
	for seed := range uint64(10_000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var p ssa.Program
		f := generate(&p, random)
		args := []uint64{random.Uint64(), random.Uint64()}
		thread := start(t, &p, Environment{})
		var got outcome
		if err := thread.Call(f.id, args, got.results[:]); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		array, _ := thread.Symbol("array")
		copy(got.array[:], thread.Space().Readable(array))
		got.cycles, got.instructions = thread.Cycles(), thread.Instructions()
		if want := walk(f.Func, args); got != want {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}
