package libc

import (
	"math/bits"

	"github.com/weft/weft/sim/memory"
)

// Every allocation is aligned well past anything a program asks for.
func heapFunctions() functions {
	return functions{
		"malloc":             func(c *call) uint64 { return c.allocate(c.arg(0)) },
		"valloc":             func(c *call) uint64 { return c.allocate(c.arg(0)) },
		"memalign":           func(c *call) uint64 { return c.allocate(c.arg(1)) },
		"aligned_alloc":      func(c *call) uint64 { return c.allocate(c.arg(1)) },
		"calloc":             (*call).calloc,
		"posix_memalign":     (*call).posixMemalign,
		"realloc":            func(c *call) uint64 { return c.reallocate(c.arg(0), c.arg(1)) },
		"reallocarray":       func(c *call) uint64 { return c.reallocate(c.arg(0), product(c.arg(1), c.arg(2))) },
		"free":               (*call).free,
		"malloc_usable_size": func(c *call) uint64 { return c.space.Remaining(c.arg(0)) },
	}
}

func (c *call) allocate(size uint64) memory.Address { return c.allocateNamed("", size) }

// allocateNamed returns null and sets errno when memory is exhausted.
func (c *call) allocateNamed(name string, size uint64) memory.Address {
	c.errnoLocation() // while there is still room for it
	address, err := c.thread.Allocate(memory.Allocation{Kind: memory.Heap, Name: name, Pos: c.thread.Pos(), Size: size})
	if err != nil {
		c.setErrno(eNoMemory)
	}
	return address
}

// scratch allocates memory that the library itself needs.
func (c *call) scratch(name string, size uint64) memory.Address {
	address, err := c.thread.Allocate(memory.Allocation{Kind: memory.Heap, Name: name, Pos: c.thread.Pos(), Size: size})
	c.check(err)
	return address
}

// allocateString returns a copy of text on the heap, or null.
func (c *call) allocateString(text []byte) memory.Address {
	address := c.allocate(uint64(len(text)) + 1)
	if address != null {
		c.writeString(address, text)
	}
	return address
}

func (c *call) release(address memory.Address) {
	if address != null && !c.failed() {
		c.check(c.thread.Free(address, memory.Heap, c.name))
	}
}

func (c *call) free() uint64 {
	c.release(c.arg(0))
	return 0
}

func (c *call) calloc() uint64 {
	size := product(c.arg(0), c.arg(1))
	address := c.allocate(size)
	if address != null {
		c.bytesMoved += size
	}
	return address
}

func (c *call) posixMemalign() uint64 {
	if alignment := c.arg(1); alignment < wordSize || bits.OnesCount64(alignment) != 1 {
		return uint64(eInvalid)
	}
	address := c.allocate(c.arg(2))
	if address == null {
		return uint64(eNoMemory)
	}
	c.store(c.arg(0), wordSize, address)
	return 0
}

// reallocate always moves the block, so that any use of the old pointer is caught.
func (c *call) reallocate(old memory.Address, size uint64) memory.Address {
	if old != null && size == 0 {
		c.release(old)
		return null
	}
	address := c.allocate(size)
	if address == null {
		return null
	}
	c.write(address, c.read(old, min(size, c.space.Remaining(old))))
	c.release(old)
	return address
}
