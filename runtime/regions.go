package runtime

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/wording"
	"github.com/weft/weft/sim/core"
)

const (
	maxRegionName  = 255
	maxRegions     = 4096
	maxOpenRegions = 1 << 16 // in one thread
)

// RegionStats gives the lengths, in cycles, of the regions of one name that ended.
type RegionStats struct {
	Name  string `json:"name"`
	Count uint64 `json:"count"`
	// Percentiles has the median, and each higher one that ten regions lie beyond.
	Percentiles []Percentile `json:"percentiles"`
	Max         uint64       `json:"max"`
}

// Percentile is the least length that at least Percent of the regions keep within.
type Percentile struct {
	Percent float64 `json:"percent"`
	Cycles  uint64  `json:"cycles"`
}

// region counts each length exactly. Lengths that differ add up so fast that there are few.
type region struct {
	name    string
	lengths map[uint64]uint64
}

type openRegion struct {
	*region
	began uint64
}

// builtin finds the functions of weft.h, and those of the C library.
func (l *loaded) builtin(symbol string) (core.Builtin, bool) {
	switch symbol {
	case "weft_region_begin":
		return l.marker((*tile).beginRegion), true
	case "weft_region_end":
		return l.marker((*tile).endRegion), true
	default:
		return l.library.Builtin(symbol)
	}
}

func (l *loaded) marker(mark func(t *tile, r *region, cycle uint64) error) core.Builtin {
	return func(thread *core.Thread, args, _ []uint64) error {
		thread.RefundCall()
		if l.inTrial || l.replayed {
			return nil
		}
		if len(args) == 0 {
			return errors.New("a region marker needs a name")
		}
		text, err := l.peek(args[0], maxRegionName+1)
		if err != nil {
			return err
		}
		r, err := l.regionNamed(text)
		if err != nil {
			return err
		}
		return mark(l.tiles[thread], r, thread.Cycles())
	}
}

func (p *process) regionNamed(text []byte) (*region, error) {
	name, _, terminated := bytes.Cut(text[:min(len(text), maxRegionName+1)], []byte{0})
	if !terminated {
		return nil, fmt.Errorf("a region's name must be a string of at most %d bytes", maxRegionName)
	}
	if r := p.regions[string(name)]; r != nil {
		return r, nil
	}
	if len(p.regions) == maxRegions {
		return nil, fmt.Errorf("regions have more than %d names", maxRegions)
	}
	r := &region{name: string(name), lengths: map[uint64]uint64{}}
	p.regions[r.name] = r
	return r, nil
}

func (t *tile) beginRegion(r *region, cycle uint64) error {
	if len(t.openRegions) == maxOpenRegions {
		return ir.Errorf(ir.Position{}, "more than %d regions would be open", maxOpenRegions).
			WithRemedy("call weft_region_end(%q) for each weft_region_begin", r.name)
	}
	t.openRegions = append(t.openRegions, openRegion{r, cycle})
	return nil
}

func (t *tile) endRegion(r *region, cycle uint64) error {
	for i, open := range slices.Backward(t.openRegions) {
		if open.region == r {
			r.lengths[cycle-open.began]++
			t.openRegions = slices.Delete(t.openRegions, i, i+1)
			return nil
		}
	}
	return fmt.Errorf("the region %q ends, but this thread has not begun it", r.name)
}

func (p *process) regionStats() []*RegionStats {
	var all []*RegionStats
	for _, name := range slices.Sorted(maps.Keys(p.regions)) {
		if r := p.regions[name]; len(r.lengths) > 0 {
			all = append(all, r.stats())
		}
	}
	return all
}

func (r *region) stats() *RegionStats {
	const leastBeyond = 10
	lengths := slices.Sorted(maps.Keys(r.lengths))
	stats := &RegionStats{Name: r.name, Max: lengths[len(lengths)-1]}
	for _, count := range r.lengths {
		stats.Count += count
	}
	ranks := []struct {
		percent     float64
		oneBeyondIn uint64
	}{{50, 2}, {90, 10}, {99, 100}, {99.9, 1e3}, {99.99, 1e4}, {99.999, 1e5}}
	next, within := 0, uint64(0)
	for i, rank := range ranks {
		beyond := stats.Count / rank.oneBeyondIn
		if i > 0 && beyond < leastBeyond {
			break
		}
		for ; within < stats.Count-beyond; next++ {
			within += r.lengths[lengths[next]]
		}
		stats.Percentiles = append(stats.Percentiles, Percentile{rank.percent, lengths[next-1]})
	}
	return stats
}

func (r *RegionStats) summary() string {
	var text strings.Builder
	fmt.Fprintf(&text, "region %q: %s; cycles:", r.Name, wording.Counted(r.Count, "time", "times"))
	for _, p := range r.Percentiles {
		fmt.Fprintf(&text, " p%g %d,", p.Percent, p.Cycles)
	}
	fmt.Fprintf(&text, " max %d", r.Max)
	return text.String()
}
