// Package runtime runs whole programs: main on the host core, and each call to a
// kernel on a simulator. It is where embedders start.
//
// [Run] does every stage at once. To stop between stages, use [Compile],
// mapping.Map, configabi.Encode and then [SimulateGraph] or [SimulateImage].
package runtime

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/device"
	"github.com/weft/weft/sim/trace"
)

// Target is where kernels run.
type Target uint8

// The targets.
const (
	CGRA Target = iota // the configuration image on a fabric, cycle by cycle
	DFG                // the dataflow graph with ideal resources
	Core               // the host core
	RTL                // the configuration image on the fabric's SystemVerilog, built with Verilator
)

var targetNames = []string{"cgra", "dfg", "core", "rtl"}

func (t Target) String() string {
	if int(t) >= len(targetNames) {
		return "invalid"
	}
	return targetNames[t]
}

// MarshalText gives the spelling of the --on flag.
func (t Target) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (t *Target) UnmarshalText(text []byte) error {
	index := slices.Index(targetNames, string(text))
	if index < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(targetNames, ", "))
	}
	*t = Target(index)
	return nil
}

// Options controls a run. The zero value runs the default kernels on the default
// fabric, with empty input and discarded output.
type Options struct {
	// Kernels names the functions to accelerate, and loops as FILE:LINE. By default they are the function
	// called kernel and those marked WEFT_KERNEL. If there are none, [Run] finds the loops that gain
	// in trial runs, which read Stdin but have no effect.
	Kernels []string
	On      Target
	// Fabric also gives the host core its memory latencies.
	Fabric *fabric.Fabric
	// Fallback leaves a kernel that cannot be lowered or mapped on the host core.
	Fallback bool
	// Unroll, unless 0, is how many iterations of each innermost counted loop run side by
	// side. It takes the place of the optimiser's choice for all loops.
	Unroll int
	// NoOptimise keeps the loops and the accesses of the source.
	NoOptimise bool
	// PrintAfter names a pass of lowering, or is "all". The kernel's tree after it goes to Stderr.
	PrintAfter string
	// MaxActors, unless 0, splits each kernel into configurations of about that size.
	// Either way a kernel is split further if the fabric is too small, unless NoSplit is set.
	MaxActors int
	NoSplit   bool
	// Effort scales the time spent on placement; 0 means 1.
	Effort float64
	// CacheDir, if set, is a folder that keeps mappings and Verilator's builds between runs.
	CacheDir string
	// Seed picks the mapping and the choices of weak memory and, unless it is 0,
	// shuffles a DFG run.
	Seed uint64
	// Memory says which write an atomic read may see.
	Memory consistency.Model
	// OnRace, if set, hears of each data race as it is found.
	OnRace func(consistency.Race)
	// Trace, if set, receives a trace, which is complete even if the program fails.
	Trace      io.Writer
	TraceLevel trace.Level
	// Report, if set, receives a page of HTML from [Run], even if the program fails once it
	// has begun. It implies Profile. The page replays ReportWindow.
	Report       io.Writer
	ReportWindow Window
	// Devices adds to or replaces those of weft.h. Each stands for the extern global of
	// its name, and is a kind of device that an input file can name.
	Devices map[string]device.Device
	// System, if set, is the command and arguments of an outside simulator, which then owns memory.
	System []string
	// SystemTimeout is how long to wait for each of its answers; 0 means 30 seconds.
	SystemTimeout time.Duration
	// OpenMPThreads is the size of a team, unless the program asks for another; 0 means
	// OMP_NUM_THREADS in Env, or else 4.
	OpenMPThreads int
	// Profile adds each actor's stalls, each loop's achieved interval and estimates of
	// energy to the statistics.
	Profile bool
	// Interpret forbids generated machine code. It changes nothing but speed.
	Interpret bool
	// Verify runs each call to a kernel on the host core too, and fails at the first
	// difference. The program must not have started a thread.
	Verify bool
	// MaxCycles ends a run that takes longer with an error. With 0, only the far bounds on
	// a thread's work in docs/reference/limits.md end an endless loop.
	MaxCycles uint64
	// MemoryLimit bounds simulated memory in bytes; 0 means memory.DefaultLimit.
	MemoryLimit uint64

	Args []string // argv, with the program's name first
	// Env is the program's whole environment, as NAME=VALUE. Of two entries for a name, the later holds.
	Env []string
	// OnUnsetVariable, if set, hears whenever the program asks for a variable that it does not have.
	OnUnsetVariable func(name string)
	Stdin           io.Reader
	// StdinIsTyped makes a trial run stop where it would wait for a person.
	StdinIsTyped   bool
	Stdout, Stderr io.Writer
	// The program reaches only files under Dir, its working directory, and under
	// AllowedDirs. Dir defaults to the working directory of this process.
	Dir         string
	AllowedDirs []string

	// Progress, if set, hears of each stage as it begins.
	Progress func(stage string)
}

func (o Options) withDefaults() (Options, error) {
	o.MemoryLimit = cmp.Or(o.MemoryLimit, memory.DefaultLimit)
	o.Stdin = cmp.Or[io.Reader](o.Stdin, strings.NewReader(""))
	o.Stdout = cmp.Or(o.Stdout, io.Discard)
	o.Stderr = cmp.Or(o.Stderr, io.Discard)
	o.Dir = cmp.Or(o.Dir, ".")
	if len(o.Args) == 0 {
		o.Args = []string{"program"}
	}
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	o.Profile = o.Profile || o.Report != nil
	if err := o.check(); err != nil {
		return o, err
	}
	if o.Fabric != nil {
		return o, o.Fabric.Check()
	}
	var err error
	o.Fabric, err = fabric.Open(fabric.DefaultPreset, nil)
	return o, err
}

// check refuses a value that is out of range, even if this run would not use it.
func (o Options) check() error {
	switch {
	case o.On > RTL:
		return fmt.Errorf("target %d does not exist", o.On)
	case o.OpenMPThreads < 0 || o.OpenMPThreads > threads.MaxRunning:
		return fmt.Errorf("an OpenMP team has from 1 to %d threads, not %d", threads.MaxRunning, o.OpenMPThreads)
	case o.PrintAfter != "" && o.PrintAfter != everyPass && !slices.Contains(lowering.Passes(), o.PrintAfter):
		return fmt.Errorf("no pass is called %q; choose %s, or one of %s", o.PrintAfter, everyPass, strings.Join(lowering.Passes(), ", "))
	case o.ReportWindow != Window{}:
		return o.ReportWindow.check()
	default:
		return nil
	}
}
