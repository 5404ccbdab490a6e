package explore

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// stepKind says what a thread wants to do next.
type stepKind uint8

const (
	actionStep stepKind = iota
	spawnStep
	joinStep
	choiceStep
	endStep
	// A thread goes no further than any of the rest.
	waitStep  // for another value to read
	exitStep  // from the whole program
	boundStep // it has run for too long
	faultStep
)

// locationID names an atomic object for as long as no plain write replaces it.
type locationID int32

// notAtomic is the ordering of a plain access.
const notAtomic ir.Ordering = 0

// step is what a thread does next, before the outcome is chosen. It never changes
// once an event refers to it.
type step struct {
	kind stepKind
	sim.Action
	location locationID
	initial  uint64 // the location's value before any event writes it
	// ordering is also a compare-exchange's on success.
	ordering, failure ir.Ordering
	weak              bool

	target  sim.ThreadID // of a join
	options int          // of a choice
	window  window       // of a wait
	bound   Bound
	fault   *Fault
}

// window is the last actions of a waiting thread, which it would only repeat.
type window struct {
	steps int  // how many of them the graph holds
	plain bool // there are others, which may still race
}

// threads is a program that can run again, with its threads taking their steps in
// any order.
type threads interface {
	// restart puts the program back at its beginning.
	restart() error
	// next runs a thread up to its next step, if it is not there yet.
	next(g *graph, thread sim.ThreadID) *step
	// locate completes the next step, which is an action, just before it joins a graph.
	locate(thread sim.ThreadID) *step
	// play lets a thread take the step that an event records.
	play(g *graph, id eventID) *Fault
	// finish notes an execution in which no thread can go on.
	finish(g *graph, allEnded bool, into *tally)
	// outlives reports whether the exploration goes on after a kind of fault.
	outlives(verdict Verdict) bool
	// name describes a location of the execution that was played last.
	name(location locationID) string
	close()
}

func newActionStep(action *sim.Action) *step {
	access, _ := ir.AccessOf(action.Contract)
	s := &step{kind: actionStep, Action: *action, ordering: access.Ordering}
	if exchange, ok := action.Contract.(ir.CompareExchange); ok {
		s.failure, s.weak = exchange.Failure, exchange.Weak
	}
	return s
}

// written returns what a step writes, given what it has read.
func written(action *sim.Action, old uint64) uint64 {
	if update, ok := action.Contract.(ir.RMW); ok {
		return update.Kind.Apply(action.Type, old, action.Operand)
	}
	return action.Operand
}

// isShared reports whether an action is atomic as far as other threads can tell.
func isShared(contract ir.Contract) bool {
	access, atomic := ir.AccessOf(contract)
	return atomic && access.Scope.Kind != ir.SingleThreadScope
}
