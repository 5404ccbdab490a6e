package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}

// grouped writes 1234567 as 1,234,567.
func grouped(n uint64) string {
	if n < 1000 {
		return strconv.FormatUint(n, 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func percent(part, whole uint64) string {
	if part <= whole/200 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1)))
}

// rounded keeps one decimal, unless it is 0.
func rounded(x float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", x), ".0") }

// listed gives "a, b and c".
func listed(items []string) string {
	const most = 6
	if len(items) > most {
		items = append(items[:most-1:most-1], fmt.Sprintf("%d more", len(items)-most+1))
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func (p *places) name(id placeID) string {
	if id == nowhere {
		return "an unknown line"
	}
	return fmt.Sprintf("%s:%d", filepath.Base(p.list[id].File), p.list[id].Line)
}

// lines gives "lines 7 and 8". It names only the files other than that of home.
func (p *places) lines(ids []placeID, home placeID) string {
	near, far := map[int32]bool{}, map[string]bool{}
	for _, id := range ids {
		switch at := p.list[id]; {
		case id == nowhere:
		case at.File == p.list[home].File:
			near[at.Line] = true
		default:
			far[p.name(id)] = true
		}
	}
	var names []string
	for _, line := range slices.Sorted(maps.Keys(near)) {
		names = append(names, fmt.Sprint(line))
	}
	all := listed(append(names, slices.Sorted(maps.Keys(far))...))
	switch {
	case all == "":
		return p.name(nowhere)
	case len(near) == 0:
		return all
	case len(near) == 1:
		return "line " + all
	default:
		return "lines " + all
	}
}
