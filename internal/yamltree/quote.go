package yamltree

import (
	"regexp"
	"slices"
	"strconv"
)

var plainScalar = regexp.MustCompile(`^(-?[0-9]+|[A-Za-z][A-Za-z0-9_]*)$`)

// Quote returns text as a YAML scalar.
func Quote(text string) string {
	if plainScalar.MatchString(text) && !slices.Contains([]string{"null", "Null", "NULL"}, text) {
		return text
	}
	return strconv.Quote(text)
}
