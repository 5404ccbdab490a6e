package tick

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// ring holds the latest words that a slot has sent on edges that are alike.
type ring struct {
	reading
	words code.Register // the first; they lie a line apart
	size  uint64        // a power of two
	sent  code.Register // counts them
}

// reading is what an edge makes of a slot's results.
type reading struct {
	carries   wheel.Outcome
	readsFlag bool
	cast      fabric.Cast
}

// indexMask turns a counter into the distance of a word from the first, in cells.
func (r *ring) indexMask() uint64 { return (r.size - 1) * countStep }

// counterOfTakes uses a counter that the slot has anyway, if one fits.
func (r *registers) counterOfTakes(s *wheel.Slot, operand int) code.Register {
	has := func(set wheel.OperandSet) bool { return set>>operand&1 != 0 }
	always := func(in wheel.Intake) bool { return has(in.Operands) && (in.Selector == 0 || has(in.Selected)) }
	switch {
	case always(s.First) && (!s.Loops || always(s.Later)):
		return of(r.firings, s)
	case always(s.First) && !has(s.Later.Operands|s.Later.Selected):
		return r.cells[s.Unit].firsts
	default:
		return r.Cell()
	}
}

func (r *registers) ringFor(ed *wheel.Edge) *ring {
	s, c := ed.Producer, &r.cells[ed.Producer.Unit]
	made := &ring{reading: reading{ed.Carries, ed.ReadsFlag, ed.Cast()}, size: shortestRing}
	for _, other := range c.rings {
		if other.reading == made.reading {
			return other
		}
		if other.carries == made.carries {
			made.sent = other.sent
		}
	}
	alwaysGives := s.Kind != fabric.Carry && s.Kind != fabric.Invariant && s.Kind != fabric.Result
	if alwaysGives && ed.Carries == givesAnything {
		made.sent = of(r.firings, s)
	} else if made.sent == code.Zero {
		made.sent = r.Cell()
	}
	c.rings = append(c.rings, made)
	return made
}

const givesAnything = wheel.GivesFalse | wheel.GivesTrue

// alignment derives one of an edge's two counters, of tokens sent and taken, from the other when
// the tick takes over. The wheel keeps no such counts, but any will do that differ by the tokens
// on the edge. Edges share counters, yet a solution always exists: the true counts are one.
type alignment struct {
	edge      *wheel.Edge
	from, to  code.Register
	fromTaken bool
}

// planAlignments finds a spanning forest of the counters that edges join. It returns the
// rings in the order of its search, in which neighbours fill at about the same time.
func (r *registers) planAlignments(w *wheel.Wheel) (rings []*ring) {
	var roots []code.Register
	around := map[code.Register][]alignment{}
	for ed := range w.Inputs() {
		c := &r.cells[ed.Consumer.Unit]
		if ring, taken := c.from[ed.Operand], c.taken[ed.Operand]; ring != nil {
			roots = append(roots, taken)
			around[taken] = append(around[taken], alignment{ed, taken, ring.sent, true})
			around[ring.sent] = append(around[ring.sent], alignment{ed, ring.sent, taken, false})
		}
	}
	known := map[code.Register]bool{}
	for _, root := range roots {
		for queue := []code.Register{root}; len(queue) > 0; queue = queue[1:] {
			known[queue[0]] = true
			for _, a := range around[queue[0]] {
				rings = append(rings, r.cells[a.edge.Consumer.Unit].from[a.edge.Operand])
				if !known[a.to] {
					known[a.to], queue, r.alignments = true, append(queue, a.to), append(r.alignments, a)
				}
			}
		}
	}
	return rings
}

// placeRings lays neighbours side by side, so that the words which are in use share few cache lines.
// It skips a ring that has its place.
func (r *registers) placeRings(rings []*ring) {
	free := map[uint64]code.Register{} // by size
	for _, ring := range rings {
		if ring.words != code.Zero {
			continue
		}
		if free[ring.size]%lineCells == 0 {
			// With an odd number of lines, the same words of different rings do not compete in the cache.
			free[ring.size] = r.array(int(ring.size+1) * lineCells)
		}
		ring.words = free[ring.size]
		free[ring.size]++
	}
}
