package process

import (
	"context"

	"github.com/weft/weft/sim"
)

// Reset comes before each run of a process that runs many times, and undoes what the last did
// to memory and to the C library. All of that one's threads must have ended or unwound.
func (p *Process) Reset() {
	for _, undo := range p.undo {
		undo()
	}
	p.undo = append(p.undo[:0], p.library.Checkpoint(), p.Space.Checkpoint())
}

// Replay resets the program and runs it on root, which also hears of spin loops. The
// thread that ends the program returns a core.Exit.
func (p *Process) Replay(ctx context.Context, root sim.Strand) error {
	p.Reset()
	thread := p.newThread(ctx, root)
	thread.ReportSpins()
	thread.ExcuseWaits()
	return p.RunMain(thread)
}
