package rc11

import "github.com/weft/weft/sim/consistency"

const (
	randomStream = 0x77656674 // the second half of the generator's seed

	// weakVersions is how many versions of an object the weak model keeps.
	weakVersions = 6
	// One weak compare-exchange in this many fails although it could succeed.
	spuriousOdds = 8
)

// keptVersions returns how many versions of each object the model can choose from.
func (o Options) keptVersions() int {
	switch {
	case o.Model != consistency.Weak:
		return 1
	case o.Provider != nil:
		return providedVersions
	default:
		return weakVersions
	}
}

// draw picks a position from floor to newest. Half of all draws are the newest
// outright, which is what makes a spin loop end.
func (e *Engine) draw(floor, newest int) int {
	if floor == newest {
		return newest
	}
	older := newest - floor
	return min(floor+e.random.IntN(2*older), newest)
}

func (e *Engine) failsSpuriously() bool {
	return e.options.Model == consistency.Weak && e.random.IntN(spuriousOdds) == 0
}
