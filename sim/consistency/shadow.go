package consistency

import (
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

const (
	wordSize   = 8
	pageWords  = 128
	pageSize   = wordSize * pageWords
	windowSize = 1 << 32 // of addresses, for each allocation
	recentBits = 10
	maxSpare   = 256
)

// record is an access that a later one may yet race with. It is vacant if its stamp has no bytes.
type record struct {
	stamp stamp
	site  *sim.Site
}

// shadow is what is known about memory, by allocation and then by page.
type shadow struct {
	space *memory.Space
	// windows is a map because each thread allocates from a distant range of them.
	windows map[uint64]*window
	recent  [1 << recentBits]*window // by hash; entries may be nil
	// spare holds the windows of small freed allocations. An address is not used again for a
	// long time, but its window can be, while the processor still has it in a cache.
	spare []*window
}

type window struct {
	number uint64
	origin memory.Address // of the word in which the allocation starts, and so of its first page
	pages  []page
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

func recentIndex(number uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return number * goldenRatio >> (64 - recentBits)
}

// recentWord is a shortcut for word. Its page is nil if there is none.
func (s *shadow) recentWord(address memory.Address) (p *page, index uint64) {
	w := s.recent[recentIndex(address/windowSize)]
	if w == nil || (address-w.origin)/pageSize >= uint64(len(w.pages)) {
		return nil, 0
	}
	return w.word(address)
}

// word returns the page of an address in a live allocation, and the index of its word there.
func (s *shadow) word(address memory.Address) (p *page, index uint64) {
	number := address / windowSize
	w := s.windows[number]
	if w == nil {
		_, base, _ := s.space.Find(address)
		w = s.newWindow(number)
		s.windows[number], w.origin = w, base-base%wordSize
	}
	s.recent[recentIndex(number)] = w
	w.pages = lengthened(w.pages, (address-w.origin)/pageSize+1)
	return w.word(address)
}

func (w *window) word(address memory.Address) (p *page, index uint64) {
	offset := address - w.origin
	return &w.pages[offset/pageSize], offset / wordSize % pageWords
}

func (s *shadow) newWindow(number uint64) *window {
	last := len(s.spare) - 1
	if last < 0 {
		return &window{number: number}
	}
	w := s.spare[last]
	s.spare, w.number = s.spare[:last], number
	return w
}

// recycle drops the window of an allocation that has ended, and makes it spare if it is small.
func (s *shadow) recycle(w *window) {
	delete(s.windows, w.number)
	s.recent[recentIndex(w.number)] = nil
	if len(w.pages) == 1 && len(w.pages[0].objects) == 0 && len(s.spare) < maxSpare {
		w.pages[0].records = w.pages[0].records[:0]
		s.spare = append(s.spare, w)
	}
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

func (s *shadow) object(address memory.Address, size uint64) *object {
	p, index := s.recentWord(address)
	if p == nil {
		p, index = s.word(address)
	}
	p.objects = lengthened(p.objects, index+1)
	for o := p.objects[index]; o != nil; o = o.next {
		if o.address == address && o.size == size {
			return o
		}
	}
	p.objects[index] = &object{address: address, size: size, next: p.objects[index]}
	return p.objects[index]
}

// forget drops what is known about the allocation of an address.
func (s *shadow) forget(address memory.Address) {
	w := s.windows[address/windowSize]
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
	s.recycle(w)
}

// overwrite ends the modification orders of the objects in some bytes, but for that of kept.
func (s *shadow) overwrite(address memory.Address, size uint64, kept *object) {
	for end := address + size; address < end; address += wordSize - address%wordSize {
		p, index := s.word(address)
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
