package process

import (
	"github.com/weft/weft/internal/sim/bus"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim/device"
)

// The globals of the standard devices through which threads can communicate.
const (
	FIFOName      = "weft_fifo"
	RegistersName = "weft_registers"
)

// external returns the address of a global that the program only declares: a device,
// or one of the C library's.
func (p *Process) external(name string) (memory.Address, bool, error) {
	d := p.options.Devices[name]
	if d == nil {
		d = p.standardDevice(name)
	}
	if d == nil {
		return p.library.Global(name)
	}
	address, err := p.Bus.Attach(name, d)
	return address, true, err
}

// standardDevice returns one of those that weft.h declares, or nil.
func (p *Process) standardDevice(name string) device.Device {
	switch name {
	case "weft_console":
		return bus.Console{Out: p.library.Stdout()}
	case "weft_timer":
		return bus.Timer{}
	case FIFOName:
		return &bus.FIFO{}
	case RegistersName:
		return &bus.Registers{}
	default:
		return nil
	}
}
