package libc

import (
	"math/bits"

	"github.com/weft/weft/internal/sim/memory"
)

func heapFunctions() functions {
	return functions{
		"malloc":             func(c *call) uint64 { return c.blank(c.allocate(c.arg(0))) },
		"valloc":             func(c *call) uint64 { return c.blank(c.allocateAligned("", c.arg(0), pageSize)) },
		"memalign":           (*call).memalign,
		"aligned_alloc":      (*call).memalign,
		"calloc":             (*call).calloc,
		"posix_memalign":     (*call).posixMemalign,
		"realloc":            func(c *call) uint64 { return c.reallocate(c.arg(0), c.arg(1)) },
		"reallocarray":       func(c *call) uint64 { return c.reallocate(c.arg(0), product(c.arg(1), c.arg(2))) },
		"free":               (*call).free,
		"malloc_usable_size": func(c *call) uint64 { return c.space.Remaining(c.arg(0)) },
	}
}

func (c *call) block(name string, size, alignment uint64) memory.Allocation {
	return memory.Allocation{Kind: memory.Heap, Name: name, Pos: c.thread.Pos(), Size: size, Align: alignment}
}

// allocate returns null and sets errno when memory is exhausted.
func (c *call) allocate(size uint64) memory.Address {
	return c.allocateAligned("", size, memory.HeapAlignment)
}

func (c *call) allocateAligned(name string, size, alignment uint64) memory.Address {
	c.errnoLocation() // while there is still room for it
	return c.orNoMemory(c.thread.Allocate(c.block(name, size, alignment)))
}

func (c *call) orNoMemory(address memory.Address, err error) memory.Address {
	if err != nil {
		c.setErrno(eNoMemory)
	}
	return address
}

// memalign rounds the alignment up to a power of two, as glibc does.
func (c *call) memalign() uint64 {
	if c.arg(0) > memory.MaxAllocation {
		c.setErrno(eNoMemory)
		return null
	}
	return c.blank(c.allocateAligned("", c.arg(1), 1<<bits.Len64(max(c.arg(0), 1)-1)))
}

// scratch allocates memory that the library itself needs.
func (c *call) scratch(name string, size uint64) memory.Address {
	address, err := c.thread.Allocate(c.block(name, size, memory.HeapAlignment))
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
	if c.arg(1) > memory.MaxAllocation {
		return uint64(eNoMemory)
	}
	address := c.blank(c.allocateAligned("", c.arg(2), c.arg(1)))
	if address == null {
		return uint64(eNoMemory)
	}
	c.store(c.arg(0), wordSize, address)
	return 0
}

func (c *call) reallocate(old memory.Address, size uint64) memory.Address {
	switch {
	case old == null:
		return c.blank(c.allocate(size))
	case size == 0:
		c.release(old)
		return null
	}
	owner, oldSize := memory.Owner(c.thread.ID()), c.space.Remaining(old)
	if c.space.Resize(owner, old, size) {
		c.touch(old, 1, true) // one byte stands for the block, or repeated growth would be quadratic
		return old
	}
	var address memory.Address
	if size > oldSize && !c.config.Explored {
		c.errnoLocation()
		address = c.orNoMemory(c.space.AllocateGrowing(owner, c.block("", size, memory.HeapAlignment)))
	} else {
		address = c.allocate(size)
	}
	if address == null {
		return null
	}
	c.copyBytes(c.blank(address), old, min(size, oldSize))
	c.release(old)
	return address
}
