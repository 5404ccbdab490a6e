package wheel

import (
	"encoding/binary"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// Datum is a place that holds a word, and the register in which recorded code keeps it.
type Datum struct {
	Word     *uint64
	Register *code.Register
}

// Snapshot is the engine between two cycles, split into control and data. Two
// engines with one key fire the same slots in the same cycles for as long as
// their predicates and bank grants agree.
//
// The key lists only the slots and PEs that are not at rest, and the work of making or
// installing one does not grow with the others.
type Snapshot struct {
	Key  []byte  // times in it count from now
	Live []Datum // the words that can still matter, in an order that the key fixes
	Work int     // of the latest capture or restoration, in slots looked at
}

// An edge is written as a list of items: a delay above a tag. A credit's is followed by
// its place among the credits.
const (
	tagEnd = iota
	tagFalse
	tagTrue
	tagCredit
	tagBits = 2
)

// endOfList follows the slots and the PEs, which are numbered from 1.
const endOfList = 0

func (snap *Snapshot) put(number uint64) {
	snap.Key = binary.AppendUvarint(snap.Key, number)
}

// Capture overwrites snap with the engine's state, and drops the slots that are at rest
// from the active ones.
func (snap *Snapshot) Capture(w *Wheel) {
	snap.Key, snap.Live, snap.Work = snap.Key[:0], snap.Live[:0], 0
	snap.Work += (len(w.pes) + len(w.active)) / 8
	snap.put(max(w.RetiredAt, w.Now) - w.Now)
	for _, ed := range w.starts {
		snap.captureEdge(ed, w.Now)
	}
	for s := range w.slotsOf(w.active) {
		snap.Work++
		if before := len(snap.Key); !snap.captureSlot(s, w.Now) {
			snap.Key = snap.Key[:before]
			w.active.remove(s)
		}
	}
	snap.put(endOfList)
	for i, pe := range w.pes {
		if claims := pe.claims >> (w.Now - pe.pickedAt) >> pe.leastLatency; claims != 0 {
			snap.put(uint64(i + 1))
			snap.put(claims)
		}
	}
	snap.put(endOfList)
	for i := range w.Results {
		snap.put(arith.Bool(w.Results[i].Written))
		snap.listResult(&w.Results[i])
	}
}

// captureSlot writes a slot and the edges that leave it, and reports whether they hold anything.
func (snap *Snapshot) captureSlot(s *Slot, now uint64) bool {
	snap.put(uint64(s.Unit+1)<<1 | arith.Bool(s.Looping))
	if s.waitsForFeedback() {
		snap.put(max(s.FeedbackAt, now) - now)
	}
	snap.listKept(s)
	before := len(snap.Key)
	for i := range s.Outputs {
		snap.captureEdge(&s.Outputs[i], now)
	}
	return s.Looping || len(snap.Key) > before+len(s.Outputs)
}

// captureEdge leaves out the delays that cannot hold anything up: a slot fires
// once a cycle at most, so its n-th token or credit is not needed for n cycles.
func (snap *Snapshot) captureEdge(ed *Edge, now uint64) {
	c, cells, tokens := ed.Head, uint64(ed.Credits), uint64(0)
	for ; tokens < cells && c.full; tokens, c = tokens+1, c.next {
		item := uint64(tagFalse)
		if ed.Use == AsPredicate && c.Word != 0 {
			item = tagTrue
		}
		if c.at > now+tokens {
			item |= (c.at - now) << tagBits
		}
		snap.put(item)
		snap.listToken(ed, c)
	}
	for n := range cells - tokens {
		if c.at > now+n {
			snap.put((c.at-now)<<tagBits | tagCredit)
			snap.put(n)
		}
		c = c.next
	}
	snap.Key = append(snap.Key, tagEnd)
}

func (s *Slot) waitsForFeedback() bool { return s.Looping && s.Feedback != NoFeedback && s.Latency > 1 }

func (snap *Snapshot) listToken(ed *Edge, c *Cell) {
	if ed.Use == AsData {
		snap.Live = append(snap.Live, Datum{&c.Word, &c.Register})
	}
}

func (snap *Snapshot) listKept(s *Slot) {
	if !s.Looping {
		return
	}
	for _, latch := range s.Kept {
		snap.Live = append(snap.Live, Datum{&s.Latches[latch], &s.LatchRegisters[latch]})
	}
}

func (snap *Snapshot) listResult(r *Result) {
	if r.Written {
		snap.Live = append(snap.Live, Datum{&r.Word, &r.Register})
	}
}

// keyReader takes the numbers of a key in turn.
type keyReader struct {
	rest string
}

func (k *keyReader) next() uint64 {
	var number uint64
	for shift := 0; ; shift += 7 {
		part := k.rest[0]
		k.rest = k.rest[1:]
		number |= uint64(part&0x7f) << shift
		if part < 0x80 {
			return number
		}
	}
}

// install puts the engine in the control state key at Now, and lists the live data.
// The caller fills those in and then reschedules the involved slots.
func (snap *Snapshot) install(w *Wheel, key string) {
	snap.Live, snap.Work = snap.Live[:0], (len(w.pes)+len(w.active))/8
	clear(w.involved)
	w.involve()
	for s := range w.slotsOf(w.active) {
		snap.Work++
		s.rest()
	}
	clear(w.active)
	w.freePEs()

	numbers := keyReader{key}
	w.RetiredAt = w.Now + numbers.next()
	for _, ed := range w.starts {
		snap.installEdge(ed, &numbers, w.Now)
	}
	for item := numbers.next(); item != endOfList; item = numbers.next() {
		s := &w.Slots[item>>1-1]
		snap.Work++
		snap.installSlot(s, item&1 != 0, &numbers, w.Now)
		w.active.add(s)
	}
	w.involve()
	for item := numbers.next(); item != endOfList; item = numbers.next() {
		pe := w.pes[item-1]
		pe.claims = numbers.next() << pe.leastLatency << 1
	}
	for i := range w.Results {
		w.Results[i].Written = numbers.next() != 0
		snap.listResult(&w.Results[i])
	}
}

func (snap *Snapshot) installSlot(s *Slot, looping bool, numbers *keyReader, now uint64) {
	s.Looping = looping
	if s.waitsForFeedback() {
		s.FeedbackAt = now + numbers.next()
	}
	snap.listKept(s)
	for i := range s.Outputs {
		snap.installEdge(&s.Outputs[i], numbers, now)
	}
}

// rest puts s in its first state, with every credit.
func (s *Slot) rest() {
	s.Looping, s.FeedbackAt = false, 0
	s.rewind()
	for i := range s.Outputs {
		s.Outputs[i].empty()
	}
}

func (snap *Snapshot) installEdge(ed *Edge, numbers *keyReader, now uint64) {
	ed.empty()
	for item := numbers.next(); item != tagEnd; item = numbers.next() {
		at, tag := now+item>>tagBits, item&(1<<tagBits-1)
		if tag == tagCredit {
			credit := ed.Tail
			for range numbers.next() {
				credit = credit.next
			}
			credit.at = at
			continue
		}
		ed.Tail.Word, ed.Tail.at, ed.Tail.full = arith.Bool(tag == tagTrue), at, true
		snap.listToken(ed, ed.Tail)
		ed.Tail = ed.Tail.next
	}
}

// Restore puts the wheel in the control state key at Now. It has fill set the live words, and
// then works out what every slot waits for.
func (snap *Snapshot) Restore(w *Wheel, key string, fill func(live []Datum)) {
	snap.install(w, key)
	fill(snap.Live)
	w.due.clear()
	for s := range w.slotsOf(w.involved) {
		w.schedule(s)
	}
}
