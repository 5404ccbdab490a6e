package timing

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
)

// MaxPhases bounds the phases of a launch. Beyond it, loops that take turns count as running at once.
const MaxPhases = 16

// Phases is a range of a launch's stretches of time, from First up to End. It is unrelated to a loop's
// phase token. Loops that take turns have different phases, and loops that may run at once share one.
type Phases struct {
	First, End int
}

// Overlaps reports whether p and other share a phase.
func (p Phases) Overlaps(other Phases) bool { return p.First < other.End && other.First < p.End }

// part returns the share of p that some of its turns take. It is never empty.
func (p Phases) part(turns Phases, of int) Phases {
	first := p.First + (p.End-p.First)*turns.First/of
	return Phases{First: first, End: max(first+1, p.First+(p.End-p.First)*turns.End/of)}
}

// findPhases returns each loop's phases.
func findPhases(n *netlist.Netlist, loops []Loop) []Phases {
	// A loop's place is the turns of its parent in which it may run.
	places, turns := make([]Phases, len(loops)), make([]int, len(loops))
	for id := range loops {
		turns[id] = 1
		if !loops[id].Innermost {
			turns[id] = loops[id].findTurns(n, places)
		}
	}
	needed := make([]int, len(loops))
	for id := len(loops) - 1; id >= 0; id-- {
		needed[id] = min(max(needed[id], 1)*turns[id], MaxPhases)
		if id > 0 {
			parent := n.Loops[id-1].Parent
			needed[parent] = max(needed[parent], needed[id])
		}
	}
	phases := []Phases{{End: needed[0]}}
	for i, loop := range n.Loops {
		phases = append(phases, phases[loop.Parent].part(places[i+1], turns[loop.Parent]))
	}
	return phases
}

// findTurns returns the longest chain of loops directly inside l that wait for each
// other, and sets each one's place in it. One iteration's loops overlap with the
// next iteration's, unless a recurrence joins them.
func (l *Loop) findTurns(n *netlist.Netlist, places []Phases) int {
	children := make([]ir.LoopID, len(l.Cells)) // that hold each cell; l's ID for its own
	for i, id := range l.Cells {
		child := n.Cells[id].Loop
		for child != l.ID && n.Loops[child-1].Parent != l.ID {
			child = n.Loops[child-1].Parent
		}
		children[i] = child
	}
	binds := func(arc *Arc) bool { return arc.Lag == 0 && (l.ID == 0 || l.Cycles.Joined(arc.Tail, arc.Head)) }
	crosses := func(from, to int) int {
		if children[from] != l.ID && children[from] != children[to] {
			return 1
		}
		return 0
	}
	before, after := make([]int, len(l.Cells)), make([]int, len(l.Cells))
	for i := range l.Arcs {
		if arc := &l.Arcs[i]; binds(arc) {
			before[arc.Head] = max(before[arc.Head], before[arc.Tail]+crosses(arc.Tail, arc.Head))
		}
		if arc := &l.Arcs[len(l.Arcs)-1-i]; binds(arc) {
			after[arc.Tail] = max(after[arc.Tail], after[arc.Head]+crosses(arc.Head, arc.Tail))
		}
	}
	earlier, later := map[ir.LoopID]int{}, map[ir.LoopID]int{}
	turns := 1
	for i, child := range children {
		if child != l.ID {
			earlier[child], later[child] = max(earlier[child], before[i]), max(later[child], after[i])
			turns = max(turns, earlier[child]+later[child]+1)
		}
	}
	for child := range earlier {
		places[child] = Phases{First: earlier[child], End: turns - later[child]}
	}
	return turns
}
