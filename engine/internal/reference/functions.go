package reference

import (
	"math"
	"math/big"
	"regexp"
	"slices"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

func truth(t program.Type, holds bool) program.Value {
	if holds {
		return program.Value{Type: t, Bits: 1}
	}
	return program.Value{Type: t}
}

func convert(v program.Value, to program.Type) program.Value {
	switch {
	case to == program.Float:
		f, _ := exact(v).Float64()
		return program.FloatValue(f)
	case v.Type != program.Float:
		return program.Value{Type: to, Bits: v.Bits}
	case math.IsNaN(v.Float()):
		return program.Value{Type: to}
	case to == program.Number:
		n, _ := big.NewFloat(v.Float()).Int64()
		return program.NumberValue(n)
	default:
		n, _ := big.NewFloat(v.Float()).Uint64()
		return program.UnsignedValue(n)
	}
}

func reinterpret(v program.Value, to program.Type) program.Value {
	if to == program.Float {
		return program.FloatValue(v.Float())
	}
	return program.Value{Type: to, Bits: v.Bits}
}

// mathematical may differ from C's library in the last place, unless the function is exact.
func mathematical(f program.Function, args program.Tuple) program.Value {
	if f.Arity() == 2 {
		binary := map[program.Function]func(x, y float64) float64{"atan2": math.Atan2, "hypot": math.Hypot}
		return program.FloatValue(binary[f](args[0].Float(), args[1].Float()))
	}
	return program.FloatValue(map[program.Function]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp, "exp2": math.Exp2, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"erf": math.Erf, "erfc": math.Erfc, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc,
	}[f](args[0].Float()))
}

// ordinal knows the program's own symbols, but not the order in which its facts come.
func (e *evaluator) ordinal(v program.Value) int64 {
	written := slices.DeleteFunc(slices.Clone(e.symbols), func(s string) bool { return s == "" })
	if at := slices.Index(written, v.Text); at >= 0 {
		return int64(at)
	}
	return v.Digest()
}

func matches(call *program.Call, pattern, text string) (program.Value, error) {
	compiled, err := regexp.Compile(program.Latin1(pattern))
	if err != nil {
		return program.Value{}, ir.Errorf(call.Pos, "cannot use the pattern: %w", err)
	}
	compiled.Longest()
	whole := program.Latin1(text)
	return truth(call.Type, slices.Equal(compiled.FindStringIndex(whole), []int{0, len(whole)})), nil
}

func sequence(bounds program.Tuple) (values program.Tuple) {
	from, to, zero := bounds[0], bounds[1], program.Value{Type: bounds[0].Type}
	op, step := program.Add, convert(program.NumberValue(1), from.Type)
	direction := to.Compare(from)
	switch {
	case len(bounds) == 3:
		step, direction = bounds[2], bounds[2].Compare(zero)
	case direction < 0:
		op = program.Subtract
	}
	if direction == 0 && from.Compare(to) != 0 {
		return program.Tuple{from}
	}
	for value := from; direction != 0 && to.Compare(value) == direction; {
		values = append(values, value)
		next := arithmetic(op, value, step)
		if next.Compare(value) != direction {
			break
		}
		value = next
	}
	return values
}
