package wheel

import "iter"

// Token is a word as its consumer reads it, with the first cycle in which it can be taken.
type Token struct {
	Word, At uint64
}

// Tokens goes through those that have been sent and not taken, oldest first.
func (ed *Edge) Tokens() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		c := ed.Head
		for left := ed.Credits; left > 0 && c.full && yield(Token{c.Word, c.at}); left-- {
			c = c.next
		}
	}
}

// CreditTimes goes through the first cycles in which the other credits can be spent.
func (ed *Edge) CreditTimes() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		c := ed.Tail
		for left := ed.Credits; left > 0 && !c.full && yield(c.at); left-- {
			c = c.next
		}
	}
}

// Refill replaces what an edge holds. Credits beyond those listed can be spent at once.
func (ed *Edge) Refill(tokens []Token, creditTimes []uint64) {
	ed.empty()
	for _, t := range tokens {
		ed.Tail.Word, ed.Tail.at, ed.Tail.full = t.Word, t.At, true
		ed.Tail = ed.Tail.next
	}
	c := ed.Tail
	for range int(ed.Credits) - len(tokens) - len(creditTimes) {
		c = c.next
	}
	for _, at := range creditTimes {
		c.at, c = at, c.next
	}
}

// Claims has bit i set if the PE of s already has a result in cycle now + i.
func (s *Slot) Claims(now uint64) uint64 {
	if s.pe == nil {
		return 0
	}
	return s.pe.claims >> (now - s.pe.pickedAt)
}

// Claim gives the PE of s a result in a cycle, after [Wheel.Vacate].
func (s *Slot) Claim(cycle uint64) { s.pe.claims |= 1 << (cycle - s.pe.pickedAt) }

// Vacate puts every slot and PE at rest in cycle Now, so that another engine can write its state.
func (w *Wheel) Vacate() {
	for i := range w.Slots {
		w.Slots[i].rest()
	}
	w.freePEs()
}

func (w *Wheel) freePEs() {
	for _, pe := range w.pes {
		pe.pickedAt, pe.claims = w.Now-1, 0
	}
}

// Resume works out what every slot waits for, in the state that another engine has written.
func (w *Wheel) Resume() {
	w.due.clear()
	for i := range w.Slots {
		w.active.add(&w.Slots[i])
		w.schedule(&w.Slots[i])
	}
}

// Inputs goes through the edges, and those from the host.
func (w *Wheel) Inputs() iter.Seq[*Edge] {
	return func(yield func(*Edge) bool) {
		for _, list := range [...][]*Edge{w.starts, w.edges} {
			for _, ed := range list {
				if !yield(ed) {
					return
				}
			}
		}
	}
}

// PEOf returns the slots of the PE of s, in order.
func (w *Wheel) PEOf(s *Slot) []Slot {
	if s.pe == nil {
		return w.Slots[s.Unit:][:1]
	}
	return w.Slots[s.pe.first : s.pe.last+1]
}
