package caches

// stream is what the prefetcher of one cache knows of one site.
type stream struct {
	last uint32 // the address that it last heard of
	// The distance from the address before that, in bytes and in lines.
	byteStep, lineStep uint32
	ahead              int // how many strides beyond the last address it has asked for
}

// follow returns the stride in bytes, or 0 if the last two steps differ. A site whose stride is
// less than a line shows up only once per line, so steps of equally many lines also count as equal.
func (s *stream) follow(address uint32, lineShift uint8) (stride uint32) {
	byteStep, lineStep := address-s.last, address>>lineShift-s.last>>lineShift
	switch {
	case lineStep == 0:
		return 0
	case byteStep == s.byteStep:
		stride = byteStep
	case lineStep == s.lineStep:
		stride = lineStep << lineShift
	default:
		s.ahead = 0
	}
	*s = stream{last: address, byteStep: byteStep, lineStep: lineStep, ahead: max(s.ahead-1, 0)}
	return stride
}

// prefetch hears of a miss, or of the first use of a prefetched line. Once a site has a
// stride, it keeps the cache a fixed number of strides ahead.
func (c *cache) prefetch(site *Site, address uint32, now uint64) {
	s := &site.streams[c.level]
	stride := s.follow(address, c.lineShift&31)
	for stride != 0 && s.ahead < c.Prefetch {
		s.ahead++
		wanted := address + uint32(s.ahead)*stride
		if c.find(c.tagOf(wanted)) == nil && !c.hierarchy.scratchpadHolds(wanted) {
			c.Prefetches++
			line, _ := c.fetch(request{site: site, address: wanted}, now)
			line.prefetched = true
		}
	}
}
