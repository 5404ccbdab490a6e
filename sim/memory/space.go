// Package memory is the address space that the host core, libc and the
// simulators share.
//
// Addresses are flat 64-bit numbers. Each allocation owns a 4 GiB window of
// them, so the upper half of an address finds its allocation in one step, and an
// access that runs off an allocation cannot land in its neighbour.
package memory

import "encoding/binary"

// Address is a simulated address.
type Address = uint64

const windowBits = 32

// Space is a simulated address space. It is not safe for concurrent use.
type Space struct {
	// readable and writable hold, by window, the bytes that need no further check.
	// A nil entry sends an access down the slow path, which knows why.
	readable [][]byte
	writable [][]byte
	objects  []object
	allocator
	checkpoint *checkpoint
	backing    Backing // nil unless the space is delegated
}

// Readable returns the bytes from address to the end of its allocation, if they
// can be read directly. It is the fast path of [Space.Load]: a caller that gets
// too few bytes must call Load.
func (s *Space) Readable(address Address) []byte {
	return direct(s.readable, address)
}

// Bytes returns the bytes from address to the end of its allocation, or nil if
// there are none. The caller must not change them.
func (s *Space) Bytes(address Address) []byte {
	found, offset := s.objectAt(address), uint64(uint32(address))
	if found == nil || offset >= uint64(len(found.bytes)) {
		return nil
	}
	return found.bytes[offset:]
}

// Writable is the fast path of [Space.Store], as Readable is of Load.
func (s *Space) Writable(address Address) []byte {
	return direct(s.writable, address)
}

// ReadableWindow is Readable for an inner loop: it returns the whole allocation
// and address's offset from its start, which the caller must check.
func (s *Space) ReadableWindow(address Address) (bytes []byte, offset uint64) {
	return split(s.readable, address)
}

// WritableWindow is to Writable as ReadableWindow is to Readable.
func (s *Space) WritableWindow(address Address) (bytes []byte, offset uint64) {
	return split(s.writable, address)
}

func split(windows [][]byte, address Address) (bytes []byte, offset uint64) {
	if window := address >> windowBits; window < uint64(len(windows)) {
		bytes = windows[window]
	}
	return bytes, uint64(uint32(address))
}

func direct(windows [][]byte, address Address) []byte {
	bytes, offset := split(windows, address)
	if offset >= uint64(len(bytes)) {
		return nil
	}
	return bytes[offset:]
}

// Remaining returns how many bytes there are from address to the end of its allocation.
func (s *Space) Remaining(address Address) uint64 {
	found := s.objectAt(address)
	if found == nil || !found.live {
		return 0
	}
	return found.Size - min(uint64(uint32(address)), found.Size)
}

// Check returns the [*Fault] that an access would meet, or nil.
func (s *Space) Check(address Address, size uint64, write bool) error {
	if size > s.Remaining(address) || size > 0 && write && s.objectAt(address).readOnly {
		return s.fault(address, size, write)
	}
	return nil
}

// Load reads a little-endian integer of 1 to 8 bytes. Its error is a [*Fault].
func (s *Space) Load(address Address, size int) (uint64, error) {
	if bytes := s.Readable(address); len(bytes) >= 8 {
		return binary.LittleEndian.Uint64(bytes) & (^uint64(0) >> (64 - 8*size)), nil
	}
	var word [8]byte
	err := s.Read(address, word[:size])
	return binary.LittleEndian.Uint64(word[:]), err
}

// Store writes the low size bytes of value. Its error is a [*Fault].
func (s *Space) Store(address Address, size int, value uint64) error {
	if s.backing != nil {
		return s.writeBacking(address, binary.LittleEndian.AppendUint64(nil, value)[:size])
	}
	bytes, err := s.bytesToWrite(address, uint64(size))
	switch len(bytes) {
	case 8:
		binary.LittleEndian.PutUint64(bytes, value)
	case 4:
		binary.LittleEndian.PutUint32(bytes, uint32(value))
	default:
		for i := range bytes {
			bytes[i] = byte(value >> (8 * i))
		}
	}
	return err
}

// Read fills into from address. Its error is a [*Fault].
func (s *Space) Read(address Address, into []byte) error {
	if s.backing != nil {
		return s.readBacking(address, into)
	}
	bytes, err := s.bytesToRead(address, uint64(len(into)))
	copy(into, bytes)
	return err
}

// Write copies data to address. Its error is a [*Fault].
func (s *Space) Write(address Address, data []byte) error {
	if s.backing != nil {
		return s.writeBacking(address, data)
	}
	bytes, err := s.bytesToWrite(address, uint64(len(data)))
	copy(bytes, data)
	return err
}

// Move copies size bytes between ranges that may overlap.
func (s *Space) Move(to, from Address, size uint64) error {
	if s.backing != nil {
		return s.moveBacking(to, from, size)
	}
	source, err := s.bytesToRead(from, size)
	if err != nil {
		return err
	}
	return s.Write(to, source)
}

// Fill sets size bytes to value.
func (s *Space) Fill(to Address, value byte, size uint64) error {
	if s.backing != nil {
		return s.fillBacking(to, value, size)
	}
	bytes, err := s.bytesToWrite(to, size)
	if value == 0 {
		clear(bytes)
		return err
	}
	for i := range bytes {
		bytes[i] = value
	}
	return err
}

func (s *Space) bytesToRead(address Address, size uint64) ([]byte, error) {
	if bytes := s.Bytes(address); uint64(len(bytes)) >= size {
		return bytes[:size], nil
	}
	return nil, s.fault(address, size, false)
}

func (s *Space) bytesToWrite(address Address, size uint64) ([]byte, error) {
	if bytes := s.Writable(address); uint64(len(bytes)) >= size {
		return bytes[:size], nil
	}
	if s.checkpoint != nil {
		s.saveBeforeWrite(address)
	}
	found, offset := s.objectAt(address), uint64(uint32(address))
	if found != nil && !found.readOnly && size <= uint64(len(found.bytes)) && offset <= uint64(len(found.bytes))-size {
		return found.bytes[offset : offset+size], nil
	}
	return nil, s.fault(address, size, true)
}
