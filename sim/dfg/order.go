package dfg

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/weft/weft/ir"
)

// edgeFilter says whether the edge into an actor's i-th input counts.
type edgeFilter func(id ir.ActorID, i int) bool

// components returns the strongly connected components of part of a graph,
// producers first.
func components(g *ir.Graph, members []ir.ActorID, counts edgeFilter) [][]ir.ActorID {
	edges := simple.NewDirectedGraph()
	for _, id := range members {
		edges.AddNode(simple.Node(id))
	}
	for _, id := range members {
		for i, in := range g.Actors[id].Inputs {
			if in.IsToken() && in.Actor != id && edges.Node(int64(in.Actor)) != nil && counts(id, i) {
				edges.SetEdge(simple.Edge{F: simple.Node(in.Actor), T: simple.Node(id)})
			}
		}
	}
	// Each nil among the sorted nodes stands for the next of the cyclic components.
	sorted, err := topo.SortStabilized(edges, nil)
	var cyclic topo.Unorderable
	errors.As(err, &cyclic)
	found := make([][]ir.ActorID, len(sorted))
	for i, node := range sorted {
		if node != nil {
			found[i] = []ir.ActorID{ir.ActorID(node.ID())}
			continue
		}
		for _, member := range cyclic[0] {
			found[i] = append(found[i], ir.ActorID(member.ID()))
		}
		cyclic = cyclic[1:]
	}
	return found
}

func allActors(g *ir.Graph) []ir.ActorID {
	ids := make([]ir.ActorID, len(g.Actors))
	for i := range ids {
		ids[i] = ir.ActorID(i)
	}
	return ids
}

// maxOpenings bounds how deep into a nest of loops firingOrder looks, and so its time.
const maxOpenings = 12

// firingOrder lists the actors, producers first, in runs. A run is either one
// actor, which can fire in batches, or an innermost recurrence, round which tokens
// go one at a time. The order affects only speed.
func firingOrder(g *ir.Graph) [][]ir.ActorID {
	return orderOpened(g, allActors(g), -1, maxOpenings)
}

// orderOpened orders members as if loops up to opened had no back edges.
func orderOpened(g *ir.Graph, members []ir.ActorID, opened ir.LoopID, openingsLeft int) [][]ir.ActorID {
	counts := func(id ir.ActorID, i int) bool {
		actor := &g.Actors[id]
		return !actor.LoopsBack(i) || actor.Loop > opened
	}
	var runs [][]ir.ActorID
	for _, component := range components(g, members, counts) {
		if len(component) == 1 {
			runs = append(runs, component)
			continue
		}
		next := ir.LoopID(math.MaxInt32)
		if openingsLeft > 0 {
			next = outermostLoop(g, component, opened)
		}
		inner := orderOpened(g, component, next, openingsLeft-1)
		if len(inner) == len(component) {
			runs = append(runs, slices.Concat(inner...))
		} else {
			runs = append(runs, inner...)
		}
	}
	return runs
}

func headsLoop(actor *ir.Actor) bool { return actor.Kind == ir.Carry || actor.Kind == ir.Invariant }

// outermostLoop returns the first loop after opened that has a head among members.
func outermostLoop(g *ir.Graph, members []ir.ActorID, opened ir.LoopID) ir.LoopID {
	outermost := ir.LoopID(math.MaxInt32)
	for _, id := range members {
		if actor := &g.Actors[id]; (headsLoop(actor) || actor.Lag > 0) && actor.Loop > opened {
			outermost = min(outermost, actor.Loop)
		}
	}
	return outermost
}
