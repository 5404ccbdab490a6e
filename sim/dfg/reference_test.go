package dfg_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/lone"
)

// reference simulates the plain way: each edge is a queue of its own, and in each
// cycle every actor may fire once on the tokens that earlier cycles gave.
type reference struct {
	t       *testing.T
	space   *memory.Space
	params  []uint64
	actors  []*referenceActor
	edges   map[ir.Input][]*edge // by the output that feeds them
	arrived map[uint64][]func()  // deliveries, by the first cycle in which they can be used
	conditions

	now     uint64
	firing  sim.Firing // the one that is being made
	retires uint64     // when its results are there
	verdict
}

// conditions are what a launch runs under.
type conditions struct {
	from, to uint64 // the window to record
	slow     bool   // accesses retire late, by lone.Delay
}

// verdict is all that can be seen of a launch, apart from memory.
type verdict struct {
	results   []uint64
	counts    sim.Counts
	usage     []sim.Usage
	recording sim.Recording
}

// host stands for the consumer of a result.
const host sim.Unit = -1

type edge struct {
	name     sim.Edge
	static   bool
	values   []uint64
	underway []uint64 // the cycles in which more arrive
	taken    bool     // by the firing that is being made
}

type referenceActor struct {
	*ir.Actor
	id                 ir.ActorID
	in                 []*edge
	busy               bool
	value, limit, step uint64
	retiredAt          uint64
	orderingWait       uint64 // since its last firing
}

func runReference(t *testing.T, g *ir.Graph, space *memory.Space, params []uint64, under conditions) verdict {
	r := &reference{t: t, space: space, params: params, conditions: under}
	r.edges, r.arrived = map[ir.Input][]*edge{}, map[uint64][]func(){}
	r.usage, r.recording = make([]sim.Usage, len(g.Actors)), sim.Recording{From: r.from, To: r.to}
	for id := range g.Actors {
		a := &referenceActor{Actor: &g.Actors[id], id: ir.ActorID(id)}
		for i, in := range a.Inputs {
			a.in = append(a.in, r.newEdge(in))
			a.in[i].name = sim.Edge{To: sim.Unit(id), Input: int32(i)}
		}
		r.actors = append(r.actors, a)
	}
	var resultEdges []*edge
	for _, result := range g.Results {
		resultEdges = append(resultEdges, r.newEdge(result.From))
		resultEdges[len(resultEdges)-1].name.To = host
	}
	for ; r.now <= r.counts.Cycles; r.now++ {
		r.cycle()
	}
	for i, e := range resultEdges {
		r.results = append(r.results, e.take()&g.Results[i].Type.Mask())
	}
	for i := range r.usage {
		r.usage[i].Starved = r.counts.Cycles - r.usage[i].Total()
	}
	return r.verdict
}

func (r *reference) newEdge(in ir.Input) *edge {
	switch in.Kind {
	case ir.Immediate:
		return &edge{static: true, values: []uint64{in.Value}}
	case ir.Parameter:
		return &edge{static: true, values: []uint64{r.params[in.Value]}}
	default:
		e := &edge{}
		r.edges[in] = append(r.edges[in], e)
		return e
	}
}

func (e *edge) empty() bool { return len(e.values) == 0 }

func (e *edge) take() uint64 {
	value := e.values[0]
	if !e.static {
		e.values, e.taken = e.values[1:], true
	}
	return value
}

func (r *reference) cycle() {
	for _, deliver := range r.arrived[r.now] {
		deliver()
	}
	delete(r.arrived, r.now)
	if r.now == r.from {
		r.recordInFlight()
	}
	for _, a := range r.actors {
		r.firing, r.retires = sim.Firing{Cycle: r.now, Unit: sim.Unit(a.id)}, r.now+1
		if r.fire(a) {
			r.count(a)
		} else if a.Kind.AccessesMemory() && !slices.ContainsFunc(a.in[:len(a.in)-1], (*edge).empty) {
			a.orderingWait++
		}
	}
}

func (r *reference) count(a *referenceActor) {
	r.counts = sim.Counts{Cycles: max(r.counts.Cycles, r.retires), Firings: r.counts.Firings + 1}
	r.usage[a.id].Firing++
	if a.orderingWait > 0 && r.followsAccess(a.Inputs[len(a.Inputs)-1], map[ir.ActorID]bool{}) {
		r.usage[a.id].OrderingWait += a.orderingWait
	}
	a.orderingWait = 0
	for _, e := range a.in {
		if e.taken {
			r.firing.Took, e.taken = append(r.firing.Took, e.name), false
		}
	}
	if r.now >= r.from && r.now < r.to {
		r.recording.Firings = append(r.recording.Firings, r.firing)
	}
}

// followsAccess reports whether in is an event that may come from an access.
func (r *reference) followsAccess(in ir.Input, seen map[ir.ActorID]bool) bool {
	from := r.actors[in.Actor]
	if !in.IsToken() || from.Outputs()[in.Port] != arith.None || seen[in.Actor] {
		return false
	}
	seen[in.Actor] = true
	return from.Kind.AccessesMemory() || slices.ContainsFunc(from.Inputs, func(in ir.Input) bool { return r.followsAccess(in, seen) })
}

func (r *reference) recordInFlight() {
	for _, a := range r.actors {
		for _, e := range a.in {
			if e.static {
				continue
			}
			for _, arrives := range append(slices.Repeat([]uint64{r.now}, len(e.values)), e.underway...) {
				r.recording.InFlight = append(r.recording.InFlight, sim.Token{Edge: e.name, Arrives: arrives})
			}
		}
	}
}

func (r *reference) give(a *referenceActor, firstPort int, values ...uint64) {
	r.firing.Word = values[0]
	for i, value := range values {
		for _, e := range r.edges[ir.Output(a.id, firstPort+i)] {
			e.underway = append(e.underway, r.retires)
			r.arrived[r.retires] = append(r.arrived[r.retires], func() {
				e.values, e.underway = append(e.values, value), e.underway[1:]
			})
			if e.name.To != host {
				r.firing.Sent = append(r.firing.Sent, sim.Token{Edge: e.name, Arrives: r.retires})
			}
		}
	}
}

func (r *reference) fire(a *referenceActor) bool {
	switch a.Kind {
	case ir.Start:
		if a.busy {
			return false
		}
		a.busy = true
		r.give(a, 0, 0)
	case ir.Stream:
		return r.fireStream(a)
	case ir.Carry, ir.Invariant:
		return r.fireLoopHead(a)
	case ir.Mux:
		if a.in[0].empty() || a.in[1+a.in[0].values[0]].empty() {
			return false
		}
		r.give(a, 0, a.in[1+a.in[0].take()].take())
	default:
		if slices.ContainsFunc(a.in, (*edge).empty) {
			return false
		}
		operands := make([]uint64, len(a.in)+3)
		for i, e := range a.in {
			operands[i] = e.take()
		}
		r.apply(a, operands[0], operands[1], operands[2])
	}
	return true
}

func (r *reference) fireStream(a *referenceActor) bool {
	if !a.busy {
		if slices.ContainsFunc(a.in, (*edge).empty) {
			return false
		}
		a.value, a.limit, a.step = a.in[0].take(), a.in[1].take(), a.in[2].take()
	}
	phase := r.must(a.Operation.Eval(a.value, a.limit, 0))
	r.give(a, 0, a.value, phase)
	a.value = (a.value + a.step) & a.Type.Mask()
	a.busy = phase == 1
	return true
}

func (r *reference) fireLoopHead(a *referenceActor) bool {
	switch {
	case !a.busy && a.in[0].empty(), a.busy && a.in[1].empty():
		return false
	case !a.busy:
		a.value, a.busy = a.in[0].take(), true
	case a.in[1].values[0] == 0:
		a.in[1].take()
		a.busy = false
		return true
	case a.Kind == ir.Invariant:
		a.in[1].take()
	case a.in[2].empty():
		return false
	default:
		a.in[1].take()
		a.value = a.in[2].take()
	}
	r.give(a, 0, a.value)
	return true
}

func (r *reference) apply(a *referenceActor, x, y, z uint64) {
	if r.slow && a.Kind.AccessesMemory() {
		r.retires = max(r.retires+lone.Delay(a.Pos.Line, x), a.retiredAt+1)
		a.retiredAt = r.retires
	}
	load := func() uint64 { return r.must(r.space.Load(x, a.Type.Bytes())) & a.Type.Mask() }
	store := func(value uint64) { r.must(0, r.space.Store(x, a.Type.Bytes(), value)) }
	switch a.Kind {
	case ir.Compute:
		r.give(a, 0, r.must(a.Operation.Eval(x, y, z)))
	case ir.Constant:
		r.give(a, 0, y)
	case ir.Demux:
		r.give(a, int(x), y)
	case ir.Load:
		r.give(a, 0, load(), 0)
	case ir.Store:
		store(y)
		r.give(a, 0, 0)
	case ir.AtomicRMW:
		old := load()
		store(a.Contract.(ir.RMW).Kind.Apply(a.Type, old, y))
		r.give(a, 0, old, 0)
	case ir.CmpXchg:
		old := load()
		if old == y {
			store(z)
		}
		r.give(a, 0, old, arith.Bool(old == y), 0)
	default:
		r.give(a, 0, 0)
	}
}

func (r *reference) must(value uint64, err error) uint64 {
	if err != nil {
		r.t.Fatal(err)
	}
	return value
}
