package runtime

import (
	"context"
	"errors"
	"io"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/runtime/internal/outline"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/runtime/internal/trial"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

const (
	// trialCycles bounds the main thread of a trial, to a few seconds of wall time.
	trialCycles = 1 << 32
	// trialCyclesPerCycle lets a trial outlast --max-cycles, since the host core is slower than the fabric.
	trialCyclesPerCycle = 100
)

var errTrialTooLong = errors.New("it had reached its limit of time")

// trials runs a program without side effects, before the session's real run.
type trials struct {
	*session
	ctx   context.Context
	input trial.Input
}

// trialEnd says how a trial has ended.
type trialEnd struct {
	early, fault error  // why weft stopped it, or how the program failed; both nil if it exited
	busyCycles   uint64 // of all threads, without their waits
}

// newTrial returns a session with no output or system simulator, whose launches may take launchCycles.
func (t *trials) newTrial(launchCycles uint64) *session {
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
	s := newLimitedSession(o, launch.Limit{Cycles: launchCycles, KernelsOnly: true})
	s.built = t.built
	return s
}

// runTrial returns an error only if the real run would fail too; the program's own fault is
// in the trialEnd. observe, if not nil, is called with the main thread before that starts.
func (t *trials) runTrial(s *session, program *ssa.Program, observe func(*core.Thread)) (trialEnd, error) {
	defer s.close()
	ctx, end := context.WithCancelCause(t.ctx)
	defer end(nil)
	options := s.processOptions()
	options.Trial, options.Stdin, options.Devices = true, t.input.ForTrial(end), trial.Devices(options.Devices, end)
	options.OnThread = func(usage *process.Usage) { s.threads = append(s.threads, usage) }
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

// profile runs a copy of the program that counts how often each block runs.
func (t *trials) profile(program *ssa.Program) (*outline.Profile, trialEnd, error) {
	t.options.Progress("profiling")
	profile, counting := outline.NewProfile(program)
	s := t.newTrial(0)
	var counters uint64
	end, err := t.runTrial(s, counting, func(thread *core.Thread) { counters, _ = thread.Symbol(outline.Counters) })
	if err != nil {
		return nil, end, err
	}
	memory := t.options.Fabric.Memory
	profile.Read(s.space.Bytes(counters), outline.Latencies{Load: float64(memory.LoadLatency), Store: float64(memory.StoreLatency)})
	return profile, end, nil
}

// takeTurns runs the program on the host core, to time the candidates and see how their calls alternate.
func (t *trials) takeTurns(program *ssa.Program, candidates []trialled) (*trial.Turns, trialEnd, error) {
	t.options.Progress("timing the hot loops")
	s, turns := t.newTrial(0), &trial.Turns{Contexts: t.options.Fabric.Contexts.Count()}
	for number, c := range candidates {
		turns.Timings = append(turns.Timings, c.timing)
		for _, part := range c.planned.Parts {
			s.kernels = append(s.kernels, &kernel{function: part.Function, call: turns.Call(number, part.Function)})
		}
	}
	end, err := t.runTrial(s, program, nil)
	for _, thread := range s.threads {
		end.busyCycles += thread.End - thread.Start - thread.WaitingCycles
	}
	return turns, end, err
}
