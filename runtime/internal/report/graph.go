package report

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/sim"
)

// edgeID indexes configurationView.Edges.
type edgeID int32

const noUnit sim.Unit = -1

// configurationView is one graph, with where it was put and what it did.
type configurationView struct {
	Name     string `json:"name"`
	Kernel   string `json:"kernel"`
	Launches uint64 `json:"launches"`
	Cycles   uint64 `json:"cycles"`
	Mapped   bool   `json:"mapped"`
	Profiled bool   `json:"profiled"`

	Actors []actorView `json:"actors"`
	Edges  []edgeView  `json:"edges"`
	Loops  []loopView  `json:"loops"` // loop N is at N-1
	Units  []unitView  `json:"units"`
	Wires  []wireView  `json:"wires"`
	Films  []film      `json:"films"`

	graph    *ir.Graph
	loops    []loops.Loop
	heaviest *loops.Source // the loop that is to blame for the most cycles, or nil
	into     [][]edgeID    // by actor
	wires    map[sim.Edge]wireID
}

type actorView struct {
	Name     string     `json:"name"`
	Detail   string     `json:"detail,omitzero"` // its type and contract
	Place    placeID    `json:"place"`
	Loop     ir.LoopID  `json:"loop"`
	First    ir.ActorID `json:"first"`             // of the actors that repeat one operation of the source
	Unit     sim.Unit   `json:"unit"`              // that does its work, or noUnit
	Absorbed bool       `json:"absorbed,omitzero"` // that unit is another actor's
	Memory   bool       `json:"memory,omitzero"`
	Critical bool       `json:"critical,omitzero"`
	Reason   string     `json:"reason,omitzero"` // for the edge that orders it
}

type edgeView struct {
	From     ir.ActorID `json:"from"`
	To       ir.ActorID `json:"to"`
	Role     string     `json:"role"`
	Back     bool       `json:"back,omitzero"` // it leads to the next iteration
	Critical bool       `json:"critical,omitzero"`
	Reason   string     `json:"reason,omitzero"` // set on an ordering edge

	input int
}

func newConfigurationView(c *Configuration, f *fabric.Fabric, places *places) *configurationView {
	v := &configurationView{
		Launches: c.Launches, Cycles: c.Cycles, Mapped: c.Mapped != nil, Profiled: c.Usage != nil,
		graph: c.Graph, loops: c.Loops, into: make([][]edgeID, len(c.Graph.Actors)), wires: map[sim.Edge]wireID{},
	}
	for id := range ir.ActorID(len(c.Graph.Actors)) {
		v.addActor(id, places)
	}
	for id := range ir.ActorID(len(c.Graph.Actors)) {
		v.explainOrder(id)
	}
	if v.Mapped {
		v.addSlots(c, f)
	} else {
		v.addIdealUnits()
	}
	for unit, usage := range c.Usage {
		v.Units[unit].count(usage)
	}
	v.addLoops(c, places)
	firstCopy := foldLoops(c.Graph)
	for i := range v.Loops {
		v.Loops[i].First = firstCopy[i+1]
	}
	for id, first := range foldActors(c.Graph, firstCopy) {
		v.Actors[id].First = first
	}
	return v
}

func (v *configurationView) addActor(id ir.ActorID, places *places) {
	actor := &v.graph.Actors[id]
	view := actorView{
		Name: v.graph.ActorName(id), Place: places.of(actor.Pos), Loop: actor.Loop,
		Unit: noUnit, Memory: actor.Kind.AccessesMemory(),
	}
	if actor.Type != arith.None {
		view.Detail = actor.Type.String() + " "
	}
	if actor.Contract != nil {
		view.Detail += actor.Contract.String()
	}
	v.Actors = append(v.Actors, view)
	repeats := actor.Kind == ir.Carry || actor.Kind == ir.Invariant
	for i, in := range actor.Inputs {
		if in.IsToken() {
			v.into[id] = append(v.into[id], edgeID(len(v.Edges)))
			back := repeats && i > 0 || actor.Lag > 0 && i == len(actor.Inputs)-1
			v.Edges = append(v.Edges, edgeView{From: in.Actor, To: id, Role: actor.Kind.InputName(i), Back: back, input: i})
		}
	}
}

// explainOrder gives an access's reason to its ctrl edge, and to the edges that bring
// that token from the accesses that it waits for.
func (v *configurationView) explainOrder(id ir.ActorID) {
	access := &v.graph.Actors[id]
	if !access.Kind.AccessesMemory() || access.Note == "" {
		return
	}
	v.Actors[id].Reason = access.Note
	for queue := []ir.ActorID{id}; len(queue) > 0; queue = queue[1:] {
		types := v.graph.Actors[queue[0]].InputTypes()
		for _, e := range v.into[queue[0]] {
			edge := &v.Edges[e]
			if types[edge.input] != arith.None || edge.Reason != "" {
				continue
			}
			// Anything else only says that the access is reached.
			switch from := &v.graph.Actors[edge.From]; {
			case from.Kind.AccessesMemory():
				edge.Reason = access.Note
			case from.Type == arith.None && from.Kind != ir.Start:
				edge.Reason, queue = access.Note, append(queue, edge.From)
			case queue[0] == id:
				edge.Reason = access.Note
			}
		}
	}
}

// markCycle marks actors that are listed in the order of the flow, and the edges between them.
func (v *configurationView) markCycle(cycle []ir.ActorID) {
	for i, id := range cycle {
		v.Actors[id].Critical = true
		for _, e := range v.into[cycle[(i+1)%len(cycle)]] {
			if v.Edges[e].From == id {
				v.Edges[e].Critical = true
			}
		}
	}
}

// pathBetween returns the edges from one actor to another that pass only actors without
// a unit of their own. It is empty if there are none.
func (v *configurationView) pathBetween(from, to ir.ActorID) []edgeID {
	onward := map[ir.ActorID]edgeID{}
	for queue := []ir.ActorID{to}; len(queue) > 0; queue = queue[1:] {
		for _, e := range v.into[queue[0]] {
			source := v.Edges[e].From
			if source == from {
				path := []edgeID{e}
				for at := queue[0]; at != to; at = v.Edges[onward[at]].To {
					path = append(path, onward[at])
				}
				return path
			}
			if _, seen := onward[source]; !seen && v.Actors[source].Absorbed {
				onward[source], queue = e, append(queue, source)
			}
		}
	}
	return nil
}
