package audit

import (
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/trace"
)

// chain is a sequence of events that happens-before orders totally: one thread's, followed
// by those of threads that start after it. Clocks have an entry for each chain.
type chain struct {
	last   *event
	vacant bool
	fences map[ir.Group][]*event // its seq_cst fences that other threads can see
}

type thread struct {
	chain int32
	clock []int32
	end   *event
	// releaseFences holds the latest release fence of each reach. Each applies to all later writes.
	releaseFences []*event
	// pending holds the releases that an acquire fence would synchronize with.
	pending []*event
}

// happensBefore is reflexive. It is false of events that belong to no thread.
func happensBefore(a, b *event) bool {
	switch {
	case a.index == 0 || b.index == 0:
		return false
	case a.chain == b.chain:
		return a.index <= b.index
	default:
		return int(a.chain) < len(b.clock) && a.index <= b.clock[a.chain]
	}
}

// chainAfter returns a chain that events after spawn can extend.
func (x *Execution) chainAfter(spawn *event) int32 {
	for i, c := range x.chains {
		if c.vacant && happensBefore(c.last, spawn) {
			c.vacant = false
			return int32(i)
		}
	}
	x.chains = append(x.chains, &chain{fences: map[ir.Group][]*event{}})
	return int32(len(x.chains) - 1)
}

func (x *Execution) appendTo(t *thread, e *event) {
	c := x.chains[t.chain]
	e.chain, e.index, e.clock = t.chain, 1, t.clock
	if c.last != nil {
		e.index = c.last.index + 1
	}
	c.last = e
	x.events = append(x.events, e)
}

// synchronize orders e, the last event of t, after each of the sources.
func (t *thread) synchronize(e *event, sources ...*event) {
	for _, source := range slices.Backward(sources) {
		if happensBefore(source, e) {
			continue
		}
		clock := make([]int32, max(len(e.clock), len(source.clock), int(source.chain)+1))
		copy(clock, e.clock)
		for i, count := range source.clock {
			clock[i] = max(clock[i], count)
		}
		clock[source.chain] = source.index
		e.clock, t.clock = clock, clock
		e.synchronizers = append(e.synchronizers, source)
	}
}

func (x *Execution) spawn(e *event, id sim.ThreadID) error {
	if x.threads[id] != nil {
		return fmt.Errorf("threads: T%d has been spawned before", id)
	}
	child := &thread{chain: x.chainAfter(e)}
	x.threads[id] = child
	// The child's start shares the line of the spawn.
	start := &event{line: e.line, kind: trace.ThreadSpawned, name: fmt.Sprintf("T%d", id), thread: id}
	x.appendTo(child, start)
	child.synchronize(start, e)
	return nil
}

func (x *Execution) join(t *thread, e *event, id sim.ThreadID) error {
	joined := x.threads[id]
	if joined == nil || joined.end == nil {
		return fmt.Errorf("threads: T%d is joined but has not finished", id)
	}
	t.synchronize(e, joined.end)
	return nil
}

// withRelease adds to a set of releases, keeping only those that happen before no other of the same reach.
// The set that it is given stays as it is.
func withRelease(set []*event, release *event) []*event {
	implies := func(later, earlier *event) bool { return later.reach == earlier.reach && happensBefore(earlier, later) }
	if slices.ContainsFunc(set, func(other *event) bool { return implies(other, release) }) {
		return set
	}
	kept := slices.DeleteFunc(slices.Clone(set), func(other *event) bool { return implies(release, other) })
	return append(kept, release)
}

// Edge says that the event on line From synchronizes with the one on line To.
type Edge struct {
	From, To Line
	Source   string // the name of the event on line From
}

// Synchronization returns the edges from releases to acquires and from the ends of threads
// to their joins, in the order of To. It omits those that the others already imply.
func (x *Execution) Synchronization() []Edge {
	var edges []Edge
	for _, e := range x.events {
		for _, source := range e.synchronizers {
			if e.kind != trace.ThreadSpawned {
				edges = append(edges, Edge{From: source.line, To: e.line, Source: source.name})
			}
		}
	}
	return edges
}

// Before returns the lines of the named action and of all that happens before it, in order.
func (x *Execution) Before(name string) ([]Line, error) {
	target, err := x.find(name)
	if err != nil {
		return nil, err
	}
	var lines []Line
	for _, e := range x.events {
		if happensBefore(e, target) {
			lines = append(lines, e.line)
		}
	}
	return slices.Compact(lines), nil
}
