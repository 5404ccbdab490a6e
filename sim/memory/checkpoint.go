package memory

import "slices"

// checkpoint remembers enough to undo a trial. Allocations are saved on their
// first write, which the emptied writable table sends down the slow path.
type checkpoint struct {
	unsaved [][]byte // the writable table, less the windows saved so far
	saved   []savedObject
	objects []object // as they were
}

type savedObject struct {
	bytes, original []byte
}

// Trial runs work and then undoes its writes, allocations and frees.
// Trials do not nest.
func (s *Space) Trial(work func()) {
	undo := s.Checkpoint()
	work()
	undo()
}

// Checkpoint begins a trial that lasts until undo is called.
func (s *Space) Checkpoint() (undo func()) {
	before := *s
	s.readable = slices.Clone(s.readable)
	s.writable = make([][]byte, len(s.writable))
	s.objects = slices.Clone(s.objects)
	for kind := range s.freed {
		s.freed[kind].windows = slices.Clone(s.freed[kind].windows)
	}
	s.buffers = bufferPool{}
	s.checkpoint = &checkpoint{unsaved: slices.Clone(before.writable), objects: before.objects}
	return func() {
		for _, saved := range s.checkpoint.saved {
			copy(saved.bytes, saved.original)
		}
		*s = before
	}
}

// Written returns the first addresses of the allocations that are older than the
// running trial and have been written in it.
func (s *Space) Written() []Address {
	var bases []Address
	for window := range uint32(len(s.writable)) {
		if s.writable[window] != nil && s.checkpoint.mustRestore(window) {
			bases = append(bases, Address(window)<<windowBits)
		}
	}
	return bases
}

// mustRestore reports whether window was in use when the trial, if any, began.
func (c *checkpoint) mustRestore(window uint32) bool {
	return c != nil && int(window) < len(c.objects) && c.objects[window].live
}

// saveBeforeWrite makes address's allocation writable again, if the trial has stopped that.
func (s *Space) saveBeforeWrite(address Address) {
	window := address >> windowBits
	if window >= uint64(len(s.checkpoint.unsaved)) {
		return
	}
	bytes := s.checkpoint.unsaved[window]
	if bytes == nil || s.writable[window] != nil || !s.objects[window].live {
		return
	}
	s.checkpoint.unsaved[window] = nil
	s.checkpoint.saved = append(s.checkpoint.saved, savedObject{bytes, slices.Clone(bytes)})
	s.writable[window] = bytes
}
