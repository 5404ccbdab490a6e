package memory

import "fmt"

// arenaCount is how many threads get addresses of their own. Further ones share.
const arenaCount = 1 << 10

// arenaWindows is how many windows an arena can have.
const arenaWindows = 1 << 20

// arena is where one thread allocates. See [Space.Split] for when it has windows.
type arena struct {
	layout
	windows []Window
	freed   freedWindows
}

// Split says that there are several threads from now on. A trial undoes that, but cannot start after it.
//
// In a trial, each thread then gets windows of its own, so that its addresses do not depend on what
// the others do meanwhile. Only [Space.Bytes] and the checked accesses reach those allocations.
func (s *Space) Split() { s.split = true }

func (s *Space) usesArenaWindows() bool { return s.split && s.checkpoint != nil }

// IsSplit reports whether Split has been called.
func (s *Space) IsSplit() bool { return s.split }

// arenaIndex gives the first arena to what belongs to no thread.
func arenaIndex(thread Owner) uint64 { return uint64(thread+1) % arenaCount }

func (s *Space) arenaOf(thread Owner) *arena {
	index := arenaIndex(thread)
	for uint64(len(s.arenas)) <= index {
		s.arenas = append(s.arenas, arena{layout: newLayout(Owner(len(s.arenas) - 1))})
	}
	return &s.arenas[index]
}

// The windows of the arenas follow the others. The bits of an arena's number and of a
// place in it alternate, so that the first threads' first allocations have addresses of
// 48 bits, as programs that keep a tag in a pointer expect.
const (
	lowArenaBits  = 3
	lowPlaceBits  = 12
	highArenaBits = 7

	highArenaShift = lowArenaBits + lowPlaceBits
	highPlaceShift = highArenaShift + highArenaBits
)

func lowBits(word uint64, count int) uint64 { return word & (1<<count - 1) }

func (s *Space) newArenaWindow(thread Owner) (uint64, error) {
	a, index := s.arenaOf(thread), arenaIndex(thread)
	place := uint64(len(a.windows))
	if place == arenaWindows {
		return 0, fmt.Errorf("a thread has more than %d allocations", arenaWindows)
	}
	a.windows = append(a.windows, Window{})
	number := lowBits(index, lowArenaBits) | lowBits(place, lowPlaceBits)<<lowArenaBits |
		index>>lowArenaBits<<highArenaShift | place>>lowPlaceBits<<highPlaceShift
	return uint64(len(s.windows)) + number, nil
}

// arenaWindow returns nil if no arena has the window.
func (s *Space) arenaWindow(window uint64) *Window {
	number := window - uint64(len(s.windows))
	index := lowBits(number, lowArenaBits) | lowBits(number>>highArenaShift, highArenaBits)<<lowArenaBits
	place := lowBits(number>>lowArenaBits, lowPlaceBits) | number>>highPlaceShift<<lowPlaceBits
	if index >= uint64(len(s.arenas)) || place >= uint64(len(s.arenas[index].windows)) {
		return nil
	}
	return &s.arenas[index].windows[place]
}
