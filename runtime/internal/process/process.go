// Package process runs a whole program: it joins the host core, the C library, threads, devices
// and a system simulator, and gives each thread a tile for the kernels that it calls.
package process

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/bus"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/system"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/runtime/internal/stats"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/device"
	"github.com/weft/weft/sim/trace"
)

// clockHz turns cycles into the time that a program reads from its clocks.
const clockHz = 1_000_000_000

// Options is a program's surroundings. Most fields are those of runtime.Options, with their defaults filled in.
type Options struct {
	Fabric        *fabric.Fabric
	Hierarchy     *caches.Hierarchy // of the fabric; nil if memory is flat
	MaxCycles     uint64
	Limit         launch.Limit // of kernels, which follows from MaxCycles
	OpenMPThreads int
	Seed          uint64
	Devices       map[string]device.Device
	System        []string
	SystemTimeout time.Duration
	Interpret     bool
	// Trial makes the run leave files as they are, and bounds its time.
	Trial bool

	Args, Env       []string
	OnUnsetVariable func(name string)
	Stdin           io.Reader
	Stdout, Stderr  io.Writer
	Dir             string
	AllowedDirs     []string

	// Kernels run in place of some functions.
	Kernels map[ssa.FuncID]Call
	// Regions, if set, counts the regions that the program marks.
	Regions *stats.Regions
	// OnThread, if set, hears of each thread as it starts. Its usage is complete once it has ended.
	OnThread func(*Usage)
}

// Process is a program in memory. It must be closed.
type Process struct {
	Space *memory.Space
	Bus   *bus.Bus
	// ExitStatus and Cycles are set when the program exits.
	ExitStatus int
	Cycles     uint64

	options Options
	program *ssa.Program
	library *libc.Library
	machine *core.Machine
	costs   core.Costs
	system  *system.Simulator // may be nil
	tracer  *trace.Writer     // may be nil
	running map[*core.Thread]*Thread
	undo    []func() // see [Process.Reset]

	libraryCalls int // of a trial

	// pool is nil unless threads share tiles. arrays then holds the PEs of each tile.
	pool   *threads.Tiles
	arrays []launch.Array
}

// Load puts a program, whose scopes are resolved, into an empty space.
func Load(ctx context.Context, program *ssa.Program, space *memory.Space, options Options) (*Process, error) {
	p := &Process{Space: space, Bus: bus.New(space), options: options, program: program, running: map[*core.Thread]*Thread{}}
	if err := p.startSystem(ctx); err != nil {
		return nil, err
	}
	if err := p.fillMemory(); err != nil {
		p.closeSystem()
		return nil, err
	}
	return p, nil
}

func (p *Process) fillMemory() (err error) {
	options, program := p.options, p.program
	p.library, err = libc.New(p.Space, libc.Config{
		Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr,
		Env: options.Env, OnUnsetVariable: options.OnUnsetVariable,
		Args: options.Args, Dir: options.Dir, AllowedDirs: options.AllowedDirs, Shadowed: options.Trial,
		VaList: program.VaList, ClockHz: clockHz, TeamSize: options.OpenMPThreads, Seed: options.Seed, Supervise: p.Supervise,
	})
	if err != nil {
		return err
	}
	environment := core.Environment{Builtin: p.builtin, Global: p.global, Overrides: p.overrides(), Interpret: options.Interpret}
	environment.Hierarchy = p.hostHierarchy()
	p.costs = core.CostsOf(options.Fabric)
	if p.machine, err = core.Load(program, p.Space, environment, p.costs); err != nil {
		return errors.Join(err, p.library.Close())
	}
	return nil
}

// Close follows the last run, and takes its error. It flushes the program's files, and tells a
// system simulator of a run that has not failed.
func (p *Process) Close(failure error) error {
	defer p.closeSystem()
	if err := errors.Join(failure, p.library.Close()); err != nil {
		return err
	}
	return p.endSystem()
}
