package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

// lateness tracks the accesses that memory has delayed. Waiting for one holds the
// whole pipeline, so the schedule from translation stays valid and only moves to later
// cycles. A thread's pipeline cycle is its clock less the cycles in which it was held.
type lateness struct {
	held   uint64
	loads  []lateLoad // in the order in which they are due
	stores []bufferedStore
	// movedUntil is when a copy or the library can ask for its next line, in units of 1/wordBytes of a cycle.
	movedUntil uint64
}

type lateLoad struct {
	// due is twice the pipeline cycle of the instruction that waits for it, plus one if that follows the cycle's access.
	due     uint64
	arrives uint64
}

// bufferedStore is an entry of the store buffer.
type bufferedStore struct {
	block  memory.Address // over entryBytes
	bytes  uint64         // a bit for each that it holds
	leaves uint64
}

const entryBytes = 64

// MemoryStalls returns the cycles in which the core waited for accesses that were late.
func (t *Thread) MemoryStalls() uint64 { return t.held - t.stalls }

func (t *Thread) hold(cycles uint64) {
	t.cycles += cycles
	t.held += cycles
	if t.strand == nil {
		t.nextCheck += cycles // or the places of the checks would depend on which hits compiled code makes
	}
}

// holdUntil keeps the instruction of a pipeline cycle from issuing before a cycle of the clock.
func (t *Thread) holdUntil(due, cycle uint64) {
	if now := due + t.held; cycle > now {
		t.hold(cycle - now)
	}
}

// pipelineCycle returns that of the instruction which lies unpaid cycles after the clock.
func (t *Thread) pipelineCycle(unpaid uint64) uint64 { return t.cycles + unpaid - t.held }

// awaitLoads waits for the late loads that are due before the access of a pipeline cycle.
func (t *Thread) awaitLoads(cycle uint64) {
	for len(t.loads) > 0 && t.loads[0].due <= 2*cycle {
		t.holdUntil(t.loads[0].due/2, t.loads[0].arrives)
		t.loads = slices.Delete(t.loads, 0, 1)
	}
}

// catchUp makes the clock right for the instruction that lies unpaid cycles after it.
func (t *Thread) catchUp(unpaid uint64) {
	t.awaitLoads(t.pipelineCycle(unpaid))
}

// drain is catchUp for an instruction that waits for every earlier access.
func (t *Thread) drain(unpaid uint64) {
	t.catchUp(unpaid)
	now := t.pipelineCycle(unpaid)
	for _, load := range t.loads {
		t.holdUntil(now, load.arrives)
	}
	for _, store := range t.stores {
		t.holdUntil(now, store.leaves)
	}
	t.loads, t.stores = t.loads[:0], t.stores[:0]
}

// overlap lets the core go on from a plain access that issued in a pipeline cycle and is late.
func (t *Thread) overlap(cycle uint64, address memory.Address, place *sim.PlainPlace, delay uint64) {
	now := cycle + t.held
	t.retireStores(now)
	block, bytes := address/entryBytes, (uint64(1)<<place.Size-1)<<(address%entryBytes)
	entry := slices.IndexFunc(t.stores, func(s bufferedStore) bool { return s.block == block })
	switch {
	case place.Write && entry >= 0:
		t.stores[entry].bytes |= bytes
		t.stores[entry].leaves = max(t.stores[entry].leaves, now+delay)
	case place.Write:
		if t.stores = append(t.stores, bufferedStore{block, bytes, now + delay}); len(t.stores) > t.machine.costs.StoreBuffer {
			first := slices.MinFunc(t.stores, func(a, b bufferedStore) int { return cmp.Compare(a.leaves, b.leaves) })
			t.holdUntil(cycle, first.leaves)
		}
	case entry < 0 || t.stores[entry].bytes&bytes != bytes:
		load := lateLoad{due: 2*cycle + place.Patience, arrives: now + t.machine.costs.Load + delay}
		behind := len(t.loads)
		for behind > 0 && t.loads[behind-1].due > load.due {
			behind--
		}
		t.loads = slices.Insert(t.loads, behind, load)
	}
}

func (t *Thread) retireStores(now uint64) {
	t.stores = slices.DeleteFunc(t.stores, func(s bufferedStore) bool { return s.leaves <= now })
}
