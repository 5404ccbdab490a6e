package explorer

import (
	"errors"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Program is one copy of a program that can run any number of times. What a thread
// does must follow from the outcomes of its steps and from the memory that it reads,
// unless it calls [Strand.NoteHiddenState].
type Program interface {
	Space() *memory.Space
	// Reset undoes the last execution, whose threads have unwound.
	Reset()
	// Main runs a thread that exists from the start.
	Main(strand Strand) error
	// Classify turns an error that ends a thread into an [Exit], or wraps [ErrTooLong] or
	// [errors.ErrUnsupported] around it, if it is no failure of the program.
	Classify(err error) error
}

// Loader returns a new copy of a program. Several goroutines may call it at once.
type Loader func() (Program, error)

// runner runs the real program, with each thread as a coroutine, along the events of a graph.
type runner struct {
	recorder
	x       *exploration
	program Program
	strands []*strand // by thread; they serve one execution after another
	played  int       // events, or -1 before the first execution
}

func newRunner(x *exploration) *runner {
	return &runner{x: x, played: -1, recorder: recorder{cache: x.cache, words: map[wordKey]*word{}, blocks: map[uint64]*block{}}}
}

// record returns what follows the newest event of g.
func (r *runner) record(g *graph) (*segment, error) {
	newest := len(g.events) - 1
	if err := r.catchUp(g, newest); err != nil {
		return nil, err
	}
	r.played, g.intact = newest+1, newest+1
	s := r.play(g, &g.events[newest])
	return r.seal(s), nil
}

// catchUp plays the first events of g. It starts again if it has played any that g has lost.
func (r *runner) catchUp(g *graph, length int) error {
	if r.played < 0 || r.played > g.intact {
		if err := r.restart(); err != nil {
			return err
		}
	}
	for g.intact = length; r.played < length; r.played++ {
		e := &g.events[r.played]
		if e.after == nil {
			continue
		}
		if s := r.play(g, e); !s.intent.repeats(&e.after.next.intent) {
			return diverged(e.after.next)
		}
	}
	return nil
}

func diverged(at *step) error {
	err := &ir.Error{
		Cause:  errors.New("cannot check a thread that acts differently each time it runs"),
		Remedy: "keep threads from sharing the C library's hidden state, such as that of rand or of a file",
	}
	if at.Site != nil {
		err.Pos = at.Site.Pos
	}
	return err
}

func (r *runner) restart() (err error) {
	r.unwind()
	if r.program == nil {
		if r.program, err = r.x.load(); err != nil {
			return err
		}
		r.space = r.program.Space()
	}
	r.program.Reset()
	r.reset(r.x.words == nil)
	r.played = 0
	for id := range sim.ThreadID(r.x.threads) {
		r.start(id, func(s sim.Strand) error { return r.program.Main(s.(*strand)) })
	}
	return nil
}

func (r *runner) unwind() {
	for _, s := range r.strands {
		s.unwinding = true
	}
	for i := len(r.strands) - 1; i >= 0; i-- {
		s := r.strands[i]
		if s.body = nil; s.running {
			s.resume()
		}
	}
}

func (r *runner) close() {
	r.unwind()
	for _, s := range r.strands {
		s.stop()
	}
}

func (r *runner) start(id sim.ThreadID, body func(sim.Strand) error) {
	for int(id) >= len(r.strands) {
		r.strands = append(r.strands, newStrand(r, sim.ThreadID(len(r.strands))))
	}
	r.strands[id].assign(body)
}

// play lets a thread take the step that an event completes, and runs it to its next.
func (r *runner) play(g *graph, e *event) *strand {
	s := r.strands[e.thread]
	switch {
	case e.kind == spawnEvent:
		r.start(sim.ThreadID(e.value.low), s.spawning)
	case e.newest:
		r.storeAtomic(&e.step.Operation, e.value)
	}
	s.reply = g.replyTo(e)
	r.begin(e.after == nil)
	s.resume()
	r.alone = false
	return s
}

// seal makes a segment of what a thread has just done.
func (r *runner) seal(s *strand) *segment {
	next := &step{intent: s.intent}
	switch {
	case next.kind == spawnStep:
		next.child = &step{}
	case next.kind == actionStep && next.Kind != ir.Fence:
		next.words = r.describeAtomic(&next.Operation)
	}
	return r.finish(next)
}
