package timing

import (
	"math"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
)

const (
	// assumedTrips is how many iterations a loop is taken to run per entry.
	assumedTrips = 5
	// fewestTrips stands in for assumedTrips where an outer loop's delays are weighed. It is
	// low because a slow outer loop costs a short inner one dearly.
	fewestTrips = 3
	// rarity is how much less a cold loop counts than another.
	rarity = 64
)

// Pace is how fast a loop can hope to run beside the others.
type Pace struct {
	Phases
	Interval  float64 // cycles between the firings of each of its own cells
	Frequency float64 // of those firings; 1 in an innermost loop
	// Crowding is the share of all PEs that the innermost loops of its busiest phase keep busy.
	Crowding float64
	// Traffic is the same for the banks.
	Traffic float64
}

// Paces returns each loop's pace.
func Paces(n *netlist.Netlist, catalog *netlist.Catalog, loops []Loop) []Pace {
	paces := make([]Pace, len(loops))
	for id, phases := range findPhases(n, loops) {
		paces[id] = Pace{Phases: phases, Interval: loops[id].Bound, Frequency: 1}
		if isCold(n, ir.LoopID(id)) {
			paces[id].Interval, paces[id].Frequency = rarity*loops[id].Bound, 1.0/rarity
		}
	}
	work := NewForecaster(n, catalog, loops).Work
	for phase := range paces[0].End {
		slowToFit(loops, paces, work, phase)
	}
	for phase := range paces[0].End {
		shares := demand(loops, paces, work, phase)
		for id := range paces {
			if pace := &paces[id]; pace.Holds(phase) {
				pace.Crowding = max(pace.Crowding, shares[allPEs])
				pace.Traffic = max(pace.Traffic, shares[banks])
			}
		}
	}
	for id := len(loops) - 1; id > 0; id-- {
		loop, trips := &n.Loops[id-1], float64(assumedTrips)
		if loop.Cold {
			continue
		}
		if loop.Trips > 0 {
			trips = min(trips, float64(loop.Trips))
		}
		parent := &paces[loop.Parent]
		parent.Frequency = min(parent.Frequency, paces[id].Frequency/min(trips, fewestTrips))
		parent.Interval = min(max(parent.Interval, paces[id].Interval*trips), longest)
	}
	paces[0].Frequency /= fewestTrips * fewestTrips
	paces[0].Interval *= fewestTrips * fewestTrips
	return paces
}

func isCold(n *netlist.Netlist, loop ir.LoopID) bool {
	return loop != 0 && (n.Loops[loop-1].Cold || isCold(n, n.Loops[loop-1].Parent))
}

// Holds reports whether a phase is one of p.
func (p Phases) Holds(phase int) bool { return p.First <= phase && phase < p.End }

// demand returns the share of each resource that the innermost loops of a phase ask for.
func demand(loops []Loop, paces []Pace, work [][]float64, phase int) []float64 {
	shares := make([]float64, len(work[0]))
	for id := 1; id < len(loops); id++ {
		if loops[id].Innermost && paces[id].Holds(phase) {
			for resource, cycles := range work[id] {
				shares[resource] += cycles / paces[id].Interval
			}
		}
	}
	return shares
}

// slowToFit slows the innermost loops of a phase until they ask for no more than there is.
func slowToFit(loops []Loop, paces []Pace, work [][]float64, phase int) {
	const roundingError = 1e-9
	shares := demand(loops, paces, work, phase)
	ofPEs := slices.Max(shares[allPEs:])
	for id := 1; id < len(loops); id++ {
		pace := &paces[id]
		if !loops[id].Innermost || !pace.Holds(phase) {
			continue
		}
		interval := pace.Interval * max(1, shares[banks])
		if ofPEs > 1+roundingError {
			// A cell cannot be split between two PEs.
			interval = max(interval, math.Ceil(pace.Interval*ofPEs-roundingError))
		}
		pace.Interval = interval
	}
}
