package explore

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

// Program is one copy of a program that can run any number of times. What a thread
// does must follow from what happens before it.
type Program interface {
	Space() *memory.Space
	// Main undoes the last execution, whose threads have unwound, and runs the first thread.
	Main(root sim.Strand) error
	// Classify wraps [ErrExit], [ErrTooLong] or [errors.ErrUnsupported] around an error
	// that ends a thread, if it is no failure of the program.
	Classify(err error) error
}

// Check explores a program until it finds a fault. It calls load once for each
// copy that it needs, from several goroutines at once.
//
// Plain accesses go straight to memory and are only checked for races. While there
// is no race, each has just one write to read, so nothing is lost.
func Check(ctx context.Context, load func() (Program, error), limits Limits) (*Result, error) {
	total, err := explore(ctx, 1, limits, func() threads { return &replayedThreads{load: load} })
	if err != nil {
		return nil, err
	}
	return &total.Result, nil
}

// replayedThreads runs each thread as a coroutine, from the start in each execution.
type replayedThreads struct {
	load    func() (Program, error)
	program Program
	space   *memory.Space
	strands []*strand // by thread; nil where there is none
	shadow  shadow
	objects []*object // by location; nil where there is none
	// threaded is false until the first spawn. Nothing can race with what comes before it.
	threaded bool
}

func (r *replayedThreads) restart() (err error) {
	r.close()
	if r.space == nil {
		if r.program, err = r.load(); err != nil {
			return err
		}
		r.space, r.shadow.pages = r.program.Space(), map[uint64]*page{}
	}
	r.shadow.reset()
	r.objects, r.threaded = r.objects[:0], false
	r.start(0, r.program.Main)
	return nil
}

// close unwinds the threads.
func (r *replayedThreads) close() {
	for _, s := range r.strands {
		if s != nil {
			s.unwinding = true
		}
	}
	for len(r.strands) > 0 {
		last := len(r.strands) - 1
		if s := r.strands[last]; s != nil {
			s.stop()
		}
		r.strands = r.strands[:last]
	}
}

func (r *replayedThreads) start(id sim.ThreadID, body func(sim.Strand) error) *strand {
	for int(id) >= len(r.strands) {
		r.strands = append(r.strands, nil)
	}
	r.strands[id] = newStrand(r, id, body)
	return r.strands[id]
}

func (r *replayedThreads) next(_ *graph, thread sim.ThreadID) *step {
	s := r.strands[thread]
	if s.pending == nil {
		s.pending, _ = s.resume()
	}
	return s.pending
}

func atomicAccess(thread sim.ThreadID, action *sim.Action) *access {
	return &access{site: action.Site, address: action.Address, size: uint64(action.Type.Bytes()), thread: thread, atomic: true}
}

func (r *replayedThreads) locate(thread sim.ThreadID) *step {
	next := r.strands[thread].pending
	if next.Kind == ir.Fence {
		return next
	}
	if o := r.shadow.find(atomicAccess(thread, &next.Action)); o != nil {
		next.location, next.initial = o.id, o.initial
		return next
	}
	// If the load fails, so does playing the step.
	value, _ := r.space.Load(next.Address, next.Type.Bytes())
	next.location, next.initial = locationID(len(r.objects)), value&next.Type.Mask()
	return next
}

// play also runs the thread on to its next step. So the order of the events decides
// that of the plain accesses, and a replay sees the memory that the first run saw.
func (r *replayedThreads) play(g *graph, id eventID) *Fault {
	e := &g.events[id]
	s := r.strands[e.thread]
	if !r.next(g, e.thread).repeats(e.step) {
		return diverged(e.step)
	}
	s.pending, s.time, s.reply = nil, e.index+1, reply{outcome: g.outcomeOf(e)}
	s.seen = append(s.seen[:0], g.clock(id, happensBefore)...)
	switch {
	case e.kind == endEvent:
		return nil
	case e.kind == spawnEvent:
		return r.playSpawn(g, s, sim.ThreadID(e.value))
	case e.accesses():
		if fault := r.playAccess(g, id, s); fault != nil {
			return fault
		}
	}
	return r.next(g, e.thread).fault
}

// playSpawn runs the parent first, which may store the child's number for it to read.
func (r *replayedThreads) playSpawn(g *graph, parent *strand, id sim.ThreadID) *Fault {
	r.threaded, parent.reply.spawned = true, id
	r.start(id, parent.spawning).seen = slices.Clone(parent.seen)
	if fault := r.next(g, parent.id).fault; fault != nil {
		return fault
	}
	return r.next(g, id).fault
}

func (s *step) repeats(earlier *step) bool {
	return s.kind == earlier.kind && s.Kind == earlier.Kind && s.Address == earlier.Address &&
		s.Operand == earlier.Operand && s.Expected == earlier.Expected && s.target == earlier.target && s.options == earlier.options
}

func diverged(at *step) *Fault {
	err := &ir.Error{
		Cause:  errors.New("cannot check a thread that acts differently each time it runs"),
		Remedy: "keep threads from sharing the C library's hidden state, such as that of rand or of a file",
	}
	if at.Site != nil {
		err.Pos = at.Site.Pos
	}
	return &Fault{Verdict: OK, Cause: err}
}

// playAccess keeps the newest write in memory, where plain accesses look for it.
func (r *replayedThreads) playAccess(g *graph, id eventID, s *strand) *Fault {
	e := &g.events[id]
	a := atomicAccess(e.thread, &e.step.Action)
	a.time, a.write = s.time, e.kind == writeEvent
	o := r.shadow.find(a)
	if o == nil {
		o = r.addObject(a, e)
	}
	if fault := s.record(a); fault != nil {
		return fault
	}
	if o.id != e.location || o.initial != e.step.initial {
		return diverged(e.step)
	}
	_, err := r.space.Load(a.address, int(a.size))
	if a.write && e.rank > g.rankOf(o.newest) {
		o.newest, err = id, r.space.Store(a.address, int(a.size), e.value)
	}
	if err != nil {
		return finalStep(e.thread, r.program.Classify(&ir.Error{Pos: a.site.Pos, Cause: err})).fault
	}
	return nil
}

func (r *replayedThreads) addObject(a *access, e *event) *object {
	value, _ := r.space.Load(a.address, int(a.size)) // the caller reports a failure
	o := &object{access: *a, id: e.location, initial: value & e.step.Type.Mask(), newest: none}
	o.within, o.base, _ = r.space.Find(a.address)
	r.shadow.add(o)
	for int(o.id) >= len(r.objects) {
		r.objects = append(r.objects, nil)
	}
	r.objects[o.id] = o
	return o
}

func (r *replayedThreads) finish(*graph, bool, *tally) {}

func (r *replayedThreads) outlives(Verdict) bool { return false }

func (r *replayedThreads) name(location locationID) string {
	if int(location) >= len(r.objects) || r.objects[location] == nil {
		return "memory"
	}
	o := r.objects[location]
	return nameOf(o.within, o.address-o.base)
}

func nameOf(within memory.Allocation, offset uint64) string {
	name := within.Name
	if name == "" {
		name, _, _ = strings.Cut(within.String(), " (")
		if within.Pos.Line != 0 {
			name += " of " + within.Pos.String()
		}
		name = "(" + name + ")"
	}
	return sim.Range{Symbol: name, Offset: offset}.String()
}
