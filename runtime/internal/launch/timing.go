package launch

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/core"
)

// stepClock times a kernel's host steps as the host core would. Its cycles count from
// the start of the call, and stand still during launches.
type stepClock struct {
	pipeline core.Pipeline
	ready    []uint64 // the cycle at which each register has its value
	moving   []uint64 // ready, for the arguments of a move
	paid     uint64
}

func (c *stepClock) restart() {
	c.pipeline.Restart()
	clear(c.ready)
	c.paid = 0
}

func (c *stepClock) readyOf(registers []ir.Register) (cycle uint64) {
	for _, register := range registers {
		cycle = max(cycle, c.ready[register])
	}
	return cycle
}

// issue times one step. A launch costs an access for each parameter, and one more to start the fabric.
func (c *stepClock) issue(step *ir.Step, inputs []uint64) {
	switch p := &c.pipeline; step.Kind {
	case ir.ComputeStep:
		c.ready[step.Results[0]] = p.Compute(step.Operation.Op, c.readyOf(step.Args))
	case ir.MoveStep:
		c.moving = c.moving[:0]
		for _, register := range step.Args {
			c.moving = append(c.moving, c.ready[register])
		}
		for i, register := range step.Results {
			c.ready[register] = c.moving[i]
		}
	case ir.JumpStep, ir.BranchStep, ir.ReturnStep:
		p.Branch(c.readyOf(step.Args), step.Kind != ir.BranchStep || inputs[0] != 0)
	case ir.LaunchStep:
		for _, register := range step.Args {
			p.Access(c.ready[register])
		}
		p.Access(0)
		clear(c.ready) // as after a call
	default:
		done := p.Issue(c.readyOf(step.Args)) + 1
		for _, register := range step.Results {
			c.ready[register] = done
		}
	}
}

// readResults times the accesses that fetch a launch's results.
func (c *stepClock) readResults(count int) {
	for range count {
		c.pipeline.Access(0)
	}
}

// due ends the current cycle, and returns the cycles since the last call to due.
func (c *stepClock) due() uint64 {
	before := c.paid
	c.paid = c.pipeline.EndCycle()
	return c.paid - before
}
