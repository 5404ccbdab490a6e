package trial

import (
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/process"
)

// Calls filters out the calls that one candidate makes to another, since on a fabric those would be inlined.
type Calls struct {
	inside map[*process.Thread]bool
}

// Outermost wraps call so that it runs only outside other candidates. Inside one, part runs on the host core.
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
