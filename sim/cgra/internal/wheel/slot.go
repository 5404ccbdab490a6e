package wheel

import (
	"iter"
	"math"
	"math/bits"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/internal/memtime"
)

// Never is the time of an event that nothing has caused yet.
const Never = math.MaxUint64

// Outcome is what a firing gives. An edge's filter is a set of outcomes.
type Outcome uint8

// The outcomes.
const (
	GivesNothing Outcome = 0
	GivesFalse   Outcome = 1
	GivesTrue    Outcome = 2
)

// Gives returns the outcome of a firing with a flag.
func Gives(flag bool) Outcome {
	if flag {
		return GivesTrue
	}
	return GivesFalse
}

// Counter is the latch after the operands'. It holds a Stream's next index, or
// the number by which a memory access multiplies B.
const (
	Counter    = fabric.OperandCount
	LatchCount = Counter + 1
)

// NoFeedback is the Feedback of a slot that has none.
const NoFeedback = -1

// Slot is a configured slot and its state. What every firing touches comes first.
type Slot struct {
	// tokensAt and creditsAt are the latest of the arrivals that the next firing needs
	// and that are known, and missing counts the others. With none missing, the slot is
	// on the wheel. tokensAt also lies after the previous firing.
	tokensAt, creditsAt uint64
	missing             int32
	group               uint32 // with bit, its place in a slotSet
	bit                 uint64
	// Latches hold the next firing's operands, as far as their tokens are known.
	Latches [LatchCount]uint64

	pe      *pe // nil if no other slot competes
	Latency uint64
	late    uint64 // what the memory has added to the latency of its latest firing
	mask    uint64 // of the operation's type, or of the type in memory
	Kind    fabric.Kind
	// Loops says that the slot has more than its first state, and Looping that it
	// has left that state.
	Loops, Looping bool
	Selects        bool // one of its intakes has a selector
	UsesBanks      bool // also true of a confirming load, which is granted no bank
	Speculation    ir.Speculation
	watched        bool // Wheel.watch hears of its firings
	Operation      arith.Operation
	Taking         OperandSet // what the next firing takes
	First, Later   Intake

	Inputs  [fabric.OperandCount]*Edge
	Outputs []Edge
	access  *memtime.Requester // nil unless it is an update or goes through a port
	Timing  *caches.Site       // nil unless caches may delay its accesses
	tally   profile.Tally

	// The address of its latest request for banks, and the cycle of that.
	address, askedAt    uint64
	scale, offset, size uint64

	Feedback   int    // an operand, or NoFeedback
	initial    uint64 // the feedback operand in a loop's first firing, if constant
	FeedbackAt uint64 // when the result that it feeds back is there

	account
	Unit   sim.Unit
	Source *configabi.Slot
	Site   *sim.Site // nil without a port
	// gathering is nil unless it uses payload queues.
	gathering *memtime.Gathering
	dataflow
}

// OperandSet has a bit for each operand.
type OperandSet uint8

func (set OperandSet) lowest() int { return bits.TrailingZeros8(uint8(set)) }

// EdgesOf goes through some of the inputs of s in order.
func (s *Slot) EdgesOf(set OperandSet) iter.Seq[*Edge] {
	return func(yield func(*Edge) bool) {
		for ; set != 0; set &= set - 1 {
			if !yield(s.Inputs[set.lowest()]) {
				return
			}
		}
	}
}

// Intake says what a slot takes in one of its states.
type Intake struct {
	Operands OperandSet
	// If there is a Selector and its token is not zero, Selected replaces Operands.
	Selector, Selected OperandSet
}

// pe is the state that a PE's slots share.
type pe struct {
	pickedAt uint64
	claims   uint64 // bit i: a firing gives its result in cycle pickedAt + i
	// leastLatency is the smallest among its slots; nearer claims stop nothing.
	leastLatency uint64
	first, last  sim.Unit
}

// Constant is an operand that keeps one value through a launch.
type Constant struct {
	Slot    *Slot
	Operand int
	Word    uint64 // in this launch
}

func (c *Constant) set(word uint64) {
	c.Word = c.Slot.Source.Instruction.Operands[c.Operand].Cast.Apply(word)
	c.Slot.Latches[c.Operand] = c.Word
	if c.Operand == c.Slot.Feedback {
		c.Slot.initial = c.Word
	}
}

// parameter is a launch parameter, with the word that its readers hold.
type parameter struct {
	Word    uint64
	readers []*Constant
}

func (p *parameter) set(word uint64) {
	if word == p.Word {
		return
	}
	p.Word = word
	for _, c := range p.readers {
		c.set(word)
	}
}
