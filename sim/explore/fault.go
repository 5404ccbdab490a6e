package explore

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/weft/weft/sim"
)

// Verdict is the kind of fault that a program has.
type Verdict uint8

// The verdicts.
const (
	OK     Verdict = iota
	Race           // also unordered atomic accesses of different sizes
	Assert         // a thread failed, by an assertion or otherwise
	Deadlock
)

func (v Verdict) String() string { return [...]string{"ok", "race", "assert", "deadlock"}[v] }

// MarshalText gives the same spelling as String.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// Verdict returns the kind of r's fault.
func (r *Result) Verdict() Verdict {
	if r.Fault == nil {
		return OK
	}
	return r.Fault.Verdict
}

// Fault is something wrong with a program, and an execution that shows it.
type Fault struct {
	Verdict Verdict

	Location string    // of a race
	Accesses [2]Access // of a race
	Thread   sim.ThreadID
	Cause    error  // of Thread's failure
	Waits    []Wait // of a deadlock

	execution []Event   // thread by thread
	moments   [2]moment // of Accesses
	diagram   diagram
}

// Access is one side of a race.
type Access struct {
	Thread        sim.ThreadID
	Site          *sim.Site
	Size          uint64
	Write, Atomic bool
}

// Wait is where a thread is stuck.
type Wait struct {
	Thread sim.ThreadID
	Site   *sim.Site
	Joins  bool
	Target sim.ThreadID // that it joins
}

// Event is one step of an execution.
type Event struct {
	Thread sim.ThreadID
	Number int // in its thread, from 1
	Site   *sim.Site
	// What says what it did, with its values and the write that it read.
	What string
}

// A thread may end with these errors, which are no failure. With [errors.ErrUnsupported]
// it ends the exploration, which then has that error and no verdict.
var (
	// ErrExit ends the program. Other threads may run first, and none is stuck.
	ErrExit = errors.New("the program exits")
	// ErrTooLong ends a thread that has used up its work, so the result is incomplete.
	ErrTooLong = errors.New("the thread runs for too long")
)

// finalStep returns the step of a thread whose function has returned err.
func finalStep(thread sim.ThreadID, err error) *step {
	switch {
	case err == nil:
		return &step{kind: endStep}
	case errors.Is(err, ErrExit):
		return &step{kind: exitStep}
	case errors.Is(err, ErrTooLong):
		return &step{kind: boundStep, bound: WorkBound}
	case errors.Is(err, errors.ErrUnsupported):
		return &step{kind: faultStep, fault: &Fault{Verdict: OK, Cause: err}}
	default:
		return &step{kind: faultStep, fault: &Fault{Verdict: Assert, Thread: thread, Cause: err}}
	}
}

// Summary says what is wrong, without the execution.
func (f *Fault) Summary() string {
	switch f.Verdict {
	case Race:
		heading := "data race on "
		if f.Accesses[0].Atomic && f.Accesses[1].Atomic {
			heading = "unordered atomic accesses of different sizes to "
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
	for _, e := range f.execution {
		if e.Number == 1 {
			_, _ = fmt.Fprintf(table, "thread %d:\n", e.Thread)
		}
		_, _ = fmt.Fprintf(table, "  %d.%d\t%s\t%s\n", e.Thread, e.Number, place(e.Site), e.What)
	}
	_ = table.Flush()
	return text.String()
}

func (a Access) String() string {
	return fmt.Sprintf("%s by thread %d at %s", a.kind(), a.Thread, place(a.Site))
}

func (a Access) kind() string {
	what := "read"
	if a.Write {
		what = "write"
	}
	if a.Atomic {
		what = "atomic " + what
	}
	return fmt.Sprintf("%d-byte %s", a.Size, what)
}

func (w Wait) String() string {
	if w.Joins {
		return fmt.Sprintf("thread %d waits at %s for thread %d to end", w.Thread, place(w.Site), w.Target)
	}
	return fmt.Sprintf("thread %d waits at %s for a write that never comes", w.Thread, place(w.Site))
}

func place(site *sim.Site) string {
	if site == nil {
		return ""
	}
	return site.Pos.String()
}
