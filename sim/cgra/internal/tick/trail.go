package tick

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// A trail is a recorded stretch of timing. Each of its steps is a cycle in which something fires,
// with the idle cycles before it. A step lies in the frame, after the registers: its bodies, then
// endOfStep, and then the first of its links. Each link leads to the step that follows one outcome.
//
// Steps form trees. The root of each is an anchor, which is a step of no cycles that knows its whole
// timing state. Only anchors are looked up, so trails meet there and nowhere else.

// The fields of a link.
var (
	linkOutcome = code.Element{Type: arith.I64}
	linkVisits  = code.Element{Type: arith.I64, Offset: 8}
	linkBodies  = code.Element{Type: arith.I32, Offset: 16} // of the step that it leads to
	linkCycles  = code.Element{Type: arith.I32, Offset: 20} // likewise
	linkOther   = code.Element{Type: arith.I32, Offset: 24} // the next link of its step, or zero
	linkOwner   = code.Element{Type: arith.I32, Offset: 28} // the step that it leaves
)

const (
	linkCells = 4
	bodyBytes = 2
	// noOutcome is the outcome of a first link that leads nowhere yet.
	noOutcome = math.MaxUint64
)

// link is the offset of a link in the frame, in bytes.
type link uint32

func (l link) field(f code.Element) code.Element {
	f.Offset += int32(l)
	return f
}

type stepID int32

const noStep stepID = -1

// step is the part of a trail's step that generated code does not need.
type step struct {
	bodies    uint32 // their offset in the frame
	firstLink link
	arrival   link // by which its parent leads to it; zero for an anchor
	// notes indexes trails.states for an anchor, and trails.logs for any other step.
	notes uint32
	// depth counts the cycles since its anchor.
	depth        uint32
	endsAtAnchor bool
}

// stepBytes is the size of a step.
const stepBytes = 24

// fork is a place between two cycles: after a step that has had some outcome.
type fork struct {
	step    stepID
	outcome uint64
}

// trails holds all the trails of one configuration.
type trails struct {
	steps   []step
	anchors map[string]stepID // by state
	states  []string
	// logs has, for each cycle of each step, what the tick logs for each block.
	logs       []uint64
	stateBytes int
	// unposted says that links have counted visits.
	unposted bool
}

func (t *Tick) trailBytes() int {
	return 8*(len(t.frame)-t.Registers()+len(t.logs)) + stepBytes*len(t.steps) + t.stateBytes
}

func (t *Tick) forgetTrails() {
	t.postTrails()
	t.frame, t.steps, t.logs, t.states, t.stateBytes = t.frame[:t.Registers()], t.steps[:0], t.logs[:0], nil, 0
	clear(t.anchors)
}

// roomFor grows a list in large steps, as the part that is not used yet takes no real memory.
func roomFor[T any](list []T, more int) []T {
	if len(list)+more <= cap(list) {
		return list
	}
	return append(make([]T, 0, 4*(len(list)+more)), list...)
}

// addStep adds a step that nothing leads to yet.
func (t *Tick) addStep(bodies []bodyID, s step) stepID {
	const perCell = 8 / bodyBytes
	cells, id := len(bodies)/perCell+1, stepID(len(t.steps))
	frame := roomFor(t.frame, cells+linkCells)
	// The bodies end with their last cell, so that the link follows at once.
	place, cell := perCell*cells-len(bodies)-1, uint64(0)
	s.bodies = uint32(8*len(frame) + bodyBytes*place)
	for _, body := range bodies {
		cell |= uint64(body) << (8 * bodyBytes * place)
		if place++; place == perCell {
			frame, place, cell = append(frame, cell), 0, 0
		}
	}
	frame = append(frame, cell)
	t.frame = frame
	s.firstLink = t.addLink(id)
	t.steps = append(roomFor(t.steps, 1), s)
	return id
}

func (t *Tick) addLink(owner stepID) link {
	l := link(8 * len(t.frame))
	t.frame = append(roomFor(t.frame, linkCells), noOutcome, 0, 0, 0)
	l.field(linkOwner).Write(t.frame, uint64(owner))
	return l
}

// linkFrom returns zero if nothing is known to follow.
func (t *Tick) linkFrom(f fork) link {
	l := t.steps[f.step].firstLink
	for l != 0 && l.field(linkOutcome).Read(t.frame) != f.outcome {
		l = link(l.field(linkOther).Read(t.frame))
	}
	return l
}

// join makes a step, which takes some cycles, follow a fork that has led nowhere.
func (t *Tick) join(from fork, to stepID, cycles uint64) link {
	l := t.steps[from.step].firstLink
	if l.field(linkOutcome).Read(t.frame) != noOutcome {
		// Outcomes that come up early are likely to be common, so the new one goes last.
		for other := l; other != 0; other = link(l.field(linkOther).Read(t.frame)) {
			l = other
		}
		added := t.addLink(from.step)
		l.field(linkOther).Write(t.frame, uint64(added))
		l = added
	}
	l.field(linkOutcome).Write(t.frame, from.outcome)
	l.field(linkBodies).Write(t.frame, uint64(t.steps[to].bodies))
	l.field(linkCycles).Write(t.frame, cycles)
	return l
}

// forkBefore is for a step that is not an anchor.
func (t *Tick) forkBefore(s *step) fork {
	return fork{stepID(s.arrival.field(linkOwner).Read(t.frame)), s.arrival.field(linkOutcome).Read(t.frame)}
}

func (t *Tick) cyclesOf(s *step) uint64 { return s.arrival.field(linkCycles).Read(t.frame) }

func (t *Tick) bodyAt(offset uint32) bodyID { return bodyID(t.frame[offset/8] >> (offset % 8 * 8)) }

// endOfBodies returns the offset of the endOfStep of s.
func (s *step) endOfBodies() uint32 { return uint32(s.firstLink) - bodyBytes }

// stepAt returns the step that has a body at an offset.
func (t *Tick) stepAt(offset uint32) stepID {
	id, _ := slices.BinarySearchFunc(t.steps, offset, func(s step, offset uint32) int { return int(s.endOfBodies()) - int(offset) })
	return stepID(id)
}

func (t *Tick) logsOf(s *step) []uint64 {
	return t.logs[s.notes:][:int(t.cyclesOf(s))*len(t.columns)]
}

// postTrails counts the logs of each step as often as it has been replayed.
func (t *Tick) postTrails() {
	if !t.unposted || t.wheel.Ledger == nil {
		return
	}
	t.unposted = false
	var byWeight [64]batch
	for i := range t.steps {
		s := &t.steps[i]
		if s.arrival == 0 {
			continue
		}
		visits := s.arrival.field(linkVisits)
		for times := visits.Read(t.frame); times != 0; times &= times - 1 {
			weight := bits.TrailingZeros64(times)
			byWeight[weight].add(t.columns, t.logsOf(s), weight)
		}
		visits.Write(t.frame, 0)
	}
	for weight := range byWeight {
		byWeight[weight].flush(t.columns, weight)
	}
}

// batch gathers the logs of cycles, by column, until there are enough to count at once.
type batch struct {
	columns [][logBatch]uint64
	cycles  int
}

func (b *batch) add(counts []bitCounts, logs []uint64, weight int) {
	if b.columns == nil {
		b.columns = make([][logBatch]uint64, len(counts))
	}
	for ; len(logs) > 0; logs = logs[len(counts):] {
		for column := range b.columns {
			b.columns[column][b.cycles] = logs[column]
		}
		if b.cycles++; b.cycles == logBatch {
			b.flush(counts, weight)
		}
	}
}

func (b *batch) flush(counts []bitCounts, weight int) {
	for column := range b.columns {
		clear(b.columns[column][b.cycles:])
		counts[column].addBatch(&b.columns[column], weight)
	}
	b.cycles = 0
}
