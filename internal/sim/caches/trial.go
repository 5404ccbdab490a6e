package caches

import (
	"slices"
	"unsafe"
)

// trial remembers enough to undo some accesses. Hits change the front's lines without a trace, so
// those are copied whole. The sets of other levels, the sites and the scratchpad's blocks are
// saved as they change.
type trial struct {
	isRunning bool
	began     uint64
	tally     Tally // takes the counts, which are discarded
	front     []Line
	sites     []savedSite
	layout    *layout // nil until it changes
}

type savedSite struct {
	at   *Site
	once Site
}

// journal holds the sets of a cache as they were before the running trial.
type journal struct {
	isKept  bool
	isSaved []bool // by set
	sets    []uint32
	lines   []Line
}

// Trial runs work on a clock that starts from 0 in the given cycle, and then undoes its accesses and
// their counts. It returns how many bytes that has copied. Trials do not nest, and h may be nil.
func (h *Hierarchy) Trial(cycle uint64, work func()) (copied uint64) {
	if h == nil {
		work()
		return 0
	}
	h.releaseSites()
	t := &h.trial
	t.isRunning, t.began, t.front = true, cycle, append(t.front[:0], h.Lines...)
	settled, dram, dma := h.Settled, h.dram, h.scratchpad.dma
	h.dram.banks = slices.Clone(dram.banks)
	var states []cacheState
	for _, c := range h.levels {
		states = append(states, c.cacheState)
		c.freeAt, c.journal.isKept = slices.Clone(c.freeAt), c.level > 0
		if c.journal.isSaved == nil {
			c.journal.isSaved = make([]bool, c.Sets())
		}
	}

	work()

	lines := copy(h.Lines, t.front)
	for level, c := range h.levels {
		c.cacheState = states[level]
		lines += c.journal.restore(c.lines, c.Ways)
	}
	h.Settled, h.dram, h.scratchpad.dma = settled, dram, dma
	if t.layout != nil {
		h.scratchpad.layout = *t.layout
	}
	h.releaseSites()
	for _, site := range slices.Backward(t.sites) {
		*site.at = site.once
	}
	t.isRunning, t.began, t.sites, t.layout = false, 0, t.sites[:0], nil
	return 2 * uint64(lines) * uint64(unsafe.Sizeof(Line{}))
}

func (t *trial) saveSite(s *Site) {
	if t.isRunning {
		t.sites = append(t.sites, savedSite{s, *s})
	}
}

// saveLayout comes before each change to the blocks of the scratchpad.
func (h *Hierarchy) saveLayout() {
	if t := &h.trial; t.isRunning && t.layout == nil {
		saved := h.scratchpad.layout
		t.layout, h.scratchpad.layout = &saved, saved.clone()
	}
}

func (j *journal) save(set uint32, lines []Line) {
	if !j.isSaved[set] {
		j.isSaved[set], j.sets, j.lines = true, append(j.sets, set), append(j.lines, lines...)
	}
}

func (j *journal) restore(lines []Line, ways int) (count int) {
	for i, set := range j.sets {
		count += copy(lines[int(set)*ways:], j.lines[i*ways:][:ways])
		j.isSaved[set] = false
	}
	j.isKept, j.sets, j.lines = false, j.sets[:0], j.lines[:0]
	return count
}
