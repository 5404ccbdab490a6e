package loops

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/tree"
)

// maxWhole is the most iterations that are unrolled whole. A longer loop spends little of
// its time starting and ending.
const maxWhole = 16

// IsShort reports whether loop has few enough iterations to be unrolled whole.
func IsShort(loop *tree.Loop) bool {
	trips, fixed := loop.FixedTrips()
	return fixed && trips <= maxWhole
}

// UnrollWhole turns short loops inside other loops into straight code of at most so many nodes each.
func UnrollWhole(t *tree.Tree, maxNodes int) *tree.Tree {
	for {
		uses, chosen := tree.FindUses(t), map[*tree.Loop]int64{}
		for _, loop := range t.Loops {
			trips, _ := loop.FixedTrips()
			short := IsShort(loop) && uses.Size(loop.Body)*int(trips) <= maxNodes
			if short && loop.Outer() != nil && loop.MayUnroll() && !loop.Body.HasLoops() && !loop.Body.IsCold() && t.AllPlain(loop.Body.Effects) {
				chosen[loop] = trips
				t.Remark(loop.Pos, ir.UnrolledWhole, int(trips))
			}
		}
		if len(chosen) == 0 {
			return t
		}
		t = tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
			trips, ok := chosen[old.Loop]
			if ok {
				unrollWhole(c, old.Loop, trips)
			}
			return ok
		})
		// The loops around may now be counted, and short.
		t = Normalise(t)
	}
}

func unrollWhole(c tree.Copier, loop *tree.Loop, trips int64) {
	bounds, _ := loop.Range()
	carried := c.Uses.Carried(loop)
	values := c.Operands(carried, 0)
	for done := range trips {
		c.Set(bounds.Index, c.Int(int64(bounds.First.Bits)+done))
		c.Set(loop.Repeat, c.Truth(done+1 < trips))
		c.SetAll(carried, values)
		c.Steps(loop.Body)
		values = c.Operands(carried, 1)
	}
	exits := c.Uses.Products(tree.Step{Loop: loop})
	c.SetAll(exits, c.Operands(exits, 0))
}
