package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

// lateness is what memory has delayed. Whatever waits for it holds the whole pipeline, so
// the schedule that was settled in translation stays true, and only moves to later cycles.
// A thread's pipeline cycles are those of its clock, less those in which it was held.
type lateness struct {
	// hierarchy times the accesses of a thread that is alone, and may be nil. Register code then
	// logs them, and they are timed a batch at a time.
	hierarchy Hierarchy
	held      uint64
	loads     []lateLoad // in the order in which they are due
	stores    []bufferedStore
	// movedUntil counts in bytes, at wordBytes to a cycle. It is when a copy or the library can ask for its next line.
	movedUntil uint64
}

// Hierarchy is a memory that may take longer than its latencies say.
type Hierarchy interface {
	// Delay makes an access in a cycle, and returns by how many it is late.
	Delay(cycle uint64, address memory.Address, size uint64, write bool, site *sim.Site) uint64
	LineBytes() uint64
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

// UseHierarchy makes h time the thread's accesses for as long as it is alone.
func (t *Thread) UseHierarchy(h Hierarchy) {
	t.hierarchy = h
	t.startLogging()
}

// MemoryStalls returns the cycles in which the core waited for accesses that were late.
func (t *Thread) MemoryStalls() uint64 { return t.held - t.stalls }

func (t *Thread) hold(cycles uint64) {
	t.cycles += cycles
	t.held += cycles
	if t.strand == nil {
		t.nextCheck += cycles // or the places of the checks would depend on when the log is timed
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
	if t.strand == nil {
		t.timeLog()
	}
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

// timeLog times the accesses that a thread has made while it is alone.
func (t *Thread) timeLog() {
	heldBefore := t.held
	for i := range t.calls.Log {
		access := &t.calls.Log[i]
		cycle, place := access.Cycle-heldBefore, access.Place
		if len(t.loads) > 0 {
			t.awaitLoads(cycle)
		}
		if delay := t.hierarchy.Delay(cycle+t.held, access.Address, place.Size, place.Write, place.Site); delay > 0 {
			t.overlap(cycle, access.Address, place, delay)
		}
	}
	t.calls.Log = t.calls.Log[:0]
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

// moveAlone times the bytes that a copy or the library moves. It asks for each line as it
// reaches it, and waits for none until it ends.
func (t *Thread) moveAlone(address memory.Address, size uint64, write bool, site *sim.Site) {
	unpaid, line := t.unpaid(), t.hierarchy.LineBytes()
	t.movedUntil = max(t.movedUntil, (t.cycles+unpaid)*wordBytes)
	for end := address + min(size, t.Space().Remaining(address)); address < end; {
		part := min(end-address, line-address%line)
		delay := t.hierarchy.Delay(t.movedUntil/wordBytes, address, part, write, site)
		address, t.movedUntil = address+part, t.movedUntil+part
		if delay > 0 {
			t.movesEnd = max(t.movesEnd, t.movedUntil/wordBytes+delay-unpaid)
		}
	}
}
