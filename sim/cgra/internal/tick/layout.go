package tick

import (
	"math/bits"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// lane numbers the lanes of all blocks. It is also a bit of a vector of words.
type lane int32

const (
	laneBits     = 32
	lanesPerWord = 64
)

func (l lane) word() int   { return int(l / lanesPerWord) }
func (l lane) bit() uint64 { return 1 << (l % lanesPerWord) }

// element returns the lane in a series of blocks that lie some bytes apart.
func (l lane) element(array code.Register, spacing int32) code.Element {
	return code.Element{Type: arith.I32, Array: array, Offset: int32(l/code.Lanes)*spacing + code.LaneOffset(int(l%code.Lanes))}
}

// gauge is a field of a lane that counts what a slot has of one thing: the tokens of an input,
// the credits of an output, or its own previous result. It holds empty − count×one, so the bit
// empty is set just when the count is zero, and no change carries into a neighbour.
type gauge struct {
	lane       lane
	one, empty uint32 // both are zero if there is no such thing
}

func (g gauge) field(count int) uint32 { return g.empty - uint32(count)*g.one }

func (g gauge) count(word uint64) int {
	return int((g.empty - uint32(word)&(g.empty|(g.empty-g.one))) / g.one)
}

// gauges are those of one slot. They fill its lanes in the order of the headings of a profile.
type gauges struct {
	tokens   [fabric.OperandCount]gauge
	feedback gauge
	credits  []gauge // by output
	// Its lanes run from first to last. If an order token has a gauge apart, the others end at operandsEnd.
	first, operandsEnd, last lane
}

// needs returns the bits of a lane that block a firing which takes some operands.
func (g *gauges) needs(l lane, operands wheel.OperandSet) uint32 {
	mask := g.needsOfTokens(l, operands)
	for _, credit := range g.credits {
		mask |= credit.emptyIn(l)
	}
	return mask
}

func (g *gauges) needsOfTokens(l lane, operands wheel.OperandSet) uint32 {
	mask := g.feedback.emptyIn(l)
	for i, token := range g.tokens {
		if operands>>i&1 != 0 {
			mask |= token.emptyIn(l)
		}
	}
	return mask
}

func (g gauge) emptyIn(l lane) uint32 {
	if g.lane != l {
		return 0
	}
	return g.empty
}

// packer fills lanes with gauges.
type packer struct {
	lane lane
	used int // bits of that lane
}

func (p *packer) nextLane() { p.lane, p.used = p.lane+1, 0 }

func (p *packer) add(most uint32) gauge {
	width := bits.Len32(most-1) + 1
	if p.used+width > laneBits {
		p.nextLane()
	}
	p.used += width
	return gauge{lane: p.lane, one: 1 << (p.used - width), empty: 1 << (p.used - 1)}
}

func gaugesOf(s *wheel.Slot, first lane) gauges {
	p, g := packer{lane: first}, gauges{first: first}
	for i, ed := range s.Inputs {
		if ed != nil && (ed != s.Order || !countsOrder(s)) {
			g.tokens[i] = p.add(ed.Credits)
		}
	}
	if s.Feedback != wheel.NoFeedback && s.Latency > 1 {
		g.feedback = p.add(1)
	}
	if g.operandsEnd = p.lane; countsOrder(s) {
		p.nextLane()
		g.tokens[s.Order.Operand] = p.add(s.Order.Credits)
	}
	for i := range s.Outputs {
		g.credits = append(g.credits, p.add(s.Outputs[i].Credits))
	}
	g.last = p.lane
	return g
}

func countsOrder(s *wheel.Slot) bool { return s.Order != nil && s.Stamp == profile.NoStamp }

// wordShape says how the lanes of a word belong to slots.
type wordShape struct {
	firsts, lasts uint64 // each slot's first and last lane
	inner         uint64 // its lanes but the last
}

// layout gives the slots their lanes, in order. No slot has lanes in two words.
type layout struct {
	gauges  []gauges // by unit
	credits map[*wheel.Edge]gauge
	shapes  []wordShape
	blocks  int
}

// layOut reports false if a slot has too many edges for a word.
func layOut(w *wheel.Wheel) (l layout, fits bool) {
	var next lane
	l.credits = map[*wheel.Edge]gauge{}
	for i := range w.Slots {
		g := gaugesOf(&w.Slots[i], next)
		if g.first.word() != g.last.word() {
			g = gaugesOf(&w.Slots[i], lane(g.first.word()+1)*lanesPerWord)
		}
		if g.first.word() != g.last.word() {
			return l, false
		}
		if g.first.word() == len(l.shapes) {
			l.shapes = append(l.shapes, wordShape{})
		}
		shape := &l.shapes[g.first.word()]
		shape.firsts |= g.first.bit()
		shape.lasts |= g.last.bit()
		shape.inner |= g.last.bit() - g.first.bit()
		for output, credits := range g.credits {
			l.credits[&w.Slots[i].Outputs[output]] = credits
		}
		l.gauges, next = append(l.gauges, g), g.last+1
	}
	l.blocks = int(next+code.Lanes-1) / code.Lanes
	return l, true
}

func (l *layout) tokensOf(ed *wheel.Edge) gauge { return l.gauges[ed.Consumer.Unit].tokens[ed.Operand] }

func (l *layout) creditsOf(ed *wheel.Edge) gauge { return l.credits[ed] }
