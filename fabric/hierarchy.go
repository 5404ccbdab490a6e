package fabric

import (
	"errors"
	"fmt"
	"math/bits"
)

// MaxCacheLevels is how many levels of cache a fabric may have.
const MaxCacheLevels = 3

const (
	maxCacheBytes      = 256 << 20
	maxCacheLines      = 1 << 22
	maxScratchpadBytes = 64 << 20
	maxLineBytes       = 4096
	maxWays            = 1024
	maxMisses          = 256
	maxPrefetch        = 64
	maxDelay           = 100_000
	maxBytesPerCycle   = 4096
	maxDRAMBanks       = 1024
	maxRowBytes        = 1 << 20
	usualLineBytes     = 64
)

// Hierarchy is what lies behind the banks, as docs/reference/memory-system.md describes it. It only delays
// accesses. The zero value is a flat memory, which delays none.
type Hierarchy struct {
	Caches     [MaxCacheLevels]Cache // nearest first
	DRAM       DRAM
	Scratchpad Scratchpad
	// Cold empties the caches before each call to a kernel.
	Cold bool
}

// Cache is one level. It is absent if its Size is 0.
type Cache struct {
	Size, Line  int // in bytes
	Ways        int
	Replacement Replacement
	Write       WritePolicy
	Misses      int // that may be outstanding
	Prefetch    int // strides that the prefetcher runs ahead; 0 without one
	// The first level has neither of these: the banks' own latency and bandwidth apply.
	Latency, BytesPerCycle int
}

// Replacement says which line of a full set makes room.
type Replacement uint8

// The policies of replacement.
const (
	LeastRecentlyUsed Replacement = iota
	FirstInFirstOut
	RandomLine
)

var replacementNames = []string{LeastRecentlyUsed: "lru", FirstInFirstOut: "fifo", RandomLine: "random"}

// WritePolicy says when a store reaches the next level.
type WritePolicy uint8

// The write policies.
const (
	WriteBack    WritePolicy = iota // when its line is replaced; a miss fetches the line
	WriteThrough                    // at once; a miss fetches nothing
)

var writePolicyNames = []string{WriteBack: "back", WriteThrough: "through"}

// DRAM is the last level.
type DRAM struct {
	Latency       int // of an access to an open row
	RowMiss       int // further cycles to open another
	BytesPerCycle int
	Banks         int
	Row           int // in bytes
}

// Scratchpad is a memory beside the first cache, with a DMA engine. It is absent if its Size is 0.
type Scratchpad struct {
	Size int
	// Automatic lets each launch move its arrays in.
	Automatic        bool
	DMALatency       int
	DMABytesPerCycle int
}

// IsFlat reports whether every access takes just the banks' latency.
func (h *Hierarchy) IsFlat() bool { return h.DRAM == DRAM{} }

// Levels returns the caches that are present.
func (h *Hierarchy) Levels() []Cache {
	count := 0
	for count < len(h.Caches) && h.Caches[count].Size > 0 {
		count++
	}
	return h.Caches[:count]
}

// Line returns the bytes in a line of the first cache, and of the scratchpad.
func (h *Hierarchy) Line() int {
	if len(h.Levels()) == 0 {
		return usualLineBytes
	}
	return h.Caches[0].Line
}

// Sets returns the number of sets of a cache that is present.
func (c *Cache) Sets() int { return c.Size / c.Line / c.Ways }

// CacheName returns the key of a level, which counts from 0.
func CacheName(level int) string { return fmt.Sprintf("l%d", level+1) }

func (c *Cache) settings(level int) []setting {
	settings := []setting{
		{key: "size", value: &c.Size, max: maxCacheBytes, inBytes: true},
		{key: "ways", value: &c.Ways, min: 1, max: maxWays},
		{key: "line", value: &c.Line, min: 8, max: maxLineBytes, powerOfTwo: true, inBytes: true},
		{key: "misses", value: &c.Misses, min: 1, max: maxMisses},
		{key: "prefetch", value: &c.Prefetch, max: maxPrefetch},
	}
	if level == 0 {
		return settings
	}
	return append(settings,
		setting{key: "latency", value: &c.Latency, min: 1, max: maxDelay},
		setting{key: "bytes_per_cycle", value: &c.BytesPerCycle, min: 1, max: maxBytesPerCycle})
}

func (d *DRAM) settings() []setting {
	return []setting{
		{key: "latency", value: &d.Latency, min: 1, max: maxDelay},
		{key: "row_miss", value: &d.RowMiss, max: maxDelay},
		{key: "bytes_per_cycle", value: &d.BytesPerCycle, min: 1, max: maxBytesPerCycle},
		{key: "banks", value: &d.Banks, min: 1, max: maxDRAMBanks, powerOfTwo: true},
		{key: "row", value: &d.Row, min: 8, max: maxRowBytes, powerOfTwo: true, inBytes: true},
	}
}

func (s *Scratchpad) settings() []setting {
	return []setting{
		{key: "size", value: &s.Size, max: maxScratchpadBytes, inBytes: true},
		{key: "dma_latency", value: &s.DMALatency, max: maxDelay},
		{key: "dma_bytes_per_cycle", value: &s.DMABytesPerCycle, min: 1, max: maxBytesPerCycle},
	}
}

func (h *Hierarchy) check() error {
	if h.IsFlat() {
		if *h != (Hierarchy{}) {
			return errors.New("caches and a scratchpad need DRAM behind them")
		}
		return nil
	}
	for level := range h.Caches {
		if err := h.checkCache(level); err != nil {
			return err
		}
	}
	if err := checkSettings(h.DRAM.settings()); err != nil {
		return fmt.Errorf("dram: %w", err)
	}
	return h.checkScratchpad()
}

func (h *Hierarchy) checkCache(level int) error {
	c, name := &h.Caches[level], CacheName(level)
	if c.Size == 0 {
		return nil
	}
	if err := checkSettings(c.settings(level)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	switch {
	case c.Replacement > RandomLine || c.Write > WriteThrough:
		return fmt.Errorf("%s has an unknown policy", name)
	case c.Size%(c.Line*c.Ways) != 0 || bits.OnesCount(uint(c.Sets())) != 1:
		return fmt.Errorf("the size of %s is %d, but must be its ways times its line, which is %d, times a power of two",
			name, c.Size, c.Line*c.Ways)
	case c.Size/c.Line > maxCacheLines:
		return fmt.Errorf("%s has %d lines, but the limit is %d", name, c.Size/c.Line, maxCacheLines)
	case level > 0 && h.Caches[level-1].Size == 0:
		return fmt.Errorf("there is an %s but no %s; give both the size 0, or neither", name, CacheName(level-1))
	case level > 0 && c.Line < h.Caches[level-1].Line:
		return fmt.Errorf("the line of %s has %d bytes, but must be at least the %d of %s",
			name, c.Line, h.Caches[level-1].Line, CacheName(level-1))
	}
	return nil
}

func (h *Hierarchy) checkScratchpad() error {
	s := &h.Scratchpad
	if s.Size == 0 {
		return nil
	}
	if err := checkSettings(s.settings()); err != nil {
		return fmt.Errorf("scratchpad: %w", err)
	}
	if s.Size%h.Line() != 0 {
		return fmt.Errorf("the size of the scratchpad is %d, but must be a multiple of a line, which has %d bytes", s.Size, h.Line())
	}
	return nil
}
