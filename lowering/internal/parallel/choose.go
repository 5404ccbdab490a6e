package parallel

import (
	"slices"

	"github.com/weft/weft/lowering/internal/tree"
)

const (
	maxLanes = 16
	// leastGain is the part of the cycles that a step must save. Smaller gains are within
	// the model's error, and cost time to map and to simulate.
	leastGain = 0.03
)

// Choose returns a plan of at most so many slots. It widens one loop at a time, each time
// the one that saves most cycles for its slots.
func (m *Model) Choose(slots float64) Plan {
	plan := m.Serial()
	for now := m.Estimate(plan); ; {
		var best Plan
		bestWorth, bestEstimate := 0.0, now
		for _, loop := range m.Tree.Loops {
			for _, factors := range m.wider(loop, plan[loop.Index]) {
				next := slices.Clone(plan)
				if next[loop.Index] = factors; !m.Allows(next) {
					continue
				}
				e := m.Estimate(next)
				gain := now.Total() - e.Total()
				if worth := gain / max(1, e.Slots-now.Slots); e.Slots <= slots && gain > leastGain*now.Total()/m.nests() && worth > bestWorth {
					best, bestWorth, bestEstimate = next, worth, e
				}
			}
		}
		if best == nil {
			return plan
		}
		plan, now = best, bestEstimate
	}
}

// nests counts the innermost loops, among which the cycles are shared.
func (m *Model) nests() float64 {
	count := 0
	for _, loop := range m.Tree.Loops {
		if !loop.Body.HasLoops() && !loop.Body.IsCold() {
			count++
		}
	}
	return float64(max(count, 1))
}

// wider returns the next factors to try for a loop.
func (m *Model) wider(loop *tree.Loop, now Factors) []Factors {
	f := m.freedoms[loop.Index]
	if !loop.MayUnroll() || !m.Tree.AllPlain(loop.Body.Effects) {
		return nil
	}
	var tries []Factors
	trips, fixed := loop.FixedTrips()
	for lanes := now.Lanes + 1; f.canJam && lanes <= min(maxLanes, 4*now.Lanes); lanes++ {
		// Other factors would need a division to find what is left over.
		if isPowerOfTwo := lanes&(lanes-1) == 0; (isPowerOfTwo && !fixed) || (fixed && int64(lanes) <= trips) {
			tries = append(tries, Factors{lanes, now.Copies})
		}
	}
	if f.reductions != nil {
		tries = append(tries, Factors{now.Lanes, now.Copies + (now.Copies+2)/3}, Factors{now.Lanes, 2 * now.Copies})
	}
	// If the loop is shorter than was guessed, most of a very wide one would stand idle.
	const leastRounds = 3
	return slices.DeleteFunc(tries, func(try Factors) bool {
		return !fixed && float64(leastRounds*try.Lanes*try.Copies) > max(m.trips[loop.Index], 2*leastRounds)
	})
}

// Allows reports whether a plan's factors, each of which its own loop allows, can go together.
// Lanes that depend on each other need each inner loop's iterations to stay in order.
func (s *Study) Allows(plan Plan) bool {
	for i, outer := range s.freedoms {
		if plan[i].Lanes == 1 || outer.independent {
			continue
		}
		for j, inner := range s.freedoms {
			if i == j || !outer.loop.Holds(inner.loop) {
				continue
			}
			if plan[j].Copies > 1 || (plan[j].Lanes > 1 && (inner.skewed != nil || outer.skewed == inner.loop)) {
				return false
			}
		}
	}
	return true
}
