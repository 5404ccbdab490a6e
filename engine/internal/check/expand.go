package check

import (
	"slices"

	"github.com/weft/weft/engine/internal/syntax"
)

// signed is an atom or a comparison, perhaps negated.
type signed struct {
	*syntax.Formula
	negated bool
}

// expand puts a formula, or its negation, in disjunctive normal form.
func (c *checker) expand(f *syntax.Formula, negated bool) [][]signed {
	switch {
	case f == nil:
		return [][]signed{nil}
	case f.Kind == syntax.Atom || f.Kind == syntax.Comparison || f.Kind == syntax.Signature:
		return [][]signed{{{f, negated}}}
	case f.Kind == syntax.Not:
		return c.expand(f.Parts[0], !negated)
	}
	isConjunction := (f.Kind == syntax.And) != negated
	signatures, parts := splitSignatures(f.Parts)
	alternatives := c.expand(parts[0], negated)
	for _, part := range parts[1:] {
		next := c.expand(part, negated)
		count := len(alternatives) + len(next)
		if isConjunction {
			count = len(alternatives) * len(next)
		}
		if count > maxAlternatives {
			c.refuse(f.Pos, "name some of its disjunctions as relations",
				"this body expands to more than %d alternatives", maxAlternatives)
		}
		switch {
		case c.err != nil:
			return nil
		case isConjunction:
			alternatives = product(alternatives, next)
		default:
			alternatives = append(alternatives, next...)
		}
	}
	return product(alternatives, [][]signed{signatures})
}

// splitSignatures sets apart what only gives types, and so belongs to every alternative.
func splitSignatures(all []*syntax.Formula) (signatures []signed, parts []*syntax.Formula) {
	for _, part := range all {
		if part.Kind == syntax.Signature {
			signatures = append(signatures, signed{Formula: part})
		} else {
			parts = append(parts, part)
		}
	}
	if parts == nil {
		parts = append(parts, syntax.Truth(all[0].Pos, true))
	}
	return signatures, parts
}

func countLiterals(body []signed) int {
	return len(slices.DeleteFunc(slices.Clone(body), func(literal signed) bool { return literal.Kind == syntax.Signature }))
}

// size is what a formula expands to: how many alternatives, and the literals of the longest.
type size struct{ alternatives, literals int }

func sizeOf(f *syntax.Formula, negated bool) size {
	switch {
	case f == nil || f.Parts == nil:
		return size{1, 1}
	case f.Kind == syntax.Not:
		return sizeOf(f.Parts[0], !negated)
	}
	_, parts := splitSignatures(f.Parts)
	total := sizeOf(parts[0], negated)
	for _, part := range parts[1:] {
		next := sizeOf(part, negated)
		if (f.Kind == syntax.And) != negated {
			total = size{total.alternatives * next.alternatives, total.literals + next.literals}
		} else {
			total = size{total.alternatives + next.alternatives, max(total.literals, next.literals)}
		}
		total.alternatives = min(total.alternatives, maxAlternatives+1)
	}
	return total
}

func product(left, right [][]signed) [][]signed {
	if len(right) == 1 {
		for i := range left {
			left[i] = append(left[i], right[0]...)
		}
		return left
	}
	var result [][]signed
	for _, l := range left {
		for _, r := range right {
			result = append(result, slices.Concat(l, r))
		}
	}
	return result
}
