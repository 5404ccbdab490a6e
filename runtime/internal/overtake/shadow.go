package overtake

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// queue is first in, first out.
type queue[T any] struct {
	items []T
	taken int
}

func (q *queue[T]) isEmpty() bool { return q.taken == len(q.items) }
func (q *queue[T]) put(item T)    { q.items = append(q.items, item) }
func (q *queue[T]) empty()        { q.items, q.taken = q.items[:0], 0 }

func (q *queue[T]) take() T {
	item := q.items[q.taken]
	if q.taken++; 2*q.taken >= len(q.items) {
		q.items, q.taken = append(q.items[:0], q.items[q.taken:]...), 0
	}
	return item
}

type input struct {
	from   *actor // nil unless it takes tokens
	tokens queue[uint64]
}

type actor struct {
	*ir.Actor
	id          ir.ActorID
	inputs      []input
	readers     [][]*input // by output
	used, holds bool       // it is in shadow.used, shadow.holders

	// Of a stream, a carry or an invariant in its loop.
	looping            bool
	value, limit, step uint64

	// Of a memory actor.
	site                      *sim.Site
	releases, acquires, plain bool
	needed                    bool   // it leads to a release
	follows                   []bool // for a release that needs no shadow, the actors that lead to it
	outcomes                  queue[sim.Outcome]
	accesses                  queue[performed]
	placed                    int // how many of the outcomes are of accesses that redateAll has placed
}

// shadow runs a graph on demand. Its memory actors give the outcomes that the real ones had.
type shadow struct {
	redater sim.Redater
	actors  []actor
	used    []*actor // the actors to reset, since a launch may be short and its graph large
	holders []*actor // those that may have accesses to place
	params  []uint64
	byName  map[string]*actor
	bySite  map[*sim.Site]*actor
	getters map[int]*actor // by payload queue

	releases uint64
	kept     int
	lost     bool // it needs an outcome that the real graph has not had
}

func newShadow(g *ir.Graph, redater sim.Redater) *shadow {
	s := &shadow{redater: redater, actors: make([]actor, len(g.Actors)), byName: map[string]*actor{}, bySite: map[*sim.Site]*actor{}}
	s.getters = map[int]*actor{}
	var releases []ir.ActorID
	for id := range g.Actors {
		a := &s.actors[id]
		a.Actor, a.id = &g.Actors[id], ir.ActorID(id)
		a.inputs, a.readers = make([]input, len(a.Inputs)), make([][]*input, len(a.Outputs()))
		if a.Kind == ir.Get {
			s.getters[a.Queue] = a
		}
		if !a.Kind.AccessesMemory() {
			continue
		}
		access, _ := ir.AccessOf(a.Contract)
		a.releases, a.acquires, a.plain = access.Ordering == ir.Release, access.Ordering.Acquires(), isPlain(a.Actor)
		if exchange, ok := a.Contract.(ir.CompareExchange); ok && exchange.Failure.Acquires() {
			a.acquires = true
		}
		if s.byName[g.ActorName(ir.ActorID(id))] = a; a.releases {
			releases = append(releases, ir.ActorID(id))
		}
	}
	if !slices.ContainsFunc(releases, func(id ir.ActorID) bool { return g.Actors[id].Loop != 0 }) {
		// A release outside any loop waits for every firing of the actors that lead to it.
		for _, id := range releases {
			s.actors[id].follows = ancestors(g, []ir.ActorID{id})
		}
		return s
	}
	for id, needed := range ancestors(g, releases) {
		if s.actors[id].needed = needed; needed {
			s.connect(&s.actors[id])
		}
	}
	return s
}

func (s *shadow) connect(a *actor) {
	for i, in := range a.Inputs {
		if in.IsToken() {
			from := &s.actors[in.Actor]
			a.inputs[i].from, from.readers[in.Port] = from, append(from.readers[in.Port], &a.inputs[i])
		}
	}
}

func (s *shadow) begin(params []uint64) {
	s.releases, s.kept, s.lost = 0, 0, false
	for _, a := range s.used {
		a.used, a.holds, a.looping, a.placed = false, false, false, 0
		a.outcomes.empty()
		a.accesses.empty()
		for _, readers := range a.readers {
			for _, reader := range readers {
				reader.tokens.empty()
			}
		}
	}
	s.used, s.holders, s.params = s.used[:0], s.holders[:0], append(s.params[:0], params...)
}

func (s *shadow) use(a *actor) {
	if !a.used {
		a.used, s.used = true, append(s.used, a)
	}
}

func (s *shadow) actorAt(site *sim.Site) *actor {
	a := s.bySite[site]
	if a == nil {
		if a = s.byName[site.Actor]; a != nil {
			s.bySite[site], a.site = a, site
		}
	}
	return a
}

// note follows an action of the real graph.
func (s *shadow) note(a *actor, action *sim.Action, outcome sim.Outcome) {
	s.use(a)
	if a.needed {
		a.outcomes.put(outcome)
		s.kept++
	}
	mask := uint64(1)
	if action.Payload != nil {
		mask = action.Payload.Mask
		s.noteWords(a, action.Payload)
	}
	switch {
	case a.releases:
		s.releases++
	case a.plain:
		if !a.holds {
			a.holds, s.holders = true, append(s.holders, a)
		}
		a.accesses.put(performed{action.Address, mask, s.releases})
		s.kept++
	}
}

// noteWords keeps what a vector access has read for the actors that get it from payload queues.
func (s *shadow) noteWords(a *actor, payload *sim.Payload) {
	takes, gives := payload.Queues(a.Kind)
	for i := range gives {
		if get := s.getters[a.Queue+takes+i]; get != nil && get.needed {
			s.use(get)
			get.outcomes.put(sim.Outcome{Value: payload.Read.Word(1 + i)})
			s.kept++
		}
	}
}

// place dates the oldest access of an actor again, if it has overtaken a release.
func (s *shadow) place(a *actor) {
	s.kept--
	access := a.accesses.take()
	if access.releases == s.releases {
		return
	}
	for from, to := range sim.ActiveRuns(access.mask, cmp.Or(a.Vector.Lane, a.Type).Bytes()) {
		s.redater.Redate(access.address+from, to-from, a.Kind == ir.Store, a.site)
	}
}

// redateAll is for a point that follows, in the source, every access that has been performed.
func (s *shadow) redateAll() {
	for _, a := range s.holders {
		a.holds = false
		for !a.accesses.isEmpty() {
			s.place(a)
			a.placed++
		}
	}
	s.holders = s.holders[:0]
}

// catchUp fires all that a release waits for, and reports whether it could.
func (s *shadow) catchUp(release *actor) bool {
	if release.follows == nil {
		s.takeAll(release)
		return !s.lost
	}
	for _, a := range s.holders {
		for release.follows[a.id] && !a.accesses.isEmpty() {
			s.place(a)
		}
	}
	return true
}

func (s *shadow) takeAll(a *actor) (words [3]uint64) {
	for i := range a.inputs {
		if word := s.take(a, i); i < len(words) {
			words[i] = word
		}
	}
	return words
}

func (s *shadow) take(a *actor, index int) uint64 {
	in := &a.inputs[index]
	switch source := &a.Inputs[index]; {
	case in.from != nil:
	case source.Kind == ir.Parameter:
		return s.params[source.Value]
	default:
		return source.Value
	}
	for in.tokens.isEmpty() {
		if s.lost {
			return 0
		}
		s.fire(in.from)
	}
	return in.tokens.take()
}

func (a *actor) give(output int, word uint64) {
	for _, reader := range a.readers[output] {
		reader.tokens.put(word)
	}
}

// fire follows the rules of docs/reference/graph.md.
func (s *shadow) fire(a *actor) {
	s.use(a)
	switch a.Kind {
	case ir.Start:
		s.lost, a.looping = s.lost || a.looping, true
		a.give(0, 0)
	case ir.Sync, ir.Constant, ir.After, ir.Put:
		a.give(0, s.takeAll(a)[1])
	case ir.Compute:
		operands := s.takeAll(a)
		result, _ := a.Operation.Eval(operands[0], operands[1], operands[2]) // the real one has not failed
		a.give(0, result)
	case ir.Demux:
		words := s.takeAll(a)
		a.give(int(words[0]&1), words[1])
	case ir.Mux:
		a.give(0, s.take(a, 1+int(s.take(a, 0)&1)))
	case ir.Stream:
		s.count(a)
	case ir.Carry, ir.Invariant:
		s.repeat(a)
	default:
		s.access(a)
	}
}

func (s *shadow) count(a *actor) {
	if a.looping {
		a.value = (a.value + a.step) & a.Type.Mask()
	} else {
		words := s.takeAll(a)
		a.value, a.limit, a.step = words[0], words[1], words[2]
	}
	phase, _ := a.Operation.Eval(a.value, a.limit, 0) // a comparison cannot fail
	a.looping = phase != 0
	a.give(0, a.value)
	a.give(1, phase)
}

func (s *shadow) repeat(a *actor) {
	switch {
	case !a.looping || s.take(a, 1) == 0:
		a.value, a.looping = s.take(a, 0), true
	case a.Kind == ir.Carry:
		a.value = s.take(a, 2)
	}
	a.give(0, a.value)
}

func (s *shadow) access(a *actor) {
	if a.outcomes.isEmpty() {
		s.lost = true
		return
	}
	if !a.releases { // or else catchUp has taken its inputs
		s.takeAll(a)
	}
	switch {
	case a.placed > 0:
		a.placed--
	case a.plain && !s.lost:
		s.place(a)
	}
	outcome := a.outcomes.take()
	s.kept--
	for output := range a.readers {
		a.give(output, [...]uint64{outcome.Value, arith.Bool(outcome.Success), 0}[output])
	}
}
