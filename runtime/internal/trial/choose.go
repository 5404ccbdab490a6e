package trial

import "math/bits"

// leastGain is the least speed-up for which a candidate is taken. Less is within the error of a sample.
const leastGain = 1.05

// Cost is what a candidate's calls take in all, in cycles.
type Cost struct {
	Host float64
	// Fabric leaves out the loading of the configuration at a call's start. Load is the cost of one such load.
	Fabric, Load float64
}

// Verdict says whether a candidate goes on the fabric, and its cycles there. Loading is the part of Cycles
// for the configuration loads that it adds: its own, and those of the candidates that it displaces.
type Verdict struct {
	Taken           bool
	Cycles, Loading float64
}

// Choose starts with all of offloaded on the fabric, and drops the candidate that loses
// most until the rest all gain.
func (t *Turns) Choose(costs []Cost, offloaded Set) []Verdict {
	verdicts := make([]Verdict, len(costs))
	for offloaded != 0 {
		worst, worstLoss := -1, 0.0
		for candidate, cost := range costs {
			self := Set(1) << candidate
			if offloaded&self == 0 {
				continue
			}
			loading := t.loading(costs, offloaded) - t.loading(costs, offloaded&^self)
			verdicts[candidate] = Verdict{Taken: true, Cycles: cost.Fabric + loading, Loading: loading}
			if loss := leastGain*verdicts[candidate].Cycles - cost.Host; loss > worstLoss {
				worst, worstLoss = candidate, loss
			}
		}
		if worst < 0 {
			break
		}
		verdicts[worst].Taken, offloaded = false, offloaded&^(1<<worst)
	}
	return verdicts
}

func (t *Turns) loading(costs []Cost, offloaded Set) (cycles float64) {
	for rest := offloaded; rest != 0; rest &= rest - 1 {
		candidate := bits.TrailingZeros32(uint32(rest))
		cycles += costs[candidate].Load * float64(t.loads(candidate, offloaded))
	}
	return cycles
}
