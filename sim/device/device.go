// Package device says what a device is, which a program reaches by memory-mapped I/O.
// docs/guides/devices.md describes them.
package device

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Access is one load or store, as a device sees it.
type Access struct {
	Offset uint64 // from the device's first address
	Size   int    // in bytes, from 1 to 8
	Thread sim.ThreadID
	Cycle  uint64
	// Ordering is 0 unless the access is atomic.
	Ordering ir.Ordering
}

// Device sees each access to its addresses exactly once, whole, and in the order
// of their cycles. An error ends the program at the access's source line.
type Device interface {
	// Read may return more than access.Size bytes; the rest are ignored.
	Read(access Access) (uint64, error)
	Write(access Access, value uint64) error
}

// Atomic is a device that accepts atomic accesses. Atomic loads and stores reach its Read and Write.
type Atomic interface {
	Device
	// Update makes a read-modify-write or a compare-exchange as one access. It passes the value at
	// the address to change, and keeps the new one if that says so.
	Update(access Access, change func(old uint64) (updated uint64, writes bool)) error
}
