package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// planUpdates adds the tasks that bring a rule's head up to date.
func (pl *planner) planUpdates(s *Stratum, rule numberedRule) {
	loss := Remove
	if len(s.Rounds) > 0 {
		loss = Doubt
		pl.planSupport(s, rule)
	}
	removal := func(driver *program.Atom, rows Rows) {
		v := variant{rule: rule.Rule, stratum: s, driver: driver, rows: rows, view: Old, anyDriver: true}
		s.Removal = append(s.Removal, pl.task(rule, loss, pl.branch(ordersOfUpdate, v)))
	}
	insertion := func(driver *program.Atom, rows Rows) {
		v := variant{rule: rule.Rule, stratum: s, driver: driver, rows: rows, view: Current, anyDriver: true}
		s.Insertion = append(s.Insertion, pl.task(rule, Insert, pl.branch(ordersOfUpdate, v)))
	}

	// A removed tuple comes back if what remains still derives it, or else its group's next best.
	removed := rule.Head
	if best := removed.Relation.Best; best != nil {
		removed.Args = withoutColumns(removed.Args, []int{best.Column})
	}
	insertion(&removed, RemovedRows)
	for _, literal := range rule.Body {
		switch literal := literal.(type) {
		case *program.Atom:
			if !s.holds(literal.Relation) {
				removal(literal, RemovedRows)
				insertion(literal, AddedRows)
			}
		case *program.Negation:
			removal(&literal.Atom, AddedRows)
			insertion(&literal.Atom, RemovedRows)
		case *program.Aggregate:
			for _, groups := range pl.planTouchedGroups(s, rule, literal, literal.Body, nil) {
				removal(groups, AllRows)
				insertion(groups, AllRows)
			}
		}
	}
	if recursive := s.recursiveAtoms(rule.Body); len(recursive) > 0 {
		s.RemovalRounds = append(s.RemovalRounds, pl.round(s, rule, recursive, Doubt))
	}
}

// planSupport adds the task that acquits the doubted tuples that a rule still derives. Such a
// derivation must have held before the step too, or losing it would go unnoticed. No view
// shows that of an aggregate, so its rule's tuples are removed and derived again instead.
func (pl *planner) planSupport(s *Stratum, rule numberedRule) {
	if slices.ContainsFunc(rule.Body, isAggregate) {
		return
	}
	v := variant{rule: rule.Rule, stratum: s, driver: &rule.Head, rows: DoubtedRows, view: Kept, supports: true}
	s.Support = append(s.Support, pl.task(rule, Acquit, pl.branch(ordersOfUpdate, v)))
}

// planTouchedGroups adds, for each atom in body, a task that lists the groups of an
// aggregate that the atom's changes may affect. It returns an atom over each list.
// Body belongs to the aggregate or is nested in it, inside the atoms of around.
func (pl *planner) planTouchedGroups(
	s *Stratum, rule numberedRule, aggregate *program.Aggregate, body []program.Literal, around []*program.Atom,
) []*program.Atom {
	around = slices.Concat(around, program.PositiveAtoms(body))
	var lists []*program.Atom
	for _, literal := range body {
		if nested, ok := literal.(*program.Aggregate); ok {
			lists = append(lists, pl.planTouchedGroups(s, rule, aggregate, nested.Body, around)...)
		}
		changed := atomOf(literal)
		if changed == nil {
			continue
		}
		path, reached := pathToGroup(changed, around, aggregate.Group)
		head := pl.addHelper(rule.Head.Relation.Name+"#touched", rule.Rule, reached)
		touch := numberedRule{&program.Rule{Head: *head, Body: path, Variables: rule.Variables}, rule.number}
		pl.makeScratch(head.Relation)
		from := func(rows Rows) *Branch {
			return pl.branch(1, variant{rule: touch.Rule, driver: changed, rows: rows, view: Ever})
		}
		s.Removal = append(s.Removal, pl.task(touch, Replace, from(RemovedRows), from(AddedRows)))
		lists = append(lists, head)
	}
	return lists
}

// pathToGroup picks atoms that lead from start to the variables of a group, and returns
// those of the variables that it reaches.
func pathToGroup(start *program.Atom, atoms []*program.Atom, group []program.Var) (path []program.Literal, reached []program.Var) {
	bound := variablesOf(start.Args)
	isBound := func(v program.Var) bool { return slices.Contains(bound, v) }
	isFree := func(v program.Var) bool { return !isBound(v) }
	for slices.ContainsFunc(group, isFree) {
		next := slices.IndexFunc(atoms, func(atom *program.Atom) bool {
			variables := variablesOf(atom.Args)
			return slices.ContainsFunc(variables, isBound) && slices.ContainsFunc(variables, isFree)
		})
		if next < 0 {
			break
		}
		path = append(path, atoms[next])
		bound = append(bound, variablesOf(atoms[next].Args)...)
	}
	return path, slices.DeleteFunc(slices.Clone(group), isFree)
}

// addHelper adds a relation over some variables of a rule, and returns its atom.
func (pl *planner) addHelper(name string, rule *program.Rule, variables []program.Var) *program.Atom {
	atom := &program.Atom{Relation: pl.addRelation(name, nil)}
	for _, v := range variables {
		column := program.Column{Name: rule.Variables[v].Name, Type: rule.Variables[v].Type}
		atom.Relation.Columns = append(atom.Relation.Columns, column)
		atom.Args = append(atom.Args, v)
	}
	return atom
}

// planRecomputation updates a stratum by removing everything and starting again. It serves
// where the result depends on the rounds, as when a best tuple may rest on a worse one that has gone.
func (pl *planner) planRecomputation(s *Stratum, number int) {
	for _, r := range s.Relations {
		everything := numberedRule{ruleOver(r), number}
		v := variant{rule: everything.Rule, driver: &everything.Head, view: Old}
		s.Removal = append(s.Removal, pl.task(everything, Remove, pl.branch(1, v)))
	}
	s.Insertion = s.Initial
}
