package loops

import (
	"fmt"
	"slices"
)

const (
	// launchCycles is the allowance for what a launch does before and after its loops.
	launchCycles = 100
	// takingTurns is the ratio of actual to fully overlapped time above which a loop's copies are said not to overlap.
	takingTurns = 1.5
)

// nest is the loops of one graph that come from one source loop, in one place of the source's nest.
//
// The engines time each loop, but do not say which ran at once. So a nest's time lies between overlapped and
// total. The enclosing nest decides where: cycles that it cannot otherwise explain go to the nests inside it.
type nest struct {
	source *Source // nil for the graph as a whole
	inner  []*nest

	total    float64 // cycles, added up over the loops
	longest  float64
	shared   float64 // the total, if the copies of each loop were at work at once
	foreseen float64 // of shared, what their own operations would take

	heaviest *Loop
	copies   int // of the heaviest
}

// innerFor returns the nest in n for a source loop, which may be new.
func (n *nest) innerFor(source *Source) *nest {
	index := slices.IndexFunc(n.inner, func(inner *nest) bool { return inner.source == source })
	if index >= 0 {
		return n.inner[index]
	}
	n.inner = append(n.inner, &nest{source: source})
	return n.inner[len(n.inner)-1]
}

func (n *nest) add(loop *Loop, copies int) {
	if loop.Cycles > n.longest {
		n.longest, n.heaviest, n.copies = loop.Cycles, loop, copies
	}
	n.total += loop.Cycles
	n.shared += loop.Cycles / float64(copies)
	n.foreseen += loop.foreseen() * float64(loop.Iterations) / float64(copies)
}

// overlapped is the nest's time if its copies overlap fully.
func (n *nest) overlapped() float64 { return max(n.longest, n.shared) }

// room is the extra time if the copies never overlap. It is 0 if that is too small a part
// of around, the enclosing nest's cycles, to be measured there.
func (n *nest) room(around float64) float64 {
	const leastShare = 0.05
	if room := n.total - n.overlapped(); room >= leastShare*around {
		return room
	}
	return 0
}

// settle divides the cycles of n among the nests in it, and credits their source loops.
func (n *nest) settle(cycles float64, graph int) (innerCycles float64) {
	unexplained, room := cycles-n.foreseen, 0.0
	for _, inner := range n.inner {
		unexplained -= inner.overlapped()
		room += inner.room(cycles)
	}
	// apart runs from 0, if copies overlap fully, to 1 if they never do.
	apart := 0.0
	if unexplained > 0 && room > 0 {
		apart = min(unexplained/room, 1)
	}
	for _, inner := range n.inner {
		if inner.heaviest == nil {
			continue
		}
		taken := min(inner.overlapped()+apart*inner.room(cycles), cycles)
		inner.credit(taken, inner.settle(taken, graph), graph)
		innerCycles += taken
	}
	return innerCycles
}

func (n *nest) credit(cycles, innerCycles float64, graph int) {
	s := n.source
	own := max(cycles-innerCycles, 0)
	s.Cycles += cycles
	s.OwnCycles += own
	if cycles <= s.heaviest {
		return
	}
	width := max(n.heaviest.Width, 1)
	s.heaviest, s.Graph, s.Diagnosis, s.AtATime = cycles, graph, n.heaviest.Diagnosis, width*n.copies
	if n.copies > 1 && cycles > takingTurns*n.overlapped() && own > innerCycles {
		s.AtATime = width
		s.Diagnosis = Diagnosis{
			Cause: Starvation, Actors: n.heaviest.Critical,
			Clause: fmt.Sprintf("because its %d copies wait for each other", n.copies),
			Advice: "Look for the ordering edges between the copies, and the accesses that need them.",
		}
	}
}
