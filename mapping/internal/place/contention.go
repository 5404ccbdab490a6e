package place

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// The fractions were tuned on jammed and copied loop nests. Halving or doubling one changes little.
const (
	// fullLoad is the load of a cell that fires in every cycle.
	fullLoad = 1 << 10
	// easyLoad is the share of its cycles above which a PE begins to hold its loops up.
	easyLoad = 0.25
	// squeeze scales the cost of the load above easyLoad.
	squeeze = 0.4
	// overrun scales the cost of a load above one. It is high because the busiest PE alone
	// sets the pace, while the costs of many wires add up.
	overrun = 6
	// retries is the mean number of tries that an access needs, even at the port that wins most conflicts.
	retries = 1.15
	// refusals is the share of its requests that the last port loses while all banks are wanted.
	refusals = 0.7
	// mixing is the share of their meetings in which busy cells of different latencies lose a cycle.
	mixing = 0.8
	// starving is like mixing, for busy cells of different loops. With fixed priorities one loop may hold
	// the other up until it ends, whereas a loop that shares a PE with itself only slows down.
	starving = 4
	// bunching is how much more often cells meet than if their firings were spread evenly.
	bunching = 1.5
	// sameBeat is the least cost of two cells on one recurrence that are due in one cycle,
	// whatever their slack. With branches, the slowest recurrence is not always the one that counts.
	sameBeat = 0.3
	// inStep discounts chance meetings within one loop, whose cells can settle into turns.
	inStep = 0.3
)

// contention is the time that cells lose by sharing PEs. It has two parts. A PE that is
// asked for more firings than it has cycles slows all its loops. Well below that, cells
// that meet in one cycle delay the recurrences that they lie on.
type contention struct {
	habits []habit // by cell
	phases int
	loads  []int32 // by site and then by phase
	// periods holds the longest interval among the innermost loops of each phase, in units of cycleCost.
	periods []float32
	// yields holds, by site, the share of the ports that beat it in a conflict for a bank.
	yields []float32
}

// habit says how often, and in which cycles, a cell needs its PE.
type habit struct {
	timing.Phases
	load         int32
	traffic      float32 // the share of its requests that it would lose at the last port
	rate         float32 // firings per cycle
	frequency    float32 // in units of cycleCost
	stall        float32 // of firing a cycle late, in units of cycleCost
	loop         ir.LoopID
	ring         int32
	latency      int32
	fires, gives int32 // cycles within the loop's period
	rigid        bool  // it has no slack, so those cycles are certain
}

func newContention(n *netlist.Netlist, profile *timing.Profile, ports []bool) contention {
	sites := len(ports)
	c := contention{habits: make([]habit, len(n.Cells)), phases: profile.Paces[0].End}
	c.loads, c.periods = make([]int32, sites*c.phases), make([]float32, c.phases)
	var earlier float32
	for _, isPort := range ports {
		c.yields = append(c.yields, earlier)
		if isPort {
			earlier++
		}
	}
	for site := range c.yields {
		c.yields[site] /= max(earlier, 1)
	}
	for id, pace := range profile.Paces {
		for phase := pace.First; phase < pace.End && id > 0 && profile.Loops[id].Innermost; phase++ {
			c.periods[phase] = max(c.periods[phase], float32(pace.Interval*cycleCost))
		}
	}
	for id, cell := range n.All() {
		estimate, pace := &profile.Cells[id], &profile.Paces[cell.Loop]
		period, rate := profile.Period(&profile.Loops[cell.Loop]), 1/pace.Interval
		var traffic float32
		if cell.UsesBank() {
			rate = min(rate*retries, 1)
			traffic = float32(pace.Traffic * refusals)
		}
		c.habits[id] = habit{
			Phases:    pace.Phases,
			traffic:   traffic,
			load:      int32(rate * fullLoad),
			rate:      float32(rate),
			frequency: float32(pace.Frequency * cycleCost),
			stall:     float32(estimate.Stall * cycleCost),
			loop:      cell.Loop,
			ring:      int32(estimate.Ring),
			latency:   int32(estimate.Latency),
			fires:     int32(estimate.Start % period),
			gives:     int32((estimate.Start + estimate.Latency) % period),
			rigid:     estimate.Slack == 0,
		}
	}
	return c
}

// loadAt returns a cell's load at a site. An access is refused more often at a later port, and retries.
func (c *contention) loadAt(h *habit, site siteID) int32 {
	if h.traffic == 0 {
		return h.load
	}
	return min(int32(float32(h.load)/(1-h.traffic*c.yields[site])), fullLoad)
}

// strain returns the share by which a PE with this load slows its loops. It keeps growing
// steeper, so that an excess that cannot be avoided is spread.
func strain(load int32) float32 {
	share := float32(load) / fullLoad
	tight := max(share-easyLoad, 0)
	excess := max(share-1, 0)
	return overrun*excess*(1+2*excess) + squeeze*tight*tight
}

// overload returns the cost of adding a cell's load to a site, or of taking it away (sign -1).
func (c *contention) overload(id netlist.CellID, site siteID, sign int32) cost {
	h, loads := &c.habits[id], c.loads[int(site)*c.phases:]
	change := sign * c.loadAt(h, site)
	var total float32
	for phase := h.First; phase < h.End && h.load > 0; phase++ {
		total += c.periods[phase] * (strain(loads[phase]+change) - strain(loads[phase]))
	}
	return cost(total)
}

// meetings returns what a cell and the others of a PE cost each other.
func (c *contention) meetings(id netlist.CellID, residents []netlist.CellID) cost {
	var total float32
	for _, other := range residents {
		if other != id {
			total += c.habits[id].meet(&c.habits[other])
		}
	}
	return cost(total)
}

// meet returns what two cells in one PE cost each other. Of two that are ready at once,
// the less urgent waits. The quicker one also waits if the slower has claimed its result's cycle.
func (h *habit) meet(other *habit) float32 {
	if !h.Overlaps(other.Phases) {
		return 0
	}
	quick, slow := h, other
	if quick.latency > slow.latency {
		quick, slow = slow, quick
	}
	byChance := bunching * min(h.stall*other.rate, other.stall*h.rate)
	busy := min(h.frequency*other.rate, other.frequency*h.rate) * max(h.rate, other.rate)
	var mixed float32
	if quick.latency != slow.latency {
		byChance += bunching * quick.stall * slow.rate
		mixed = mixing * busy
	}
	if h.loop != other.loop {
		return byChance + mixed + starving*busy
	}
	if h.ring != other.ring {
		return inStep*byChance + mixed
	}
	var total float32
	switch {
	case h.fires == other.fires:
		total = max(min(h.stall, other.stall), sameBeat*h.frequency)
	case h.gives == other.gives:
		total = quick.stall
	}
	if !h.rigid || !other.rigid {
		total += inStep*byChance + mixed
	}
	return total
}

// count adds (sign 1) or removes (sign -1) a cell's load.
func (c *contention) count(id netlist.CellID, site siteID, sign int32) {
	h, loads := &c.habits[id], c.loads[int(site)*c.phases:]
	change := sign * c.loadAt(h, site)
	for phase := h.First; phase < h.End; phase++ {
		loads[phase] += change
	}
}
