package sweep

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Axis is a key, as [batch.Settings.Add] takes it, and its values.
type Axis struct {
	Key    string
	Values []string
}

// ParseAxis reads KEY=VALUE,VALUE,… A comma in brackets, braces or quotes is part of its value.
func ParseAxis(text string) (Axis, error) {
	key, list, found := strings.Cut(text, "=")
	axis := Axis{Key: strings.TrimSpace(key)}
	for _, value := range splitValues(list) {
		axis.Values = append(axis.Values, strings.TrimSpace(value))
	}
	if !found || axis.Key == "" || slices.Contains(axis.Values, "") {
		return Axis{}, fmt.Errorf("%q is not KEY=VALUE,VALUE,…, such as rows=4,8", text)
	}
	if at := slices.IndexFunc(axis.Values, setting.MatchString); at >= 0 {
		return Axis{}, fmt.Errorf("%q would be a value of %s; give each key a --set of its own", axis.Values[at], axis.Key)
	}
	return axis, nil
}

// setting matches what follows the comma in rows=4,cols=4.
var setting = regexp.MustCompile(`^[\w.]+=`)

func splitValues(list string) []string {
	var values []string
	var quote rune
	start, depth := 0, 0
	for i, r := range list {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case (r == '"' || r == '\'') && (depth > 0 || i == start):
			quote = r
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case r == ',' && depth == 0:
			values, start = append(values, list[start:i]), i+1
		}
	}
	return append(values, list[start:])
}

// CountPoints checks the axes, and returns how many combinations they have, up to the largest int32.
func CountPoints(axes []Axis) (int, error) {
	if len(axes) == 0 {
		return 0, errors.New("there must be something to vary, such as --set rows=4,8")
	}
	points := 1
	for i, axis := range axes {
		switch {
		case slices.ContainsFunc(axes[:i], func(earlier Axis) bool { return earlier.Key == axis.Key }):
			return 0, fmt.Errorf("%s is set twice; give all its values at once, with commas", axis.Key)
		case len(axis.Values) == 0:
			return 0, fmt.Errorf("%s has no values", axis.Key)
		case len(slices.Compact(slices.Sorted(slices.Values(axis.Values)))) < len(axis.Values):
			return 0, fmt.Errorf("%s has the same value twice", axis.Key)
		}
		points = min(points*len(axis.Values), math.MaxInt32)
	}
	return points, nil
}
