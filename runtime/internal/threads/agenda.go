package threads

import (
	"math"
	"math/bits"
	"slices"
)

// turn is the sort key of a ready strand. From the high bits down, it holds a cycle counted from the
// agenda's epoch, the strand's rank within that cycle, and its place in the list of ready strands.
type turn uint64

const (
	placeBits  = 10
	placeMask  = 1<<placeBits - 1
	cycleShift = 2 * placeBits
	// farCycle replaces any cycle that is too far from the epoch to fit.
	farCycle = math.MaxUint64>>cycleShift - 1
	noTurn   = turn(math.MaxUint64)
)

const _ = uint(placeMask - MaxRunning) // every strand has a place

// agenda finds whose turn is next. Which thread that is can seldom be predicted, so it is a
// tournament tree, which takes no branches.
type agenda struct {
	ready []*strand // those that wait only for the clock
	now   uint64
	epoch uint64
	// tree is laid out as a heap: tree[i] is the earliest turn under node i, the root is 1,
	// and the second half is leaves.
	tree []turn
}

func (a *agenda) first() *strand { return a.ready[a.tree[1]&placeMask] }

func (a *agenda) leaf(place int) *turn { return &a.tree[len(a.tree)/2+place] }

// turnOf ranks the strands of a cycle in an order that rotates with the cycle.
func (a *agenda) turnOf(t *strand) turn {
	count := uint32(len(a.ready))
	rank := uint32(t.place) - uint32(t.cycle)%count
	rank += count & uint32(int32(rank)>>31)
	return turn(min(t.cycle-a.epoch, farCycle)<<cycleShift | uint64(rank)<<placeBits | uint64(t.place))
}

// postpone gives a ready strand a turn in a later cycle.
func (a *agenda) postpone(t *strand, cycle uint64) {
	t.cycle = cycle
	tree, first := a.tree, a.turnOf(t)
	for node := len(tree)/2 + t.place; node > 1; node /= 2 {
		tree[node] = first
		first = min(first, tree[node^1])
	}
	if tree[1] = first; first>>cycleShift == farCycle {
		a.rebuild()
	}
}

func (a *agenda) add(t *strand, cycle uint64) {
	t.cycle, t.rank = cycle, 0
	a.keepRanks()
	a.ready = append(a.ready, t)
	a.rebuild()
}

func (a *agenda) remove(t *strand) {
	a.keepRanks()
	a.ready = slices.Delete(a.ready, t.place, t.place+1)
	a.rebuild()
}

// keepRanks saves the ranks before the ready list changes, so that the order within this cycle stays the same.
func (a *agenda) keepRanks() {
	for place, t := range a.ready {
		t.rank = *a.leaf(place) >> placeBits & placeMask
	}
}

func (a *agenda) rebuild() {
	leaves := 1 << bits.Len(uint(max(len(a.ready), 1)-1))
	a.tree, a.epoch = slices.Grow(a.tree[:0], 2*leaves)[:2*leaves], math.MaxUint64
	for _, t := range a.ready {
		a.epoch = min(a.epoch, t.cycle)
	}
	for place := len(a.ready); place < leaves; place++ {
		*a.leaf(place) = noTurn
	}
	for place, t := range a.ready {
		if t.place = place; t.cycle == a.now {
			*a.leaf(place) = t.rank<<placeBits | turn(place)
		} else {
			*a.leaf(place) = a.turnOf(t)
		}
	}
	for node := leaves - 1; node > 0; node-- {
		a.tree[node] = min(a.tree[2*node], a.tree[2*node+1])
	}
}
