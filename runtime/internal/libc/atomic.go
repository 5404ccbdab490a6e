package libc

import (
	"errors"
	"math"
	"slices"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// The thread library keeps all that threads race for in atomic objects of simulated
// memory, so that the checker sees every way in which they can meet. Its state in Go
// is private to a thread, or ordered by those objects. The checker pays for each
// action, so there are as few as will do, and a failed attempt writes nothing.

// object is an atomic object that a call uses.
type object struct {
	call    *call
	address memory.Address
	word    arith.Type
}

func (c *call) atomic8(address memory.Address) object  { return object{c, address, arith.I8} }
func (c *call) atomic32(address memory.Address) object { return object{c, address, arith.I32} }
func (c *call) atomic64(address memory.Address) object { return object{c, address, arith.I64} }

func (c *call) site() *sim.Site { return c.thread.Site(c.name) }

func (c *call) perform(action sim.Action) sim.Outcome {
	if c.failed() {
		return sim.Outcome{}
	}
	action.Site = c.site()
	outcome, err := c.thread.Perform(action)
	c.stopAtAccess(err)
	return outcome
}

func (c *call) stopAtAccess(err error) {
	if err == nil {
		return
	}
	if fault, ok := errors.AsType[*memory.Fault](err); ok {
		c.check(fault)
	}
	c.stop(err)
}

func (o object) perform(action sim.Action) sim.Outcome {
	action.Address, action.Type = o.address, o.word
	return o.call.perform(action)
}

// operate is like perform, for an operation that only the checker supports.
func (o object) operate(operation *explorer.Operation) explorer.Reply {
	x := o.call.explorer()
	if x == nil {
		return explorer.Reply{}
	}
	operation.Address, operation.Type, operation.Site = o.address, o.word, o.call.site()
	reply, err := x.Operate(operation)
	o.call.stopAtAccess(err)
	return reply
}

// operateWhen performs action if the object's value is accepted. Only an untimed call waits for
// that. A timed one tries once, since the checker explores each later success as another execution.
func (o object) operateWhen(accepts func(uint64) bool, action sim.Action, role explorer.Role, until patience) explorer.Reply {
	reply := o.operate(&explorer.Operation{Action: action, When: accepts, Waits: until == untimed, Role: role})
	if until != untimed && !accepts(reply.Value) {
		o.call.sleepUntil(until)
	}
	return reply
}

func (c *call) sleepUntil(deadline patience) {
	if now := c.thread.Cycles(); uint64(deadline) > now && !c.failed() {
		c.stop(c.thread.Sleep(uint64(deadline) - now))
	}
}

func (o object) contract(ordering ir.Ordering) ir.Atomic {
	return ir.Atomic{Ordering: ordering, Alignment: uint64(o.word.Bytes())}
}

func (o object) load(ordering ir.Ordering) uint64 {
	return o.perform(sim.Action{Kind: ir.Load, Contract: o.contract(ordering)}).Value
}

// release stores value and publishes all that the thread has done.
func (o object) release(value uint64) { o.perform(o.releasing(value)) }

func (o object) releasing(value uint64) sim.Action {
	return sim.Action{Kind: ir.Store, Contract: o.contract(ir.Release), Operand: value}
}

// update returns the old value.
func (o object) update(kind ir.RMWKind, operand uint64, ordering ir.Ordering) uint64 {
	return o.perform(o.updating(kind, operand, ordering)).Value
}

func (o object) updating(kind ir.RMWKind, operand uint64, ordering ir.Ordering) sim.Action {
	return sim.Action{Kind: ir.AtomicRMW, Contract: ir.RMW{Kind: kind, Access: o.contract(ordering)}, Operand: operand & o.word.Mask()}
}

func (o object) compareExchange(expected, desired uint64, success, failure ir.Ordering) sim.Outcome {
	contract := ir.CompareExchange{Success: success, Failure: failure, Alignment: uint64(o.word.Bytes())}
	return o.perform(sim.Action{Kind: ir.CmpXchg, Contract: contract, Expected: expected, Operand: desired})
}

// change replaces the value by what next makes of it, unless next refuses. It
// returns the last value that it saw.
func (o object) change(ordering ir.Ordering, next func(old uint64) (uint64, bool)) (old uint64, changed bool) {
	old = o.load(ir.Monotonic)
	for !o.call.failed() {
		desired, ok := next(old)
		if !ok {
			break
		}
		outcome := o.compareExchange(old, desired, ordering, ir.Monotonic)
		if outcome.Success {
			return old, true
		}
		old = outcome.Value
	}
	return old, false
}

// awaitValue blocks until the object holds wanted, and acquires that write.
func (o object) awaitValue(wanted uint64) {
	if o.call.config.Explored {
		load := sim.Action{Kind: ir.Load, Contract: o.contract(ir.Acquire)}
		o.operateWhen(func(value uint64) bool { return value == wanted }, load, explorer.NoRole, untimed)
		return
	}
	o.call.retry(untimed, func() bool { return o.load(ir.Acquire) == wanted })
}

// addWhen waits for a value that it accepts, and adds to that.
func (o object) addWhen(accepts func(uint64) bool, amount uint64, ordering ir.Ordering, role explorer.Role, until patience) (old uint64, added bool) {
	if o.call.config.Explored {
		reply := o.operateWhen(accepts, o.updating(ir.RMWAdd, amount, ordering), role, until)
		return reply.Value, reply.Success
	}
	added = o.call.retry(until, func() (changed bool) {
		old, changed = o.change(ordering, func(old uint64) (uint64, bool) { return (old + amount) & o.word.Mask(), accepts(old) })
		return changed
	})
	return old, added
}

// takeLock changes the object from 0 to 1, and reports whether it could.
func (o object) takeLock(until patience) bool {
	if o.call.config.Explored {
		_, taken := o.addWhen(func(value uint64) bool { return value == 0 }, 1, ir.Acquire, explorer.Locks, until)
		return taken
	}
	return o.call.retry(until, func() bool { return o.compareExchange(0, 1, ir.Acquire, ir.Monotonic).Success })
}

// giveBack performs the action that ends a hold on a lock.
func (o object) giveBack(action sim.Action) {
	if o.call.config.Explored {
		o.operate(&explorer.Operation{Action: action, Role: explorer.Unlocks})
	} else {
		o.perform(action)
	}
}

// patience is the cycle at which a wait gives up.
type patience uint64

const (
	once    patience = 0
	untimed patience = math.MaxUint64

	// A timed wait polls, and each pause is longer by this fraction of the time so far.
	leastPause    = 64
	pauseFraction = 2
)

// retry repeats an attempt that ends in an atomic read, and reports whether it succeeded.
func (c *call) retry(until patience, attempt func() bool) bool {
	began := c.thread.Cycles()
	for !attempt() {
		now := c.thread.Cycles()
		switch {
		case c.failed(), now >= uint64(until):
			return false
		case until == untimed:
			c.stop(c.thread.Await(c.site()))
		default:
			c.stop(c.thread.Sleep(min(leastPause+(now-began)/pauseFraction, uint64(until)-now)))
		}
	}
	return true
}

func (c *call) deadlineArg(i int) (until patience, valid bool) { return c.deadlineAt(c.arg(i)) }

// deadlineAt reads a timespec, and reports whether it is valid. Even a time long past is not [once].
func (c *call) deadlineAt(timespec memory.Address) (until patience, valid bool) {
	const earliest, latest = once + 1, 1 << 62
	seconds, fraction := c.load(timespec, wordSize), c.load(timespec+wordSize, wordSize)
	if int64(seconds) < 0 || fraction >= nanoseconds {
		return earliest, fraction < nanoseconds
	}
	hz := c.config.ClockHz
	return max(earliest, patience(min(rescale(seconds, 1, hz), latest)+rescale(fraction, nanoseconds, hz))), true
}

// withClock turns a timed function into its twin whose argument i names the deadline's clock.
func withClock(i int, timed function) function {
	return func(c *call) uint64 {
		if c.arg(i) > monotonicClock {
			return uint64(eInvalid)
		}
		c.args = append(slices.Clone(c.args[:min(i, len(c.args))]), c.arg(i+1))
		return timed(c)
	}
}

// addWaiting adds the forms of a blocking function: as it is, as one attempt that
// may be busy, and with a deadline, which need be valid only if it has to wait.
func (f functions) addWaiting(family, verb string, run func(*call, patience) errno) {
	timed := func(c *call) uint64 {
		until, valid := c.deadlineArg(1)
		switch status := run(c, until); {
		case status != eBusy:
			return uint64(status)
		case valid:
			return uint64(eTimedOut)
		default:
			return uint64(eInvalid)
		}
	}
	f[family+verb] = func(c *call) uint64 { return uint64(run(c, untimed)) }
	f[family+"try"+verb] = func(c *call) uint64 { return uint64(run(c, once)) }
	f[family+"timed"+verb] = timed
	f[family+"clock"+verb] = withClock(1, timed)
}

// setting reads a field that only initialisation writes. Outside the checker it bypasses the
// race detector, since any race with initialisation also shows on the object's atomic word.
func (c *call) setting(address memory.Address) uint64 {
	if c.config.Explored {
		c.use(address, intSize)
		return c.load(address, intSize)
	}
	value, err := c.space.Load(address, intSize)
	c.check(err)
	return value
}

// clearing returns a function that zeroes the first size bytes of its argument.
func clearing(size uint64) function {
	return func(c *call) uint64 {
		c.fill(c.arg(0), 0, size)
		return 0
	}
}
