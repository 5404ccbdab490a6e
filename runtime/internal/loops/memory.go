package loops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/wording"
)

// Hierarchy is what the caches and DRAM did for one configuration. It is zero if memory is flat.
type Hierarchy struct {
	Accesses []LateAccesses
	// DRAMShare is the part of the configuration's cycles that DRAM's bus needed for its bytes.
	DRAMShare float64
}

// LateAccesses are those of one line of the source to one array.
type LateAccesses struct {
	Pos         ir.Position // without a column
	Array       string
	StallCycles uint64 // in which one of them was late
}

// latest returns the accesses of a loop that were late for longest, with their actors.
func (m *measurer) latest(loop *Loop) (worst LateAccesses, actors []ir.ActorID) {
	makes := func(id ir.ActorID, late LateAccesses) bool {
		actor := &m.Graph.Actors[id]
		return actor.Kind.HasAddress() && actor.Pos.File == late.Pos.File && actor.Pos.Line == late.Pos.Line
	}
	byStalls := func(a, b LateAccesses) int { return cmp.Compare(b.StallCycles, a.StallCycles) }
	for _, late := range slices.SortedStableFunc(slices.Values(m.Hierarchy.Accesses), byStalls) {
		actors = slices.DeleteFunc(slices.Clone(loop.actors), func(id ir.ActorID) bool { return !makes(id, late) })
		if len(actors) > 0 {
			return late, actors
		}
	}
	return LateAccesses{}, nil
}

// waitsForMemory reports whether late accesses explain most of what the mapping does not foresee,
// and that is more than anything which it does.
func (m *measurer) waitsForMemory(loop *Loop) bool {
	lost := loop.unforeseen() * float64(loop.Iterations)
	worst, _ := m.latest(loop)
	isMarked := loop.unforeseen() > max(loop.foreseen()-1, nearlyFullRate-1)
	return isMarked && float64(worst.StallCycles) > lost/2 && float64(m.most(loop.actors, bankConflicts)) < lost/2
}

func (m *measurer) diagnoseMemory(loop *Loop) Diagnosis {
	const busyShare = 0.7
	worst, actors := m.latest(loop)
	accesses := fmt.Sprintf("the accesses at %s to %s", m.lines(actors, loop), worst.Array)
	if share := min(m.Hierarchy.DRAMShare, 1); share >= busyShare {
		return Diagnosis{
			Cause: Memory, Actors: actors,
			Clause: fmt.Sprintf("because DRAM is busy for %s of the time, and %s wait for it", wording.Percent(uint64(100*share), 100), accesses),
			Advice: "Move fewer bytes: work on tiles that fit a cache or the scratchpad, or use narrower types. Or raise memory.dram.bytes_per_cycle.",
		}
	}
	return Diagnosis{
		Cause: Memory, Actors: actors, Clause: "because " + accesses + " wait for their lines to arrive",
		Advice: "Go through the data in order, work on tiles that fit a cache, or fetch ahead with DMA. " +
			"Deeper queues (--set queue_depth=N) keep more accesses under way.",
	}
}
