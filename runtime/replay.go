package runtime

import (
	"context"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
)

// replay is a program that is loaded once and runs any number of times, each time from
// the same state. It is not safe for concurrent use, and its library must be closed.
type replay struct {
	*loaded
	undo []func()
}

// newReplay loads a program, which need not have a kernel. With options.On set to DFG,
// engines may stand in for that simulator.
func newReplay(ctx context.Context, program *ssa.Program, options Options, engines engineFactory) (*replay, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	p := newProcess(options)
	p.engines, p.replayed = engines, true
	l, err := p.load(ctx, program)
	if err != nil {
		return nil, err
	}
	return &replay{loaded: l}, nil
}

// reset comes before each run, and undoes what the last did to memory and to the C
// library. All of that one's threads must have ended or unwound.
func (r *replay) reset() {
	for _, undo := range r.undo {
		undo()
	}
	r.undo = append(r.undo[:0], r.library.Checkpoint(), r.space.Checkpoint())
}

// run resets the program and runs it on root, which also hears of spin loops. The
// thread that ends the program returns a core.Exit.
func (r *replay) run(ctx context.Context, root sim.Strand) error {
	r.reset()
	thread := r.newThread(ctx, root)
	thread.ReportSpins()
	thread.ExcuseWaits()
	return r.runMain(thread)
}
