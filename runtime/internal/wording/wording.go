// Package wording writes numbers, lists and source lines as summaries and reports show them.
package wording

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
)

// Shorten cuts a text that is longer than maxBytes.
func Shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}

// Grouped writes 1234567 as 1,234,567.
func Grouped(n uint64) string {
	if n < 1000 {
		return strconv.FormatUint(n, 10)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Counted gives "1 launch" or "2 launches".
func Counted(n uint64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Percent gives a share in whole percent.
func Percent(part, whole uint64) string {
	if part <= whole/200 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1)))
}

// Cycles gives "1 cycle", "2.5 cycles" or "0.34 cycles".
func Cycles(cycles float64) string {
	number := strings.TrimSuffix(fmt.Sprintf("%.1f", cycles), ".0")
	if cycles < 0.95 {
		number = fmt.Sprintf("%.2g", cycles)
	}
	if number == "1" {
		return "1 cycle"
	}
	return number + " cycles"
}

// Listed gives "a, b and c".
func Listed(items []string) string {
	const most = 6
	if len(items) > most {
		items = append(items[:most-1:most-1], fmt.Sprintf("%d more", len(items)-most+1))
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Line gives "dot.c:7".
func Line(pos ir.Position) string {
	if pos.Line <= 0 {
		return "an unknown line"
	}
	return fmt.Sprintf("%s:%d", filepath.Base(pos.File), pos.Line)
}

// Lines gives "lines 7 and 8". It names only the files other than that of home.
func Lines(positions []ir.Position, home ir.Position) string {
	near, far := map[int32]bool{}, map[string]bool{}
	for _, pos := range positions {
		switch {
		case pos.Line <= 0:
		case pos.File == home.File:
			near[pos.Line] = true
		default:
			far[Line(pos)] = true
		}
	}
	var names []string
	for _, line := range slices.Sorted(maps.Keys(near)) {
		names = append(names, fmt.Sprint(line))
	}
	all := Listed(append(names, slices.Sorted(maps.Keys(far))...))
	switch {
	case all == "":
		return Line(ir.Position{})
	case len(near) == 0:
		return all
	case len(near) == 1:
		return "line " + all
	default:
		return "lines " + all
	}
}
