package dependence

import (
	"slices"

	"github.com/weft/weft/lowering/internal/tree"
)

// Widened returns an analysis of t, which was made from a's tree by running iterations
// side by side. It puts each question to a, which knows the loops' bounds as the source
// gave them and has far fewer accesses to compare.
func (a *Analysis) Widened(t *tree.Tree) *Analysis {
	a.Freeze()
	wide := New(t, false)
	wide.Freeze()
	wide.earlier = a
	return wide
}

func (a *Analysis) conflictOfOrigins(first, second *tree.Node, gaps []Gap) bool {
	x, y := first.Action.Origin, second.Action.Origin
	if !a.earlier.mayEverConflict(x.Effect, y.Effect) {
		return false
	}
	nest := CommonNest(first, second)
	levels := len(CommonNest(x.Effect, y.Effect))
	var earlier []Gap
	for level := range levels {
		p, q := x.Places[level], y.Places[level]
		if level < len(nest) && level < len(gaps) && p.Stamp == q.Stamp && nest[level].Stamp == p.Stamp {
			earlier = append(earlier, gaps[level].scaled(p.Stride, q.Offset-p.Offset))
			if gaps[level] == Same() {
				continue
			}
		} else if level == len(nest) && p.Family == q.Family && p.Stamp != q.Stamp {
			return a.earlier.ConflictAt(x.Effect, y.Effect, append(earlier, Later())) ||
				a.earlier.ConflictAt(x.Effect, y.Effect, append(earlier, Later().reversed()))
		}
		break
	}
	return a.earlier.ConflictAt(x.Effect, y.Effect, earlier)
}

func (g Gap) scaled(stride, offset int64) Gap {
	if g.Min != -Unbounded {
		g.Min = g.Min*stride + offset
	}
	if g.Max != Unbounded {
		g.Max = g.Max*stride + offset
	}
	return g
}

// mayEverConflict tries only the questions whose assumptions [Analysis.Settle] has committed.
func (a *Analysis) mayEverConflict(first, second *tree.Node) bool {
	key := [2]*tree.Node{first, second}
	if _, known := a.ever[key]; !known {
		across := func(loop *tree.Loop) bool { return a.Across(loop, first, second) || a.Across(loop, second, first) }
		a.ever[key] = (first != second && a.Within(first, second)) || slices.ContainsFunc(CommonNest(first, second), across)
	}
	return a.ever[key]
}

// ConflictAt is [Analysis.Conflict] by way of the questions that [Analysis.Settle] asks, where they suffice.
func (a *Analysis) ConflictAt(first, second *tree.Node, gaps []Gap) bool {
	for level, loop := range CommonNest(first, second) {
		gap := Any()
		if level < len(gaps) {
			gap = gaps[level]
		}
		if (gap.Max > 0 && a.Across(loop, first, second)) || (gap.Min < 0 && a.Across(loop, second, first)) {
			return a.Conflict(first, second, gaps...)
		}
		if gap.excludesSame() {
			return false
		}
	}
	return a.Within(first, second) && a.Conflict(first, second, gaps...)
}
