package dfg

import (
	"strings"

	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// ledger adds up the launches for a profile.
type ledger struct {
	cycles  uint64
	firings []uint64 // by actor; the actors hold those of a launch that has not finished
}

// Usage implements [sim.Profiler]. Resources are ideal, so an actor only fires, starves
// or waits for its order. The delays that a seed adds count as starving.
func (e *Engine) Usage() []sim.Usage {
	if e.ledger == nil {
		return nil
	}
	ordered := orderedActors(e.graph)
	usage := make([]sim.Usage, len(e.actors))
	if e.script != nil {
		e.script.AddUsage(usage)
	}
	for i := range usage {
		u := &usage[i]
		u.Firing += e.ledger.firings[i] + e.actors[i].firings
		if ordered[i] {
			u.OrderingWait += e.actors[i].orderingWaits
		}
		u.Starved = e.ledger.cycles - u.Total()
	}
	return usage
}

// orderedActors marks the actors that take an event which descends, through events alone,
// from the done of an access. Any other ctrl only says that the access is to be made.
func orderedActors(g *ir.Graph) []bool {
	followers := make([][]ir.ActorID, len(g.Actors))
	var pending []ir.ActorID
	for id := range g.Actors {
		a := &g.Actors[id]
		if a.Kind.AccessesMemory() {
			pending = append(pending, ir.ActorID(id))
		} else if a.Type != arith.None {
			continue
		}
		for _, in := range a.Inputs {
			if in.IsToken() && g.Actors[in.Actor].Outputs()[in.Port] == arith.None {
				followers[in.Actor] = append(followers[in.Actor], ir.ActorID(id))
			}
		}
	}
	reached := make([]bool, len(g.Actors))
	for i := 0; i < len(pending); i++ {
		for _, id := range followers[pending[i]] {
			if !reached[id] {
				reached[id] = true
				pending = append(pending, id)
			}
		}
	}
	return reached
}

// Spins implements [sim.Profiler].
func (e *Engine) Spins() []sim.Spin {
	end := e.countsSoFar().Cycles
	if e.maxCycles != 0 {
		end = min(end, e.maxCycles)
	}
	var spins failure.Spins
	for i := range e.actors {
		a := &e.actors[i]
		kind := a.source.Kind
		reads := kind == ir.Load || kind == ir.AtomicRMW || kind == ir.CmpXchg
		if reads && a.firings > 1 && a.clock > end-failure.Lookback(end) {
			name := strings.Replace(e.graph.ActorName(a.id), kind.String()+"_", kind.String()+" ", 1)
			spins.Add(e.space, name, a.source.Pos, a.source.Contract, a.address, uint64(a.size))
		}
	}
	return spins.Sorted()
}
