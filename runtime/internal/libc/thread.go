package libc

import (
	"errors"
	"math/rand/v2"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

func threadFunctions() functions {
	return functions{
		"pthread_create": (*call).pthreadCreate,
		"pthread_join":   func(c *call) uint64 { return uint64(c.join(c.arg(0), c.arg(1), wordSize)) },
		"pthread_detach": func(c *call) uint64 { return uint64(c.claim(c.arg(0))) },
		"pthread_exit":   (*call).pthreadExit,
		"pthread_self":   (*call).pthreadSelf,
		"pthread_equal":  func(c *call) uint64 { return arith.Bool(c.arg(0) == c.arg(1)) },
		"sched_yield":    (*call).yield,
		"pthread_yield":  (*call).yield,

		"_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE": (*call).startStdThread,

		"_ZNSt6thread4joinEv":                  endingStdThread(func(c *call, handle uint64) errno { return c.join(handle, null, 0) }),
		"_ZNSt6thread6detachEv":                endingStdThread((*call).claim),
		"_ZNSt6thread6_StateD2Ev":              returning(0),
		"_ZNSt6thread20hardware_concurrencyEv": (*call).processors,
	}
}

// threadState is what the library knows of one thread. Others read it only after its end.
type threadState struct {
	errno        memory.Address
	held         map[memory.Address]uint64 // how often it holds each lock
	specifics    map[key]specific
	keysMade     uint64
	exitHandlers []exitHandler // of its thread_local variables
	children     []sim.ThreadID
	result       uint64
	wakeUps      uint64 // see queue.go
	claimed      bool   // joined or detached
	openMP
	exceptions
}

func (l *Library) stateOf(id sim.ThreadID) *threadState {
	state := l.threads[id]
	if state == nil {
		state = &threadState{held: map[memory.Address]uint64{}, specifics: map[key]specific{}}
		l.threads[id] = state
	}
	return state
}

func (c *call) self() *threadState {
	if id := c.thread.ID(); c.lastState == nil || c.lastThread != id {
		c.lastThread, c.lastState = id, c.stateOf(id)
	}
	return c.lastState
}

// A pthread_t is never 0, which std::thread takes for no thread.
func handleOf(id sim.ThreadID) uint64 { return uint64(id) + 1 }

func (c *call) pthreadSelf() uint64 {
	c.noteIdentity()
	return handleOf(c.thread.ID())
}

func (c *call) yield() uint64 {
	c.stop(c.thread.Sleep(0))
	return 0
}

// Vary seeds the start times of the next run's threads, and the values of verifier.go and std::random_device.
func (l *Library) Vary(seed uint64) {
	l.stagger, l.anyValues = rand.New(rand.NewPCG(seed, 1)), rand.NewPCG(seed, 0)
}

// startingDelays holds back a new thread and its parent. Close starts interleave their accesses, and
// distant ones run a thread at a time.
func (l *Library) startingDelays() (child, parent uint64) {
	const spreads = 12
	if l.stagger == nil {
		return 0, 0
	}
	spread := uint64(2) << l.stagger.IntN(spreads)
	return l.stagger.Uint64N(spread), l.stagger.Uint64N(spread)
}

// spawn starts a thread, whose body works for the same library function as c.
func (c *call) spawn(body func(*call) uint64) sim.ThreadID {
	if c.failed() {
		return 0
	}
	library, name := c.Library, c.name
	childDelay, ownDelay := c.startingDelays()
	id, err := c.thread.Spawn(c.site(), func(t *core.Thread) error {
		t.Wait(childDelay)
		child := &call{Library: library, name: name, thread: t}
		return library.config.Supervise(t, func() error { return child.live(body) })
	})
	c.stop(err)
	if err == nil {
		c.thread.Wait(ownDelay)
		c.stateOf(id)
		c.self().children = append(c.self().children, id)
	}
	return id
}

// errThreadExit unwinds a thread that calls pthread_exit.
var errThreadExit = errors.New("the thread called pthread_exit")

// live is the whole life of a thread other than main.
func (c *call) live(body func(*call) uint64) error {
	if result := body(c); !c.failed() {
		c.self().result = result
	}
	c.endThread()
	if x := c.explorer(); x != nil {
		x.Return(c.self().result)
	}
	if errno := c.self().errno; errno != null && !c.failed() {
		c.check(c.thread.Free(errno, memory.Global, c.name))
	}
	return c.err
}

func (c *call) endThread() {
	if errors.Is(c.err, errThreadExit) {
		c.err = nil
		c.dropLocals()
	}
	c.runHandlers(&c.self().exitHandlers)
	c.destroySpecifics()
	c.dismissWorkers()
}

func (c *call) awaitDescendants(parent *threadState) {
	for _, child := range parent.children {
		c.noteHiddenState()
		c.awaitEnd(child)
		c.awaitDescendants(c.stateOf(child))
	}
}

func (c *call) awaitEnd(id sim.ThreadID) {
	if !c.failed() {
		c.stop(c.thread.Join(id, c.site()))
	}
}

// create stores the new thread's handle before that thread can look at it.
func (c *call) create(handle, start memory.Address, argument uint64) sim.ThreadID {
	body := func(child *call) uint64 { return child.callBack(start, argument) }
	if x := c.explorer(); x != nil {
		x.NameStart(start, argument)
		id := c.spawn(body)
		if !c.failed() {
			c.stopAtAccess(x.StoreHandle(handle, handleOf(id), c.site()))
		}
		return id
	}
	c.touch(handle, wordSize, true)
	id := c.spawn(body)
	if !c.failed() {
		c.check(c.space.Store(handle, wordSize, handleOf(id)))
	}
	return id
}

func (c *call) pthreadCreate() uint64 {
	detached := c.arg(1) != null && c.load(c.arg(1)+detachedField, intSize) != 0
	if id := c.create(c.arg(0), c.arg(2), c.arg(3)); detached {
		c.stateOf(id).claimed = true
	}
	return 0
}

// claim uses up the one join or detach that a thread allows.
func (c *call) claim(handle uint64) errno {
	id := sim.ThreadID(handle - 1)
	state := c.threads[id]
	switch {
	case handle != handleOf(id) || state == nil && id != 0:
		c.failf("%#x is not a thread", handle)
	case c.stateOf(id).claimed:
		return eInvalid
	default:
		c.stateOf(id).claimed = true
	}
	return 0
}

func (c *call) join(handle uint64, result memory.Address, size int) errno {
	id := sim.ThreadID(handle - 1)
	switch handle {
	case handleOf(c.thread.ID()):
		return eDeadlock
	case handleOf(0):
		c.refuse("joining the main thread is not supported", "let main wait for the other threads")
	}
	if status := c.claim(handle); status != 0 || c.failed() {
		return status
	}
	c.awaitEnd(id)
	if result != null {
		c.noteIdentity()
		c.store(result, size, c.stateOf(id).result)
	}
	return 0
}

func (c *call) pthreadExit() uint64 {
	c.self().result = c.arg(0)
	c.launch(flight{pos: c.thread.UserPos()})
	return 0
}

// startStdThread takes over a std::thread::_State, runs it and deletes it.
func (c *call) startStdThread() uint64 {
	const deleteEntry, runEntry = 1 * wordSize, 2 * wordSize
	state := c.load(c.arg(1), wordSize)
	c.store(c.arg(1), wordSize, null)
	table := c.load(state, wordSize)
	id := c.spawn(func(child *call) uint64 {
		child.callBack(child.load(table+runEntry, wordSize), state)
		return child.callBack(child.load(table+deleteEntry, wordSize), state)
	})
	c.store(c.arg(0), wordSize, handleOf(id))
	return 0
}

func endingStdThread(end func(c *call, handle uint64) errno) function {
	return func(c *call) uint64 {
		status := eInvalid
		if handle := c.load(c.arg(0), wordSize); handle != 0 {
			status = end(c, handle)
		}
		if status != 0 {
			c.throwStandard(uncaught("system_error"), "_ZSt20__throw_system_errori", uint64(status))
		}
		c.store(c.arg(0), wordSize, 0)
		return 0
	}
}
