package core

import "github.com/weft/weft/ir/arith"

// Pipeline issues instructions in order, by the rules in docs/reference/host-core.md. Each method takes
// the cycle from which all operands of an instruction are ready. The caller keeps that scoreboard.
type Pipeline struct {
	Costs *Costs

	cycle    uint64 // in which the latest instruction has issued, or the next can if none has
	issued   int    // in that cycle
	accessed bool   // likewise
}

// resume makes cycle the first in which the next instruction can issue.
func (p *Pipeline) resume(cycle uint64) { p.cycle, p.issued, p.accessed = cycle, 0, false }

// Issue issues an instruction that needs nothing but its operands, and returns the cycle in which it does.
func (p *Pipeline) Issue(ready uint64) (cycle uint64) {
	if ready > p.cycle || p.issued >= max(p.Costs.IssueWidth, 1) {
		p.resume(max(ready, p.cycle+1))
	}
	p.issued++
	return p.cycle
}

// Compute issues an operation, and returns the cycle from which its result is ready.
func (p *Pipeline) Compute(op arith.Op, ready uint64) uint64 {
	if isFree(op) {
		return ready
	}
	return p.Issue(ready) + p.Costs.operation(op)
}

// Access issues an instruction that needs the port to memory, and returns the cycle in which it does.
func (p *Pipeline) Access(ready uint64) uint64 {
	if p.accessed {
		ready = max(ready, p.cycle+1)
	}
	cycle := p.Issue(ready)
	p.accessed = true
	return cycle
}

// Branch issues a branch, a call or a return, which is the last instruction of its cycle.
func (p *Pipeline) Branch(ready uint64, taken bool) (cycle uint64) {
	cycle = p.Issue(ready)
	if p.resume(cycle + 1); taken {
		p.cycle += p.Costs.Bubble
	}
	return cycle
}

// EndCycle lets nothing more issue beside the latest instruction, and returns the cycle that follows.
func (p *Pipeline) EndCycle() uint64 {
	if p.issued > 0 {
		p.resume(p.cycle + 1)
	}
	return p.cycle
}

// Restart goes back to cycle 0.
func (p *Pipeline) Restart() { p.resume(0) }
