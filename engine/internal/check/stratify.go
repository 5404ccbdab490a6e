package check

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/weft/weft/engine/internal/program"
)

// stratify groups the derived relations into strongly connected components.
func (c *checker) stratify() {
	strata := c.components()
	for _, rule := range c.rules {
		s := strata[rule.Head.Relation]
		if rule.Subsumes {
			s.Subsumptions = append(s.Subsumptions, rule)
		} else {
			s.Rules = append(s.Rules, rule)
		}
		for atom, literal := range program.Atoms(rule.Body) {
			if strata[atom.Relation] == s {
				s.Recursive = s.Recursive || !rule.Subsumes
				c.checkRecursion(rule, atom, literal)
			}
		}
	}
	// The order of the rules decides that of the strata, so that it is the same
	// on every run.
	placed := map[*program.Stratum]bool{nil: true}
	var place func(s *program.Stratum)
	place = func(s *program.Stratum) {
		if placed[s] {
			return
		}
		placed[s] = true
		for _, rule := range slices.Concat(s.Rules, s.Subsumptions) {
			for atom := range program.Atoms(rule.Body) {
				place(strata[atom.Relation])
			}
		}
		c.result.Strata = append(c.result.Strata, s)
	}
	for _, rule := range c.rules {
		place(strata[rule.Head.Relation])
	}
}

// components gives each derived relation a stratum without rules.
func (c *checker) components() map[*program.Relation]*program.Stratum {
	uses := simple.NewDirectedGraph()
	for _, rule := range c.rules {
		if head := simple.Node(rule.Head.Relation.ID); uses.Node(head.ID()) == nil {
			uses.AddNode(head)
		}
	}
	for _, rule := range c.rules {
		for atom := range program.Atoms(rule.Body) {
			if used := uses.Node(int64(atom.Relation.ID)); used != nil && atom.Relation != rule.Head.Relation {
				uses.SetEdge(simple.Edge{F: simple.Node(rule.Head.Relation.ID), T: used})
			}
		}
	}
	strata := map[*program.Relation]*program.Stratum{}
	for _, component := range topo.TarjanSCC(uses) {
		slices.SortFunc(component, func(a, b graph.Node) int { return cmp.Compare(a.ID(), b.ID()) })
		s := &program.Stratum{}
		for _, member := range component {
			r := c.result.Relations[member.ID()]
			s.Relations, strata[r] = append(s.Relations, r), s
		}
	}
	return strata
}

func (c *checker) checkRecursion(rule *program.Rule, atom *program.Atom, literal program.Literal) {
	head, used := rule.Head.Relation.SourceName(), atom.Relation.SourceName()
	switch literal.(type) {
	case *program.Negation:
		c.refuse(atom.Pos, "negate only relations that do not depend on the rule's head",
			"%s depends on itself through the negation of %s", head, used)
	case *program.Aggregate:
		c.refuse(atom.Pos, "only min(x) and max(x) in a head may be recursive",
			"%s depends on itself through an aggregate over %s", head, used)
	}
}
