package alias

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// addMaskedStores orders the firings of each masked store that may overlap itself. A narrow port
// takes it lane by lane, and one lane could otherwise run ahead of the others.
func (p *Plan) addMaskedStores(a *dependence.Analysis) {
	for index, store := range a.Tree.Effects {
		if !store.Action.Vector.Masked || store.Action.Kind != ir.Store {
			continue
		}
		if slices.ContainsFunc(store.Region.Nest(), func(loop *tree.Loop) bool { return a.Across(loop, store, store) }) {
			p.add(Channel{Reason: "a masked store may overlap its next", overtakes: true, members: []member{{effect: index, role: Write}}})
		}
	}
}
