package runtime

import (
	"context"
	"errors"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/compare"
	"github.com/weft/weft/runtime/internal/process"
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
	s := newSession(options)
	defer s.close()
	return s.run(ctx, program)
}

func (s *session) run(ctx context.Context, program *ssa.Program) (*Stats, error) {
	p, err := s.load(ctx, program)
	if err != nil {
		return nil, err
	}
	timing := s.options.timing()
	var page *recorder
	if s.options.Report != nil {
		page = s.record(&timing)
	}
	var races int
	failure := s.simulate(func() (err error) {
		races, err = p.RunTimed(ctx, timing, p.RunMain)
		return p.Close(err)
	})
	if failure != nil && (page == nil || ctx.Err() != nil) {
		return nil, failure
	}

	cycles := p.Cycles
	if failure != nil {
		for _, thread := range s.threads {
			cycles = max(cycles, thread.End)
		}
	}
	counted := s.collect(cycles)
	counted.ExitStatus, counted.Races = p.ExitStatus, races
	if page != nil {
		failure = errors.Join(failure, page.write(counted, failure))
	}
	if failure != nil {
		return nil, failure
	}
	return counted, nil
}

// load loads a program that will run once, with statistics.
func (s *session) load(ctx context.Context, program *ssa.Program) (*process.Process, error) {
	program, kernels, err := s.options.namedKernels(program)
	if err == nil && len(kernels) == 0 && s.options.On != Core {
		program, kernels, err = s.chooseLoops(ctx, program)
	}
	if err != nil {
		return nil, err
	}
	if program, err = s.prepareKernels(ctx, program, kernels); err != nil {
		return nil, err
	}
	for _, k := range s.kernels {
		for _, part := range k.onFabric() {
			part.baseline = compare.Baseline{Function: part.function, Kernel: part.loaded, FirstCallOnly: !s.options.Profile}
			part.call = part.baseline.Before(part.call)
		}
	}
	if len(s.options.System) > 0 {
		if s.options.On == RTL {
			return nil, errors.New("the RTL has a memory of its own, so it cannot use a system simulator; use --on cgra")
		}
		if s.hierarchy != nil {
			return nil, errors.New("a system simulator brings its own caches and DRAM; use a fabric without them, such as mesh8x8")
		}
		s.options.Progress("starting the system simulator")
	}
	options := s.processOptions()
	options.Regions = &s.regions
	options.OnThread = func(usage *process.Usage) { s.threads = append(s.threads, usage) }
	return process.Load(ctx, program, s.space, options)
}

func checkMain(program *ssa.Program) error {
	if main, ok := program.Func("main"); !ok || !program.Funcs[main].Defined() {
		return errors.New("the program has no main function; to run a kernel alone, use weft compile and weft sim")
	}
	return nil
}
