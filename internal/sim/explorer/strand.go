package explorer

import (
	"errors"
	"iter"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

// Strand is a thread's way to the explorer. The strands that it spawns are Strands too.
// It has no use for Await: a thread waits with [Operation.Waits], or in a loop that it announces.
type Strand interface {
	sim.Strand
	sim.Allocator

	// Operate is Perform for any [Operation].
	Operate(operation *Operation) (Reply, error)
	// IgnoreValue says that the thread will not use the value that its next update reads, or mind
	// who comes last at its next barrier.
	IgnoreValue()
	// Choose returns each number below options, in an execution of its own.
	Choose(options int, site *sim.Site) (int, error)
	// ChooseAmong is Choose with words for each option. If it is fair, no thread is stuck for always taking the first.
	ChooseAmong(meanings []string, fair bool, site *sim.Site) (int, error)
	// WakesSpuriously chooses whether a wait ends for no reason.
	WakesSpuriously(site *sim.Site) (bool, error)
	// Block gives up the execution, in which an assumption does not hold. It returns an error to unwind with.
	Block(site *sim.Site) error
	// Abandon is Block for an execution that can show nothing that others do not.
	Abandon(site *sim.Site) error
	// NoteSample says that the next choice leaves options out, so that the result is incomplete.
	NoteSample()
	// Alone reports whether the program has yet to start a thread.
	Alone() bool

	// Blank says that an allocation that the thread has just made begins without a value, as locals do.
	Blank(base memory.Address)
	// Spoil is a plain write that leaves some bytes without a value.
	Spoil(address memory.Address, size uint64, site *sim.Site) error
	// Copied follows a copy of bytes, of which some may lack a value.
	Copied(to, from memory.Address, size uint64)
	// Use fails if none of some bytes, which the thread is about to read, has a value.
	Use(address memory.Address, size uint64, site *sim.Site) error
	// Locals returns the thread's live locals, oldest first.
	Locals() []memory.Address

	// EnterLoop comes before a loop, Iterate at the start of each iteration, and LeaveLoops after some
	// nested ones. The values are all that the loop carries; the steering ones decide whether it ends.
	EnterLoop()
	Iterate(steering, carried []uint64, site *sim.Site) error
	LeaveLoops(count int)

	// NoteEffect says that the thread has changed state of its own that is not in memory.
	NoteEffect()
	// NoteHiddenState says that it has used such state that other threads may change.
	NoteHiddenState()
	// NoteIdentity says that it has asked who it is, or what the thread that it has just joined returned.
	NoteIdentity()
	// NameStart comes before a Spawn whose thread depends on nothing but these two words.
	NameStart(function, argument uint64)
	// StoreHandle follows a Spawn, and writes a word before the new thread starts.
	StoreHandle(address memory.Address, handle uint64, site *sim.Site) error
	// Return comes before the thread ends. What a thread that joins it does may depend on the first result.
	Return(results ...uint64)
}

var errUnwind = errors.New("the checker has no more use for this thread")

// strand is a coroutine that stops before each step that the graph records.
type strand struct {
	all    *runner
	id     sim.ThreadID
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()

	watcher watcher
	life
}

// life is the state of a strand in one execution.
type life struct {
	body               func(sim.Strand) error // nil if the execution has no such thread
	running, unwinding bool
	intent             intent
	reply              Reply
	results            []uint64
	wokeAt             *sim.Site // spuriously
	ignoresValue       bool
	locals             []memory.Address

	spawning         func(sim.Strand) error
	spawned          bool
	start, lastStart datum        // see NameStart
	lastChild        sim.ThreadID // if the last step was its spawn
}

func newStrand(all *runner, id sim.ThreadID) *strand {
	s := &strand{all: all, id: id, watcher: watcher{places: map[uint64]visit{}}}
	s.resume, s.stop = iter.Pull(func(yield func(struct{}) bool) {
		for s.yield = yield; ; {
			s.running = true
			s.end(s.body(s))
			if s.running = false; !yield(struct{}{}) {
				return
			}
		}
	})
	return s
}

func (s *strand) assign(body func(sim.Strand) error) {
	s.life = life{body: body, locals: s.locals[:0], lastChild: noThread}
	s.watcher.reset()
}

// end sets the last intent of a thread whose function has returned err.
func (s *strand) end(err error) {
	if s.unwinding {
		return
	}
	err = s.all.program.Classify(err)
	switch exit, exits := errors.AsType[Exit](err); {
	case err == nil:
		s.intent = intent{kind: endStep, results: s.results}
	case exits:
		s.intent = intent{kind: exitStep, status: exit.Status}
	case errors.Is(err, ErrTooLong):
		s.intent = intent{kind: boundStep, bound: explore.WorkBound}
	default:
		s.intent = intent{kind: faultStep, cause: err}
	}
}

// take returns once the step has been played, or else with an error.
func (s *strand) take(next *intent) error {
	if s.unwinding {
		return errUnwind
	}
	s.all.settle(s.watcher.noteChange)
	s.intent = *next
	if !s.yield(struct{}{}) || s.unwinding {
		return errUnwind
	}
	s.watcher.steps++
	s.watcher.newAccess, s.lastChild = false, noThread
	return nil
}

func at(site *sim.Site) Operation { return Operation{Action: sim.Action{Site: site}} }

// stopIfSpinning makes the thread wait if it has come back to where it was.
func (s *strand) stopIfSpinning(site *sim.Site) error {
	s.all.settle(s.watcher.noteChange)
	since, spins := s.watcher.visit()
	if !spins {
		return nil
	}
	// Where plain accesses are events, their races are found only at the end of an execution.
	since.plain = since.plain || s.all.x.words != nil
	return s.take(&intent{kind: waitStep, Operation: at(site), window: since})
}

func (s *strand) Thread() sim.ThreadID { return s.id }
func (*strand) Reach(uint64) error     { return nil }
func (*strand) Claim(sim.BankSet) bool { return true }

func (s *strand) Await(site *sim.Site) (uint64, error) {
	return 0, ir.Errorf(site.Pos, "internal error: a wait that the checker cannot follow")
}

func (s *strand) Spawn(body func(sim.Strand) error, site *sim.Site) (sim.ThreadID, error) {
	twin, start := noThread, s.start
	if start != (datum{}) && start == s.lastStart && s.all.flags == (segmentFlags{}) {
		twin = s.lastChild
	}
	s.spawning, s.spawned = body, true
	s.NoteEffect()
	err := s.take(&intent{kind: spawnStep, Operation: at(site), target: twin})
	s.start, s.lastStart, s.lastChild = datum{}, start, sim.ThreadID(s.reply.Value)
	return s.lastChild, err
}

func (s *strand) Join(thread sim.ThreadID, site *sim.Site) (uint64, error) {
	if strands := s.all.strands; thread < 0 || int(thread) >= len(strands) || strands[thread].body == nil {
		return 0, ir.Errorf(site.Pos, "there is no thread %d to join", thread)
	}
	s.NoteEffect()
	return 0, s.take(&intent{kind: joinStep, Operation: at(site), target: thread})
}

func (s *strand) Choose(options int, site *sim.Site) (int, error) {
	return s.choose(&intent{kind: choiceStep, Operation: at(site), options: options})
}

func (s *strand) ChooseAmong(meanings []string, fair bool, site *sim.Site) (int, error) {
	return s.choose(&intent{kind: choiceStep, Operation: at(site), options: len(meanings), meanings: meanings, fair: fair})
}

func (s *strand) choose(choice *intent) (int, error) {
	if err := s.stopIfSpinning(choice.Site); err != nil || choice.options == 1 {
		return 0, err
	}
	if err := s.take(choice); err != nil {
		return 0, err
	}
	s.watcher.trail = mix(s.watcher.trail, s.reply.Value)
	return int(s.reply.Value), nil
}

func (s *strand) WakesSpuriously(site *sim.Site) (bool, error) {
	// To wait again at once is as if it had never woken.
	if s.all.settle(s.watcher.noteChange); s.wokeAt == site && s.watcher.wokeInVain() {
		return false, s.Abandon(site)
	}
	meanings := []string{"wait"}
	if s.watcher.allowsSpurious() {
		meanings = append(meanings, "wait, and wake spuriously")
	}
	chosen, err := s.ChooseAmong(meanings, false, site)
	if s.watcher.noteSpurious(chosen == 1); chosen == 1 {
		s.wokeAt = site
	}
	return chosen == 1, err
}

func (s *strand) Block(site *sim.Site) error {
	return s.take(&intent{kind: blockStep, Operation: at(site), window: window{steps: min(s.watcher.steps, 1), plain: s.watcher.newAccess}})
}

func (s *strand) Abandon(site *sim.Site) error {
	wait := at(site)
	wait.Covered = true
	return s.take(&intent{kind: waitStep, Operation: wait, window: window{steps: min(s.watcher.steps, 1), plain: s.watcher.newAccess || s.all.x.words != nil}})
}

func (s *strand) IgnoreValue() { s.ignoresValue = true }

func (s *strand) NoteSample() { s.all.flags.samples = true }

func (s *strand) Alone() bool { return s.id == 0 && !s.spawned && s.all.x.threads == 1 }

func (s *strand) Locals() []memory.Address { return slices.Clone(s.locals) }

func (s *strand) EnterLoop() {
	s.all.settle(s.watcher.noteChange)
	s.watcher.enterLoop()
}

func (s *strand) LeaveLoops(count int) { s.watcher.leaveLoops(count) }

func (s *strand) Iterate(steering, carried []uint64, site *sim.Site) error {
	s.all.settle(s.watcher.noteChange)
	if s.watcher.iterate(steering, carried) >= s.all.x.options.Iterations {
		return s.take(&intent{kind: boundStep, Operation: at(site), bound: explore.IterationBound})
	}
	return s.stopIfSpinning(site)
}

func (s *strand) NoteEffect()   { s.watcher.noteChange(nil) }
func (s *strand) NoteIdentity() { s.all.flags.identifies = true }

func (s *strand) NoteHiddenState() {
	s.NoteEffect()
	s.all.flags.opaque, s.all.flags.identifies = true, true
}

func (s *strand) NameStart(function, argument uint64) { s.start = datum{function, argument} }

func (s *strand) Return(results ...uint64) { s.results = slices.Clone(results) }
