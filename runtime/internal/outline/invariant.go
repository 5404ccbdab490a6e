package outline

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// dropIdleChoices replaces each block parameter and select that can only ever have one
// value. They remain where a loop reloaded its bound after a store, and inlining has made
// the reload needless. They would hide that the loop is counted.
func dropIdleChoices(f *ssa.Func) {
	choices := map[ssa.ValueID][]ssa.ValueID{}
	for id, arrivals := range ssaedit.Arrivals(f) {
		for i, param := range f.Blocks[id].Params {
			for _, edge := range arrivals {
				choices[param] = append(choices[param], edge.Args[i])
			}
		}
	}
	for instr := range ssaedit.Instructions(f) {
		if instr.Kind == ssa.Compute && instr.Operation.Op == arith.Select {
			choices[instr.Results[0]] = instr.Args[1:]
		}
	}
	editor := ssaedit.Edit(f)
	for value := range choices {
		if only, found := onlySource(choices, value); found {
			editor.Replace(value, only)
		}
	}
	editor.Tidy()
}

// onlySource follows a value back through choices, and reports whether all of them lead to the same other one.
func onlySource(choices map[ssa.ValueID][]ssa.ValueID, value ssa.ValueID) (only ssa.ValueID, found bool) {
	const mostChoices = 64
	seen := map[ssa.ValueID]bool{value: true}
	for pending := []ssa.ValueID{value}; len(pending) > 0; pending = pending[1:] {
		id := pending[0]
		if len(seen) > mostChoices || choices[id] == nil && found {
			return 0, false
		}
		if choices[id] == nil {
			only, found = id, true
		}
		for _, choice := range choices[id] {
			if !seen[choice] {
				seen[choice], pending = true, append(pending, choice)
			}
		}
	}
	return only, found
}
