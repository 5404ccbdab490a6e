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
	"math"
	"slices"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/memory"
)

// MaxRunning is how many threads may have started and not yet ended.
const MaxRunning = 1000

const never = math.MaxUint64

// errStopped unwinds the threads that outlive the program.
var errStopped = errors.New("the program has ended")

type scheduler struct {
	space  *memory.Space
	memory *consistency.Engine
	tiles  *Tiles // nil if each thread has its own

	strands []*strand // by ID; nil once ended
	running int
	actions uint64    // that have been performed in their turns
	ready   []*strand // those that wait only for the clock
	waiters []*strand // those in Await, longest waiting first

	now   uint64
	taken uint64    // the banks that are claimed in this cycle
	due   []*strand // those whose turn in this cycle is still to come
	later uint64    // the earliest cycle of any other ready strand that is not running
}

// Run runs main as thread 0. It returns when main ends or any thread fails, after
// unwinding the threads that are left.
func Run(space *memory.Space, engine *consistency.Engine, main func(sim.Strand) error) error {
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
func (o Options) Run(space *memory.Space, engine *consistency.Engine, main func(sim.Strand) error) error {
	s := &scheduler{space: space, memory: engine, tiles: o.Tiles}
	if o.Tiles != nil {
		o.Tiles.scheduler = s
	}
	defer s.stopAll()
	s.start(main, 0)
	var round []*strand
	for len(s.ready) > 0 {
		round = s.nextRound(round[:0])
		for s.due = round; len(s.due) > 0; {
			t := s.due[0]
			s.due = s.due[1:]
			if t.step != nil && t.takeSteps() || len(t.backlog.accesses) > 0 && t.claimBacklog() {
				continue
			}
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
	}
	return s.deadlock()
}

// nextRound moves the clock on, and lists the strands of that cycle by priority.
func (s *scheduler) nextRound(round []*strand) []*strand {
	s.advance(s.later)
	s.later = never
	next := int(uint32(s.now) % uint32(len(s.ready)))
	for range s.ready {
		if t := s.ready[next]; t.cycle == s.now {
			round = append(round, t)
		} else {
			s.later = min(s.later, t.cycle)
		}
		if next++; next == len(s.ready) {
			next = 0
		}
	}
	return round
}

func (s *scheduler) advance(cycle uint64) { s.now, s.taken = cycle, 0 }

func (s *scheduler) start(body func(sim.Strand) error, cycle uint64) {
	t := &strand{scheduler: s, id: sim.ThreadID(len(s.strands)), tile: noTile}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		t.err = body(t)
	})
	s.strands = append(s.strands, t)
	s.running++
	s.wake(t, cycle)
	if s.tiles != nil && t.id == 0 {
		s.tiles.grant(0, t, cycle)
	}
}

func (s *scheduler) wake(t *strand, cycle uint64) {
	t.cycle, s.later = cycle, min(s.later, cycle)
	s.ready = append(s.ready, t)
}

func (s *scheduler) leaveReady(t *strand) {
	index := slices.Index(s.ready, t)
	s.ready = slices.Delete(s.ready, index, index+1)
}

func (s *scheduler) finish(t *strand) {
	s.memory.Finish(t.id, s.now)
	t.vacate()
	s.leaveReady(t)
	s.strands[t.id] = nil
	s.running--
	for _, joiner := range t.joiners {
		s.wake(joiner, s.now+1)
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
		s.wake(t, cycle)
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
