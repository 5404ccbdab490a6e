package libc

import (
	"bytes"

	"github.com/weft/weft/internal/sim/memory"
)

func memoryFunctions() functions {
	return functions{
		"memcpy":         (*call).memmove,
		"memmove":        (*call).memmove,
		"mempcpy":        func(c *call) uint64 { return c.memmove() + c.arg(2) },
		"memccpy":        (*call).memccpy,
		"bcopy":          (*call).bcopy,
		"memset":         (*call).memset,
		"bzero":          (*call).bzero,
		"explicit_bzero": (*call).bzero,
		"memcmp":         (*call).memcmp,
		"bcmp":           (*call).memcmp,
		"memchr":         (*call).memchr,
		"memrchr":        (*call).memrchr,
		"memmem":         (*call).memmem,
	}
}

// found turns the result of a search from base into a pointer.
func found(base memory.Address, index int) memory.Address {
	if index < 0 {
		return null
	}
	return base + uint64(index)
}

func (c *call) memmove() uint64 {
	c.copyBytes(c.arg(0), c.arg(1), c.arg(2))
	return c.arg(0)
}

func (c *call) memccpy() uint64 {
	to, from, limit := c.arg(0), c.arg(1), c.arg(3)
	before := c.readUntil(from, byte(c.arg(2)), limit)
	c.write(to, before)
	length := uint64(len(before))
	if length == limit {
		return null
	}
	c.store(to+length, 1, c.arg(2))
	return to + length + 1
}

func (c *call) bcopy() uint64 {
	c.copyBytes(c.arg(1), c.arg(0), c.arg(2))
	return 0
}

func (c *call) memset() uint64 {
	c.fill(c.arg(0), byte(c.arg(1)), c.arg(2))
	return c.arg(0)
}

func (c *call) bzero() uint64 {
	c.fill(c.arg(0), 0, c.arg(1))
	return 0
}

// memcmp returns the difference of the first bytes that differ, as glibc does.
func (c *call) memcmp() uint64 {
	left, right := c.read(c.arg(0), c.arg(2)), c.read(c.arg(1), c.arg(2))
	if bytes.Equal(left, right) {
		return 0
	}
	for i := range right {
		if left[i] != right[i] {
			return uint64(left[i]) - uint64(right[i])
		}
	}
	return 0
}

func (c *call) memchr() uint64 {
	length := uint64(len(c.readUntil(c.arg(0), byte(c.arg(1)), c.arg(2))))
	if length == c.arg(2) {
		return null
	}
	return c.arg(0) + length
}

func (c *call) memrchr() uint64 {
	return found(c.arg(0), bytes.LastIndexByte(c.read(c.arg(0), c.arg(2)), byte(c.arg(1))))
}

func (c *call) memmem() uint64 {
	return found(c.arg(0), bytes.Index(c.read(c.arg(0), c.arg(1)), c.read(c.arg(2), c.arg(3))))
}
