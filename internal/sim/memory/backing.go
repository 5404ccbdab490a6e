package memory

import "bytes"

// Backing holds the bytes of a space that keeps none itself. Each range that it is given lies
// in one allocation, and is not empty.
type Backing interface {
	// Map starts an allocation, whose bytes are zero, and Unmap ends it. Neither hears of an empty one.
	Map(base Address, size uint64)
	Unmap(base Address)
	Read(address Address, into []byte) error
	Write(address Address, data []byte) error
}

// fillChunk is the most bytes that a fill gives its backing at once.
const fillChunk = 1 << 16

// Delegate leaves all bytes to backing. It must come before the first allocation. The fast
// paths and [Space.Bytes] then find nothing, and there can be no trial.
func (s *Space) Delegate(backing Backing) { s.backing = backing }

// IsDelegated reports whether Delegate has been called.
func (s *Space) IsDelegated() bool { return s.backing != nil }

func (s *Space) readBacking(address Address, into []byte) error {
	if err := s.Check(address, uint64(len(into)), false); err != nil || len(into) == 0 {
		return err
	}
	// The copy lets the words that Load passes to Read stay on the stack.
	fetched := make([]byte, len(into))
	err := s.backing.Read(address, fetched)
	copy(into, fetched)
	return err
}

func (s *Space) writeBacking(address Address, data []byte) error {
	if err := s.Check(address, uint64(len(data)), true); err != nil || len(data) == 0 {
		return err
	}
	// As in readBacking, for the words that callers pass to Write.
	sent := make([]byte, len(data))
	copy(sent, data)
	return s.backing.Write(address, sent)
}

func (s *Space) moveBacking(to, from Address, size uint64) error {
	if err := s.Check(from, size, false); err != nil || size == 0 {
		return err
	}
	data := make([]byte, size)
	if err := s.backing.Read(from, data); err != nil {
		return err
	}
	return s.writeBacking(to, data)
}

func (s *Space) fillBacking(to Address, value byte, size uint64) error {
	err := s.Check(to, size, true)
	chunk := bytes.Repeat([]byte{value}, int(min(size, fillChunk)))
	for done := uint64(0); done < size && err == nil; done += fillChunk {
		err = s.backing.Write(to+done, chunk[:min(size-done, fillChunk)])
	}
	return err
}
