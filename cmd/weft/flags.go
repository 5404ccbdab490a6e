package main

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/draft"
	"github.com/weft/weft/internal/sim/system"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
)

// sourceFlags say how to read a program.
type sourceFlags struct {
	clang.Options
	quiet bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	f.CacheDir = userCacheDir()
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Kernels, "kernel", nil, "a `function` to accelerate, or a loop as FILE:LINE (default: kernel and those marked WEFT_KERNEL, or else the hot loops)")
	flags.StringVar(&f.Clang, "clang", "", "the `compiler` for C, C++ and bitcode (default: $WEFT_CLANG, clang or clang-NN)")
	flags.StringArrayVarP(&f.Includes, "include", "I", nil, "add a `directory` to the include path")
	flags.StringArrayVarP(&f.Defines, "define", "D", nil, "define a macro as `NAME[=VALUE]`")
	flags.StringArrayVar(&f.Standards, "std", nil, "the `standard` for C or for C++, such as c11 or c++20 (default: the compiler's)")
	flags.StringArrayVar(&f.Flags, compilerFlag, nil, "a compiler's `flag`, such as -O3, -Wall or -lm; these may also stand by themselves")
}

// splitAtDash separates a command's files from the program's arguments, which follow "--".
func splitAtDash(cmd *cobra.Command, args []string) (files, programArgs []string, err error) {
	files = args
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		files, programArgs = args[:dash], args[dash:]
	}
	return files, programArgs, needsFiles(1, math.MaxInt)(cmd, files)
}

// splitArguments returns the files, and gives options the kernels and the program's arguments.
func (f *sourceFlags) splitArguments(cmd *cobra.Command, args []string, options *runtime.Options) ([]string, error) {
	files, programArgs, err := splitAtDash(cmd, args)
	if err != nil {
		return nil, err
	}
	options.Kernels, options.Args = f.Kernels, append([]string{stem(files[0])}, programArgs...)
	return files, nil
}

func (f *sourceFlags) load(ctx context.Context, paths []string, status *progress) (*ssa.Program, error) {
	status.begin("reading " + strings.Join(paths, " "))
	if !f.quiet {
		f.Warnings = status.stderr
	}
	return clang.Load(ctx, paths, f.Options)
}

// fabricFlags choose a fabric.
type fabricFlags struct {
	name      string
	overrides []string
}

func (f *fabricFlags) register(cmd *cobra.Command, byDefault string) {
	cmd.Flags().StringVar(&f.name, "fabric", byDefault, "a preset or a YAML file, as `NAME|FILE`")
	registerOverrides(cmd, &f.overrides)
	completeFabrics(cmd)
}

func completeFabrics(cmd *cobra.Command) {
	var presets []cobra.Completion
	for _, preset := range fabric.Presets() {
		presets = append(presets, cobra.CompletionWithDesc(preset.Name, preset.Description))
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("fabric", cobra.FixedCompletions(presets, cobra.ShellCompDirectiveDefault)))
}

func registerOverrides(cmd *cobra.Command, overrides *[]string) {
	cmd.Flags().StringArrayVar(overrides, "set", nil, "change the fabric by `KEY=VALUE`, such as rows=4 or memory.banks=16")
}

func (f *fabricFlags) open() (*fabric.Fabric, error) {
	return fabric.Open(cmp.Or(f.name, fabric.DefaultPreset), f.overrides)
}

func (f *fabricFlags) isGiven() bool { return f.name != "" || f.overrides != nil }

// openIfGiven is for a command that has no default fabric, and may return nil.
func (f *fabricFlags) openIfGiven() (*fabric.Fabric, error) {
	if !f.isGiven() {
		return nil, nil
	}
	return f.open()
}

// simulationFlags are those that run and sim share.
type simulationFlags struct {
	runtime.Options
	statsFile string
	quiet     bool
}

func (f *simulationFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	registerSeedAndLimit(cmd, &f.Options)
	flags.StringVar(&f.statsFile, "stats", "", "write statistics as JSON to `FILE`")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no summary, notices or compiler warnings")
	flags.BoolVar(&f.Interpret, "interpret", false, "generate no machine code; the run is slower, and otherwise the same")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		f.Profile = !f.quiet || f.statsFile != ""
		if f.statsFile == "" {
			return nil
		}
		return checkWritable(cmd.Context(), f.statsFile)
	}
}

func registerSeedAndLimit(cmd *cobra.Command, options *runtime.Options) {
	flags := cmd.Flags()
	flags.Uint64Var(&options.Seed, "seed", 0, "a `number` that varies the mapping and weak memory and, unless 0, shuffles a dfg run")
	flags.Uint64Var(&options.MaxCycles, "max-cycles", 0, "fail after this many `cycles` (default: only when a loop seems endless)")
}

func registerMemoryLimit(cmd *cobra.Command, options *runtime.Options) {
	cmd.Flags().Var((*byteSize)(&options.MemoryLimit), "memory-limit", "the `size` of simulated memory, such as 64M (default 4G)")
}

// registerProgram adds the flags that say how a whole program runs.
func registerProgram(cmd *cobra.Command, options *runtime.Options) {
	flags := cmd.Flags()
	flags.TextVar(&options.On, "on", runtime.CGRA, "where kernels run: `core|dfg|cgra|rtl`")
	flags.BoolVar(&options.Fallback, "fallback", false, "leave a kernel that cannot be lowered or mapped on the host core")
	flags.BoolVar(&options.Verify, "verify", false, "run each call to a kernel on the host core too, and stop at the first difference")
	flags.StringArrayVar(&options.AllowedDirs, "allow-dir", nil, "let the program reach files under `DIR` too")
	flags.IntVar(&options.OpenMPThreads, "omp-threads", 0, "the `number` of threads in an OpenMP team (default 4)")
	registerEnvironment(cmd, &options.Env)
	registerMemoryLimit(cmd, options)
}

// summariser is statistics that also marshal as JSON.
type summariser interface{ Summary() string }

func (f *simulationFlags) report(ctx context.Context, stats summariser, stderr io.Writer) error {
	if f.statsFile != "" {
		text, err := json.MarshalIndent(stats, "", "  ")
		if err != nil {
			return err
		}
		if err := draft.WriteFile(ctx, f.statsFile, append(text, '\n')); err != nil {
			return err
		}
	}
	if f.quiet {
		return nil
	}
	_, err := io.WriteString(stderr, stats.Summary())
	return err
}

// memoryFlags choose a memory model, who provides it, and a trace of it.
type memoryFlags struct {
	traceFile string
}

func (f *memoryFlags) register(cmd *cobra.Command, options *runtime.Options) {
	flags := cmd.Flags()
	flags.StringVar(&f.traceFile, "trace", "", "write a trace as JSON Lines to `FILE`")
	flags.TextVar(&options.TraceLevel, "trace-level", trace.MemoryEvents, "how much to trace: `memory|accesses|firings`")
	registerMemoryModel(cmd, options)
}

func registerMemoryModel(cmd *cobra.Command, options *runtime.Options) {
	flags := cmd.Flags()
	flags.TextVar(&options.Memory, "memory", consistency.Strong, "whether atomic reads may be stale: `strong|weak`")
	flags.Func("system", "leave memory to the outside simulator that this shell `COMMAND` starts", func(command string) error {
		options.System = []string{"sh", "-c", command}
		return nil
	})
	flags.DurationVar(&options.SystemTimeout, "system-timeout", system.DefaultTimeout, "how long to wait for each answer of that simulator, as a `DURATION`")
}

func (f *memoryFlags) withTrace(ctx context.Context, options runtime.Options, run func(runtime.Options) error) error {
	return withRecord(ctx, f.traceFile, func(file io.Writer) error {
		options.Trace = file
		return run(options)
	})
}

func registerOutput(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", standardOutput, "write to `FILE`; - is standard output")
}
