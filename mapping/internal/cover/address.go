package cover

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

// maxFolds bounds the actors that one address absorbs, as each access repeats the work.
const maxFolds = 16

// absorbAddresses folds address arithmetic into every access that uses it.
func (c *coverer) absorbAddresses() {
	for _, access := range c.All() {
		if !access.Kind.HasAddress() {
			continue
		}
		for range maxFolds {
			if !c.foldPointer(access) && !c.foldIndex(access) {
				break
			}
		}
	}
}

// foldPointer absorbs the Index that computes an access's A.
func (c *coverer) foldPointer(access *cell) bool {
	index := c.formula(access.Input(fabric.A), arith.Index)
	if index == nil || index.Operands[fabric.C].Mode != fabric.Immediate {
		return false
	}
	count, scale := index.Input(fabric.B), index.Operands[fabric.C].Value
	switch {
	case count.Mode == fabric.Immediate:
		if !setField(&access.Offset, uint64(access.Offset)+count.Value*scale) {
			return false
		}
	case access.Uses(fabric.B) || !setField(&access.Scale, scale):
		return false
	default:
		access.SetInput(fabric.B, count)
	}
	access.SetInput(fabric.A, index.Input(fabric.A))
	return true
}

// foldIndex absorbs an operation with an immediate that computes an access's B.
func (c *coverer) foldIndex(access *cell) bool {
	step := c.formula(access.Input(fabric.B), arith.Add, arith.Mul, arith.Shl)
	if step == nil || access.Kind == fabric.CmpXchg {
		return false
	}
	if step.Operation.Type != arith.I64 || step.Operands[fabric.B].Mode != fabric.Immediate {
		return false
	}
	value, scale := step.Operands[fabric.B].Value, uint64(access.Scale)
	var fits bool
	switch step.Operation.Op {
	case arith.Add:
		fits = setField(&access.Offset, uint64(access.Offset)+value*scale)
	case arith.Mul:
		fits = setField(&access.Scale, scale*value)
	default:
		fits = setField(&access.Scale, scale<<value)
	}
	if fits {
		access.SetInput(fabric.B, step.Input(fabric.A))
	}
	return fits
}

// setField stores a word in an instruction's signed field, if it fits.
func setField(field *int32, word uint64) bool {
	if uint64(int32(word)) != word {
		return false
	}
	*field = int32(word)
	return true
}

// strideAddresses lets accesses count iterations instead of reading a Stream's index.
func (c *coverer) strideAddresses() {
	gates := c.newGatekeeper()
	for id, access := range c.All() {
		if access.Kind.AccessesMemory() && takesGate(access) {
			c.strideByCounter(access)
			c.strideByProduct(id, gates)
		}
	}
}

// counter is a 64-bit Stream whose index in iteration n is start + n×step.
type counter struct {
	start, step uint64
	phase       signal
}

func (c *coverer) counterBehind(in input) (counter, bool) {
	stream := c.producer(in)
	if stream == nil || in.Mode != fabric.Queue || in.Cast != (fabric.Cast{}) {
		return counter{}, false
	}
	start, step := stream.Operands[fabric.A], stream.Operands[fabric.C]
	known := stream.Kind == fabric.Stream && stream.Operation.Type == arith.I64 &&
		start.Mode == fabric.Immediate && step.Mode == fabric.Immediate
	return counter{start: start.Value, step: step.Value, phase: signal{Source: in.Source, ReadsFlag: true}}, known
}

// strideByCounter saves the index's edge of an access that reads the phase anyway.
func (c *coverer) strideByCounter(access *cell) {
	index, known := c.counterBehind(access.Input(fabric.B))
	if !known || !gatedBy(access, index.phase) {
		return
	}
	if setField(&access.Offset, uint64(access.Offset)+index.start*uint64(access.Scale)) {
		access.SetInput(fabric.B, immediate(index.step))
		access.Strided = true
	}
}

// strideByProduct absorbs the product of a counter from zero and an invariant.
func (c *coverer) strideByProduct(id cellID, gates *gatekeeper) {
	access := &c.Cells[id]
	in := access.Input(fabric.B)
	product := c.producer(in)
	if product == nil || in.Mode != fabric.Queue || in.Cast != (fabric.Cast{}) {
		return
	}
	if product.Operation != (arith.Operation{Op: arith.Mul, Type: arith.I64}) {
		return
	}
	for operand := fabric.A; operand <= fabric.B; operand++ {
		index, known := c.counterBehind(product.Input(operand))
		stride := product.Input(fabric.A + fabric.B - operand)
		if !known || index.start != 0 || stride.Mode == fabric.Queue || stride.Feedback {
			continue
		}
		if stride.Mode == fabric.Held && !gatedBy(product, index.phase) {
			continue
		}
		if gates.allows(id, index.phase) && setField(&access.Scale, uint64(access.Scale)*index.step) {
			gates.attach(id, index.phase)
			access.SetInput(fabric.B, stride)
			access.Strided = true
			return
		}
	}
}
