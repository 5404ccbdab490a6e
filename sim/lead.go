package sim

import "github.com/weft/weft/internal/sim/memory"

// Leader is a strand that lets an engine make plain accesses to the space itself, in cycles
// that no other thread has a turn before. Every value and cycle is as it would have been.
type Leader interface {
	// Lead holds from the cycle that has been reached, until any other method is called.
	Lead() Lead
	// CheckEarly is as for a [Forerunner]. The engine also claims the banks that it has used in
	// a cycle which it reaches.
	CheckEarly(accesses []EarlyAccess)
}

// Lead says how far an engine may go by itself.
type Lead struct {
	// Until is the first cycle that it must reach again, or 0 if it must perform every access.
	Until uint64
	// Taken holds the banks that are claimed in this cycle.
	Taken BankSet
	// Awaited has the [AwaitedBit] of each address at which a thread waits. A store with
	// one of those bits must be performed.
	Awaited uint64
}

// AwaitedShift drops the bits in which the addresses of ints do not differ.
const AwaitedShift = 2

// AwaitedBit sorts addresses into 64 classes.
func AwaitedBit(address memory.Address) uint64 { return 1 << (address >> AwaitedShift % 64) }
