// Package device is the devices that a program reaches by memory-mapped I/O, and
// the bus that finds them. docs/devices.md describes them.
package device

import (
	"fmt"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

// Access is one load or store, as a device sees it.
type Access struct {
	Offset uint64 // from the device's first address
	Size   int    // in bytes, from 1 to 8
	Thread sim.ThreadID
	Cycle  uint64
}

// Device sees each access to its addresses exactly once, whole, and in the order
// of their cycles. An error ends the program at the access's source line.
type Device interface {
	// Read may return more than access.Size bytes; the rest are ignored.
	Read(access Access) (uint64, error)
	Write(access Access, value uint64) error
}

// Bus holds the devices of one address space.
type Bus struct {
	space   *memory.Space
	devices map[memory.Address]Device // by first address
}

// NewBus returns a bus without devices.
func NewBus(space *memory.Space) *Bus {
	return &Bus{space: space, devices: map[memory.Address]Device{}}
}

// Attach gives a device a range of addresses and returns the first. The range holds
// no RAM, so an access that is bound to RAM faults there.
func (b *Bus) Attach(name string, d Device) (memory.Address, error) {
	base, err := b.space.Allocate(memory.Allocation{Kind: memory.Device, Name: name})
	if err == nil {
		b.devices[base] = d
	}
	return base, err
}

// Perform makes a load or store that is bound to MMIO, and returns what a load reads.
func (b *Bus) Perform(thread sim.ThreadID, cycle uint64, action *sim.Action) (value uint64, err error) {
	target, base, live := b.space.Find(action.Address)
	d := b.devices[base]
	switch {
	case !live:
		return 0, fmt.Errorf("an MMIO %s at %#x, where there is no device", action.Kind, action.Address)
	case target.Kind == memory.Undefined:
		return 0, ir.Unsupported(fmt.Errorf("an MMIO %s of %q, but no device has that name", action.Kind, target.Name))
	case d == nil:
		return 0, fmt.Errorf("an MMIO %s leaves its binding: %s is RAM", action.Kind, target)
	}
	access := Access{Offset: action.Address - base, Size: action.Type.Bytes(), Thread: thread, Cycle: cycle}
	if action.Kind == ir.Store {
		err = d.Write(access, action.Operand&action.Type.Mask())
	} else {
		value, err = d.Read(access)
	}
	if err != nil {
		return 0, fmt.Errorf("%d-byte %s at offset %d of device %q: %w", access.Size, action.Kind, access.Offset, target.Name, err)
	}
	return value & action.Type.Mask(), nil
}
