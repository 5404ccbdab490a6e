package core

import (
	"errors"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

const loopTurns = 100

// loopCases give the condition on which a loop goes round again. The word at cell starts at 0.
var loopCases = []struct {
	name    string
	endless bool
	again   func(p *ssa.Program, f *builder, cell ssa.ValueID) ssa.ValueID
}{
	{"polling", true, func(_ *ssa.Program, f *builder, cell ssa.ValueID) ssa.ValueID { return isBelowTurns(f, cell) }},
	{"polling in a callee", true, func(p *ssa.Program, f *builder, cell ssa.ValueID) ssa.ValueID {
		poll := define(p, "poll", arith.Ptr)
		poll.ret(isBelowTurns(poll, poll.args[0]))
		return f.call(poll, values{cell}, arith.I1)[0]
	}},
	{"storing one value", true, func(_ *ssa.Program, f *builder, cell ssa.ValueID) ssa.ValueID {
		f.store(cell, f.i64(0))
		return isBelowTurns(f, cell)
	}},
	{"updating to one value", true, func(_ *ssa.Program, f *builder, cell ssa.ValueID) ssa.ValueID {
		f.add(ssa.Instr{Kind: ssa.AtomicRMW, Contract: ir.RMW{Kind: ir.RMWXchg}, Args: values{cell, f.i64(0)}}, arith.I64)
		return isBelowTurns(f, cell)
	}},
	// The others count where the loop's registers do not show it.
	{"counting in memory", false, func(p *ssa.Program, f *builder, cell ssa.ValueID) ssa.ValueID {
		count := define(p, "count", arith.Ptr)
		count.store(count.args[0], count.op(arith.Add, count.load(arith.I64, count.args[0]), count.i64(1)))
		count.ret(isBelowTurns(count, count.args[0]))
		return f.call(count, values{cell}, arith.I1)[0]
	}},
	{"counting atomically", false, func(p *ssa.Program, f *builder, cell ssa.ValueID) ssa.ValueID {
		count := define(p, "count", arith.Ptr)
		count.add(ssa.Instr{Kind: ssa.AtomicRMW, Contract: ir.RMW{Kind: ir.RMWAdd}, Args: values{count.args[0], count.i64(1)}}, arith.I64)
		count.ret(isBelowTurns(count, count.args[0]))
		return f.call(count, values{cell}, arith.I1)[0]
	}},
	{"counting in a builtin", false, func(p *ssa.Program, f *builder, _ ssa.ValueID) ssa.ValueID {
		return f.call(declare(p, "more"), nil, arith.I1)[0]
	}},
}

func isBelowTurns(f *builder, cell ssa.ValueID) ssa.ValueID {
	return f.op(arith.ULt, f.load(arith.I64, cell), f.i64(loopTurns))
}

func TestProbeEndsOnlyLoopsThatChangeNothing(t *testing.T) {
	for _, c := range loopCases {
		// The probe starts at each place in the loop in turn.
		for delay := range uint64(30) {
			var p ssa.Program
			f := define(&p, "main")
			loop, done := f.newBlock(), f.newBlock()
			f.jump(edge(loop))
			f.enter(loop)
			f.branch(c.again(&p, f, f.NewValue(addGlobal(&p, ssa.Global{Name: "cell", Size: 8}))), edge(loop), edge(done))
			f.enter(done)
			f.ret()
			turns := 0
			thread := start(t, &p, builtins(map[string]Builtin{"more": func(_ *Thread, _, results []uint64) error {
				turns++
				results[0] = arith.Bool(turns < loopTurns)
				return nil
			}}))
			thread.nextCheck, thread.nextProbe = 50+delay, 0
			err := thread.Call(f.id, nil, nil)
			if errors.Is(err, ErrEndlessLoop) != c.endless || !c.endless && err != nil || thread.Instructions() > probeInterval {
				t.Fatalf("%s gave %v after %d instructions", c.name, err, thread.Instructions())
			}
		}
	}
}

func TestProbeLeavesResultsAndCostsAlone(t *testing.T) {
	var p ssa.Program
	idle := define(&p, "idle")
	idle.ret()
	f := define(&p, "main")
	loop, done := f.newBlock(arith.I64), f.newBlock()
	f.jump(edge(loop, f.i64(0)))
	next := f.op(arith.Add, f.enter(loop)[0], f.i64(1))
	f.call(idle, nil)
	f.branch(f.op(arith.ULt, next, f.i64(loopTurns)), edge(loop, next), edge(done))
	f.enter(done)
	f.ret(next)

	plain, probed := start(t, &p, Environment{}), start(t, &p, Environment{})
	probed.nextProbe = 0
	if mustCall(t, plain, f) != loopTurns || mustCall(t, probed, f) != loopTurns || probed.Cycles() != plain.Cycles() {
		t.Errorf("%d cycles with a probe and %d without", probed.Cycles(), plain.Cycles())
	}
}
