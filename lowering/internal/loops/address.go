package loops

import (
	"slices"

	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// RegroupAddresses rewrites the addresses in loops as base + index×scale + offset.
// The base then moves out of the loop, and neighbouring accesses share it.
func RegroupAddresses(t *tree.Tree) *tree.Tree {
	a := symbolic.New(t, symbolic.Options{})
	for _, effect := range t.Effects {
		loop := effect.Region.Innermost()
		if loop == nil || !effect.HasAddress() {
			continue
		}
		if address := a.Address(effect.Args[0]); isCheaperRegrouped(a, address, loop) && a.Commit(address.Offset.Needs) {
			effect.Args[0] = a.BuildAddress(t.At(effect), address)
		}
	}
	return tree.Rewrite(t, nil)
}

// isCheaperRegrouped allows one varying value besides the loop's index, and no product of the two.
func isCheaperRegrouped(a *symbolic.Analysis, address symbolic.Address, loop *tree.Loop) bool {
	vars := address.Offset.Vars()
	varying := slices.DeleteFunc(slices.Clone(vars), func(v poly.Var) bool { return !loop.Varies(a.Node(v)) })
	data := 0
	for _, v := range varying {
		if coefficient, _ := address.Offset.Split(v); a.Varies(coefficient, loop) {
			return false
		}
		if a.Node(v) != loop.Counter {
			data++
		}
	}
	return data <= 1 && (!loop.Varies(address.Base) || len(varying) == 0 || len(vars) == 1)
}
