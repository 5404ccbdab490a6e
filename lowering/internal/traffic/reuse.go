package traffic

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// maxLag is the most iterations over which a stored value is carried. Beyond that, a ring
// with as much slack costs less.
const maxLag = 4

// reuse is a load of what another access had so many iterations before.
type reuse struct {
	load, source *tree.Node
	// addresses are the load's in the first iterations, and reached says whether the loop gets to each.
	addresses, reached []*tree.Node
}

// CarryStores passes a stored value on to the iteration that would load it.
func CarryStores(a *dependence.Analysis) *tree.Tree { return carry(a, isStore, maxLag) }

// CarryLoads passes a loaded value on to the next iteration, if that would load it again.
func CarryLoads(a *dependence.Analysis) *tree.Tree { return carry(a, (*tree.Node).IsLoad, 1) }

func carry(a *dependence.Analysis, isSource func(*tree.Node) bool, most int64) *tree.Tree {
	t := a.Tree
	inLoop, replaced := map[*tree.Loop][]reuse{}, map[*tree.Node]bool{}
	for _, loop := range t.Loops {
		counted := loop.Counter != nil && loop.Counter.Args[2].Kind == tree.Constant
		if !counted || loop.Body.HasLoops() || loop.Body.IsCold() || !t.AllPlain(loop.Body.Effects) {
			continue
		}
		always := slices.DeleteFunc(slices.Clone(t.EffectsIn(loop.Body.Effects)), func(n *tree.Node) bool { return n.Region != loop.Body })
		sources := slices.DeleteFunc(slices.Clone(always), func(n *tree.Node) bool { return !isSource(n) })
		for _, load := range slices.DeleteFunc(always, isStore) {
			if r, ok := findReuse(a, load, sources, most); ok {
				inLoop[loop], replaced[load] = append(inLoop[loop], r), true
				t.Remark(loop.Pos, ir.Reused, 1)
			}
		}
	}
	if len(inLoop) == 0 {
		return t
	}
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		if reuses := inLoop[old.Loop]; reuses != nil {
			copyReusing(c, old.Loop, reuses)
			return true
		}
		return replaced[old.Effect]
	})
}

func findReuse(a *dependence.Analysis, load *tree.Node, sources []*tree.Node, most int64) (reuse, bool) {
	loop, address := load.Region.Loop, a.Address(load.Args[0])
	index := a.Raw(loop.Counter).Vars()[0]
	factor, fixed := address.Offset.Split(index)
	if factor.IsZero() || a.Varies(factor, loop) || a.Varies(fixed, loop) || loop.Varies(address.Base) {
		return reuse{}, false
	}
	stride := factor.Scale(int64(loop.Counter.Args[2].Bits))
	for lag := int64(1); lag <= most; lag++ {
		for _, source := range sources {
			other := a.Address(source.Args[0])
			ahead := other.Base == address.Base && other.Offset.Minus(address.Offset.Poly).Equal(stride.Scale(lag))
			if !ahead || source.Type.Bits() != load.Type.Bits() || isChangedBetween(a, source, load, lag) {
				continue
			}
			if !a.Commit(address.Offset.Needs.And(other.Offset.Needs)) {
				continue
			}
			r, b, start := reuse{load: load, source: source}, a.Tree.Before(loop), loop.Counter.Args[0]
			for done := range lag {
				first := address
				first.Offset.Poly = fixed.Plus(factor.Times(a.Raw(start).Poly)).Plus(stride.Scale(done))
				if !a.CanBuild(first.Offset.Poly) || !a.Commit(a.Raw(start).Needs) {
					return reuse{}, false
				}
				reached := b.Truth(true)
				if done > 0 {
					reached = b.Op(arith.UGe, b.Op(arith.Sub, loop.Counter.Args[1], start), b.Int(done))
				}
				r.addresses, r.reached = append(r.addresses, a.BuildAddress(b, first)), append(r.reached, reached)
			}
			return r, true
		}
	}
	return reuse{}, false
}

// isChangedBetween reports whether a store can reach load's bytes after source has, lag iterations earlier.
// The first iterations load ahead of the loop, so the stores before them count too.
func isChangedBetween(a *dependence.Analysis, source, load *tree.Node, lag int64) bool {
	loop := load.Region.Loop
	return slices.ContainsFunc(a.Tree.EffectsIn(loop.Body.Effects), func(store *tree.Node) bool {
		gap := dependence.Gap{Min: 1, Max: lag - 1}
		if store.Action.Index < load.Action.Index {
			gap.Min = 0
		}
		if store.Action.Index > source.Action.Index {
			gap.Max = lag
		}
		return gap.Min <= gap.Max && a.Conflict(store, load, dependence.Prefix(loop, gap)...)
	})
}

func copyReusing(c tree.Copier, old *tree.Loop, reuses []reuse) {
	initial := make([][]*tree.Node, len(reuses))
	for i, r := range reuses {
		for done, address := range r.addresses {
			initial[i] = append(initial[i], loadIf(c, c.Node(r.reached[done]), r.load, c.Node(address)))
		}
	}
	c.CopyLoop(old, func(body tree.Copier) {
		// Each value moves down a line of carried values, whose front stands for the load.
		backs := make([]*tree.Node, len(reuses))
		for i, r := range reuses {
			for _, value := range initial[i] {
				next := c.Carry(body.Region.Loop, r.load.Type, value)
				if backs[i] == nil {
					c.Set(r.load, next)
				} else {
					backs[i].Args[1] = next
				}
				backs[i] = next
			}
		}
		body.Steps(old.Body)
		for i, r := range reuses {
			backs[i].Args[1] = as(body, c.Node(valueOf(r.source)), r.load)
		}
	})
}
