package script

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// moment is the cycle that lies some cycles after the one in a register.
type moment struct {
	base  code.Register
	after int32
}

func (m moment) next() moment { return moment{m.base, m.after + 1} }

// actor is an actor as it stands while a block is being written.
type actor struct {
	id     ir.ActorID
	source *ir.Actor
	in     []input
	// out has the outputs that carry values. A done event comes with the first.
	out [2]output
	// rank orders the actors that need a branch, and laterRank the later firings of a loop's heads.
	rank, laterRank int

	active bool // not in its first state; for a Start, not yet fired
	clock  moment
	// held has an Invariant's value, or a Stream's latest index, limit and step.
	held [3]code.Register

	// The cells in which those lie between blocks, or code.Zero until they are needed.
	clockHome code.Register
	heldHomes [3]code.Register
	// waits counts the cycles in which only its order token was missing, unless it is code.Zero.
	waits code.Register
}

// output holds at most one token, which all its readers share.
type output struct {
	owner   *actor
	readers []*input
	unread  int // how many of them have yet to take it

	value               code.Register
	time                moment
	valueHome, timeHome code.Register
}

type input struct {
	id     uint
	owner  *actor  // nil for a result
	from   *output // nil if it is static
	static code.Register
	// steers says that its value decides what the owner does, and hasValue that it is no event.
	steers, hasValue bool
}

// ownPhase is the input on which a Stream reads its own phase, to know whether it goes on.
const ownPhase = 3

func (a *actor) headsLoop() bool {
	kind := a.source.Kind
	return kind == ir.Stream || kind == ir.Carry || kind == ir.Invariant
}

// steering returns the input that decides the next firing, or nil.
func (a *actor) steering() *input {
	switch kind := a.source.Kind; {
	case kind == ir.Demux || kind == ir.Mux:
		return &a.in[0]
	case kind == ir.Stream && a.active:
		return &a.in[ownPhase]
	case a.headsLoop() && a.active:
		return &a.in[1]
	default:
		return nil
	}
}

// graph is the actors joined up.
type graph struct {
	actors  []actor
	start   *actor
	inputs  []*input // by id
	results []input
	params  code.Register
}

func newGraph(g *ir.Graph, p *code.Program) *graph {
	joined := &graph{
		actors: make([]actor, len(g.Actors)), results: make([]input, len(g.Results)),
		params: p.NewRegisters(code.Cell, len(g.Params)),
	}
	for id := range g.Actors {
		a, source := &joined.actors[id], &g.Actors[id]
		a.id, a.source, a.out[0].owner, a.out[1].owner = ir.ActorID(id), source, a, a
	}
	for id := range g.Actors {
		a := &joined.actors[id]
		inputs := a.source.Inputs
		switch a.source.Kind {
		case ir.Start:
			joined.start = a
		case ir.Stream:
			inputs = append(inputs[:ownPhase:ownPhase], ir.Input{Kind: ir.Token, Actor: a.id, Port: 1})
		}
		a.in = make([]input, len(inputs))
		for i, from := range inputs {
			a.in[i].owner = a
			joined.connect(&a.in[i], from, p)
		}
		a.active = true
		if steering := a.steering(); steering != nil {
			steering.steers = true
		}
		a.active = false
	}
	for i, result := range g.Results {
		joined.connect(&joined.results[i], result.From, p)
	}
	joined.rankActors(g)
	return joined
}

func (g *graph) connect(in *input, from ir.Input, p *code.Program) {
	in.id, g.inputs = uint(len(g.inputs)), append(g.inputs, in)
	switch from.Kind {
	case ir.Immediate:
		in.static = p.Constant(from.Value)
	case ir.Parameter:
		in.static = g.params + code.Register(from.Value)
	case ir.Token:
		producer := &g.actors[from.Actor]
		in.hasValue = producer.source.Outputs()[from.Port] != arith.None
		if in.from = &producer.out[0]; in.hasValue || !producer.source.Kind.AccessesMemory() {
			in.from = &producer.out[from.Port]
		}
		in.from.readers = append(in.from.readers, in)
	}
}
