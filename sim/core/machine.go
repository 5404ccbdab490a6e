// Package core is the host core: it runs an [ssa.Program] on a [memory.Space].
//
// A function becomes register code when it is first called: select.go picks instructions,
// coalesce.go lets block parameters share registers with their arguments, schedule.go and variant.go
// settle the cycles, and layout.go joins the blocks. late.go adds what memory delays. The code is
// interpreted until it is hot, and then runs as machine code. It leaves whatever is rare, and every fault, to step.go.
// sharing.go, ahead.go, drive.go and turns.go join a thread to others; endless.go finds loops that get nowhere.
package core

import (
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native"
)

// Builtin is a function written in Go. results is zeroed and has the length that
// the call site expects, which may be 0; the core cuts each word to its type.
// Both slices are valid only until the builtin returns.
type Builtin func(t *Thread, args, results []uint64) error

// Environment supplies what a program does not define. Any field may be nil.
// Only [Load] consults it.
type Environment struct {
	Builtin   func(name string) (Builtin, bool)               // declared-only functions
	Global    func(name string) (memory.Address, bool, error) // External globals
	Overrides map[ssa.FuncID]Builtin                          // replace defined functions
	Hierarchy Hierarchy                                       // delays accesses
	// Interpret forbids machine code, which changes nothing but speed.
	Interpret bool
}

// Exit is the error that a builtin returns to end the program. Calls return it
// unwrapped.
type Exit struct{ Status int }

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", e.Status) }

// The alignments of x86-64.
const (
	functionAlignment = 16
	stackAlignment    = 16
)

// Machine is a loaded program. Like its space, it is not safe for concurrent use.
// It allocates nothing in the space after [Load], so it outlives any trial.
type Machine struct {
	program        *ssa.Program
	space          *memory.Space
	mode           native.Mode
	signatures     map[string]code.Signature
	costs          Costs
	hierarchy      Hierarchy        // may be nil
	nowhere        site             // holds the timers of builtins that no instruction called
	functions      []function       // by FuncID
	globals        []memory.Address // as Program.Globals; null for those that threads own
	byWindow       []*function      // by the upper half of their addresses
	sites          [][]*site        // by FuncID and PC, once the function has a body
	symbols        map[string]ssa.Value
	outermost      map[string]*sim.Site // of builtins that no instruction called
	localAlignment uint64               // enough for any local of the program
	nothing        memory.Space         // stays empty
}

type function struct {
	*ssa.Func
	id       ssa.FuncID
	address  memory.Address
	builtin  Builtin // supplies or overrides the body; may be nil
	body     *body   // nil until it first runs
	readable string  // see [function.readableName]
}

// Load allocates and relocates p's globals and gives its functions addresses.
// p must be well formed and must not change afterwards.
func Load(p *ssa.Program, space *memory.Space, env Environment, costs Costs) (*Machine, error) {
	m := &Machine{
		mode:           native.ModeFor(env.Interpret),
		signatures:     map[string]code.Signature{},
		program:        p,
		space:          space,
		costs:          costs,
		hierarchy:      env.Hierarchy,
		localAlignment: strictestLocal(p),
		functions:      make([]function, len(p.Funcs)),
		globals:        make([]memory.Address, len(p.Globals)),
		sites:          make([][]*site, len(p.Funcs)),
		outermost:      map[string]*sim.Site{},
		symbols:        make(map[string]ssa.Value, len(p.Funcs)+len(p.Globals)),
	}
	for id := range p.Funcs {
		if err := m.loadFunction(ssa.FuncID(id), env); err != nil {
			return nil, err
		}
	}
	for id, global := range p.Globals {
		m.symbols[global.Name] = ssa.Value{Kind: ssa.GlobalAddress, Bits: uint64(id)}
	}
	if err := m.bindExternals(env); err != nil {
		return nil, err
	}
	if err := m.defineGlobals(m.globals, isShared, space.Allocate); err != nil {
		return nil, err
	}
	return m, nil
}

func strictestLocal(p *ssa.Program) uint64 {
	alignment := uint64(stackAlignment)
	for _, f := range p.Funcs {
		for _, block := range f.Blocks {
			for i := range block.Instrs {
				if instr := &block.Instrs[i]; instr.Kind == ssa.Alloca {
					alignment = max(alignment, instr.Align)
				}
			}
		}
	}
	return alignment
}

func (m *Machine) loadFunction(id ssa.FuncID, env Environment) error {
	f := &m.functions[id]
	*f = function{Func: m.program.Funcs[id], id: id, builtin: env.Overrides[id]}
	m.symbols[f.Name] = ssa.Value{Kind: ssa.FuncAddress, Bits: uint64(id)}
	if f.builtin == nil && !f.Defined() && env.Builtin != nil {
		if builtin, ok := env.Builtin(f.Name); ok {
			f.builtin = builtin
		}
	}
	if f.builtin == nil && !f.Defined() && f.Weak {
		return nil
	}
	address, err := m.space.Allocate(memory.Allocation{Kind: memory.Function, Name: f.Name, Align: functionAlignment})
	if err != nil {
		return fmt.Errorf("function %q: %w", f.Name, err)
	}
	f.address = address
	if missing := int(address>>32) + 1 - len(m.byWindow); missing > 0 {
		m.byWindow = append(m.byWindow, make([]*function, missing)...)
	}
	m.byWindow[address>>32] = f
	return nil
}

// resolve returns the word for a value that is not Local, given a thread's view
// of the globals.
func (m *Machine) resolve(value ssa.Value, globals []memory.Address) uint64 {
	switch value.Kind {
	case ssa.GlobalAddress:
		return globals[value.Bits]
	case ssa.FuncAddress:
		return m.functions[value.Bits].address
	default:
		return value.Bits
	}
}
