package sim

import (
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// ThreadID numbers a program's threads from 0, which is main.
type ThreadID int32

// Site is a place in a program that accesses memory. A pointer to one identifies it.
type Site struct {
	Kernel string // empty for the host core
	Actor  string // such as "load_12"; for the host core, the function
	Pos    ir.Position
}

// Action is one issued access, or a fence.
type Action struct {
	Kind     ir.Kind // Load to Fence
	Contract ir.Contract
	Type     arith.Type
	Address  memory.Address
	Operand  uint64 // what is stored, the update, or a compare-exchange's desired value
	Expected uint64
	MMIO     bool // it is bound to devices, and not to RAM
	Site     *Site
	// Payload is nil unless the access is a vector. Type is then I64, and Operand and Expected mean nothing.
	Payload *Payload
	// Beat is nil unless the access is a part of a vector access.
	Beat *ir.Beat
	// The cycles in which it was issued and will retire. It linearizes in the cycle
	// that its strand has reached.
	Issued, Retires uint64
}

// Outcome is what an action gives back. It is published together with done.
type Outcome struct {
	Value   uint64
	Success bool // of a compare-exchange
	// Delay is the number of cycles by which the action retires later than Action.Retires said.
	Delay uint64
}

// ChangesMemory is false of an update that leaves the value as it was, as a failed test-and-set does.
func ChangesMemory(action *Action, outcome Outcome) bool {
	if p := action.Payload; p != nil {
		written, writes := action.WrittenPair(p.Read.Pair())
		return action.Kind == ir.Store || action.Kind != ir.Load && writes && written != p.Read.Pair()
	}
	if update, ok := action.Contract.(ir.RMW); ok {
		return update.Kind.Apply(action.Type, outcome.Value, action.Operand) != outcome.Value
	}
	return action.Kind == ir.Store || outcome.Success && action.Operand != outcome.Value
}

// Mover is a strand whose memory takes time over the bytes that a caller moves itself.
type Mover interface {
	// Moved follows the [Strand.Touch] of such bytes, and returns the cycle in which they are
	// all through. No other strand runs meanwhile.
	Moved(cycle uint64, address memory.Address, size uint64, write bool) (done uint64, err error)
}

// EarlyAccess is a plain load or store that a thread has made before its turn.
type EarlyAccess struct {
	Address memory.Address
	Cycle   uint64 // in which it asks for its banks, if no access before it has to wait
	Banks   BankSet
	Place   *PlainPlace
}

// PlainPlace is an instruction that makes plain accesses.
type PlainPlace struct {
	Site  *Site
	Size  uint64
	Write bool
	// Delay is the cycles by which the host core's clock lags the instruction.
	Delay uint64
	// Patience is the half cycles from a load of the host core to the instruction that waits for it.
	Patience uint64
}

// Forerunner is a strand that may let its thread run ahead: make plain accesses to the space at
// once, and tell of them later.
//
// Another thread can only interfere with such an access by racing with it. So in a program without
// races every value is as it would have been, and replaying the claims gives every cycle too.
type Forerunner interface {
	Driver
	// MayRunAhead is false if something needs each access in its turn, and once there has been a race.
	MayRunAhead() bool
	// CheckEarly looks for races. It must hear of an access before any other method is called.
	CheckEarly(accesses []EarlyAccess)
	// Owe makes the next Reach, or the end of the running [Step], first claim the accesses' banks in
	// turn. Each stall delays all that follows it, the cycle that is asked for included.
	Owe(accesses []EarlyAccess)
	// Stalls returns the stall cycles of the accesses that were last passed to Owe.
	Stalls() uint64
}

// Redater is a strand that finds races.
type Redater interface {
	// Redate says that a plain access, which the thread has performed, belongs here in its source order.
	Redate(address memory.Address, size uint64, write bool, site *Site)
}

// Allocator is a strand that follows the lives of allocations. It needs no Touch of what is freed.
type Allocator interface {
	// Allocated follows each allocation that the thread makes.
	Allocated(base memory.Address, allocation memory.Allocation)
	// Freeing comes before each attempt to free.
	Freeing(base memory.Address, site *Site)
}

// Strand is one thread's way to the memory that it shares and to the other threads.
// The timed scheduler and the exhaustive checker both provide it, so the host
// core, the thread library and the simulators are written once.
//
// Only one strand runs at a time, and any method may let others run before it
// returns. After an error the thread must unwind and return that error.
type Strand interface {
	Thread() ThreadID

	// Reach returns once no other thread has anything to do before cycle.
	// A strand's cycles never decrease.
	Reach(cycle uint64) error
	// Claim takes a set of banks for the cycle reached, unless one of them is taken.
	Claim(banks BankSet) bool

	// Perform linearizes an action of any contract.
	Perform(action *Action) (Outcome, error)
	// Touch reports a plain access to bytes that the caller moves itself, as memcpy
	// does. Freeing memory counts as a write.
	Touch(address memory.Address, size uint64, write bool, site *Site) error
	// Forget drops what is known about freed memory.
	Forget(address memory.Address, size uint64)

	// Spawn starts a thread that follows all that this one has done.
	Spawn(body func(Strand) error, site *Site) (ThreadID, error)
	// Join waits for a thread's end, and returns the cycle in which to go on.
	Join(thread ThreadID, site *Site) (cycle uint64, err error)
	// Await says that the thread's last action read an atomic object and that it
	// cannot go on with that value. It returns the cycle in which to try again,
	// once another write is readable.
	Await(site *Site) (cycle uint64, err error)
}
