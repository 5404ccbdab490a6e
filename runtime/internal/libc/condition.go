package libc

import (
	"cmp"
	"math"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

func waitFunctions() functions {
	table := functions{
		"pthread_cond_init":      clearing(conditionBytes),
		"pthread_cond_wait":      func(c *call) uint64 { return uint64(c.waitOn(c.arg(0), c.arg(1), untimed)) },
		"pthread_cond_timedwait": (*call).waitUntilDeadline,
		"pthread_cond_clockwait": withClock(2, (*call).waitUntilDeadline),
		"pthread_cond_signal":    (*call).signal,
		"pthread_cond_broadcast": (*call).broadcast,
		"pthread_cond_destroy":   (*call).destroyCondition,

		"_ZNSt18condition_variableC1Ev":                             clearing(conditionBytes),
		"_ZNSt18condition_variableD1Ev":                             (*call).destroyCondition,
		"_ZNSt18condition_variable10notify_oneEv":                   (*call).signal,
		"_ZNSt18condition_variable10notify_allEv":                   (*call).broadcast,
		"_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE": (*call).waitWithUniqueLock,

		"pthread_barrier_init":    (*call).initBarrier,
		"pthread_barrier_wait":    (*call).pthreadBarrierWait,
		"pthread_barrier_destroy": (*call).destroyBarrier,

		"sem_init":     (*call).initSemaphore,
		"sem_post":     (*call).post,
		"sem_getvalue": (*call).semaphoreValue,
		"sem_destroy":  returning(0),
	}
	table.addWaiting("sem_", "wait", (*call).decrement)
	for _, name := range []string{"sem_wait", "sem_trywait", "sem_timedwait", "sem_clockwait"} {
		table[name] = withErrno(table[name])
	}
	return table
}

// A program may destroy a condition variable or a barrier while the threads that it
// has released are still reading it. So they count themselves out in this field, if
// the program has a function that destroys one.
const leftField = 8

func destroysWaitedObject(symbol string) bool {
	switch symbol {
	case "pthread_cond_destroy", "cnd_destroy", "_ZNSt18condition_variableD1Ev", "pthread_barrier_destroy":
		return true
	default:
		return false
	}
}

func (c *call) leave(waited memory.Address) {
	if c.countsLeavers && !c.config.Explored {
		c.atomic32(waited+leftField).update(ir.RMWAdd, 1, ir.Release)
	}
}

// A condition variable hands out tickets and serves them in order. Its first word
// has the number handed out in its upper half, and the number served in its lower.
const (
	oneTicket      = 1 << 32
	conditionBytes = 16
)

func isServed(state uint64, ticket uint32) bool { return int32(uint32(state)-ticket) > 0 }

// serve wakes the waiters up to the one whose ticket last picks.
func (c *call) serve(condition memory.Address, last func(next, handedOut uint32) uint32) (servedAny bool) {
	_, servedAny = c.atomic64(condition).change(ir.Monotonic, func(state uint64) (uint64, bool) {
		next, handedOut := uint32(state), uint32(state/oneTicket)
		ticket := last(next, handedOut)
		return state - uint64(next) + uint64(ticket+1), next != handedOut && !isServed(state, ticket)
	})
	return servedAny
}

func (c *call) signal() uint64 {
	c.serve(c.arg(0), func(next, _ uint32) uint32 { return next })
	return 0
}

func (c *call) broadcast() uint64 {
	c.serveAll(c.arg(0))
	return 0
}

func (c *call) serveAll(condition memory.Address) (servedAny bool) {
	return c.serve(condition, func(_, handedOut uint32) uint32 { return handedOut - 1 })
}

func (c *call) takeTicket(condition memory.Address) uint32 {
	return uint32(c.atomic64(condition).update(ir.RMWAdd, oneTicket, ir.Monotonic) / oneTicket)
}

// awaitService reports whether a ticket was served in time.
func (c *call) awaitService(condition memory.Address, ticket uint32, until patience) bool {
	served := c.retry(until, func() bool { return isServed(c.atomic64(condition).load(ir.Monotonic), ticket) })
	return served || !c.abandon(condition, ticket)
}

// abandon serves the ticket of a waiter that gives up, so that no signal is spent on it, and
// reports whether it was still unserved. Earlier waiters then wake spuriously, which POSIX allows.
func (c *call) abandon(condition memory.Address, ticket uint32) bool {
	return c.serve(condition, func(_, _ uint32) uint32 { return ticket })
}

func (c *call) waitUntilDeadline() uint64 {
	until, valid := c.deadlineArg(2)
	if !valid {
		return uint64(eInvalid)
	}
	return uint64(c.waitOn(c.arg(0), c.arg(1), until))
}

func (c *call) waitWithUniqueLock() uint64 {
	return uint64(c.waitOn(c.arg(0), c.load(c.arg(1), wordSize), untimed))
}

func (c *call) waitOn(condition, mutex memory.Address, until patience) (status errno) {
	if c.self().held[mutex] == 0 {
		return c.unlockMutex(mutex) // which fails as the kind of mutex has it
	}
	if c.config.Explored {
		return c.waitInQueue(condition, mutex, until)
	}
	ticket := c.takeTicket(condition)
	_ = c.unlockMutex(mutex) // it is held
	if !c.awaitService(condition, ticket, until) {
		status = eTimedOut
	}
	c.leave(condition)
	return cmp.Or(c.lockMutex(mutex, untimed), status)
}

func (c *call) destroyCondition() uint64 {
	handedOut := c.atomic64(c.arg(0)).load(ir.Monotonic) / oneTicket
	c.atomic32(c.arg(0) + leftField).awaitValue(handedOut)
	return 0
}

// A barrier's first word counts all arrivals, and another the rounds that are complete.
const (
	partiesField = 12
	roundsField  = 16
	barrierBytes = 24
)

func (c *call) initBarrier() uint64 {
	if uint32(c.arg(2)) == 0 {
		return uint64(eInvalid)
	}
	c.fill(c.arg(0), 0, barrierBytes)
	c.store(c.arg(0)+partiesField, intSize, c.arg(2))
	return 0
}

// meet waits at a barrier, and reports whether this thread came last.
func (c *call) meet(barrier memory.Address, parties uint64) bool {
	if c.config.Explored {
		return c.meetInQueue(barrier, parties)
	}
	arrival := c.atomic64(barrier).update(ir.RMWAdd, 1, ir.AcqRel)
	rounds, round := c.atomic64(barrier+roundsField), arrival/parties
	if arrival%parties == parties-1 {
		rounds.update(ir.RMWUMax, round+1, ir.Release)
		return true
	}
	c.retry(untimed, func() bool { return rounds.load(ir.Acquire) > round })
	return false
}

func (c *call) pthreadBarrierWait() uint64 {
	parties := c.setting(c.arg(0) + partiesField)
	if parties == 0 {
		c.failf("the barrier is not initialised")
		return 0
	}
	last := c.meet(c.arg(0), parties)
	c.leave(c.arg(0))
	if last {
		return minusOne // PTHREAD_BARRIER_SERIAL_THREAD
	}
	return 0
}

func (c *call) destroyBarrier() uint64 {
	arrivals := c.atomic64(c.arg(0)).load(ir.Monotonic)
	c.atomic32(c.arg(0) + leftField).awaitValue(uint64(uint32(arrivals)))
	return 0
}

// A semaphore is one word with its value.
func (c *call) initSemaphore() uint64 {
	if uint32(c.arg(2)) > math.MaxInt32 {
		return c.orMinusOne(0, eInvalid)
	}
	c.store(c.arg(0), intSize, c.arg(2))
	return 0
}

func (c *call) post() uint64 {
	value := c.atomic32(c.arg(0))
	if value.update(ir.RMWAdd, 1, ir.Release) < math.MaxInt32 {
		return 0
	}
	value.update(ir.RMWSub, 1, ir.Monotonic)
	return c.orMinusOne(0, eOverflow)
}

func (c *call) decrement(until patience) errno {
	isPositive := func(value uint64) bool { return value > 0 }
	if _, taken := c.atomic32(c.arg(0)).addWhen(isPositive, minusOne, ir.Acquire, explorer.NoRole, until); !taken {
		return eBusy
	}
	return 0
}

func (c *call) semaphoreValue() uint64 {
	c.store(c.arg(1), intSize, c.atomic32(c.arg(0)).load(ir.Monotonic))
	return 0
}

// withErrno makes a function report failure as those of semaphores do.
func withErrno(run function) function {
	return func(c *call) uint64 {
		switch status := errno(run(c)); status {
		case 0:
			return 0
		case eBusy:
			return c.orMinusOne(0, eAgain)
		default:
			return c.orMinusOne(0, status)
		}
	}
}
