package timing

import (
	"math"
	"slices"

	"github.com/weft/weft/mapping/internal/netlist"
)

const (
	// shortTrips and longTrips bound the iterations that a loop is taken to make for each entry.
	shortTrips, longTrips = 2, 16
	// fewestTrips stands in for those where an outer loop's delays are weighed. It is
	// low because a slow outer loop costs a short inner one dearly.
	fewestTrips = 3
	// doubt is the factor by which the compiler's guesses must differ before one loop counts as shorter
	// than another. maxEase caps the [Pace.Ease] that follows from them.
	doubt, maxEase = 1.5, 8
	// rarity is the ease of a cold loop.
	rarity = 64
)

// Pace is how fast a loop can hope to run beside the others.
type Pace struct {
	Phases
	Interval  float64 // cycles between the firings of each of its own cells
	Frequency float64 // of those firings; 1 in an innermost loop without ease
	// Ease is the factor by which a loop may slow down at no cost, as those beside it have more to do.
	Ease float64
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
	}
	for id, ease := range findEases(n, loops, paces) {
		if loops[id].Innermost {
			paces[id].Interval, paces[id].Frequency, paces[id].Ease = ease*loops[id].Bound, 1/ease, ease
		}
	}
	work := Work(n, catalog)
	slowToFit(loops, paces, work)
	for phase := range paces[0].End {
		shares := demand(paces, work, phase, func(id int) bool { return loops[id].Innermost })
		for id := range paces {
			if pace := &paces[id]; pace.Holds(phase) {
				pace.Crowding = max(pace.Crowding, shares[allPEs])
				pace.Traffic = max(pace.Traffic, shares[banks])
			}
		}
	}
	// Inner loops' trips are unknown. Assume few, and double them while the
	// outer loops would load the fabric too much.
	for trips := float64(shortTrips); ; trips *= 2 {
		paceOuterLoops(n, loops, paces, trips)
		if trips >= longTrips || hasRoom(loops, paces, work) {
			return paces
		}
	}
}

// paceOuterLoops sets the outer loops' paces, assuming at most trips iterations for each entry of a loop.
func paceOuterLoops(n *netlist.Netlist, loops []Loop, paces []Pace, mostTrips float64) {
	paced := make([]bool, len(loops))
	for id := len(loops) - 1; id > 0; id-- {
		loop, trips := &n.Loops[id-1], mostTrips
		if loop.Trips > 0 {
			trips = min(trips, float64(loop.Trips))
		}
		own, parent := &paces[id], &paces[loop.Parent]
		// The inner loops with the most to do set the pace.
		if !paced[loop.Parent] || own.Ease < parent.Ease {
			parent.Interval, parent.Frequency, parent.Ease = loops[loop.Parent].Bound, 1, own.Ease
			paced[loop.Parent] = true
		}
		if own.Ease == parent.Ease {
			parent.Interval = min(max(parent.Interval, own.Interval*trips), longest)
			parent.Frequency = min(parent.Frequency, own.Frequency/min(trips, fewestTrips))
		}
	}
	const once = 1.0 / (fewestTrips * fewestTrips)
	if !paced[0] {
		paces[0].Interval, paces[0].Frequency = 1, 1
	}
	paces[0].Interval, paces[0].Frequency = min(paces[0].Interval/once, longest), paces[0].Frequency*once
}

// hasRoom reports whether the outer loops leave each resource half idle, or add little to its load.
func hasRoom(loops []Loop, paces []Pace, work [][]float64) bool {
	const half, little = 0.5, 1.15
	for phase := range paces[0].End {
		inner := demand(paces, work, phase, func(id int) bool { return loops[id].Innermost })
		for resource, all := range demand(paces, work, phase, func(int) bool { return true }) {
			if all > max(half, little*inner[resource]) {
				return false
			}
		}
	}
	return true
}

// findEases compares the cycles that each innermost loop takes in all with those of the longest
// beside it. Only the compiler's guesses can tell, so a loop without one has no ease.
func findEases(n *netlist.Netlist, loops []Loop, paces []Pace) []float64 {
	iterations, cold := make([]float64, len(loops)), make([]bool, len(loops))
	iterations[0] = 1
	var lengths [MaxPhases]float64
	for i, loop := range n.Loops {
		id := i + 1
		iterations[id], cold[id] = iterations[loop.Parent]*float64(loop.Trips), loop.Cold || cold[loop.Parent]
		for phase := paces[id].First; phase < paces[id].End && loops[id].Innermost && !cold[id]; phase++ {
			lengths[phase] = max(lengths[phase], iterations[id]*loops[id].Bound)
		}
	}
	eases := slices.Repeat([]float64{1}, len(loops))
	for id := 1; id < len(loops); id++ {
		own, beside := iterations[id]*loops[id].Bound, slices.Max(lengths[paces[id].First:paces[id].End])
		if cold[id] {
			eases[id] = rarity
		} else if own > 0 && beside > own {
			eases[id] = min(max(beside/own/doubt, 1), maxEase)
		}
	}
	return eases
}

// Holds reports whether a phase is one of p.
func (p Phases) Holds(phase int) bool { return p.First <= phase && phase < p.End }

// demand returns the share of each resource that some of the loops of a phase ask for.
func demand(paces []Pace, work [][]float64, phase int, counts func(loop int) bool) []float64 {
	shares := make([]float64, len(work[0]))
	for id := 1; id < len(paces); id++ {
		if counts(id) && paces[id].Holds(phase) {
			for resource, cycles := range work[id] {
				shares[resource] += cycles / paces[id].Interval
			}
		}
	}
	return shares
}

// slowToFit slows the innermost loops until no phase asks for more than there is.
func slowToFit(loops []Loop, paces []Pace, work [][]float64) {
	const roundingError = 1e-9
	var ofBanks, ofPEs [MaxPhases]float64
	for phase := range paces[0].End {
		shares := demand(paces, work, phase, func(id int) bool { return loops[id].Innermost })
		ofBanks[phase], ofPEs[phase] = shares[banks], slices.Max(shares[allPEs:])
	}
	for id := 1; id < len(loops); id++ {
		pace := &paces[id]
		if !loops[id].Innermost {
			continue
		}
		interval := pace.Interval * max(1, slices.Max(ofBanks[pace.First:pace.End]))
		if share := slices.Max(ofPEs[pace.First:pace.End]); share > 1+roundingError {
			// A cell cannot be split between two PEs.
			interval = max(interval, math.Ceil(pace.Interval*share-roundingError))
		}
		pace.Interval = interval
	}
}
