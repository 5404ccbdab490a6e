package parallel

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/lowering/internal/tree"
)

const (
	maxLanes = 16
	// beamWidth is how many plans the search follows at a time.
	beamWidth = 3
	// slotWeight makes twice the slots worth having only if they save a tenth of the cycles.
	// Smaller gains are within the model's error, and cost time to map and to simulate.
	slotWeight = 0.15
)

// scored is a plan with its cost. Less is better.
type scored struct {
	plan Plan
	cost float64
}

func (m *Model) score(plan Plan, slots float64) (scored, bool) {
	e := m.Estimate(plan)
	// Rounding keeps the choice the same on platforms that compute the last bit differently.
	cost := float32(math.Log(e.Total()+1) + slotWeight*math.Log(e.Slots+1))
	return scored{plan, float64(cost)}, e.Slots <= slots
}

// Choose returns a plan of at most so many slots. Each step of its search widens one loop,
// and it ends when no step gains.
func (m *Model) Choose(slots float64) Plan {
	best, _ := m.score(m.Serial(), slots)
	for beam := []scored{best}; len(beam) > 0; {
		var next []scored
		for _, from := range beam {
			for _, plan := range m.steps(from.plan) {
				known := func(other scored) bool { return slices.Equal(other.plan, plan) }
				if step, fits := m.score(plan, slots); fits && step.cost < from.cost && !slices.ContainsFunc(next, known) {
					next = append(next, step)
				}
			}
		}
		slices.SortStableFunc(next, func(a, b scored) int { return cmp.Compare(a.cost, b.cost) })
		if beam = next[:min(len(next), beamWidth)]; len(beam) > 0 && beam[0].cost < best.cost {
			best = beam[0]
		}
	}
	return best.plan
}

// steps returns the plans that make one of plan's loops wider.
func (m *Model) steps(plan Plan) []Plan {
	var plans []Plan
	for i, loop := range m.Tree.Loops {
		for _, factors := range m.wider(loop, plan[i]) {
			next := slices.Clone(plan)
			if next[i] = factors; m.Allows(next) {
				plans = append(plans, next)
			}
		}
	}
	return plans
}

// wider returns the next factors to try for a loop.
func (m *Model) wider(loop *tree.Loop, now Factors) []Factors {
	f := m.freedoms[loop.Index]
	if !loop.MayUnroll() || !m.Tree.AllPlain(loop.Body.Effects) {
		return nil
	}
	var tries []Factors
	trips, fixed := loop.FixedTrips()
	for lanes := now.Lanes + 1; f.canJam && lanes <= min(maxLanes, 2*now.Lanes+2); lanes++ {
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
