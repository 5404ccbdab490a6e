package dependence

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// roots says which of the kernel's inputs each pointer may be based on.
type roots struct {
	tree *tree.Tree
	// of holds, by node, indices into Tree.Inputs, and unknown for a pointer that
	// was loaded or made from an integer.
	of      []bitset.BitSet
	unknown uint
	// escaped inputs were stored, passed on or turned into integers, so an unknown pointer
	// may be based on them.
	escaped bitset.BitSet
	reached map[*tree.Node]*bitset.BitSet // see partitions
}

func findRoots(t *tree.Tree) *roots {
	r := &roots{tree: t, of: make([]bitset.BitSet, len(t.Nodes)), unknown: uint(len(t.Inputs))}
	r.reached = map[*tree.Node]*bitset.BitSet{}
	// Only carried values refer to later nodes, so few rounds are needed.
	for changed := true; changed; {
		changed = false
		for _, n := range t.Nodes {
			if n.Type == arith.Ptr {
				before := r.of[n.ID].Count()
				r.propagate(n)
				changed = changed || r.of[n.ID].Count() != before
			}
		}
	}
	uses := tree.FindProgramUses(t)
	for _, n := range t.Nodes {
		switch {
		case n.Is(arith.Bitcast) && uses.Count(n) > 0, n.IsCall():
			r.escape(n.Args)
		case n.HasAddress():
			r.escape(n.Args[len(n.Addresses()):])
		}
	}
	return r
}

func (r *roots) propagate(n *tree.Node) {
	own := &r.of[n.ID]
	switch {
	case n.Kind == tree.External:
		own.Set(uint(n.Bits))
	case n.Kind == tree.Output && n.Args[0].Action.Stack == tree.Allocate:
		own.Set(uint(n.Args[0].Args[1].Bits))
	case n.IsWord(0):
		// Null is based on nothing.
	case n.Kind == tree.Constant, n.Kind == tree.Effect, n.Kind == tree.Output:
		own.Set(r.unknown)
	case n.Is(arith.Bitcast), n.Is(arith.Index) && n.Args[0].IsWord(0):
		own.Set(r.unknown)
	default:
		for _, arg := range n.Args {
			if arg != nil {
				own.InPlaceUnion(&r.of[arg.ID])
			}
		}
	}
}

func (r *roots) escape(values []*tree.Node) {
	for _, value := range values {
		r.escaped.InPlaceUnion(&r.of[value.ID])
	}
}

// partitions returns the alias partitions that address may reach. A global, a
// local array and a restrict argument each are the partition of their input's
// number; all other memory is partition r.unknown.
func (r *roots) partitions(address *tree.Node) *bitset.BitSet {
	if r.reached[address] == nil {
		r.reached[address] = r.findPartitions(address)
	}
	return r.reached[address]
}

// separate reports whether what is declared keeps two pointers apart.
func (r *roots) separate(x, y *tree.Node) bool {
	return r.partitions(x).IntersectionCardinality(r.partitions(y)) == 0
}

func (r *roots) findPartitions(address *tree.Node) *bitset.BitSet {
	bases := &r.of[address.ID]
	reached := &bitset.BitSet{}
	anywhere := bases.None() || bases.Test(r.unknown)
	shared := anywhere
	for base := range bases.EachSet() {
		switch {
		case base == r.unknown:
		case r.tree.Inputs[base].Binding.Kind == ir.Argument && !r.tree.Inputs[base].NoAlias:
			shared = true
		case !r.tree.Inputs[base].ReadOnly:
			reached.Set(base)
		}
	}
	if !shared {
		return reached
	}
	for i, input := range r.tree.Inputs {
		global := input.Binding.Kind == ir.Symbol
		private := input.Binding.Kind == ir.Local || input.NoAlias
		if (global && !input.ReadOnly) || (private && anywhere && r.escaped.Test(uint(i))) {
			reached.Set(uint(i))
		}
	}
	return reached.Set(r.unknown)
}

// Reached returns the inputs through which the tree or its callees may access memory, and those through which they may write.
func (a *Analysis) Reached() (accessed, written *bitset.BitSet) {
	accessed, written = a.roots.escaped.Clone(), a.roots.escaped.Clone()
	for _, effect := range a.Tree.Effects {
		for _, address := range effect.Addresses() {
			accessed.InPlaceUnion(&a.roots.of[address.ID])
			if !effect.IsLoad() {
				written.InPlaceUnion(&a.roots.of[address.ID])
			}
		}
	}
	return accessed, written
}
