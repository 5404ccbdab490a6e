// Package overtake keeps a release from publishing what follows it in the source.
//
// A release waits for all earlier accesses, but later ones need not wait for it, and the race
// detector dates an access by when it is performed. So a [Strand] finds the plain accesses that
// have overtaken a release, and has them dated again when the thread reaches their place: before
// the next release that waits for them, before the next acquire, or at the end of the launch.
//
// A release waits for just those accesses from which a chain of tokens leads to it. To find them,
// shadow.go runs the graph a second time, but only as far as each release needs.
package overtake

import (
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// maxKept bounds the accesses that are kept between two releases. Past it, a launch is no longer followed.
const maxKept = 1 << 22

// Strand is a thread's strand, as the engines of one kernel use it.
type Strand struct {
	sim.Strand
	shadows []*shadow // by graph; nil where nothing can overtake
	running *shadow   // may be nil
}

// NewStrand returns nil if no access of any of the graphs can overtake a release. A graph's lanes
// must be expanded, and it may be nil.
func NewStrand(strand sim.Strand, graphs []*ir.Graph) *Strand {
	redater, ok := strand.(sim.Redater)
	if !ok {
		return nil
	}
	s := &Strand{Strand: strand, shadows: make([]*shadow, len(graphs))}
	for i, g := range graphs {
		if g != nil && canOvertake(g) {
			s.shadows[i] = newShadow(g, redater)
		}
	}
	if !slices.ContainsFunc(s.shadows, func(s *shadow) bool { return s != nil }) {
		return nil
	}
	return s
}

// Begin comes before a launch of one of the graphs.
func (s *Strand) Begin(graph int, params []uint64) {
	if s.running = s.shadows[graph]; s.running != nil {
		s.running.begin(params)
	}
}

// End follows a launch.
func (s *Strand) End() {
	if s.running != nil {
		s.running.redateAll()
	}
	s.running = nil
}

// Drive implements [sim.Driver].
func (s *Strand) Drive(step sim.Step) error { return (&sim.Port{Strand: s.Strand}).Drive(step) }

// Perform implements [sim.Strand].
func (s *Strand) Perform(action *sim.Action) (sim.Outcome, error) {
	if s.running == nil {
		return s.Strand.Perform(action)
	}
	a := s.running.actorAt(action.Site)
	if a == nil || (a.releases && !s.running.catchUp(a)) || s.running.kept > maxKept {
		s.running = nil
		return s.Strand.Perform(action)
	}
	if a.acquires {
		s.running.redateAll()
	}
	outcome, err := s.Strand.Perform(action)
	s.running.note(a, action, outcome)
	return outcome, err
}

// performed is a plain access that no release has yet waited for.
type performed struct {
	address  memory.Address
	mask     uint64 // of a vector's active lanes
	releases uint64 // how many the launch had made before it
}

// canOvertake reports whether some plain access may run before a release that precedes it.
func canOvertake(g *ir.Graph) bool {
	for id := range g.Actors {
		release := &g.Actors[id]
		if access, _ := ir.AccessOf(release.Contract); access.Ordering != ir.Release {
			continue
		}
		before := ancestors(g, []ir.ActorID{ir.ActorID(id)})
		for other := range g.Actors {
			plain := &g.Actors[other]
			if isPlain(plain) && (!before[other] || (plain.Loop != 0 && outermost(g, plain.Loop) == outermost(g, release.Loop))) {
				return true
			}
		}
	}
	return false
}

func isPlain(a *ir.Actor) bool {
	_, plain := a.Contract.(ir.Plain)
	return plain && !a.MMIO
}

func outermost(g *ir.Graph, loop ir.LoopID) ir.LoopID {
	for loop != 0 && g.Loops[loop-1].Parent != 0 {
		loop = g.Loops[loop-1].Parent
	}
	return loop
}

// ancestors marks some actors, and all from which tokens lead to them.
func ancestors(g *ir.Graph, pending []ir.ActorID) []bool {
	marked := make([]bool, len(g.Actors))
	for ; len(pending) > 0; pending = pending[1:] {
		if marked[pending[0]] {
			continue
		}
		marked[pending[0]] = true
		for _, in := range g.Actors[pending[0]].Inputs {
			if in.IsToken() {
				pending = append(pending, in.Actor)
			}
		}
	}
	return marked
}
