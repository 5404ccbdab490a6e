// Package bus finds the device at an address, and holds the devices that weft supplies.
package bus

import (
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/device"
)

// Bus holds the devices of one address space.
type Bus struct {
	space   *memory.Space
	devices map[memory.Address]device.Device // by first address
}

// New returns a bus without devices.
func New(space *memory.Space) *Bus {
	return &Bus{space: space, devices: map[memory.Address]device.Device{}}
}

// Attach gives a device a range of addresses and returns the first. The range holds
// no RAM, so an access that is bound to RAM faults there.
func (b *Bus) Attach(name string, d device.Device) (memory.Address, error) {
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
	access := device.Access{Offset: action.Address - base, Size: action.Type.Bytes(), Thread: thread, Cycle: cycle}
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
