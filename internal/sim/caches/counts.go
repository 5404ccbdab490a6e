package caches

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

// Client makes accesses whose counts are kept apart: a configuration, or the host cores.
type Client struct {
	// DRAMBytesOfDMA have been moved to bring the arrays of its launches into the scratchpad.
	DRAMBytesOfDMA uint64

	hierarchy  *Hierarchy
	launchedAt uint64
	tallies    []*Tally
	byKey      map[tallyKey]*Tally
}

type tallyKey struct {
	pos    ir.Position
	origin memory.Origin
}

// Tally counts a client's accesses from one line of the source to one array.
type Tally struct {
	// StallCycles are those in which an access was late. The last of them came before StalledUntil.
	StallCycles, StalledUntil uint64
	// Accesses went to the first cache or, without one, to DRAM. Each level sees the Misses of the one before.
	Accesses           uint64
	Misses             [fabric.MaxCacheLevels]uint64
	ScratchpadAccesses uint64
	// DRAMBytes were moved for them, prefetches and write-backs included.
	DRAMBytes uint64

	Pos    ir.Position // without a column
	Origin memory.Origin
}

func (t *Tally) stall(from, until uint64) {
	if until > max(from, t.StalledUntil) {
		t.StallCycles += until - max(from, t.StalledUntil)
		t.StalledUntil = until
	}
}

// NewClient returns nil if h is.
func (h *Hierarchy) NewClient() *Client {
	if h == nil {
		return nil
	}
	c := &Client{hierarchy: h, byKey: map[tallyKey]*Tally{}}
	h.clients = append(h.clients, c)
	return c
}

// LaunchedAt returns the cycle in which the launch begins that an engine is about to run.
func (c *Client) LaunchedAt() uint64 { return c.launchedAt }

func (c *Client) tallyOf(pos ir.Position, origin memory.Origin) *Tally {
	key := tallyKey{pos, origin}
	t := c.byKey[key]
	if t == nil {
		t = &Tally{Pos: pos, Origin: origin}
		c.byKey[key], c.tallies = t, append(c.tallies, t)
	}
	return t
}

// Tallies returns the counts so far, in the order of their first accesses.
func (c *Client) Tallies() []*Tally {
	c.hierarchy.releaseSites()
	return c.tallies
}

// Merged adds up the tallies of one line and array, which several clients may have.
func Merged(tallies []*Tally) (merged []Tally) {
	places := map[tallyKey]int{}
	for _, t := range tallies {
		place, known := places[tallyKey{t.Pos, t.Origin}]
		if !known {
			places[tallyKey{t.Pos, t.Origin}], merged = len(merged), append(merged, *t)
			continue
		}
		sum := &merged[place]
		sum.StallCycles += t.StallCycles
		sum.Accesses += t.Accesses
		sum.ScratchpadAccesses += t.ScratchpadAccesses
		sum.DRAMBytes += t.DRAMBytes
		for level, misses := range t.Misses {
			sum.Misses[level] += misses
		}
	}
	return merged
}

// Events counts what has taken energy, for all clients.
func (h *Hierarchy) Events() map[fabric.Event]uint64 {
	events := map[fabric.Event]uint64{fabric.DRAMByteEvent: h.dram.Bytes, fabric.DRAMRowEvent: h.dram.RowMisses}
	for level, c := range h.levels {
		events[fabric.CacheEvent(level)] = c.Transfers
	}
	if h.scratchpad.Size > 0 {
		events[fabric.ScratchpadEvent] = h.scratchpad.Lines
	}
	for _, client := range h.clients {
		for _, t := range client.Tallies() {
			if len(h.levels) > 0 {
				events[fabric.CacheEvent(0)] += t.Accesses
			}
			if t.ScratchpadAccesses > 0 {
				events[fabric.ScratchpadEvent] += t.ScratchpadAccesses
			}
		}
	}
	return events
}

// Traffic is what has moved between the levels, for all clients.
type Traffic struct {
	Caches []CacheTraffic
	DRAM   DRAMTraffic
	DMA    DMATraffic
}

// CacheTraffic is the work of one level.
type CacheTraffic struct {
	Prefetches, WriteBacks uint64
	// Transfers counts the lines that have entered or left it, and the requests from the level before.
	Transfers uint64
}

// DRAMTraffic counts reads and writes alike.
type DRAMTraffic struct {
	Requests, Bytes, RowMisses uint64
}

// DMATraffic counts explicit and automatic transfers alike.
type DMATraffic struct {
	Transfers, Bytes uint64
	Lines            uint64 // of the scratchpad, that it has read or written
	WaitCycles       uint64 // that host cores have waited for it
}

// Traffic returns the counts so far.
func (h *Hierarchy) Traffic() Traffic {
	traffic := Traffic{DRAM: h.dram.DRAMTraffic, DMA: h.scratchpad.DMATraffic}
	for _, c := range h.levels {
		traffic.Caches = append(traffic.Caches, c.CacheTraffic)
	}
	return traffic
}
