package dfg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
)

// maxNamed is how many of a deadlock's actors its message names.
const maxNamed = 12

// clean reports whether a launch has ended as it must.
func (e *Engine) clean() bool {
	for i := range e.results {
		if e.results[i].unread() != 1 {
			return false
		}
	}
	for _, a := range e.touched {
		if a.active || a.leftover() >= 0 {
			return false
		}
	}
	return true
}

// leftover returns the first of a's inputs that holds a token, or -1.
func (a *actor) leftover() int {
	for i := range a.source.Inputs {
		if a.in[i].unread() > 0 {
			return i
		}
	}
	return -1
}

// waitsFor reports whether a's next firing needs a token that its i-th input lacks.
func (a *actor) waitsFor(i int) bool { return !a.in[i].ready() && a.takes(i) }

// takes reports whether a's next firing is known to take from its i-th input.
func (a *actor) takes(i int) bool {
	switch a.source.Kind {
	case ir.Stream:
		return !a.active
	case ir.Carry, ir.Invariant:
		if i == 2 {
			return a.active && a.in[1].ready() && a.in[1].peek().value != 0
		}
		return a.active == (i == 1)
	case ir.Lead:
		return a.active == (i == 1)
	case ir.Mux:
		return i == 0 || (a.in[0].ready() && int(a.in[0].peek().value) == i-1)
	default:
		return true
	}
}

// diagnose explains a launch that has not ended cleanly.
func (e *Engine) diagnose() error {
	if err := e.deadlock(); err != nil {
		return err
	}
	for i := range e.actors {
		a := &e.actors[i]
		if input := a.leftover(); input >= 0 {
			return e.errorAt(a, "ended with %s left on %s of %s%s",
				countTokens(a.in[input].unread()), describeRole(a, input), e.describe(a), e.describeWait(a))
		}
	}
	for i := range e.actors {
		if a := &e.actors[i]; a.active {
			return e.errorAt(a, "ended with %s still in its loop%s", e.describe(a), e.describeWait(a))
		}
	}
	i := slices.IndexFunc(e.results, func(r reader) bool { return r.unread() != 1 })
	from := &e.actors[e.graph.Results[i].From.Actor]
	return e.errorAt(from, "ended with %s instead of one for result %d, from %s",
		countTokens(e.results[i].unread()), i, e.describe(from))
}

// deadlock reports actors that wait on each other, if there are any. A loop that
// is merely idle has no such cycle, as its heads wait only for their first input.
func (e *Engine) deadlock() error {
	waits := func(id ir.ActorID, i int) bool { return e.actors[id].waitsFor(i) }
	for _, component := range components(e.graph, allActors(e.graph), waits) {
		var links []string
		for _, id := range component {
			a := &e.actors[id]
			for i, in := range a.source.Inputs {
				if _, inside := slices.BinarySearch(component, in.Actor); inside && a.waitsFor(i) {
					links = append(links, fmt.Sprintf("\n  %s waits for %s from actor %d",
						e.describe(a), describeRole(a, i), in.Actor))
				}
			}
		}
		if len(links) > maxNamed {
			links = append(links[:maxNamed], fmt.Sprintf("\n  and %d more", len(links)-maxNamed))
		}
		if len(links) > 0 {
			return e.errorAt(&e.actors[component[0]], "is in deadlock:%s", strings.Join(links, ""))
		}
	}
	return nil
}

// overflow explains why a queue would have to grow past the limit.
func (e *Engine) overflow(q *queue) error {
	if err := e.deadlock(); err != nil {
		return err
	}
	oldest := q.oldest()
	slowest := q.readers[slices.IndexFunc(q.readers, func(r *reader) bool { return r.cursor == oldest })]
	if a := slowest.owner; a != nil {
		return e.errorAt(a, "needs queues past the limit of %d tokens: they pile up before %s%s",
			maxGrowth, e.describe(a), e.describeWait(a))
	}
	return e.errorAt(e.start, "gives a result more than %s instead of one", countTokens(slowest.unread()))
}

func (e *Engine) errorAt(a *actor, format string, args ...any) error {
	return ir.Errorf(a.source.Pos, "graph %q %s", e.graph.Name, fmt.Sprintf(format, args...))
}

func (e *Engine) describe(a *actor) string {
	if a.source.Pos == (ir.Position{}) {
		return e.graph.Describe(a.id)
	}
	return fmt.Sprintf("%s at %s", e.graph.Describe(a.id), a.source.Pos)
}

func describeRole(a *actor, input int) string { return "input " + a.source.Kind.InputName(input) }

// describeWait returns a clause that says what a is waiting for, if anything.
func (e *Engine) describeWait(a *actor) string {
	for i, in := range a.source.Inputs {
		if a.waitsFor(i) {
			return fmt.Sprintf(", which waits for %s from %s", describeRole(a, i), e.describe(&e.actors[in.Actor]))
		}
	}
	return ""
}

func countTokens(count uint64) string {
	if count == 1 {
		return "1 token"
	}
	return fmt.Sprintf("%d tokens", count)
}
