package explorer

import (
	"math/bits"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

// maxWords bounds the words that the threads of one execution may touch.
const maxWords = 1 << 21

// wordKey names a word of one allocation. A key from lifeOf names instead the life
// cell, which all allocations in one window share.
type wordKey struct {
	number     uint64
	generation uint32
}

func lifeOf(b *block) wordKey { return wordKey{number: b.base >> windowBits, generation: ^uint32(0)} }

// word is what the recorder knows of a cell.
type word struct {
	key   wordKey
	cell  cellID // -1 until a segment needs it
	block *block

	execution uint64 // in which pristine and handle were set
	pristine  contents
	handle    bool // it holds a thread's handle

	segment       uint64 // in which the rest were set
	read, written byteMask
	lastEntry     int
	unsettled     bool
}

func (w *word) isLife() bool { return w.key == lifeOf(w.block) }

// entry is an access of the segment that is running.
type entry struct {
	access
	word  *word
	block *block
}

// continuesWith reports whether an access takes the next bytes of the word, as in a loop.
func (e *entry) continuesWith(a *access) bool {
	return e.site == a.site && e.write == a.write && !a.life && a.address == e.address+uint64(bits.OnesCount8(uint8(e.bytes)))
}

// overwritten is a word with what it held before a write.
type overwritten struct {
	word *word
	old  contents
}

// recorder follows the memory of the execution that the runner plays, and makes segments.
type recorder struct {
	cache  *cache
	space  *memory.Space
	blocks map[uint64]*block // by window
	recent *block
	words  map[wordKey]*word

	execution uint64
	touched   int // words in this execution
	// alone is true in the program's first segment. That is the same in every execution,
	// so what it leaves counts as pristine, and none of it is recorded.
	alone bool

	segment   uint64
	recording bool
	entries   []entry
	unsettled []overwritten
	flags     segmentFlags
}

type segmentFlags struct{ identifies, opaque, samples, beyondHandles bool }

func (r *recorder) reset(alone bool) {
	clear(r.blocks)
	if len(r.words) > r.touched+maxWords/16 {
		clear(r.words)
	}
	r.execution, r.recent, r.touched, r.alone = r.execution+1, nil, 0, alone
}

func (r *recorder) begin(recording bool) {
	r.segment, r.recording, r.flags = r.segment+1, recording, segmentFlags{}
	r.entries, r.unsettled = r.entries[:0], r.unsettled[:0]
}

// blockAt returns the latest allocation in whose window an address lies, or nil.
func (r *recorder) blockAt(address memory.Address) *block {
	window := address >> windowBits
	if r.recent != nil && r.recent.base>>windowBits == window {
		return r.recent
	}
	b := r.blocks[window]
	if b == nil {
		allocation, base, live := r.space.Find(address)
		if !live {
			return nil
		}
		b = &block{Allocation: allocation, base: base, live: true, static: true}
		r.blocks[window] = b
	}
	r.recent = b
	return b
}

func (r *recorder) contentsOf(w *word) contents {
	if w.isLife() {
		return w.block.signature()
	}
	return w.block.contentsOf(r.space, w.key.number)
}

func (r *recorder) word(b *block, key wordKey) *word {
	w := r.words[key]
	if w == nil {
		w = &word{key: key, cell: -1}
		r.words[key] = w
	}
	w.block = b
	if w.execution != r.execution {
		w.execution, w.pristine, w.handle = r.execution, r.contentsOf(w), false
		r.touched++
	}
	if w.segment != r.segment {
		w.segment, w.read, w.written, w.lastEntry, w.unsettled = r.segment, 0, 0, -1, false
	}
	return w
}

// allocate notes a new block.
func (r *recorder) allocate(base memory.Address, a memory.Allocation) *block {
	b := &block{Allocation: a, base: base, bornIn: r.segment}
	if earlier := r.blocks[base>>windowBits]; earlier != nil {
		b.generation = earlier.generation + 1
	}
	r.blocks[base>>windowBits], r.recent = b, b
	r.changeLife(b, &sim.Site{Actor: "allocation", Pos: a.Pos})
	b.live = true
	return b
}

// changeLife comes before a block is allocated or freed.
func (r *recorder) changeLife(b *block, site *sim.Site) {
	if !r.alone {
		w := r.word(b, lifeOf(b))
		r.note(w, access{site: site, address: b.base, size: b.Size, bytes: wholeWord, write: true, life: true})
	}
}

// enter returns the block of some bytes, or nil if the access is bound to fail.
func (r *recorder) enter(address memory.Address, size uint64, how manner, site *sim.Site) *block {
	b := r.blockAt(address)
	if b == nil {
		return nil
	}
	if !r.alone && r.recording && (!b.static || b.Kind == memory.Heap) && b.bornIn != r.segment {
		// The use of a block that is gone is a failure, which says more than a race would.
		r.note(r.word(b, lifeOf(b)), access{
			site: site, address: address, size: size, bytes: wholeWord, life: true, harmless: !b.live, onBehalf: how,
		})
	}
	if !b.holds(address, size) {
		return nil
	}
	return b
}

// touch comes before a plain access, and returns a hash of what it reads.
func (r *recorder) touch(b *block, a access) (read uint64) {
	if !r.alone {
		for number, bytes := range wordsOf(a.address, a.size) {
			read = mix(read, r.touchWord(r.word(b, wordKey{number, b.generation}), a, bytes))
			if r.touched > maxWords {
				break
			}
		}
	}
	if a.write {
		b.define(a.address, a.size, true)
	}
	return read
}

func (r *recorder) touchWord(w *word, a access, bytes byteMask) (read uint64) {
	a.bytes, a.address = bytes, w.key.number*wordBytes+uint64(bits.TrailingZeros8(uint8(bytes)))
	if a.write {
		w.handle = a.early
	}
	r.flags.beyondHandles = r.flags.beyondHandles || !w.handle
	r.note(w, a)
	if !a.write {
		return r.contentsOf(w).within(bytes).value
	}
	if !w.unsettled {
		w.unsettled, r.unsettled = true, append(r.unsettled, overwritten{w, r.contentsOf(w)})
	}
	return 0
}

// note adds an access to the segment, unless the earlier ones cover it.
func (r *recorder) note(w *word, a access) {
	if a.life && a.write {
		a.frees = w.block.live
	}
	if a.write {
		a.bytes &^= w.written
		w.written |= a.bytes
	} else {
		a.bytes &^= w.read | w.written
		w.read, a.checked = w.read|a.bytes, a.bytes
	}
	if a.bytes == 0 || !r.recording {
		return
	}
	a.pristine, a.contents = w.pristine, r.contentsOf(w).within(a.checked)
	if w.lastEntry >= 0 {
		if last := &r.entries[w.lastEntry]; last.continuesWith(&a) {
			last.contents = last.with(a.checked, a.contents)
			last.bytes, last.checked = last.bytes|a.bytes, last.checked|a.checked
			return
		}
	}
	w.lastEntry, r.entries = len(r.entries), append(r.entries, entry{a, w, w.block})
}

// settle calls changed for each block that plain writes have changed since the last call.
func (r *recorder) settle(changed func(*block)) {
	for _, o := range r.unsettled {
		if o.word.unsettled = false; !o.word.block.live || r.contentsOf(o.word) != o.old {
			changed(o.word.block)
		}
	}
	r.unsettled = r.unsettled[:0]
}

// storeAtomic keeps the newest write in memory, where plain accesses look for it.
func (r *recorder) storeAtomic(o *Operation, value datum) {
	b := r.blockAt(o.Address)
	for number := range wordsOf(o.Address, o.size()) {
		if !r.alone {
			r.word(b, wordKey{number, b.generation})
		}
	}
	// The address was checked before the step, and freeing it since is a race.
	_ = r.space.Store(o.Address, o.Type.Bytes(), value.low)
	if o.Wide {
		_ = r.space.Store(o.Address+wordBytes, wordBytes, value.high)
	}
	b.define(o.Address, o.size(), true)
}

func (r *recorder) describeAtomic(o *Operation) (words []access) {
	b := r.blockAt(o.Address)
	for number, bytes := range wordsOf(o.Address, o.size()) {
		w := r.word(b, wordKey{number, b.generation})
		words = append(words, access{pristine: w.pristine, site: o.Site, address: o.Address, size: o.size(), cell: r.cellOf(w), bytes: bytes})
	}
	return words
}

func (r *recorder) cellOf(w *word) cellID {
	if w.cell < 0 {
		w.cell = r.cache.cellOf(w.key)
	}
	return w.cell
}

// finish makes the segment, less the blocks that have come and gone within it.
func (r *recorder) finish(next *step) *segment {
	s := &segment{next: next, identifies: r.flags.identifies, opaque: r.flags.opaque, samples: r.flags.samples, onlyHandles: !r.flags.beyondHandles}
	for i := range r.entries {
		e := &r.entries[i]
		if e.block.bornIn == r.segment && !e.block.live && !e.life {
			continue
		}
		if e.write {
			e.contents = r.contentsOf(e.word).within(e.bytes)
		}
		if e.life && e.write && e.block.bornIn == r.segment && e.contents == (contents{}) {
			continue
		}
		e.cell = r.cellOf(e.word)
		s.accesses, s.cells = append(s.accesses, e.access), max(s.cells, e.cell+1)
	}
	for i := range next.words {
		s.cells = max(s.cells, next.words[i].cell+1)
	}
	return s
}
