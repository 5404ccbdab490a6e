package dfg

import (
	"context"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/dfg/internal/script"
	"github.com/weft/weft/sim/internal/native"
)

// A script may write code for scriptGrant firings at first, plus scriptGrantPerActor for each actor.
const scriptGrant, scriptGrantPerActor = 20_000, 20

// newScript returns nil for a graph that may wait for itself through memory. A script would
// run that loop to its end before the write that it waits for.
func (e *Engine) newScript(mode native.Mode, grant int) *script.Script {
	actors := e.graph.Actors
	loopsOnData := func(a ir.Actor) bool { return headsLoop(&a) && actors[a.Inputs[1].Actor].Kind != ir.Stream }
	if slices.ContainsFunc(actors, expectsWriters) && slices.ContainsFunc(actors, loopsOnData) {
		return nil
	}
	if slices.ContainsFunc(actors, func(a ir.Actor) bool { return a.Lag > 0 }) {
		return nil // a script has room for one token on an edge
	}
	if slices.ContainsFunc(e.actors, func(a actor) bool {
		return a.access != nil && (a.access.gathering != nil || a.access.acknowledgement != 0)
	}) {
		return nil // a script has no payload queues, and gives every firing one cycle
	}
	options := script.Options{Mode: mode, Grant: grant}
	options.Update = func(source *ir.Actor, operands [4]uint64) (uint64, bool, error) {
		return linearize(e.space, source, operands)
	}
	if e.ledger != nil {
		options.Ordered = orderedActors(e.graph)
	}
	return script.New(e.graph, e.space, options)
}

// expectsWriters reports whether an actor is an atomic or a volatile read.
func expectsWriters(a ir.Actor) bool {
	return a.Kind.AccessesMemory() && a.Kind != ir.Store && a.Kind != ir.Fence && !ir.IsOrdinary(a.Contract)
}

// runScript reports whether the script has finished the launch. If not, and without an error,
// the actors are where it has stopped.
func (e *Engine) runScript(ctx context.Context) (finished bool, err error) {
	e.script.Start(e.paramWords)
	for status := script.Running; ; {
		if err = ctx.Err(); err == nil {
			status, err = e.script.Run()
		}
		e.scripted = e.script.Counts()
		withinLimit := e.maxCycles == 0 || e.scripted.Cycles <= e.maxCycles
		switch {
		case err != nil:
			return false, err
		case status == script.Finished && withinLimit:
			return true, nil
		case status != script.Running || !withinLimit: // only the actors know what a spin report needs
			e.adopt(e.script.State())
			return false, nil
		}
	}
}

// finishScript is finish for a launch that the actors have had no part in.
func (e *Engine) finishScript(results []uint64) sim.Counts {
	for i := range results {
		results[i] = e.script.Result(i)
	}
	return e.closeLaunch(e.scripted)
}

// adopt puts the actors, which are at rest, in the state of a script.
func (e *Engine) adopt(state script.State) {
	given := map[*queue]bool{}
	for _, token := range state.Tokens {
		r := e.readerOf(token.Edge)
		if q := r.queue; !given[q] {
			given[q] = true
			q.put(token.Value, token.Time)
			for _, other := range q.readers {
				other.cursor = q.tail
			}
		}
		r.cursor--
	}
	for i, from := range state.Actors {
		a := &e.actors[i]
		a.active, a.clock, a.held = from.Active, from.Clock, from.Held[0]
		if a.source.Kind == ir.Stream {
			a.held, a.limit, a.step = (from.Held[0]+from.Held[2])&a.mask, from.Held[1], from.Held[2]
		}
		a.reclaim()
		e.scheduler.wake(a)
	}
}

func (e *Engine) readerOf(edge sim.Edge) *reader {
	if edge.To < 0 {
		return &e.results[edge.Input]
	}
	return &e.actors[edge.To].in[edge.Input]
}
