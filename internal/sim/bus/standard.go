package bus

import (
	"errors"
	"fmt"
	"io"

	"github.com/weft/weft/sim/device"
)

var errNoRegister = errors.New("it has no register there")

// Console has one register, which sends the low byte of what is written to Out.
type Console struct {
	Out io.Writer
}

// Read fails.
func (Console) Read(device.Access) (uint64, error) { return 0, errors.New("a console cannot be read") }

// Write implements [device.Device].
func (c Console) Write(access device.Access, value uint64) error {
	if access.Offset != 0 {
		return errNoRegister
	}
	_, err := c.Out.Write([]byte{byte(value)})
	return err
}

// Timer has one register, which holds the cycle of the access that reads it.
type Timer struct{}

// Read implements [device.Device].
func (Timer) Read(access device.Access) (uint64, error) {
	if access.Offset != 0 {
		return 0, errNoRegister
	}
	return access.Cycle, nil
}

// Write fails.
func (Timer) Write(device.Access, uint64) error { return errors.New("a timer cannot be written") }

// The registers of a [FIFO], by offset.
const (
	fifoData  = 0
	fifoCount = 8
)

const fifoCapacity = 1 << 20

// FIFO is a queue of up to 2²⁰ words. At offset 0 a write adds one and a read takes the
// oldest. A read at offset 8 gives their number.
type FIFO struct {
	Words []uint64 // the oldest first
}

// Read implements [device.Device].
func (f *FIFO) Read(access device.Access) (uint64, error) {
	switch {
	case access.Offset == fifoCount:
		return uint64(len(f.Words)), nil
	case access.Offset != fifoData:
		return 0, errNoRegister
	case len(f.Words) == 0:
		return 0, errors.New("the FIFO is empty; read its count first")
	}
	oldest := f.Words[0]
	f.Words = f.Words[1:]
	return oldest, nil
}

// Write implements [device.Device].
func (f *FIFO) Write(access device.Access, value uint64) error {
	switch {
	case access.Offset != fifoData:
		return errors.New("only a FIFO's data can be written")
	case len(f.Words) >= fifoCapacity:
		return fmt.Errorf("the FIFO is full, with %d words", fifoCapacity)
	}
	f.Words = append(f.Words, value)
	return nil
}

// Registers is a row of registers of 8 bytes each, which start as zero and accept atomic accesses.
// A narrower access reaches the low bytes of one, and a write clears the others.
type Registers struct {
	Words [64]uint64
}

func (r *Registers) at(access device.Access) (*uint64, error) {
	const size = 8
	if access.Offset%size != 0 || access.Offset/size >= uint64(len(r.Words)) {
		return nil, errNoRegister
	}
	return &r.Words[access.Offset/size], nil
}

// Read implements [device.Device].
func (r *Registers) Read(access device.Access) (value uint64, err error) {
	err = r.Update(access, func(old uint64) (uint64, bool) {
		value = old
		return 0, false
	})
	return value, err
}

// Write implements [device.Device].
func (r *Registers) Write(access device.Access, value uint64) error {
	return r.Update(access, func(uint64) (uint64, bool) { return value, true })
}

// Update implements [device.Atomic].
func (r *Registers) Update(access device.Access, change func(uint64) (uint64, bool)) error {
	register, err := r.at(access)
	if err != nil {
		return err
	}
	if updated, writes := change(*register); writes {
		*register = updated
	}
	return nil
}
