// Package native runs [code.Program]s, as machine code where it can.
//
// It compiles for x86-64 processors with AVX2, BMI2 and FMA, on Unix. Anywhere else, and for
// a program that is not hot, it interprets. The two differ only in speed.
package native

import (
	"math"
	"sort"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim/internal/code"
)

// Mode says when a routine is compiled.
type Mode uint8

// The modes.
const (
	// Lazily compiles once interpreting has cost about as much as compiling will.
	Lazily Mode = iota
	// Never always interprets.
	Never
	// AtOnce compiles before the first run, and whenever the program has grown.
	AtOnce
)

// ModeFor returns the mode for an engine's option to interpret.
func ModeFor(interpret bool) Mode {
	if interpret {
		return Never
	}
	return Lazily
}

// Compiles reports whether the mode ever leads to machine code on this machine.
func (m Mode) Compiles() bool { return m != Never && supported() }

const (
	// What compiling costs, in interpreted instructions: to map pages, and for each instruction.
	fixedCost, costPerInstr = 20_000, 60
	// What it costs to go through Go into a tail, and out again.
	costPerDetour = 15
	// maxInstrs bounds a routine's machine code, which takes about 50 bytes for each.
	maxInstrs = 1 << 20
)

// Routine runs one program, which may grow between runs. It is not safe for concurrent use.
// Its machine code is freed with it.
type Routine struct {
	program *code.Program
	mode    Mode
	role    role
	// compiled is the program as of its last whole compilation, and may be nil. Code added
	// since may be compiled separately, as tails. A jump between these parts goes through Go.
	compiled *executable
	tails    []tail
	// The leash's floor is the first instruction that is not compiled.
	leash code.Leash
	// allowance is how many instructions the interpreter was given when the leash was last set.
	allowance int64
	// wasted is the time, in interpreted instructions, that compiling the whole
	// program again would have saved.
	wasted int64
}

type tail struct {
	*executable
	from code.PC
}

// NewRoutine returns a routine that has not been compiled yet.
func NewRoutine(program *code.Program, mode Mode) *Routine {
	r := &Routine{program: program, mode: mode}
	if !mode.Compiles() {
		r.giveUp()
	}
	return r
}

// IsCompiled reports whether any of the program is machine code.
func (r *Routine) IsCompiled() bool { return r.compiled != nil }

// Run runs from any instruction, and returns the one that has ended the run. Elements may lie
// in a part of the frame that follows the registers.
func (r *Routine) Run(frame []uint64, space *memory.Space, from code.PC) code.PC {
	frame = frame[:max(len(frame), r.program.Registers())]
	for at := from; ; {
		var goesOn bool
		switch {
		case r.compiled.enters(at):
			at, goesOn = r.follow(frame, r.compiled.run(frame, space, at))
		case r.wasted > costOf(r.program.Next()) && r.compile():
			continue
		case at < r.leash.Floor && r.tailAt(at).enters(at-r.tailAt(at).from):
			t := r.tailAt(at)
			r.wasted += costPerDetour
			at, goesOn = r.follow(frame, t.from+t.run(frame, space, at-t.from))
		case r.leash.Steps <= 0 && r.compileIfHot():
			continue
		default:
			at, goesOn = r.program.Interpret(frame, space, at, &r.leash)
		}
		if !goesOn {
			return at
		}
	}
}

// tailAt returns one without code for an instruction that comes before all tails.
func (r *Routine) tailAt(at code.PC) tail {
	if after := sort.Search(len(r.tails), func(i int) bool { return r.tails[i].from > at }); after > 0 {
		return r.tails[after-1]
	}
	return tail{}
}

func costOf(instrs code.PC) int64 { return fixedCost + costPerInstr*int64(instrs) }

// follow says where to go on from an instruction at which machine code has stopped.
func (r *Routine) follow(frame []uint64, at code.PC) (next code.PC, goesOn bool) {
	switch in := &r.program.Instrs()[at]; {
	case in.Branches() && in.Target != code.Open: // it was linked after it was compiled
		return in.Target, true
	case (in.Kind == code.Compute || in.Kind == code.Time) && r.program.Finish(frame, at):
		return at + 1, true
	default:
		return at, false
	}
}

// compileIfHot is for when the interpreter has used its allowance. It reports whether there is new machine code.
func (r *Routine) compileIfHot() bool {
	size := r.program.Next()
	cost, spent := costOf(size-r.leash.Floor), r.allowance-r.leash.Steps
	switch {
	case size > maxInstrs:
		r.giveUp()
	case size == r.leash.Floor:
		r.allowance, r.leash.Steps = 0, 0
	case r.mode == Lazily && spent < cost:
		r.allowance, r.leash.Steps = cost, cost-spent
	case r.mode == Lazily && r.compiled != nil && size-r.leash.Floor < r.leash.Floor:
		return r.compileTail()
	default:
		return r.compile()
	}
	return false
}

func (r *Routine) compileTail() bool {
	newest := r.program.Tail(r.leash.Floor)
	if newest == nil {
		return r.compile()
	}
	compiled, err := load(translate(newest, r.role))
	if err != nil {
		r.giveUp()
		return false
	}
	r.tails = append(r.tails, tail{compiled, r.leash.Floor})
	r.leash, r.allowance = code.Leash{Floor: r.program.Next()}, 0
	return true
}

func (r *Routine) compile() bool {
	if r.wasted = 0; r.mode == Never {
		return false
	}
	compiled, err := load(translate(r.program, r.role))
	if err != nil { // the system forbids generated code, which costs only time
		r.giveUp()
		return false
	}
	r.Release()
	r.compiled, r.leash, r.allowance = compiled, code.Leash{Floor: r.program.Next()}, 0
	return true
}

func (r *Routine) giveUp() { r.mode, r.leash.Steps = Never, math.MaxInt64/2 }

// Release frees the machine code now. The routine interprets until it is hot again.
func (r *Routine) Release() {
	for _, t := range r.tails {
		t.free()
	}
	if r.compiled != nil {
		r.compiled.free()
		r.compiled, r.tails, r.leash, r.allowance = nil, nil, code.Leash{}, 0
	}
}
