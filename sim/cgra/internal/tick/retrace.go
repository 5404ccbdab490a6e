package tick

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// A replay keeps the words, the counters and the needs up to date, but not the gauges and the rows.
// When it stops, Go works those out from the state at the latest anchor and the steps since.

// effect is a change as Go makes it: to a cell of a row, or once it has arrived, to a cell of gauges.
type effect struct {
	delay                  uint64
	rowCell, gaugeCell     int32
	rowAmount, gaugeAmount uint64
}

func (r *registers) effectsOf(list changes) (effects []effect) {
	for _, c := range list {
		offset := 8*int32(c.to.Array) + c.to.Offset
		e := effect{delay: uint64(c.delay), gaugeCell: int32(r.state)}
		if c.delay == 0 {
			e.gaugeCell, e.gaugeAmount = offset/8, uint64(int32(c.amount))<<(offset%8*8)
		} else {
			offset -= 8 * int32(r.rows)
			e.rowCell, e.rowAmount = offset/8, uint64(c.amount)<<(offset%8*8)
		}
		if c.delay != 0 && c.to.Type == arith.I8 {
			e.gaugeCell, e.gaugeAmount = r.landing(offset, uint8(c.amount))
		}
		effects = append(effects, e)
	}
	return effects
}

// landing returns what a byte at some offset in a row adds to a cell of gauges.
func (r *registers) landing(offset int32, arrivals uint8) (cell int32, amount uint64) {
	block, place := offset/code.Lanes, offset%code.Lanes
	spread := uint32(arrivals) * r.Spread.Factor & r.Spread.Mask
	return int32(r.state) + stateCells*block + place/2, uint64(spread) << (place % 2 * laneBits)
}

// appendState appends all that decides the timing from this cycle on.
func (t *Tick) appendState(state []byte) []byte {
	state = binary.LittleEndian.AppendUint64(state, t.frame[t.retiring])
	cells := t.scratchCells[:0]
	for block := range t.blocks {
		rest := t.rest[stateCells*block:][:blockCells]
		for i, cell := range t.gaugesIn(block) {
			cells = append(cells, cell^rest[i])
		}
	}
	rows, first := t.cellsAt(t.rows, t.horizon*t.rowCells()), int(t.frame[t.phase])*t.rowCells()
	cells = append(append(cells, rows[first:]...), rows[:first]...)
	t.scratchCells, state = cells, appendSparse(state, cells)
	for _, s := range t.stateful {
		mode := t.frame[of(t.firings, s)] & loopingBit
		if s.Selects {
			mode |= arith.Bool(t.needsLane(t.gauges[s.Unit].first).Read(t.frame) == t.frame[t.cells[s.Unit].needsBySelector[1]]) << 1
		}
		state = append(state, byte(mode))
	}
	return state
}

func (t *Tick) gaugesIn(block int) []uint64 {
	return t.cellsAt(t.state+code.Register(stateCells*block), blockCells)
}

// appendSparse appends, for each 64 cells, a mask of those that are not zero, and then those.
func appendSparse(packed []byte, cells []uint64) []byte {
	for len(cells) > 0 {
		group := cells[:min(len(cells), 64)]
		cells = cells[len(group):]
		var mask uint64
		for i := len(group) - 1; i >= 0; i-- {
			mask = 2*mask + arith.Bool(group[i] != 0)
		}
		packed = binary.LittleEndian.AppendUint64(packed, mask)
		for ; mask != 0; mask &= mask - 1 {
			packed = binary.LittleEndian.AppendUint64(packed, group[bits.TrailingZeros64(mask)])
		}
	}
	return packed
}

func takeWord(packed *string) uint64 {
	word := binary.LittleEndian.Uint64([]byte((*packed)[:8]))
	*packed = (*packed)[8:]
	return word
}

// loadState sets the gauges and the rows to what they would be some cycles after a state, if nothing fired.
func (t *Tick) loadState(state string, cycles uint64) {
	t.frame[t.phase], t.frame[t.retiring] = 0, takeWord(&state)>>cycles
	for block := range t.blocks {
		copy(t.gaugesIn(block), t.rest[stateCells*block:])
	}
	gauges, rowCells := blockCells*len(t.blocks), t.rowCells()
	rows, landed := t.cellsAt(t.rows, t.horizon*rowCells), int(cycles)*rowCells
	clear(rows)
	for group := 0; group < gauges+len(rows); group += 64 {
		for mask := takeWord(&state); mask != 0; mask &= mask - 1 {
			switch i, cell := group+bits.TrailingZeros64(mask), takeWord(&state); {
			case i < gauges:
				t.gaugesIn(i / blockCells)[i%blockCells] ^= cell
			case i-gauges >= landed:
				rows[i-gauges-landed] = cell
			default:
				t.land(int32((i-gauges)%rowCells), cell)
			}
		}
	}
}

// land adds a cell of a row to the gauges.
func (t *Tick) land(rowCell int32, arrivals uint64) {
	if int(rowCell) >= arrivalCells*len(t.blocks) { // a claim, which has run out
		return
	}
	for arrivals != 0 {
		shift := bits.TrailingZeros64(arrivals) &^ 7
		cell, amount := t.landing(8*rowCell+int32(shift/8), uint8(arrivals>>shift))
		t.frame[cell] += amount
		arrivals &^= 0xff << shift
	}
}

// retrace sets the gauges and the rows for a fork. Of its own step, only the bodies before end have run.
// It returns how many firings it has gone through.
func (t *Tick) retrace(at fork, end uint32) (firings uint32) {
	s := &t.steps[at.step]
	depth, anchor := s.depth, s
	for anchor.arrival != 0 {
		anchor = &t.steps[t.forkBefore(anchor).step]
	}
	t.loadState(t.states[anchor.notes], uint64(depth))
	// Changes are sums, so their order does not matter.
	for s != anchor {
		t.retraceStep(s.bodies, end, at.outcome, uint64(depth-s.depth)+1)
		firings += (end - s.bodies) / bodyBytes
		at = t.forkBefore(s)
		s = &t.steps[at.step]
		end = s.endOfBodies()
	}
	return firings
}

// retraceStep makes the changes of bodies that ran some cycles ago. The outcome has the last one's digit last.
func (t *Tick) retraceStep(first, end uint32, outcome, age uint64) {
	frame, rowCells := t.frame, uint64(t.rowCells())
	for ; end > first; end -= bodyBytes {
		siblings, digit := t.ofBody[t.bodyAt(end-bodyBytes)], uint64(0)
		if radix := uint64(len(siblings)); radix > 1 {
			outcome, digit = outcome/radix, outcome%radix
		}
		p := &t.paths[siblings[digit]]
		outcome >>= p.selectors
		frame[t.retiring] |= p.retiring >> age
		for i := range p.effects {
			if e := &p.effects[i]; e.delay < age {
				frame[e.gaugeCell] += e.gaugeAmount
			} else {
				frame[uint64(t.rows)+(e.delay-age)*rowCells+uint64(e.rowCell)] += e.rowAmount
			}
		}
	}
}
