package libc

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// For the checker, a condition variable, a barrier or a futex is a queue: a word with a bit for each
// thread that sleeps on it. A waker clears a bit and increments that thread's alarm, the counter on
// which the thread really waits. So any sleeper can be picked, and none touches the queue after that.

const (
	maxSleepers = 64
	// boundMutexField holds the mutex with which threads last slept on a condition variable.
	boundMutexField = wordSize
)

func queueFunctions() functions {
	wakeOne := procedure(func(c *call) { c.wakeSome(c.arg(0), 1, ir.Monotonic) })
	wakeAll := procedure(func(c *call) { c.wakeSome(c.arg(0), maxSleepers, ir.Monotonic) })
	destroy := destroying(conditionBytes, ^uint64(0), "a thread still waits on the condition variable")
	return functions{
		"pthread_cond_signal": wakeOne, "_ZNSt18condition_variable10notify_oneEv": wakeOne,
		"pthread_cond_broadcast": wakeAll, "_ZNSt18condition_variable10notify_allEv": wakeAll,
		"pthread_cond_destroy": destroy, "_ZNSt18condition_variableD1Ev": destroy,
		"pthread_barrier_destroy": destroying(barrierBytes, ^uint64(0), "a thread still waits at the barrier"),
	}
}

func (c *call) ownBit() uint64 {
	if c.thread.ID() >= maxSleepers {
		c.refuse(fmt.Sprintf("only the first %d threads can sleep in a check", maxSleepers), "check fewer threads")
	}
	return 1 << (c.thread.ID() % maxSleepers)
}

func (c *call) alarmOf(thread int) object { return c.atomic64(c.alarms + wordSize*uint64(thread)) }

// sleepUntilWoken waits for the thread's alarm. The caller has set the thread's bit in a queue.
func (c *call) sleepUntilWoken(ordering ir.Ordering, until patience) {
	self, alarm := c.self(), c.alarmOf(int(c.thread.ID()))
	before := self.wakeUps
	self.wakeUps++
	alarm.operate(&explorer.Operation{
		Action: sim.Action{Kind: ir.Load, Contract: alarm.contract(ordering)},
		When:   func(count uint64) bool { return count > before }, Waits: true, Covered: until != untimed,
	})
}

// wake increments the alarms of some threads, whose bits the caller has cleared in a queue.
func (c *call) wake(threads uint64, ordering ir.Ordering) {
	for ; threads != 0; threads &= threads - 1 {
		c.alarmOf(bits.TrailingZeros64(threads)).update(ir.RMWAdd, 1, ordering)
	}
}

// wakeSome wakes up to most sleepers, and returns how many. The checker tries each choice of them.
func (c *call) wakeSome(queue memory.Address, most int, ordering ir.Ordering) int {
	var picked uint64
	_, changed := c.atomic64(queue).change(ir.Monotonic, func(sleepers uint64) (uint64, bool) {
		picked = c.pick(sleepers, most)
		return sleepers &^ picked, picked != 0
	})
	if !changed {
		return 0
	}
	c.wake(picked, ordering)
	return bits.OnesCount64(picked)
}

func (c *call) pick(sleepers uint64, most int) (picked uint64) {
	if bits.OnesCount64(sleepers) <= most {
		return sleepers
	}
	for range most {
		var threads []int
		var meanings []string
		for rest := sleepers &^ picked; rest != 0; rest &= rest - 1 {
			threads = append(threads, bits.TrailingZeros64(rest))
			meanings = append(meanings, fmt.Sprint("wake thread ", bits.TrailingZeros64(rest)))
		}
		picked |= 1 << threads[c.chooseAmong(false, meanings...)]
	}
	return picked
}

func (c *call) chooseAmong(fair bool, meanings ...string) (chosen int) {
	if x := c.explorer(); x != nil {
		var err error
		chosen, err = x.ChooseAmong(meanings, fair, c.site())
		c.stop(err)
	}
	return chosen
}

// wakening is how a wait ends.
type wakening uint8

const (
	woken wakening = iota
	wokenSpuriously
	timedOut
)

// chooseWakening has the checker decide beforehand how a wait ends. Only a thread that
// will be woken by another needs to join the queue.
func (c *call) chooseWakening(until patience) wakening {
	if until != untimed && c.chooseAmong(false, "wait, and time out", "wait, and wake in time") == 0 {
		return timedOut
	}
	if x := c.explorer(); x != nil {
		spurious, err := x.WakesSpuriously(c.site())
		if c.stop(err); spurious {
			return wokenSpuriously
		}
	}
	return woken
}

func (c *call) waitInQueue(condition, mutex memory.Address, until patience) (status errno) {
	c.use(condition, wordSize)
	end := c.chooseWakening(until)
	if end == woken {
		others := c.atomic64(condition).update(ir.RMWOr, c.ownBit(), ir.Monotonic)
		if others != 0 && c.load(condition+boundMutexField, wordSize) != mutex {
			c.failf("another thread waits on the condition variable with another mutex")
		}
		c.store(condition+boundMutexField, wordSize, mutex)
	}
	_ = c.unlockMutex(mutex) // it is held
	switch end {
	case woken:
		c.sleepUntilWoken(ir.Monotonic, until)
	case timedOut:
		c.sleepUntil(until)
		status = eTimedOut
	default:
	}
	return cmp.Or(c.lockMutex(mutex, untimed), status)
}

// meetInQueue is meet for the checker.
func (c *call) meetInQueue(barrier memory.Address, parties uint64) (last bool) {
	arrivals := c.atomic64(barrier)
	hasRoom := func(sleepers uint64) bool { return uint64(bits.OnesCount64(sleepers)) < parties }
	arrival := arrivals.updating(ir.RMWOr, c.ownBit(), ir.AcqRel)
	others := arrivals.operate(&explorer.Operation{Action: arrival, When: hasRoom, Waits: true, Parties: int(parties)}).Value
	if hasRoom(others | c.ownBit()) {
		c.sleepUntilWoken(ir.Acquire, untimed)
		return false
	}
	arrivals.update(ir.RMWXchg, 0, ir.Monotonic)
	c.wake(others, ir.Release)
	return true
}
