package check

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// requirement lists literals that mean the same but need different variables
// bound, best first.
type requirement []way

type way struct {
	literal program.Literal
	reads   []program.Var
	mayFail bool
}

func (l *lowering) require(literals ...program.Literal) {
	var r requirement
	for _, literal := range literals {
		r = append(r, way{literal, program.Reads(literal), program.MayFail(literal)})
	}
	l.pending = append(l.pending, r)
}

// scheduler orders the requirements of one body.
type scheduler struct {
	firstLocal program.Var // variables before it are bound from outside
	bound      map[program.Var]bool
	pending    []requirement
	body       []program.Literal
}

// schedule orders the pending body so that every literal finds its inputs bound,
// and checks that results are bound at the end. Atoms come first, and what may
// fail comes as late as it can.
func (l *lowering) schedule(firstLocal program.Var, results []program.Expr) []program.Literal {
	s := scheduler{firstLocal: firstLocal, bound: map[program.Var]bool{}, pending: l.pending}
	s.run(func(way) bool { return true })
	l.reportUnbound(&s, program.VarsOf(results...))
	return s.body
}

// run places all the requirements that it can in allowed ways.
func (s *scheduler) run(allowed func(way) bool) {
	s.sweep(func(w way) bool {
		_, isAtom := w.literal.(*program.Atom)
		return isAtom && allowed(w)
	})
	for progress := true; progress; {
		progress = s.sweep(func(w way) bool { return !w.mayFail && allowed(w) }) || s.placeFirst(allowed)
	}
}

func (s *scheduler) isUnbound(v program.Var) bool { return v >= s.firstLocal && !s.bound[v] }

// sweep places the requirements that are ready in an eligible way, and reports
// whether there were any.
func (s *scheduler) sweep(eligible func(way) bool) bool {
	before := len(s.pending)
	s.pending = slices.DeleteFunc(s.pending, func(r requirement) bool { return s.place(r, eligible) })
	return len(s.pending) < before
}

func (s *scheduler) placeFirst(allowed func(way) bool) bool {
	for i, r := range s.pending {
		if s.place(r, allowed) {
			s.pending = slices.Delete(s.pending, i, i+1)
			return true
		}
	}
	return false
}

func (s *scheduler) place(r requirement, eligible func(way) bool) bool {
	for _, w := range r {
		if !eligible(w) || slices.ContainsFunc(w.reads, s.isUnbound) {
			continue
		}
		for _, v := range program.Binds(w.literal) {
			s.bound[v] = true
		}
		if !isTautology(w.literal) {
			s.body = append(s.body, w.literal)
		}
		return true
	}
	return false
}

// isTautology recognises what is left of x = y once the two are merged.
func isTautology(literal program.Literal) bool {
	assign, ok := literal.(*program.Assign)
	if !ok {
		return false
	}
	source, ok := assign.Value.(program.Var)
	return ok && source == assign.Var
}

// reportUnbound names a variable of the source that stops the schedule, and
// prefers one that nothing pending would bind, as that is the root of the fault.
func (l *lowering) reportUnbound(s *scheduler, results []program.Var) {
	var needed []program.Var
	waiting := map[program.Var]bool{}
	for _, r := range s.pending {
		for _, w := range r {
			l.reportWitness(s, w.literal)
			needed = append(needed, w.reads...)
			for _, v := range program.Binds(w.literal) {
				waiting[v] = true
			}
		}
	}
	needed = append(needed, results...)
	for _, acceptWaiting := range []bool{false, true} {
		for _, v := range needed {
			if source := l.sources[v]; source != nil && source.name != "" && s.isUnbound(v) && waiting[v] == acceptWaiting {
				l.refuse(source.pos, remedyForUnbound(source), "variable %s is unbound", source.name)
			}
		}
	}
	if len(s.pending) > 0 {
		l.fail(l.rule.Pos, "this rule matches a pattern against a value that nothing binds")
	}
}

func remedyForUnbound(v *variable) string {
	const bind = "bind it in a positive atom or by an equality"
	if v.class.settled() == program.Symbol {
		return bind + ", or put a symbol in double quotes"
	}
	return bind
}

func (l *lowering) reportWitness(s *scheduler, literal program.Literal) {
	aggregate, ok := literal.(*program.Aggregate)
	if !ok {
		return
	}
	for _, inner := range aggregate.Body {
		for _, v := range program.Binds(inner) {
			if slices.Contains(aggregate.Group, v) && s.isUnbound(v) {
				l.refuse(aggregate.Pos, "bind it outside too, so that it groups, or give it another name inside",
					"variable %s is bound only inside this aggregate, and only min and max have witnesses", l.rule.Variables[v].Name)
			}
		}
	}
}
