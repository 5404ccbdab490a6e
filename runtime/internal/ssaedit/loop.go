package ssaedit

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
)

// Loop is a cycle with one entry.
type Loop struct {
	Header  ssa.BlockID
	Members map[ssa.BlockID]bool
	Pos     ir.Position // of its for, while or do, if the compiler has kept that
}

// LoopAt returns nil if a block of a tidy function heads no loop, or one that can be entered elsewhere too.
func LoopAt(f *ssa.Func, arrivals [][]Arrival, header ssa.BlockID) *Loop {
	l := &Loop{Header: header, Members: map[ssa.BlockID]bool{header: true}, Pos: f.Blocks[header].Exit.Pos}
	var pending []ssa.BlockID
	for _, edge := range arrivals[header] {
		if edge.From >= header {
			pending = append(pending, edge.From)
			if source := f.Blocks[edge.From].Exit.Loop; source != nil && source.Pos.Line != 0 {
				l.Pos = source.Pos
			}
		}
	}
	if pending == nil {
		return nil
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if id := pending[0]; id < header {
			return nil
		} else if !l.Members[id] {
			l.Members[id] = true
			for _, edge := range arrivals[id] {
				pending = append(pending, edge.From)
			}
		}
	}
	return l
}
