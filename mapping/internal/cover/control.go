package cover

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/internal/netlist"
)

// dropLastFeedback lets each Carry do the work of the Demux on its feedback.
func (c *coverer) dropLastFeedback() {
	for _, carry := range c.All() {
		if next, found := c.nextValue(carry); found {
			carry.SetInput(fabric.B, next)
			carry.DropsLast = true
		}
	}
}

// nextValue returns what a Carry would take as B if it dropped the last one.
func (c *coverer) nextValue(carry *cell) (next input, found bool) {
	feedback := carry.Input(fabric.B)
	if carry.Kind != fabric.Carry || carry.DropsLast || feedback.Filter != fabric.IfTrue {
		return feedback, carry.DropsLast
	}
	demux := &c.Cells[feedback.Source]
	value := demux.Input(fabric.A)
	next = feedback.Reading(value.Signal())
	next.Cast = compose(value.Cast, feedback.Cast)
	return next, value.HasEdge() && gatedBy(demux, carry.Input(fabric.Gate).Signal())
}

// absorbAccumulators closes the ring between a Compute and a Carry of its result
// inside the Compute. The Carry stays only for its other consumers.
func (c *coverer) absorbAccumulators() {
	gates := c.newGatekeeper()
	for id, update := range c.All() {
		if update.Kind != fabric.Compute || update.Computes(arith.Copy) {
			continue
		}
		for operand := fabric.A; operand <= fabric.C; operand++ {
			carry := c.producer(update.Input(operand))
			if carry == nil || !c.carriesOnly(carry, id) {
				continue
			}
			phase, absorbing := carry.Input(fabric.Gate).Signal(), *update
			c.hold(&absorbing, operand, carry)
			absorbing.Operands[operand].Feedback = true
			if gates.allows(id, phase) && c.catalog.Fabric.Features.Allow(&absorbing.Instruction) == nil {
				*update = absorbing
				gates.attach(id, phase)
				break
			}
		}
	}
}

// carriesOnly reports whether carry hands the results of update, unchanged, to
// the next iteration.
func (c *coverer) carriesOnly(carry *cell, update cellID) bool {
	next, found := c.nextValue(carry)
	return found && next == netlist.Queued(signal{Source: update}) && carry.Operands[fabric.A].Cast == fabric.Cast{}
}

// hold makes an operand keep the value that enters a Carry or an Invariant.
func (c *coverer) hold(consumer *cell, operand int, head *cell) {
	entry := head.Input(fabric.A)
	redirect(consumer, operand, entry.Signal(), entry.Cast)
	consumer.Operands[operand].Mode = fabric.Held

	held := consumer.Input(operand)
	constant := c.constantBehind(held)
	isEvent := operand == fabric.Trigger || c.graph.Actors[head.Actor].Type == arith.None
	if constant != nil && !isEvent && c.mayBeStatic(consumer, operand) {
		static := constant.Input(fabric.A)
		static.Cast = held.Cast
		consumer.SetInput(operand, static)
	}
}

// absorbDemuxes lets the producer of a Demux's value flag its own results.
func (c *coverer) absorbDemuxes() {
	gates := c.newGatekeeper()
	for _, id := range c.Order() {
		demux := &c.Cells[id]
		value, selector := demux.Input(fabric.A), demux.Input(fabric.Gate).Signal()
		if !c.implements(demux, ir.Demux) || !value.HasEdge() || value.Filter != fabric.Always {
			continue
		}
		if value.Cast != (fabric.Cast{}) && slices.ContainsFunc(gates.fanouts[id], c.cannotCast) {
			continue
		}
		if ownFlag := (signal{Source: value.Source, ReadsFlag: true}); selector != ownFlag {
			if !gates.allows(value.Source, selector) {
				continue
			}
			gates.attach(value.Source, selector)
		}
		gates.bypassDemux(id)
	}
}

// cannotCast reports whether an edge ends at a Gate, which has no cast, or at an
// accumulator, whose cast would change the results that it feeds back too.
func (c *coverer) cannotCast(e netlist.Edge) bool {
	return e.Operand == fabric.Gate || c.Input(e).Feedback
}

// bypassDemux moves a Demux's consumers to its value's producer, whose flag is the selector.
func (g *gatekeeper) bypassDemux(id cellID) {
	value := g.Cells[id].Input(fabric.A)
	for _, e := range g.fanouts[id] {
		lane := value.Signal()
		lane.Filter = g.Input(e).Filter
		redirect(&g.Cells[e.To], e.Operand, lane, value.Cast)
	}
}

// absorbInvariants turns edges from Invariants into held operands.
func (c *coverer) absorbInvariants() {
	gates := c.newGatekeeper()
	for id, invariant := range c.All() {
		if invariant.Kind != fabric.Invariant {
			continue
		}
		phase := invariant.Input(fabric.Gate).Signal()
		refuses := func(e netlist.Edge) bool {
			return e.Operand == fabric.Gate || c.Input(e).Mode != fabric.Queue || !gates.allows(e.To, phase)
		}
		// While the Invariant stays, a new gate would only add an edge.
		stays := slices.ContainsFunc(gates.fanouts[id], refuses)
		for _, e := range gates.fanouts[id] {
			if consumer := &c.Cells[e.To]; !refuses(e) && (!stays || gatedBy(consumer, phase)) {
				gates.attach(e.To, phase)
				c.hold(consumer, e.Operand, invariant)
			}
		}
	}
}

// forwardGates reads a gate from the flag of a token that the cell takes anyway.
// The gate then arrives with the data, and needs no buffers or route of its own.
func (c *coverer) forwardGates() {
	gates := make([]input, len(c.Cells))
	for id, gated := range c.All() {
		gates[id] = gated.Input(fabric.Gate)
	}
	for id, gated := range c.All() {
		if !gated.Uses(fabric.Gate) {
			continue
		}
		for operand := range fabric.Gate {
			in := gated.Input(operand)
			withGate := takesGate(gated) || gated.DropsLast && operand == fabric.B
			if !withGate || in.Mode != fabric.Queue || in.Filter != fabric.Always {
				continue
			}
			if takesGate(&c.Cells[in.Source]) && gates[in.Source] == gates[id] {
				gated.SetInput(fabric.Gate, netlist.Queued(signal{Source: in.Source, ReadsFlag: true}))
			}
		}
	}
}
