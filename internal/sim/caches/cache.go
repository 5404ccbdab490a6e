package caches

import (
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/fabric"
)

// cache is one level. It neither includes nor excludes the lines of another.
type cache struct {
	fabric.Cache
	cacheState
	hierarchy *Hierarchy
	level     int
	lineShift uint8
	setMask   uint32
	lines     []Line // by set
	// latest is the place of the line that the latest request has used, if it has used one.
	latest uint32
	// occupied lists the sets that may hold a line.
	occupied   []uint32
	isOccupied []bool
	journal    journal
}

// cacheState is all that changes but the lines.
type cacheState struct {
	CacheTraffic
	port channel
	// freeAt has a cycle for each miss that may be outstanding, and they take turns.
	freeAt []uint64
	turn   int
	chance rand.PCG
}

func newCache(h *Hierarchy, level int, config fabric.Cache, lines []Line) *cache {
	return &cache{
		Cache: config, hierarchy: h, level: level, lines: lines,
		lineShift: log2(config.Line), setMask: uint32(config.Sets() - 1), isOccupied: make([]bool, config.Sets()),
		cacheState: cacheState{port: channel{bytesPerCycle: uint64(config.BytesPerCycle)}, freeAt: make([]uint64, config.Misses)},
	}
}

func (c *cache) tagOf(address uint32) uint32 { return address >> (c.lineShift & 31) }

// open returns the lines of a set, which the caller may change, and the place of the first.
func (c *cache) open(set uint32) (lines []Line, first uint32) {
	first = set * uint32(c.Ways)
	lines = c.lines[first:][:c.Ways]
	if c.journal.isKept {
		c.journal.save(set, lines)
	}
	return lines, first
}

// find returns nil if the cache lacks the line.
func (c *cache) find(tag uint32) *Line {
	lines, first := c.open(tag & c.setMask)
	for way := range lines {
		if lines[way].tag == tag {
			c.latest = first + uint32(way)
			return &lines[way]
		}
	}
	return nil
}

// enter returns the cycle in which the cache knows whether it has some bytes.
func (c *cache) enter(now uint64, bytes uint32) uint64 {
	if c.level == 0 {
		return now
	}
	c.Transfers++
	return c.port.book(now, bytes) + uint64(c.Latency)
}

func (c *cache) serve(r request, now uint64) answer {
	now = c.enter(now, r.bytes)
	tag, served := c.tagOf(r.address), answer{now, now}
	line := c.find(tag)
	isNews := line == nil || line.prefetched
	switch {
	case line != nil:
		r.demanded, line.prefetched = false, false
		if c.Replacement == fabric.LeastRecentlyUsed {
			c.hierarchy.use(line)
		}
	case r.demanded:
		r.site.missed = max(r.site.missed, c.level+1)
	}
	if line == nil && (r.kind != Write || c.Write == fabric.WriteBack) {
		line, served.accepted = c.fetch(r, now)
		r.demanded = false
	}
	if line != nil {
		line.ReadTag, served.ready = tag, max(now, line.Ready)
	}
	switch {
	case r.kind == Read:
	case c.Write == fabric.WriteBack:
		line.WriteTag, line.dirty = tag, true
	default:
		passed := c.pass(request{address: r.address, bytes: r.bytes, kind: Write, site: r.site, demanded: r.demanded}, now)
		served = answer{max(served.accepted, passed.accepted), max(served.ready, passed.accepted)}
	}
	if isNews && c.Prefetch > 0 {
		latest := c.latest
		c.prefetch(r.site, r.address, now)
		c.latest = latest
	}
	return served
}

// pass sends a request to the next level. If too many misses are outstanding, it first waits for one to end.
func (c *cache) pass(r request, now uint64) answer {
	if c.turn++; c.turn == len(c.freeAt) {
		c.turn = 0
	}
	freeAt := &c.freeAt[c.turn]
	if *freeAt > now {
		freeAt = &c.freeAt[slices.Index(c.freeAt, slices.Min(c.freeAt))]
		now = max(now, *freeAt)
	}
	served := c.hierarchy.serve(c.level+1, r, now)
	if *freeAt = served.ready; r.kind == Write {
		*freeAt = served.accepted
	}
	return answer{accepted: now, ready: served.ready}
}

// fetch brings in a line that the cache lacks, and returns the cycle in which it asks for it.
func (c *cache) fetch(r request, now uint64) (line *Line, asked uint64) {
	tag := c.tagOf(r.address)
	r.bytes, r.kind = uint32(c.Line), Read
	served := c.pass(r, now)
	line = c.victim(tag & c.setMask)
	if line.dirty {
		c.WriteBacks++
		c.Transfers++
		c.hierarchy.writeAround(c.level+1, line.tag<<c.lineShift, uint32(c.Line), served.accepted)
	}
	c.Transfers++
	*line = Line{ReadTag: noTag, WriteTag: noTag, Ready: served.ready, tag: tag}
	c.hierarchy.use(line)
	return line, served.accepted
}

// victim prefers an empty line under every policy.
func (c *cache) victim(set uint32) *Line {
	lines, first := c.open(set)
	way, oldest := 0, lines[0].Used
	for other := 1; other < len(lines); other++ {
		if used := lines[other].Used; used < oldest {
			way, oldest = other, used
		}
	}
	switch {
	case oldest == 0 && !c.isOccupied[set]:
		c.isOccupied[set], c.occupied = true, append(c.occupied, set)
	case oldest != 0 && c.Replacement == fabric.RandomLine:
		way = int(c.chance.Uint64() % uint64(len(lines)))
	}
	c.latest = first + uint32(way)
	return &lines[way]
}

// empty drops every line, and writes none back.
func (c *cache) empty() {
	for _, set := range c.occupied {
		lines, _ := c.open(set)
		for way := range lines {
			lines[way] = emptyLine
		}
	}
	if c.hierarchy.trial.isRunning { // the lines will be back
		return
	}
	for _, set := range c.occupied {
		c.isOccupied[set] = false
	}
	c.occupied = c.occupied[:0]
}

// writeAround times a write-back or a write by DMA, and returns the cycle of its end. From level on, it
// goes to the first write-back cache that has the line, or else to DRAM. It leaves replacement order alone.
func (h *Hierarchy) writeAround(level int, address, bytes uint32, now uint64) uint64 {
	for _, c := range h.levels[min(level, len(h.levels)):] {
		if line := c.find(c.tagOf(address)); line != nil {
			if now = c.enter(now, bytes); c.Write == fabric.WriteBack {
				line.dirty = true
				return now
			}
		}
	}
	return h.dram.serve(address, bytes, now).ready
}

// readAround is writeAround for a read by DMA.
func (h *Hierarchy) readAround(address, bytes uint32, now uint64) uint64 {
	for _, c := range h.levels {
		if line := c.find(c.tagOf(address)); line != nil {
			return max(c.enter(now, bytes), line.Ready)
		}
	}
	return h.dram.serve(address, bytes, now).ready
}
