package sim

import "github.com/weft/weft/internal/sim/memory"

// Leader is a strand that lets an engine make plain accesses to the space itself,
// until another thread's next turn. That changes no value and no cycle.
type Leader interface {
	// Lead returns limits that hold from the cycle last reached until any other method is called.
	Lead() Lead
	// CheckEarly is as for a [Forerunner]. If the engine then reaches a cycle in which
	// it has already used banks, it must claim them.
	CheckEarly(accesses []EarlyAccess)
}

// Lead says how far an engine may go by itself.
type Lead struct {
	// Until is the first cycle in which it must let other threads catch up, or 0 if it may not lead at all.
	Until uint64
	// Taken holds the banks that are claimed in this cycle.
	Taken BankSet
	// Awaited has the [AwaitedBit] of each address at which a thread waits. A store
	// with one of those bits must go through the strand.
	Awaited uint64
}

// AwaitedShift drops the bits in which the addresses of ints do not differ.
const AwaitedShift = 2

// AwaitedBit sorts addresses into 64 classes.
func AwaitedBit(address memory.Address) uint64 { return 1 << (address >> AwaitedShift % 64) }
