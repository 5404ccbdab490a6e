// Package suggest finds what a user may have meant by a misspelt name.
package suggest

import (
	"fmt"
	"strings"
)

// maxListed is the number of choices past which a list stops being a help.
const maxListed = 24

// Instead returns a remedy for a word that is none of the choices.
func Instead(word string, choices []string) string {
	best, bestDistance := "", min(len(word), 64)/3+2
	for _, choice := range choices {
		if len(word)-len(choice) >= bestDistance {
			continue
		}
		if distance := editDistance(strings.ToLower(word), strings.ToLower(choice)); distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(choices) == 0:
		return "none is defined"
	case len(choices) > maxListed:
		return "the choices include " + strings.Join(choices[:maxListed], ", ")
	default:
		return "the choices are " + strings.Join(choices, ", ")
	}
}

// editDistance counts the bytes to insert, delete or replace to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
