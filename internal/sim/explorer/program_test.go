package explorer

import (
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// instruction is one access of a test program. A thread's only register holds
// what it read last.
type instruction struct {
	Kind              ir.Kind
	Word              int
	Ordering, Failure ir.Ordering
	Update            ir.RMWKind
	Operand, Expected uint64
	Weak              bool
	Guarded           bool // it is skipped while the register is 0
	Awaits            bool // a load that repeats while it reads 0
	Assumes           bool // a load that gives up the execution if it reads 0
	// An update may need a word to be 0, or not to be. It then waits for that, unless it only tries.
	NeedsZero, NeedsSome, Tries bool
	Role                        Role
}

func (in instruction) accepts(value uint64) bool {
	return (!in.NeedsZero || value == 0) && (!in.NeedsSome || value != 0)
}

type testProgram [][]instruction

// The words of a test program are data, then two locks and a semaphore.
const (
	dataWords     = 3
	semaphoreWord = dataWords + 2
	testWords     = semaphoreWord + 1
)

var testSite = &sim.Site{Pos: ir.Position{File: "test.c", Line: 1}}

func (in instruction) action(base memory.Address) *sim.Action {
	action := &sim.Action{Kind: in.Kind, Type: arith.I32, Operand: in.Operand, Expected: in.Expected, Site: testSite}
	action.Address = base + 4*uint64(in.Word)
	switch {
	case in.Kind == ir.Fence:
		action.Contract = ir.FenceContract{Ordering: in.Ordering}
	case in.Kind == ir.AtomicRMW:
		action.Contract = ir.RMW{Kind: in.Update, Access: ir.Atomic{Ordering: in.Ordering}}
	case in.Kind == ir.CmpXchg:
		action.Contract = ir.CompareExchange{Success: in.Ordering, Failure: in.Failure, Weak: in.Weak}
	case in.Ordering == notAtomic:
		action.Contract = ir.Plain{}
	default:
		action.Contract = ir.Atomic{Ordering: in.Ordering}
	}
	return action
}

func interpret(code []instruction, strand Strand, base memory.Address) error {
	var register uint64
	for _, in := range code {
		if in.Guarded && register == 0 {
			continue
		}
		value, err := in.run(strand, base)
		if err == nil && in.Assumes && value == 0 {
			err = strand.Block(testSite)
		}
		if err != nil {
			return err
		}
		if in.Kind != ir.Store && in.Kind != ir.Fence {
			register = in.registerFor(value)
		}
	}
	return nil
}

// registerFor gives 1 for an attempt that succeeds.
func (in instruction) registerFor(read uint64) uint64 {
	if in.Tries {
		return arith.Bool(in.accepts(read))
	}
	return read
}

func (in instruction) run(strand Strand, base memory.Address) (uint64, error) {
	if in.NeedsZero || in.NeedsSome || in.Role != NoRole {
		reply, err := strand.Operate(&Operation{Action: *in.action(base), When: in.accepts, Waits: !in.Tries, Role: in.Role})
		return reply.Value, err
	}
	if !in.Awaits {
		outcome, err := strand.Perform(in.action(base))
		return outcome.Value, err
	}
	strand.EnterLoop()
	defer strand.LeaveLoops(1)
	for {
		if err := strand.Iterate(nil, nil, testSite); err != nil {
			return 0, err
		}
		if outcome, err := strand.Perform(in.action(base)); err != nil || outcome.Value != 0 {
			return outcome.Value, err
		}
	}
}

func (p testProgram) hasPlainAccess() bool {
	return slices.ContainsFunc(slices.Concat(p...), func(in instruction) bool { return in.Ordering == notAtomic })
}

// isolated returns p as a program whose threads all run from the start.
func (p testProgram) isolated() (Program, error) {
	return programOf(func(strand Strand, base memory.Address) error { return interpret(p[strand.Thread()], strand, base) })
}

// whole returns p as a program whose main starts all the threads and joins them.
func (p testProgram) whole() (Program, error) {
	return programOf(func(main Strand, base memory.Address) error {
		return inParallel(main, len(p), func(thread int) func(Strand) error {
			main.NameStart(1, uint64(slices.IndexFunc(p, func(code []instruction) bool { return slices.Equal(code, p[thread]) })))
			return func(strand Strand) error { return interpret(p[thread], strand, base) }
		})
	})
}

// goProgram is a program whose main is given a zeroed global called data.
type goProgram struct {
	space *memory.Space
	data  memory.Address
	main  body
}

const dataBytes = 2048

func (p goProgram) Space() *memory.Space     { return p.space }
func (p goProgram) Classify(err error) error { return err }

func (p goProgram) Reset()                 { _ = p.space.Fill(p.data, 0, dataBytes) }
func (p goProgram) Main(root Strand) error { return p.main(root, p.data) }

func programOf(main body) (Program, error) {
	space := memory.NewSpace(memory.DefaultLimit)
	data, err := space.Allocate(memory.Allocation{Name: "data", Size: dataBytes, Align: 16})
	return goProgram{space, data, main}, err
}

func spawn(parent Strand, body func(Strand) error) (sim.ThreadID, error) {
	return parent.Spawn(func(child sim.Strand) error { return body(child.(Strand)) }, testSite)
}

func inParallel(parent Strand, threads int, bodyOf func(thread int) func(Strand) error) error {
	var children []sim.ThreadID
	for thread := range threads {
		child, err := spawn(parent, bodyOf(thread))
		if err != nil {
			return err
		}
		children = append(children, child)
	}
	for _, child := range children {
		if _, err := parent.Join(child, testSite); err != nil {
			return err
		}
	}
	return nil
}

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func randomProgram(seed uint64, plain bool) testProgram {
	random := rand.New(rand.NewPCG(seed, 0))
	words, strength := 1+random.IntN(dataWords), random.IntN(4)
	ordering := func(others ...ir.Ordering) ir.Ordering {
		if random.IntN(4) < strength {
			return ir.SeqCst
		}
		return pick(random, others...)
	}
	weakest := []ir.Ordering{ir.Monotonic, ir.Monotonic, ir.Unordered}
	if plain {
		weakest[1] = notAtomic
	}
	p := make(testProgram, 2+random.IntN(3))
	for i := range 4 + random.IntN(4) {
		in := instruction{Word: random.IntN(words), Operand: 1 + random.Uint64N(2), Expected: random.Uint64N(2)}
		in.Guarded = i >= len(p) && random.IntN(4) == 0
		switch in.Kind = pick(random, ir.Load, ir.Load, ir.Load, ir.Store, ir.Store, ir.Store, ir.AtomicRMW, ir.CmpXchg); in.Kind {
		case ir.Load:
			in.Ordering = ordering(ir.Acquire, pick(random, weakest...))
			in.Awaits = in.Ordering != notAtomic && random.IntN(10) == 0
			in.Assumes = in.Ordering != notAtomic && !in.Awaits && random.IntN(10) == 0
		case ir.Store:
			in.Ordering = ordering(ir.Release, pick(random, weakest...))
		default:
			in.Ordering, in.Failure = ordering(ir.Monotonic, ir.Acquire, ir.Release, ir.AcqRel), ordering(ir.Monotonic, ir.Acquire)
			in.Update, in.Weak = pick(random, ir.RMWAdd, ir.RMWXchg), random.IntN(2) == 0
		}
		thread := &p[i%len(p)]
		if len(*thread) > 0 && random.IntN(3) == 0 {
			*thread = append(*thread, instruction{Kind: ir.Fence, Ordering: ordering(ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst)})
		}
		*thread = append(*thread, in)
	}
	return p
}

// randomLockingProgram puts a few accesses among locks, attempts at them, and a semaphore.
func randomLockingProgram(seed uint64) testProgram {
	random := rand.New(rand.NewPCG(seed, 1))
	accesses := slices.Concat(randomProgram(seed, seed%3 == 0)...)
	var section func(depth int) []instruction
	section = func(depth int) []instruction {
		lock := instruction{
			Kind: ir.AtomicRMW, Word: dataWords + random.IntN(3)/2, Ordering: ir.Acquire, Update: ir.RMWAdd, Operand: 1, NeedsZero: true, Role: Locks,
		}
		unlock := instruction{Kind: ir.Store, Word: lock.Word, Ordering: ir.Release, Role: Unlocks}
		switch kind := random.IntN(12); {
		case kind < 4 || depth == 2:
			return []instruction{pick(random, accesses...)}
		case kind < 9:
			return slices.Concat([]instruction{lock}, section(depth+1), []instruction{unlock})
		case kind == 9:
			lock.Tries, unlock.Guarded = true, true
			return []instruction{lock, unlock}
		case kind == 10:
			return []instruction{{Kind: ir.AtomicRMW, Word: semaphoreWord, Ordering: ir.Release, Update: ir.RMWAdd, Operand: 1}}
		default:
			return []instruction{{Kind: ir.AtomicRMW, Word: semaphoreWord, Ordering: ir.Acquire, Update: ir.RMWAdd, Operand: 1<<32 - 1, NeedsSome: true}}
		}
	}
	p := make(testProgram, 2+random.IntN(3))
	for i := 0; i < len(p) || len(slices.Concat(p...)) < 8; i++ {
		p[i%len(p)] = append(p[i%len(p)], section(random.IntN(2))...)
	}
	return p
}

// randomTwins gives two or three threads the same code.
func randomTwins(seed uint64) testProgram {
	source := randomProgram(seed, seed%5 == 0)
	if seed%2 == 0 {
		source = randomLockingProgram(seed)
	}
	slices.SortStableFunc(source, func(a, b []instruction) int { return len(a) - len(b) })
	twin, other := source[0], source[1]
	switch {
	case len(twin) <= 2 && len(other) <= 2 && seed%3 == 0:
		return testProgram{twin, twin, twin, other}
	case 2*len(twin)+len(other) > 9:
		return testProgram{twin, twin}
	case seed%3 == 1:
		return testProgram{other, twin, twin}
	default:
		return testProgram{twin, twin, other}
	}
}
