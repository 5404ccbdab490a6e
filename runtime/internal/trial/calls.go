package trial

import (
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/process"
)

// Calls sees the calls of candidates as a fabric would get them. There, one that another candidate makes is inlined.
type Calls struct {
	inside map[*process.Thread]bool
}

// Outermost returns what runs in place of a part. Call gets only the calls that no candidate makes.
func (c *Calls) Outermost(part ssa.FuncID, call process.Call) process.Call {
	if c.inside == nil {
		c.inside = map[*process.Thread]bool{}
	}
	return func(thread *process.Thread, args, results []uint64) error {
		if c.inside[thread] {
			return thread.Core.Call(part, args, results)
		}
		c.inside[thread] = true
		defer delete(c.inside, thread)
		return call(thread, args, results)
	}
}

// busyCycles is a thread's clock without its waits.
func busyCycles(thread *process.Thread) uint64 { return thread.Core.Cycles() - thread.Core.Waited() }
