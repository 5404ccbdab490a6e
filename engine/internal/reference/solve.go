package reference

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// binding gives values to some variables. After a call has failed, those that
// depend on it stay nil.
type binding struct {
	values  []*program.Value
	failure error
}

func (b binding) failed(err error) binding { return binding{b.values, err} }

// unify extends b so that patterns equal tuple, if it can.
func (b binding) unify(patterns []program.Expr, tuple program.Tuple) (binding, bool) {
	b.values = slices.Clone(b.values)
	for i, pattern := range patterns {
		v, isVariable := pattern.(program.Var)
		switch {
		case !isVariable:
			if pattern.(program.Value).Compare(tuple[i]) != 0 {
				return b, false
			}
		case v == program.Any:
		case b.values[v] == nil:
			b.values[v] = &tuple[i]
		case b.values[v].Compare(tuple[i]) != 0:
			return b, false
		}
	}
	return b, true
}

// solve calls found for each extension of b that satisfies body.
func (e *evaluator) solve(body []program.Literal, b binding, found func(binding) error) error {
	if len(body) == 0 {
		return found(b)
	}
	if err := e.ctx.Err(); err != nil {
		return err
	}
	extensions, err := e.extend(body[0], b)
	if err != nil {
		return err
	}
	for _, extended := range extensions {
		if err := e.solve(body[1:], extended, found); err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluator) extend(literal program.Literal, b binding) ([]binding, error) {
	if slices.ContainsFunc(program.Reads(literal), func(v program.Var) bool { return b.values[v] == nil }) {
		return []binding{b}, nil
	}
	switch l := literal.(type) {
	case *program.Atom:
		return e.matches(l, b), nil
	case *program.Negation:
		return only(b, len(e.matches(&l.Atom, b)) == 0), nil
	case *program.Compare:
		sides, err := e.evaluateAll(b, []program.Expr{l.Left, l.Right})
		if err != nil {
			return []binding{b.failed(err)}, nil
		}
		return only(b, holds(l.Op, sides[0].Compare(sides[1]))), nil
	case *program.Assign:
		value, err := e.evaluateAll(b, []program.Expr{l.Value})
		if err != nil {
			return []binding{b.failed(err)}, nil
		}
		return only(b.unify([]program.Expr{l.Var}, value)), nil
	case *program.Match:
		if record := b.values[l.Record]; record.Shape == l.Shape {
			return only(b.unify(l.Fields, record.Fields)), nil
		}
		return nil, nil
	case *program.Range:
		var extensions []binding
		bounds, _ := e.evaluateAll(b, l.Bounds)
		for _, value := range sequence(bounds) {
			extensions = append(extensions, only(b.unify([]program.Expr{l.Var}, program.Tuple{value}))...)
		}
		return extensions, nil
	default:
		return e.aggregate(l.(*program.Aggregate), b)
	}
}

func only(b binding, ok bool) []binding {
	if ok {
		return []binding{b}
	}
	return nil
}

func (e *evaluator) matches(atom *program.Atom, b binding) []binding {
	known := slices.IndexFunc(atom.Args, func(arg program.Expr) bool {
		v, isVariable := arg.(program.Var)
		return isVariable && (v == program.Any || b.values[v] == nil)
	})
	if known < 0 {
		known = len(atom.Args)
	}
	prefix, _ := e.evaluateAll(b, atom.Args[:known])
	var result []binding
	for _, tuple := range e.startingWith(atom.Relation, prefix) {
		result = append(result, only(b.unify(atom.Args, tuple))...)
	}
	return result
}

func (e *evaluator) aggregate(a *program.Aggregate, b binding) ([]binding, error) {
	var contributions program.Tuple
	var failure error
	err := e.solve(a.Body, binding{values: b.values}, func(inner binding) error {
		if inner.failure != nil {
			failure = inner.failure
			return nil
		}
		value, _ := e.evaluateAll(inner, []program.Expr{a.Value})
		contributions = append(contributions, value...)
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case failure != nil:
		return []binding{b.failed(failure)}, nil
	case len(contributions) > 0:
		return only(b.unify([]program.Expr{a.Result}, program.Tuple{fold(a.Fold, contributions)})), nil
	case a.Fold == program.FoldSum:
		return only(b.unify([]program.Expr{a.Result}, program.Tuple{{Type: e.rule.TypeOf(a.Result)}})), nil
	default:
		return nil, nil
	}
}

func fold(f program.Fold, values program.Tuple) program.Value {
	slices.SortFunc(values, program.Value.Compare)
	switch f {
	case program.FoldMin:
		return values[0]
	case program.FoldMax:
		return values[len(values)-1]
	}
	total := values[0]
	for _, value := range values[1:] {
		total = arithmetic(program.Add, total, value)
	}
	return total
}

func holds(op program.Comparison, order int) bool {
	return [...]bool{
		program.Equal: order == 0, program.NotEqual: order != 0,
		program.Less: order < 0, program.LessEqual: order <= 0,
		program.Greater: order > 0, program.GreaterEqual: order >= 0,
	}[op]
}
