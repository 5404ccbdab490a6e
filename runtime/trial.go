package runtime

import (
	"context"
	"errors"
	"io"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/build"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/runtime/internal/outline"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/runtime/internal/trial"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

const (
	// trialCycles bounds a trial's first thread: a few seconds.
	trialCycles = 1 << 32
	// trialCyclesPerCycle lets a trial outlast --max-cycles, since the host core is slower than the fabric.
	trialCyclesPerCycle = 100
	// sampleCycles is how long a candidate runs on the fabric in a trial.
	sampleCycles = 100_000
)

var (
	errTrialTooLong = errors.New("it had reached its limit of time")
	errSampled      = errors.New("the candidate has made its last call")
)

// trials runs a program without any effect, for a session that has not begun.
type trials struct {
	*session
	ctx   context.Context
	input trial.Input
}

// trialEnd says how a trial has ended. Both fields are nil if the program has exited.
type trialEnd struct{ early, fault error }

// newTrial returns a session that reaches nothing outside itself.
func (t *trials) newTrial() *session {
	o := t.options
	o.Stdout, o.Stderr, o.System, o.OnUnsetVariable, o.Verify, o.Profile = io.Discard, io.Discard, nil, nil, false, true
	if o.On == RTL {
		o.On = CGRA // which takes the same cycles
	}
	if o.MaxCycles == 0 || o.MaxCycles > trialCycles/trialCyclesPerCycle {
		o.MaxCycles = trialCycles
	} else {
		o.MaxCycles *= trialCyclesPerCycle
	}
	s := newLimitedSession(o, launch.Limit{Cycles: sampleCycles, KernelsOnly: true})
	s.built = t.built
	return s
}

// runTrial fails only if the real run would too. Its observer, if any, gets main's thread as that begins.
func (t *trials) runTrial(s *session, program *ssa.Program, observe func(*core.Thread)) (trialEnd, error) {
	defer s.close()
	ctx, end := context.WithCancelCause(t.ctx)
	defer end(nil)
	options := s.processOptions()
	options.Trial, options.Stdin, options.Devices = true, t.input.ForTrial(end), trial.Devices(options.Devices, end)
	p, err := process.Load(ctx, program, s.space, options)
	if err != nil {
		return trialEnd{}, err
	}
	_, err = p.RunTimed(ctx, process.Timing{Memory: s.options.Memory, Seed: s.options.Seed}, func(thread *core.Thread) error {
		if observe != nil {
			observe(thread)
		}
		return p.RunMain(thread)
	})
	switch err = p.Close(err); {
	case ctx.Err() != nil:
		return trialEnd{early: context.Cause(ctx)}, t.ctx.Err()
	case errors.Is(err, sim.ErrCycleLimit), errors.Is(err, process.ErrTrialTooLong):
		return trialEnd{early: errTrialTooLong}, nil
	case errors.Is(err, libc.ErrNoShadow):
		return trialEnd{early: errors.New("the program named " + libc.ErrNoShadow.Error())}, nil
	default:
		return trialEnd{fault: err}, nil
	}
}

// profile counts what the program runs.
func (t *trials) profile(program *ssa.Program) (*outline.Profile, trialEnd, error) {
	t.options.Progress("profiling")
	profile, counting := outline.NewProfile(program)
	s := t.newTrial()
	var counters uint64
	end, err := t.runTrial(s, counting, func(thread *core.Thread) { counters, _ = thread.Symbol(outline.Counters) })
	if err != nil {
		return nil, end, err
	}
	memory := t.options.Fabric.Memory
	profile.Read(s.space.Bytes(counters), outline.Latencies{Load: float64(memory.LoadLatency), Store: float64(memory.StoreLatency)})
	return profile, end, nil
}

// takeTurns runs the kernels of candidates on the host core.
func (t *trials) takeTurns(program *ssa.Program, kernels []outline.Kernel) (*trial.Turns, trialEnd, error) {
	t.options.Progress("timing the hot loops")
	s, turns := t.newTrial(), &trial.Turns{}
	for candidate, k := range kernels {
		for _, part := range k.Parts {
			s.kernels = append(s.kernels, &kernel{function: part.Function, call: turns.Call(candidate, part.Function)})
		}
	}
	end, err := t.runTrial(s, program, nil)
	return turns, end, err
}

// sample is what a candidate has done on the fabric in a trial.
type sample struct {
	cycles, load float64 // its largest configuration's first loading is only in the second
	calls        uint64  // that have returned
	iterations   map[ir.Position]float64
	end          trialEnd
}

// sample runs one candidate on the fabric, until it has had sampleCycles or has made so many calls.
func (t *trials) sample(builder *build.Builder, planned outline.Kernel, calls uint64) (sample, error) {
	s := t.newTrial()
	k, err := s.accelerateParts(t.ctx, builder, planned)
	if err != nil {
		return sample{}, err
	}
	t.options.Progress("trying " + k.loaded.Host.Name)
	taken := sample{iterations: map[ir.Position]float64{}}
	for _, part := range k.onFabric() {
		launchPart := part.call
		part.call = func(thread *process.Thread, args, results []uint64) error {
			if err := launchPart(thread, args, results); err != nil {
				return err
			}
			if taken.calls++; taken.calls == calls {
				return errSampled
			}
			return nil
		}
	}
	s.kernels = []*kernel{k}
	if taken.end, err = t.runTrial(s, builder.Program, nil); errors.Is(taken.end.fault, errSampled) {
		taken.end.fault = nil
	}
	for _, c := range k.loaded.Configurations {
		if c.Netlist != nil && c.Counts.Launches > 0 {
			taken.load = max(taken.load, float64(c.Netlist.LoadCycles))
		}
	}
	counts := k.counts()
	taken.cycles = float64(counts.Cycles+counts.HostCycles+counts.ConfigurationCycles) - taken.load
	for _, source := range s.measureLoops(k.loaded).Sources {
		if source.Iterations > 0 {
			taken.iterations[source.Pos] += float64(source.Iterations)
		}
	}
	return taken, err
}
