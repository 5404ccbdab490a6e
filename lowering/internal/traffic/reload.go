package traffic

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// reload is a carried value that is always what a load read one iteration earlier.
type reload struct {
	carried, load, address *tree.Node
	// keepsFirst says that the first iteration's value is not what it would load, or not known to be.
	keepsFirst bool
}

// valueIn builds the load that replaces the carried value in a copy of the loop's body.
func (r reload) valueIn(body tree.Copier) *tree.Node {
	address := body.Node(r.address)
	if !r.keepsFirst {
		return loadLike(body, r.load, address)
	}
	counter := r.carried.Loop.Counter
	isLater := body.Op(arith.Ne, body.Node(counter), body.Node(counter.Args[0]))
	return body.If(isLater, []*tree.Node{body.Node(r.carried.Args[0])}, func(arm *tree.Region) []*tree.Node {
		return []*tree.Node{loadLike(body.In(arm), r.load, address)}
	})[0]
}

// Reload is the reverse of [CarryLoads], which clang has often done already. An iteration
// loads what it needs itself, and so no longer depends on the one before.
func Reload(a *dependence.Analysis) *tree.Tree {
	t, uses := a.Tree, tree.FindUses(a.Tree)
	inLoop, unneeded := map[*tree.Loop][]reload{}, map[*tree.Node]bool{}
	for _, loop := range t.Loops {
		if _, ranged := loop.Range(); !ranged || loop.Body.IsCold() || !t.AllPlain(loop.Body.Effects) {
			continue
		}
		reloads := findReloads(a, uses.Carried(loop))
		for _, r := range reloads {
			first := r.carried.Args[0]
			unneeded[first] = uses.Count(first) == 1 && first.Region == loop.Body.Parent
		}
		if loop.Body.HasLoops() {
			// Later reloads add a test to each iteration, which is cheap only beside an inner loop.
			reloads = addLaterReloads(a, uses.Carried(loop), reloads)
		}
		if len(reloads) > 0 {
			inLoop[loop] = reloads
		}
	}
	if len(inLoop) == 0 {
		return t
	}
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		if inLoop[old.Loop] == nil {
			return unneeded[old.Effect]
		}
		c.CopyLoop(old.Loop, func(body tree.Copier) {
			body.Enter(old.Loop.Body)
			for _, r := range inLoop[old.Loop] {
				c.Set(r.carried, r.valueIn(body))
			}
			body.Steps(old.Loop.Body)
		})
		return true
	})
}

// findReloads returns the carried values that a load can replace, also where the loaded value reaches
// them through a chain of other carried values.
func findReloads(a *dependence.Analysis, carried []*tree.Node) []reload {
	var reloads []reload
	for _, n := range carried {
		load, lag := n.Args[1], int64(1)
		for ; load != nil && load.Kind == tree.Carried && load.Loop == n.Loop && lag <= maxLag; lag++ {
			load = load.Args[1]
		}
		if r, ok := findReload(a, n, load, lag); ok {
			reloads = append(reloads, r)
		}
	}
	// A value in a chain starts with the initial values of those ahead of it, so they must be reloads too.
	for before := -1; before != len(reloads); {
		before = len(reloads)
		valid := slices.Clone(reloads)
		reloads = slices.DeleteFunc(reloads, func(r reload) bool {
			next := r.carried.Args[1]
			return next != r.load && !slices.ContainsFunc(valid, func(other reload) bool { return other.carried == next })
		})
	}
	return reloads
}

func findReload(a *dependence.Analysis, carried, load *tree.Node, lag int64) (reload, bool) {
	loop, first := carried.Loop, carried.Args[0]
	if load == nil || first == nil || !load.IsLoad() || load.Region != loop.Body || !first.IsLoad() || !first.IsPlain() {
		return reload{}, false
	}
	address, initial, start := a.Address(load.Args[0]), a.Address(first.Args[0]), a.Raw(loop.Counter.Args[0])
	stride, fixed := address.Offset.Split(a.Raw(loop.Counter).Vars()[0])
	if a.Varies(stride, loop) || a.Varies(fixed, loop) || initial.Base != address.Base {
		return reload{}, false
	}
	if !initial.Offset.Equal(fixed.Plus(stride.Times(start.Add(-lag)))) {
		return reload{}, false
	}
	outside := make([]dependence.Gap, len(first.Region.Nest()))
	for _, n := range a.Tree.Effects[first.Action.Index+1 : lastAffecting(loop, first)] {
		if !n.IsPlain() || a.Conflict(first, n, outside...) || (loop.Body.Contains(n.Region) && a.Inside(loop, n, load)) {
			return reload{}, false
		}
	}
	address.Offset.Poly = address.Offset.Minus(stride.Scale(lag))
	if !a.CanBuild(address.Offset.Poly) || !a.Commit(address.Offset.Needs.And(initial.Offset.Needs).And(start.Needs)) {
		return reload{}, false
	}
	return reload{carried: carried, load: load, address: a.BuildAddress(a.Tree.At(load), address)}, true
}

// addLaterReloads adds the values that are reloads only from the second iteration on, as when clang
// knows that the first row starts at 0.
func addLaterReloads(a *dependence.Analysis, carried []*tree.Node, reloads []reload) []reload {
	for _, n := range carried {
		if slices.ContainsFunc(reloads, func(r reload) bool { return r.carried == n }) {
			continue
		}
		if r, ok := findLaterReload(a, n); ok {
			reloads = append(reloads, r)
		}
	}
	return reloads
}

func findLaterReload(a *dependence.Analysis, carried *tree.Node) (reload, bool) {
	loop, load := carried.Loop, carried.Args[1]
	if load == nil || carried.Args[0] == nil || !load.IsLoad() || load.Region != loop.Body {
		return reload{}, false
	}
	address := a.Address(load.Args[0])
	stride, fixed := address.Offset.Split(a.Raw(loop.Counter).Vars()[0])
	if loop.Varies(address.Base) || a.Varies(stride, loop) || a.Varies(fixed, loop) {
		return reload{}, false
	}
	if slices.ContainsFunc(a.Tree.EffectsIn(loop.Body.Effects), func(n *tree.Node) bool { return a.Inside(loop, n, load) }) {
		return reload{}, false
	}
	address.Offset.Poly = address.Offset.Minus(stride)
	if !a.CanBuild(address.Offset.Poly) || !a.Commit(address.Offset.Needs) {
		return reload{}, false
	}
	return reload{carried: carried, load: load, address: a.BuildAddress(a.Tree.At(load), address), keepsFirst: true}, true
}

// lastAffecting returns the end of the effects that can run between first and an iteration of loop.
func lastAffecting(loop *tree.Loop, first *tree.Node) int {
	return loop.Body.Nest()[len(first.Region.Nest())].Body.Effects.To
}
