package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// The optimiser repeats a loop's body in lanes, and whole loops in copies. A graph does not
// record which actor repeats which, so this file works that out from their places in the source.
// It decides only how the graph is drawn.

// foldLoops returns the first copy of each loop. Both are numbered as in the graph, where 0 is no loop.
func foldLoops(g *ir.Graph) []ir.LoopID {
	type likeness struct {
		parent ir.LoopID
		pos    ir.Position
		width  int
		cold   bool
	}
	firstOf := map[likeness]ir.LoopID{}
	first := make([]ir.LoopID, len(g.Loops)+1)
	for i, loop := range g.Loops {
		id, key := ir.LoopID(i+1), likeness{first[loop.Parent], loop.Pos, loop.Width, loop.Cold}
		if firstOf[key] == 0 || loop.Pos.Line == 0 {
			firstOf[key] = id
		}
		first[id] = firstOf[key]
	}
	return first
}

// role is what an actor does for the source.
type role struct {
	loop      ir.LoopID
	pos       ir.Position
	operation string
	valueType arith.Type
	// neighbours tells apart the actors that steer different values, which share their loop's position.
	neighbours string
}

// foldActors returns the first actor that has each one's role, in any lane of any copy of its loop.
func foldActors(g *ir.Graph, firstCopy []ir.LoopID) []ir.ActorID {
	roles, lanes, unrolled := rolesOf(g), lanesOf(g, firstCopy), unrolledIn(g)
	counts := map[role]int{}
	for _, r := range roles {
		counts[r]++
	}
	// One lane may have several actors in a role, as a macro gives. Those stay apart.
	type part struct {
		role
		number int
	}
	seen, firstOf := map[role]int{}, map[part]ir.ActorID{}
	first := make([]ir.ActorID, len(roles))
	for id, r := range roles {
		repeats := lanes[r.loop]
		if !steers(&g.Actors[id]) {
			repeats *= unrolled
		}
		perLane := (counts[r] + repeats - 1) / repeats
		key := part{r, seen[r] % perLane}
		seen[r]++
		key.loop = firstCopy[r.loop]
		if _, known := firstOf[key]; !known {
			firstOf[key] = ir.ActorID(id)
		}
		first[id] = firstOf[key]
	}
	return first
}

// lanesOf returns how often each loop may repeat an operation of the source. The code around a
// loop is repeated too, as it starts and ends each lane of each copy.
func lanesOf(g *ir.Graph, firstCopy []ir.LoopID) []int {
	type family struct{ parent, first ir.LoopID }
	inner := map[family]int{}
	lanes := slices.Repeat([]int{1}, len(g.Loops)+1)
	for i, loop := range slices.Backward(g.Loops) {
		lanes[i+1] = max(lanes[i+1], loop.Width)
		copies := family{loop.Parent, firstCopy[i+1]}
		inner[copies] += lanes[i+1]
		lanes[loop.Parent] = max(lanes[loop.Parent], inner[copies])
	}
	return lanes
}

// unrolledIn returns how often the body of a loop that was unrolled whole may be repeated.
func unrolledIn(g *ir.Graph) int {
	repeats := 1
	for _, remark := range g.Remarks {
		if remark.Kind == ir.UnrolledWhole {
			repeats = min(repeats*remark.Factor, len(g.Actors))
		}
	}
	return repeats
}

func rolesOf(g *ir.Graph) []role {
	roles := make([]role, len(g.Actors))
	for id := range g.Actors {
		actor := &g.Actors[id]
		roles[id] = role{loop: actor.Loop, pos: actor.Pos, operation: operationOf(actor), valueType: actor.Type}
	}
	neighbours := make([][]string, len(g.Actors))
	meet := func(id, other ir.ActorID) {
		if a, b := &g.Actors[id], &g.Actors[other]; a.Loop == b.Loop && steers(a) && !steers(b) {
			neighbours[id] = append(neighbours[id], fmt.Sprint(operationOf(b), b.Pos.Line, ":", b.Pos.Column))
		}
	}
	for id := range ir.ActorID(len(g.Actors)) {
		for _, in := range g.Actors[id].Inputs {
			if in.IsToken() {
				meet(id, in.Actor)
				meet(in.Actor, id)
			}
		}
	}
	for id, names := range neighbours {
		slices.Sort(names)
		roles[id].neighbours = strings.Join(slices.Compact(names), " ")
	}
	return roles
}

func steers(actor *ir.Actor) bool { return actor.Kind != ir.Compute && !actor.Kind.AccessesMemory() }

func operationOf(actor *ir.Actor) string {
	if actor.Kind == ir.Compute {
		return actor.Operation.Op.String()
	}
	return actor.Kind.String()
}
