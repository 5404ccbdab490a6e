package translate

import (
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

var reductions = map[string]arith.Op{
	"add": arith.Add, "mul": arith.Mul, "and": arith.And, "or": arith.Or, "xor": arith.Xor,
	"smin": arith.SMin, "smax": arith.SMax, "umin": arith.UMin, "umax": arith.UMax,
	"fadd": arith.FAdd, "fmul": arith.FMul, "fmin": arith.MinNum, "fmax": arith.MaxNum,
	"fminimum": arith.Minimum, "fmaximum": arith.Maximum,
}

func (c *intrinsicCall) vector() (words.Value, bool) {
	name := strings.TrimPrefix(c.name, "experimental.")
	if reduction, ok := strings.CutPrefix(name, "vector.reduce."); ok {
		op, known := reductions[reduction]
		if !known {
			return nil, false
		}
		return c.reduce(op, reduction[0] == 'f'), true
	}
	switch name {
	case "masked.load", "masked.gather", "masked.expandload":
		return c.maskedLoad(), true
	case "masked.store", "masked.scatter", "masked.compressstore":
		c.maskedStore()
		return nil, true
	case "vector.reverse":
		lanes := c.lanesOf(0)
		slices.Reverse(lanes)
		return slices.Concat(lanes...), true
	case "vector.extract":
		return slices.Concat(c.subvector(c.lanesOf(0), c.result, c.constantArg(1))...), true
	case "vector.insert":
		lanes := c.lanesOf(0)
		copy(c.subvector(lanes, c.arg(1).Type, c.constantArg(2)), c.lanesOf(1))
		return slices.Concat(lanes...), true
	case "vector.partial.reduce.add":
		return c.reducePartly(arith.Add, syntax.IntegerType), true
	case "vector.partial.reduce.fadd":
		return c.reducePartly(arith.FAdd, syntax.FloatType), true
	case "cttz.elts":
		return c.firstNonzeroLane(), true
	case "vector.extract.last.active":
		return c.lastActiveLane(), true
	case "stepvector":
		var steps words.Value
		for i := range c.result.Lanes() {
			steps = append(steps, c.Small(c.resultWidth(), int64(i))...)
		}
		return steps, true
	case "get.active.lane.mask":
		return c.activeLanes(), true
	}
	return nil, false
}

// lanesOf splits an argument that must be a vector.
func (c *intrinsicCall) lanesOf(i int) []words.Value {
	arg := c.arg(i)
	c.require(arg.Type.Kind == syntax.VectorType)
	return slices.Collect(slices.Chunk(c.value(arg), len(arg.Type.Element.Words)))
}

// reduce combines lanes from first to last, the only order that suits every case.
func (c *intrinsicCall) reduce(op arith.Op, floats bool) words.Value {
	last := len(c.args) - 1
	lanes, lane := c.lanesOf(last), c.arg(last).Type.Element
	c.require(lane.Kind != syntax.PointerType && floats == (lane.Kind == syntax.FloatType))
	c.requireArithmetic(lane)
	if op == arith.FAdd || op == arith.FMul {
		c.require(c.arg(0).Type == lane)
		lanes = slices.Insert(lanes, 0, c.value(c.arg(0)))
	}
	result := lanes[0]
	for _, next := range lanes[1:] {
		result = c.Apply(op, result, next)
	}
	return result
}

// subvector returns those lanes of the first argument that part covers, from start on.
func (c *intrinsicCall) subvector(lanes []words.Value, part *syntax.Type, start uint64) []words.Value {
	whole := c.arg(0).Type
	c.require(part.Kind == syntax.VectorType && part.Element == whole.Element)
	c.require(start < whole.Length && start+part.Length <= whole.Length)
	return lanes[start : start+part.Length]
}

// reducePartly adds a long vector to a short one. LLVM leaves open which lane goes where.
func (c *intrinsicCall) reducePartly(op arith.Op, kind syntax.TypeKind) words.Value {
	c.uniformArgs(1, kind)
	sums, terms := c.lanesOf(0), c.lanesOf(1)
	c.require(c.arg(0).Type.Element == c.arg(1).Type.Element)
	for i, term := range terms {
		sum := &sums[i%len(sums)]
		*sum = c.Apply(op, *sum, term)
	}
	return slices.Concat(sums...)
}

// firstNonzeroLane returns that lane's number, or the number of lanes if all are zero.
func (c *intrinsicCall) firstNonzeroLane() words.Value {
	c.uniformArgs(1, syntax.IntegerType)
	lanes := c.lanesOf(0)
	zero, first := c.Zero(c.arg(0).Type.Element.Words), c.Small(c.resultWidth(), int64(len(lanes)))
	for i, lane := range slices.Backward(lanes) {
		first = c.Select(c.Compare(arith.Ne, lane, zero), c.Small(c.resultWidth(), int64(i)), first)
	}
	return first
}

func (c *intrinsicCall) lastActiveLane() words.Value {
	lanes, mask := c.lanesOf(0), c.maskArg(1, c.arg(0).Type)
	c.require(c.arg(2).Type == c.arg(0).Type.Element)
	last := c.value(c.arg(2))
	for i, active := range mask {
		last = c.Select(active, lanes[i], last)
	}
	return last
}

// maskArg returns an argument that must have an i1 for each lane of shape.
func (c *intrinsicCall) maskArg(i int, shape *syntax.Type) words.Value {
	c.require(c.arg(i).Type.Lane().Name == "i1" && c.arg(i).Type.Lanes() == shape.Lanes())
	return c.value(c.arg(i))
}

func (c *intrinsicCall) activeLanes() words.Value {
	base, limit := c.scalarArg(0, syntax.IntegerType), c.scalarArg(1, syntax.IntegerType)
	c.uniformArgs(2, syntax.IntegerType)
	left := c.Saturating(arith.Sub, words.Unsigned, c.List(limit), c.List(base))
	var active words.Value
	for i := range c.result.Lanes() {
		active = append(active, c.OpConst(arith.UGt, c.toI64(left, words.Unsigned), uint64(i)))
	}
	return active
}

// The masked intrinsics lost their alignment argument in LLVM 22, so the mask is
// found from the end.

func (c *intrinsicCall) maskedLoad() words.Value {
	last := len(c.args) - 1
	lanes := c.lanesOf(last)
	c.require(c.arg(last).Type == c.result)
	if shape, ok := c.maskedShape(ir.Load, c.result, 0); ok {
		mask := c.maskArg(last-1, c.result)
		for i, loaded := range c.emitVector(shape, ir.Plain{}, c.word(c.arg(0)), mask) {
			if bits, known := c.Known(lanes[i][0]); !known || bits != 0 {
				loaded = c.Op(arith.Select, mask[i], loaded, lanes[i][0])
			}
			lanes[i] = c.List(loaded)
		}
		return slices.Concat(lanes...)
	}
	c.eachMaskedLane(c.result, 0, last-1, func(i int, active, address ssa.ValueID) {
		lanes[i] = c.If(active, func() words.Value { return c.load(address, c.result.Element, ir.Plain{}) }, lanes[i])
	})
	return slices.Concat(lanes...)
}

func (c *intrinsicCall) maskedStore() {
	lanes, shape := c.lanesOf(0), c.arg(0).Type
	if whole, ok := c.maskedShape(ir.Store, shape, 1); ok {
		c.emitVector(whole, ir.Plain{}, c.word(c.arg(1)), c.maskArg(len(c.args)-1, shape), c.value(c.arg(0)))
		return
	}
	c.eachMaskedLane(shape, 1, len(c.args)-1, func(i int, active, address ssa.ValueID) {
		c.If(active, func() words.Value {
			c.store(address, 0, shape.Element, lanes[i], ir.Plain{})
			return nil
		}, nil)
	})
}

// eachMaskedLane visits the lanes of a masked access with their addresses.
func (c *intrinsicCall) eachMaskedLane(shape *syntax.Type, addressArg, maskArg int, visit func(i int, active, address ssa.ValueID)) {
	pointers, mask := c.arg(addressArg).Type, c.maskArg(maskArg, shape)
	scattered := c.name == "masked.gather" || c.name == "masked.scatter"
	compacted := c.name == "masked.expandload" || c.name == "masked.compressstore"
	c.require(pointers.Lane().Kind == syntax.PointerType && (!scattered || pointers.Lanes() == shape.Lanes()))
	if shape.BitPacked() && !scattered {
		c.unsupported("use lanes of whole bytes", "a masked access of %s is not supported", shape)
	}
	addresses, taken := c.value(c.arg(addressArg)), c.I64(0)
	for i, active := range mask {
		switch {
		case scattered:
			visit(i, active, addresses[i])
		case compacted:
			visit(i, active, c.Op(arith.Index, addresses[0], taken, c.I64(shape.Offset(1))))
			taken = c.Op(arith.Add, taken, c.Convert(arith.ZExt, active, arith.I64))
		default:
			visit(i, active, c.Offset(addresses[0], shape.Offset(uint64(i))))
		}
	}
}
