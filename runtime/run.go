package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/trace"
)

// Run runs program to its end. Whatever status it exits with is in the statistics, as are
// its data races; an error is a fault in the program, or a kernel that cannot be prepared.
func Run(ctx context.Context, program *ssa.Program, options Options) (*Stats, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	if err := checkMain(program); err != nil {
		return nil, err
	}
	l, err := newProcess(options).load(ctx, program)
	if err != nil {
		return nil, err
	}
	defer l.closeSystem()
	defer l.closeRTL()

	if options.Report != nil {
		l.prepareReport()
	}
	if err := l.simulate(ctx); err != nil {
		return nil, l.reportFailure(ctx, err)
	}
	if err := l.writeReport(nil); err != nil {
		return nil, err
	}
	return l.stats, nil
}

func (l *loaded) simulate(ctx context.Context) error {
	l.options.Progress("simulating")
	defer timed(&l.stats.Seconds.Simulate)()
	if err := errors.Join(l.runTimed(ctx, l.runMain), l.library.Close()); err != nil {
		return err
	}
	if err := l.endSystem(); err != nil {
		return err
	}
	l.finishStats()
	return nil
}

func checkMain(program *ssa.Program) error {
	if main, ok := program.Func("main"); !ok || !program.Funcs[main].Defined() {
		return errors.New("the program has no main function; to run a kernel alone, use weft compile and weft sim")
	}
	return nil
}

// runTimed runs main and all the threads that it starts on one clock.
func (l *loaded) runTimed(ctx context.Context, main func(*core.Thread) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	options := l.options
	model := consistency.Options{Model: options.Memory, Seed: options.Seed, OnRace: options.OnRace, Devices: l.bus}
	model.LocalScopes = options.Fabric.Scopes.Local()
	if options.Trace != nil {
		header := trace.Header{Level: options.TraceLevel, Memory: options.Memory, Seed: options.Seed}
		header.LocalScopes = model.LocalScopes
		l.tracer = trace.NewWriter(cancellingWriter{options.Trace, cancel}, header)
		model.Observer = l.tracer
	}
	if l.memoryLog != nil {
		l.logMemory(&model)
	}
	if l.system != nil {
		model.Provider = l.system.Provider()
	}
	engine := consistency.New(l.space, model)
	l.shareTiles()
	err := threads.Options{Tiles: l.pool, Explain: l.explainLimit}.Run(l.space, engine, func(root sim.Strand) error {
		thread := l.newThread(ctx, l.throughSystem(root))
		if l.tracer != nil || l.system != nil || firstDeviceAccess(l.program) != nil {
			thread.Share()
		}
		return main(thread)
	})
	l.stats.Races = len(engine.Races())
	if errors.As(err, new(core.Exit)) {
		err = nil
	}
	return cmp.Or(l.closeTrace(), err)
}

func (l *loaded) closeTrace() error {
	if l.tracer == nil {
		return nil
	}
	if err := l.tracer.Close(); err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	return nil
}

// cancellingWriter ends a run whose output can no longer be kept.
type cancellingWriter struct {
	out    io.Writer
	cancel context.CancelFunc
}

func (w cancellingWriter) Write(data []byte) (int, error) {
	written, err := w.out.Write(data)
	if err != nil {
		w.cancel()
	}
	return written, err
}
