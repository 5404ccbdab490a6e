package libc

import (
	"fmt"
	"math"

	"github.com/weft/weft/ir/arith"
)

// verifierFunctions are the calls that GenMC and the software verification competition have made common.
func verifierFunctions() functions {
	table := functions{
		"__VERIFIER_assume":       procedure((*call).assume),
		"__VERIFIER_error":        aborting("the program called __VERIFIER_error"),
		"reach_error":             aborting("the program called reach_error"),
		"__VERIFIER_atomic_begin": func(c *call) uint64 { return uint64(c.lock(c.globalLocks+wordSize, recursiveMutex, untimed)) },
		"__VERIFIER_atomic_end":   func(c *call) uint64 { return uint64(c.unlock(c.globalLocks+wordSize, recursiveMutex)) },
	}
	for t, names := range map[arith.Type][]string{
		arith.I1: {"bool"}, arith.I8: {"char", "uchar"}, arith.I16: {"short", "ushort"},
		arith.I32: {"int", "uint", "unsigned"}, arith.I64: {"long", "ulong", "longlong", "ulonglong", "size_t"},
	} {
		for _, name := range names {
			table["__VERIFIER_nondet_"+name] = func(c *call) uint64 { return c.anyValue(t) }
		}
	}
	return table
}

func (c *call) assume() {
	if uint32(c.arg(0)) != 0 {
		return
	}
	if x := c.explorer(); x != nil {
		c.stop(x.Block(c.site()))
	}
	c.failf("the assumption does not hold in this run; weft check leaves such executions out")
}

// anyValue returns each value of a small type in turn. Of a larger one it tries a few.
func (c *call) anyValue(t arith.Type) uint64 {
	x := c.explorer()
	if x == nil {
		return c.anyValues.Uint64() & t.Mask()
	}
	samples := []uint64{0, 1, 2, 3, math.MaxUint64, t.Mask() >> 1, t.Mask()>>1 + 1}
	if t.Bytes() == 1 {
		samples = samples[:0]
		for value := range t.Mask() + 1 {
			samples = append(samples, value)
		}
	} else {
		x.NoteSample()
	}
	var meanings []string
	for _, value := range samples {
		meanings = append(meanings, fmt.Sprint("take ", int64(value), " for any value"))
	}
	return samples[c.chooseAmong(true, meanings...)] & t.Mask()
}
