package ahead

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/parallel"
	"github.com/weft/weft/lowering/internal/tree"
)

// ForwardInFlight gives a load the value that the iteration before stores, whenever that is to the same
// address. A run of equal keys then waits only for its arithmetic. It is for loops that [PastStores] will watch.
func ForwardInFlight(a *dependence.Analysis, target *parallel.Target) *tree.Tree {
	chosen := map[*tree.Loop]alias.Edge{}
	for _, d := range chooseDesigns(a, alias.Analyze(a, nil), target) {
		// The gate and the choice of value each add a cycle to a collision further back.
		const added = 2
		if edge := d.edges[0]; len(d.edges) == 1 && d.ring+added <= worstLoss*d.ring && d.canForward(edge) {
			chosen[d.loop] = edge
		}
	}
	if len(chosen) == 0 {
		return a.Tree
	}
	var address, value *tree.Node // of the last store
	return tree.Rewrite(a.Tree, func(c tree.Copier, old tree.Step) bool {
		if old.Effect == nil {
			return false
		}
		switch edge := chosen[old.Effect.Region.Loop]; old.Effect {
		case edge.Sink:
			c.Pos = edge.Sink.Pos
			address, value = c.Carry(c.Region.Loop, arith.Ptr, nil), c.Carry(c.Region.Loop, edge.Sink.Type, nil)
			loadUnlessStored(c, edge.Sink, address, value)
			return true
		case edge.Source:
			address.Args[1], value.Args[1] = c.Node(edge.Source.Args[0]), c.Node(edge.Source.Args[1])
		}
		return false
	})
}

func (d *design) canForward(edge alias.Edge) bool {
	store, load := edge.Source, edge.Sink
	if !store.IsPlain() || !load.IsPlain() || !load.IsLoad() || store.Type != load.Type || store.Args[0] != load.Args[0] {
		return false
	}
	alsoWrites := func(n *tree.Node) bool { return n != store && n.HasAddress() && d.Inside(d.loop, n, load) }
	return store.Region == d.loop.Body && load.Region == d.loop.Body && load.Action.Index < store.Action.Index && !slices.ContainsFunc(d.effects, alsoWrites)
}

func loadUnlessStored(c tree.Copier, load, lastAddress, lastValue *tree.Node) {
	bounds, _ := c.Region.Loop.Range()
	same := c.Op(arith.And, c.Op(arith.Ne, bounds.Index, bounds.First), c.Op(arith.Eq, c.Node(load.Args[0]), lastAddress))
	branch := c.Branch(same)
	branch.Counts = ir.Forwarding
	c.Set(load, c.FillBranch(branch, func(arm tree.Copier, side int) []*tree.Node {
		if side == 1 {
			return []*tree.Node{lastValue}
		}
		arm.CopyStep(tree.Step{Effect: load})
		return []*tree.Node{arm.Node(load)}
	})[0])
}
