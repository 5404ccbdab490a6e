// Package cover turns actors into instructions. It starts from one instruction
// per actor and lets instructions absorb their neighbours, one rule per pass.
package cover

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
	"github.com/weft/weft/mapping/witness"
)

type (
	cellID = netlist.CellID
	cell   = netlist.Cell
	input  = netlist.Input
	signal = netlist.Signal
)

// coverer rewrites the netlist of one graph.
type coverer struct {
	*netlist.Netlist
	graph   *ir.Graph
	catalog *netlist.Catalog
	// slowRings says, by loop, whether a multiply-add may be formed even if it slows a recurrence. refused
	// records that some multiply-add was not formed for that reason.
	slowRings []bool
	refused   bool
}

// Cover returns the instructions that run g, which must be verified.
//
// A multiply-add saves a slot, but takes longer over its addend than a sum does. So g is
// covered both ways, and each loop takes the way with fewer slots unless that slows it.
func Cover(g *ir.Graph, catalog *netlist.Catalog) *netlist.Netlist {
	slowRings := make([]bool, len(g.Loops)+1)
	quick := coverWith(g, catalog, slowRings)
	if !quick.refused {
		return quick.Netlist
	}
	small := coverWith(g, catalog, slices.Repeat([]bool{true}, len(slowRings)))
	loops := timing.Loops(quick.Netlist, catalog)
	paces := timing.Paces(quick.Netlist, catalog, loops)
	for id, loop := range timing.Loops(small.Netlist, catalog) {
		slowRings[id] = loop.Recurrence <= loops[id].Recurrence || loop.Innermost && loop.Recurrence <= paces[id].Interval
	}
	return coverWith(g, catalog, slowRings).Netlist
}

func coverWith(g *ir.Graph, catalog *netlist.Catalog, slowRings []bool) *coverer {
	features := catalog.Fabric.Features
	c := &coverer{Netlist: translate(g, features), graph: g, catalog: catalog, slowRings: slowRings}
	passes := []struct {
		run   func()
		needs fabric.Feature
	}{
		{run: c.absorbCasts},
		{run: c.absorbConstants}, // before addresses, which fold only immediates
		{c.absorbAddresses, fabric.Addressing},
		{run: c.fuseMultiplyAdds},
		{c.dropLastFeedback, fabric.DropsLast},
		// The next three compete for a cell's one Gate, and come in order of gain.
		{c.absorbAccumulators, fabric.Feedback},
		{run: c.absorbDemuxes},
		{c.absorbInvariants, fabric.HeldOperands},
		{c.strideAddresses, fabric.Strides}, // after operands are held
		{run: c.absorbEntryCasts},           // late, as a cast initial value rules out an accumulator
		{run: c.forwardGates},               // last, as equal gates no longer look equal after it
	}
	c.sweep()
	for _, pass := range passes {
		if features.Has(pass.needs) {
			pass.run()
			c.sweep()
		}
	}
	return c
}

// sweep removes the cells that no effect depends on.
func (c *coverer) sweep() {
	live := c.liveCells()
	if !slices.Contains(live, false) {
		return
	}
	renumbered := make([]cellID, len(c.Cells))
	kept := c.Cells[:0]
	for id, isLive := range live {
		if isLive {
			renumbered[id] = cellID(len(kept))
			kept = append(kept, c.Cells[id])
		}
	}
	c.Cells = kept
	for _, e := range c.Edges() {
		c.Cells[e.To].Sources[e.Operand] = renumbered[e.From]
	}
}

func (c *coverer) liveCells() []bool {
	live := make([]bool, len(c.Cells))
	var pending []cellID
	for id, candidate := range c.All() {
		if hasEffect(candidate) || c.counts(candidate) {
			pending = append(pending, id)
		}
	}
	for len(pending) > 0 {
		id := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if live[id] {
			continue
		}
		live[id] = true
		for operand, source := range &c.Cells[id].Sources {
			if c.Cells[id].Operands[operand].HasEdge() && !live[source] {
				pending = append(pending, source)
			}
		}
	}
	return live
}

func hasEffect(c *cell) bool {
	switch c.Kind {
	case fabric.Start, fabric.Trap, fabric.Result:
		return true
	case fabric.Compute:
		return c.Operation.Op.CanFail()
	default:
		return c.Kind.AccessesMemory()
	}
}

// counts reports whether the statistics need a cell's firings.
func (c *coverer) counts(candidate *cell) bool {
	return candidate.Actor != witness.NoActor && c.graph.Actors[candidate.Actor].Counts != ir.CountsNothing
}

// implements reports whether a cell stands for an actor of the given kind.
func (c *coverer) implements(candidate *cell, kind ir.Kind) bool {
	return candidate.Actor != witness.NoActor && c.graph.Actors[candidate.Actor].Kind == kind
}

// producer returns the cell whose every word in receives, or nil.
func (c *coverer) producer(in input) *cell {
	if !in.HasEdge() || in.Filter != fabric.Always || in.ReadsFlag {
		return nil
	}
	return &c.Cells[in.Source]
}

// formula returns the Compute that in reads, if it is one of ops and a function
// of its A, B and C alone. Otherwise it returns nil.
func (c *coverer) formula(in input, ops ...arith.Op) *cell {
	source := c.producer(in)
	if source == nil || in.Mode != fabric.Queue || in.Cast != (fabric.Cast{}) {
		return nil
	}
	if source.Uses(fabric.Gate) || source.Uses(fabric.Trigger) || !slices.ContainsFunc(ops, source.Computes) {
		return nil
	}
	return source
}

func immediate(value uint64) input {
	return input{Operand: fabric.Operand{Mode: fabric.Immediate, Value: value}}
}
