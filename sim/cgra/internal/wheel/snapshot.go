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

	delays []uint64 // work space
}

// An edge is written as its count of tokens above a bit that says whether any cell has a delay.
// Its predicates follow, as one number, and then each delay with its cell's place from the head.

// endOfList follows the slots and the PEs, which are numbered from 1, and the delays of an edge.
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
	holds := s.Looping
	for i := range s.Outputs {
		holds = snap.captureEdge(&s.Outputs[i], now) || holds
	}
	return holds
}

// captureEdge leaves out the delays that cannot hold anything up: a slot fires
// once a cycle at most, so its n-th token or credit is not needed for n cycles.
func (snap *Snapshot) captureEdge(ed *Edge, now uint64) (holds bool) {
	c, cells, delays := ed.Head, uint64(ed.Credits), snap.delays[:0]
	var tokens, truths uint64
	for ; tokens < cells && c.full; tokens, c = tokens+1, c.next {
		if c.at > now+tokens {
			delays = append(delays, c.at-now, tokens)
		}
		truths |= arith.Bool(c.Word != 0) << (tokens & 63)
		snap.listToken(ed, c)
	}
	for n := range min(cells-tokens, uint64(ed.CreditDelay)) {
		if c.at > now+n {
			delays = append(delays, c.at-now, tokens+n)
		}
		c = c.next
	}
	snap.put(tokens<<1 | arith.Bool(len(delays) > 0))
	if ed.Use == AsPredicate && tokens > 0 {
		snap.put(truths)
	}
	for _, number := range delays {
		snap.put(number)
	}
	if snap.delays = delays; len(delays) > 0 {
		snap.put(endOfList)
	}
	return tokens > 0 || len(delays) > 0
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
	header, truths := numbers.next(), uint64(0)
	if ed.Use == AsPredicate && header>>1 > 0 {
		truths = numbers.next()
	}
	for n := range header >> 1 {
		ed.Tail.Word, ed.Tail.at, ed.Tail.full = truths>>n&1, now, true
		snap.listToken(ed, ed.Tail)
		ed.Tail = ed.Tail.next
	}
	if header&1 == 0 {
		return
	}
	for delay := numbers.next(); delay != endOfList; delay = numbers.next() {
		c := ed.Head
		for range numbers.next() {
			c = c.next
		}
		c.at = now + delay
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
