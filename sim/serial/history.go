package serial

import "github.com/weft/weft/ir/arith"

// longestSpin is the most iterations after which a loop is seen to be back where it was.
// One is too few: an optimiser makes a single loop of a retry inside a retry.
const longestSpin = 16

// history is how the latest iterations of a loop began, since memory last changed.
type history struct {
	count   int
	changes int
	actions [longestSpin]int
	values  []uint64 // a ring like actions, with a value for each head
}

func (h *history) add(e *engine, l *loop) {
	if h.changes != e.changes {
		h.count, h.changes = 0, e.changes
	}
	place := h.count % longestSpin
	if missing := (place+1)*len(l.heads) - len(h.values); missing > 0 {
		h.values = append(h.values, make([]uint64, missing)...)
	}
	for i := range l.heads {
		h.values[place*len(l.heads)+i] = e.slots[l.heads[i].out].value
	}
	h.actions[place] = e.actions
	h.count++
}

// actionsSinceSame looks for the latest iteration that began as the next one does.
func (h *history) actionsSinceSame(e *engine, l *loop) (actions int, seen bool) {
	if h.changes != e.changes {
		return 0, false
	}
	for iteration := h.count - 1; iteration >= max(0, h.count-longestSpin); iteration-- {
		if place := iteration % longestSpin; e.headsHold(l, h.values[place*len(l.heads):]) {
			return e.actions - h.actions[place], true
		}
	}
	return 0, false
}

func (e *engine) headsHold(l *loop, values []uint64) bool {
	for i := range l.heads {
		if head := &l.heads[i]; head.Type != arith.None && e.slots[head.out].value != values[i] {
			return false
		}
	}
	return true
}
