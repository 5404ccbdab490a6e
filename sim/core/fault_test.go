package core

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
)

// faultCases build the start of main. Each error must begin with want.
var faultCases = []struct {
	want  string
	build func(p *ssa.Program, f *builder)
}{
	{`main.c:3: out-of-bounds 4-byte read at offset 6 of local "a"`, func(_ *ssa.Program, f *builder) {
		f.load(arith.I32, f.index(f.alloca("a", 8), f.i64(3), 2))
	}},
	{`main.c:3: out-of-bounds 8-byte write at offset -8 of local "a"`, func(_ *ssa.Program, f *builder) {
		f.store(f.index(f.alloca("a", 8), f.i64(-1), 8), f.i64(0))
	}},
	{`main.c:2: out-of-bounds 9-byte write at offset 0 of local "a"`, func(_ *ssa.Program, f *builder) {
		f.add(ssa.Instr{Kind: ssa.MemSet, Args: values{f.alloca("a", 8), f.constant(arith.I8, 1), f.i64(9)}})
	}},
	{"main.c:1: 1-byte read through a null pointer", func(_ *ssa.Program, f *builder) {
		f.load(arith.I8, f.constant(arith.Ptr, 0))
	}},
	{`main.c:1: 8-byte write to read-only global "g"`, func(p *ssa.Program, f *builder) {
		f.store(f.NewValue(addGlobal(p, ssa.Global{Name: "g", Size: 8, ReadOnly: true})), f.i64(0))
	}},
	{`main.c:1: 8-byte read of "g", which is declared but defined nowhere`, func(p *ssa.Program, f *builder) {
		f.load(arith.I64, f.NewValue(addGlobal(p, ssa.Global{Name: "g", External: true})))
	}},
	{`main.c:2: 1-byte read of local "a" (8 bytes, allocated at leak.c:1) after`, func(p *ssa.Program, f *builder) {
		leak := define(p, "leak")
		leak.ret(leak.alloca("a", 8))
		f.load(arith.I8, f.call(leak, nil, arith.Ptr)[0])
	}},
	{`main.c:4: 1-byte read of local "a"`, func(_ *ssa.Program, f *builder) {
		mark := f.add(ssa.Instr{Kind: ssa.StackSave}, arith.Ptr)
		array := f.alloca("a", 8)
		f.add(ssa.Instr{Kind: ssa.StackRestore, Args: mark})
		f.load(arith.I8, array)
	}},
	{"main.c:1: the stack is restored to a state", func(_ *ssa.Program, f *builder) {
		f.add(ssa.Instr{Kind: ssa.StackRestore, Args: values{f.constant(arith.Ptr, 7)}})
	}},
	{"main.c:1: division by zero", func(_ *ssa.Program, f *builder) { f.op(arith.URem, f.i64(1), f.i64(0)) }},
	{"g.c:1: unreachable\n  in g at g.c:1\n  in main at main.c:1", func(p *ssa.Program, f *builder) {
		g := define(p, "g")
		g.end(ssa.Exit{Kind: ssa.Trap, Reason: "unreachable"})
		f.call(g, nil)
	}},
	{"main.c:1: call through a null pointer", func(_ *ssa.Program, f *builder) {
		f.callPointer(f.constant(arith.Ptr, 0), nil)
	}},
	{`main.c:2: call through a pointer to offset 0 of local "a"`, func(_ *ssa.Program, f *builder) {
		f.callPointer(f.alloca("a", 8), nil)
	}},
	{`main.c:1: call of "g" with 1 of the 2 arguments`, func(p *ssa.Program, f *builder) {
		g := define(p, "g", arith.I64, arith.I64)
		g.ret()
		f.call(g, values{f.i64(1)})
	}},
	{`main.c:1: call of "absent", which neither`, func(p *ssa.Program, f *builder) { f.call(declare(p, "absent"), nil) }},
	{"main.c:1: refused\n  in main", func(p *ssa.Program, f *builder) { f.call(declare(p, "refuse"), nil) }},
	{"kernel.c:9: deadlock\n  in main", func(p *ssa.Program, f *builder) { f.call(declare(p, "launch"), nil) }},
	{"main.c:1: stack overflow: calls nest more than 250000 deep", func(_ *ssa.Program, f *builder) { f.call(f, nil) }},
	{"main.c:1: stack overflow: frames and locals", func(_ *ssa.Program, f *builder) { f.alloca("a", -1) }},
	{"main.c:1: stack overflow: library functions", func(p *ssa.Program, f *builder) {
		f.call(declare(p, "apply", arith.Ptr), values{f.NewValue(f.address())})
	}},
}

func apply(t *Thread, args, results []uint64) error { return t.CallAddress(args[0], args[1:], results) }

func TestFaults(t *testing.T) {
	env := builtins(map[string]Builtin{
		"apply":  apply,
		"refuse": func(*Thread, []uint64, []uint64) error { return errors.New("refused") },
		"launch": func(*Thread, []uint64, []uint64) error {
			return ir.Errorf(ir.Position{File: "kernel.c", Line: 9}, "deadlock")
		},
	})
	for _, c := range faultCases {
		var p ssa.Program
		f := define(&p, "main")
		c.build(&p, f)
		f.ret()
		thread := start(t, &p, env)
		err := thread.Call(f.id, nil, nil)
		if !errors.As(err, new(*ir.Error)) || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
			continue
		}
		if lines := strings.Count(err.Error(), "\n"); lines > shownFrames+1 {
			t.Errorf("%s: the call stack has %d lines", c.want, lines)
		}
		if thread.depth() != 0 || len(thread.locals) != 0 {
			t.Errorf("%s: %d frames and %d locals stay on the stack", c.want, thread.depth(), len(thread.locals))
		}
	}
}

// defineSpin returns a function that calls "begin" and then loops through exit.
func defineSpin(p *ssa.Program, exit ssa.Exit) *builder {
	f := define(p, "spin")
	loop := f.newBlock()
	f.call(declare(p, "begin"), nil)
	f.jump(edge(loop))
	f.enter(loop)
	if exit.Kind != ssa.Jump {
		exit.Args = values{f.constant(arith.I1, 1)}
	}
	f.end(exit)
	return f
}

func TestEndlessLoopsStop(t *testing.T) {
	twice := []ssa.Edge{edge(1), edge(1)}
	for _, exit := range []ssa.Exit{
		{Kind: ssa.Jump, Edges: twice[:1]},
		{Kind: ssa.Branch, Edges: twice},
		{Kind: ssa.Switch, Edges: twice, Cases: []uint64{1}},
		{Kind: ssa.Switch, Edges: twice, Cases: []uint64{0}},
	} {
		var p ssa.Program
		f := defineSpin(&p, exit)
		begun := make(chan struct{}, 2)
		thread := start(t, &p, builtins(map[string]Builtin{"begin": func(*Thread, []uint64, []uint64) error {
			begun <- struct{}{}
			return nil
		}}))
		thread.SetCycleLimit(100_000)
		if err := thread.Call(f.id, nil, nil); !errors.Is(err, sim.ErrCycleLimit) || thread.Cycles() != 100_001 {
			t.Errorf("exit %v: got %v after %d cycles", exit, err, thread.Cycles())
		}
		<-begun

		probed := thread.machine.NewThread(t.Context())
		probed.instructions = probeInterval - 100_000
		if err := probed.Call(f.id, nil, nil); !errors.Is(err, ErrEndlessLoop) || !strings.HasPrefix(err.Error(), "spin.c:3: ") {
			t.Errorf("exit %v: got %v from a probe", exit, err)
		}
		<-begun

		unlimited := thread.machine.NewThread(t.Context())
		unlimited.instructions, unlimited.nextProbe = endlessInstructions-100_000, 2*endlessInstructions
		if err := unlimited.Call(f.id, nil, nil); err == nil || !strings.Contains(err.Error(), "still running") {
			t.Errorf("exit %v: got %v without a limit", exit, err)
		}
		<-begun

		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-begun
			cancel()
		}()
		cancelled := thread.machine.NewThread(ctx)
		cancelled.SetCycleLimit(1 << 62)
		if err := cancelled.Call(f.id, nil, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("exit %v: got %v after cancelling", exit, err)
		}
	}
}

func TestExitPassesThroughAndKeepsLocals(t *testing.T) {
	var p ssa.Program
	inner := define(&p, "inner", arith.Ptr)
	inner.call(declare(&p, "exit", arith.Ptr), inner.args)
	inner.ret()
	f := define(&p, "main")
	f.call(declare(&p, "apply", arith.Ptr), values{f.NewValue(inner.address()), f.alloca("a", 8)})
	f.ret()
	var local memory.Address
	thread := start(t, &p, builtins(map[string]Builtin{"apply": apply, "exit": func(_ *Thread, args, _ []uint64) error {
		local = args[0]
		return Exit{Status: 3}
	}}))
	if err := thread.Call(f.id, nil, nil); err != error(Exit{Status: 3}) { //nolint:errorlint // it must not be wrapped
		t.Errorf("got %#v", err)
	}
	if _, err := thread.Space().Load(local, 8); err != nil {
		t.Errorf("an exit handler cannot read main's local: %v", err)
	}
}
