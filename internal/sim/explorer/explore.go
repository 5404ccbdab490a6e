// Package explorer visits every execution of a threaded program that the memory
// model allows, each once, and finds those with a data race, a failure or a deadlock.
//
// [Check] takes a whole program, of which only the atomic accesses branch the search.
// [Enumerate] takes small threads, and lists their final states.
//
// search.go is the search, over the graphs of graph.go and the model of model.go. It
// knows threads only by the segments of cache.go, whose plain accesses it performs on the
// memory of cells.go. When it lacks one, runner.go runs the real program to record it.
package explorer

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/explore"
)

// The default limits, and the one that is fixed.
const (
	DefaultEvents     = 2000
	DefaultExecutions = 1_000_000_000
	DefaultIterations = 100
	DefaultTime       = 5 * time.Minute
	MaxThreads        = 256
)

// Options controls an exploration. The zero value is ready to use.
type Options struct {
	explore.Limits
	KeepGoing  bool           // after a fault, to find the others
	NoSymmetry bool           // explores each order of identical threads, and of arrivals at a barrier
	Until      *explore.Fault // stops an exploration that keeps going, once it has the same fault
	// Groups lists the scopes that hold groups of tiles. Threads are then told apart by their
	// numbers, so it needs NoSymmetry, and that only the first thread starts others.
	Groups ir.Groups
	// IsUnsigned, if set, says how to print an integer whose top bit is set. Several goroutines may call it at once.
	IsUnsigned func(within memory.Allocation, offset, size uint64) bool
	// Progress, if set, hears now and then how many executions have been explored, and a
	// rough guess at their share of all.
	Progress func(executions uint64, share float64)
}

// Check explores a program until it finds a fault.
func Check(ctx context.Context, load Loader, options Options) (*explore.Result, error) {
	x := &exploration{load: load, options: options, threads: 1}
	if err := x.run(ctx); err != nil {
		return nil, err
	}
	return &x.total.Result, nil
}

// Work is done in rounds, in which each search takes one turn. Neither number may
// depend on the machine, since they decide which fault is found first.
const (
	searchesPerRound  = 32
	executionsPerTurn = 1024
)

// exploration is all the searches through one program.
type exploration struct {
	load    Loader
	options Options
	threads int // that run from the start
	// words is nil unless final states are wanted. It gives indices into initial.
	words   map[memory.Address]int
	initial []uint64

	// Tests set these, to see each execution and to make the cache small.
	observe     func(*graph, ending)
	cacheBudget int64

	cache    *cache
	workers  []*worker
	searches []*search
	total    tally
}

func (x *exploration) stopsAt(fault *explore.Fault) bool {
	if x.words != nil {
		return fault.Verdict == explore.Assert
	}
	return !x.options.KeepGoing || (x.options.Until != nil && fault.IsSameAs(x.options.Until))
}

func (x *exploration) run(ctx context.Context) error {
	limits := &x.options.Limits
	limits.Events, limits.Executions = cmp.Or(limits.Events, DefaultEvents), cmp.Or(limits.Executions, DefaultExecutions)
	limits.Iterations, limits.Time = cmp.Or(limits.Iterations, DefaultIterations), cmp.Or(limits.Time, DefaultTime)
	timed, cancel := context.WithTimeout(ctx, limits.Time)
	defer cancel()
	err := x.explore(timed)
	if errors.Is(err, errAsymmetric) {
		x.options.NoSymmetry = true
		err = x.explore(timed)
	}
	// A thread that was cancelled looks like one that failed.
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	x.total.finish(x.words != nil)
	return nil
}

func (x *exploration) explore(ctx context.Context) error {
	x.total, x.searches = tally{outcomes: map[string]*uint64{}}, []*search{newSearch(!x.options.NoSymmetry)}
	x.cache, x.workers = &cache{budget: cmp.Or(x.cacheBudget, cacheBytes), cells: map[wordKey]cellID{}}, nil
	starts := make([]*step, x.threads)
	for i := range starts {
		starts[i] = &step{}
	}
	for range min(runtime.GOMAXPROCS(0), searchesPerRound) {
		w := &worker{x: x, own: newGraph(starts), runner: newRunner(x)}
		defer w.runner.close()
		x.workers = append(x.workers, w)
	}
	for len(x.searches) > 0 && !x.total.stopped {
		if x.total.explored() >= x.options.Executions {
			x.total.Bounds |= explore.ExecutionBound
			break
		}
		if ctx.Err() != nil {
			x.total.Bounds |= explore.TimeBound
			break
		}
		if err := x.round(ctx); err != nil {
			return err
		}
		x.rebalance()
		x.emptyFullCache()
		x.showProgress()
	}
	return nil
}

func (x *exploration) emptyFullCache() {
	if !x.cache.isFull() {
		return
	}
	for _, s := range x.searches {
		s.forgetSegments()
	}
	for _, w := range x.workers {
		forgetAll(w.own.events)
		clear(w.own.records[len(w.own.records):cap(w.own.records)])
	}
	x.cache.bytes.Store(0)
}

func (x *exploration) showProgress() {
	if x.options.Progress == nil {
		return
	}
	done := 1.0
	for _, s := range x.searches {
		for i := range s.choices {
			done -= float64(s.choices[i].share)
		}
	}
	x.options.Progress(x.total.explored(), max(done, 0))
}

// turn is one search's part of a round.
type turn struct {
	search     *search
	executions uint64
	found      *tally
	err        error
}

func (x *exploration) round(ctx context.Context) error {
	var turns []turn
	remaining := x.options.Executions - x.total.explored()
	for _, s := range x.searches {
		share := min(remaining, executionsPerTurn)
		remaining -= share
		turns = append(turns, turn{search: s, executions: share})
	}
	x.takeTurns(ctx, turns)
	for _, t := range turns {
		if t.err != nil {
			return t.err
		}
		if x.total.add(t.found); x.total.stopped {
			break
		}
	}
	return nil
}

// takeTurns starts turns in order, and starts no more once one has ended the exploration.
func (x *exploration) takeTurns(ctx context.Context, turns []turn) {
	var started atomic.Int64
	var group sync.WaitGroup
	for _, w := range x.workers[:min(len(x.workers), len(turns))] {
		group.Go(func() {
			for i := started.Add(1); i <= int64(len(turns)); i = started.Add(1) {
				t := &turns[i-1]
				if t.found, t.err = w.advance(ctx, t.search, t.executions); t.err != nil || t.found.stopped {
					started.Add(int64(len(turns)))
				}
			}
		})
	}
	group.Wait()
}

// rebalance replaces finished searches with halves of the others.
func (x *exploration) rebalance() {
	x.searches = slices.DeleteFunc(x.searches, func(s *search) bool { return len(s.choices) == 0 })
	for _, s := range x.searches {
		if len(x.searches) < searchesPerRound && len(s.choices) > 1 {
			x.searches = append(x.searches, s.split())
		}
	}
}
