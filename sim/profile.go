package sim

import (
	"fmt"

	"github.com/weft/weft/ir"
)

// Profiler is an [Engine] that can say where its cycles went. Nothing that it is
// asked changes a result or a count.
type Profiler interface {
	Engine

	// Usage splits the cycles of all launches so far, for each [Unit]. It is nil unless
	// the engine was made with its Profile option. While a launch with a port is
	// under way, only Firing is right.
	Usage() []Usage
	// Record makes the next launch add to r whatever happens in r's window. That launch
	// begins in cycle start of the window's clock.
	Record(r *Recording, start uint64)
	// Spins lists the reads that a launch kept making until it was cut short, by the
	// cycle limit or from outside. Without a port it knows of them only at the limit.
	Spins() []Spin
}

// Unit is what fires. It indexes a netlist's slots, or the actors of a graph whose
// lanes are expanded.
type Unit int32

// Usage splits a unit's cycles. A cycle in which the unit does not fire goes to the
// first of the other fields that applies.
type Usage struct {
	Firing uint64
	// Starved: it lacks an operand, even one that it feeds back, or has made its last firing of the launch.
	Starved uint64
	// OrderingWait: a memory access lacks only the token that orders it after others.
	OrderingWait uint64
	// BackPressured: an edge that leaves it has no credit.
	BackPressured uint64
	// PEConflict: its PE picks another slot, or already has a result in that cycle.
	PEConflict uint64
	// BankConflict: it is picked, and refused a bank.
	BankConflict uint64

	// Loops counts the loops that a slot with a loop's control has entered, and InLoop
	// the cycles from their first firings to their last. Neither is part of the total,
	// and both are zero for an actor.
	Loops, InLoop uint64
}

// Total returns the sum of the launches' [Counts.Cycles].
func (u Usage) Total() uint64 {
	return u.Firing + u.Starved + u.OrderingWait + u.BackPressured + u.PEConflict + u.BankConflict
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.Firing += other.Firing
	u.Starved += other.Starved
	u.OrderingWait += other.OrderingWait
	u.BackPressured += other.BackPressured
	u.PEConflict += other.PEConflict
	u.BankConflict += other.BankConflict
	u.Loops += other.Loops
	u.InLoop += other.InLoop
}

// Recording is what one engine does in a window of cycles. The caller sets the window.
type Recording struct {
	From, To uint64 // the first cycle, and the one after the last

	// InFlight holds the tokens that were sent before From and not yet taken, by edge
	// and then oldest first. One that is already there arrives in From.
	InFlight []Token
	Firings  []Firing // by cycle and then by unit
}

// Edge names an edge by its consumer.
type Edge struct {
	To    Unit
	Input int32 // a slot's operand, or an actor's input
}

// Token is a token on an edge. Tokens are taken in the order in which they were sent.
type Token struct {
	Edge    Edge
	Arrives uint64 // the first cycle in which it can be taken
}

// Firing is one firing of a unit.
type Firing struct {
	Cycle uint64
	Unit  Unit
	Word  uint64 // its result; may be zero if nothing depends on the value
	Took  []Edge
	Sent  []Token
}

// Spin is a load, read-modify-write or compare-exchange that keeps firing.
type Spin struct {
	Actor string // such as "load 12"
	Pos   ir.Position
	Bytes Range // of its latest access
}

func (s Spin) String() string {
	who := s.Actor
	if s.Pos != (ir.Position{}) {
		who += fmt.Sprintf(" (%s)", s.Pos)
	}
	return fmt.Sprintf("%s keeps reading, last from %s", who, s.Bytes)
}
