package caches

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
)

// Front is the part of the hierarchy that a hit touches. Generated code handles hits
// as [Site.Access] does, so the fields are exported and their addresses never change.
type Front struct {
	// Uses counts accesses, and so orders them.
	Uses uint64
	// Settled is a cycle that the running host core has reached. It need not wait for a line that was ready by then.
	Settled uint64
	// Lines holds the lines of the first cache, and then those of the scratchpad.
	Lines []Line
	// Hints guesses which line holds an address. A wrong guess only slows the simulator.
	Hints     []uint32
	LineShift uint8
	// HitsRefresh says that a hit changes the order of replacement.
	HitsRefresh bool
}

// Line is the state of a line, without its bytes.
type Line struct {
	// ReadTag and WriteTag equal the tag only if a read, or a write, can hit with no effect on other levels.
	ReadTag, WriteTag uint32
	Ready             uint64 // the cycle in which its bytes arrive
	Used              uint64 // orders replacement; 0 if it is empty
	Home              Home

	dirty      bool
	prefetched bool   // and not yet asked for
	tag        uint32 // its address over the size of a line
}

// Home says where an access looks first.
type Home uint8

// The homes.
const (
	inCache Home = iota
	inScratchpad
	homes
)

const noTag = math.MaxUint32

var emptyLine = Line{ReadTag: noTag, WriteTag: noTag, tag: noTag}

func emptyLines(count int) []Line { return slices.Repeat([]Line{emptyLine}, count) }

// HintSkewBits spreads the hints of allocations, which often lie a power of two apart.
const HintSkewBits = 5

func newFront(lineBytes, lines int, replacement fabric.Replacement) Front {
	const leastHints, hintsPerLine = 1 << 14, 4
	return Front{
		Lines:       emptyLines(max(lines, 1)),
		Hints:       make([]uint32, max(leastHints, hintsPerLine<<bits.Len(uint(lines)))),
		LineShift:   log2(lineBytes),
		HitsRefresh: replacement == fabric.LeastRecentlyUsed,
	}
}

// LineBytes returns the size of a line of the first cache, and of the scratchpad.
func (f *Front) LineBytes() uint32 { return 1 << (f.LineShift & 31) }

func (f *Front) tagOf(address memory.Address) uint32 { return uint32(address) >> (f.LineShift & 31) }

func (f *Front) hintFor(address memory.Address) *uint32 {
	return &f.Hints[(f.tagOf(address)+uint32(address>>32)<<HintSkewBits)&uint32(len(f.Hints)-1)]
}

func (f *Front) use(line *Line) {
	f.Uses++
	line.Used = f.Uses
}
