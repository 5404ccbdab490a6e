package translate

import (
	"slices"
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// Most of mathFunctions are also intrinsics, under the same name.
var mathFunctions = arith.LibmOps()

var memoryFunctions = map[string]ssa.InstrKind{"memcpy": ssa.MemCopy, "memmove": ssa.MemMove, "memset": ssa.MemSet}

// libraryOperation returns the operation that a C function computes.
func libraryOperation(name string) (arith.Operation, bool) {
	switch name {
	case "abs":
		return arith.Operation{Op: arith.Abs, Type: arith.I32}, true
	case "labs", "llabs":
		return arith.Operation{Op: arith.Abs, Type: arith.I64}, true
	}
	if op, ok := mathFunctions[name]; ok {
		return arith.Operation{Op: op, Type: arith.F64}, true
	}
	op, ok := mathFunctions[strings.TrimSuffix(name, "f")]
	return arith.Operation{Op: op, Type: arith.F32}, ok
}

// expandLibraryCall replaces a call of a C function that SSA has an instruction
// for, provided that the call has the standard types.
func (t *translator) expandLibraryCall(name string, instr *syntax.Instr) (words.Value, bool) {
	arguments := instr.Operands[1:]
	if operation, ok := libraryOperation(name); ok {
		params := slices.Repeat([]arith.Type{operation.Type}, operation.Op.Arity())
		if hasSignature(instr, operation.Type, params...) {
			return t.Apply(operation.Op, t.values(arguments)...), true
		}
	}
	if result, ok := t.expandImpliedCall(name, instr); ok {
		return result, true
	}
	kind, ok := memoryFunctions[name]
	source := arith.Ptr
	if kind == ssa.MemSet {
		source = arith.I32
	}
	if !ok || !hasSignature(instr, arith.Ptr, arith.Ptr, source, arith.I64) {
		return nil, false
	}
	args := slices.Concat(t.values(arguments)...)
	if kind == ssa.MemSet {
		args[1] = t.Convert(arith.Trunc, args[1], arith.I8)
	}
	t.moveMemory(kind, false, args[0], args[1], args[2])
	return t.List(args[0]), true
}

// expandImpliedCall replaces the calls that clang makes of plain arithmetic: of
// pow(2, n), of pow(10, x) and of a complex product or quotient.
func (t *translator) expandImpliedCall(name string, instr *syntax.Instr) (words.Value, bool) {
	args := func() words.Value { return slices.Concat(t.values(instr.Operands[1:])...) }
	float := arith.F64
	if strings.HasSuffix(name, "f") || strings.HasSuffix(name, "sc3") {
		float = arith.F32
	}
	switch name {
	case "ldexp", "ldexpf":
		if hasSignature(instr, float, float, arith.I32) {
			x := args()
			return t.List(t.Scale(x[0], x[1])), true
		}
	case "exp10", "exp10f":
		if hasSignature(instr, float, float) {
			return t.List(t.PowerOfTen(args()[0])), true
		}
	case "__mulsc3", "__muldc3":
		if joinsComplexNumbers(instr, float) {
			parts := args()
			return t.ComplexProduct(parts[:2], parts[2:]), true
		}
	case "__divsc3", "__divdc3":
		if joinsComplexNumbers(instr, float) {
			parts := args()
			return t.ComplexQuotient(parts[:2], parts[2:]), true
		}
	}
	return nil, false
}

func joinsComplexNumbers(call *syntax.Instr, part arith.Type) bool {
	return slices.Equal(call.Type.Words, []arith.Type{part, part}) && hasParams(call, part, part, part, part)
}

func hasSignature(call *syntax.Instr, result arith.Type, params ...arith.Type) bool {
	return isWord(call.Type, result) && hasParams(call, params...)
}

func hasParams(call *syntax.Instr, params ...arith.Type) bool {
	matches := func(argument syntax.Operand, want arith.Type) bool { return isWord(argument.Type, want) }
	return slices.EqualFunc(call.Operands[1:], params, matches)
}

func isWord(of *syntax.Type, want arith.Type) bool {
	return len(of.Words) == 1 && of.Words[0] == want && of.Members() == 0
}
