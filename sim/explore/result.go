// Package explore describes what a check of a threaded program has found. docs/guides/checking.md explains it.
package explore

import "time"

// Limits bound an exploration. A zero field takes its default.
type Limits struct {
	Events     int    // of one thread in one execution
	Executions uint64 // abandoned and blocked ones included
	// Iterations is how often in a row a loop that counts towards no end may read the same values.
	Iterations int
	Time       time.Duration
}

// Bound is a set of limits that cut an exploration short.
type Bound uint16

// The members of a Bound.
const (
	EventBound Bound = 1 << iota
	ExecutionBound
	ThreadBound
	WorkBound // a thread ran for too long
	IterationBound
	TimeBound
	PollBound   // a polling loop that was cut short held a lock that another thread tried
	MemoryBound // the threads touched too much memory
	SampleBound // only some of the values that a thread may choose were tried
)

// Result is what an exploration has found. Unless time ran out, it does not depend on
// how many cores did the work.
type Result struct {
	Executions uint64
	// Abandoned counts the partial executions in which a thread reached a limit, or
	// waited although it could have read a newer value.
	Abandoned uint64
	Blocked   uint64 // the partial executions in which an assumption did not hold
	// Statuses counts the executions that end with each exit status other than 0.
	Statuses map[int]uint64
	Bounds   Bound
	Fault    *Fault   // the first one, if any
	Faults   []*Fault // all that were found, no two at the same places
	// Complete says that no execution was left out, because of a bound or a fault.
	Complete bool
}

// Verdict is what is known of a program.
type Verdict uint8

// The verdicts.
const (
	OK     Verdict = iota
	Race           // also unordered atomic accesses of different sizes
	Assert         // a thread failed, by an assertion or otherwise
	Deadlock
	Incomplete // there is no fault so far, but a limit left executions out
)

func (v Verdict) String() string {
	return [...]string{"ok", "race", "assert", "deadlock", "incomplete"}[v]
}

// MarshalText gives the same spelling as String.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// Verdict returns the kind of r's fault, if it has one.
func (r *Result) Verdict() Verdict {
	switch {
	case r.Fault != nil:
		return r.Fault.Verdict
	case r.Complete:
		return OK
	default:
		return Incomplete
	}
}
