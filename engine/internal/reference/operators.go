package reference

import (
	"math"
	"math/big"
	"strings"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

func (e *evaluator) evaluateAll(b binding, exprs []program.Expr) (program.Tuple, error) {
	values := make(program.Tuple, len(exprs))
	for i, expr := range exprs {
		switch expr := expr.(type) {
		case program.Value:
			values[i] = expr
		case program.Var:
			values[i] = *b.values[expr]
		case *program.Call:
			args, err := e.evaluateAll(b, expr.Args)
			if err != nil {
				return nil, err
			}
			if values[i], err = e.apply(expr, args); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

func (e *evaluator) apply(call *program.Call, args program.Tuple) (program.Value, error) {
	switch call.Op {
	case program.MakeRecord:
		return program.RecordValue(call.Shape, args), nil
	case program.Min:
		return fold(program.FoldMin, args), nil
	case program.Max:
		return fold(program.FoldMax, args), nil
	case program.Concat:
		return program.SymbolValue(args[0].Text + args[1].Text), nil
	case program.Length:
		return program.NumberValue(int64(len(args[0].Text))), nil
	case program.Substring:
		return program.SymbolValue(substring(args[0].Text, args[1].Int(), args[2].Int())), nil
	case program.ToString:
		return program.SymbolValue(args[0].String()), nil
	case program.Parse:
		value, err := program.ParseNumeral(args[0].Text, call.Type)
		if err != nil {
			return program.Value{}, ir.Errorf(call.Pos, "%q is not a number", args[0].Text)
		}
		return value, nil
	case program.Convert:
		return convert(args[0], call.Type), nil
	case program.Reinterpret:
		return reinterpret(args[0], call.Type), nil
	case program.Math:
		return mathematical(call.Function, args), nil
	case program.Ordinal:
		return program.Value{Type: call.Type, Bits: uint64(e.ordinal(args[0]))}, nil
	case program.Differs:
		return truth(call.Type, args[0].Compare(args[1]) != 0), nil
	case program.Contains:
		return truth(call.Type, strings.Contains(args[1].Text, args[0].Text)), nil
	case program.Matches:
		return matches(call, args[0].Text, args[1].Text)
	case program.Negate:
		return arithmetic(program.Subtract, program.Value{Type: call.Type}, args[0]), nil
	case program.BitNot:
		return program.Value{Type: call.Type, Bits: ^args[0].Bits}, nil
	}
	if dividesByZero(call.Op, args[0], args[1]) {
		return program.Value{}, ir.Errorf(call.Pos, "division by zero")
	}
	return arithmetic(call.Op, args[0], args[1]), nil
}

func dividesByZero(op program.Op, a, b program.Value) bool {
	if op == program.Power {
		return a.Type == program.Number && a.Bits == 0 && b.Int() < 0
	}
	return (op == program.Divide || op == program.Remainder) && b.Bits == 0
}

func substring(text string, from, length int64) string {
	if from < 0 || from > int64(len(text)) {
		return ""
	}
	if text = text[from:]; length < 0 || length > int64(len(text)) {
		return text
	}
	return text[:length]
}

func exact(v program.Value) *big.Int {
	if v.Type == program.Number {
		return big.NewInt(v.Int())
	}
	return new(big.Int).SetUint64(v.Bits)
}

func arithmetic(op program.Op, a, b program.Value) program.Value {
	if a.Type == program.Float {
		return program.FloatValue(floatArithmetic(op, a.Float(), b.Float()))
	}
	// Integers are computed exactly, and then wrapped.
	modulus := new(big.Int).Lsh(big.NewInt(1), 64)
	x, y, count := exact(a), exact(b), uint(b.Bits%64)
	switch op {
	case program.Add:
		x.Add(x, y)
	case program.Subtract:
		x.Sub(x, y)
	case program.Multiply:
		x.Mul(x, y)
	case program.Divide:
		x.Quo(x, y)
	case program.Remainder:
		x.Rem(x, y)
	case program.Power:
		if y.Sign() < 0 && x.CmpAbs(big.NewInt(1)) > 0 {
			return program.Value{Type: a.Type}
		}
		x.Exp(x.Mod(x, modulus), y.Abs(y), modulus)
	case program.BitAnd:
		x.And(x, y)
	case program.BitOr:
		x.Or(x, y)
	case program.BitXor:
		x.Xor(x, y)
	case program.ShiftLeft:
		x.Lsh(x, count)
	case program.ShiftRight:
		x.Rsh(x, count)
	case program.ShiftRightUnsigned:
		x.SetUint64(a.Bits >> count)
	}
	return program.Value{Type: a.Type, Bits: x.Mod(x, modulus).Uint64()}
}

func floatArithmetic(op program.Op, a, b float64) float64 {
	switch op {
	case program.Add:
		return a + b
	case program.Subtract:
		return a - b
	case program.Multiply:
		return a * b
	case program.Divide:
		return a / b
	default:
		return math.Pow(a, b)
	}
}
