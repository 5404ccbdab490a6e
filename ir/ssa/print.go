package ssa

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

var instrNames = [...]string{
	Compute: "compute", Load: "load", Store: "store", AtomicRMW: "atomic_rmw", CmpXchg: "cmpxchg",
	Fence: "fence", Alloca: "alloca", StackSave: "stack_save", StackRestore: "stack_restore",
	MemCopy: "memcopy", MemMove: "memmove", MemSet: "memset", Call: "call", Vector: "vector",
}

var exitNames = [...]string{Jump: "jump", Branch: "branch", Switch: "switch", Return: "return", Trap: "trap"}

func (k InstrKind) String() string {
	if int(k) >= len(instrNames) {
		return "invalid"
	}
	return instrNames[k]
}

func (k ExitKind) String() string {
	if int(k) >= len(exitNames) {
		return "invalid"
	}
	return exitNames[k]
}

// String lists f for people to read; the form may change. Addresses appear as
// global3 and func2, by their index in the program.
func (f *Func) String() string {
	var text strings.Builder
	params := make([]string, len(f.Params))
	for i, param := range f.Params {
		params[i] = f.formatDefinition(param.Value)
		if param.NoAlias {
			params[i] += " noalias"
		}
	}
	fmt.Fprintf(&text, "func %s(%s)", f.Name, strings.Join(params, ", "))
	for _, result := range f.Results {
		fmt.Fprintf(&text, " %s", result)
	}
	text.WriteString("\n")
	for id, block := range f.Blocks {
		fmt.Fprintf(&text, "b%d%s:\n", id, parenthesised(join(block.Params, f.formatDefinition)))
		for i := range block.Instrs {
			fmt.Fprintf(&text, "  %s\n", f.formatInstr(&block.Instrs[i]))
		}
		fmt.Fprintf(&text, "  %s\n", f.formatExit(&block.Exit))
	}
	return text.String()
}

func join(ids []ValueID, format func(ValueID) string) string {
	parts := make([]string, len(ids))
	for i, id := range ids {
		parts[i] = format(id)
	}
	return strings.Join(parts, ", ")
}

func parenthesised(list string) string {
	if list == "" {
		return ""
	}
	return "(" + list + ")"
}

// spaced joins the parts that are not empty.
func spaced(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

func (f *Func) formatDefinition(id ValueID) string {
	return fmt.Sprintf("v%d %s", id, f.Values[id].Type)
}

func (f *Func) formatValue(id ValueID) string {
	switch v := f.Values[id]; {
	case v.Kind == Local:
		return fmt.Sprintf("v%d", id)
	case v.Kind == GlobalAddress:
		return fmt.Sprintf("global%d", v.Bits)
	case v.Kind == FuncAddress:
		return fmt.Sprintf("func%d", v.Bits)
	case v.Type.IsFloat():
		return fmt.Sprint(v.Type.Float(v.Bits))
	case v.Type == arith.I1:
		return fmt.Sprint(v.Bits != 0)
	default:
		return fmt.Sprint(v.Type.Signed(v.Bits))
	}
}

func (f *Func) formatInstr(instr *Instr) string {
	name := instr.Kind.String()
	if instr.Kind == Compute {
		name = instr.Operation.Op.String()
	}
	if instr.Shape != nil {
		name = spaced(instr.Shape.Kind.String(), name, instr.Shape.String())
	}
	return spaced(
		join(instr.Results, f.formatDefinition), when(len(instr.Results) > 0, "="), name,
		when(instr.NoSignedWrap, "nsw"), when(instr.NoUnsignedWrap, "nuw"), when(instr.InBounds, "inbounds"),
		instr.FastMath.String(), formatContract(instr.Contract), when(instr.MMIO, "mmio"), join(instr.Args, f.formatValue),
	)
}

func formatContract(contract ir.Contract) string {
	switch c := contract.(type) {
	case ir.Plain:
		return when(c.Volatile, "volatile")
	case ir.Atomic:
		return spaced(when(c.Volatile, "volatile"), c.Ordering.String())
	case ir.RMW:
		return spaced(c.Kind.String(), formatContract(c.Access))
	case ir.CompareExchange:
		return spaced(when(c.Weak, "weak"), when(c.Volatile, "volatile"), c.Success.String(), c.Failure.String())
	case ir.FenceContract:
		return c.Ordering.String()
	default:
		return ""
	}
}

func (f *Func) formatEdge(edge Edge) string {
	return fmt.Sprintf("b%d%s", edge.To, parenthesised(join(edge.Args, f.formatValue)))
}

func (f *Func) formatExit(exit *Exit) string {
	edges := make([]string, len(exit.Edges))
	for i, edge := range exit.Edges {
		edges[i] = f.formatEdge(edge)
		if i < len(exit.Cases) {
			edges[i] = fmt.Sprintf("%d: %s", exit.Cases[i], edges[i])
		}
	}
	return spaced(
		exit.Kind.String(), join(exit.Args, f.formatValue), strings.Join(edges, ", "),
		when(exit.Unsupported, "unsupported"), when(exit.Kind == Trap, fmt.Sprintf("%q", exit.Reason)),
	)
}
