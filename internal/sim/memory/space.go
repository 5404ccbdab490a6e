// Package memory is the address space that the host core, libc and the
// simulators share.
//
// Addresses are flat 64-bit numbers. Each allocation lies in a 4 GiB window of
// its own, so the upper half of an address finds its allocation in one step, and an
// access that runs off an allocation cannot land in its neighbour. The lower halves
// are packed as a real program's addresses are.
package memory

import (
	"encoding/binary"
	"unsafe"
)

// Address is a simulated address.
type Address = uint64

// Space is a simulated address space. It is not safe for concurrent use.
type Space struct {
	windows []Window
	origins origins
	buffers *bufferPool
	allocator
	checkpoint *checkpoint
	backing    Backing // nil unless the space is delegated
}

// Readable returns the bytes from address to the end of its allocation, if they
// can be read directly. It is the fast path of [Space.Load]: a caller that gets
// too few bytes must call Load.
func (s *Space) Readable(address Address) []byte {
	if number := address >> windowBits; number < uint64(len(s.windows)) {
		w := &s.windows[number]
		return from(unsafe.Slice(w.Data, w.Readable), w.offsetOf(address))
	}
	return nil
}

// Writable is the fast path of [Space.Store], as Readable is of Load.
func (s *Space) Writable(address Address) []byte {
	if number := address >> windowBits; number < uint64(len(s.windows)) {
		w := &s.windows[number]
		return from(unsafe.Slice(w.Data, w.Writable), w.offsetOf(address))
	}
	return nil
}

// Bytes returns the bytes from address to the end of its allocation, or nil if
// there are none. The caller must not change them.
func (s *Space) Bytes(address Address) []byte {
	w := s.windowOf(address)
	if w == nil {
		return nil
	}
	return from(w.bytes(), w.offsetOf(address))
}

func from(bytes []byte, offset uint64) []byte {
	if offset >= uint64(len(bytes)) {
		return nil
	}
	return bytes[offset:]
}

// ToRead is Readable for an inner loop. It returns nil unless size bytes can be read directly, and
// the caller may use no more than those.
func (s *Space) ToRead(address Address, size uint64) unsafe.Pointer {
	if number := address >> windowBits; number < uint64(len(s.windows)) {
		w := &s.windows[number]
		if offset := uint64(uint32(address) - w.Start); offset+size <= uint64(w.Readable) {
			return unsafe.Add(unsafe.Pointer(w.Data), offset)
		}
	}
	return nil
}

// ToWrite is to Writable as ToRead is to Readable.
func (s *Space) ToWrite(address Address, size uint64) unsafe.Pointer {
	if number := address >> windowBits; number < uint64(len(s.windows)) {
		w := &s.windows[number]
		if offset := uint64(uint32(address) - w.Start); offset+size <= uint64(w.Writable) {
			return unsafe.Add(unsafe.Pointer(w.Data), offset)
		}
	}
	return nil
}

// Remaining returns how many bytes there are from address to the end of its allocation.
func (s *Space) Remaining(address Address) uint64 {
	w := s.windowOf(address)
	if w == nil || !w.live {
		return 0
	}
	return uint64(w.size) - min(w.offsetOf(address), uint64(w.size))
}

// Check returns the [*Fault] that an access would meet, or nil.
func (s *Space) Check(address Address, size uint64, write bool) error {
	if size > s.Remaining(address) || size > 0 && write && s.windowOf(address).readOnly {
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
	if err := s.Check(address, size, true); err != nil {
		return nil, err
	}
	w := s.windowOf(address)
	if s.checkpoint.predates(address) {
		s.saveBeforeWrite(address, w)
	}
	return w.bytes()[w.offsetOf(address):][:size], nil
}
