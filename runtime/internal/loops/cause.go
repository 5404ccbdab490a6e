package loops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/runtime/internal/wording"
	"github.com/weft/weft/sim"
)

// nearlyFullRate is the interval up to which nothing is said to hold a loop back.
const nearlyFullRate = 1.15

// Cause is what sets a loop's pace.
type Cause string

// The causes, as docs/guides/report.md lists them.
const (
	FullRate   Cause = "full rate"
	InnerLoops Cause = "inner loops"
	Recurrence Cause = "recurrence"
	Ordering   Cause = "ordering"
	Collisions Cause = "collisions"
	WastedWork Cause = "wasted work"
	Banks      Cause = "banks"
	Memory     Cause = "memory"
	SharedPEs  Cause = "shared PEs"
	Queues     Cause = "queues"
	Starvation Cause = "starvation"
	Waiting    Cause = "waiting"
)

// Diagnosis says why a loop takes as long as it does. It is zero for a loop that never ran.
type Diagnosis struct {
	Cause Cause
	// Clause goes on from "it takes N cycles per iteration, ".
	Clause string
	Advice string
	Actors []ir.ActorID // where to look
}

func (m *measurer) diagnose(loop *Loop) Diagnosis {
	if readers := m.spinningReads(loop); readers != nil {
		return Diagnosis{
			Cause: Waiting, Actors: readers,
			Clause: "and only spins: it reads at " + m.lines(readers, loop) + " until another thread writes",
			Advice: "Speed up the thread that it waits for, or share the work out more evenly.",
		}
	}
	switch limit := m.limitOf(loop); {
	case loop.innerCycles > loop.OwnCycles:
		return Diagnosis{Cause: InnerLoops, Clause: "most of them in its inner loops", Advice: "Speed those up."}
	case loop.wastesMuch():
		return diagnoseWaste(loop)
	case loop.Interval() <= nearlyFullRate:
		return Diagnosis{
			Cause: FullRate, Clause: "which is the full rate",
			Advice: "Only more iterations at a time can be faster: try a larger fabric, or more threads.",
		}
	case m.waitsForMemory(loop):
		return m.diagnoseMemory(loop)
	case m.collidesMuch(loop):
		return m.diagnoseCollisions(loop)
	case limit == analysis.Recurrence:
		return m.diagnoseRecurrence(loop)
	case limit == analysis.Banks:
		return m.diagnoseBanks(loop)
	case limit == analysis.SharedPE:
		return Diagnosis{
			Cause: SharedPEs, Actors: m.worst(loop.actors, peConflicts), Clause: "because its operations share PEs and take turns",
			Advice: "Give it more PEs (--set rows=N --set cols=N), unroll less, or let the mapper search longer (--effort 4).",
		}
	case limit == analysis.Queues:
		return Diagnosis{
			Cause: Queues, Actors: m.worst(loop.actors, backPressure),
			Clause: "because its queues are too short for the tokens that are on their way",
			Advice: "Deepen them with --set queue_depth=N.",
		}
	default:
		return Diagnosis{
			Cause:  Starvation,
			Clause: "though it could do with " + wording.Cycles(loop.foreseen()) + ": it waits for what comes from outside it",
			Advice: "Make its runs longer, as by putting the longest loop innermost, so that starting and ending them counts for less.",
		}
	}
}

// limitOf returns the limit that the mapping predicts, unless the run has added more to the interval than
// that limit does. It then returns the kind of conflict to blame, or FullRate if conflicts do not explain it.
func (m *measurer) limitOf(loop *Loop) analysis.Limit {
	if loop.unforeseen() <= loop.foreseen()-1 {
		return loop.Limit
	}
	return m.worstConflicts(loop)
}

// lesserConflicts returns a clause to append to the main cause if conflicts also slow the loop markedly, or "".
func (m *measurer) lesserConflicts(loop *Loop) string {
	const marked = 0.2
	cause := loop.Diagnosis.Cause
	if cause == InnerLoops || cause == Waiting || loop.Collisions+loop.Forwardings > 0 || loop.unforeseen() < marked*loop.foreseen() {
		return ""
	}
	added := fmt.Sprintf(" add %.0f%%", 100*loop.unforeseen()/loop.foreseen())
	switch worst := m.worstConflicts(loop); {
	case worst == analysis.Banks && cause != Banks:
		return ", and bank conflicts" + added
	case worst == analysis.SharedPE && cause != SharedPEs:
		return ", and shared PEs" + added
	default:
		return ""
	}
}

// worstConflicts returns the kind that explains what the mapping does not foresee, or else FullRate.
func (m *measurer) worstConflicts(loop *Loop) analysis.Limit {
	// Conflicts that are lost in the same cycle delay the loop once, so their sum overstates.
	refused, crowded := m.total(loop.actors, bankConflicts), m.total(loop.actors, peConflicts)
	switch {
	case float64(refused+crowded)/float64(loop.Iterations) <= loop.unforeseen()/4:
		return analysis.FullRate
	case m.most(loop.actors, bankConflicts) >= m.most(loop.actors, peConflicts):
		return analysis.Banks
	default:
		return analysis.SharedPE
	}
}

func (m *measurer) lines(actors []ir.ActorID, loop *Loop) string {
	positions := make([]ir.Position, len(actors))
	for i, id := range actors {
		positions[i] = m.Graph.Actors[id].Pos
	}
	return wording.Lines(positions, loop.Pos)
}

// spinningReads returns the accesses of a loop that does nothing but poll fixed addresses.
func (m *measurer) spinningReads(loop *Loop) (readers []ir.ActorID) {
	if !m.Threaded || !loop.Innermost {
		return nil
	}
	for _, id := range loop.actors {
		actor := &m.Graph.Actors[id]
		_, isAtomic := ir.AccessOf(actor.Contract)
		switch {
		case actor.Kind == ir.Stream:
			return nil
		case !actor.Kind.AccessesMemory() || actor.Kind == ir.Fence:
		case actor.Kind == ir.Load && isAtomic && m.isFixed(actor.Inputs[0], actor.Loop):
			readers = append(readers, id)
		default:
			return nil
		}
	}
	return readers
}

// isFixed reports whether an input has one value throughout a run of a loop.
func (m *measurer) isFixed(in ir.Input, loop ir.LoopID) bool {
	if !in.IsToken() {
		return true
	}
	actor := &m.Graph.Actors[in.Actor]
	return actor.Loop != loop || actor.Kind == ir.Invariant || actor.Kind == ir.Constant
}

func (m *measurer) diagnoseBanks(loop *Loop) Diagnosis {
	refused := m.worst(loop.actors, bankConflicts)
	d := Diagnosis{Cause: Banks, Actors: refused, Clause: "because its accesses wait for memory banks"}
	if refused != nil {
		d.Clause = "because the accesses at " + m.lines(refused, loop) + " wait for memory banks"
	}
	d.Advice = "Pad or offset the arrays so that accesses of one cycle fall in different banks, or add banks with --set memory.banks=N."
	if loop.Limit == analysis.Banks {
		d.Advice = "It makes more accesses than there are banks: add some with --set memory.banks=N, or reuse what it has loaded."
	}
	return d
}

func (m *measurer) diagnoseRecurrence(loop *Loop) Diagnosis {
	d := Diagnosis{Cause: Recurrence, Actors: loop.Critical}
	// The loop's own control is on every recurrence, and is no news.
	working := slices.DeleteFunc(slices.Clone(loop.Critical), func(id ir.ActorID) bool {
		kind := m.Graph.Actors[id].Kind
		return kind == ir.Carry || kind == ir.Invariant || kind == ir.Demux || kind == ir.Sync
	})
	if len(working) == 0 {
		working = slices.Clone(loop.Critical)
	}
	if reason := m.orderOn(loop.Critical); reason != "" {
		d.Cause, d.Advice = Ordering, orderingAdvice(reason)
		accesses := slices.DeleteFunc(working, func(id ir.ActorID) bool { return !m.Graph.Actors[id].Kind.AccessesMemory() })
		d.Clause = fmt.Sprintf("because the accesses at %s must follow those of the iteration before (%s)", m.lines(accesses, loop), reason)
		return d
	}
	d.Clause = fmt.Sprintf("because of a recurrence through %s: each needs a result of the one before", m.lines(working, loop))
	d.Advice = "Shorten that chain, or work on several independent ones in each iteration, such as partial sums."
	if loop.Mapped >= 1.5*loop.RecurrenceBound {
		d.Advice += " Routes make up much of it, so --effort 4 may help."
	}
	return d
}

// orderOn returns the reason for an ordering edge that a cycle of actors passes, if it does.
func (m *measurer) orderOn(cycle []ir.ActorID) string {
	for i, from := range cycle {
		access := &m.Graph.Actors[cycle[(i+1)%len(cycle)]]
		if !access.Kind.AccessesMemory() || access.Note == "" {
			continue
		}
		types := access.InputTypes()
		for k, in := range access.Inputs {
			if in.IsToken() && in.Actor == from && types[k] == arith.None {
				return access.Note
			}
		}
	}
	return ""
}

// orderingAdvice picks advice by matching the text of lowering's reasons, as a graph keeps only that text.
func orderingAdvice(reason string) string {
	if strings.Count(reason, "may touch") > strings.Count(reason, "; ") {
		return "If no two iterations touch the same bytes, say so with #pragma omp simd. If they do, keep the value in a local variable, or give each part of the work an array of its own."
	}
	return "Use fewer atomic or volatile accesses, or weaker orderings: gather results in a local variable and publish them once."
}

// stall picks one kind of lost cycles.
type stall func(sim.Usage) uint64

func bankConflicts(u sim.Usage) uint64 { return u.BankConflict }
func peConflicts(u sim.Usage) uint64   { return u.PEConflict }
func backPressure(u sim.Usage) uint64  { return u.BackPressured }

func (m *measurer) total(actors []ir.ActorID, of stall) (cycles uint64) {
	for _, id := range actors {
		cycles += of(m.byActor[id])
	}
	return cycles
}

func (m *measurer) most(actors []ir.ActorID, of stall) (cycles uint64) {
	for _, id := range actors {
		cycles = max(cycles, of(m.byActor[id]))
	}
	return cycles
}

// worst returns the actors that stall at least half as long as any, the worst first.
func (m *measurer) worst(actors []ir.ActorID, of stall) []ir.ActorID {
	most := m.most(actors, of)
	if most == 0 {
		return nil
	}
	worst := slices.DeleteFunc(slices.Clone(actors), func(id ir.ActorID) bool { return 2*of(m.byActor[id]) < most })
	slices.SortStableFunc(worst, func(a, b ir.ActorID) int { return cmp.Compare(of(m.byActor[b]), of(m.byActor[a])) })
	return worst
}
