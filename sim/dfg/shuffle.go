package dfg

import (
	"container/heap"
	"math/bits"
	"math/rand/v2"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// An actor's pace is the base-2 logarithm of the bound on its delays. Keeping a
// pace for many firings lets one actor fall whole iterations behind another, which
// independent delays would seldom do.
const (
	slowestPace = 10
	briskPace   = 2
	slowOdds    = 16 // one in so many paces is drawn widely; every memory actor's is
	changeOdds  = 32 // one in so many delays starts a new pace
)

// shuffler is the scheduler that goes cycle by cycle. It makes one firing at a time,
// each after a random delay unless its seed is 0. An access takes effect when its actor
// fires, so any two that no edge orders can happen either way round.
type shuffler struct {
	engine *Engine
	random *rand.Rand // nil for no delays
	port   *sim.Port  // may be nil
	now    uint64
	agenda agenda  // with delays
	line   line    // without
	visits []visit // by actor
}

// visit is an actor's next chance to fire.
type visit struct {
	actor    *actor
	planned  bool
	time     uint64
	pace     int
	usesPort bool
	readers  [gaveBoth + 1][]ir.ActorID
}

// agenda is a heap of planned visits, the earliest first.
type agenda []*visit

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].time < a[j].time }
func (a agenda) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(v any)        { *a = append(*a, v.(*visit)) }

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}

// line is a ring of planned visits, in the order of their planning and so of their times.
type line struct {
	actors     []ir.ActorID // a power of two of them, with room for all
	head, tail uint
}

func (l *line) at(position uint) *ir.ActorID { return &l.actors[position&uint(len(l.actors)-1)] }

func newShuffler(e *Engine, options Options) *shuffler {
	s := &shuffler{engine: e, visits: make([]visit, len(e.actors))}
	s.line.actors = make([]ir.ActorID, 1<<bits.Len(uint(len(e.actors))))
	if options.Seed != 0 {
		s.random = rand.New(rand.NewPCG(options.Seed, options.stream()))
	}
	if options.Port != nil {
		s.share(options.Port)
	}
	for i := range s.visits {
		s.visits[i].actor, s.visits[i].readers = &e.actors[i], e.actors[i].listReaders()
	}
	return s
}

func (s *shuffler) wake(a *actor) {
	begins := a == s.engine.start
	if begins {
		s.now = 0
	}
	s.plan(a.id)
	if begins && s.random == nil {
		s.visits[a.id].time = 0
	}
}

func (s *shuffler) plan(id ir.ActorID) {
	v := &s.visits[id]
	if v.planned {
		return
	}
	v.planned, v.time = true, s.now+1
	if s.random != nil {
		v.time += s.drawDelay(v)
		heap.Push(&s.agenda, v)
		return
	}
	*s.line.at(s.line.tail) = id
	s.line.tail++
}

func (s *shuffler) drawDelay(v *visit) uint64 {
	if v.actor.firings == 0 || s.random.IntN(changeOdds) == 0 {
		v.pace = s.drawPace(v.actor)
	}
	return s.random.Uint64N(1 << v.pace)
}

func (s *shuffler) drawPace(a *actor) int {
	if a.source.Kind.AccessesMemory() || s.random.IntN(slowOdds) == 0 {
		return s.random.IntN(slowestPace + 1)
	}
	return s.random.IntN(briskPace + 1)
}

func (s *shuffler) run() (idle bool, err error) {
	if s.port != nil {
		err = s.runShared()
		return s.next() == nil, err
	}
	for left := runLength; left > 0 && s.next() != nil && err == nil; left-- {
		err = s.visit(s.next())
	}
	return s.next() == nil, err
}

// next returns the earliest planned visit, or nil.
func (s *shuffler) next() *visit {
	switch {
	case s.line.head != s.line.tail:
		return &s.visits[*s.line.at(s.line.head)]
	case len(s.agenda) > 0:
		return s.agenda[0]
	default:
		return nil
	}
}

// visit makes the next visit, which is v.
func (s *shuffler) visit(v *visit) error {
	a := v.actor
	var result outcome
	if s.random != nil {
		heap.Pop(&s.agenda)
		v.planned, s.now = false, v.time
		result = s.fireDelayed(a)
	} else {
		s.line.head++
		if v.time > s.now && len(s.engine.stalled) > 0 {
			s.engine.resumeStalled()
		}
		v.planned, s.now = false, v.time
		s.engine.keepRoom(a)
		a.allowOneToken()
		result = a.fire(a)
		s.engine.keepRoom(a)
	}
	if result&failed != 0 {
		return a.err
	}
	if result&outOfRoom != 0 && (a.out[0].hasRoom() && a.out[1].hasRoom() || s.engine.findRoom(a)) {
		s.plan(a.id)
	}
	for _, reader := range v.readers[result&gaveBoth] {
		if !s.visits[reader].planned {
			s.plan(reader)
		}
	}
	return nil
}

// allowOneToken leaves an actor room for at most one token in each output.
func (a *actor) allowOneToken() {
	a.out[0].allowOne()
	a.out[1].allowOne()
}

// fireDelayed keeps an actor from firing before now.
func (s *shuffler) fireDelayed(a *actor) outcome {
	clock, firings, orderingWaits := a.clock, a.firings, a.orderingWaits
	if a.source.Kind.AccessesMemory() && a.allReady() {
		a.awaitCtrl(a.arrivals()) // which the delay would hide
	}
	a.clock = max(clock, s.now)
	a.allowOneToken()
	result := a.fire(a)
	if a.firings == firings {
		a.clock, a.orderingWaits = clock, orderingWaits
	}
	return result
}

// listReaders returns whom an actor's tokens wake, by the outputs that it gave to.
func (a *actor) listReaders() (readers [gaveBoth + 1][]ir.ActorID) {
	for i := range a.out {
		for _, r := range a.out[i].readers {
			if r.owner != nil {
				readers[gaveFirst<<i] = append(readers[gaveFirst<<i], r.owner.id)
				readers[gaveBoth] = append(readers[gaveBoth], r.owner.id)
			}
		}
	}
	return readers
}
