package emit

import (
	"math/rand/v2"
	"testing"

	"github.com/bits-and-blooms/bitset"
)

func TestEventSetsAgreeWithFlatOnes(t *testing.T) {
	const events = 4 * eventsPerPage
	type pair struct {
		paged eventSet
		flat  *bitset.BitSet
	}
	random := rand.New(rand.NewPCG(1, 1))
	// Multiples of a quarter page, and their neighbours, meet every edge of a page.
	bound := func() uint { return random.UintN(16)*eventsPerPage/4 + random.UintN(3) }
	sets := []pair{{nil, bitset.New(events)}}
	for range 200 {
		a, b := sets[random.IntN(len(sets))], sets[random.IntN(len(sets))]
		from, to := bound(), bound()
		sets = append(sets,
			pair{eventRange(min(from, to), max(from, to)), bitset.New(events).FlipRange(min(from, to), max(from, to))},
			pair{a.paged.union(b.paged), a.flat.Union(b.flat)},
			pair{a.paged.intersection(b.paged), a.flat.Intersection(b.flat)})
	}
	for i, set := range sets {
		for event := range uint(events) {
			page := set.paged.page(int(event / eventsPerPage))
			if has := page != nil && page.Test(event%eventsPerPage); has != set.flat.Test(event) {
				t.Fatalf("set %d is wrong about event %d", i, event)
			}
		}
		for j, other := range sets {
			if set.paged.includes(other.paged) != set.flat.IsSuperSet(other.flat) {
				t.Fatalf("set %d is wrong about including set %d", i, j)
			}
		}
	}
}
