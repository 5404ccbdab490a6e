package rc11

// epoch counts the releases made in one slot. Zero is before the first action.
type epoch uint64

// slotID is a thread's index in vector clocks.
type slotID uint16

// progress is how much of one slot's history a view covers.
type progress struct {
	happened epoch // by happens-before
	// seen also covers what only the seq_cst order of fences has shown. That rules out
	// stale reads but does not rule out races. It is never less than happened.
	seen epoch
}

// view is a vector clock: a thread's frontier, or the summary that a release publishes.
type view struct {
	slots []progress // missing ones are zero
	// fence is the date of the latest seq_cst fence that happened before.
	fence uint64
}

func (v *view) of(slot slotID) progress {
	if int(slot) < len(v.slots) {
		return v.slots[slot]
	}
	return progress{}
}

func (v *view) widen(slots int) {
	if missing := slots - len(v.slots); missing > 0 {
		v.slots = append(v.slots, make([]progress, missing)...)
	}
}

func (v *view) clear() { v.slots, v.fence = v.slots[:0], 0 }

func (v *view) set(other *view) {
	v.slots, v.fence = append(v.slots[:0], other.slots...), other.fence
}

func (v *view) join(other *view) {
	common := min(len(v.slots), len(other.slots))
	own := v.slots[:common]
	for i, theirs := range other.slots[:common] {
		own[i].happened = max(own[i].happened, theirs.happened)
		own[i].seen = max(own[i].seen, theirs.seen)
	}
	if common < len(other.slots) {
		v.slots = append(v.slots, other.slots[common:]...)
	}
	v.fence = max(v.fence, other.fence)
}

// see makes v see what happened before other, without being ordered after it.
func (v *view) see(other *view) {
	v.widen(len(other.slots))
	for i, theirs := range other.slots {
		v.slots[i].seen = max(v.slots[i].seen, theirs.happened)
	}
}
