package memory

import "slices"

// checkpoint remembers enough to undo a trial. No older allocation is writable when the trial
// begins, so the first write to each takes the slow path, which saves it.
type checkpoint struct {
	windowCount int
	saved       map[uint32]savedWindow // of the older windows that have changed
}

type savedWindow struct {
	Window
	content []byte // nil until the allocation is written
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
	before := s.allocator
	s.allocator = before.clone()
	s.checkpoint = &checkpoint{windowCount: len(s.windows), saved: map[uint32]savedWindow{}}
	for i := range s.windows {
		s.windows[i].Writable = 0
	}
	return func() {
		s.restoreWindows()
		s.allocator, s.checkpoint = before, nil
	}
}

func (s *Space) restoreWindows() {
	clear(s.windows[s.checkpoint.windowCount:])
	s.windows = s.windows[:s.checkpoint.windowCount]
	for number, saved := range s.checkpoint.saved {
		s.windows[number] = saved.Window
		copy(saved.bytes(), saved.content)
	}
	for i := range s.windows {
		if w := &s.windows[i]; !w.readOnly {
			w.Writable = w.Readable
		}
	}
}

// Written returns the first addresses of the allocations that are older than the
// running trial and have been written in it.
func (s *Space) Written() []Address {
	var bases []Address
	for number, saved := range s.checkpoint.saved {
		if w := &s.windows[number]; saved.content != nil && w.Data == saved.Data {
			bases = append(bases, w.base(Address(number)<<windowBits))
		}
	}
	slices.Sort(bases)
	return bases
}

// predates reports whether the window of address is older than the trial, if there is one.
func (c *checkpoint) predates(address Address) bool {
	return c != nil && address>>windowBits < uint64(c.windowCount)
}

// mustRestore reports whether the saved window of address was in use when the trial, if any, began.
func (c *checkpoint) mustRestore(address Address) bool {
	return c.predates(address) && c.saved[uint32(address>>windowBits)].live
}

// saveWindow comes before any change to the window of address.
func (s *Space) saveWindow(address Address) {
	if !s.checkpoint.predates(address) {
		return
	}
	number := uint32(address >> windowBits)
	if _, saved := s.checkpoint.saved[number]; !saved {
		s.checkpoint.saved[number] = savedWindow{Window: s.windows[number]}
	}
}

// saveBeforeWrite makes an allocation writable again, after a trial has stopped that.
func (s *Space) saveBeforeWrite(address Address, w *Window) {
	s.saveWindow(address)
	saved := s.checkpoint.saved[uint32(address>>windowBits)]
	saved.content = slices.Clone(w.bytes())
	s.checkpoint.saved[uint32(address>>windowBits)] = saved
	w.Writable = w.Readable
}
