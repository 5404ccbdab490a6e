package audit

import (
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/trace"
)

// maxListed bounds the writes that one reason lists.
const maxListed = 8

// Reason is one statement of an explanation, with the lines that bear it out.
type Reason struct {
	Statement string
	Lines     []Line
}

// Why explains the value that the named action read, or each of the last reads of a source line. The first
// reason about each presents the action.
func (x *Execution) Why(name string) (reasons []Reason, err error) {
	loads, err := x.readsAt(name)
	if err != nil {
		return nil, err
	}
	for _, load := range loads {
		reasons = append(reasons, x.why(load)...)
	}
	return reasons, nil
}

func (x *Execution) why(load *event) []Reason {
	reasons := []Reason{because("The read", load)}
	if load.ordered == nil {
		return append(reasons, append(x.whyInMemory(load, load), x.laterRaces(load)...)...)
	}
	if load.source.kind == trace.ObjectInitialized {
		reasons = append(reasons, because("It reads the object's initial version", load.source))
		reasons = append(reasons, x.whyInMemory(load.source, load)...)
	} else {
		reasons = append(reasons, because("It reads from", load.source), x.whyOrdered(load.source, load))
	}
	if len(load.synchronizers) > 0 && !slices.Contains(load.synchronizers, load.source) {
		reasons = append(reasons, because("That write is in a release sequence, so the read synchronizes with", load.synchronizers...))
	}
	return append(reasons, whyNotNewer(load))
}

func because(statement string, events ...*event) Reason {
	reason := Reason{Statement: statement}
	for _, e := range events {
		reason.Lines = append(reason.Lines, e.line)
	}
	reason.Lines = slices.Compact(reason.Lines)
	return reason
}

func whyNotNewer(load *event) Reason {
	var newer []*event
	for write := load.source.next; write != nil && len(newer) < maxListed; write = write.next {
		if write.line < load.line {
			newer = append(newer, write)
		}
	}
	if len(newer) == 0 {
		return because("That was the newest version")
	}
	if i := slices.IndexFunc(newer, func(write *event) bool { return happensBefore(write, load) }); i >= 0 {
		return because("The trace is not valid: a newer write happens before the read", newer[i])
	}
	return because("The value is stale: there were newer writes, but they do not happen before the read", newer...)
}

// whyInMemory explains what load found in memory. The event at gives the bytes and the moment to look at.
func (x *Execution) whyInMemory(at, load *event) []Reason {
	if x.header.Level < trace.Accesses {
		return []Reason{because("The trace omits plain writes; record them with --trace-level accesses")}
	}
	var reasons []Reason
	unexplained := at.spans()
	for _, e := range slices.Backward(x.events) {
		replaces := e.writes && !e.buried || e.kind == trace.MemoryFreed
		if e.line >= at.line || !replaces || !slices.ContainsFunc(unexplained, e.overlaps) {
			continue
		}
		if e.kind == trace.MemoryFreed {
			break
		}
		if len(reasons) == 2*maxListed {
			return append(reasons, because("Earlier writes supply the other bytes"))
		}
		statement := "The last write to its bytes"
		for _, bytes := range e.spans() {
			unexplained = without(unexplained, bytes)
		}
		if len(unexplained) > 0 || len(reasons) > 0 {
			statement = "The last write to some of its bytes"
		}
		reasons = append(reasons, because(statement, e), x.whyOrdered(e, load))
	}
	switch {
	case len(reasons) == 0:
		return []Reason{because("No recorded write reaches its bytes: they are as they were allocated, or when the trace began")}
	case len(unexplained) > 0:
		return append(reasons, because("The other bytes are as they were allocated, or when the trace began"))
	default:
		return reasons
	}
}

// laterRaces finds a write that comes after a plain read in the trace, but is not ordered after it.
func (x *Execution) laterRaces(load *event) []Reason {
	for _, e := range x.events {
		switch {
		case e.line <= load.line || !slices.ContainsFunc(load.spans(), e.overlaps):
		case e.kind == trace.MemoryFreed:
			return nil
		case e.writes && e.kind != trace.ObjectInitialized && !happensBefore(load, e):
			return []Reason{because("A later write does not happen after the read: they race", e)}
		}
	}
	return nil
}

// span is the addresses from start up to end.
type span struct{ start, end uint64 }

func (s span) overlaps(other span) bool { return max(s.start, other.start) < min(s.end, other.end) }

// spans returns the bytes that e accesses.
func (e *event) spans() []span {
	if e.lanes == nil {
		return []span{{e.address, e.address + e.size}}
	}
	var active []span
	for from, to := range sim.ActiveRuns(uint64(e.lanes.Mask), e.lanes.Shape.Lane.Bytes()) {
		active = append(active, span{e.address + from, e.address + to})
	}
	return active
}

func (e *event) overlaps(bytes span) bool { return slices.ContainsFunc(e.spans(), bytes.overlaps) }

func without(spans []span, removed span) []span {
	var rest []span
	for _, s := range spans {
		if s.start < removed.start {
			rest = append(rest, span{s.start, min(s.end, removed.start)})
		}
		if removed.end < s.end {
			rest = append(rest, span{max(s.start, removed.end), s.end})
		}
	}
	return rest
}

func (x *Execution) whyOrdered(write, load *event) Reason {
	switch {
	case write.thread == load.thread:
		return because("That write is earlier in the same thread")
	case happensBefore(write, load):
		return because("That write happens before the read, by way of", x.path(write, load)...)
	case write.ordered == nil || load.ordered == nil || write.object != load.object || write.local || load.local:
		return because("That write does not happen before the read: they race")
	case !write.reach.Meets(load.reach):
		return because("That write does not happen before the read, and one lies outside the scope of the other: they race")
	default:
		return because(fmt.Sprintf("That write does not happen before the read: it is %s and the read is %s%s",
			write.ordering, load.ordering, synchronizationHint(write, load)))
	}
}

func synchronizationHint(write, load *event) string {
	if load.ordering == ir.Monotonic && len(write.releases) > 0 {
		return ", so only a later acquire fence can synchronize"
	}
	return ""
}

// path returns both ends of each edge between threads on a way from one event to another
// that it happens before.
func (x *Execution) path(from, to *event) []*event {
	var backwards []*event
	for _, e := range slices.Backward(x.events) {
		if to.thread == from.thread {
			break
		}
		if e.thread != to.thread || !happensBefore(e, to) {
			continue
		}
		if i := slices.IndexFunc(e.synchronizers, func(source *event) bool { return happensBefore(from, source) }); i >= 0 {
			to = e.synchronizers[i]
			backwards = append(backwards, e, to)
		}
	}
	slices.Reverse(backwards)
	return backwards
}
