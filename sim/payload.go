package sim

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

// Payload holds the values of a vector access. Whoever performs the access fills in Read, and
// gives its first word as the outcome's value.
type Payload struct {
	ir.Vector
	// Mask has a bit for each active lane.
	Mask                    uint64
	Operand, Expected, Read Lanes
}

// NewPayload returns room for an access of some shape, with every lane active.
func NewPayload(shape ir.Vector) *Payload {
	size := shape.Words() * ir.WordBytes
	room := make(Lanes, 3*size)
	p := &Payload{Vector: shape, Operand: room[:size], Expected: room[size : 2*size], Read: room[2*size:]}
	p.SetMask(^uint64(0))
	return p
}

// SetMask ignores the bits past the last lane.
func (p *Payload) SetMask(mask uint64) { p.Mask = mask & (1<<p.Lanes - 1) }

// Runs goes through the stretches of active lanes, each as its first byte and the one after its last.
func (p *Payload) Runs() iter.Seq2[uint64, uint64] { return ActiveRuns(p.Mask, p.Lane.Bytes()) }

// ActiveRuns is [Payload.Runs] for a mask and the size of a lane.
func ActiveRuns(mask uint64, laneBytes int) iter.Seq2[uint64, uint64] {
	return func(yield func(from, to uint64) bool) {
		for left := mask; left != 0; {
			first := bits.TrailingZeros64(left)
			end := first + bits.TrailingZeros64(^(left >> first))
			if !yield(uint64(first*laneBytes), uint64(end*laneBytes)) {
				return
			}
			left &^= 1<<end - 1
		}
	}
}

// Load reads the active lanes at an address, and makes the others zero.
func (p *Payload) Load(space *memory.Space, address memory.Address) error {
	clear(p.Read)
	for from, to := range p.Runs() {
		if err := space.Read(address+from, p.Read[from:to]); err != nil {
			return err
		}
	}
	return nil
}

// Store writes the active lanes of the operand at an address.
func (p *Payload) Store(space *memory.Space, address memory.Address) error {
	for from, to := range p.Runs() {
		if err := space.Write(address+from, p.Operand[from:to]); err != nil {
			return err
		}
	}
	return nil
}

// Lanes is a vector as memory holds it, padded to whole words.
type Lanes []byte

// Word returns one of the words.
func (l Lanes) Word(index int) uint64 { return binary.LittleEndian.Uint64(l[index*ir.WordBytes:]) }

// SetWord changes one of the words.
func (l Lanes) SetWord(index int, word uint64) {
	binary.LittleEndian.PutUint64(l[index*ir.WordBytes:], word)
}

// Lane returns one of the lanes, which have so many bytes each.
func (l Lanes) Lane(index, size int) uint64 {
	var word [ir.WordBytes]byte
	copy(word[:size], l[index*size:])
	return Lanes(word[:]).Word(0)
}

// SetLane changes one of the lanes.
func (l Lanes) SetLane(index, size int, value uint64) {
	var word [ir.WordBytes]byte
	Lanes(word[:]).SetWord(0, value)
	copy(l[index*size:], word[:size])
}

// Pair returns the first two words. One that l lacks is zero.
func (l Lanes) Pair() (pair [2]uint64) {
	for i := range min(len(pair), len(l)/ir.WordBytes) {
		pair[i] = l.Word(i)
	}
	return pair
}

// PairOf returns two words as lanes.
func PairOf(pair [2]uint64) Lanes {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, pair[0]), pair[1])
}

// Size returns how many bytes an access spans.
func (a *Action) Size() uint64 {
	if a.Payload != nil {
		return uint64(a.Payload.Bytes())
	}
	return uint64(a.Type.Bytes())
}

// WrittenPair returns what an atomic store, update or compare-exchange of two words makes of an old value.
func (a *Action) WrittenPair(old [2]uint64) (pair [2]uint64, writes bool) {
	operand := a.Payload.Operand.Pair()
	if update, ok := a.Contract.(ir.RMW); ok {
		return update.Kind.ApplyToPair(old, operand), true
	}
	return operand, a.Kind != ir.CmpXchg || old == a.Payload.Expected.Pair()
}
