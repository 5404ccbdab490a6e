package libc

import (
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/core"
)

// exceptionFunctions are those of the Itanium C++ ABI, and of std::exception_ptr.
func exceptionFunctions() functions {
	const pointer = "NSt15__exception_ptr13exception_ptr"
	pointee := func(c *call) memory.Address { return c.load(c.arg(0), wordSize) }
	return functions{
		"__cxa_allocate_exception":     (*call).allocateException,
		"__cxa_free_exception":         procedure(func(c *call) { c.release(c.arg(0) - headerBytes) }),
		"__cxa_init_primary_exception": procedure((*call).describeException),
		"__cxa_throw":                  procedure(func(c *call) { c.describeException(); c.throw(c.arg(0)) }),
		"__cxa_rethrow":                procedure((*call).rethrow),
		"resuming an exception":        procedure((*call).unwind),
		"__cxa_get_exception_ptr":      func(c *call) uint64 { return c.innermost(c.self().flying).adjusted },
		"__cxa_begin_catch":            (*call).beginCatch,
		"__cxa_end_catch":              procedure((*call).endCatch),
		"__cxa_call_unexpected":        procedure(func(c *call) { c.beginCatch(); c.terminate() }),
		"__cxa_current_exception_type": func(c *call) uint64 { return c.typeOfException(c.currentException()) },
		"_ZSt9terminatev":              procedure((*call).terminate),
		"_ZSt18uncaught_exceptionv":    func(c *call) uint64 { return arith.Bool(len(c.self().flying) > 0) },
		"_ZSt19uncaught_exceptionsv":   func(c *call) uint64 { return uint64(len(c.self().flying)) },

		"_ZSt17current_exceptionv":                        procedure(func(c *call) { c.pointAtException(c.currentException()) }),
		"_ZSt17rethrow_exception" + pointer + "E":         procedure(func(c *call) { c.throw(pointee(c)) }),
		"_Z" + pointer + "C1EPv":                          procedure(func(c *call) { c.pointAtException(c.arg(1)) }),
		"_Z" + pointer + "9_M_addrefEv":                   procedure(func(c *call) { c.retainException(pointee(c)) }),
		"_Z" + pointer + "10_M_releaseEv":                 procedure(func(c *call) { c.releaseException(pointee(c)) }),
		"_ZNK" + pointer[1:] + "20__cxa_exception_typeEv": func(c *call) uint64 { return c.typeOfException(pointee(c)) },
	}
}

// handlerFunctions choose what happens when new finds no memory, and when the program terminates.
func handlerFunctions() functions {
	replace := func(handler *memory.Address, with memory.Address) (old memory.Address) {
		old, *handler = *handler, with
		return old
	}
	return functions{
		"_ZSt13set_terminatePFvvE":   func(c *call) uint64 { return replace(&c.terminateHandler, c.arg(0)) },
		"_ZSt13get_terminatev":       func(c *call) uint64 { return c.terminateHandler },
		"_ZSt15set_new_handlerPFvvE": func(c *call) uint64 { return replace(&c.newHandler, c.arg(0)) },
		"_ZSt15get_new_handlerv":     func(c *call) uint64 { return c.newHandler },
	}
}

// The fields that come before an exception's object, as distances from it.
const (
	usersField      = 8 // a reference count: throws, handlers and exception_ptrs
	typeField       = 16
	destructorField = 24
	headerBytes     = 32
)

// flight is one throw of an exception.
type flight struct {
	// object is null if the thread is unwinding because it has called pthread_exit.
	object   memory.Address
	adjusted memory.Address // as its handler sees it
	pos      ir.Position
}

// exceptions holds those that a thread has in flight or is handling. Both lists are stacks:
// one throw can begin during another only in a destructor, and must be caught there.
type exceptions struct {
	flying, caught []flight
}

func (c *call) innermost(flights []flight) *flight {
	if len(flights) == 0 {
		c.failf("the thread has no such exception")
		return &flight{}
	}
	return &flights[len(flights)-1]
}

func (c *call) pop(flights *[]flight) flight {
	top := *c.innermost(*flights)
	*flights = (*flights)[:max(len(*flights)-1, 0)]
	return top
}

func (c *call) allocateException() uint64 {
	block := c.blank(c.scratch("exception", headerBytes+min(c.arg(0), memory.MaxAllocation)))
	c.fill(block, 0, headerBytes)
	return block + headerBytes
}

func (c *call) describeException() {
	c.store(c.arg(0)-typeField, wordSize, c.arg(1))
	c.store(c.arg(0)-destructorField, wordSize, c.arg(2))
}

func (c *call) typeOfException(object memory.Address) memory.Address {
	if object == null {
		return null
	}
	return c.load(object-typeField, wordSize)
}

func (c *call) retainException(object memory.Address) {
	if object != null {
		c.atomic64(object-usersField).update(ir.RMWAdd, 1, ir.Monotonic)
	}
}

func (c *call) releaseException(object memory.Address) {
	if object == null || c.atomic64(object-usersField).update(ir.RMWSub, 1, ir.AcqRel) != 1 {
		return
	}
	if destructor := c.load(object-destructorField, wordSize); destructor != null {
		c.callBack(destructor, object)
	}
	c.release(object - headerBytes)
}

func (c *call) currentException() memory.Address {
	if caught := c.self().caught; len(caught) > 0 {
		return c.innermost(caught).object
	}
	return null
}

// pointAtException makes a std::exception_ptr at the first argument.
func (c *call) pointAtException(object memory.Address) {
	c.retainException(object)
	c.store(c.arg(0), wordSize, object)
}

func (c *call) throw(object memory.Address) {
	if object == null {
		c.failf("the exception_ptr is null")
		return
	}
	c.launch(flight{object: object, pos: c.thread.UserPos()})
}

func (c *call) rethrow() {
	if caught := c.self().caught; len(caught) > 0 {
		c.launch(*c.innermost(caught))
	} else {
		c.terminateBecause(ir.Errorf(c.thread.UserPos(), "throw without an operand, while no exception is being handled"))
	}
}

// launch looks for a handler before it unwinds, so that an uncaught exception destroys nothing, as with libstdc++.
func (c *call) launch(f flight) {
	c.retainException(f.object)
	self := c.self()
	if f.object != null && !c.isCaught(f.object) {
		self.caught = append(self.caught, f)
		c.terminate()
		return
	}
	self.flying = append(self.flying, f)
	c.unwind()
}

func (c *call) isCaught(object memory.Address) bool {
	for landing := range c.thread.Landings() {
		if _, _, takes := c.chooseClause(landing, object); takes {
			return true
		}
	}
	return false
}

// unwind takes the innermost flying exception to the next call at which it stops.
func (c *call) unwind() {
	f := c.innermost(c.self().flying)
	for landing := range c.thread.Landings() {
		if selector, adjusted, takes := c.chooseClause(landing, f.object); takes || landing.Cleans {
			f.adjusted = adjusted
			// The program only hands this pointer back, but it must not be null.
			c.stop(c.thread.UnwindTo(landing, max(f.object, 1), selector))
			return
		}
	}
	if c.pop(&c.self().flying).object == null {
		c.check(errThreadExit)
	}
	c.failf("the handler of the exception is gone")
}

func (c *call) chooseClause(landing core.Landing, object memory.Address) (selector uint64, adjusted memory.Address, takes bool) {
	for _, clause := range landing.Clauses {
		selector, adjusted, matches := c.matchAny(clause.Types, object)
		switch {
		case clause.Filters && !matches:
			return ssa.FilterSelector, object, true
		case clause.Filters:
		case matches:
			return selector, adjusted, true
		case len(clause.Types) == 0:
			return ssa.AnySelector, object, true
		}
	}
	return ssa.CleanupSelector, object, false
}

func (c *call) matchAny(types []ssa.Value, object memory.Address) (selector uint64, adjusted memory.Address, matches bool) {
	for _, handled := range types {
		if adjusted, matches = c.match(c.thread.AddressOf(handled), object); matches {
			return ssa.SelectorOf(handled), adjusted, true
		}
	}
	return 0, null, false
}

func (c *call) beginCatch() uint64 {
	self := c.self()
	f := c.pop(&self.flying)
	self.caught = append(self.caught, f)
	return f.adjusted
}

func (c *call) endCatch() {
	self := c.self()
	f := c.pop(&self.caught)
	if f.object == null && len(self.flying) == 0 {
		c.stop(ir.Errorf(c.thread.UserPos(), "catch (...) has stopped the pthread_exit at %s", f.pos).WithRemedy("end the handler with throw;"))
	}
	c.releaseException(f.object)
}

func (c *call) terminate() {
	caught := c.self().caught
	if len(caught) == 0 {
		c.terminateBecause(ir.Errorf(c.thread.UserPos(), "the program called std::terminate"))
		return
	}
	switch f := c.innermost(caught); {
	case f.object == null:
		c.terminateBecause(ir.Errorf(f.pos, "pthread_exit unwinds a function that is noexcept"))
	case c.name == "_ZSt9terminatev" || c.name == "__cxa_call_unexpected":
		c.terminateBecause(ir.Errorf(f.pos, "std::terminate is called during this exception of type %s", c.spellException(f.object)))
	default:
		c.terminateBecause(ir.Errorf(f.pos, "uncaught exception of type %s", c.spellException(f.object)))
	}
}

// terminateBecause lets the program's own handler end it, if it has one.
func (c *call) terminateBecause(cause error) {
	c.noteHiddenState()
	if handler := c.terminateHandler; handler != null {
		c.terminateHandler = null
		c.callBack(handler)
	}
	c.stop(cause)
}

// spellException returns its type, and its message if it has one.
func (c *call) spellException(object memory.Address) string {
	const whatEntry = 2 * wordSize
	name := string(c.nameOfType(c.typeOfException(object)))
	text := symbol.Type(name)
	if standard, known := c.thread.Symbol("_ZTISt9exception"); known {
		if base, derives := c.match(standard, object); derives {
			what := c.load(c.load(base, wordSize)+whatEntry, wordSize)
			return fmt.Sprintf("%s: %s", text, c.readString(c.callBack(what, base), noLimit))
		}
	}
	if name == "PKc" && c.load(object, wordSize) != null {
		return fmt.Sprintf("%s: %s", text, c.readString(c.load(object, wordSize), noLimit))
	}
	return text
}

// throwStandard calls a function of weft's C++ library that throws. If the program has no
// handler, or lacks that function, it fails with cause.
func (c *call) throwStandard(cause error, thrower string, args ...uint64) {
	address, linked := c.thread.Symbol(thrower)
	for landing := range c.thread.Landings() {
		if linked && len(landing.Clauses) > 0 {
			c.callBack(address, args...)
			break
		}
	}
	c.check(cause)
}
