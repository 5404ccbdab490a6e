package explorer

import (
	"sync/atomic"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

// Operation is an atomic action, with what a thread library can add to one.
type Operation struct {
	sim.Action
	// When, if set, says on which values a load or an update succeeds. On any other it only
	// reads, as a relaxed load does. It must depend on nothing but its argument.
	When func(value uint64) bool
	// Waits makes the thread wait until When holds. Each write to such an
	// object must be an update, or happen after the write before it.
	Waits bool
	// Covered marks a wait that can also end by itself, as on a timeout. Other
	// executions explore that, so the waiting thread never counts as stuck.
	Covered bool
	// Parties, unless 0, makes it an arrival at a barrier for that many threads. One order of
	// arrivals is enough if no more threads use the barrier, and none depends on which comes last.
	Parties int
	Role    Role
	// Wide makes it an access of 16 bytes, of which Action describes the first 8.
	Wide                      bool
	OperandHigh, ExpectedHigh uint64
}

// Role is what an operation means to a lock. Taking one and giving it back changes nothing.
type Role uint8

// The roles.
const (
	NoRole Role = iota
	Locks
	LocksShared
	Unlocks
)

// Reply is the result of an operation.
type Reply struct {
	Value, High uint64
	Success     bool // it is an update that wrote
	spurious    bool
	changed     bool // it wrote another value than it read
}

func (r Reply) key() segmentKey {
	return segmentKey{datum{r.Value, r.High}, uint8(arith.Bool(r.Success) | arith.Bool(r.spurious)<<1 | arith.Bool(r.changed)<<2)}
}

// datum is the value of an atomic object.
type datum struct{ low, high uint64 }

// stepKind says what a thread wants to do next.
type stepKind uint8

const (
	startStep stepKind = iota
	actionStep
	spawnStep
	joinStep
	choiceStep
	endStep
	// A thread goes no further than any of the rest.
	waitStep  // for another value to read
	blockStep // an assumption does not hold
	exitStep  // from the whole program
	boundStep // it has run for too long
	faultStep
)

// notAtomic is the ordering of a plain access.
const notAtomic ir.Ordering = 0

// noThread stands where a thread could be named.
const noThread sim.ThreadID = -1

// intent is what a thread does next, before the outcome is chosen.
type intent struct {
	kind stepKind
	Operation
	// ordering is that of success, and failure that of an update that only reads.
	ordering, failure ir.Ordering
	reach             *ir.Reach // nil unless some scopes hold groups
	weak              bool
	anyOrder          bool // it is an arrival that does not mind who comes last
	blind             bool // see [Strand.IgnoreValue]

	target   sim.ThreadID // of a join; for a spawn, an identical thread that has just started
	options  int          // of a choice
	fair     bool         // see [Strand.ChooseAmong]
	meanings []string     // of its options; may be nil
	window   window       // of a wait
	status   int          // of an exit
	results  []uint64     // of an end
	bound    explore.Bound
	cause    error // of a fault
}

// step is an intent in the tree of a thread's histories. Only its segments change.
type step struct {
	intent
	words    []access // that an action touches
	child    *step    // the start of a spawn's thread
	segments atomic.Pointer[segment]
}

// window is the last steps of a waiting thread, which it would only repeat.
type window struct {
	steps int
	plain bool // new plain accesses follow the last of them, and may still race
}

func (i *intent) repeats(earlier *intent) bool {
	return i.kind == earlier.kind && i.Kind == earlier.Kind && i.Address == earlier.Address &&
		i.Operand == earlier.Operand && i.Expected == earlier.Expected && i.options == earlier.options &&
		i.OperandHigh == earlier.OperandHigh && i.ExpectedHigh == earlier.ExpectedHigh &&
		(i.kind != joinStep || i.target == earlier.target)
}

func (o *Operation) size() uint64 {
	if o.Wide {
		return 2 * wordBytes
	}
	return uint64(o.Type.Bytes())
}

// succeeds reports whether an operation that reads has its full effect on a value.
func (o *Operation) succeeds(old datum) bool {
	return (o.When == nil || o.When(old.low)) && (o.Kind != ir.CmpXchg || old == datum{o.Expected, o.ExpectedHigh})
}

// waitsOn reports whether a thread that reads a value has to try again.
func (o *Operation) waitsOn(old datum) bool { return o.Waits && !o.When(old.low) }

// written returns what an operation writes, given what it has read.
func (o *Operation) written(old datum) datum {
	switch update, isUpdate := o.Contract.(ir.RMW); {
	case !isUpdate:
		return datum{o.Operand, o.OperandHigh}
	case o.Wide:
		pair := update.Kind.ApplyToPair([2]uint64{old.low, old.high}, [2]uint64{o.Operand, o.OperandHigh})
		return datum{pair[0], pair[1]}
	default:
		return datum{low: update.Kind.Apply(o.Type, old.low, o.Operand)}
	}
}

// isShared reports whether an action is atomic as far as other threads can tell.
func isShared(contract ir.Contract) bool {
	access, atomic := ir.AccessOf(contract)
	return atomic && access.Scope.Kind != ir.SingleThreadScope
}
