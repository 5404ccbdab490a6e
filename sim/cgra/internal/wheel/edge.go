package wheel

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
)

// Cell is one credit's worth of an edge's queue. It is full from the firing that
// sends a token to the firing that takes it. Each stamps it in advance, so nothing
// has to move while a token or a credit travels.
type Cell struct {
	Word     uint64
	at       uint64 // when the consumer can take it, or if it is empty, when the producer can fill it
	next     *Cell
	Register code.Register // where recorded code keeps the word; valid only while recording
	full     bool
}

// Edge is a ring of cells. Its tokens are stored as the consumer reads them. It fills
// one cache line, as the wheel's speed on large kernels hangs on how many it touches.
type Edge struct {
	Head, Tail *Cell // the next to take and the next to fill
	Producer   *Slot // nil for the host, which sends Start its token
	Consumer   *Slot
	latch      *uint64

	TokenDelay, CreditDelay uint32
	Credits                 uint32 // the number of cells
	Operand                 uint8
	Carries                 Outcome

	consumerWaits bool
	producerWaits bool
	Selects       bool // its token decides which other operands the firing takes
	converts      bool // readsFlag, or has a cast
	ReadsFlag     bool
	// The cast, as the bits above its From and above its To.
	aboveFrom, aboveTo uint8
	Use                Use
}

// newEdge makes a ring of cells into an operand of s.
func newEdge(s *Slot, operand int, cells []Cell) Edge {
	for i := range cells {
		cells[i].next = &cells[(i+1)%len(cells)]
	}
	return Edge{
		Head: &cells[0], Tail: &cells[0], Credits: uint32(len(cells)),
		Consumer: s, Operand: uint8(operand), latch: &s.Latches[operand],
	}
}

// tokenAt returns when the first token can be taken.
func (ed *Edge) tokenAt() uint64 {
	if !ed.Head.full {
		return Never
	}
	return ed.Head.at
}

func (ed *Edge) empty() {
	for range ed.Credits {
		ed.Head.at, ed.Head.full = 0, false
		ed.Head = ed.Head.next
	}
	ed.Tail = ed.Head
}

func (ed *Edge) convert(word uint64, given Outcome) uint64 {
	if ed.ReadsFlag {
		word = uint64(given - GivesFalse)
	}
	extended := uint64(int64(word<<(ed.aboveFrom&63)) >> (ed.aboveFrom & 63))
	return extended << (ed.aboveTo & 63) >> (ed.aboveTo & 63)
}

// Cast is what the consumer applies.
func (ed *Edge) Cast() fabric.Cast { return ed.Consumer.Source.Instruction.Operands[ed.Operand].Cast }

func (ed *Edge) Name() sim.Edge { return sim.Edge{To: ed.Consumer.Unit, Input: int32(ed.Operand)} }
