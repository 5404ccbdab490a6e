package native

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim/internal/code"
)

// translation is machine code that has no address yet. Its prologue comes first.
type translation struct {
	bytes []byte
	// absolutes are the places of the words to which its address must be added.
	absolutes []int32
	// entries gives the offset at which to enter at each instruction, or zero if there is none.
	entries []int32
}

// executable is a translation in pages of its own.
type executable struct {
	pages   []byte
	entries []int32
	cleanup runtime.Cleanup
}

// load never leaves pages both writable and executable.
func load(t translation) (*executable, error) {
	pages, err := mapWritable(len(t.bytes))
	if err != nil {
		return nil, err
	}
	copy(pages, t.bytes)
	address := uint64(uintptr(unsafe.Pointer(&pages[0])))
	for _, at := range t.absolutes {
		binary.LittleEndian.PutUint64(pages[at:], address+binary.LittleEndian.Uint64(pages[at:]))
	}
	if err := makeExecutable(pages); err != nil {
		unmap(pages)
		return nil, err
	}
	e := &executable{pages: pages, entries: t.entries}
	e.cleanup = runtime.AddCleanup(e, unmap, pages)
	return e, nil
}

func (e *executable) free() {
	e.cleanup.Stop()
	unmap(e.pages)
}

// enters is false of a nil executable.
func (e *executable) enters(at code.PC) bool {
	return e != nil && int(at) < len(e.entries) && e.entries[at] != 0
}

func (e *executable) run(frame []uint64, space *memory.Space, from code.PC) code.PC {
	windows := space.Windows()
	at := enter(&e.pages[0], &e.pages[e.entries[from]], &frame[0], unsafe.SliceData(windows), len(windows))
	runtime.KeepAlive(e)
	return at
}
