package caches

import (
	"math"
	"slices"
)

// BeginLaunch comes just before an engine runs a launch of the client's configuration.
func (c *Client) BeginLaunch(cycle uint64, params []uint64) {
	h := c.hierarchy
	if c.launchedAt = cycle; h.scratchpad.Automatic {
		movedBefore := h.dram.Bytes
		h.bringArrays(cycle, params)
		c.DRAMBytesOfDMA += h.dram.Bytes - movedBefore
	}
}

// bringArrays moves into the scratchpad those arrays that the parameters of a launch point to
// and that fit. They stay until another needs their room.
func (h *Hierarchy) bringArrays(cycle uint64, params []uint64) {
	s := &h.scratchpad
	var absent []span
	for _, param := range params {
		base, size := h.space.DataAround(param)
		if size == 0 || size > uint64(s.Size) {
			continue
		}
		tags := h.spanOf(base, size)
		if array, isHeld := s.arrays[tags]; isHeld {
			array.idleFrom = cycle + h.patienceWith(tags)
			s.arrays[tags] = array
		} else if !slices.Contains(absent, tags) {
			absent = append(absent, tags)
		}
	}
	var arriving [][]uint32
	for _, tags := range absent {
		if places := h.admit(tags, cycle); len(places) > 0 {
			arriving = append(arriving, places)
		}
	}
	h.loadTogether(arriving, cycle)
}

// patienceWith returns for how many cycles an array stays in the scratchpad after a launch has named it.
// One for each byte is far more than a move takes, so short launches cannot keep DMA busy swapping arrays.
func (h *Hierarchy) patienceWith(tags span) uint64 { return uint64(tags.count) << h.LineShift }

// admit returns the places that an array gets, which are none if there is no room.
func (h *Hierarchy) admit(tags span, now uint64) (places []uint32) {
	s := &h.scratchpad
	if !h.makeRoom(int(tags.count), now) {
		return nil
	}
	for _, tag := range s.lacks(tags) {
		ready := h.readyInFirstCache(tag)
		place := h.hold(tag)
		h.Lines[place].Ready, places = ready, append(places, place)
	}
	if len(places) > 0 {
		idleFrom := now + h.patienceWith(tags)
		s.arrays[tags], s.idleFrom = block{places, idleFrom}, min(s.idleFrom, idleFrom)
	}
	return places
}

// notCached stands for the arrival of a line that the first cache did not have.
const notCached = math.MaxUint64

func (h *Hierarchy) readyInFirstCache(tag uint32) uint64 {
	if len(h.levels) > 0 {
		if line := h.levels[0].find(tag); line != nil {
			return line.Ready
		}
	}
	return notCached
}

// makeRoom moves idle arrays out, if that leaves enough vacant lines.
func (h *Hierarchy) makeRoom(lines int, now uint64) bool {
	s := &h.scratchpad
	if len(s.vacant) >= lines || now < s.idleFrom {
		return len(s.vacant) >= lines
	}
	room, arrays := len(s.vacant), s.arraysByIdleness()
	for i, tags := range arrays {
		array := s.arrays[tags]
		if room += len(array.places); room < lines {
			continue
		}
		if array.idleFrom > now {
			s.idleFrom = s.arrays[arrays[0]].idleFrom
			return false
		}
		for _, idle := range arrays[:i+1] {
			h.moveOut(idle, now)
		}
		return true
	}
	return false
}

// loadTogether takes a line of each array in turn, as a launch tends to need the start of all of them first.
func (h *Hierarchy) loadTogether(arrays [][]uint32, now uint64) {
	h.scratchpad.Transfers += uint64(len(arrays))
	for len(arrays) > 0 {
		for i, places := range arrays {
			line, start := &h.Lines[places[0]], h.scratchpad.issue(now, h.LineBytes())
			if line.Ready == notCached {
				line.Ready = h.readAround(line.tag<<h.LineShift, h.LineBytes(), start)
			}
			line.Ready, arrays[i] = max(line.Ready, start), places[1:]
			h.scratchpad.Lines++
		}
		arrays = slices.DeleteFunc(arrays, func(places []uint32) bool { return len(places) == 0 })
	}
}

// moveOut writes back the lines of an array that have changed.
func (h *Hierarchy) moveOut(tags span, now uint64) {
	s := &h.scratchpad
	before := s.Lines
	for _, place := range s.arrays[tags].places {
		if line := &h.Lines[place]; line.dirty {
			h.writeAround(0, line.tag<<h.LineShift, h.LineBytes(), s.issue(now, h.LineBytes()))
			s.Lines++
		}
	}
	if s.Lines > before {
		s.Transfers++
	}
	h.vacate(s.arrays[tags])
	delete(s.arrays, tags)
}

// dropArrays writes nothing back.
func (h *Hierarchy) dropArrays() {
	if len(h.scratchpad.arrays) == 0 {
		return
	}
	h.saveLayout()
	for _, tags := range h.scratchpad.arraysByIdleness() {
		h.vacate(h.scratchpad.arrays[tags])
	}
	clear(h.scratchpad.arrays)
}
