// Package dfg simulates a dataflow graph on ideal resources: each actor has a
// unit of its own, fires at most once a cycle and takes one cycle, and no queue
// ever holds up its producer.
//
// As actors never compete, an actor fires in the first cycle after its last
// firing in which its tokens are there. Tokens carry that cycle with them, so the
// simulator need not go cycle by cycle: it fires actors in whatever order and in
// whatever batches are cheapest, and the counts are still exact.
package dfg

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/dfg/internal/script"
	"github.com/weft/weft/sim/internal/memtime"
	"github.com/weft/weft/sim/internal/native"
)

// Options adjusts a simulation.
type Options struct {
	// Seed, unless zero, delays firings at random, by up to about a thousand
	// cycles. A graph that lacks an ordering edge then tends to give a wrong result.
	Seed uint64
	// MaxCycles, unless zero, makes a launch that takes more cycles an error.
	MaxCycles uint64
	// Acknowledges says that a release takes a second cycle, in which memory acknowledges that it is visible.
	Acknowledges bool
	// Port, if set, takes every access. Actors then fire in the order of their cycles.
	Port *sim.Port
	// Profile makes [Engine.Usage] work.
	Profile bool
	// Interpret generates no machine code. It changes only the speed.
	Interpret bool
}

// Engine is a [sim.Engine] for one graph.
type Engine struct {
	graph     *ir.Graph
	maxCycles uint64
	actors    []actor // by ir.ActorID
	start     *actor
	params    []queue
	results   []reader
	scheduler scheduler
	stalled   []*actor // those that wait for room
	touched   []*actor // at the end of a launch, at least those that have fired or been given a token
	// touched is one of these two lists.
	everyActor, reached []*actor
	grownBy             int // tokens added to queues since New
	space               *memory.Space
	ported              bool
	ledger              *ledger // nil without a profile
	window              window
	watchers            []watcher // by actor; nil until a window needs them

	// script, unless nil, runs as much of each launch as it can. scripted counts that part.
	script     *script.Script
	scripted   sim.Counts
	paramWords []uint64
}

var _ sim.Profiler = (*Engine)(nil)

// scheduler chooses the order in which actors fire.
type scheduler interface {
	// wake notes that an actor may be able to fire.
	wake(a *actor)
	// run fires woken actors until none is left or it has worked for a while.
	run() (idle bool, err error)
}

// New returns an engine that runs g on space. It verifies g, which must not
// change afterwards.
func New(g *ir.Graph, space *memory.Space, options Options) (*Engine, error) {
	if err := g.Verify(); err != nil {
		return nil, err
	}
	if options.Port == nil && g.AccessesDevices() {
		return nil, fmt.Errorf("graph %q accesses devices, which it can reach only through a port", g.Name)
	}
	if space == nil { // for a graph that has no access
		space = memory.NewSpace(0)
	}
	e := &Engine{graph: g.ExpandForIdealPorts(), maxCycles: options.MaxCycles, space: space, ported: options.Port != nil}
	e.build(space)
	e.prepareAccesses(options)
	if options.Profile {
		e.ledger = &ledger{firings: make([]uint64, len(e.actors))}
	}
	if options.Seed == 0 && options.Port == nil {
		e.scheduler = newSweeper(e)
		e.script = e.newScript(native.ModeFor(options.Interpret), scriptGrant+scriptGrantPerActor*len(e.actors))
	} else {
		e.scheduler = newShuffler(e, options)
	}
	return e, nil
}

// Launch implements [sim.Engine].
func (e *Engine) Launch(ctx context.Context, params, results []uint64) (sim.Counts, error) {
	if err := failure.CheckArity(params, results, len(e.params), len(e.results)); err != nil {
		return sim.Counts{}, err
	}
	for i, param := range e.graph.Params {
		e.paramWords[i] = params[i] & param.Type.Mask()
		e.params[i].tokens[0].value = e.paramWords[i]
	}
	e.scripted = sim.Counts{}
	if e.script == nil || e.window.recording != nil {
		e.start.active = true
		e.scheduler.wake(e.start)
	} else if finished, err := e.runScript(ctx); err != nil {
		return e.cutShort(), err
	} else if finished {
		return e.finishScript(results), nil
	}
	err := e.run(ctx)
	e.closeWindow()
	if err == nil {
		err = e.checkEnd()
	}
	if err != nil {
		return e.cutShort(), err
	}
	return e.finish(results), nil
}

// run fires actors until none can.
func (e *Engine) run(ctx context.Context) error {
	// Checking the cycles looks at every actor, so a large graph does it less often.
	roundsPerCheck := 1 + len(e.actors)/groupSize
	for round := 1; ; round++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if e.window.recording != nil && e.window.watchers == nil {
			e.approachWindow()
		}
		idle, err := e.scheduler.run()
		if err != nil || (idle && len(e.stalled) == 0) {
			return err
		}
		if round%roundsPerCheck == 0 {
			if err := e.checkCycles(); err != nil {
				return err
			}
		}
		if resumed := e.resumeStalled(); idle && !resumed {
			if err := e.growSmallestFullQueue(); err != nil {
				return err
			}
		}
	}
}

// findRoom reports whether an actor that ran out of room can go on. If it
// cannot, it waits among the stalled.
func (e *Engine) findRoom(a *actor) bool {
	if a.reclaim() {
		return true
	}
	if !a.stalled {
		a.stalled = true
		e.stalled = append(e.stalled, a)
	}
	return false
}

// keepRoom grows an actor's full queues. With a port an access happens when its actor is visited,
// so a producer that had to wait would cost cycles, which no queue of an ideal graph does.
func (e *Engine) keepRoom(a *actor) {
	if a.out[0].hasRoom() && a.out[1].hasRoom() || a.reclaim() {
		return
	}
	for i := range a.out {
		if q := &a.out[i]; q.full() && e.grownBy+len(q.tokens) <= maxEagerGrowth {
			e.grownBy += len(q.tokens)
			q.grow()
			q.reclaim()
		}
	}
}

// resumeStalled wakes the stalled actors that have room again, if there are any.
func (e *Engine) resumeStalled() bool {
	waiting := e.stalled[:0]
	for _, a := range e.stalled {
		a.stalled = !a.reclaim()
		if a.stalled {
			waiting = append(waiting, a)
		} else {
			e.scheduler.wake(a)
		}
	}
	resumed := len(waiting) < len(e.stalled)
	e.stalled = waiting
	return resumed
}

// growSmallestFullQueue is for when only full queues stop the graph. Choosing the
// smallest keeps a producer that merely runs ahead from taking all the memory.
func (e *Engine) growSmallestFullQueue() error {
	var smallest *queue
	for _, a := range e.stalled {
		for i := range a.out {
			if q := &a.out[i]; q.full() && (smallest == nil || len(q.tokens) < len(smallest.tokens)) {
				smallest = q
			}
		}
	}
	e.grownBy += len(smallest.tokens)
	if e.grownBy > maxGrowth {
		return e.overflow(smallest)
	}
	smallest.grow()
	return nil
}

func (e *Engine) checkCycles() error {
	if e.maxCycles == 0 {
		return nil
	}
	for i := range e.actors {
		if a := &e.actors[i]; e.overran(a) {
			return failure.Overrun(fmt.Sprintf("graph %q", e.graph.Name), a.source.Pos, e.maxCycles, e.Spins())
		}
	}
	return nil
}

func (e *Engine) overran(a *actor) bool { return a.end() > e.maxCycles }

// listTouched follows the tokens of a launch from its start, so that ending it costs
// nothing for the actors that took no part. Of a small graph it is quicker to list them all,
// and a script leaves no tokens to follow.
func (e *Engine) listTouched() {
	if len(e.actors) <= groupSize || e.scripted.Firings > 0 {
		e.touched = e.everyActor
		return
	}
	e.reached = append(e.reached[:0], e.start)
	for i := 0; i < len(e.reached); i++ {
		a := e.reached[i]
		for port := 0; a.firings > 0 && port < len(a.out); port++ {
			for _, r := range a.out[port].readers {
				if r.owner != nil && !r.owner.touched {
					r.owner.touched = true
					e.reached = append(e.reached, r.owner)
				}
			}
		}
	}
	e.touched = e.reached
}

// checkEnd explains a launch in which nothing can fire, unless it has ended as it should.
func (e *Engine) checkEnd() error {
	e.listTouched()
	if e.maxCycles != 0 && slices.ContainsFunc(e.touched, e.overran) {
		return e.checkCycles()
	}
	if !e.clean() {
		return e.diagnose()
	}
	return nil
}

// finish collects the results and the counts, and leaves e ready to launch again.
func (e *Engine) finish(results []uint64) sim.Counts {
	for i := range e.results {
		results[i] = e.results[i].take().value & e.graph.Results[i].Type.Mask()
	}
	counts := e.scripted
	for _, a := range e.touched {
		counts.Cycles = max(counts.Cycles, a.end())
		counts.Firings += a.firings
		if e.ledger != nil {
			e.ledger.firings[a.id] += a.firings
		}
		a.clock, a.retirement, a.firings, a.touched = 0, memtime.Retirement{}, 0, false
	}
	return e.closeLaunch(counts)
}

// cutShort counts a launch that has failed, and leaves the actors as they are.
func (e *Engine) cutShort() sim.Counts { return e.closeLaunch(e.countsSoFar()) }

func (e *Engine) closeLaunch(counts sim.Counts) sim.Counts {
	if e.ledger != nil {
		e.ledger.cycles += counts.Cycles
	}
	return counts
}

func (e *Engine) countsSoFar() sim.Counts {
	counts := e.scripted
	for i := range e.actors {
		a := &e.actors[i]
		counts.Cycles = max(counts.Cycles, a.end())
		counts.Firings += a.firings
	}
	return counts
}
