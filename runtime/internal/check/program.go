// Package check runs programs for the explorer, on the host core with the C library.
package check

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/weft/weft/internal/sim/bus"
	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/check/instrument"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/runtime/internal/scratchpad"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/device"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/sim/trace"
)

// Options is the world in which a program is checked.
type Options struct {
	explorer.Options
	Args          []string // argv, with argv[0]
	Env           []string
	OpenMPThreads int
	Scopes        ir.ScopeTable
	MaxSteps      uint64 // host cycles of one thread in one execution
}

// Program is a program that is ready to be checked.
type Program struct {
	simple  *ssa.Program
	options Options
	met     map[ir.Position]bool // the atomics that its explorations have run
}

// Prepare does the work that all checks of a program share.
func Prepare(program *ssa.Program, options Options) *Program {
	program = program.ForTarget(options.Scopes)
	if options.Groups = usedGroups(program, options.Groups); options.Groups.Exist() {
		options.NoSymmetry = true
	}
	return &Program{simple: instrument.Simplify(program), options: options, met: map[ir.Position]bool{}}
}

// usedGroups returns the groups if a program, whose scopes are resolved, names one of their scopes. Otherwise it returns none.
func usedGroups(program *ssa.Program, groups ir.Groups) ir.Groups {
	namesGroup := func(instr *ssa.Instr) bool {
		access, _ := ir.AccessOf(instr.Contract)
		return groups.Reach(0, access.Scope).Group != ir.AllTiles()
	}
	if groups.Exist() && program.HasInstr(namesGroup) {
		return groups
	}
	return ir.Groups{}
}

// TraceHeader returns that of the trace of a faulty execution.
func (p *Program) TraceHeader() trace.Header {
	return trace.Header{
		Level: trace.Accesses, Memory: consistency.Weak, Groups: p.options.Groups, Vectors: process.MayShowVectors(p.simple, trace.MemoryEvents),
	}
}

// Explore explores the executions of the program from its main.
func (p *Program) Explore(ctx context.Context) (*explore.Result, error) {
	all := p.newCopies(ctx, (*instance).runMain)
	result, err := explorer.Check(ctx, all.load, p.options.Options)
	if err := errors.Join(err, all.close()); err != nil {
		return nil, err
	}
	for _, in := range all.instances {
		for site := range in.atomics {
			p.met[site.Pos] = true
		}
	}
	return result, nil
}

// copies are the instances of a program that one exploration has loaded.
type copies struct {
	*Program
	ctx    context.Context
	hooked *instrument.Program
	main   func(*instance, *core.Thread) error

	mutex     sync.Mutex
	instances []*instance
}

func (p *Program) newCopies(ctx context.Context, main func(*instance, *core.Thread) error) *copies {
	return &copies{Program: p, ctx: ctx, hooked: instrument.AddHooks(p.simple), main: main}
}

func (c *copies) load() (explorer.Program, error) { return c.loadInstance() }

func (c *copies) loadInstance() (_ *instance, err error) {
	in := &instance{copies: c, space: memory.NewSpace(memory.DefaultLimit), atomics: map[*sim.Site]bool{}, localScopes: c.options.Scopes.Local()}
	in.bus = bus.New(in.space)
	in.library, err = libc.New(in.space, libc.Config{
		Args: c.options.Args, Env: c.options.Env, VaList: c.hooked.VaList, TeamSize: c.options.OpenMPThreads, Explored: true, Supervise: in.supervise,
	})
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	c.instances = append(c.instances, in)
	c.mutex.Unlock()
	environment := core.Environment{Builtin: in.builtin, Global: in.global, Overrides: overrides(c.hooked)}
	in.machine, err = core.Load(c.hooked.Program, in.space, environment, core.Costs{Load: 1, Store: 1, Atomic: 1})
	return in, err
}

func (c *copies) close() (err error) {
	for _, in := range c.instances {
		err = errors.Join(err, in.library.Close())
	}
	return err
}

// instance is an [explorer.Program].
type instance struct {
	*copies
	space   *memory.Space
	bus     *bus.Bus
	library *libc.Library
	machine *core.Machine
	undo    []func()

	localScopes []ir.ScopeKey
	atomics     map[*sim.Site]bool // that have run
}

func (in *instance) builtin(symbol string) (core.Builtin, bool) {
	if symbol == "weft_region_begin" || symbol == "weft_region_end" {
		return func(*core.Thread, []uint64, []uint64) error { return nil }, true
	}
	if builtin, found := scratchpad.Builtin(symbol, nil); found {
		return builtin, true
	}
	return in.library.Builtin(symbol)
}

func (in *instance) global(name string) (memory.Address, bool, error) {
	d := map[string]device.Device{
		"weft_console": bus.Console{Out: io.Discard}, "weft_timer": bus.Timer{},
		process.FIFOName: uncheckable{}, process.RegistersName: uncheckable{},
	}[name]
	if d == nil {
		return in.library.Global(name)
	}
	address, err := in.bus.Attach(name, d)
	return address, true, err
}

func (in *instance) Space() *memory.Space { return in.space }

func (in *instance) Reset() {
	for _, undo := range in.undo {
		undo()
	}
	in.undo = append(in.undo[:0], in.library.Checkpoint(), in.space.Checkpoint())
}

func (in *instance) Main(strand explorer.Strand) error {
	thread := in.machine.NewThread(in.ctx)
	thread.SetCycleLimit(in.options.MaxSteps)
	thread.ExcuseWaits()
	thread.Offer(&checkedStrand{Strand: strand, in: in})
	thread.Share()
	return in.main(in, thread)
}

func (in *instance) runMain(thread *core.Thread) error {
	return in.supervise(thread, func() error { return in.library.RunMain(thread, in.hooked.Program) })
}

// supervise ends the program on the thread that exits.
func (in *instance) supervise(thread *core.Thread, body func() error) error {
	err := body()
	if exit, ok := errors.AsType[core.Exit](err); ok {
		if exit, err = in.library.CleanUp(thread, in.hooked.Program, exit); err == nil {
			return exit
		}
	}
	return err
}

func (*instance) Classify(err error) error {
	if exit, ok := errors.AsType[core.Exit](err); ok {
		return explorer.Exit{Status: int(uint8(exit.Status))}
	}
	switch access, failed := errors.AsType[*memory.Fault](err); {
	case failed && access.Target.Kind == memory.Undefined:
		return ir.Unsupported(err)
	case errors.Is(err, sim.ErrCycleLimit):
		return explorer.ErrTooLong
	default:
		return err
	}
}
