package libc

import (
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// Linux's operations on a futex.
const (
	futexWait       = 0
	futexWake       = 1
	futexWaitBitset = 9
	futexWakeBitset = 10

	futexFlags  = 128 | 256 // private, and on the real-time clock
	futexAnyBit = 1<<32 - 1
)

// futexQueues is how many queues the futexes are hashed to.
const futexQueues = 4093

func futexFunctions() functions { return functions{"syscall": (*call).syscall} }

func (c *call) syscall() uint64 {
	futexCall := uint64(202)
	if c.config.VaList != ssa.VaListSysV {
		futexCall = 98 // on the newer architectures
	}
	if c.arg(0) != futexCall {
		c.refuse(fmt.Sprintf("system call %d is not supported, only futex is", c.arg(0)), "call the C library's function for it")
		return 0
	}
	rest := c.variadic(1)
	futex, operation, value := rest.next(), uint32(rest.next())&^futexFlags, uint32(rest.next())
	var timeout memory.Address
	if operation != futexWake {
		timeout = rest.next()
	}
	if operation == futexWaitBitset || operation == futexWakeBitset {
		if rest.next(); uint32(rest.next()) != futexAnyBit {
			c.refuse("a futex's bit set must be FUTEX_BITSET_MATCH_ANY", "use a futex for each kind of waiter")
		}
	}
	switch operation {
	case futexWait, futexWaitBitset:
		until, valid := c.futexDeadline(timeout, operation == futexWait)
		if !valid {
			return c.orMinusOne(0, eInvalid)
		}
		if status := c.waitOnFutex(futex, uint64(value), until); status != 0 {
			return c.orMinusOne(0, status)
		}
	case futexWake, futexWakeBitset:
		return c.wakeFutex(futex, max(int(int32(value)), 1))
	default:
		c.refuse(fmt.Sprintf("futex operation %d is not supported", operation), "keep to waiting and waking")
	}
	return 0
}

func (c *call) futexDeadline(timeout memory.Address, relative bool) (until patience, valid bool) {
	if timeout == null {
		return untimed, true
	}
	if until, valid = c.deadlineAt(timeout); relative {
		until += patience(c.thread.Cycles())
	}
	return until, valid
}

// queueOf returns the word on which a futex's waiters sleep.
func (c *call) queueOf(futex memory.Address) memory.Address {
	const windowStride = 257
	queue := c.futexes + (futex>>32*windowStride+uint64(uint32(futex))/intSize)%futexQueues*wordSize
	if other, taken := c.futexAt[queue]; taken && other != futex && c.config.Explored {
		c.refuse("two futexes share one of the checker's queues", "move one of them in memory")
	}
	c.futexAt[queue] = futex
	return queue
}

// waitOnFutex joins the queue before it looks at the value, and a waker does the opposite, so one sees the other.
func (c *call) waitOnFutex(futex memory.Address, expected uint64, until patience) errno {
	queue := c.queueOf(futex)
	isExpected := func() bool {
		c.flushMemory()
		return c.atomic32(futex).load(ir.Monotonic) == expected
	}
	if c.config.Explored {
		return c.waitOnExploredFutex(queue, isExpected, until)
	}
	ticket := c.takeTicket(queue)
	if !isExpected() {
		c.abandon(queue, ticket)
		return eAgain
	}
	if !c.awaitService(queue, ticket, until) {
		return eTimedOut
	}
	return 0
}

func (c *call) waitOnExploredFutex(queue memory.Address, isExpected func() bool, until patience) errno {
	if !isExpected() {
		return eAgain
	}
	switch c.chooseWakening(until) {
	case timedOut:
		c.sleepUntil(until)
		return eTimedOut
	case woken:
		c.atomic64(queue).update(ir.RMWOr, c.ownBit(), ir.Monotonic)
		// If the value has changed meanwhile, drop this execution: in another, the first test sees the change.
		if !isExpected() && !c.failed() {
			c.stop(c.explorer().Abandon(c.site()))
		}
		c.sleepUntilWoken(ir.Acquire, until)
	default:
	}
	return 0
}

// wakeFutex wakes sleepers. Outside the checker it wakes the whole queue, since other futexes may share that.
func (c *call) wakeFutex(futex memory.Address, most int) uint64 {
	queue := c.queueOf(futex)
	if c.flushMemory(); c.config.Explored {
		return uint64(c.wakeSome(queue, most, ir.Release))
	}
	return arith.Bool(c.serveAll(queue))
}
