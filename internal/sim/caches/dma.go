package caches

import "github.com/weft/weft/internal/sim/memory"

// dma is the engine that all transfers share.
type dma struct {
	DMATraffic
	engine     channel
	lastTicket Ticket
}

// issue returns the cycle in which the engine takes up some bytes of a transfer that starts now.
func (s *scratchpad) issue(now uint64, bytes uint32) uint64 {
	s.Bytes += uint64(bytes)
	return s.engine.book(now+uint64(s.DMALatency), bytes)
}

// Transfer is some rows of bytes to copy, each of which starts a stride after the one before.
type Transfer struct {
	To, From             memory.Address
	ToStride, FromStride uint64
	RowBytes, Rows       uint64
}

// Ticket stands for a transfer. It is the cycle in which that ends.
type Ticket uint64

// Wait returns how many cycles a transfer still takes, or false for a ticket later than any handed out.
func (h *Hierarchy) Wait(cycle uint64, ticket Ticket) (cycles uint64, isKnown bool) {
	if ticket > h.scratchpad.lastTicket {
		return 0, false
	}
	cycles = uint64(ticket) - min(uint64(ticket), cycle+h.trial.began)
	h.scratchpad.WaitCycles += cycles
	return cycles, true
}

// Start times a transfer. The fabric must have a scratchpad.
func (h *Hierarchy) Start(cycle uint64, t Transfer) Ticket {
	now := cycle + h.trial.began
	h.scratchpad.Transfers++
	done := now + uint64(h.scratchpad.DMALatency)
	for row := range t.Rows {
		to := t.To + row*t.ToStride
		for from, bytes := range h.piecesOf(t.From+row*t.FromStride, t.RowBytes) {
			read := h.readPiece(from, bytes, h.scratchpad.issue(now, bytes))
			for at, count := range h.piecesOf(to, uint64(bytes)) {
				done = max(done, h.writePiece(at, count, read))
			}
			to += uint64(bytes)
		}
	}
	h.scratchpad.lastTicket = max(h.scratchpad.lastTicket, Ticket(done))
	return Ticket(done)
}

func (h *Hierarchy) readPiece(from memory.Address, bytes uint32, now uint64) uint64 {
	if line := h.occupy(from, now); line != nil {
		return line.Ready
	}
	return h.readAround(uint32(from), bytes, now)
}

func (h *Hierarchy) writePiece(to memory.Address, bytes uint32, now uint64) uint64 {
	if line := h.occupy(to, now); line != nil {
		line.dirty = true
		return line.Ready
	}
	return h.writeAround(0, uint32(to), bytes, now)
}

// occupy makes accesses to a line of the scratchpad wait until a cycle. It returns nil for any other address.
func (h *Hierarchy) occupy(address memory.Address, until uint64) *Line {
	place, isHeld := h.scratchpad.find(h.tagOf(address))
	if !isHeld {
		return nil
	}
	h.scratchpad.Lines++
	line := &h.Lines[place]
	line.Ready, line.WriteTag = max(line.Ready, until), noTag
	return line
}
