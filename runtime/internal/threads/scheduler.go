// Package threads runs a program's threads on one clock.
//
// Each thread is a coroutine that runs ahead until it needs shared memory, and
// then waits for the clock to get there. The clock jumps to the earliest cycle
// that any thread waits for. Threads that share a cycle take turns in an order
// that rotates with the cycle, and the first to claim a bank gets it. A thread may
// also run ahead of its plain accesses, whose claims the scheduler then makes for it.
package threads

import (
	"errors"
	"iter"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/sim"
)

// MaxRunning is how many threads may have started and not yet ended.
const MaxRunning = 1000

// errStopped unwinds the threads that outlive the program.
var errStopped = errors.New("the program has ended")

type scheduler struct {
	space  *memory.Space
	memory *rc11.Engine
	tiles  *Tiles // nil if each thread has its own

	strands []*strand // by ID; nil once ended
	running int
	actions uint64    // that have been performed in their turns
	waiters []*strand // those in Await, longest waiting first

	agenda
	taken sim.BankSet // the banks that are claimed in this cycle
}

// Run runs main as thread 0. It returns when main ends or any thread fails, after
// unwinding the threads that are left.
func Run(space *memory.Space, engine *rc11.Engine, main func(sim.Strand) error) error {
	return Options{}.Run(space, engine, main)
}

// Options adjusts a run.
type Options struct {
	// Tiles, if set, must be taken by each thread, through its [Turn], before it works.
	Tiles *Tiles
	// Explain, if set, may add to a thread's error before the others unwind.
	Explain func(error, []Status) error
}

// Run is the function [Run] with options.
func (o Options) Run(space *memory.Space, engine *rc11.Engine, main func(sim.Strand) error) error {
	s := &scheduler{space: space, memory: engine, tiles: o.Tiles}
	if o.Tiles != nil {
		o.Tiles.scheduler = s
	}
	defer s.stopAll()
	s.start(main, 0)
	for len(s.ready) > 0 {
		t := s.nextToResume()
		if _, goesOn := t.resume(); goesOn {
			continue
		}
		if t.err != nil && o.Explain != nil {
			return o.Explain(t.err, s.statuses())
		}
		if t.err != nil {
			return t.err
		}
		s.finish(t)
		if t.id == 0 {
			return nil
		}
	}
	return s.deadlock()
}

// nextToResume moves the clock on, and takes all the turns that need no switch to their thread.
func (s *scheduler) nextToResume() *strand {
	for {
		t := s.first()
		s.advance(t.cycle)
		switch {
		case len(t.backlog.accesses) > 0:
			t.claimOwed()
		case t.step == nil || !t.takeStep():
			return t
		}
	}
}

func (s *scheduler) advance(cycle uint64) {
	taken := s.taken
	if cycle != s.now {
		taken = 0
	}
	s.now, s.taken = cycle, taken
}

func (s *scheduler) start(body func(sim.Strand) error, cycle uint64) {
	t := &strand{scheduler: s, id: sim.ThreadID(len(s.strands)), tile: noTile}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		t.err = body(t)
	})
	s.strands = append(s.strands, t)
	s.running++
	s.add(t, cycle)
	if s.tiles != nil && t.id == 0 {
		s.tiles.grant(0, t, cycle)
	}
}

func (s *scheduler) finish(t *strand) {
	s.memory.Finish(t.id, s.now)
	t.vacate()
	s.remove(t)
	s.strands[t.id] = nil
	s.running--
	for _, joiner := range t.joiners {
		s.add(joiner, s.now+1)
	}
}

// wakeWaiters resumes those that a write helps. They come a cycle apart, so that
// the one that has waited longest gets a lock.
func (s *scheduler) wakeWaiters(write *sim.Action) {
	cycle := max(write.Retires, s.now+1)
	s.waiters = slices.DeleteFunc(s.waiters, func(t *strand) bool {
		if t.address != write.Address || !s.memory.Wake(t.id) {
			return false
		}
		s.add(t, cycle)
		cycle++
		return true
	})
}

func (s *scheduler) stopAll() {
	for _, t := range s.strands {
		if t != nil {
			t.stop()
		}
	}
}
