// Package stats does the sums behind a run's statistics: the percentiles of regions, and energy.
package stats

import (
	"fmt"
	"maps"
	"slices"
)

const maxRegions = 4096

// Regions holds the regions of a run by name. The zero value is empty.
type Regions struct{ byName map[string]*Region }

// Region is an exact histogram of a region's lengths. It stays small, since n distinct
// lengths take about n²/2 cycles.
type Region struct {
	Name    string
	Count   uint64
	Max     uint64
	Total   uint64
	lengths map[uint64]uint64
}

// Percentile is the least length that at least Percent of the regions keep within.
type Percentile struct {
	Percent float64 `json:"percent"`
	Cycles  uint64  `json:"cycles"`
}

// Named returns the region of a name, which may be new.
func (r *Regions) Named(name []byte) (*Region, error) {
	if known := r.byName[string(name)]; known != nil {
		return known, nil
	}
	if len(r.byName) == maxRegions {
		return nil, fmt.Errorf("regions have more than %d names", maxRegions)
	}
	if r.byName == nil {
		r.byName = map[string]*Region{}
	}
	region := &Region{Name: string(name), lengths: map[uint64]uint64{}}
	r.byName[region.Name] = region
	return region, nil
}

// Ended returns the regions that have ended at least once, by name.
func (r *Regions) Ended() []*Region {
	var ended []*Region
	for _, name := range slices.Sorted(maps.Keys(r.byName)) {
		if region := r.byName[name]; region.Count > 0 {
			ended = append(ended, region)
		}
	}
	return ended
}

// Add counts one length.
func (r *Region) Add(cycles uint64) {
	r.lengths[cycles]++
	r.Count++
	r.Total += cycles
	r.Max = max(r.Max, cycles)
}

// Percentiles returns the median, and each higher percentile that has at least ten samples above it.
func (r *Region) Percentiles() []Percentile {
	const leastBeyond = 10
	ranks := []struct {
		percent     float64
		oneBeyondIn uint64
	}{{50, 2}, {90, 10}, {99, 100}, {99.9, 1e3}, {99.99, 1e4}, {99.999, 1e5}}
	lengths := slices.Sorted(maps.Keys(r.lengths))
	var percentiles []Percentile
	next, within := 0, uint64(0)
	for i, rank := range ranks {
		beyond := r.Count / rank.oneBeyondIn
		if i > 0 && beyond < leastBeyond {
			break
		}
		for ; within < r.Count-beyond; next++ {
			within += r.lengths[lengths[next]]
		}
		percentiles = append(percentiles, Percentile{rank.percent, lengths[next-1]})
	}
	return percentiles
}
