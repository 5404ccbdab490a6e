package traffic

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/loops"
	"github.com/weft/weft/lowering/internal/tree"
)

// HoistAheadOfGuards moves invariant loads of pointers and sizes ahead of the guard of their loop.
//
// Whether the loop's stores miss such a load can depend on the very values that it gives, as when a
// byte is stored through a pointer in a struct. So the loads move first, and the guard must then show
// that nothing writes to them. If it cannot, the load stays in the loop.
func HoistAheadOfGuards(t *tree.Tree, bold bool) *tree.Tree {
	const maxAttempts, maxRounds = 3, 4
	h := hoister{bold: bold, refused: map[probe]bool{}}
	for range maxAttempts {
		trial := tree.Rewrite(t, nil)
		// Each round can make the addresses and conditions of further loads invariant.
		round := 0
		for ; round < maxRounds; round++ {
			next := h.hoist(trial, round == 0)
			if next == nil {
				break
			}
			trial = loops.Normalise(next)
		}
		if round == 0 {
			break
		}
		if h.confirm(trial) {
			return tree.Rewrite(trial, func(_ tree.Copier, old tree.Step) bool {
				return old.Effect != nil && old.Effect.Action.Probe != 0
			})
		}
	}
	return t
}

type hoister struct {
	bold    bool
	refused map[probe]bool
}

// probe names a load and one of its guards, from 1, in a way that holds in every copy of a tree.
type probe struct {
	pos   ir.Position
	guard int
}

// early says how a load gets its value ahead of a guard: from the access source, or if that is nil by
// a new load under the condition runs.
type early struct {
	load, source, runs *tree.Node
}

// hoist returns nil if no load can move. The loads stay in their loops as probes.
func (h hoister) hoist(t *tree.Tree, unchanged bool) *tree.Tree {
	a := dependence.New(t, h.bold)
	ahead, values, guardOf := map[*tree.Branch][]early{}, map[*tree.Node]*tree.Node{}, map[*tree.Node]int{}
	for _, load := range t.Effects {
		if !load.IsLoad() || load.Type.IsFloat() || load.Action.Probe != 0 || load.Region.IsCold() {
			continue
		}
		for i, guard := range t.Guards(load.Region) {
			if guard == t.Guard || h.refused[probe{load.Pos, i + 1}] {
				continue
			}
			if e, ok := findEarly(a, guard, load, unchanged); ok {
				branch := guard.Trusting.Branch
				ahead[branch], guardOf[load] = append(ahead[branch], e), i+1
				t.Remark(branch.Pos, ir.Hoisted, 1)
				break
			}
		}
	}
	if len(ahead) == 0 {
		return nil
	}
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		for _, e := range ahead[old.Branch] {
			if e.source != nil {
				values[e.load] = as(c, c.Node(valueOf(e.source)), e.load)
			} else {
				values[e.load] = loadIf(c, c.Node(e.runs), e.load, c.Node(e.load.Args[0]))
			}
		}
		c.CopyStep(old)
		if load := old.Effect; guardOf[load] != 0 {
			c.Node(load).Action.Probe = guardOf[load]
			c.Set(load, values[load])
		}
		return true
	})
}

// findEarly reports whether load can move ahead of guard, which needs the program itself to load from
// that address. After the first round (unchanged is false) the address or a condition may come from
// loads that have moved, and is then right only until the first store.
func findEarly(a *dependence.Analysis, guard *tree.Guard, load *tree.Node, unchanged bool) (early, bool) {
	inside := a.Tree.EffectsIn(guard.Trusting.Effects)
	sameBase := func(n *tree.Node) bool {
		return isStore(n) && a.Address(n.Args[0]).Base == a.Address(load.Args[0]).Base && conflictsUnder(a, guard, n, load)
	}
	if guard.Trusting.Contains(load.Args[0].Region) && !a.Knows(guard, load.Args[0]) || slices.ContainsFunc(inside, sameBase) {
		return early{}, false
	}
	if source := findSource(a, load, guard.Trusting.Step(), guard.Ahead); source != nil {
		return early{load: load, source: source}, true
	}
	for r := load.Region; r != guard.Trusting; r = r.Parent {
		if r.Branch != nil && r.Branch.Guard == nil && !a.Knows(guard, r.Branch.Condition) {
			return early{}, false
		}
	}
	storesFirst := func(n *tree.Node) bool { return isStore(n) && !n.Region.IsCold() && n.Action.Index < load.Action.Index }
	if !unchanged && slices.ContainsFunc(inside, storesFirst) {
		return early{}, false
	}
	b := a.Tree.At(load).In(guard.Ahead)
	load.Args[0] = b.Lift(load.Args[0], nil)
	return early{load: load, runs: b.PathTo(load.Region, guard.Trusting)}, true
}

func conflictsUnder(a *dependence.Analysis, guard *tree.Guard, x, y *tree.Node) bool {
	return a.ConflictAt(x, y, make([]dependence.Gap, len(guard.Ahead.Nest())))
}

// confirm reports whether no store can write what a probe reads. It adds those that fail to h.refused.
func (h hoister) confirm(t *tree.Tree) bool {
	a, confirmed := dependence.New(t, h.bold), true
	for _, load := range t.Effects {
		if load.Action.Probe == 0 {
			continue
		}
		guard := t.Guards(load.Region)[load.Action.Probe-1]
		if slices.ContainsFunc(t.EffectsIn(guard.Trusting.Effects), func(n *tree.Node) bool { return conflictsUnder(a, guard, n, load) }) {
			h.refused[probe{load.Pos, load.Action.Probe}], confirmed = true, false
		}
	}
	return confirmed
}
