package script

import "github.com/weft/weft/ir"

// ranker puts the actors in the order of a sequential program: producers first, and each loop
// in one piece, with its next iteration at the end. The order affects only how much code is written.
type ranker struct {
	*graph
	loops   []ir.Loop
	members [][]*actor // by loop, with those of its inner loops
	entered []bool     // by loop
	ends    []int      // by loop
	visited []bool     // by actor
	next    int
}

func (g *graph) rankActors(source *ir.Graph) {
	count := len(source.Loops) + 1
	r := &ranker{
		graph: g, loops: source.Loops, visited: make([]bool, len(g.actors)),
		members: make([][]*actor, count), entered: make([]bool, count), ends: make([]int, count),
	}
	for i := range g.actors {
		for loop := g.actors[i].source.Loop; loop != 0; loop = r.parent(loop) {
			r.members[loop] = append(r.members[loop], &g.actors[i])
		}
	}
	for i := range g.actors {
		r.visit(&g.actors[i])
	}
	r.ends[0] = r.next
	for i := range g.actors {
		g.actors[i].laterRank = r.ends[g.actors[i].source.Loop]
	}
}

func (r *ranker) parent(loop ir.LoopID) ir.LoopID { return r.loops[loop-1].Parent }

func (r *ranker) visit(a *actor) {
	var outermost ir.LoopID
	for loop := a.source.Loop; loop != 0 && !r.entered[loop]; loop = r.parent(loop) {
		outermost = loop
	}
	if outermost != 0 {
		r.visitLoop(outermost)
	}
	if r.visited[a.id] {
		return
	}
	r.visited[a.id] = true
	r.visitProducers(a, 0)
	a.rank, r.next = r.next, r.next+1
}

func (r *ranker) visitLoop(loop ir.LoopID) {
	r.entered[loop] = true
	for _, a := range r.members[loop] {
		r.visitProducers(a, loop)
	}
	for _, a := range r.members[loop] {
		r.visit(a)
	}
	r.ends[loop], r.next = r.next, r.next+1
}

// visitProducers visits those for the first firing of a, but not those within a loop, unless that is 0.
func (r *ranker) visitProducers(a *actor, outside ir.LoopID) {
	inputs := a.source.Inputs
	if a.source.Kind == ir.Carry || a.source.Kind == ir.Invariant {
		inputs = inputs[:1]
	}
	for _, in := range inputs {
		if in.IsToken() && (outside == 0 || !r.isWithin(&r.actors[in.Actor], outside)) {
			r.visit(&r.actors[in.Actor])
		}
	}
}

func (r *ranker) isWithin(a *actor, outer ir.LoopID) bool {
	loop := a.source.Loop
	for loop > outer {
		loop = r.parent(loop)
	}
	return loop == outer
}
