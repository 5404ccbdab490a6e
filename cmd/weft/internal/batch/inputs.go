package batch

import (
	"time"

	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
)

// inputs is what a run's result depends on, besides its settings.
type inputs struct {
	Program []clang.Text
	Fabric  []byte
	Stdin   []byte
	Region  string

	Kernels, Args, Env, AllowedDirs, System []string
	Dir                                     string
	On                                      runtime.Target
	Memory                                  consistency.Model
	Fallback, NoSplit, Verify               bool
	Unroll, MaxActors, OpenMPThreads        int
	NoOptimise                              bool
	SystemTimeout                           time.Duration
	Effort                                  float64
	Seed, MaxCycles, MemoryLimit            uint64
}

func inputsOf(o runtime.Options) inputs {
	return inputs{
		Kernels: o.Kernels, Args: o.Args, Env: o.Env, AllowedDirs: o.AllowedDirs, System: o.System, Dir: o.Dir,
		On: o.On, Memory: o.Memory, Fallback: o.Fallback, NoSplit: o.NoSplit, Verify: o.Verify,
		NoOptimise: o.NoOptimise, Unroll: o.Unroll, MaxActors: o.MaxActors, OpenMPThreads: o.OpenMPThreads, Effort: o.Effort,
		Seed: o.Seed, MaxCycles: o.MaxCycles, MemoryLimit: o.MemoryLimit, SystemTimeout: o.SystemTimeout,
	}
}

func (in *inputs) options() runtime.Options {
	return runtime.Options{
		Kernels: in.Kernels, Args: in.Args, Env: in.Env, AllowedDirs: in.AllowedDirs, System: in.System, Dir: in.Dir,
		On: in.On, Memory: in.Memory, Fallback: in.Fallback, NoSplit: in.NoSplit, Verify: in.Verify,
		NoOptimise: in.NoOptimise, Unroll: in.Unroll, MaxActors: in.MaxActors, OpenMPThreads: in.OpenMPThreads, Effort: in.Effort,
		Seed: in.Seed, MaxCycles: in.MaxCycles, MemoryLimit: in.MemoryLimit, SystemTimeout: in.SystemTimeout,
	}
}
