package translate

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

func (t *translator) call(instr *syntax.Instr) words.Value {
	callee := &instr.Operands[0]
	if callee.Kind == syntax.Assembly {
		return t.assembly(instr)
	}
	e := t.entity.unit.entityIn(callee)
	if e != nil && (!e.Defined || e.unit.isLibrary) {
		if reason, ok := t.fatalCall(e.Name); ok {
			t.trap(reason)
		}
	}
	if e != nil && e.Kind == syntax.Function && !e.Defined {
		if name, ok := strings.CutPrefix(e.Name, "llvm."); ok {
			return t.intrinsic(name, instr)
		}
		if e.Name == lanesIntrinsic {
			t.perLane(instr)
			return nil
		}
		if result, ok := t.expandLibraryCall(e.Name, instr); ok {
			return result
		}
		if lacksPrototype(e.Symbol) && e.address.Kind == ssa.Local {
			// The first call is the best evidence of the parameters.
			t.linker.addFunction(e, signatureOf(instr), t.Pos)
		}
	}
	target := t.word(callee)
	if value := t.Func.Values[target]; value.Kind == ssa.FuncAddress {
		return t.callDirectly(instr, target, t.linker.program.Funcs[value.Bits])
	}
	fixed := len(instr.Subject.Fields)
	args := slices.Concat(t.values(instr.Operands[1 : 1+fixed])...)
	if instr.Subject.Variadic {
		args = append(args, t.packVariadic(instr, fixed))
		if len(instr.Operands) == 1+fixed && instr.Flags&syntax.ForwardsVariadic == 0 {
			t.linker.bareCalls = append(t.linker.bareCalls, bareCall{t.Func, slices.Concat(words.Value{target}, args)})
		}
	}
	return t.emitCall(target, args, t.wordsOf(instr.Type))
}

// signatureOf returns the type of a function that takes just the arguments of a call.
func signatureOf(call *syntax.Instr) *syntax.Type {
	signature := &syntax.Type{Element: call.Type}
	for _, argument := range call.Operands[1:] {
		signature.Fields = append(signature.Fields, argument.Type)
	}
	return signature
}

func (t *translator) emitCall(target ssa.ValueID, args words.Value, results []arith.Type) words.Value {
	operands := t.Words(1 + len(args))
	operands[0] = target
	copy(operands[1:], args)
	return t.Emit(ssa.Instr{Kind: ssa.Call, Args: operands}, results...)
}

// callDirectly passes what the callee takes, which a call through a declaration
// without a prototype does not show. As on a real machine, the callee ignores
// surplus arguments and the caller ignores a surplus result.
func (t *translator) callDirectly(instr *syntax.Instr, target ssa.ValueID, callee *ssa.Func) words.Value {
	params := make([]arith.Type, len(callee.Params)-int(arith.Bool(callee.Variadic)))
	for i := range params {
		params[i] = callee.Values[callee.Params[i].Value].Type
	}
	args := t.Words(len(params))[:0]
	passed := 0
	for arguments := instr.Operands[1:]; len(args) < len(params) && passed < len(arguments); passed++ {
		args = append(args, t.value(&arguments[passed])...)
	}
	if !passable(t.TypesOf(args), params) {
		t.refuseCall(callee, "passes %v, but it takes %v", t.TypesOf(args), params)
	}
	wanted := t.wordsOf(instr.Type)
	if len(wanted) > 0 && len(callee.Results) > 0 && !passable(callee.Results, wanted) {
		t.refuseCall(callee, "expects %v, but it returns %v", wanted, callee.Results)
	}
	args = t.Repack(args, params)
	if callee.Variadic {
		args = append(args, t.packVariadic(instr, passed))
	}
	results := t.emitCall(target, args, callee.Results)
	if len(results) == 0 {
		return t.Zero(wanted)
	}
	return t.Repack(results, wanted)
}

func (t *translator) refuseCall(callee *ssa.Func, format string, atCall, atCallee []arith.Type) {
	t.unsupported("make its declarations agree", "this call of %s "+format, symbol.Readable(callee.Name), atCall, atCallee)
}

// passable reports whether words of two lists of types travel alike in a call.
func passable(from, to []arith.Type) bool {
	return slices.EqualFunc(from, to, func(a, b arith.Type) bool {
		return a.Bits() == b.Bits() && a.IsFloat() == b.IsFloat()
	})
}
