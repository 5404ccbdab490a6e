// Package bus finds the device at an address, and holds the devices that weft supplies.
package bus

import (
	"errors"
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

// Perform makes an access that is bound to MMIO.
func (b *Bus) Perform(thread sim.ThreadID, cycle uint64, action *sim.Action) (outcome sim.Outcome, err error) {
	target, base, live := b.space.Find(action.Address)
	d := b.devices[base]
	switch {
	case !live:
		return outcome, fmt.Errorf("an MMIO %s at %#x, where there is no device", action.Kind, action.Address)
	case target.Kind == memory.Undefined:
		return outcome, ir.Unsupported(fmt.Errorf("an MMIO %s of %q, but no device has that name", action.Kind, target.Name))
	case d == nil:
		return outcome, fmt.Errorf("an MMIO %s leaves its binding: %s is RAM", action.Kind, target)
	}
	access := device.Access{Offset: action.Address - base, Size: action.Type.Bytes(), Thread: thread, Cycle: cycle}
	contract, _ := ir.AccessOf(action.Contract)
	access.Ordering = contract.Ordering
	if outcome, err = serve(d, access, action); err != nil {
		return outcome, fmt.Errorf("%d-byte %s at offset %d of device %q: %w", access.Size, action.Kind, access.Offset, target.Name, err)
	}
	outcome.Value &= action.Type.Mask()
	return outcome, nil
}

func serve(d device.Device, access device.Access, action *sim.Action) (outcome sim.Outcome, err error) {
	mask := action.Type.Mask()
	atomic, acceptsAtomics := d.(device.Atomic)
	switch {
	case access.Ordering != 0 && !acceptsAtomics:
		err = errors.New("the device accepts no atomic access; use a volatile one that is not atomic")
	case action.Kind == ir.Load:
		outcome.Value, err = d.Read(access)
	case action.Kind == ir.Store:
		err = d.Write(access, action.Operand&mask)
	default:
		err = atomic.Update(access, func(old uint64) (uint64, bool) {
			outcome.Value = old & mask
			if update, ok := action.Contract.(ir.RMW); ok {
				return update.Kind.Apply(action.Type, outcome.Value, action.Operand) & mask, true
			}
			outcome.Success = outcome.Value == action.Expected&mask
			return action.Operand & mask, outcome.Success
		})
	}
	return outcome, err
}
