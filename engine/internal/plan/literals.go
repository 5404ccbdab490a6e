package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// atomOf returns the atom that a literal asserts or negates, or nil.
func atomOf(literal program.Literal) *program.Atom {
	switch literal := literal.(type) {
	case *program.Atom:
		return literal
	case *program.Negation:
		return &literal.Atom
	default:
		return nil
	}
}

// variablesOf lists each occurrence of a variable among an atom's arguments.
func variablesOf(args []program.Expr) []program.Var {
	var variables []program.Var
	for _, arg := range args {
		if v, ok := arg.(program.Var); ok && v != program.Any {
			variables = append(variables, v)
		}
	}
	return variables
}

func isCall(e program.Expr) bool {
	_, ok := e.(*program.Call)
	return ok
}

func isAggregate(literal program.Literal) bool {
	_, ok := literal.(*program.Aggregate)
	return ok
}

func isConstant(e program.Expr) bool {
	_, ok := e.(program.Value)
	return ok
}

// inverses returns literals that mean the same as assign but read its variable, so
// that a join can run backwards through a record or an offset.
func inverses(assign *program.Assign) []program.Literal {
	if source, ok := assign.Value.(program.Var); ok {
		return []program.Literal{&program.Assign{Var: source, Value: assign.Var}}
	}
	call, ok := assign.Value.(*program.Call)
	switch {
	case !ok || slices.ContainsFunc(call.Args, isCall):
		return nil
	case call.Op == program.MakeRecord:
		return []program.Literal{&program.Match{Record: assign.Var, Shape: call.Shape, Fields: call.Args}}
	case call.Type == program.Float || (call.Op != program.Add && call.Op != program.Subtract):
		return nil
	}
	var solved []program.Literal
	solve := func(unknown program.Expr, op program.Op, left, right program.Expr) {
		if v, ok := unknown.(program.Var); ok {
			value := &program.Call{Op: op, Type: call.Type, Args: []program.Expr{left, right}}
			solved = append(solved, &program.Assign{Var: v, Value: value})
		}
	}
	a, b := call.Args[0], call.Args[1]
	if call.Op == program.Add {
		solve(a, program.Subtract, assign.Var, b)
		solve(b, program.Subtract, assign.Var, a)
	} else {
		solve(a, program.Add, assign.Var, b)
		solve(b, program.Subtract, a, assign.Var)
	}
	return solved
}
