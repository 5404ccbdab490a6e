package sweep

import (
	"cmp"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/batch"
)

// cost is what a design spends to save cycles. It is 0 if unknown.
type cost func(*batch.Result) float64

func area(r *batch.Result) float64   { return r.SquareMillimetres }
func energy(r *batch.Result) float64 { return r.Nanojoules }

// measured returns the points that ran and have a cost: the cheapest first, and then by cycles and energy.
func measured(results []batch.Result, costOf cost) []int {
	var points []int
	for point := range results {
		if r := &results[point]; r.Failure == "" && costOf(r) > 0 {
			points = append(points, point)
		}
	}
	slices.SortStableFunc(points, func(i, j int) int {
		a, b := &results[i], &results[j]
		return cmp.Or(cmp.Compare(costOf(a), costOf(b)), cmp.Compare(a.Cycles, b.Cycles), cmp.Compare(a.Nanojoules, b.Nanojoules))
	})
	return points
}

// front marks the points that no other beats in cost or cycles without losing in the other.
func front(results []batch.Result, costOf cost) []bool {
	optimal := make([]bool, len(results))
	var best *batch.Result
	for _, point := range measured(results, costOf) {
		r := &results[point]
		if best == nil || r.Cycles < best.Cycles || r.Cycles == best.Cycles && costOf(r) == costOf(best) {
			best, optimal[point] = r, true
		}
	}
	return optimal
}

// Front returns the points on the Pareto front of mean cycles, area and mean energy, the smallest first.
// Of points that are equal in all three it has one.
func (t *Table) Front() []int {
	means := t.means()
	var optimal []int
	for _, point := range measured(means, area) {
		isNoWorse := func(smaller int) bool {
			return means[smaller].Cycles <= means[point].Cycles && means[smaller].Nanojoules <= means[point].Nanojoules
		}
		if !slices.ContainsFunc(optimal, isNoWorse) {
			optimal = append(optimal, point)
		}
	}
	return optimal
}
