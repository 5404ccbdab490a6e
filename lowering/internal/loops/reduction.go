package loops

import (
	"math"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// Reduction is a carried value that each iteration combines with another by one operation,
// and that only leaves the loop. Its parts may be combined in any grouping.
type Reduction struct {
	arith.Operation
	Flags tree.Flags
}

// FindReduction reports whether n is a reduction.
func FindReduction(n *tree.Node, uses *tree.Uses) (Reduction, bool) {
	next := n.Args[1]
	if next == nil || next.Kind != tree.Compute || !isAssociative(next, n.Loop) || !slices.Contains(next.Args, n) {
		return Reduction{}, false
	}
	within := func(reader *tree.Node) bool {
		return reader != n && (reader.Kind != tree.Exit || reader.Loop != n.Loop)
	}
	if uses.Count(n) != 1 || uses.Count(next) != len(uses.Readers(next)) || slices.ContainsFunc(uses.Readers(next), within) {
		return Reduction{}, false
	}
	return reductionOf(next), true
}

func reductionOf(update *tree.Node) Reduction {
	return Reduction{update.Operation, tree.Flags{Reassociate: update.Type.IsFloat()}}
}

// Combine returns x and y combined.
func (r Reduction) Combine(b tree.Builder, x, y *tree.Node) *tree.Node {
	switch identity := r.Identity(b); identity {
	case x:
		return y
	case y:
		return x
	default:
		return b.Compute(r.Operation, r.Flags, x, y)
	}
}

// CombineAll combines values in a tree that is as shallow as can be.
func (r Reduction) CombineAll(b tree.Builder, values []*tree.Node) *tree.Node {
	if len(values) == 0 {
		return r.Identity(b)
	}
	for values = slices.Clone(values); len(values) > 1; {
		values = append(values[2:], r.Combine(b, values[0], values[1]))
	}
	return values[0]
}

// Identity returns the second operand that leaves every first one as it is.
func (r Reduction) Identity(b tree.Builder) *tree.Node {
	word, _ := identityOf(r.Operation)
	return b.Word(r.Type, word)
}

func identityOf(o arith.Operation) (uint64, bool) {
	signBit := o.Type.Mask() ^ o.Type.Mask()>>1
	switch o.Op {
	case arith.Add, arith.Sub, arith.Or, arith.Xor, arith.UMax, arith.FSub:
		return 0, true
	case arith.Mul:
		return 1, true
	case arith.And, arith.UMin:
		return o.Type.Mask(), true
	case arith.SMin:
		return signBit - 1, true
	case arith.SMax, arith.FAdd:
		return signBit, true
	case arith.FMul:
		if o.Type == arith.F32 {
			return uint64(math.Float32bits(1)), true
		}
		return math.Float64bits(1), true
	default:
		return 0, false
	}
}

// isAssociative reports whether an update in loop may be regrouped with others like it.
func isAssociative(update *tree.Node, loop *tree.Loop) bool {
	if _, ok := identityOf(update.Operation); !ok || update.Is(arith.Sub) || update.Is(arith.FSub) {
		return false
	}
	return !update.Type.IsFloat() || update.Flags.Reassociate || (loop.Source != nil && loop.Source.Vectorize)
}
