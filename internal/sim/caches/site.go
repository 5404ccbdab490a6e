package caches

import (
	"math"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

// Kind says what an access does to its bytes.
type Kind uint8

// The kinds. Only one that reads waits for the bytes of its line.
const (
	Read Kind = 1 << iota
	Write
	Update = Read | Write
)

// KindOf returns the kind of an actor that accesses memory.
func KindOf(actor ir.Kind) Kind {
	switch actor {
	case ir.Load:
		return Read
	case ir.Store:
		return Write
	default:
		return Update
	}
}

// Site is one instruction that accesses memory. Its fields are exported for generated code.
type Site struct {
	// Origin names the array whose accesses Tally counts. It is noOrigin while the site is released.
	Origin memory.Origin
	Tally  *Tally
	// Accesses have yet to be added to Tally.
	Accesses [homes]uint64
	// Asked is the cycle of its latest [Site.Access].
	Asked uint64
	// Next is the first cycle from which its next access may go on, as results leave in order.
	Next uint64

	Kind  Kind
	Bytes uint32

	hierarchy *Hierarchy
	client    *Client
	pos       ir.Position
	streams   [fabric.MaxCacheLevels]stream
	missed    int // levels in which the running access has missed
	// earlier is the tally before the current one, as many sites alternate between two arrays.
	earlier *Tally
}

const (
	noOrigin = math.MaxUint32
	never    = math.MaxUint64
)

// SiteOf returns the site of a slot's instruction, or nil if that does not reach the caches.
func (c *Client) SiteOf(in *fabric.Instruction, pos ir.Position) *Site {
	if !in.UsesBanks() || in.MMIO {
		return nil
	}
	return c.NewSite(pos, KindOf(in.Kind.Actor()), in.Bytes())
}

// NewSite describes an instruction whose accesses have so many bytes.
func (c *Client) NewSite(pos ir.Position, kind Kind, bytes int) *Site {
	pos.Column = 0
	s := &Site{Origin: noOrigin, Asked: never, Kind: kind, Bytes: uint32(bytes), hierarchy: c.hierarchy, client: c, pos: pos}
	if h := c.hierarchy; c == h.Host() {
		h.hostSites = append(h.hostSites, s)
	}
	return s
}

// Front returns the [Front] of the site's hierarchy.
func (s *Site) Front() *Front { return &s.hierarchy.Front }

// Access makes the access of a slot in a cycle, and returns by how many cycles it is later than
// a hit. Asked twice in a cycle, it gives the same answer and repeats nothing.
func (s *Site) Access(cycle uint64, address memory.Address) (late uint64) {
	if s.Asked != cycle {
		leaves := max(s.reach(cycle, address, s.Bytes), s.Next)
		s.Asked, s.Next = cycle, leaves+1
		s.Tally.stall(cycle, leaves)
	}
	return s.Next - 1 - cycle
}

// Delay is [Site.Access] for a host core, whose accesses need not end in order.
func (s *Site) Delay(cycle uint64, address memory.Address) (late uint64) {
	s.hierarchy.Settled = cycle + s.hierarchy.trial.began
	return s.Move(cycle, address, s.Bytes)
}

// Move is [Site.Delay] for any number of bytes, in a cycle that may lie ahead of the core.
func (s *Site) Move(cycle uint64, address memory.Address, bytes uint32) (late uint64) {
	h := s.hierarchy
	now := cycle + h.trial.began
	leaves := s.reach(now, address, bytes)
	s.Tally.stall(now, leaves)
	return leaves - now
}

// reach counts an access, and returns the cycle from which it goes on as a hit would.
func (s *Site) reach(now uint64, address memory.Address, bytes uint32) uint64 {
	h := s.hierarchy
	if origin := h.space.OriginOf(address); origin != s.Origin {
		s.bind(origin)
	}
	line, tag := &h.Lines[*h.hintFor(address)], h.tagOf(address)
	if tag != h.tagOf(address+uint64(bytes)-1) || line.ReadTag != tag || s.Kind != Read && line.WriteTag != tag {
		return s.search(now, address, bytes)
	}
	s.Accesses[line.Home]++
	if h.HitsRefresh {
		h.use(line)
	}
	if s.Kind == Write {
		return now
	}
	return max(now, line.Ready)
}

// search is reach without a hint. An access to several lines counts once, with the deepest of its misses.
func (s *Site) search(now uint64, address memory.Address, bytes uint32) uint64 {
	h, home, done := s.hierarchy, inScratchpad, now
	movedBefore := h.dram.Bytes
	s.missed = 0
	for at, count := range h.piecesOf(address, uint64(bytes)) {
		if index, isHeld := h.scratchpad.find(h.tagOf(at)); isHeld {
			*h.hintFor(at), done = index, max(done, h.Lines[index].accessInScratchpad(s.Kind, now))
			continue
		}
		home = inCache
		served := h.serve(0, request{site: s, address: uint32(at), bytes: count, kind: s.Kind, demanded: true}, now)
		if len(h.levels) > 0 {
			*h.hintFor(at) = h.levels[0].latest
		}
		if s.Kind == Write {
			done = max(done, served.accepted)
		} else {
			done = max(done, served.ready)
		}
	}
	s.Accesses[home]++
	s.Tally.DRAMBytes += h.dram.Bytes - movedBefore
	for level := range s.missed {
		s.Tally.Misses[level]++
	}
	return done
}

// maxBound keeps the sites of threads that have ended from piling up.
const maxBound = 1 << 16

// bind makes the site count its accesses under another array.
func (s *Site) bind(origin memory.Origin) {
	h := s.hierarchy
	if s.Origin == noOrigin {
		if len(h.bound) >= maxBound {
			h.releaseSites()
		}
		h.bound = append(h.bound, s)
		h.trial.saveSite(s)
	}
	s.post()
	switch s.Origin = origin; {
	case h.trial.isRunning:
		s.Tally = &h.trial.tally
	case s.Tally != nil && s.Tally.Origin == origin:
	case s.earlier != nil && s.earlier.Origin == origin:
		s.Tally, s.earlier = s.earlier, s.Tally
	default:
		s.Tally, s.earlier = s.client.tallyOf(s.pos, origin), s.Tally
	}
}

func (s *Site) post() {
	if s.Tally != nil {
		s.Tally.Accesses += s.Accesses[inCache]
		s.Tally.ScratchpadAccesses += s.Accesses[inScratchpad]
		clear(s.Accesses[:])
	}
}

// releaseSites completes all tallies, and sends the next access of each site through [Site.bind].
func (h *Hierarchy) releaseSites() {
	for _, s := range h.bound {
		s.post()
		s.Origin = noOrigin
	}
	clear(h.bound)
	h.bound = h.bound[:0]
}
