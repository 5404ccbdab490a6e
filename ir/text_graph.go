package ir

import (
	"slices"
	"strings"

	"github.com/weft/weft/ir/arith"
)

// graphParser reads one graph. Labels are resolved at the end, so that an input
// may read an actor that comes later.
type graphParser struct {
	*parser
	built    Graph
	labels   labels
	sites    sites
	mentions []mention
}

// mention is an input that reads a parameter or an actor.
type mention struct {
	reference
	output string // empty for the first
	reader site   // an actor or a result
	input  int
}

func (p *parser) graph() *Graph {
	g := graphParser{parser: p, labels: labels{}, sites: sites{{}: p.pos}}
	p.expect("graph")
	g.built.Name = p.quoted()
	if p.accept("version") {
		g.built.Version = p.quoted()
	}
	for p.nextStatement() {
		g.statement()
	}
	for _, m := range g.mentions {
		if m.reader.part == resultPart {
			g.built.Results[m.reader.index].From = g.resolveInput(m)
		} else {
			g.built.Actors[m.reader.index].Inputs[m.input] = g.resolveInput(m)
		}
	}
	p.check(g.sites, g.built.Verify)
	return &g.built
}

func (g *graphParser) statement() {
	switch {
	case g.startsWith('%'):
		g.actor()
	case g.startsWith('$'):
		g.param()
	case g.token == "loop":
		g.loop()
	case g.token == "remark":
		g.remark()
	case g.token == "result":
		g.result()
	default:
		g.expected("%actor, $parameter, loop, remark, result or graph")
	}
}

// begin records that the statement at hand defines a part.
func (g *graphParser) begin(what part, index int) site {
	at := site{what, index}
	g.sites[at] = g.pos
	return at
}

func (g *graphParser) param() {
	at := g.begin(paramPart, len(g.built.Params))
	ref := g.reference("$")
	g.define(g.labels, ref, at.index)
	g.expect("=")
	g.expect("param")
	g.built.Params = append(g.built.Params, Param{Type: g.wordType(), Name: g.name(ref)})
}

func (g *graphParser) loop() {
	at := g.begin(loopPart, len(g.built.Loops))
	g.expect("loop")
	pos := g.pos
	if id := g.number(); int(id) != at.index+1 {
		g.failAt(pos, "loops are numbered in order, so this one is loop %d", at.index+1)
	}
	loop := Loop{Parent: g.enclosingLoop(), Width: g.count("width"), Trips: g.count("trips"), Cold: g.accept("cold")}
	loop.Pos = g.sourcePosition()
	g.built.Loops = append(g.built.Loops, loop)
}

// count reads an optional word with a number after it.
func (g *graphParser) count(word string) int {
	if !g.accept(word) {
		return 0
	}
	return int(g.number())
}

func (g *graphParser) remark() {
	g.begin(remarkPart, len(g.built.Remarks))
	g.expect("remark")
	remark := Remark{Kind: named(g.scanner, "a kind of remark, such as unrolled", parseRemarkKind), Factor: g.count("by")}
	if remark.Kind == Serial {
		for i := range remark.Accesses {
			remark.Accesses[i] = Position{File: g.quoted(), Line: g.number()}
			g.expect(":")
			remark.Accesses[i].Column = g.number()
		}
	}
	remark.Loop = g.sourcePosition()
	g.built.Remarks = append(g.built.Remarks, remark)
}

func (g *graphParser) enclosingLoop() LoopID {
	if !g.accept("in") {
		return 0
	}
	return LoopID(g.number())
}

func (g *graphParser) result() {
	at := g.begin(resultPart, len(g.built.Results))
	g.expect("result")
	t := g.wordType()
	g.built.Results = append(g.built.Results, Result{Type: t, From: g.input(at, 0, t)})
}

func (g *graphParser) actor() {
	at := g.begin(actorPart, len(g.built.Actors))
	g.define(g.labels, g.reference("%"), at.index)
	g.expect("=")
	actor := g.heading()
	if actor.Kind != Start {
		actor.Inputs = g.inputs(at, &actor)
	}
	if g.accept("[") {
		actor.Contract = g.contract()
		g.expect("]")
	} else if actor.Kind == Load || actor.Kind == Store {
		actor.Contract = Plain{}
	}
	actor.MMIO = g.accept("mmio")
	if g.accept("lane") {
		actor.Lane = &Lane{Index: int(g.number())}
		g.expect("of")
		actor.Lane.Of = ActorID(g.number())
		if g.accept("vector") {
			actor.Lane.Whole = Vector{Lanes: g.lanes(), Lane: g.wordType()}
		}
	}
	g.aheadClauses(&actor)
	actor.Loop = g.enclosingLoop()
	actor.Pos = g.sourcePosition()
	if g.accept("note") {
		actor.Note = g.quoted()
	}
	g.built.Actors = append(g.built.Actors, actor)
}

// aheadClauses is the inverse of Actor.aheadClauses.
func (g *graphParser) aheadClauses(actor *Actor) {
	switch {
	case g.accept(Guess.String()):
		actor.Speculation = Guess
	case g.accept(Confirm.String()):
		actor.Speculation = Confirm
	case g.accept("counts"):
		actor.Counts = named(g.scanner, "collisions or forwardings", parseEvent)
	default:
		actor.Lag = g.count("lag")
	}
}

// heading is the inverse of Actor.heading.
func (g *graphParser) heading() Actor {
	actor := Actor{Kind: Compute}
	if kind := slices.IndexFunc(kindTable[:], func(info kindInfo) bool { return info.name == g.token }); kind >= 0 {
		actor.Kind = Kind(kind)
		g.advance()
	}
	switch {
	case actor.Kind == Compute:
		actor.Operation = g.operation("a kind of actor or an operation")
		actor.Type = actor.Operation.Result()
	case actor.Kind == Stream:
		actor.Operation = g.operation("a comparison, such as slt")
		actor.Type = actor.Operation.Type
	case actor.Kind.HasAddress() && g.accept("vector"):
		actor.Vector = Vector{Lanes: g.lanes(), Lane: g.wordType(), Masked: g.accept("masked")}
		actor.Type, actor.Queue = actor.Vector.Lane, g.count("queue")
		if actor.Queue != 0 {
			actor.Type = arith.I64
		}
	case actor.Kind.UsesQueue():
		actor.Type, actor.Queue = g.wordType(), g.count("queue")
	case !kindTable[actor.Kind].untyped:
		if actor.Kind.AccessesMemory() {
			actor.Lanes = g.lanes()
		}
		actor.Type = g.wordType()
	}
	return actor
}

// lanes reads the "4 x" before the type of a per-lane or vector access.
func (g *graphParser) lanes() int {
	if g.token == "" || g.token[0] < '0' || g.token[0] > '9' {
		return 0
	}
	pos, lanes := g.pos, int(g.number())
	if lanes < 1 || lanes > MaxLanes {
		g.failAt(pos, "an access has from 1 to %d lanes, not %d", MaxLanes, lanes)
	}
	g.expect("x")
	return lanes
}

func (g *graphParser) inputs(reader site, actor *Actor) []Input {
	types := actor.InputTypes()
	var inputs []Input
	g.list(func() {
		t := arith.None
		if len(inputs) < len(types) {
			t = types[len(inputs)]
		} else if actor.Kind != Sync {
			g.failAt(g.pos, "%s takes only %d inputs", actor.heading(), len(types))
		}
		inputs = append(inputs, g.input(reader, len(inputs), t))
	})
	return inputs
}

// input returns an immediate, or records a mention to be filled in later.
func (g *graphParser) input(reader site, index int, t arith.Type) Input {
	if !g.startsWith('%') && !g.startsWith('$') {
		return Word(g.word(t))
	}
	m := mention{reference: reference{pos: g.pos}, reader: reader, input: index}
	m.label, m.output, _ = strings.Cut(g.advance(), ".")
	g.mentions = append(g.mentions, m)
	return Input{}
}

func (g *graphParser) resolveInput(m mention) Input {
	index := g.resolve(g.labels, m.reference)
	if g.err != nil {
		return Input{}
	}
	if m.label[0] == '$' {
		if m.output != "" {
			g.failAt(m.pos, "%s is a parameter, so it has no output %q", m.label, m.output)
		}
		return FromParam(index)
	}
	if m.output == "" {
		return Output(ActorID(index), 0)
	}
	outputs := g.built.Actors[index].outputNames()
	port := slices.Index(outputs, m.output)
	if port < 0 {
		g.failAt(m.pos, "%s has no output %q, only %v", m.label, m.output, outputs)
	}
	return Output(ActorID(index), port)
}
