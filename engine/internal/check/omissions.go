package check

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

// A program that lacks an .input or an .output is valid, and would silently give nothing.

func (c *checker) warnOfEmptyRelations() {
	derived, read := map[*program.Relation]bool{}, map[*program.Relation]bool{}
	for _, rule := range c.rules {
		derived[rule.Head.Relation] = derived[rule.Head.Relation] || !rule.Subsumes
		for atom := range program.Atoms(rule.Body) {
			read[atom.Relation] = true
		}
	}
	for _, r := range c.declared {
		hasTuples := derived[r.Relation] || r.IsInput() || len(r.Facts) > 0
		if !hasTuples && (read[r.Relation] || r.IsObserved()) {
			c.warn(r.Pos, "name it in an .input directive, or give it facts or rules", "%s is always empty", r.Name)
		}
	}
}

func (c *checker) warnOfNoOutput(filename string) {
	if !slices.ContainsFunc(c.result.Relations, (*program.Relation).IsObserved) {
		c.warn(ir.Position{File: filename}, "name a relation in an .output or .printsize directive", "the program has no output")
	}
}
