package timing

import (
	"container/heap"
	"math"
	"slices"
)

// offRecurrence is the slack of an arc that lies on no cycle.
const offRecurrence = math.MaxInt32

// slacks returns how many cycles each arc could gain before the interval grew.
//
// A schedule leaves each arc some idle time, and round a cycle those times add up to
// its slack. None is negative, so Dijkstra's algorithm finds the least.
func (l *Loop) slacks(schedule []int, interval int) []int {
	idle := func(arc *Arc) int { return schedule[arc.Head] - schedule[arc.Tail] - arc.Delay(interval) }
	forward, backward := make(steps, len(l.Cells)), make(steps, len(l.Cells))
	for i := range l.Arcs {
		arc := &l.Arcs[i]
		if !l.Cycles.Joined(arc.Tail, arc.Head) {
			continue
		}
		forward[arc.Tail] = append(forward[arc.Tail], step{arc.Head, idle(arc)})
		backward[arc.Head] = append(backward[arc.Head], step{arc.Tail, idle(arc)})
	}
	slacks := slices.Repeat([]int{offRecurrence}, len(l.Arcs))
	lastHead := -1
	for _, back := range l.Arcs {
		if back.Lag == 0 || !l.Cycles.Joined(back.Tail, back.Head) || back.Head == lastHead {
			continue
		}
		lastHead = back.Head
		from, to := forward.leastIdle(back.Head), backward.leastIdle(back.Head)
		for i := range l.Arcs {
			arc := &l.Arcs[i]
			slacks[i] = min(slacks[i], from[arc.Tail]+idle(arc)+to[arc.Head])
		}
	}
	return slacks
}

// step leads to a cell, with so much idle time on the way.
type step struct {
	cell, idle int
}

// steps lists those that leave each cell.
type steps [][]step

// leastIdle returns the least idle time on a path from one cell to each, or
// offRecurrence where there is no path.
func (s steps) leastIdle(from int) []int {
	least := slices.Repeat([]int{offRecurrence}, len(s))
	least[from] = 0
	for pending := (stepHeap{{cell: from}}); len(pending) > 0; {
		at := pending[0]
		heap.Pop(&pending)
		if at.idle > least[at.cell] {
			continue
		}
		for _, next := range s[at.cell] {
			if next.idle += at.idle; next.idle < least[next.cell] {
				least[next.cell] = next.idle
				heap.Push(&pending, next)
			}
		}
	}
	return least
}

type stepHeap []step

func (h *stepHeap) Len() int           { return len(*h) }
func (h *stepHeap) Less(i, j int) bool { return (*h)[i].idle < (*h)[j].idle }
func (h *stepHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *stepHeap) Push(x any)         { *h = append(*h, x.(step)) }

func (h *stepHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
