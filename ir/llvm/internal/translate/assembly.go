package translate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// assembly accepts a template that only pauses or restrains the compiler: each
// output keeps the value of the input that is tied to it.
func (t *translator) assembly(instr *syntax.Instr) words.Value {
	code := instr.Operands[0].Detail
	if !onlyPauses(code.Bytes) {
		t.unsupported("write it in C or use a builtin", "inline assembly is not supported")
	}
	// Every constraint but a clobber and a returned output takes an argument.
	constraints := strings.Split(code.Constraints, ",")
	arguments := make([]*syntax.Operand, len(constraints))
	pointees := make([]*syntax.Type, len(constraints))
	tied := map[int]*syntax.Operand{}
	rest := instr.Operands[1:]
	for i, constraint := range constraints {
		if returned(constraint) || strings.HasPrefix(constraint, "~") || len(rest) == 0 {
			continue
		}
		pointees[i] = instr.Detail.Arguments[len(instr.Operands)-1-len(rest)].Element
		arguments[i], rest = &rest[0], rest[1:]
		// Of alternatives such as "*m|0", any one that ties will do.
		for alternative := range strings.SplitSeq(constraint, "|") {
			if output, err := strconv.Atoi(alternative); err == nil {
				tied[output] = arguments[i]
			}
		}
	}
	var results words.Value
	for i, constraint := range constraints {
		switch input := tied[i]; {
		case input == nil && returned(constraint):
			t.unsupported(`use a "+" constraint`, "an output of this inline assembly has no value")
		case input == nil:
		case returned(constraint):
			results = append(results, t.value(input)...)
		case arguments[i] != nil && arguments[i].Type.Kind == syntax.PointerType:
			t.storeTied(t.word(arguments[i]), cmp.Or(pointees[i], input.Type), input)
		}
	}
	if !slices.Equal(t.TypesOf(results), instr.Type.Words) {
		t.refuseTie()
	}
	return results
}

// onlyPauses reports whether a template has nothing but the hints that spin loops give a processor.
func onlyPauses(template string) bool {
	words := strings.FieldsFunc(strings.ToLower(template), func(r rune) bool { return r == ';' || unicode.IsSpace(r) })
	return !slices.ContainsFunc(words, func(word string) bool {
		return !slices.Contains([]string{"pause", "yield", "rep", "nop", "isb"}, word)
	})
}

// storeTied writes an output that is in memory. Like a register, a narrower one keeps the input's low bits.
func (t *translator) storeTied(address ssa.ValueID, output *syntax.Type, input *syntax.Operand) {
	switch {
	case output.Size == input.Type.Size:
		t.store(address, 0, input.Type, t.value(input), ir.Plain{})
	case output.Kind == syntax.IntegerType && output.Bits < input.Type.Bits:
		t.store(address, 0, output, t.Repack(t.value(input), output.Words), ir.Plain{})
	default:
		t.refuseTie()
	}
}

func (t *translator) refuseTie() {
	t.unsupported("give them one type", "an output of this inline assembly is tied to an input of another type")
}

func returned(constraint string) bool {
	return strings.HasPrefix(constraint, "=") && !strings.HasPrefix(constraint, "=*")
}
