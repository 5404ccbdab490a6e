// Package caches times accesses to the caches, DRAM and scratchpad behind a fabric's banks, as
// docs/reference/memory-system.md describes them. It holds no data: values come from the space.
//
// An access changes all tags at once, and then books its time on each part that it needs. So
// whether it hits depends only on the order of accesses, and its delay is known when it is made.
package caches

import (
	"iter"
	"math/bits"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
)

// Hierarchy is the state of one run's memory system. It is not safe for concurrent use.
type Hierarchy struct {
	Front
	space      *memory.Space
	config     fabric.Hierarchy
	levels     []*cache
	dram       dram
	scratchpad scratchpad

	clients   []*Client // the host cores first
	hostSites []*Site
	// bound lists the sites that have made an access since they were last released.
	bound []*Site
	trial trial
}

// New returns nil for a fabric whose memory is flat.
func New(f *fabric.Fabric, space *memory.Space) *Hierarchy {
	if f.Hierarchy.IsFlat() {
		return nil
	}
	h := &Hierarchy{space: space, config: f.Hierarchy, dram: newDRAM(f.Hierarchy.DRAM)}
	first, line := f.Hierarchy.Caches[0], f.Hierarchy.Line()
	h.Front = newFront(line, (first.Size+f.Hierarchy.Scratchpad.Size)/line, first.Replacement)
	for level, config := range f.Hierarchy.Levels() {
		lines := h.Lines[:first.Size/line]
		if level > 0 {
			lines = emptyLines(config.Size / config.Line)
		}
		h.levels = append(h.levels, newCache(h, level, config, lines))
	}
	h.scratchpad = newScratchpad(f.Hierarchy.Scratchpad, first.Size/line, len(h.Lines))
	h.NewClient()
	return h
}

func log2(powerOfTwo int) uint8 { return uint8(bits.TrailingZeros(uint(powerOfTwo))) }

// Host returns the client for all host cores.
func (h *Hierarchy) Host() *Client { return h.clients[0] }

// request is for bytes that lie in one line of the level that it reaches. When a cache fetches
// a line, the address is that of the byte that was asked for, which the prefetchers go by.
type request struct {
	site           *Site // whose stream of addresses it belongs to; nil if no prefetcher may see it
	address, bytes uint32
	kind           Kind
	// demanded is true as long as the site's own access has missed in every level above.
	demanded bool
}

// answer says when a level has taken a request off the hands of the one above, and when the bytes are there.
type answer struct {
	accepted, ready uint64
}

// serve passes a request to a level of cache or, after the last, to DRAM.
func (h *Hierarchy) serve(level int, r request, now uint64) answer {
	if level < len(h.levels) {
		return h.levels[level].serve(r, now)
	}
	return h.dram.serve(r.address, r.bytes, now)
}

// channel moves a number of bytes in each cycle, in the order of the requests.
type channel struct {
	bytesPerCycle uint64
	// It is booked up to some bytes into a cycle.
	cycle, bytes uint64
}

// book returns the cycle in which the first of some bytes moves.
func (c *channel) book(now uint64, bytes uint32) uint64 {
	if now > c.cycle {
		c.cycle, c.bytes = now, 0
	}
	start, total := c.cycle, c.bytes+uint64(bytes)
	c.cycle, c.bytes = start+total/c.bytesPerCycle, total%c.bytesPerCycle
	return start
}

// piecesOf cuts a range of addresses at the ends of lines.
func (h *Hierarchy) piecesOf(address memory.Address, size uint64) iter.Seq2[memory.Address, uint32] {
	return func(yield func(memory.Address, uint32) bool) {
		for line := uint64(h.LineBytes()); size > 0; {
			bytes := min(size, line-address&(line-1))
			if !yield(address, uint32(bytes)) {
				return
			}
			address, size = address+bytes, size-bytes
		}
	}
}
