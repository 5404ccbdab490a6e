package core

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

func wordAt(t *testing.T, thread *Thread, name string, offset uint64) uint64 {
	t.Helper()
	address, _ := thread.Symbol(name)
	word, err := thread.Space().Load(address+offset, 8)
	if err != nil {
		t.Fatal(err)
	}
	return word
}

func TestRelocationsAndExternals(t *testing.T) {
	var p ssa.Program
	present, weak := define(&p, "present"), declare(&p, "weak")
	present.ret()
	weak.Weak = true
	data := addGlobal(&p, ssa.Global{Name: "data", Size: 8})
	addGlobal(&p, ssa.Global{Name: "table", Size: 48, ReadOnly: true, Data: []byte{4}, Relocations: []ssa.Relocation{
		{Offset: 0, Size: 8, Target: data},
		{Offset: 8, Size: 8, Target: present.address()},
		{Offset: 16, Size: 8, Target: weak.address()},
		{Offset: 24, Size: 8, Target: addGlobal(&p, ssa.Global{Name: "optional", External: true, Weak: true})},
		{Offset: 32, Size: 8, Target: addGlobal(&p, ssa.Global{Name: "stdout", External: true})},
		{Offset: 40, Size: 8, Target: data},
		{Offset: 40, Size: 8, Target: present.address(), Subtract: true},
	}})
	thread := start(t, &p, Environment{Global: func(name string) (memory.Address, bool, error) {
		return 77, name == "stdout", nil
	}})
	dataAddress, _ := thread.Symbol("data")
	presentAddress, _ := thread.Symbol("present")
	for i, want := range []uint64{dataAddress + 4, presentAddress, 0, 0, 77, dataAddress - presentAddress} {
		if got := wordAt(t, thread, "table", 8*uint64(i)); got != want {
			t.Errorf("word %d is %#x, want %#x", i, got, want)
		}
	}
	if _, ok := thread.Symbol("absent"); ok || presentAddress == 0 {
		t.Errorf("found an absent symbol: %v; a function's address: %#x", ok, presentAddress)
	}
}

func TestNarrowRelocationIsRefused(t *testing.T) {
	var p ssa.Program
	target := addGlobal(&p, ssa.Global{Name: "target", Size: 8})
	addGlobal(&p, ssa.Global{Name: "table", Size: 4, Relocations: []ssa.Relocation{{Size: 4, Target: target}}})
	_, err := Load(&p, memory.NewSpace(memory.DefaultLimit), Environment{}, testCosts)
	if err == nil || !strings.Contains(err.Error(), `"table": the 4-byte field at offset 0 is too narrow`) {
		t.Errorf("got %v", err)
	}
}

// defineBump returns a function that adds 1 to counter, by way of a local.
func defineBump(p *ssa.Program, counter ssa.Value) *builder {
	f := define(p, "bump")
	local := f.alloca("next", 8)
	f.store(local, f.op(arith.Add, f.load(arith.I64, f.NewValue(counter)), f.i64(1)))
	f.add(ssa.Instr{Kind: ssa.MemCopy, Args: values{f.NewValue(counter), local, f.i64(8)}})
	f.ret(f.load(arith.I64, local))
	return f
}

func TestThreadLocals(t *testing.T) {
	var p ssa.Program
	bump := defineBump(&p, addGlobal(&p, ssa.Global{Name: "n", Size: 8, Data: []byte{10}, ThreadLocal: true}))
	first := start(t, &p, Environment{})
	mustCall(t, first, bump)
	second := first.machine.NewThread(t.Context())
	mustCall(t, second, bump)
	mustCall(t, first.Scratch(), bump)
	if a, b := wordAt(t, first, "n", 0), wordAt(t, second, "n", 0); a != 12 || b != 11 {
		t.Errorf("the copies hold %d and %d, want 12 and 11", a, b)
	}
}

func TestOverrideMeasuresBodyInTrial(t *testing.T) {
	var p ssa.Program
	bump := defineBump(&p, addGlobal(&p, ssa.Global{Name: "n", Size: 8}))
	f := define(&p, "main")
	local := f.alloca("kept", 8)
	f.store(local, f.call(bump, nil, arith.I64)[0])
	f.call(declare(&p, "apply", arith.Ptr), values{f.NewValue(bump.address())})
	f.ret(f.load(arith.I64, local))

	var measured []uint64
	env := builtins(map[string]Builtin{"apply": apply})
	env.Overrides = map[ssa.FuncID]Builtin{bump.id: func(thread *Thread, args, results []uint64) error {
		thread.Space().Trial(func() {
			scratch := thread.machine.NewThread(thread.Context())
			mustCall(t, scratch, bump)
			measured = append(measured, scratch.Cycles())
		})
		return thread.Call(bump.id, args, results)
	}}
	thread := start(t, &p, env)
	if first, n := mustCall(t, thread, f), wordAt(t, thread, "n", 0); first != 1 || n != 2 {
		t.Errorf("the first call gave %d and n is %d, want 1 and 2", first, n)
	}
	// alloca 1, load 5, add 1, store 1, memcpy 5+1, load 5, return 1
	if !slices.Equal(measured, []uint64{20, 20}) {
		t.Errorf("measured %v", measured)
	}
}

func TestBuiltinSeesPositionAndClock(t *testing.T) {
	var p ssa.Program
	f := define(&p, "main")
	f.add(ssa.Instr{Kind: ssa.MemSet, Args: values{f.alloca("a", 17), f.constant(arith.I8, 0), f.i64(17)}})
	f.ret(f.call(declare(&p, "probe"), nil, arith.I32)...)
	thread := start(t, &p, builtins(map[string]Builtin{"probe": func(thread *Thread, _, results []uint64) error {
		// alloca 1, memset 3, call 1
		if thread.Pos() != (ir.Position{File: "main.c", Line: 3}) || thread.Cycles() != 5 {
			t.Errorf("called from %s in cycle %d", thread.Pos(), thread.Cycles())
		}
		thread.Spend(100)
		results[0] = ^uint64(0)
		return nil
	}}))
	if got := mustCall(t, thread, f); got != 0xffffffff || thread.Cycles() != 106 || thread.Instructions() != 4 {
		t.Errorf("got %#x after %d cycles and %d instructions", got, thread.Cycles(), thread.Instructions())
	}
}

func TestAtomics(t *testing.T) {
	var p ssa.Program
	f := define(&p, "main")
	cell, access := f.alloca("cell", 1), ir.Atomic{Ordering: ir.SeqCst, Alignment: 1}
	i8 := func(n uint64) ssa.ValueID { return f.constant(arith.I8, n) }
	exchange := func(expected, desired uint64) values {
		instr := ssa.Instr{Kind: ssa.CmpXchg, Contract: ir.CompareExchange{}, Args: values{cell, i8(expected), i8(desired)}}
		return f.add(instr, arith.I8, arith.I1)
	}
	f.add(ssa.Instr{Kind: ssa.Store, Contract: access, Args: values{cell, i8(250)}})
	f.add(ssa.Instr{Kind: ssa.Fence, Contract: ir.FenceContract{Ordering: ir.SeqCst}})
	f.ret(slices.Concat(
		f.add(ssa.Instr{Kind: ssa.AtomicRMW, Contract: ir.RMW{Kind: ir.RMWAdd}, Args: values{cell, i8(10)}}, arith.I8),
		exchange(5, 6),
		exchange(4, 9),
		f.add(ssa.Instr{Kind: ssa.Load, Contract: access, Args: values{cell}}, arith.I8),
	)...)
	got := make([]uint64, 6)
	if err := start(t, &p, Environment{}).Call(f.id, nil, got); err != nil || !slices.Equal(got, []uint64{250, 4, 0, 4, 1, 9}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// defineFibonacci keeps its argument in a local, as unoptimised code does.
func defineFibonacci(p *ssa.Program) *builder {
	f := define(p, "fibonacci", arith.I64)
	small, large, n := f.newBlock(), f.newBlock(), f.alloca("n", 8)
	f.store(n, f.args[0])
	f.branch(f.op(arith.SLt, f.args[0], f.i64(2)), edge(small), edge(large))
	f.enter(small)
	f.ret(f.args[0])
	f.enter(large)
	before := func(steps int64) ssa.ValueID {
		return f.call(f, values{f.op(arith.Sub, f.load(arith.I64, n), f.i64(steps))}, arith.I64)[0]
	}
	f.ret(f.op(arith.Add, before(1), before(2)))
	return f
}

func TestRecursionAllocatesNothing(t *testing.T) {
	var p ssa.Program
	f := defineFibonacci(&p)
	thread := start(t, &p, Environment{})
	if got := mustCall(t, thread, f, 20); got != 6765 {
		t.Errorf("got %d", got)
	}
	args := []uint64{15}
	allocations := testing.AllocsPerRun(5, func() {
		if err := thread.Call(f.id, args, nil); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations in a run", allocations)
	}
}

func benchmark(b *testing.B, p *ssa.Program, f *builder, arg uint64) {
	thread := start(b, p, Environment{})
	for b.Loop() {
		mustCall(b, thread, f, arg)
	}
	b.ReportMetric(float64(thread.Instructions())/b.Elapsed().Seconds()/1e6, "Minstr/s")
}

func BenchmarkCalls(b *testing.B) {
	var p ssa.Program
	benchmark(b, &p, defineFibonacci(&p), 20)
}

func BenchmarkLoop(b *testing.B) {
	const length = 4096
	var p ssa.Program
	f := define(&p, "scale", arith.I64)
	from := f.NewValue(addGlobal(&p, ssa.Global{Name: "from", Size: 4 * length}))
	to := f.NewValue(addGlobal(&p, ssa.Global{Name: "to", Size: 4 * length}))
	loop, done := f.newBlock(arith.I64, arith.I32), f.newBlock()
	f.jump(edge(loop, f.i64(0), f.constant(arith.I32, 0)))
	params := f.enter(loop)
	scaled := f.op(arith.Mul, f.load(arith.I32, f.index(from, params[0], 4)), f.constant(arith.I32, 3))
	sum := f.op(arith.Add, params[1], scaled)
	f.store(f.index(to, params[0], 4), sum)
	next := f.op(arith.Add, params[0], f.i64(1))
	f.branch(f.op(arith.Eq, next, f.args[0]), edge(done), edge(loop, next, sum))
	f.enter(done)
	f.ret(sum)
	benchmark(b, &p, f, length)
}

// The frames of one deep recursion are dropped while another is under way.
func TestDeepRecursionsInTurn(t *testing.T) {
	const depth = 200_000
	var p ssa.Program
	var sums []*builder
	for _, name := range []string{"a", "b", "c"} {
		f := define(&p, name, arith.I64)
		deeper, done := f.newBlock(), f.newBlock()
		f.branch(f.op(arith.Eq, f.args[0], f.i64(0)), edge(done), edge(deeper))
		f.enter(deeper)
		f.ret(f.op(arith.Add, f.call(f, values{f.op(arith.Sub, f.args[0], f.i64(1))}, arith.I64)[0], f.args[0]))
		f.enter(done)
		f.ret(f.i64(0))
		sums = append(sums, f)
	}
	thread := start(t, &p, Environment{})
	for _, i := range []int{0, 0, 1, 2, 0, 1} {
		if got := mustCall(t, thread, sums[i], depth); got != depth*(depth+1)/2 {
			t.Fatalf("%s gives %d", sums[i].Name, got)
		}
		runtime.GC()
	}
	if err := thread.Call(sums[1].id, []uint64{maxDepth}, nil); err == nil || !strings.Contains(err.Error(), "and 249992 more") {
		t.Errorf("one call too many gives %v", err)
	}
}
