package runtime

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/system"
)

// clockHz turns cycles into the time that a program reads from its clocks.
const clockHz = 1_000_000_000

// loaded is a program in memory, with its kernels prepared. Its library and its system must be closed.
type loaded struct {
	*process
	program *ssa.Program
	library *libc.Library
	machine *core.Machine
	system  *system.Simulator // may be nil
}

func (p *process) load(ctx context.Context, program *ssa.Program) (*loaded, error) {
	program = program.ForTarget(p.options.Fabric.Scopes)
	overrides, err := p.prepareKernels(ctx, program)
	if err != nil {
		return nil, err
	}
	l := &loaded{process: p, program: program}
	if err := l.startSystem(ctx); err != nil {
		return nil, err
	}
	if err := l.fillMemory(overrides); err != nil {
		l.closeSystem()
		return nil, err
	}
	return l, nil
}

func (l *loaded) fillMemory(overrides map[ssa.FuncID]core.Builtin) (err error) {
	options, program := l.options, l.program
	l.library, err = libc.New(l.space, libc.Config{
		Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr,
		Args: options.Args, Dir: options.Dir, AllowedDirs: options.AllowedDirs,
		VaList: program.VaList, ClockHz: clockHz, TeamSize: options.OpenMPThreads, Supervise: l.supervise,
	})
	if err != nil {
		return err
	}
	environment := core.Environment{Builtin: l.builtin, Global: l.global, Overrides: overrides}
	memory := options.Fabric.Memory
	costs := core.Costs{
		Load: uint64(memory.LoadLatency), Store: uint64(memory.StoreLatency),
		Banks: sim.NewBanks(memory.Banks, memory.Interleave),
	}
	if l.machine, err = core.Load(program, l.space, environment, costs); err != nil {
		return errors.Join(err, l.library.Close())
	}
	return nil
}

// newThread returns a host core for a strand that the program did not spawn itself.
func (l *loaded) newThread(ctx context.Context, strand sim.Strand) *core.Thread {
	thread := l.machine.NewThread(ctx)
	thread.SetCycleLimit(l.options.MaxCycles)
	thread.Offer(strand)
	return thread
}

// supervise gives a thread a tile for as long as body runs. If body exits, the program
// ends on this thread, and the result is a core.Exit.
func (l *loaded) supervise(thread *core.Thread, body func() error) error {
	usage := &ThreadStats{ID: thread.ID(), Start: thread.Cycles()}
	t := l.newTile(usage)
	t.thread, l.tiles[thread] = thread, t
	defer delete(l.tiles, thread)
	defer t.retire()

	var err error
	if l.pool != nil {
		turn := l.pool.Of(usage.ID)
		defer func() { usage.QueuedCycles = turn.Queued() }()
		err = thread.TakeTurns(turn)
	}
	if err == nil {
		err = body()
	}
	if exit, ok := errors.AsType[core.Exit](err); ok {
		err = l.exit(thread, exit)
	}
	usage.End, usage.WaitingCycles = thread.Cycles(), thread.Waited()
	usage.HostInstructions, usage.HostBankStalls = thread.Instructions(), thread.Stalls()
	return err
}

// runMain runs the whole program. It ends with a core.Exit unless it fails.
func (l *loaded) runMain(thread *core.Thread) error {
	return l.supervise(thread, func() error { return l.library.EndMain(thread, l.callMain(thread)) })
}

func (l *loaded) callMain(thread *core.Thread) error {
	args, err := l.library.MainArgs()
	if err != nil {
		return err
	}
	for _, constructor := range l.program.Constructors {
		if err := thread.Call(constructor, args, nil); err != nil {
			return err
		}
	}
	// Through its address, since main may itself be a kernel.
	main, _ := thread.Symbol("main")
	status := make([]uint64, 1)
	if err := thread.CallAddress(main, args, status); err != nil {
		return err
	}
	return core.Exit{Status: int(status[0])}
}

func (l *loaded) exit(thread *core.Thread, exit core.Exit) error {
	// A handler may exit again, with another status.
	if err := l.cleanUp(thread); err != nil && !errors.As(err, &exit) {
		return err
	}
	if err := thread.Synchronize(); err != nil {
		return err
	}
	l.stats.ExitStatus, l.stats.Cycles = int(uint8(exit.Status)), thread.Cycles()
	return exit
}

func (l *loaded) cleanUp(thread *core.Thread) error {
	if err := l.library.RunExitHandlers(thread); err != nil {
		return err
	}
	for _, destructor := range l.program.Destructors {
		if l.library.ExitedAtOnce() {
			break
		}
		if err := thread.Call(destructor, nil, nil); err != nil {
			return fmt.Errorf("in a destructor: %w", err)
		}
	}
	return nil
}
