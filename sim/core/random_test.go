package core

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

const arrayBytes = 512

// generator writes nested loops, branches and switches whose edges shuffle values
// that stay alive, which is what coalescing and folding must get right.
type generator struct {
	*builder
	random *rand.Rand
	array  ssa.ValueID
	callee *builder // nil in the callee
	scope  values   // the I64 values that dominate the current block
}

// generate returns a function that calls another.
func generate(p *ssa.Program, random *rand.Rand) (f *builder) {
	array := addGlobal(p, ssa.Global{Name: "array", Size: arrayBytes, Align: arrayBytes})
	for i, name := range []string{"callee", "f"} {
		g := &generator{builder: define(p, name, arith.I64, arith.I64), random: random, callee: f}
		g.array = g.NewValue(array)
		g.scope = append(values{g.i64(3)}, g.args...)
		g.statements(1 + 2*i)
		g.ret(g.pickSome(4)...)
		f = g.builder
	}
	return f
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
	for range 1 + g.random.IntN(7) {
		switch choice := g.random.IntN(10); {
		case choice == 0 && depth > 0:
			g.loop(depth - 1)
		case choice == 1 && depth > 0:
			g.fork(depth - 1)
		case choice == 2 && g.random.IntN(3) == 0:
			g.rarity()
		case choice <= 5:
			g.access()
		default:
			ops := []arith.Op{arith.Add, arith.Add, arith.Sub, arith.Xor, arith.Mul, arith.Copy}
			op := ops[g.random.IntN(len(ops))]
			g.scope = append(g.scope, g.op(op, g.pickSome(op.Arity())...))
		}
	}
}

// rarity adds an instruction that the core waits for.
func (g *generator) rarity() {
	switch choice := g.random.IntN(4); {
	case choice == 0 && g.callee != nil:
		g.scope = append(g.scope, g.call(g.callee, g.pickSome(2), arith.I64)...)
	case choice == 1:
		size := g.i64(g.random.Int64N(100))
		g.add(ssa.Instr{Kind: ssa.MemMove, Contract: ir.Plain{}, Args: values{g.address(), g.address(), size}})
	case choice == 2:
		g.add(ssa.Instr{Kind: ssa.MemSet, Contract: ir.Plain{}, Args: values{g.address(), g.constant(arith.I8, 7), g.i64(g.random.Int64N(100))}})
	default:
		swap := ssa.Instr{Kind: ssa.AtomicRMW, Contract: ir.RMW{Kind: ir.RMWXchg}, Args: values{g.address(), g.pick()}}
		g.scope = append(g.scope, g.add(swap, arith.I64)...)
	}
}

func (g *generator) address() ssa.ValueID {
	address := g.index(g.array, g.i64(g.random.Int64N(4)), 64)
	for range g.random.IntN(6) {
		count := g.i64(g.random.Int64N(4))
		if g.random.IntN(2) == 0 {
			count = g.op(arith.And, g.pick(), g.i64(3))
		}
		address = g.index(address, count, 1+g.random.Int64N(8))
	}
	return address
}

func (g *generator) access() {
	address, narrow := g.address(), arith.Int(1+g.random.IntN(63))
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

func randomCosts(random *rand.Rand) Costs {
	costs := Costs{
		Load: 1 + random.Uint64N(6), Store: 1 + random.Uint64N(3), Atomic: 1 + random.Uint64N(8),
		IssueWidth: 1 + random.IntN(3), Bubble: random.Uint64N(3), StoreBuffer: 1 + random.IntN(3),
	}
	for range arith.BaseOps() {
		costs.Operations = append(costs.Operations, 1+random.Uint64N(2))
	}
	costs.Operations[arith.Mul] = 1 + random.Uint64N(16)
	return costs
}

// erraticMemory delays an access by a hash of all that it is asked, so that one wrong request shows.
type erraticMemory struct{ hash uint64 }

func (m *erraticMemory) LineBytes() uint32 { return 32 }

func (m *erraticMemory) NewTimer(_ ir.Position, kind caches.Kind, bytes int) Timer {
	return erraticTimer{m, kind, uint32(bytes)}
}

type erraticTimer struct {
	memory *erraticMemory
	kind   caches.Kind
	bytes  uint32
}

func (t erraticTimer) Delay(cycle uint64, address memory.Address) uint64 {
	return t.Move(cycle, address, t.bytes)
}

func (t erraticTimer) Move(cycle uint64, address memory.Address, bytes uint32) uint64 {
	return t.memory.delay(cycle, address, uint64(bytes), t.kind != caches.Read)
}

func (m *erraticMemory) delay(cycle uint64, address memory.Address, size uint64, write bool) uint64 {
	for _, word := range []uint64{cycle, address % arrayBytes, size, arith.Bool(write)} {
		m.hash = (m.hash ^ word + 1) * 0x9e3779b97f4a7c15
	}
	return m.hash >> 63 * (m.hash >> 32 % 40)
}

func TestRandomProgramsMatchReference(t *testing.T) {
	for seed := range uint64(2500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var p ssa.Program
		f := generate(&p, random)
		args, costs := []uint64{random.Uint64(), random.Uint64()}, randomCosts(random)
		env, model := Environment{}, &reference{program: &p, costs: costs}
		if seed%2 == 1 {
			env.Hierarchy, model.memory = &erraticMemory{}, &erraticMemory{}
		}
		thread := startWith(t, &p, env, costs)
		var got outcome
		if err := thread.Call(f.id, args, got.results[:]); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		array, _ := thread.Symbol("array")
		copy(got.array[:], thread.Space().Readable(array))
		got.cycles, got.instructions = thread.Cycles(), thread.Instructions()
		if want := model.run(f.Func, args); got != want {
			t.Fatalf("seed %d, %d cycles for %d:\n got %v\nwant %v", seed, got.cycles, want.cycles, got, want)
		}
	}
}

// A slow product stays in flight along paths of many lengths, so its user has too many schedules.
func TestPathsPastTheLimitOfVariantsWaitForTheScoreboard(t *testing.T) {
	const latency, forks = 60, 6
	var p ssa.Program
	f := define(&p, "f", arith.I64)
	product := f.op(arith.Mul, f.args[0], f.args[0])
	for fork := range forks {
		longer, join := f.newBlock(), f.newBlock()
		f.branch(f.op(arith.Ne, f.op(arith.And, f.args[0], f.i64(1<<fork)), f.i64(0)), edge(longer), edge(join))
		f.enter(longer)
		for range 1 << fork {
			f.op(arith.Add, f.args[0], f.args[0])
		}
		f.jump(edge(join))
		f.enter(join)
	}
	f.ret(product)
	costs := Costs{IssueWidth: 1, Bubble: 1, Operations: slices.Repeat([]uint64{1}, len(arith.BaseOps()))}
	costs.Operations[arith.Mul] = latency
	inexact := 0
	for path := range uint64(1 << forks) {
		thread := startWith(t, &p, Environment{}, costs)
		mustCall(t, thread, f, path)
		got, want := thread.Cycles(), (&reference{program: &p, costs: costs}).run(f.Func, []uint64{path}).cycles
		if got < want || got > want+latency {
			t.Errorf("path %b takes %d cycles, and %d by the rules", path, got, want)
		}
		inexact += int(arith.Bool(got != want))
	}
	if inexact == 0 {
		t.Error("no path has reached the limit")
	}
}
