package libc

import "github.com/weft/weft/sim/core"

// jumpFunctions are those of setjmp.h. No signal is ever blocked, so there is no mask to save.
func jumpFunctions() functions {
	table := functions{}
	for _, name := range []string{"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"} {
		table[name] = procedure((*call).setjmp)
	}
	for _, name := range []string{"longjmp", "_longjmp", "siglongjmp"} {
		table[name] = procedure((*call).longjmp)
	}
	return table
}

func (c *call) setjmp() {
	mark, err := c.thread.MarkCall(c.arg(0))
	c.check(err)
	c.write(c.arg(0), words(mark.Index, mark.Serial))
}

func (c *call) longjmp() {
	mark := core.Mark{Index: c.load(c.arg(0), wordSize), Serial: c.load(c.arg(0)+wordSize, wordSize)}
	result := c.intArg(1)
	if result == 0 {
		result = 1
	}
	if jump := c.thread.JumpTo(mark, uint64(result)); jump != nil {
		c.stop(jump)
	} else {
		c.failf("the buffer was not set by a function that this thread is still in")
	}
}
