package runtime

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/runtime/internal/wording"
)

// MemoryStats describes the caches, DRAM and scratchpad, for host cores and fabrics together.
type MemoryStats struct {
	Caches     []CacheStats    `json:"caches"` // the nearest first
	DRAM       DRAMStats       `json:"dram"`
	Scratchpad ScratchpadStats `json:"scratchpad"`
	// Accesses has an entry for each line of the source and array that it has touched, the most stalled first.
	Accesses []AccessStats `json:"accesses"`
}

// CacheStats describes one level. Its hits and misses are those of the program's own accesses.
type CacheStats struct {
	Name       string `json:"name"`
	Hits       uint64 `json:"hits"`
	Misses     uint64 `json:"misses"`
	Prefetches uint64 `json:"prefetches"`
	WriteBacks uint64 `json:"write_backs"`
}

// DRAMStats counts reads and writes alike.
type DRAMStats struct {
	Requests  uint64 `json:"requests"`
	Bytes     uint64 `json:"bytes"`
	RowMisses uint64 `json:"row_misses"`
}

// ScratchpadStats counts explicit and automatic transfers alike.
type ScratchpadStats struct {
	Accesses      uint64 `json:"accesses"`
	DMATransfers  uint64 `json:"dma_transfers"`
	DMABytes      uint64 `json:"dma_bytes"`
	DMAWaitCycles uint64 `json:"dma_wait_cycles"` // of host cores
}

// AccessStats describes the accesses from one line of the source to one array.
type AccessStats struct {
	Source string `json:"source"`
	Array  string `json:"array"`
	// Kernel is empty for accesses of the host core.
	Kernel string `json:"kernel,omitempty"`
	// Accesses counts those that went to the scratchpad too.
	Accesses           uint64 `json:"accesses"`
	ScratchpadAccesses uint64 `json:"scratchpad_accesses"`
	// Hits and Misses have a count for each level of cache. A level sees the misses of the one before.
	Hits   []uint64 `json:"hits"`
	Misses []uint64 `json:"misses"`
	// StallCycles are those in which one of these accesses was later than a hit in the first cache.
	StallCycles uint64 `json:"stall_cycles"`
	// DRAMBytes were moved for them, prefetches and write-backs included.
	DRAMBytes uint64 `json:"dram_bytes"`
}

// memoryStats returns nil if memory is flat.
func (s *session) memoryStats() *MemoryStats {
	if s.hierarchy == nil {
		return nil
	}
	traffic := s.hierarchy.Traffic()
	m := &MemoryStats{Caches: []CacheStats{}, DRAM: DRAMStats(traffic.DRAM), Accesses: []AccessStats{}}
	m.Scratchpad = ScratchpadStats{DMATransfers: traffic.DMA.Transfers, DMABytes: traffic.DMA.Bytes, DMAWaitCycles: traffic.DMA.WaitCycles}
	for level, cache := range traffic.Caches {
		m.Caches = append(m.Caches, CacheStats{Name: fabric.CacheName(level), Prefetches: cache.Prefetches, WriteBacks: cache.WriteBacks})
	}
	s.addAccesses(m, "", s.hierarchy.Host().Tallies())
	for _, k := range s.kernels {
		var tallies []*caches.Tally
		for _, c := range k.loaded.Configurations {
			if c.Caches != nil {
				tallies = append(tallies, c.Caches.Tallies()...)
			}
		}
		s.addAccesses(m, k.loaded.Host.Name, tallies)
	}
	slices.SortStableFunc(m.Accesses, func(a, b AccessStats) int { return cmp.Compare(b.StallCycles, a.StallCycles) })
	return m
}

func (s *session) addAccesses(m *MemoryStats, kernel string, tallies []*caches.Tally) {
	for _, tally := range caches.Merged(tallies) {
		entry := AccessStats{
			Source: lineOf(tally.Pos), Array: s.space.DescribeOrigin(tally.Origin), Kernel: kernel,
			Accesses: tally.Accesses + tally.ScratchpadAccesses, ScratchpadAccesses: tally.ScratchpadAccesses,
			Hits: []uint64{}, Misses: tally.Misses[:len(m.Caches)], StallCycles: tally.StallCycles, DRAMBytes: tally.DRAMBytes,
		}
		arrived := tally.Accesses
		for level, misses := range entry.Misses {
			entry.Hits = append(entry.Hits, arrived-misses)
			m.Caches[level].Hits += arrived - misses
			m.Caches[level].Misses += misses
			arrived = misses
		}
		m.Scratchpad.Accesses += tally.ScratchpadAccesses
		m.Accesses = append(m.Accesses, entry)
	}
}

// hierarchyOf returns what the diagnosis of a configuration's loops needs to know of memory.
func (s *session) hierarchyOf(c *launch.Configuration) (h loops.Hierarchy) {
	if c.Caches == nil || c.Counts.Cycles == 0 {
		return h
	}
	bytes := c.Caches.DRAMBytesOfDMA
	for _, tally := range c.Caches.Tallies() {
		bytes += tally.DRAMBytes
		h.Accesses = append(h.Accesses, loops.LateAccesses{Pos: tally.Pos, Array: s.space.DescribeOrigin(tally.Origin), StallCycles: tally.StallCycles})
	}
	h.DRAMShare = float64(bytes) / float64(s.options.Fabric.Hierarchy.DRAM.BytesPerCycle) / float64(c.Counts.Cycles)
	return h
}

func (m *MemoryStats) summary() string {
	var facts []string
	for _, c := range m.Caches {
		facts = append(facts, fmt.Sprintf("%s %d hits and %d misses", c.Name, c.Hits, c.Misses))
	}
	if pad := m.Scratchpad; pad.Accesses+pad.DMABytes > 0 {
		facts = append(facts, fmt.Sprintf("scratchpad %s and %d bytes of DMA", wording.Counted(pad.Accesses, "access", "accesses"), pad.DMABytes))
	}
	return fmt.Sprintf("memory: %s", strings.Join(append(facts, fmt.Sprintf("DRAM %d bytes", m.DRAM.Bytes)), "; "))
}
