package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// subsumption returns the tasks that remove the last round's tuples that any other dominates, and then the tuples
// that the survivors dominate. Each pass finds all its tuples before it removes any, so order cannot matter.
func (pl *planner) subsumption(s *Stratum, rules []numberedRule) []*Task {
	var tasks []*Task
	dominated := map[*program.Relation]*program.Relation{}
	for side := range 2 {
		var removals []*Task
		for _, rule := range rules {
			r, effect := rule.Head.Relation, Append
			if dominated[r] == nil {
				dominated[r] = pl.addScratch(r.Name+"#dominated", r.Columns)
			}
			if !slices.ContainsFunc(removals, func(task *Task) bool { return task.Head == r }) {
				remove := numberedRule{ruleOver(r), rule.number}
				driver := &program.Atom{Relation: dominated[r], Args: remove.Head.Args}
				effect, removals = Replace, append(removals, pl.task(remove, Prune, pl.branch(1, variant{rule: remove.Rule, driver: driver})))
			}
			finding := *rule.Rule
			finding.Head.Relation = dominated[r]
			v := variant{rule: &finding, stratum: s, driver: rule.Body[side].(*program.Atom), rows: JustAddedRows}
			tasks = append(tasks, pl.task(numberedRule{&finding, rule.number}, effect, pl.branch(ordersOfRound, v)))
		}
		tasks = append(tasks, removals...)
	}
	return tasks
}

// selection returns the task for a rule that picks among its offers or numbers them. The coordinator does that alone.
func (pl *planner) selection(s *Stratum, rule numberedRule) *Task {
	branch := &Branch{Trigger: rule.Body[0].(*program.Atom).Relation}
	if s.holds(branch.Trigger) {
		branch.Rows = JustAddedRows
	}
	task := pl.task(rule, Select, branch)
	for _, columns := range rule.Selection.Domains {
		task.Domains = append(task.Domains, Domain{pl.addScratch(rule.Head.Relation.Name+"#taken", make([]program.Column, len(columns))), columns})
	}
	s.Counts = s.Counts || rule.Selection.Numbers > 0
	return task
}
