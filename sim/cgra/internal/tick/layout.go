package tick

import (
	"math/bits"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// lane numbers the lanes of all blocks. It also indexes bit sets, which hold 64 lanes in a word.
type lane int32

const (
	laneBits     = 32
	lanesPerWord = 64
)

func (l lane) word() int          { return int(l / lanesPerWord) }
func (l lane) bit() uint64        { return 1 << (l % lanesPerWord) }
func (l lane) block() int         { return int(l / code.Lanes) }
func (l lane) bitInBlock() uint64 { return 1 << (l % code.Lanes) }

// place returns where in its block the lane lies.
func (l lane) place() int32 { return code.PlaceOfLane(int(l % code.Lanes)) }

// gauge is a field of a lane that counts what a slot has of one thing: the tokens of an input,
// the credits of an output, or its own previous result. It is biased so that its top bit, some,
// is set just when the count is not zero. No change carries into a neighbour.
type gauge struct {
	lane      lane
	one, some uint32 // all are zero if there is no such thing
	// arrival is its bit in a row. At most one thing of a kind arrives in a cycle.
	arrival uint8
}

func (g gauge) field(count int) uint32 { return g.some - g.one + uint32(count)*g.one }

func (g gauge) count(word uint64) int {
	return int((uint32(word)&(g.some|(g.some-g.one)) - g.field(0)) / g.one)
}

// pattern says how a lane is cut into gauges, which all have one width.
type pattern struct {
	width int
	// arrivals has the bit in a row for each gauge. One multiplication moves them all to their
	// gauges, if the copies of the row's byte that it adds up do not overlap.
	arrivals []int
}

// patternFor needs gauges that count up to most.
func patternFor(most uint32) pattern {
	switch width := bits.Len32(most-1) + 1; {
	case width <= 5:
		return pattern{5, []int{0, 5, 1, 6, 2, 7}}
	default:
		return pattern{width, []int{0, 1, 2, 3, 4}[:laneBits/width]}
	}
}

func (p pattern) spread() (s code.Spread) {
	for i, bit := range p.arrivals {
		s.Factor |= 1 << (i*p.width - bit)
		s.Mask |= 1 << (i * p.width)
	}
	return s
}

// gauges are those of one slot. They fill its lanes in the order of the headings of a profile.
type gauges struct {
	tokens   [fabric.OperandCount]gauge
	feedback gauge
	credits  []gauge // by output
	// Its lanes run from first to last. If an order token has a gauge apart, the others end at operandsEnd.
	first, operandsEnd, last lane
}

// needs returns the bits that a lane must have for a firing which takes some operands.
func (g *gauges) needs(l lane, operands wheel.OperandSet) uint32 {
	mask := g.needsOfTokens(l, operands)
	for _, credit := range g.credits {
		mask |= credit.someIn(l)
	}
	return mask
}

func (g *gauges) needsOfTokens(l lane, operands wheel.OperandSet) uint32 {
	mask := g.feedback.someIn(l)
	for i, token := range g.tokens {
		if operands>>i&1 != 0 {
			mask |= token.someIn(l)
		}
	}
	return mask
}

func (g gauge) someIn(l lane) uint32 {
	if g.lane != l {
		return 0
	}
	return g.some
}

// packer fills lanes with gauges.
type packer struct {
	pattern
	lane lane
	used int // gauges of that lane
}

func (p *packer) nextLane() { p.lane, p.used = p.lane+1, 0 }

func (p *packer) add() gauge {
	if p.used == len(p.arrivals) {
		p.nextLane()
	}
	g := gauge{lane: p.lane, one: 1 << (p.used * p.width), arrival: 1 << p.arrivals[p.used]}
	g.some, p.used = g.one<<(p.width-1), p.used+1
	return g
}

func (cut pattern) gaugesOf(s *wheel.Slot, first lane) gauges {
	p, g := packer{pattern: cut, lane: first}, gauges{first: first}
	for i, ed := range s.Inputs {
		if ed != nil && (ed != s.Order || !countsOrder(s)) {
			g.tokens[i] = p.add()
		}
	}
	if s.Feedback != wheel.NoFeedback && s.Latency > 1 {
		g.feedback = p.add()
	}
	if g.operandsEnd = p.lane; countsOrder(s) {
		p.nextLane()
		g.tokens[s.Order.Operand] = p.add()
	}
	for range s.Outputs {
		g.credits = append(g.credits, p.add())
	}
	g.last = p.lane
	return g
}

func countsOrder(s *wheel.Slot) bool { return s.Order != nil && s.Stamp == profile.NoStamp }

// blockShape says how the lanes of a block belong to slots.
type blockShape struct {
	firsts, lasts uint64 // each slot's first and last lane
	inner         uint64 // its lanes but the last
}

// layout gives the slots their lanes, in order. No slot has lanes in two blocks.
type layout struct {
	pattern
	gauges  []gauges // by unit
	credits map[*wheel.Edge]gauge
	blocks  []blockShape
}

// layOut reports false if a slot has too many edges for a block, or an edge too many credits for a gauge.
func layOut(w *wheel.Wheel) (l layout, fits bool) {
	most := uint32(1)
	for ed := range w.Inputs() {
		most = max(most, ed.Credits)
	}
	l = layout{pattern: patternFor(most), credits: map[*wheel.Edge]gauge{}}
	var next lane
	for i := range w.Slots {
		g := l.gaugesOf(&w.Slots[i], next)
		if g.first.block() != g.last.block() {
			g = l.gaugesOf(&w.Slots[i], lane(g.first.block()+1)*code.Lanes)
		}
		if g.first.block() != g.last.block() {
			return l, false
		}
		l.add(&w.Slots[i], g)
		next = g.last + 1
	}
	return l, len(l.arrivals) >= selectorGauges
}

// selectorGauges is how many inputs a slot with a selector has. They must share a lane.
const selectorGauges = 3

func (l *layout) add(s *wheel.Slot, g gauges) {
	if g.first.block() == len(l.blocks) {
		l.blocks = append(l.blocks, blockShape{})
	}
	shape := &l.blocks[g.first.block()]
	shape.firsts |= g.first.bitInBlock()
	shape.lasts |= g.last.bitInBlock()
	shape.inner |= g.last.bitInBlock() - g.first.bitInBlock()
	for output, credits := range g.credits {
		l.credits[&s.Outputs[output]] = credits
	}
	l.gauges = append(l.gauges, g)
}

const blocksPerWord = lanesPerWord / code.Lanes

func (l *layout) words() int { return (len(l.blocks) + blocksPerWord - 1) / blocksPerWord }

func (l *layout) tokensOf(ed *wheel.Edge) gauge { return l.gauges[ed.Consumer.Unit].tokens[ed.Operand] }

func (l *layout) creditsOf(ed *wheel.Edge) gauge { return l.credits[ed] }
