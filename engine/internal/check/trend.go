package check

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// trend is the set of ways in which a value may move while the best values of its stratum improve.
type trend uint8

const (
	steady  trend = 0
	falls   trend = 1
	rises   trend = 2
	erratic       = falls | rises
)

func trendOfBest(best *program.Best) trend {
	if best.Fold == program.FoldMin {
		return falls
	}
	return rises
}

func (t trend) moves() bool { return t != steady }

func (t trend) reversed() trend {
	if t == falls || t == rises {
		return t ^ erratic
	}
	return t
}

// ruleTrends follows the values of one rule through its body.
type ruleTrends struct {
	rule  *program.Rule
	bound map[program.Var]trend
	// lacksSign says that a product or a quotient is erratic for want of a known sign.
	lacksSign bool
}

func newRuleTrends(rule *program.Rule) *ruleTrends {
	return &ruleTrends{rule: rule, bound: map[program.Var]trend{}}
}

// survives takes the next literal, and reports whether it goes on holding for better values.
func (r *ruleTrends) survives(literal program.Literal, columns columnTrends) bool {
	switch literal := literal.(type) {
	case *program.Atom:
		holds := true
		for i, arg := range literal.Args {
			column := steady
			if trends := columns[literal.Relation]; trends != nil {
				column = trends[i]
			}
			holds = r.bind(arg, column) && holds
		}
		return holds
	case *program.Assign:
		return r.bind(literal.Var, r.of(literal.Value))
	case *program.Compare:
		low, high := ordered(literal)
		if literal.Op == program.Equal || literal.Op == program.NotEqual {
			return r.of(low)|r.of(high) == steady
		}
		return r.of(low)&rises == 0 && r.of(high)&falls == 0
	default:
		used := slices.Concat(program.Reads(literal), program.Binds(literal))
		return !slices.ContainsFunc(used, func(v program.Var) bool { return !r.bind(v, steady) })
	}
}

// bind reports false if it would test a value that moves for equality.
func (r *ruleTrends) bind(e program.Expr, t trend) bool {
	v, isVariable := e.(program.Var)
	if !isVariable {
		return t == steady
	}
	if earlier, isBound := r.bound[v]; isBound {
		return earlier|t == steady
	}
	if v != program.Any {
		r.bound[v] = t
	}
	return true
}

// ordered returns first the side of an inequality that must be the less.
func ordered(compare *program.Compare) (low, high program.Expr) {
	if compare.Op == program.Greater || compare.Op == program.GreaterEqual {
		return compare.Right, compare.Left
	}
	return compare.Left, compare.Right
}

func (r *ruleTrends) of(e program.Expr) trend {
	switch e := e.(type) {
	case program.Var:
		return r.bound[e]
	case *program.Call:
		return r.ofCall(e)
	default:
		return steady
	}
}

func (r *ruleTrends) ofCall(call *program.Call) trend {
	if len(call.Args) == 0 {
		return steady
	}
	first, rest := r.of(call.Args[0]), steady
	for _, arg := range call.Args[1:] {
		rest |= r.of(arg)
	}
	switch op := call.Op; {
	case first|rest == steady:
		return steady
	case op == program.Add, op == program.Min, op == program.Max, op == program.Convert && call.Type == program.Float:
		return first | rest
	case op == program.Subtract:
		return first | rest.reversed()
	case op == program.Negate, op == program.BitNot:
		return first.reversed()
	case op == program.Multiply:
		return r.scaled(first, call.Args[1]) | r.scaled(rest, call.Args[0])
	case op == program.Divide && rest == steady:
		return r.scaled(first, call.Args[1])
	case (op == program.ShiftLeft || op == program.ShiftRight) && rest == steady:
		return first
	case op == program.Concat && first == steady:
		return rest
	default:
		return erratic
	}
}

func (r *ruleTrends) scaled(t trend, factor program.Expr) trend {
	_, isConstant := factor.(program.Value)
	switch {
	case t == steady, r.isNotNegative(factor):
		return t
	case isConstant:
		return t.reversed()
	default:
		r.lacksSign = true
		return erratic
	}
}

// isNotNegative goes by an expression's type, its constant value or a lower bound in the body.
func (r *ruleTrends) isNotNegative(e program.Expr) bool {
	if value, isConstant := e.(program.Value); isConstant {
		return value.Compare(program.Value{Type: value.Type}) >= 0
	}
	v, isVariable := e.(program.Var)
	bounds := func(literal program.Literal) bool {
		compare, ok := literal.(*program.Compare)
		if !ok || compare.Op == program.NotEqual {
			return false
		}
		low, high := ordered(compare)
		_, lowIsConstant := low.(program.Value)
		bounded, highIsVariable := high.(program.Var)
		return highIsVariable && bounded == v && lowIsConstant && r.isNotNegative(low)
	}
	return r.rule.TypeOf(e) == program.Unsigned || isVariable && slices.ContainsFunc(r.rule.Body, bounds)
}
