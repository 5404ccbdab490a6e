package parallel

import (
	"math"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/traffic"
)

// Model predicts the cycles and slots of a tree under any plan, without building it.
type Model struct {
	*Study
	target  *Target
	trips   []float64 // guesses, by loop
	top     *census
	updates []traffic.Update
}

// The shares of their peak throughput that PEs and banks reach when many slots compete for them.
const (
	peEfficiency   = 0.6
	bankEfficiency = 0.7
	// slotOverhead stands for the slots that bring values into loops, and for buffers.
	slotOverhead = 1.2
)

// NewModel returns a model of s's tree on target. Scale multiplies its guess at the work of loops whose bounds it does not know.
func NewModel(s *Study, target *Target, scale float64) *Model {
	m := &Model{Study: s, target: target, trips: s.guessTrips(scale), top: &census{}, updates: traffic.FindUpdates(s.Analysis, target.Updates)}
	m.takeCensus(m.top, s.Tree.Top, 0, 1)
	return m
}

// Trips returns the guess at each loop's iterations.
func (m *Model) Trips() []float64 { return m.trips }

// Estimate is what a plan is expected to cost.
type Estimate struct {
	Cycles, Slots float64
	// Loading is the cycles that the configuration takes to load.
	Loading float64
}

// Total returns the cycles of one call that has to load the configuration.
func (e Estimate) Total() float64 { return e.Cycles + e.Loading }

// demand is the cycles that each resource would be busy for, were it the only limit.
type demand struct {
	pes, banks float64
	units      [arith.Elementary + 1]float64
}

func (d *demand) add(other demand, times float64) {
	d.pes, d.banks = d.pes+times*other.pes, d.banks+times*other.banks
	for unit := range d.units {
		d.units[unit] += times * other.units[unit]
	}
}

// limit returns the cycles that work with this demand takes, given its latency on an idle fabric.
func (d *demand) limit(latency float64) float64 {
	busiest := d.pes
	for _, unit := range d.units {
		busiest = max(busiest, unit)
	}
	return blend(blend(latency, busiest), d.banks)
}

// blend is a maximum that grows a little with the lesser value too, as limits that are near each other add up.
func blend(a, b float64) float64 { return math.Sqrt(math.Hypot(a*a, b*b)) }

// forecast is the cost of one run of a loop, with all that runs beside it in outer lanes and copies.
type forecast struct {
	latency float64
	demand
	slots float64
}

// Estimate returns what plan costs.
func (m *Model) Estimate(plan Plan) Estimate {
	var e Estimate
	e.Slots = m.body(m.top, nil, plan).slots * slotOverhead
	for _, c := range m.top.inner {
		if f := m.run(c, nil, plan); !c.loop.Body.IsCold() {
			e.Cycles += f.limit(f.latency) + c.latency
		}
	}
	e.Loading = e.Slots * m.target.LoadCycles
	return e
}

// level is a loop around the one at hand.
type level struct {
	*census
	Factors
	// leftover are the lanes of each loop for the iterations that are left over.
	leftover []int
}

// replicate returns an item's firings in one iteration of all the lanes and copies around it, and its slots.
func (it item) replicate(nest []level) (firings, slots float64) {
	firings, slots = it.slots*it.share, it.slots
	for depth, l := range nest {
		main, more := l.Copies, len(l.leftover)
		if it.own.has(depth) {
			main, more = main*l.Lanes, 0
			for _, lanes := range l.leftover {
				more += lanes
			}
		}
		firings, slots = firings*float64(main), slots*float64(main+more)
	}
	return firings, slots
}

// body returns the cost of one iteration of the innermost of nest.
func (m *Model) body(c *census, nest []level, plan Plan) (f forecast) {
	for _, it := range c.items {
		firings, slots := it.replicate(nest)
		f.slots += slots
		f.pes += firings / (peEfficiency * float64(m.target.PEs))
		switch joined := m.lanesJoined(it, nest); {
		case joined > 1:
			touched := math.Ceil(float64(joined*it.bytes) / float64(m.target.Interleave))
			f.banks += m.target.Interval(0, firings/float64(joined)*touched)
		case it.bytes > 0:
			f.banks += firings / m.banksFor(it, nest)
		case it.unit != arith.Integer:
			f.units[it.unit] += firings / (peEfficiency * float64(max(1, m.target.Units[it.unit].PEs)))
		}
	}
	for _, inner := range c.inner {
		run := m.run(inner, nest, plan)
		if f.slots += run.slots; inner.loop.Body.IsCold() {
			continue
		}
		f.add(run.demand, 1)
		if c.serial {
			f.latency += run.limit(run.latency) + inner.latency
		} else {
			f.latency = blend(f.latency, run.latency)
		}
	}
	return f
}

// lanesJoined returns how many lanes make an access as one, through a wide port.
func (m *Model) lanesJoined(it item, nest []level) int {
	joined := 1
	for depth, l := range nest {
		if it.adjacent.has(depth) && it.own.has(depth) {
			joined = max(joined, min(l.Lanes, m.target.JoinBytes/it.bytes))
		}
	}
	return joined
}

// banksFor returns how many accesses like this one memory serves in a cycle. They spread over
// the banks only if the innermost loop moves them on, or the lanes of some loop set them apart.
func (m *Model) banksFor(it item, nest []level) float64 {
	all, spread := bankEfficiency*float64(min(m.target.Banks, m.target.Ports)), 1.0
	crowding := 1.0
	for depth, l := range nest {
		side := float64(l.Lanes * l.Copies)
		switch {
		case it.nextBank.has(depth) && depth == len(nest)-1:
			return max(1, all*crowding)
		case it.nextBank.has(depth):
			spread *= side
		case it.sameBank.has(depth) && it.own.has(depth) && l.Lanes > 1:
			// The lanes start in one bank, and spread out only as far as their queues let them drift.
			crowding = 1 / math.Sqrt(float64(l.Lanes))
			if it.bytes < m.target.Interleave {
				crowding *= crowding
			}
		case !it.sameBank.has(depth) && (side > 1 || depth == len(nest)-1):
			// An unknown row length is often a multiple of several banks, so assume little spread.
			spread *= 2
		}
	}
	// Other accesses use the banks that these leave free.
	return max(1, min(all, 2*spread))
}

func (m *Model) run(c *census, outer []level, plan Plan) forecast {
	factors, trips := plan[c.loop.Index], m.trips[c.loop.Index]
	lanes, copies := float64(factors.Lanes), float64(factors.Copies)
	// With unknown bounds, half a group is left over on average. One copy has more to do than
	// the others: by half an iteration, and by more since the loop may be short or its iterations uneven.
	rest := min(trips, (lanes-1)/2)
	rounds := (trips-rest)/lanes/copies + 1.5*(copies-1)/copies
	if _, fixed := c.loop.FixedTrips(); fixed {
		rest = math.Mod(trips, lanes)
		rounds = math.Ceil((trips - rest) / lanes / copies)
	}
	here := level{census: c, Factors: factors}
	if rest > 0 {
		here.leftover = c.leftoverLanes(factors.Lanes)
	}
	one := m.body(c, append(slices.Clip(outer), here), plan)

	interval := max(1, c.recurrence, c.chain*lanes)
	if lanes > 1 {
		interval = max(interval, c.laneGap*lanes)
	}
	if c.serial && len(c.inner) > 0 {
		// The lanes are in step, so the inner loops drain once for them all.
		interval = one.latency + c.latency*(1+(lanes-1)/4)
	} else {
		interval = blend(interval, one.latency)
	}
	for _, l := range outer {
		switch {
		case l.Lanes == 1 || l.independent:
		case c.backwards:
			interval *= float64(l.Lanes)
		case l.skewed == c.loop:
			rounds, interval = rounds+float64(l.lag)*float64(l.Lanes-1), interval+3
		}
	}
	f := forecast{slots: one.slots, latency: rounds*interval + 1}
	if factors != (Factors{1, 1}) {
		// Each of the loops is guarded, and what it needs from outside is steered in.
		loops := copies + float64(len(here.leftover))
		for _, it := range c.imports {
			firings, slots := it.replicate(outer)
			f.slots, f.pes = f.slots+loops*slots, f.pes+loops*firings/(peEfficiency*float64(m.target.PEs))
		}
	}
	leftover := rest * interval
	if len(here.leftover) > 1 {
		middle := float64(here.leftover[0])
		leftover = (max(0, rest-(middle-1)/2)/middle + min(rest, (middle-1)/2)) * interval
	}
	if len(c.inner) == 0 {
		leftover = rest * max(1, c.recurrence)
	}
	if c.independent && !c.chained {
		f.latency = blend(f.latency, leftover)
	} else {
		f.latency += leftover
	}
	f.add(one.demand, ((trips-rest)/lanes+rest*(1+lanes)/2/lanes)/copies)
	return f
}
