package libc

import (
	"errors"
	"io"

	"github.com/weft/weft/internal/sim/memory"
)

// A mapping is an allocation of whole pages with this name. That of a file is a copy.
const mappingName = "mmap"

// The protections and flags of mmap.
const (
	protectionWrite = 2

	mapShared      = 1
	mapPrivate     = 2
	mapFixed       = 0x10
	mapAnonymous   = 0x20
	mapLow         = 0x40
	mapFixedIfFree = 0x100000
)

func mappingFunctions() functions {
	return functions{
		"mmap":    (*call).mmap,
		"munmap":  (*call).munmap,
		"madvise": (*call).madvise,
		// Nothing is ever paged out.
		"posix_madvise": returning(0),
		"mlock":         returning(0),
		"munlock":       returning(0),
		"mlockall":      returning(0),
		"munlockall":    returning(0),
	}
}

func wholePages(size uint64) uint64 { return product(size/pageSize+min(size%pageSize, 1), pageSize) }

func (c *call) mmap() uint64 {
	size, protection, flags, offset := wholePages(c.arg(1)), c.arg(2), c.arg(3), int64(c.arg(5))
	writable, ofFile := protection&protectionWrite != 0, flags&mapAnonymous == 0
	var source io.ReaderAt
	var err error
	switch {
	case size == 0 || flags&(mapShared|mapPrivate) == 0 || offset < 0 || offset%pageSize != 0:
		err = eInvalid
	case flags&(mapFixed|mapFixedIfFree|mapLow) != 0 || protection == 0:
		c.refuse("choosing or only reserving addresses is not supported", "map readable memory wherever mmap puts it")
	case ofFile:
		source, err = c.mappable(c.intArg(4), writable && flags&mapShared != 0)
	}
	if err != nil || c.failed() {
		return c.orMinusOne(0, err)
	}
	address := c.allocateAligned(mappingName, size, pageSize)
	if address == null {
		return minusOne
	}
	if ofFile {
		data := make([]byte, size)
		count, err := source.ReadAt(data, offset)
		if !errors.Is(err, io.EOF) {
			c.check(err)
		}
		c.write(address, data[:count])
	}
	if !writable {
		c.space.Protect(address)
	}
	return address
}

func (c *call) mappable(number int, writesThrough bool) (io.ReaderAt, error) {
	d, err := c.descriptor(number)
	switch {
	case err != nil:
		return nil, err
	case d.reader == nil, writesThrough && d.writer == nil:
		return nil, eAccess
	case d.file == nil:
		return nil, eNoDevice
	case writesThrough:
		c.refuse("writing a file through a mapping is not supported", "use MAP_PRIVATE and write")
	}
	info, err := d.file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = eNoDevice
	}
	return d.file, err
}

func (c *call) munmap() uint64 {
	address, size := c.arg(0), wholePages(c.arg(1))
	if size == 0 || address%pageSize != 0 {
		return c.orMinusOne(0, eInvalid)
	}
	if !c.isMapping(address, size) {
		c.refuse("the range is not exactly one mapping", "pass the address and the length of a call of mmap")
	}
	c.release(address)
	return 0
}

func (c *call) isMapping(address memory.Address, size uint64) bool {
	found, base, live := c.space.Find(address)
	return live && found.Kind == memory.Heap && found.Name == mappingName && base == address && found.Size == size
}

// madvise ignores hints, and refuses the advice that would change what memory holds.
func (c *call) madvise() uint64 {
	const dontNeed, remove, dontNeedLocked = 4, 9, 24
	if advice := c.intArg(2); advice == dontNeed || advice == remove || advice == dontNeedLocked {
		c.refuse("discarding pages is not supported", "clear them with memset")
	}
	return 0
}
