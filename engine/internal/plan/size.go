package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

// maxPlannedLiterals bounds the literals of all variants together. A rule has a variant for each
// atom whose changes may drive it, so a short program can ask for minutes of planning.
const maxPlannedLiterals = 1 << 18

// literalsOfAllOrders is about how many literals a plan may grow to by holding several orders of each variant.
const literalsOfAllOrders = 1 << 15

func countPlannedLiterals(p *program.Program, incremental bool) (planned int, err error) {
	for _, s := range p.Strata {
		isRecursive := map[*program.Relation]bool{}
		for _, r := range s.Relations {
			isRecursive[r] = true
		}
		for _, rule := range slices.Concat(s.Rules, s.Subsumptions) {
			variants := 1
			for atom := range program.Atoms(rule.Body) {
				if incremental {
					variants += 2 // one removes and one inserts
				} else if isRecursive[atom.Relation] {
					variants++
				}
			}
			if planned += variants * countLiterals(rule.Body); planned > maxPlannedLiterals {
				return 0, ir.Errorf(rule.Pos, "the plans of the rules up to this one have more than %d literals", maxPlannedLiterals).
					WithRemedy("name parts of the longest bodies as relations")
			}
		}
	}
	return planned, nil
}

func countLiterals(body []program.Literal) int {
	count := len(body)
	for _, literal := range body {
		if aggregate, ok := literal.(*program.Aggregate); ok {
			count += countLiterals(aggregate.Body)
		}
	}
	return count
}
