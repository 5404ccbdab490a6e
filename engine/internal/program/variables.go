package program

import (
	"iter"
	"slices"
)

// VarsOf returns the distinct variables of some expressions, without Any.
func VarsOf(exprs ...Expr) []Var { return appendVars(nil, exprs) }

func appendVars(vars []Var, exprs []Expr) []Var {
	for _, e := range exprs {
		switch e := e.(type) {
		case Var:
			if e != Any && !slices.Contains(vars, e) {
				vars = append(vars, e)
			}
		case *Call:
			vars = appendVars(vars, e.Args)
		}
	}
	return vars
}

// Reads returns the variables that must be bound before l.
func Reads(l Literal) []Var {
	switch l := l.(type) {
	case *Negation:
		return VarsOf(l.Atom.Args...)
	case *Compare:
		return VarsOf(l.Left, l.Right)
	case *Assign:
		return VarsOf(l.Value)
	case *Match:
		return []Var{l.Record}
	case *Range:
		return VarsOf(l.Bounds...)
	case *Aggregate:
		return l.Group
	default:
		return nil
	}
}

// Binds returns the variables that l binds, or tests if they are bound already.
func Binds(l Literal) []Var {
	switch l := l.(type) {
	case *Atom:
		return VarsOf(l.Args...)
	case *Assign:
		return []Var{l.Var}
	case *Range:
		return []Var{l.Var}
	case *Match:
		return VarsOf(l.Fields...)
	case *Aggregate:
		return []Var{l.Result}
	default:
		return nil
	}
}

// MayFail reports whether evaluating l involves a call that can fail.
func MayFail(l Literal) bool {
	switch l := l.(type) {
	case *Compare:
		return exprMayFail(l.Left) || exprMayFail(l.Right)
	case *Assign:
		return exprMayFail(l.Value)
	case *Aggregate:
		return slices.ContainsFunc(l.Body, MayFail)
	default:
		return false
	}
}

func exprMayFail(e Expr) bool {
	call, ok := e.(*Call)
	return ok && (call.CanFail() || slices.ContainsFunc(call.Args, exprMayFail))
}

// Atoms yields every atom in body, negated and aggregated ones too, with the
// literal of body that it is or belongs to.
func Atoms(body []Literal) iter.Seq2[*Atom, Literal] {
	return func(yield func(*Atom, Literal) bool) {
		for _, l := range body {
			if !eachAtom(l, func(a *Atom) bool { return yield(a, l) }) {
				return
			}
		}
	}
}

func eachAtom(l Literal, visit func(*Atom) bool) bool {
	switch l := l.(type) {
	case *Atom:
		return visit(l)
	case *Negation:
		return visit(&l.Atom)
	case *Aggregate:
		for _, inner := range l.Body {
			if !eachAtom(inner, visit) {
				return false
			}
		}
	}
	return true
}

// PositiveAtoms returns the atoms that body itself asserts, in its order.
func PositiveAtoms(body []Literal) []*Atom {
	var atoms []*Atom
	for _, literal := range body {
		if atom, ok := literal.(*Atom); ok {
			atoms = append(atoms, atom)
		}
	}
	return atoms
}
