package wheel

import (
	"iter"
	"math/bits"
)

// slotSet has a bit for each slot, in groups of 64.
type slotSet []uint64

func newSlotSet(slots int) slotSet { return make(slotSet, (slots+63)/64) }

func (set slotSet) add(s *Slot)    { set[s.group] |= s.bit }
func (set slotSet) remove(s *Slot) { set[s.group] &^= s.bit }

func (set slotSet) addAll(other slotSet) {
	for group, members := range other {
		set[group] |= members
	}
}

// slotsOf goes through a set in order. The slot in hand may be removed.
func (w *Wheel) slotsOf(set slotSet) iter.Seq[*Slot] {
	return func(yield func(*Slot) bool) {
		for group, members := range set {
			for ; members != 0; members &= members - 1 {
				if !yield(&w.Slots[group*64+bits.TrailingZeros64(members)]) {
					return
				}
			}
		}
	}
}

// involve adds to w.involved every slot that may have a token or be able to fire.
func (w *Wheel) involve() {
	for _, s := range w.sources {
		w.involved.add(s)
	}
	w.involved.addAll(w.active)
	for s := range w.slotsOf(w.active) {
		for i := range s.Outputs {
			w.involved.add(s.Outputs[i].Consumer)
		}
	}
}
