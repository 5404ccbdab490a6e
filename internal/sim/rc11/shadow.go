package rc11

import (
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

const (
	wordSize   = 8
	pageWords  = 128
	pageSize   = wordSize * pageWords
	windowSize = 1 << 32 // of addresses, for each allocation
	maxSpare   = 256
	// maxDiary is how many accesses a diary holds at most.
	maxDiary = 256
)

// record is an access that a later one may yet race with. It is vacant if its stamp has no bytes.
type record struct {
	stamp stamp
	site  *sim.Site
}

// shadow is what is known about memory, by allocation and then by page.
type shadow struct {
	space *memory.Space
	// The windows, by number. sparse has those of the threads' arenas, whose numbers lie far apart.
	dense  []*window
	sparse map[uint64]*window
	// spare holds the windows of small freed allocations. Addresses are not reused for a long
	// time, but these structs can be at once, while the processor still has them in its cache.
	spare []*window
}

// window is what is known about one allocation.
//
// Nothing can race while only one thread has used it, so at first its accesses are only written
// in a diary. Most locals are freed before another thread comes or the diary is full.
type window struct {
	owner      *thread        // nil once the diary is closed
	origin     memory.Address // of the word in which the allocation starts, and so of its first page
	pages      []page
	diary      []entry
	diaryLimit int
	firstPage  [1]page // spares a small allocation a miss of the cache
}

type entry struct {
	address memory.Address
	record
}

// page grows with use in both directions, so that small allocations and private data are cheap.
type page struct {
	records []record  // depth of them for each word up to the last one used
	depth   uint64    // what the busiest word has needed
	objects []*object // the first of each word, up to the last word that has any
}

func lengthened[T any](list []T, length uint64) []T {
	if length <= uint64(len(list)) {
		return list
	}
	return append(list, make([]T, length-uint64(len(list)))...)
}

// knownWindow is a shortcut for window. It returns nil if there is none.
func (s *shadow) knownWindow(address memory.Address) *window {
	if number := address / windowSize; number < uint64(len(s.dense)) {
		return s.dense[number]
	}
	return nil
}

func (s *shadow) find(address memory.Address) *window {
	if w := s.knownWindow(address); w != nil || len(s.sparse) == 0 {
		return w
	}
	return s.sparse[address/windowSize]
}

// window returns the window of a live allocation. A new one belongs to owner, which may be nil.
func (s *shadow) window(address memory.Address, owner *thread) *window {
	w := s.find(address)
	if w != nil {
		return w
	}
	allocation, base, _ := s.space.Find(address)
	w = s.newWindow()
	w.owner, w.origin, w.diaryLimit = owner, base-base%wordSize, maxDiary
	if allocation.Kind != memory.Stack { // there may be millions, so none takes much more than its records would
		w.diaryLimit = int(min(allocation.Size/2+wordSize, maxDiary))
	}
	if number := address / windowSize; number < uint64(len(s.space.Windows())) {
		s.dense = lengthened(s.dense, number+1)
		s.dense[number] = w
	} else {
		s.sparse[number] = w
	}
	return w
}

func (s *shadow) newWindow() *window {
	last := len(s.spare) - 1
	if last < 0 {
		w := new(window)
		w.pages = w.firstPage[:]
		return w
	}
	w := s.spare[last]
	s.spare = s.spare[:last]
	return w
}

// word returns the page of an address, and the index of its word there.
func (w *window) word(address memory.Address) (p *page, index uint64) {
	offset := address - w.origin
	if offset/pageSize >= uint64(len(w.pages)) {
		w.pages = append(w.pages, make([]page, offset/pageSize+1-uint64(len(w.pages)))...)
	}
	return &w.pages[offset/pageSize], offset / wordSize % pageWords
}

// word returns a word's records, of which there are none if it has not been used.
func (p *page) word(index uint64) []record {
	end := (index + 1) * p.depth
	if end > uint64(len(p.records)) {
		return nil
	}
	return p.records[end-p.depth : end]
}

// vacancy returns a new record for a word that has no vacant one.
func (p *page) vacancy(index uint64) *record {
	if p.word(index) == nil {
		p.depth = max(p.depth, 1)
		p.records = lengthened(p.records, (index+1)*p.depth)
		return &p.word(index)[0]
	}
	shallow := *p
	words := uint64(len(p.records)) / p.depth
	p.depth += (p.depth + 1) / 2
	p.records = make([]record, words*p.depth)
	for i := range words {
		copy(p.word(i), shallow.word(i))
	}
	return &p.word(index)[shallow.depth]
}

func (s *shadow) object(user *thread, address memory.Address, size uint64) *object {
	w := s.knownWindow(address)
	if w == nil {
		w = s.window(address, user)
	}
	p, index := w.word(address)
	p.objects = lengthened(p.objects, index+1)
	for o := p.objects[index]; o != nil; o = o.next {
		if o.address == address && o.size == size {
			return o
		}
	}
	p.objects[index] = &object{address: address, size: size, window: w, next: p.objects[index]}
	return p.objects[index]
}

// forget drops what is known about the allocation of an address.
func (s *shadow) forget(address memory.Address) {
	w := s.find(address)
	if w == nil {
		return
	}
	for i := range w.pages {
		for _, first := range w.pages[i].objects {
			for o := first; o != nil; o = o.next {
				o.versions = nil
			}
		}
	}
	if s.knownWindow(address) == w {
		s.dense[address/windowSize] = nil
	} else {
		delete(s.sparse, address/windowSize)
	}
	if first := &w.pages[0]; len(w.pages) == 1 && len(s.spare) < maxSpare {
		clear(first.objects)
		w.diary, first.records, first.objects, first.depth = w.diary[:0], first.records[:0], first.objects[:0], min(first.depth, 2)
		s.spare = append(s.spare, w)
	}
}

// overwrite ends the modification orders of the objects in some bytes, but for that of kept.
func (s *shadow) overwrite(address memory.Address, size uint64, kept *object) {
	for end := address + size; address < end; address += wordSize - address%wordSize {
		p, index := s.window(address, nil).word(address)
		p.endObjects(index, byteSet(address, end-address), kept)
	}
}

func (p *page) endObjects(index uint64, bytes stamp, kept *object) {
	if index >= uint64(len(p.objects)) {
		return
	}
	for o := p.objects[index]; o != nil; o = o.next {
		if o != kept && byteSet(o.address, o.size)&bytes != 0 {
			o.versions = o.versions[:0]
		}
	}
}
