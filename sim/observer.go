package sim

import (
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
)

// Observer hears what the consistency engine decides, in linearization order.
// It must not keep the pointers that it is given, except those to sites.
type Observer interface {
	// WantsPlain reports whether to hear of plain accesses that are not volatile,
	// and of ranges. It is asked once.
	WantsPlain() bool

	// Linearized reports an action, and returns the name by which later
	// linearizations refer to it.
	Linearized(linearization *Linearization) Occurrence
	// Initialized says that an atomic object starts a modification order with the
	// value that memory holds: at its first atomic access, and again when something
	// other than an atomic write of that object has changed its bytes. Only an object of
	// 16 bytes has a second word.
	Initialized(thread ThreadID, cycle uint64, object Range, value [2]uint64)
	// Touched reports a plain access to a range, as by memcpy.
	Touched(thread ThreadID, cycle uint64, bytes Range, write bool, site *Site)
	// Forgot reports that memory was freed.
	Forgot(address memory.Address, size uint64)

	Spawned(parent, child ThreadID, cycle uint64, site *Site)
	Finished(thread ThreadID, cycle uint64)
	Joined(thread, joined ThreadID, cycle uint64, site *Site)
}

// Range is some bytes of one allocation.
type Range struct {
	Address memory.Address
	Size    uint64
	Symbol  string // the allocation's name; may be empty
	Offset  uint64 // of Address in the allocation
}

// String names the first byte, as in flags+8, or gives its address if there is no symbol.
func (r Range) String() string {
	switch {
	case r.Symbol == "":
		return fmt.Sprintf("%#x", r.Address)
	case r.Offset == 0:
		return r.Symbol
	default:
		return fmt.Sprintf("%s+%d", r.Symbol, r.Offset)
	}
}

// Occurrence names one execution of a site by a thread. The zero value names none,
// or an atomic object's initial version.
type Occurrence struct {
	Thread ThreadID
	Site   *Site
	Number uint64 // from 1
}

// Linearization is an action with the choices that were made for it.
type Linearization struct {
	Thread  ThreadID
	Cycle   uint64
	Action  *Action
	Bytes   Range // zero for a fence
	Outcome Outcome
	Written uint64 // if it wrote, and has no payload

	// Source is the version that an atomic action read, or that its write directly
	// follows in the modification order. For one that does both, they are the same.
	Source Occurrence
	// SeqCstPredecessor is the seq_cst action of the same scope before a seq_cst action.
	SeqCstPredecessor Occurrence
}
