package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// planTraceable plans a stratum so that updates can trace each tuple back to its derivations.
// A head such as r(x * x) gives no key into the body, so its rule goes through a helper
// relation that also holds what the head is computed from.
func (pl *planner) planTraceable(relations []*program.Relation, rules []numberedRule, recursive bool) {
	if !pl.Incremental {
		pl.planStratum(relations, rules)
		return
	}
	relations = slices.Clone(relations)
	var planned []numberedRule
	for _, rule := range rules {
		origins := hiddenOrigins(rule.Rule)
		if len(origins) == 0 {
			planned = append(planned, rule)
			continue
		}
		helper := pl.addHelper(rule.Head.Relation.Name+"#origins", rule.Rule, distinct(origins, variablesOf(rule.Head.Args)))
		computes := numberedRule{&program.Rule{Head: *helper, Body: rule.Body, Variables: rule.Variables, Orders: rule.Orders}, rule.number}
		projects := numberedRule{&program.Rule{Head: rule.Head, Body: []program.Literal{helper}, Variables: rule.Variables}, rule.number}
		planned = append(planned, projects)
		if recursive {
			relations, planned = append(relations, helper.Relation), append(planned, computes)
		} else {
			pl.planStratum([]*program.Relation{helper.Relation}, []numberedRule{computes})
		}
	}
	pl.planStratum(relations, planned)
}

// hiddenOrigins returns the variables of a rule's atoms that its other literals compute with,
// if the head has variables and none of them leads back to an atom.
func hiddenOrigins(rule *program.Rule) []program.Var {
	var stored, read []program.Var
	known := variablesOf(rule.Head.Args)
	isUnknown := func(v program.Var) bool { return !slices.Contains(known, v) }
	canInvert := !slices.ContainsFunc(rule.Body, program.MayFail)
	for _, literal := range slices.Backward(rule.Body) {
		if atom, ok := literal.(*program.Atom); ok {
			stored = append(stored, variablesOf(atom.Args)...)
		} else if len(program.Binds(literal)) > 0 {
			read = append(read, program.Reads(literal)...)
		}
		if assign, ok := literal.(*program.Assign); ok && canInvert {
			for _, inverse := range inverses(assign) {
				if !slices.ContainsFunc(program.Reads(inverse), isUnknown) {
					known = append(known, program.Binds(inverse)...)
				}
			}
		}
	}
	isStored := func(v program.Var) bool { return slices.Contains(stored, v) }
	if len(known) == 0 || slices.ContainsFunc(known, isStored) {
		return nil
	}
	return slices.DeleteFunc(read, func(v program.Var) bool { return !isStored(v) })
}

func distinct(lists ...[]program.Var) []program.Var {
	variables := slices.Concat(lists...)
	slices.Sort(variables)
	return slices.Compact(variables)
}
