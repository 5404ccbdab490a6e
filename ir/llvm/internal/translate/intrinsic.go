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

// intrinsicCall is a call of an intrinsic. Nothing has checked its types against
// the intrinsic's, so each expansion does that through its methods.
type intrinsicCall struct {
	*translator
	name   string // without "llvm." and type suffixes
	result *syntax.Type
	args   []syntax.Operand
}

func (t *translator) intrinsic(name string, instr *syntax.Instr) words.Value {
	c := &intrinsicCall{t, withoutTypeSuffixes(name), instr.Type, instr.Operands[1:]}
	t.wordsOf(c.result)
	for _, expand := range []func() (words.Value, bool){c.hint, c.machine, c.integer, c.longDouble, c.float, c.vector} {
		if result, ok := expand(); ok {
			return result
		}
	}
	t.unsupported(remedyFor(c.name), "the intrinsic llvm.%s is not supported", name)
	return nil
}

func remedyFor(intrinsic string) string {
	switch {
	case strings.HasPrefix(intrinsic, "experimental.constrained."):
		return "compile without FENV_ACCESS, -frounding-math, -ftrapping-math and -ffp-model=strict"
	case strings.Contains(intrinsic, ".fix"):
		return "use integers and shifts in place of _Fract and _Accum"
	default:
		return "write it in portable C, or compile for the baseline processor"
	}
}

// withoutTypeSuffixes cuts a name such as "memcpy.p0.p0.i64" before its first type.
func withoutTypeSuffixes(name string) string {
	for end := range len(name) {
		if name[end] != '.' {
			continue
		}
		for _, prefix := range []string{"i", "f", "p", "v", "bf", "ppcf"} {
			if rest, ok := strings.CutPrefix(name[end+1:], prefix); ok && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
				return name[:end]
			}
		}
	}
	return name
}

func (c *intrinsicCall) require(fit bool) {
	if !fit {
		c.fail("llvm.%s is called with the wrong types", c.name)
	}
}

func (c *intrinsicCall) arg(i int) *syntax.Operand {
	c.require(i >= 0 && i < len(c.args))
	return &c.args[i]
}

// scalarArg returns an argument that must be one word of the given kind.
func (c *intrinsicCall) scalarArg(i int, kind syntax.TypeKind) ssa.ValueID {
	c.require(c.arg(i).Type.Kind == kind && c.arg(i).Type.Bits <= 64)
	return c.word(c.arg(i))
}

func (c *intrinsicCall) pointerArg(i int) ssa.ValueID { return c.scalarArg(i, syntax.PointerType) }

func (c *intrinsicCall) constantArg(i int) uint64 {
	return c.constant(c.scalarArg(i, syntax.IntegerType), "this argument of llvm."+c.name)
}

// uniformArgs returns the first count arguments, which must have one type with
// lanes of the given kind.
func (c *intrinsicCall) uniformArgs(count int, kind syntax.TypeKind) []syntax.Operand {
	for i := range count {
		c.require(c.arg(i).Type == c.arg(0).Type && c.arg(i).Type.Lane().Kind == kind)
	}
	c.requireArithmetic(c.arg(0).Type)
	return c.args[:count]
}

// each computes the result lane by lane.
func (c *intrinsicCall) each(args []syntax.Operand, compute func(lane []words.Value) words.Value) words.Value {
	for _, arg := range args {
		c.require(arg.Type.Kind != syntax.VectorType || (c.result.Kind == syntax.VectorType && arg.Type.Length == c.result.Length))
	}
	return c.lanewise(c.result, args, compute)
}

// eachPair computes a result that is a struct of two scalars or two vectors.
func (c *intrinsicCall) eachPair(args []syntax.Operand, compute func(lane []words.Value) (first, second words.Value)) words.Value {
	var seconds words.Value
	firsts := c.lanewise(args[0].Type, args, func(lane []words.Value) words.Value {
		first, second := compute(lane)
		seconds = append(seconds, second...)
		return first
	})
	return slices.Concat(firsts, seconds)
}

// resultWidth returns the width of the result's lanes, which must be integers.
func (c *intrinsicCall) resultWidth() int {
	c.require(c.result.Lane().Kind == syntax.IntegerType)
	return c.result.Lane().Bits
}

// hint expands the intrinsics that only talk to the compiler or the processor.
func (c *intrinsicCall) hint() (words.Value, bool) {
	switch c.name {
	case "experimental.noalias.scope.decl":
		c.declareScopes(c.args)
		return nil, true
	case "lifetime.start", "lifetime.end", "assume",
		"dbg.value", "dbg.declare", "dbg.label", "dbg.assign", "dbg.addr",
		"prefetch", "donothing", "sideeffect", "fake.use", "var.annotation", "invariant.end",
		"va_end", "clear_cache", "x86.sse2.pause", "aarch64.hint", "aarch64.isb", "riscv.pause":
		return nil, true
	case "expect", "expect.with.probability", "annotation", "ptr.annotation", "ssa.copy",
		"threadlocal.address", "launder.invariant.group", "strip.invariant.group", "arithmetic.fence":
		return c.value(c.arg(0)), true
	case "eh.typeid.for":
		return c.selectorFor(), true
	case "is.constant", "invariant.start":
		return c.Zero(c.result.Words), true
	case "returnaddress", "frameaddress":
		// Null is LLVM's answer for a frame that cannot be identified.
		return c.List(c.Const(arith.Ptr, 0)), true
	case "get.rounding", "flt.rounds":
		const toNearest = 1
		return c.Small(c.resultWidth(), toNearest), true
	case "objectsize":
		// The size is unknown: 0 as a lower bound, all ones as an upper one.
		return c.Small(c.resultWidth(), int64(c.constantArg(1))-1), true
	}
	return nil, false
}

// machine expands the intrinsics that touch memory, the stack or control.
func (c *intrinsicCall) machine() (words.Value, bool) {
	switch c.name {
	case "memcpy", "memcpy.inline", "memmove", "memset", "memset.inline":
		kind, source := memoryFunctions[strings.TrimSuffix(c.name, ".inline")], syntax.PointerType
		if kind == ssa.MemSet {
			source = syntax.IntegerType
		}
		size := c.ResizeWord(c.scalarArg(2, syntax.IntegerType), arith.I64, words.Unsigned)
		c.moveMemory(kind, c.constantArg(3) != 0, c.pointerArg(0), c.scalarArg(1, source), size)
	case "experimental.memset.pattern":
		c.fillWithPattern()
	case "stacksave":
		return c.Emit(ssa.Instr{Kind: ssa.StackSave}, arith.Ptr), true
	case "stackrestore":
		c.Emit(ssa.Instr{Kind: ssa.StackRestore, Args: c.List(c.pointerArg(0))})
	case "va_start":
		c.startVariadic(c.pointerArg(0))
	case "va_copy":
		c.copyVaList(c.pointerArg(0), c.pointerArg(1))
	case "load.relative":
		return c.List(c.loadRelative()), true
	case "ptrmask":
		c.require(c.arg(0).Type.Lane().Kind == syntax.PointerType && c.arg(1).Type.Lane().Name == "i64")
		return c.each(c.args[:2], func(lane []words.Value) words.Value {
			return c.List(c.maskPointer(lane[0][0], lane[1][0]))
		}), true
	case "trap", "debugtrap":
		c.trap("the program executed a trap instruction")
	case "ubsantrap":
		c.trap("a check for undefined behaviour failed")
	default:
		return nil, false
	}
	return nil, true
}

// fillWithPattern stores a value in each of a number of array elements.
func (c *intrinsicCall) fillWithPattern() {
	start, pattern := c.pointerArg(0), c.arg(1)
	count := c.ResizeWord(c.scalarArg(2, syntax.IntegerType), arith.I64, words.Unsigned)
	contract, stride := ir.Plain{Volatile: c.constantArg(3) != 0}, c.I64(sizeOf(pattern.Type, c.Pos))
	c.If(c.OpConst(arith.Ne, count, 0), func() words.Value {
		c.Loop(c.List(c.I64(0)), func(index words.Value) (words.Value, ssa.ValueID) {
			c.store(c.Op(arith.Index, start, index[0], stride), 0, pattern.Type, c.value(pattern), contract)
			next := c.OpConst(arith.Add, index[0], 1)
			return c.List(next), c.Op(arith.Ne, next, count)
		})
		return nil
	}, nil)
}
