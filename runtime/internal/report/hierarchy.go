package report

// maxAccessRows is how many of the most stalled accesses a page lists.
const maxAccessRows = 40

// Hierarchy is what the caches, DRAM and the scratchpad have done.
type Hierarchy struct {
	Caches             []Cache    `json:"caches"`
	DRAMBytes          uint64     `json:"dramBytes"`
	ScratchpadAccesses uint64     `json:"scratchpadAccesses"`
	DMABytes           uint64     `json:"dmaBytes"`
	Accesses           []Accesses `json:"accesses"` // the most stalled first
	Omitted            int        `json:"omitted"`  // entries beyond those
}

// Cache is one level.
type Cache struct {
	Name       string `json:"name"`
	Hits       uint64 `json:"hits"`
	Misses     uint64 `json:"misses"`
	Prefetches uint64 `json:"prefetches"`
	WriteBacks uint64 `json:"writeBacks"`
}

// Accesses are those from one line of the source to one array.
type Accesses struct {
	Source             string   `json:"source"`
	Array              string   `json:"array"`
	Kernel             string   `json:"kernel"` // empty for the host core
	Accesses           uint64   `json:"accesses"`
	ScratchpadAccesses uint64   `json:"scratchpadAccesses"`
	Hits               []uint64 `json:"hits"`
	Misses             []uint64 `json:"misses"`
	StallCycles        uint64   `json:"stallCycles"`
	DRAMBytes          uint64   `json:"dramBytes"`
}

// Add appends an entry, while there is room.
func (h *Hierarchy) Add(accesses Accesses) {
	if len(h.Accesses) == maxAccessRows {
		h.Omitted++
		return
	}
	h.Accesses = append(h.Accesses, accesses)
}
