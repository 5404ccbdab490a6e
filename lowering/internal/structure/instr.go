package structure

import (
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/tree"
)

func (b *builder) declareArguments() {
	taken := map[string]bool{"": true}
	for i, param := range b.f.Params {
		name := param.Name
		for suffix := i; taken[name]; suffix++ {
			name = fmt.Sprintf("arg%d", suffix)
		}
		taken[name] = true
		binding := ir.Binding{Kind: ir.Argument, Type: b.f.Values[param.Value].Type, Name: name}
		b.define(param.Value, b.Input(tree.Input{Binding: binding, NoAlias: param.NoAlias}))
	}
}

func (b *builder) define(value ssa.ValueID, node *tree.Node) {
	if which, ok := b.outlives[value]; ok {
		b.vars.set(which, node)
		return
	}
	b.nodes[value] = node
}

func (b *builder) use(id ssa.ValueID) *tree.Node {
	value := b.f.Values[id]
	switch value.Kind {
	case ssa.Constant:
		return b.Word(value.Type, value.Bits)
	case ssa.GlobalAddress, ssa.FuncAddress:
		return b.symbol(value)
	}
	if which, ok := b.outlives[id]; ok {
		return b.orZero(b.vars.nodes[which], value.Type)
	}
	return b.orZero(b.nodes[id], value.Type)
}

func (b *builder) useAll(values []ssa.ValueID) []*tree.Node {
	nodes := make([]*tree.Node, len(values))
	for i, value := range values {
		nodes[i] = b.use(value)
	}
	return nodes
}

func (b *builder) orZero(node *tree.Node, t arith.Type) *tree.Node {
	if node == nil {
		return b.Word(t, 0)
	}
	return node
}

func (b *builder) symbol(value ssa.Value) *tree.Node {
	if b.symbols[value] == nil {
		input := tree.Input{Binding: ir.Binding{Kind: ir.Symbol, Type: arith.Ptr}}
		if value.Kind == ssa.GlobalAddress {
			global := b.program.Globals[value.Bits]
			input.Binding.Name, input.ReadOnly = global.Name, global.ReadOnly
			input.Binding.Data = tableData(global)
		} else {
			input.Binding.Name, input.ReadOnly = b.program.Funcs[value.Bits].Name, true
		}
		b.symbols[value] = b.Input(input)
	}
	return b.symbols[value]
}

// tableData returns the bytes of a constant that is small enough to travel with the kernel.
func tableData(global *ssa.Global) string {
	const maxBytes = 1 << 16
	if !global.ReadOnly || global.External || len(global.Relocations) > 0 || global.Size > maxBytes {
		return ""
	}
	data := make([]byte, global.Size)
	copy(data, global.Data)
	return string(data)
}

func (b *builder) variableOf(f field) variable {
	if _, ok := b.fieldVars[f.place]; !ok {
		b.fieldVars[f.place] = b.vars.declare()
	}
	return b.fieldVars[f.place]
}

func (b *builder) buildInstr(instr *ssa.Instr) {
	b.Pos = instr.Pos
	if len(instr.Results) > 0 {
		if _, gone := b.promoted[instr.Results[0]]; gone {
			return
		}
	}
	switch instr.Kind {
	case ssa.Compute:
		flags := tree.Flags{NoSigned: instr.NoSignedWrap, NoUnsigned: instr.NoUnsignedWrap, Reassociate: instr.FastMath&ssa.Reassociate != 0}
		b.define(instr.Results[0], b.Compute(instr.Operation, flags, b.useAll(instr.Args)...))
	case ssa.Alloca:
		b.define(instr.Results[0], b.buildAlloca(instr))
	case ssa.StackSave:
		// Releasing an empty allocation frees all that follow it.
		b.define(instr.Results[0], b.allocate(b.Word(arith.I64, 0), ""))
	case ssa.StackRestore:
		b.Effect(tree.Action{Stack: tree.Release}, arith.None, b.use(instr.Args[0]))
	case ssa.Load:
		b.buildLoad(instr)
	case ssa.Store:
		b.buildStore(instr)
	case ssa.AtomicRMW:
		b.define(instr.Results[0], b.access(ir.AtomicRMW, instr, instr.Args[1]))
	case ssa.CmpXchg:
		old := b.access(ir.CmpXchg, instr, instr.Args[1])
		b.define(instr.Results[0], old)
		b.define(instr.Results[1], b.Output(old, 1, arith.I1))
	case ssa.Fence:
		b.Effect(tree.Action{Kind: ir.Fence, Contract: instr.Contract}, arith.None)
	case ssa.Vector:
		action := tree.Action{Kind: instr.Shape.Kind, Contract: instr.Contract, Vector: instr.Shape.Vector, Aliasing: instr.Aliasing}
		b.defineOutputs(instr, b.Effect(action, instr.Shape.Lane, b.useAll(instr.Args)...))
	case ssa.Call:
		b.buildCall(instr)
	default:
		b.err = ir.Errorf(instr.Pos, "internal error: instruction kind %d survived flattening", instr.Kind)
	}
}

func (b *builder) buildAlloca(instr *ssa.Instr) *tree.Node {
	size := b.f.Values[instr.Args[0]]
	if size.Kind != ssa.Constant {
		return b.allocate(b.use(instr.Args[0]), instr.Name)
	}
	return b.Input(tree.Input{Binding: ir.Binding{Kind: ir.Local, Type: arith.Ptr, Name: instr.Name, Value: size.Bits}})
}

// allocate has the host take size bytes at this point, and returns their address.
func (b *builder) allocate(size *tree.Node, name string) *tree.Node {
	partition := b.Input(tree.Input{Binding: ir.Binding{Kind: ir.Temporary, Type: arith.Ptr, Name: name}, NoAlias: true})
	return b.Output(b.Effect(tree.Action{Stack: tree.Allocate}, arith.None, size, partition), 0, arith.Ptr)
}

// buildCall appends a call of a function kept apart, or a per-lane access.
func (b *builder) buildCall(instr *ssa.Instr) {
	callee := b.program.Funcs[b.f.Values[instr.Args[0]].Bits]
	action, t := tree.Action{Callee: callee}, arith.None
	if callee.Lanes > 0 {
		lane := callee.LaneAccess()
		action = tree.Action{Kind: lane.ActorKind(), Contract: lane.Contract, Lanes: callee.Lanes}
		t = callee.Values[slices.Concat(lane.Args[1:], lane.Results)[0]].Type
	}
	b.defineOutputs(instr, b.Effect(action, t, b.useAll(instr.Args[1:1+len(callee.Params)])...))
}

func (b *builder) defineOutputs(instr *ssa.Instr, effect *tree.Node) {
	for i, result := range instr.Results {
		b.define(result, b.Output(effect, i, b.f.Values[result].Type))
	}
}

// access appends a memory effect whose type is that of value.
func (b *builder) access(kind ir.Kind, instr *ssa.Instr, value ssa.ValueID) *tree.Node {
	action := tree.Action{Kind: kind, Contract: instr.Contract, MMIO: instr.MMIO, Beat: instr.Beat, Aliasing: instr.Aliasing}
	return b.Effect(action, b.f.Values[value].Type, b.useAll(instr.Args)...)
}

func (b *builder) buildLoad(instr *ssa.Instr) {
	result := instr.Results[0]
	loaded, ok := b.promoted[instr.Args[0]]
	if !ok {
		b.define(result, b.access(ir.Load, instr, result))
		return
	}
	which := b.variableOf(loaded)
	value := b.orZero(b.vars.nodes[which], loaded.typ)
	b.define(result, b.Convert(arith.Bitcast, value, b.f.Values[result].Type))
}

func (b *builder) buildStore(instr *ssa.Instr) {
	stored, ok := b.promoted[instr.Args[0]]
	if !ok {
		b.access(ir.Store, instr, instr.Args[1])
		return
	}
	b.vars.set(b.variableOf(stored), b.Convert(arith.Bitcast, b.use(instr.Args[1]), stored.typ))
}
