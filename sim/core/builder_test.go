package core

import (
	"fmt"
	"os"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/native"
)

var testCosts = Costs{Load: 5, Store: 3, Atomic: 8}

// testMode is how the running round of tests executes functions.
var testMode native.Mode

// TestMain runs every test in the interpreter, and again as machine code.
func TestMain(m *testing.M) {
	for _, testMode = range []native.Mode{native.Never, native.AtOnce} {
		if status := m.Run(); status != 0 {
			fmt.Println("with machine code:", testMode == native.AtOnce)
			os.Exit(status)
		}
	}
}

type values = []ssa.ValueID

// builder writes a function. Its instructions and exits are on the lines of
// NAME.c, counted from 1 in the order they are added.
type builder struct {
	*ssa.Func
	id    ssa.FuncID
	block *ssa.Block
	args  values
	line  int32
}

func declare(p *ssa.Program, name string, params ...arith.Type) *builder {
	b := &builder{Func: &ssa.Func{Name: name}, id: ssa.FuncID(len(p.Funcs))}
	p.Funcs = append(p.Funcs, b.Func)
	b.args = b.locals(params...)
	for _, arg := range b.args {
		b.Params = append(b.Params, ssa.Param{Value: arg})
	}
	return b
}

func define(p *ssa.Program, name string, params ...arith.Type) *builder {
	b := declare(p, name, params...)
	b.enter(b.newBlock())
	return b
}

func addGlobal(p *ssa.Program, global ssa.Global) ssa.Value {
	p.Globals = append(p.Globals, &global)
	return ssa.Value{Kind: ssa.GlobalAddress, Type: arith.Ptr, Bits: uint64(len(p.Globals) - 1)}
}

func (b *builder) address() ssa.Value {
	return ssa.Value{Kind: ssa.FuncAddress, Type: arith.Ptr, Bits: uint64(b.id)}
}

func (b *builder) locals(types ...arith.Type) values {
	var ids values
	for _, t := range types {
		ids = append(ids, b.NewValue(ssa.Value{Type: t}))
	}
	return ids
}

func (b *builder) newBlock(params ...arith.Type) ssa.BlockID {
	id := b.NewBlock()
	b.Blocks[id].Params = b.locals(params...)
	return id
}

func (b *builder) enter(id ssa.BlockID) values {
	b.block = b.Blocks[id]
	return b.block.Params
}

func (b *builder) constant(t arith.Type, bits uint64) ssa.ValueID {
	return b.NewValue(ssa.Value{Kind: ssa.Constant, Type: t, Bits: bits & t.Mask()})
}

func (b *builder) i64(n int64) ssa.ValueID { return b.constant(arith.I64, uint64(n)) }

func (b *builder) nextLine() ir.Position {
	b.line++
	return ir.Position{File: b.Name + ".c", Line: b.line}
}

func (b *builder) add(instr ssa.Instr, results ...arith.Type) values {
	instr.Results, instr.Pos = b.locals(results...), b.nextLine()
	b.block.Instrs = append(b.block.Instrs, instr)
	return instr.Results
}

func (b *builder) compute(operation arith.Operation, args ...ssa.ValueID) ssa.ValueID {
	return b.add(ssa.Instr{Kind: ssa.Compute, Operation: operation, Args: args}, operation.Result())[0]
}

// op computes at the type of the last operand.
func (b *builder) op(op arith.Op, args ...ssa.ValueID) ssa.ValueID {
	return b.compute(arith.Operation{Op: op, Type: b.Values[args[len(args)-1]].Type}, args...)
}

func (b *builder) index(base, count ssa.ValueID, scale int64) ssa.ValueID {
	return b.compute(arith.Operation{Op: arith.Index, Type: arith.Ptr}, base, count, b.i64(scale))
}

func (b *builder) load(t arith.Type, address ssa.ValueID) ssa.ValueID {
	return b.add(ssa.Instr{Kind: ssa.Load, Contract: ir.Plain{}, Args: values{address}}, t)[0]
}

func (b *builder) store(address, value ssa.ValueID) {
	b.add(ssa.Instr{Kind: ssa.Store, Contract: ir.Plain{}, Args: values{address, value}})
}

func (b *builder) alloca(name string, size int64) ssa.ValueID {
	return b.add(ssa.Instr{Kind: ssa.Alloca, Name: name, Args: values{b.i64(size)}}, arith.Ptr)[0]
}

func (b *builder) callPointer(callee ssa.ValueID, args values, results ...arith.Type) values {
	return b.add(ssa.Instr{Kind: ssa.Call, Args: append(values{callee}, args...)}, results...)
}

func (b *builder) call(callee *builder, args values, results ...arith.Type) values {
	return b.callPointer(b.NewValue(callee.address()), args, results...)
}

func (b *builder) end(exit ssa.Exit) {
	exit.Pos = b.nextLine()
	b.block.Exit = exit
}

func edge(to ssa.BlockID, args ...ssa.ValueID) ssa.Edge { return ssa.Edge{To: to, Args: args} }

func (b *builder) jump(to ssa.Edge) { b.end(ssa.Exit{Kind: ssa.Jump, Edges: []ssa.Edge{to}}) }

func (b *builder) branch(condition ssa.ValueID, then, otherwise ssa.Edge) {
	b.end(ssa.Exit{Kind: ssa.Branch, Args: values{condition}, Edges: []ssa.Edge{then, otherwise}})
}

func (b *builder) ret(results ...ssa.ValueID) {
	b.Results = nil
	for _, result := range results {
		b.Results = append(b.Results, b.Values[result].Type)
	}
	b.end(ssa.Exit{Kind: ssa.Return, Args: results})
}

func builtins(byName map[string]Builtin) Environment {
	return Environment{Builtin: func(name string) (Builtin, bool) {
		builtin, ok := byName[name]
		return builtin, ok
	}}
}

func start(tb testing.TB, p *ssa.Program, env Environment) *Thread {
	tb.Helper()
	return startWith(tb, p, env, testCosts)
}

func startWith(tb testing.TB, p *ssa.Program, env Environment, costs Costs) *Thread {
	tb.Helper()
	m, err := Load(p, memory.NewSpace(memory.DefaultLimit), env, costs)
	if err != nil {
		tb.Fatal(err)
	}
	m.mode = testMode
	return m.NewThread(tb.Context())
}

func mustCall(tb testing.TB, thread *Thread, f *builder, args ...uint64) uint64 {
	tb.Helper()
	var result [1]uint64
	if err := thread.Call(f.id, args, result[:]); err != nil {
		tb.Fatal(err)
	}
	return result[0]
}
