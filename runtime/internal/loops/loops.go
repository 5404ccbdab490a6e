// Package loops works out how fast each loop of a configuration ran, and why. The summary,
// the statistics and the report all take their figures and causes from here.
package loops

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/sim"
)

// Profile is all launches of one configuration.
type Profile struct {
	Graph            *ir.Graph
	Mapped           *witness.Configuration // nil on the graph simulator, and without a profile
	Analysis         analysis.Configuration // of Mapped
	Usage            []sim.Usage            // by unit; nil if the simulator does not count it
	Launches, Cycles uint64

	Threaded   bool // the program started a thread
	LateMemory bool // caches or a system simulator chose the latencies, so the mapping cannot foresee them
	Hierarchy  Hierarchy
}

// Loop is a loop of a graph as it ran. Intervals are cycles per iteration.
type Loop struct {
	ir.Loop
	Depth     int // 1 for a loop in no other
	Innermost bool
	// Iterations counts those that it started, and so the Wasted ones too.
	Iterations uint64
	Events

	// Achieved is 0 if unknown, as are ResourceBound and Mapped on the graph simulator.
	Achieved        float64
	ResourceBound   float64
	RecurrenceBound float64
	Mapped          float64
	Limit           analysis.Limit // what sets Mapped
	Critical        []ir.ActorID   // its slowest recurrence

	// Cycles is its time without its waits for loops beside it, and OwnCycles the part
	// of that for which its inner loops are not to blame.
	Cycles, OwnCycles float64
	Diagnosis         Diagnosis

	actors       []ir.ActorID // but for those of inner loops
	innerCycles  float64      // of the loops directly in it, added up
	longestInner float64
	hasSiblings  bool // it, or a loop around it, lies beside another that has run
}

// Interval is the measured cycles per iteration, or else the predicted ones.
func (l *Loop) Interval() float64 { return cmp.Or(l.Achieved, l.foreseen()) }

// foreseen is the interval that is known without a run.
func (l *Loop) foreseen() float64 { return max(l.Mapped, l.RecurrenceBound) }

// unforeseen is how far the loop's own cycles per iteration exceed foreseen.
func (l *Loop) unforeseen() float64 { return l.OwnCycles/float64(l.Iterations) - l.foreseen() }

// measurer relates a profile's counts to actors.
type measurer struct {
	Profile
	loops   []Loop
	byActor []sim.Usage // zero for an actor without a unit of its own
	bySlot  []sim.Usage
}

func measureGraph(p Profile) []Loop {
	m := &measurer{Profile: p, loops: outline(p.Graph)}
	m.distributeUsage()
	m.findSiblings()
	for i := range slices.Backward(m.loops) {
		loop := &m.loops[i]
		m.countEvents(loop)
		switch {
		case p.Mapped != nil:
			m.measureMapped(loop, &p.Analysis.Loops[i])
		case p.Usage != nil:
			m.measureIdeal(loop)
		}
		loop.Wasted = min(loop.Wasted, loop.Iterations)
		m.apportion(loop)
		if loop.Iterations > 0 {
			loop.Diagnosis = m.diagnose(loop)
			loop.Diagnosis.Clause += m.lesserConflicts(loop)
		}
	}
	return m.loops
}

// outline returns what the graph alone says about its loops.
func outline(g *ir.Graph) []Loop {
	loops := make([]Loop, len(g.Loops))
	children := make([]int, len(g.Loops)+1)
	for _, loop := range g.Loops {
		children[loop.Parent]++
	}
	for i, source := range g.Loops {
		loop := &loops[i]
		*loop = Loop{Loop: source, Depth: 1, Innermost: children[i+1] == 0}
		if source.Parent != 0 {
			loop.Depth += loops[source.Parent-1].Depth
		}
	}
	for id := range g.Actors {
		if in := g.Actors[id].Loop; in != 0 {
			loops[in-1].actors = append(loops[in-1].actors, ir.ActorID(id))
		}
	}
	return loops
}

func (m *measurer) distributeUsage() {
	m.byActor = make([]sim.Usage, len(m.Graph.Actors))
	if m.Mapped == nil {
		copy(m.byActor, m.Usage)
		return
	}
	m.bySlot = make([]sim.Usage, len(m.Mapped.Slots))
	for unit, usage := range m.Usage {
		slot := m.Analysis.Decoded[unit]
		m.bySlot[slot] = usage
		if actor := m.Mapped.Slots[slot].Actor; actor != witness.NoActor {
			m.byActor[actor] = usage
		}
	}
}

// findSiblings leaves out the loops that never ran, as the remainder of an unrolled loop often does not.
func (m *measurer) findSiblings() {
	hasFired := func(id ir.ActorID) bool { return m.byActor[id].Firing > 0 }
	running := make([]int, len(m.loops)+1) // the children of each loop, and first those of the graph
	for i := range m.loops {
		if slices.ContainsFunc(m.loops[i].actors, hasFired) {
			running[m.loops[i].Parent]++
		}
	}
	for i := range m.loops {
		loop := &m.loops[i]
		loop.hasSiblings = running[loop.Parent] > 1 || loop.Parent != 0 && m.loops[loop.Parent-1].hasSiblings
	}
}

// apportion divides a loop's cycles between it and its inner loops, which come first.
func (m *measurer) apportion(loop *Loop) {
	loop.Cycles = min(max(loop.Interval()*float64(loop.Iterations), loop.longestInner), float64(m.Cycles))
	loop.OwnCycles = max(loop.Cycles-loop.innerCycles, 0)
	if loop.Parent != 0 {
		parent := &m.loops[loop.Parent-1]
		parent.innerCycles += loop.Cycles
		parent.longestInner = max(parent.longestInner, loop.Cycles)
	}
}

// TotalCycles adds up the cycles of the outermost loops.
func TotalCycles(loops []Loop) (cycles float64) {
	for i := range loops {
		if loops[i].Parent == 0 {
			cycles += loops[i].Cycles
		}
	}
	return cycles
}
