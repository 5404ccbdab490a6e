package design

import (
	"cmp"
	"math"
	"slices"
)

// standing is the logarithms of a fabric's cycles, area and energy.
type standing struct {
	cycles, area, energy float64
}

// standingAt is the candidate's standing if it turns out so many deviations worse than predicted.
func (c *candidate) standingAt(deviations float64) standing {
	return standing{
		cycles: c.cycles.mean + deviations*c.cycles.deviation,
		area:   math.Log(c.squareMillimetres),
		energy: c.energy.mean + deviations*c.energy.deviation,
	}
}

// lead is how much a is better than b in the figure where it does best.
func (a standing) lead(b standing) float64 {
	return max(b.cycles-a.cycles, b.area-a.area, b.energy-a.energy)
}

// frontier is the standings that a new fabric has to beat.
type frontier []standing

// gain is how far a standing lies beyond the frontier. It counts for less where the programs
// take far longer than on the fastest fabric, as few would build such a one.
func (f frontier) gain(s standing) float64 {
	const largest, tolerableSlowdown = 1, 2
	gain, fastest := float64(largest), s.cycles
	for _, rival := range f {
		gain, fastest = min(gain, s.lead(rival)), min(fastest, rival.cycles)
	}
	excess := max(math.Exp(s.cycles-fastest)/tolerableSlowdown, 1)
	return max(gain, 0) / (excess * excess)
}

// promise is the gain to expect of a candidate.
func (f frontier) promise(c *candidate) float64 {
	// The normal distribution in five steps.
	outcomes := []struct{ deviations, chance float64 }{{-2, 0.07}, {-1, 0.24}, {0, 0.38}, {1, 0.24}, {2, 0.07}}
	expected := 0.0
	for _, outcome := range outcomes {
		expected += outcome.chance * f.gain(c.standingAt(outcome.deviations))
	}
	return expected * (1 - c.risk)
}

// front returns the complete candidates that no other beats.
func (s *searcher) front() []*candidate {
	var complete, front []*candidate
	for _, c := range s.tried {
		if c.results.complete() {
			c.cycles, c.energy = estimate{mean: c.results.mean(logCycles)}, estimate{mean: c.results.mean(logEnergy)}
			complete = append(complete, c)
		}
	}
	for _, c := range complete {
		own := c.standingAt(0)
		beats := func(rival *candidate) bool { return rival.standingAt(0) != own && own.lead(rival.standingAt(0)) <= 0 }
		if !slices.ContainsFunc(complete, beats) {
			front = append(front, c)
		}
	}
	return front
}

// predict has the models learn from the latest fabrics and the front, and judge the pool.
func (s *searcher) predict(front []*candidate) {
	// The time to learn grows with the cube of this.
	const mostRemembered = 300
	var cycles, energy, failures []observation
	for i, c := range s.tried {
		if i < len(s.tried)-mostRemembered && !slices.Contains(front, c) {
			continue
		}
		failure := observation{features: c.features}
		if c.results.failed() {
			failure.mean = 1
		} else {
			cycles = append(cycles, observation{c.features, s.evidence.extrapolate(c.results, logCycles)})
			energy = append(energy, observation{c.features, s.evidence.extrapolate(c.results, logEnergy)})
		}
		failures = append(failures, failure)
	}
	if len(cycles) > 0 {
		s.cycles.learn(cycles)
		s.energy.learn(energy)
		for _, c := range s.pool {
			c.cycles, c.energy = s.cycles.predict(c.features), s.energy.predict(c.features)
		}
	}
	if len(cycles) < len(failures) {
		s.failures.learn(failures)
		for _, c := range s.pool {
			c.risk = min(max(s.failures.predict(c.features).mean, 0), 1)
		}
	}
}

// choose returns the fabrics on which more programs run next: those begun that still seem to
// reach past the front, and then the most promising of the rest. Each one chosen joins the
// frontier as predicted, which spreads the others out.
func (s *searcher) choose() []*candidate {
	const leastGain = 0.005
	front := s.front()
	s.refillPool(front)
	s.predict(front)
	var beaten frontier
	for _, c := range front {
		beaten = append(beaten, c.standingAt(0))
	}
	var chosen []*candidate
	left := slices.Clone(s.pool)
	takeBest := func(limit int, least float64, scoreOf func(*candidate) float64) {
		for range min(limit, len(left)) {
			for _, c := range left {
				c.promise = scoreOf(c)
			}
			best := slices.MaxFunc(left, func(a, b *candidate) int { return cmp.Compare(a.promise, b.promise) })
			if best.promise < least {
				return
			}
			chosen, beaten = append(chosen, best), append(beaten, best.standingAt(0))
			left = slices.DeleteFunc(left, func(c *candidate) bool { return c == best })
		}
	}
	takeBest(2*s.roundSize(), leastGain, func(c *candidate) float64 {
		if c.results == nil {
			return 0
		}
		return beaten.gain(c.standingAt(0))
	})
	takeBest(s.roundSize(), 0, func(c *candidate) float64 { return beaten.promise(c) })
	return chosen
}
