package instrument

import (
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// removeWaitShortcuts makes libstdc++'s atomic::wait, on which its latches, barriers and semaphores
// rest, do what the standard says and no more.
//
// Its notify skips the futex if it counts no waiter, and the memory model lets that count be stale
// after a store that is only a release. And it looks at the value many times before it sleeps, where
// once has the same outcomes.
func removeWaitShortcuts(f *ssa.Func) {
	const looksBeforeSleeping = 16
	switch {
	case f.Name == "_ZNKSt8__detail18__waiter_pool_base10_M_waitingEv":
		f.Blocks = []*ssa.Block{{Exit: ssa.Exit{Kind: ssa.Return, Args: []ssa.ValueID{constant(f, arith.I1, 1)}}}}
	case f.Name == "_ZNSt8__detail18__waiter_pool_base13_M_enter_waitEv", f.Name == "_ZNSt8__detail18__waiter_pool_base13_M_leave_waitEv":
		f.Blocks = []*ssa.Block{{Exit: ssa.Exit{Kind: ssa.Return}}}
	case strings.HasPrefix(f.Name, "_ZNSt8__detail13__atomic_spinI"):
		for i, value := range f.Values {
			if value == (ssa.Value{Kind: ssa.Constant, Type: arith.I32, Bits: looksBeforeSleeping}) {
				f.Values[i].Bits = 1
			}
		}
	}
}
