package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// ruleOver returns a rule without a body whose head has a variable for each column of r.
func ruleOver(r *program.Relation) *program.Rule {
	rule := &program.Rule{Head: program.Atom{Relation: r}}
	for i, column := range r.Columns {
		rule.Head.Args = append(rule.Head.Args, program.Var(i))
		rule.Variables = append(rule.Variables, program.Variable{Name: column.Name, Type: column.Type})
	}
	return rule
}

// bestRules holds the parts of the rules that find the best tuple of each group.
type bestRules struct {
	tuple  *program.Atom // over the relation that offers the tuples
	groups *program.Atom
	// best binds one variable beyond the tuple's.
	best      *program.Aggregate
	variables []program.Variable
}

func (pl *planner) newBestRules(r, offers *program.Relation) bestRules {
	over := ruleOver(offers)
	column := r.Best.Column
	group := slices.Delete(variablesOf(over.Head.Args), column, column+1)
	result, local := program.Var(len(r.Columns)), program.Var(len(r.Columns)+1)
	member := &program.Atom{Relation: offers, Args: slices.Clone(over.Head.Args)}
	member.Args[column] = local
	return bestRules{
		tuple:     &over.Head,
		groups:    pl.addHelper(r.Name+"#groups", over, group),
		best:      &program.Aggregate{Result: result, Fold: r.Best.Fold, Value: local, Group: group, Body: []program.Literal{member}},
		variables: append(over.Variables, over.Variables[column], over.Variables[column]),
	}
}

func (b bestRules) rule(number int, head *program.Atom, body ...program.Literal) numberedRule {
	return numberedRule{&program.Rule{Head: *head, Body: body, Variables: b.variables}, number}
}

// planBestOnce plans a relation that keeps its best tuples and is not recursive, as an
// ordinary aggregate over all that its rules derive.
func (pl *planner) planBestOnce(r *program.Relation, rules []numberedRule) {
	offers := pl.addRelation(r.Name+"#offers", r.Columns)
	for i, rule := range rules {
		redirected := *rule.Rule
		redirected.Head.Relation = offers
		rules[i].Rule = &redirected
	}
	pl.planTraceable([]*program.Relation{offers}, rules, false)

	b, number := pl.newBestRules(r, offers), rules[0].number
	pl.planStratum([]*program.Relation{b.groups.Relation}, []numberedRule{b.rule(number, b.groups, b.tuple)})

	// The same relation, but with nothing to prune.
	plain := *r
	plain.Best = nil
	head := &program.Atom{Relation: &plain, Args: slices.Clone(b.tuple.Args)}
	head.Args[r.Best.Column] = b.best.Result
	pl.planStratum([]*program.Relation{&plain}, []numberedRule{b.rule(number, head, b.groups, b.best)})
}

// pruning returns the tasks that remove all but the best tuple of each group that the
// last round has added to.
func (pl *planner) pruning(r *program.Relation, number int) []*Task {
	b := pl.newBestRules(r, r)
	pl.makeScratch(b.groups.Relation)
	list := b.rule(number, b.groups)
	worse := &program.Compare{Op: program.NotEqual, Left: program.Var(r.Best.Column), Right: b.best.Result}
	remove := b.rule(number, b.tuple, b.best, b.tuple, worse)
	return []*Task{
		pl.task(list, Replace, pl.branch(1, variant{rule: list.Rule, driver: b.tuple, rows: JustAddedRows})),
		pl.task(remove, Prune, pl.branch(1, variant{rule: remove.Rule, driver: b.groups, anyDriver: true, aggregatesFirst: true})),
	}
}
