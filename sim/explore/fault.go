package explore

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Fault is something wrong with a program, and an execution that shows it.
type Fault struct {
	Verdict Verdict

	Location string    // of a race
	Accesses [2]Access // of a race
	Thread   sim.ThreadID
	Cause    error  // of Thread's failure
	Waits    []Wait // of a deadlock
	// Unwritten is the atomic read of memory without a value, if that is Thread's failure.
	Unwritten *Access

	Execution []Event // thread by thread
	Diagram   Diagram
	// Replay tells an observer of the execution, from the program's first step on. Each event takes a cycle.
	Replay func(sim.Observer)
}

// Access is one side of a race.
type Access struct {
	Thread        sim.ThreadID
	Site          *sim.Site
	Size          uint64
	Write, Atomic bool
	// It may be the start or the end of an allocation, which counts as a write.
	Allocates, Frees bool
}

// Wait is where a thread is stuck.
type Wait struct {
	Thread sim.ThreadID
	Site   *sim.Site
	Joins  bool
	Target sim.ThreadID // that it joins, or that holds its lock; -1 if there is none
}

// Event is one step of an execution.
type Event struct {
	Thread sim.ThreadID
	Number int // in its thread, from 1
	Site   *sim.Site
	// What says what it did, with its values and the write that it read.
	What     string
	IsChoice bool // it has the number of the event that follows it
}

// IsSameAs reports whether two faults are of one kind and at the same places in the source.
func (f *Fault) IsSameAs(other *Fault) bool {
	return f.Verdict == other.Verdict && slices.Equal(f.places(), other.places())
}

func (f *Fault) places() (places []string) {
	switch {
	case f.Verdict == Race:
		places = []string{place(f.Accesses[0].Site), place(f.Accesses[1].Site)}
	case f.Verdict == Deadlock:
		for _, wait := range f.Waits {
			places = append(places, place(wait.Site))
		}
	case f.Unwritten != nil:
		places = []string{place(f.Unwritten.Site)}
	default:
		if placed, ok := errors.AsType[*ir.Error](f.Cause); ok {
			return []string{placed.Pos.String()}
		}
		places = []string{f.Cause.Error()}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// Summary says what is wrong, without the execution.
func (f *Fault) Summary() string {
	switch f.Verdict {
	case Race:
		heading := "data race on "
		if f.Accesses[0].Atomic && f.Accesses[1].Atomic {
			heading = "unordered atomic accesses of different sizes to "
			if f.Accesses[0].Size == f.Accesses[1].Size {
				heading = "unordered atomic accesses, from outside each other's scope or misaligned, to "
			}
		}
		return fmt.Sprintf("%s%s\n  %s\n  %s", heading, f.Location, f.Accesses[0], f.Accesses[1])
	case Deadlock:
		text := "deadlock"
		for _, wait := range f.Waits {
			text += "\n  " + wait.String()
		}
		return text
	default:
		return fmt.Sprintf("thread %d fails: %v", f.Thread, f.Cause)
	}
}

// String gives the summary and then the execution.
func (f *Fault) String() string {
	var text strings.Builder
	text.WriteString(f.Summary() + "\n")
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	// Writing to a strings.Builder cannot fail.
	for i, e := range f.Execution {
		if i == 0 || e.Thread != f.Execution[i-1].Thread {
			_, _ = fmt.Fprintf(table, "thread %d:\n", e.Thread)
		}
		number := fmt.Sprintf("%d.%d", e.Thread, e.Number)
		if e.IsChoice {
			number = ""
		}
		_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", number, place(e.Site), e.What)
	}
	_ = table.Flush()
	return text.String()
}

func (a Access) String() string {
	return fmt.Sprintf("%s by thread %d at %s", a.Kind(), a.Thread, place(a.Site))
}

// Kind says what the access does, as "4-byte atomic read".
func (a Access) Kind() string {
	what := "read"
	switch {
	case a.Allocates:
		return "allocation"
	case a.Frees:
		return "freeing"
	case a.Write:
		what = "write"
	}
	if a.Atomic {
		what = "atomic " + what
	}
	return fmt.Sprintf("%d-byte %s", a.Size, what)
}

func (w Wait) String() string {
	awaited := "a write that never comes"
	if w.Joins {
		awaited = fmt.Sprintf("thread %d to end", w.Target)
	} else if w.Target >= 0 {
		awaited = fmt.Sprintf("a lock that thread %d holds", w.Target)
	}
	return fmt.Sprintf("thread %d waits at %s for %s", w.Thread, place(w.Site), awaited)
}

func place(site *sim.Site) string {
	if site == nil {
		return ""
	}
	pos := site.Pos
	pos.File = symbol.File(pos.File)
	return pos.String()
}
