package reference

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// run evaluates a stratum, one round after another.
func (e *evaluator) run(s *program.Stratum) error {
	e.taken = map[*program.Rule]*table{}
	for {
		fresh, err := e.round(s)
		if err != nil {
			return err
		}
		if err := e.subsume(s, fresh); err != nil {
			return err
		}
		isFull := func(r *program.Relation) bool { return r.Limit > 0 && e.tables[r.ID].Len() >= r.Limit }
		if len(fresh) == 0 || !s.Recursive || slices.ContainsFunc(s.Relations, isFull) {
			return nil
		}
	}
}

// round applies every rule to the state at its start, and returns the new tuples of each relation that has any.
func (e *evaluator) round(s *program.Stratum) (fresh map[*program.Relation]*table, err error) {
	derived := Database{}
	for _, rule := range s.Rules {
		var heads []program.Tuple
		err := e.eachMatch(rule, func(b binding) { heads = append(heads, e.argumentsOf(&rule.Head, b)) })
		if err != nil {
			return nil, err
		}
		if rule.Selection != nil {
			heads = e.selectFrom(rule, heads)
		}
		derived[rule.Head.Relation] = append(derived[rule.Head.Relation], heads...)
	}
	fresh = map[*program.Relation]*table{}
	for r, tuples := range derived {
		for _, tuple := range tuples {
			if !e.insert(r, tuple) {
				continue
			}
			if fresh[r] == nil {
				fresh[r] = newTable()
			}
			fresh[r].ReplaceOrInsert(tuple)
		}
	}
	return fresh, nil
}

func (e *evaluator) eachMatch(rule *program.Rule, visit func(binding)) error {
	e.rule = rule
	return e.solve(rule.Body, binding{values: make([]*program.Value, len(rule.Variables))}, func(b binding) error {
		if b.failure == nil {
			visit(b)
		}
		return b.failure
	})
}

func (e *evaluator) argumentsOf(atom *program.Atom, b binding) program.Tuple {
	tuple, _ := e.evaluateAll(b, atom.Args) // they hold no calls
	return tuple
}

// selectFrom returns the offers that a selection takes in this round.
func (e *evaluator) selectFrom(rule *program.Rule, offers []program.Tuple) (taken []program.Tuple) {
	if e.taken[rule] == nil {
		e.taken[rule] = newTable()
	}
	slices.SortFunc(offers, program.Tuple.Compare)
	for _, offer := range offers {
		if e.taken[rule].Has(offer) || e.hasRival(rule, offer) {
			continue
		}
		e.taken[rule].ReplaceOrInsert(offer)
		tuple := slices.Clone(offer)
		for i := len(tuple) - rule.Selection.Numbers; i < len(tuple); i++ {
			tuple[i] = program.NumberValue(e.counter)
			e.counter++
		}
		taken = append(taken, tuple)
	}
	return taken
}

func (e *evaluator) hasRival(rule *program.Rule, offer program.Tuple) (found bool) {
	e.taken[rule].Ascend(func(other program.Tuple) bool {
		found = slices.ContainsFunc(rule.Selection.Domains, func(columns []int) bool {
			return !slices.ContainsFunc(columns, func(c int) bool { return offer[c].Compare(other[c]) != 0 })
		})
		return !found
	})
	return found
}

// subsume removes the fresh tuples that any other dominates, and then those that a fresh one does.
func (e *evaluator) subsume(s *program.Stratum, fresh map[*program.Relation]*table) error {
	for side := range 2 {
		dominated := Database{}
		for _, rule := range s.Subsumptions {
			r := rule.Head.Relation
			err := e.eachMatch(rule, func(b binding) {
				if fresh[r] != nil && fresh[r].Has(e.argumentsOf(rule.Body[side].(*program.Atom), b)) {
					dominated[r] = append(dominated[r], e.argumentsOf(&rule.Head, b))
				}
			})
			if err != nil {
				return err
			}
		}
		for r, tuples := range dominated {
			for _, tuple := range tuples {
				e.tables[r.ID].Delete(tuple)
				fresh[r].Delete(tuple)
			}
			if fresh[r].Len() == 0 {
				delete(fresh, r)
			}
		}
	}
	return nil
}
