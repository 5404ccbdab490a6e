package libc

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
)

// cxxFunctions are the parts of the Itanium C++ ABI beside exceptions.
func cxxFunctions() functions {
	table := functions{
		"__cxa_guard_acquire": (*call).guardAcquire,
		"__cxa_guard_release": (*call).guardRelease,
		"__cxa_atexit":        procedure(func(c *call) { c.noteLateHandler(); c.addDestructor(&c.exitHandlers) }),
		"__cxa_thread_atexit": procedure(func(c *call) { c.addDestructor(&c.self().exitHandlers) }),
		"__cxa_pure_virtual":  aborting("a pure virtual function was called"),
		"__cxa_guard_abort":   procedure(func(c *call) { c.guardState(c.arg(0)).release(notBegun) }),
		"__cxa_demangle":      (*call).demangle,
	}
	const nothrow = "RKSt9nothrow_t"
	for _, aligned := range []string{"", "St11align_val_t"} {
		alignment := func(c *call) uint64 {
			if aligned == "" {
				return memory.HeapAlignment
			}
			return c.arg(1)
		}
		for _, operator := range []string{"_Znwm", "_Znam"} {
			table[operator+aligned] = func(c *call) uint64 { return c.operatorNew(c.arg(0), alignment(c)) }
			table[operator+aligned+nothrow] = func(c *call) uint64 { return c.blank(c.allocateAligned("", c.arg(0), alignment(c))) }
		}
		for _, operator := range []string{"_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"} {
			table[operator+aligned] = (*call).free
			table[operator+aligned+nothrow] = (*call).free
		}
	}
	return table
}

func uncaught(class string) error { return errors.New("uncaught exception of type std::" + class) }

// operatorNew lets the program's new handler make room, for as long as it has one.
func (c *call) operatorNew(size, alignment uint64) memory.Address {
	for !c.failed() {
		address, err := c.thread.Allocate(c.block("", size, alignment))
		if err == nil {
			return c.blank(address)
		}
		if c.noteHiddenState(); c.newHandler != null {
			c.callBack(c.newHandler)
		} else {
			c.throwStandard(fmt.Errorf("%w: %w", uncaught("bad_alloc"), err), "_ZSt17__throw_bad_allocv")
		}
	}
	return null
}

// randomDeviceFunctions give std::random_device numbers that follow from the run's seed.
func randomDeviceFunctions() functions {
	return functions{
		"_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE": returning(0),

		"_ZNSt13random_device7_M_finiEv":         returning(0),
		"_ZNKSt13random_device13_M_getentropyEv": returning(0),
		"_ZNSt13random_device9_M_getvalEv":       func(c *call) uint64 { return c.anyValues.Uint64() },
	}
}

func (c *call) addDestructor(handlers *[]exitHandler) {
	*handlers = append(*handlers, exitHandler{function: c.arg(0), args: []uint64{c.arg(1)}})
}
