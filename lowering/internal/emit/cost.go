package emit

import (
	"cmp"
	"math"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/tree"
)

// strategy is a way to save loading in the loops that the host runs. Each costs the host cycles
// in every iteration, which are wasted if the graphs would stay resident anyway.
type strategy struct {
	hostComputes bool // the operations whose operands it has, and those that few PEs can hold
	packs        bool // several graphs become one
}

// strategies begins with the one that saves the most loading.
var strategies = []strategy{{hostComputes: true, packs: true}, {hostComputes: true}, {}}

// hostLoop is a loop that the host runs. A kernel's hostLoops[0] stands for the whole call.
type hostLoop struct {
	parent     int
	trips      float64
	first, end int // its steps
}

func expectedTrips(loop *tree.Loop) float64 {
	const usualTrips = 32
	if trips, isFixed := loop.FixedTrips(); isFixed {
		return float64(trips)
	}
	return float64(cmp.Or(loop.Trips, usualTrips))
}

// estimate returns the cycles of a call, with its loading, or infinity if a graph does not fit.
func (k *kernelBuilder) estimate(graphs []*ir.Graph) (cycles float64) {
	iterations := make([]float64, len(k.hostLoops)) // in a call
	loopOf := make([]int, len(k.host.Steps))
	iterations[0] = 1
	for id := 1; id < len(k.hostLoops); id++ {
		loop := k.hostLoops[id]
		iterations[id] = iterations[loop.parent] * loop.trips
		for step := loop.first; step < loop.end; step++ {
			loopOf[step] = id
		}
	}

	launches, home := make([]float64, len(graphs)), make([]int, len(graphs))
	for at, step := range k.host.Steps {
		times := iterations[loopOf[at]]
		cycles += times
		if step.Kind == ir.LaunchStep {
			cycles += times * float64(len(step.Args)+len(step.Results))
			launches[step.Target], home[step.Target] = times, loopOf[at]
		}
	}

	graphsIn := make([]int, len(k.hostLoops))
	for _, loop := range home {
		for ; loop != 0; loop = k.hostLoops[loop].parent {
			graphsIn[loop]++
		}
	}
	for i, g := range graphs {
		cost, fits := k.limits.Survey(g)
		if !fits {
			return math.Inf(1)
		}
		// The graph stays resident throughout each loop that has a context for all of its graphs.
		loop, loads := home[i], 1.0
		for loop != 0 && graphsIn[loop] <= k.limits.Contexts {
			loop = k.hostLoops[loop].parent
		}
		if loop != 0 {
			loads = iterations[loop] * float64(graphsIn[loop]-k.limits.Contexts) / float64(graphsIn[loop]-1)
		}
		cycles += launches[i]*cost.Launch + loads*cost.Load
	}
	return cycles
}
