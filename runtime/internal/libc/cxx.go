package libc

import "github.com/weft/weft/internal/sim/memory"

// cxxFunctions are the parts of the Itanium C++ ABI that need no exceptions.
func cxxFunctions() functions {
	table := functions{
		"__cxa_guard_acquire": (*call).guardAcquire,
		"__cxa_guard_release": (*call).guardRelease,
		"__cxa_atexit":        procedure(func(c *call) { c.noteLateHandler(); c.addDestructor(&c.exitHandlers) }),
		"__cxa_thread_atexit": procedure(func(c *call) { c.addDestructor(&c.self().exitHandlers) }),
		"__cxa_pure_virtual":  aborting("a pure virtual function was called"),
		"__cxa_bad_cast":      throwing("bad_cast"),
		"__cxa_bad_typeid":    throwing("bad_typeid"),
		"_ZSt9terminatev":     aborting("the program called std::terminate"),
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

func throwing(exception string) function {
	return aborting("the program throws std::" + exception + ", and C++ exceptions are not supported")
}

func (c *call) operatorNew(size, alignment uint64) memory.Address {
	address, err := c.thread.Allocate(c.block("", size, alignment))
	if err != nil {
		c.failf("operator new throws std::bad_alloc: %w", err)
	}
	return c.blank(address)
}

func (c *call) addDestructor(handlers *[]exitHandler) {
	*handlers = append(*handlers, exitHandler{function: c.arg(0), args: []uint64{c.arg(1)}})
}
