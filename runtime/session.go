package runtime

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rtl"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/runtime/internal/stats"
)

var errSystemNeedsProgram = errors.New("only a run of a whole program, and no litmus test or lone kernel, can use a system simulator")

// session is one use of the simulators: their memory, and the kernels that are loaded on them. It must be closed.
type session struct {
	options        Options // with their defaults
	space          *memory.Space
	hierarchy      *caches.Hierarchy // nil if memory is flat
	limit          launch.Limit
	simulators     launch.Simulators
	rtl            launch.RTL
	netlistEngines launch.NetlistEngines // from simulators or from rtl

	kernels []*kernel
	threads []*process.Usage
	regions stats.Regions
	seconds Seconds

	// Both are nil unless trials choose the kernels. built lets the trials and the real run
	// share their graphs and mappings; its key is the function's text.
	trial *TrialStats
	built map[string]built
}

func newSession(options Options) *session {
	return newLimitedSession(options, launch.NewLimit(options.MaxCycles))
}

func newLimitedSession(options Options, limit launch.Limit) *session {
	s := &session{options: options, space: memory.NewSpace(options.MemoryLimit), limit: limit}
	s.hierarchy = caches.New(options.Fabric, s.space)
	s.simulators = launch.Simulators{
		Fabric: options.Fabric, Space: s.space, Seed: options.Seed, MaxCycles: limit.Cycles, Interpret: options.Interpret,
		// Sharing tiles needs a profile, to tell a kernel that spins from one that works.
		Profile: options.Profile || options.Fabric.Tiles > 0,
	}
	s.netlistEngines = s.simulators.CGRA
	if options.On == RTL {
		s.rtl = launch.RTL{
			Fabric: options.Fabric, Space: s.space, Traced: options.Trace != nil,
			Options: rtl.Options{MaxCycles: limit.Cycles, OnBuild: s.beginRTLBuild},
		}
		if options.CacheDir != "" {
			s.rtl.Options.CacheDir = filepath.Join(options.CacheDir, "rtl")
		}
		s.netlistEngines = s.rtl.Engine
	}
	return s
}

func (s *session) close() { s.rtl.Close() }

// beginRTLBuild keeps a build, which the first launch starts, out of the time of simulation.
func (s *session) beginRTLBuild() (done func()) {
	s.options.Progress("building " + s.options.Fabric.Name + " with Verilator")
	start := time.Now()
	return func() {
		s.seconds.Simulate -= time.Since(start).Seconds()
		s.options.Progress("simulating")
	}
}

// simulate runs work as the stage of that name.
func (s *session) simulate(work func() error) error {
	s.options.Progress("simulating")
	start := time.Now()
	err := work()
	s.seconds.Simulate += time.Since(start).Seconds()
	return err
}

// processOptions leaves out what only a run with statistics needs.
func (s *session) processOptions() process.Options {
	o := &s.options
	calls := map[ssa.FuncID]process.Call{}
	for _, k := range s.kernels {
		calls[k.function] = k.call
		for _, part := range k.parts {
			calls[part.function] = part.call
		}
	}
	return process.Options{
		Fabric: o.Fabric, Hierarchy: s.hierarchy, MaxCycles: o.MaxCycles, Limit: s.limit, OpenMPThreads: o.OpenMPThreads, Kernels: calls,
		Seed: o.Seed, Devices: o.Devices, System: o.System, SystemTimeout: o.SystemTimeout, Interpret: o.Interpret,
		Env: o.Env, OnUnsetVariable: o.OnUnsetVariable,
		Args: o.Args, Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr, Dir: o.Dir, AllowedDirs: o.AllowedDirs,
	}
}

// loadForReplay loads a program that will run many times, and need not have a kernel.
func (s *session) loadForReplay(ctx context.Context, program *ssa.Program) (*process.Process, error) {
	if len(s.options.System) > 0 {
		return nil, errSystemNeedsProgram
	}
	program, kernels, err := s.options.namedKernels(program)
	if err != nil {
		return nil, err
	}
	if program, err = s.prepareKernels(ctx, program, kernels); err != nil {
		return nil, err
	}
	return process.Load(ctx, program, s.space, s.processOptions())
}

func (o Options) timing() process.Timing {
	return process.Timing{Memory: o.Memory, Seed: o.Seed, OnRace: o.OnRace, Trace: o.Trace, TraceLevel: o.TraceLevel}
}
