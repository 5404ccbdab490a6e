package cover

import (
	"math/bits"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// maskWidth recognises an immediate that keeps only some low bits of a word.
func maskWidth(in input) (width uint8, isMask bool) {
	isMask = in.Mode == fabric.Immediate && in.Value != 0 && in.Value&(in.Value+1) == 0
	return uint8(bits.Len64(in.Value)), isMask
}

// compose returns the cast that does first and then second.
func compose(first, second fabric.Cast) fabric.Cast {
	switch {
	case first == fabric.Cast{}:
		return second
	case second == fabric.Cast{}, second.From > first.To:
		return first
	default:
		return fabric.Cast{From: min(first.From, second.From), To: second.To}
	}
}

// withCast returns in with a further cast, folded if in is an immediate.
func withCast(in input, cast fabric.Cast) input {
	if in.Mode == fabric.Immediate {
		in.Value = cast.Apply(in.Value)
	} else {
		in.Cast = compose(in.Cast, cast)
	}
	return in
}

// redirect makes an operand read s through a cast, which comes before its own.
// It changes nothing if the operand is a Gate, which cannot cast.
func redirect(consumer *cell, operand int, s signal, cast fabric.Cast) {
	if operand == fabric.Gate && cast != (fabric.Cast{}) {
		return
	}
	in := consumer.Input(operand).Reading(s)
	if operand != fabric.Trigger {
		in.Cast = compose(cast, in.Cast)
	}
	consumer.SetInput(operand, in)
}

func (c *coverer) absorbCasts() {
	c.bypassCasts(func(consumer *cell, cast fabric.Cast) bool {
		return consumer.Kind != fabric.Carry || cast == fabric.Cast{}
	})
}

func (c *coverer) absorbEntryCasts() {
	c.bypassCasts(func(consumer *cell, _ fabric.Cast) bool { return consumer.Kind == fabric.Carry })
}

// bypassCasts connects the consumers that accept a cast to that cast's source.
func (c *coverer) bypassCasts(accepts func(consumer *cell, cast fabric.Cast) bool) {
	fanouts := c.Fanouts()
	for _, id := range c.Order() {
		cast := &c.Cells[id]
		if !cast.Computes(arith.Copy) || !c.implements(cast, ir.Compute) {
			continue
		}
		source := cast.Input(fabric.A)
		for _, e := range fanouts[id] {
			if consumer := &c.Cells[e.To]; accepts(consumer, source.Cast) {
				redirect(consumer, e.Operand, source.Signal(), source.Cast)
			}
		}
	}
}

// constantBehind returns the Constant that in reads, or nil.
func (c *coverer) constantBehind(in input) *cell {
	source := c.producer(in)
	if source == nil || !c.implements(source, ir.Constant) || c.graph.Actors[source.Actor].Type == arith.None {
		return nil
	}
	return source
}

// absorbConstants turns edges from Constants into static operands.
func (c *coverer) absorbConstants() {
	for _, consumer := range c.All() {
		for operand := fabric.A; operand <= fabric.C; operand++ {
			in := consumer.Input(operand)
			constant := c.constantBehind(in)
			if constant == nil || !c.mayBeStatic(consumer, operand) {
				continue
			}
			consumer.SetInput(operand, withCast(constant.Input(fabric.A), in.Cast))
			if !hasQueue(consumer) {
				consumer.SetInput(fabric.Trigger, constant.Input(fabric.Trigger))
			}
		}
	}
}

// mayBeStatic reports whether a cell needs only the value of an operand's
// tokens, and not their arrival.
func (c *coverer) mayBeStatic(consumer *cell, operand int) bool {
	switch consumer.Kind {
	case fabric.Invariant, fabric.Result, fabric.Lead:
		return false
	case fabric.Carry, fabric.Mux:
		return operand != fabric.A && c.graph.Actors[consumer.Actor].Type != arith.None
	case fabric.Compute:
		if consumer.Computes(arith.Copy) {
			return c.implements(consumer, ir.Demux) && c.graph.Actors[consumer.Actor].Type != arith.None
		}
		return c.graph.Actors[consumer.Actor].Type != arith.None
	default:
		return true
	}
}

func hasQueue(c *cell) bool {
	for _, operand := range c.Operands {
		if operand.Mode == fabric.Queue {
			return true
		}
	}
	return false
}

// fuseMultiplyAdds merges a product into the sum that is its only use.
func (c *coverer) fuseMultiplyAdds() {
	fanouts := c.Fanouts()
	cycles := c.FindCycles(c.Edges())
	for id, sum := range c.All() {
		multiply, fused, isSum := fusion(sum)
		if !isSum || len(c.catalog.Computing(fused).Nodes) == 0 {
			continue
		}
		slower := c.catalog.Computing(fused).Latency > c.catalog.Latency(sum)
		for operand := fabric.A; operand <= fabric.B; operand++ {
			in, addend := sum.Input(operand), sum.Input(fabric.A+fabric.B-operand)
			product := c.formula(in, multiply)
			if product == nil || product.Operation.Type != sum.Operation.Type || len(fanouts[in.Source]) > 1 {
				continue
			}
			if slower && !c.slowRings[sum.Loop] && addend.HasEdge() && cycles.Joined(int(addend.Source), int(id)) {
				c.refused = true
				continue
			}
			sum.Operation.Op = fused
			sum.SetInput(fabric.A, product.Input(fabric.A))
			sum.SetInput(fabric.B, product.Input(fabric.B))
			sum.SetInput(fabric.C, addend)
			break
		}
	}
}

func fusion(sum *cell) (multiply, fused arith.Op, isSum bool) {
	if sum.Computes(arith.FAdd) {
		return arith.FMul, arith.FMulAdd, true
	}
	return arith.Mul, arith.MulAdd, sum.Computes(arith.Add)
}
