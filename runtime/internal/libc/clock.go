package libc

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/sim/memory"
)

const defaultClockHz = 1e9

// Ticks per second.
const (
	clockTicks   = 100
	microseconds = 1e6
	nanoseconds  = 1e9
)

// The numbers of clocks.
const (
	realTimeClock  = 0
	monotonicClock = 1
	threadClock    = 3
	rawClock       = 4 // followed by the two coarse ones
	bootClock      = 7
	retiredClock   = 10
	lastClock      = 11
)

// Every clock reads the calling thread's cycles, so all start at zero.
func clockFunctions() functions {
	return functions{
		"clock":           now(microseconds),
		"time":            (*call).time,
		"gettimeofday":    (*call).gettimeofday,
		"clock_gettime":   onClock(func(c *call) uint64 { return c.writeTime(c.arg(1), nanoseconds) }),
		"clock_getres":    onClock((*call).clockGetres),
		"times":           (*call).times,
		"timespec_get":    (*call).timespecGet,
		"getrusage":       (*call).getrusage,
		"difftime":        (*call).difftime,
		"sleep":           func(c *call) uint64 { return c.sleep(c.arg(0), 1) },
		"usleep":          func(c *call) uint64 { return c.sleep(c.arg(0), microseconds) },
		"nanosleep":       func(c *call) uint64 { return c.sleepFor(c.arg(0)) },
		"clock_nanosleep": (*call).clockNanosleep,

		"_ZNSt6chrono3_V212steady_clock3nowEv": now(nanoseconds),
		"_ZNSt6chrono3_V212system_clock3nowEv": now(nanoseconds),
	}
}

// rescale converts count from one number of ticks per second to another, and saturates.
func rescale(count, from, to uint64) uint64 {
	high, low := bits.Mul64(count, to)
	if high >= from {
		return math.MaxUint64
	}
	quotient, _ := bits.Div64(high, low, from)
	return quotient
}

func now(ticksPerSecond uint64) function {
	return func(c *call) uint64 { return rescale(c.thread.Cycles(), c.config.ClockHz, ticksPerSecond) }
}

func isClock(number uint64) bool { return number <= lastClock && number != retiredClock }

// onClock makes a function fail unless its first argument is the number of a clock.
func onClock(run function) function {
	return func(c *call) uint64 {
		if !isClock(c.arg(0)) {
			return c.orMinusOne(0, eInvalid)
		}
		return run(c)
	}
}

// times counts all time as user time.
func (c *call) times() uint64 {
	ticks := now(clockTicks)(c)
	if c.arg(0) != null {
		c.write(c.arg(0), words(ticks, 0, 0, 0))
	}
	return ticks
}

func (c *call) time() uint64 {
	seconds := c.thread.Cycles() / c.config.ClockHz
	c.storeIfWanted(c.arg(0), seconds)
	return seconds
}

func (c *call) gettimeofday() uint64 {
	c.storeIfWanted(c.arg(1), 0) // the struct timezone of UTC
	return c.writeTime(c.arg(0), microseconds)
}

// difftime subtracts the smaller time from the larger, which cannot overflow.
func (c *call) difftime() uint64 {
	end, start := c.arg(0), c.arg(1)
	if int64(end) < int64(start) {
		return math.Float64bits(-float64(start - end))
	}
	return math.Float64bits(float64(end - start))
}

// writeTime fills a timeval or a timespec.
func (c *call) writeTime(to memory.Address, ticksPerSecond uint64) uint64 {
	cycles, hz := c.thread.Cycles(), c.config.ClockHz
	if to != null {
		c.write(to, words(cycles/hz, rescale(cycles%hz, hz, ticksPerSecond)))
	}
	return 0
}

func (c *call) clockGetres() uint64 {
	period := max(1, nanoseconds/c.config.ClockHz)
	if c.arg(1) != null {
		c.write(c.arg(1), words(period/nanoseconds, period%nanoseconds))
	}
	return 0
}

func (c *call) timespecGet() uint64 {
	const timeUTC = 1
	if c.arg(1) != timeUTC {
		return 0
	}
	c.writeTime(c.arg(0), nanoseconds)
	return timeUTC
}

// getrusage counts all time as user time, which comes first in the struct.
func (c *call) getrusage() uint64 {
	const structSize, children, thread = 144, -1, 1
	who := c.intArg(0)
	if who < children || who > thread {
		return c.orMinusOne(0, eInvalid)
	}
	c.fill(c.arg(1), 0, structSize)
	if who == children {
		return 0
	}
	return c.writeTime(c.arg(1), microseconds)
}

// sleep cannot make the thread's clock wrap around.
func (c *call) sleep(ticks, ticksPerSecond uint64) uint64 {
	room := math.MaxInt64 - min(c.thread.Cycles(), math.MaxInt64)
	c.stop(c.thread.Sleep(min(rescale(ticks, ticksPerSecond, c.config.ClockHz), room)))
	return 0
}

func (c *call) sleepFor(timespec memory.Address) uint64 {
	seconds, fraction := c.load(timespec, wordSize), c.load(timespec+wordSize, wordSize)
	if int64(seconds) < 0 || fraction >= nanoseconds {
		return c.orMinusOne(0, eInvalid)
	}
	c.sleep(seconds, 1)
	return c.sleep(fraction, nanoseconds)
}

func (c *call) clockNanosleep() uint64 {
	const absolute = 1
	until, valid := c.deadlineArg(2)
	switch clock := c.arg(0); {
	case clock >= rawClock && clock < bootClock:
		return uint64(eNotSupported)
	case !valid || !isClock(clock) || clock == threadClock:
		return uint64(eInvalid)
	case c.arg(1)&absolute != 0:
		return c.sleep(uint64(until)-min(uint64(until), c.thread.Cycles()), c.config.ClockHz)
	case c.sleepFor(c.arg(2)) != 0:
		return uint64(eInvalid)
	default:
		return 0
	}
}
