package traffic

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// place is memory at an address that a loop does not change. Only the listed accesses touch it there.
type place struct {
	accesses []*tree.Node
	// load, unless nil, is sure to run if runs holds, and no other access runs otherwise.
	load, runs *tree.Node
	// store is one of the stores, if there are any. If storeRuns is nil, only a flag can tell whether any ran.
	store, storeRuns *tree.Node
	// variable indexes the copier's variables: the value, and then the flag.
	variable int
}

// Promote keeps places in variables while a loop runs. The loop is preceded by one load
// and followed by one store, each only if the loop would have made one.
func Promote(a *dependence.Analysis) *tree.Tree {
	t := a.Tree
	inLoop, placeOf, count := map[*tree.Loop][]*place{}, map[*tree.Node]*place{}, 0
	for _, loop := range t.Loops {
		if loop.Body.IsCold() || !t.AllPlain(loop.Body.Effects) {
			continue
		}
		for _, access := range t.EffectsIn(loop.Body.Effects) {
			if placeOf[access] != nil || loop.Varies(access.Args[0]) {
				continue
			}
			p := findPlace(a, loop, access)
			if p == nil || slices.ContainsFunc(p.accesses, func(n *tree.Node) bool { return placeOf[n] != nil }) {
				continue
			}
			for _, n := range p.accesses {
				placeOf[n] = p
			}
			p.variable, count = 2*count, count+1
			inLoop[loop] = append(inLoop[loop], p)
			if p.store == nil {
				t.Remark(loop.Pos, ir.Hoisted, 1)
			} else {
				t.Remark(loop.Pos, ir.Promoted, 1)
			}
		}
	}
	if count == 0 {
		return t
	}
	rule := func(c tree.Copier, old tree.Step) bool {
		if p := placeOf[old.Effect]; p != nil {
			p.replace(c, old.Effect)
			return true
		}
		for _, p := range inLoop[old.Loop] {
			p.enter(c)
		}
		c.CopyStep(old)
		for _, p := range inLoop[old.Loop] {
			p.leave(c)
		}
		return true
	}
	return tree.RewriteWith(t, rule, func(c tree.Copier) {
		c.Variables = make([]*tree.Node, 2*count)
		c.Steps(t.Top)
	})
}

func findPlace(a *dependence.Analysis, loop *tree.Loop, access *tree.Node) *place {
	p := &place{}
	var others []*tree.Node
	for _, n := range a.Tree.EffectsIn(loop.Body.Effects) {
		if !loop.Varies(n.Args[0]) && a.SamePlace(access, n) {
			p.accesses = append(p.accesses, n)
		} else {
			others = append(others, n)
		}
	}
	if !slices.ContainsFunc(p.accesses, isStore) {
		p.accesses = []*tree.Node{access}
	}
	for _, n := range p.accesses {
		if slices.ContainsFunc(others, func(other *tree.Node) bool { return a.Inside(loop, n, other) }) {
			return nil
		}
	}
	for _, n := range p.accesses {
		runs, within := runsIf(a, loop, n)
		covers := runs != nil && !slices.ContainsFunc(p.accesses, func(other *tree.Node) bool { return !within.Contains(other.Region) })
		switch {
		case n.IsLoad() && p.load == nil && !covers:
			return nil
		case n.IsLoad() && p.load == nil:
			p.load, p.runs = n, runs
		case isStore(n) && covers:
			p.store, p.storeRuns = n, runs
		case isStore(n):
			p.store = cmp.Or(p.store, n)
		}
	}
	return p
}

func isStore(n *tree.Node) bool { return !n.IsLoad() }

// runsIf returns a condition ahead of loop that holds exactly if some iteration reaches
// access, or nil. Within is the outermost region that runs no more often than that.
func runsIf(a *dependence.Analysis, loop *tree.Loop, access *tree.Node) (runs *tree.Node, within *tree.Region) {
	b := a.Tree.Before(loop)
	runs, within = b.Truth(true), loop.Body
	varies := false
	for r := access.Region; r != loop.Body; r = r.Parent {
		if r.Branch == nil {
			continue
		}
		if r.Branch.Guard != nil {
			return nil, nil
		}
		if within == loop.Body {
			within = r
		}
		condition := r.Branch.Condition
		switch {
		case !loop.Varies(condition) && r.Side() == 0:
			condition = b.Not(condition)
		case !loop.Varies(condition):
		case varies || !skipsOneIteration(loop, r):
			return nil, nil
		default:
			bounds, _ := loop.Range()
			first := b.Lift(condition, map[*tree.Node]*tree.Node{bounds.Index: bounds.First})
			if r.Side() == 0 {
				first = b.Not(first)
			}
			condition, varies = b.Op(arith.Or, b.Op(arith.Ne, bounds.First, bounds.Last), first), true
		}
		runs = b.Op(arith.And, runs, condition)
	}
	return runs, within
}

// skipsOneIteration reports whether arm runs unless loop's index has one value.
func skipsOneIteration(loop *tree.Loop, arm *tree.Region) bool {
	condition := arm.Branch.Condition
	bounds, ranged := loop.Range()
	if !ranged || !condition.Is([]arith.Op{arith.Eq, arith.Ne}[arm.Side()]) {
		return false
	}
	isIndex := func(n *tree.Node) bool { return n == bounds.Index || (n.Is(arith.Trunc) && n.Args[0] == bounds.Index) }
	x, y := condition.Args[0], condition.Args[1]
	return (isIndex(x) && !loop.Varies(y)) || (isIndex(y) && !loop.Varies(x))
}

func (p *place) enter(c tree.Copier) {
	value := c.Word(p.accesses[0].Type, 0)
	if p.load != nil {
		value = as(c, cmp.Or(loadIf(c, c.Node(p.runs), p.load, c.Node(p.load.Args[0])), value), p.accesses[0])
	}
	switch {
	case p.store == nil:
		c.Set(p.load, value)
	case p.storeRuns == nil:
		c.Variables[p.variable+1] = c.Truth(false)
		fallthrough
	default:
		c.Variables[p.variable] = value
	}
}

func (p *place) replace(c tree.Copier, access *tree.Node) {
	switch {
	case p.store == nil:
	case access.IsLoad():
		c.Set(access, as(c, c.Variables[p.variable], access))
	case p.storeRuns == nil:
		c.Variables[p.variable+1] = c.Truth(true)
		fallthrough
	default:
		c.Variables[p.variable] = as(c, c.Node(access.Args[1]), p.accesses[0])
	}
}

func (p *place) leave(c tree.Copier) {
	if p.store == nil {
		return
	}
	value, stored := c.Variables[p.variable], cmp.Or(c.Node(p.storeRuns), c.Variables[p.variable+1])
	c.Variables[p.variable], c.Variables[p.variable+1] = nil, nil
	c.Pos = p.store.Pos
	c.If(stored, nil, func(arm *tree.Region) []*tree.Node {
		c.In(arm).Effect(p.store.Action, p.store.Type, c.Node(p.store.Args[0]), as(c, value, p.store))
		return nil
	})
}
