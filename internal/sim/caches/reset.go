package caches

// Reset prepares h, which may be nil, for a run whose clock starts again. The counts go on.
func (h *Hierarchy) Reset() {
	if h == nil {
		return
	}
	h.makeCold()
	for _, c := range h.levels {
		clear(c.freeAt)
		c.cacheState = cacheState{CacheTraffic: c.CacheTraffic, port: c.port.rewound(), freeAt: c.freeAt}
	}
	h.dram.bus = h.dram.bus.rewound()
	for i := range h.dram.banks {
		h.dram.banks[i].freeAt = 0
	}
	s := &h.scratchpad
	for base := range s.buffers {
		h.RemoveBuffer(base)
	}
	h.Settled, s.engine, s.lastTicket, s.idleFrom = 0, s.engine.rewound(), 0, 0
	for _, site := range h.hostSites { // the engines are made anew, with their sites
		clear(site.streams[:])
	}
}

func (c *channel) rewound() channel { return channel{bytesPerCycle: c.bytesPerCycle} }

// BeginKernel comes before each call to a kernel. h may be nil.
func (h *Hierarchy) BeginKernel() {
	if h != nil && h.config.Cold {
		h.makeCold()
	}
}

// makeCold empties the caches and the scratchpad, except for the program's buffers. It writes nothing back.
func (h *Hierarchy) makeCold() {
	for _, c := range h.levels {
		c.empty()
	}
	h.dram.closeRows()
	h.dropArrays()
}
