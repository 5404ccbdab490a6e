package plan

import (
	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

// maxPlannedLiterals bounds the literals of all variants together. A rule has a variant for each
// atom whose changes may drive it, so a short program can ask for minutes of planning.
const maxPlannedLiterals = 1 << 18

func checkSize(p *program.Program, incremental bool) error {
	planned := 0
	for _, s := range p.Strata {
		isRecursive := map[*program.Relation]bool{}
		for _, r := range s.Relations {
			isRecursive[r] = true
		}
		for _, rule := range s.Rules {
			variants := 1
			for atom := range program.Atoms(rule.Body) {
				if incremental {
					variants += 2 // one removes and one inserts
				} else if isRecursive[atom.Relation] {
					variants++
				}
			}
			if planned += variants * countLiterals(rule.Body); planned > maxPlannedLiterals {
				return ir.Errorf(rule.Pos, "the plans of the rules up to this one have more than %d literals", maxPlannedLiterals).
					WithRemedy("name parts of the longest bodies as relations")
			}
		}
	}
	return nil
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
