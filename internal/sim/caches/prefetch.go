package caches

// stream is what the prefetcher of one cache knows of one site. It counts in lines.
type stream struct {
	last, stride uint32
	ahead        int // how many strides beyond the last line it has asked for
}

// prefetch hears of a miss, or of the first use of a prefetched line. Once two strides in a row
// are equal, it keeps the cache a fixed number of them ahead.
func (c *cache) prefetch(site *Site, tag uint32, now uint64) {
	s := &site.streams[c.level]
	stride := tag - s.last
	if stride == 0 {
		return
	}
	if stride != s.stride {
		*s = stream{last: tag, stride: stride}
		return
	}
	for s.last, s.ahead = tag, max(s.ahead-1, 0); s.ahead < c.Prefetch; {
		s.ahead++
		wanted := c.tagOf((tag + uint32(s.ahead)*stride) << c.lineShift)
		if c.find(wanted) == nil {
			c.Prefetches++
			line, _ := c.fetch(request{site: site}, wanted, now)
			line.prefetched = true
		}
	}
}
