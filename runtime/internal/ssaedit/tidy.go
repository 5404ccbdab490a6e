package ssaedit

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// Editor changes one function.
type Editor struct {
	*ssa.Func
	standIn map[ssa.ValueID]ssa.ValueID // for the values that have been removed
}

// Edit returns an editor that changes f in place.
func Edit(f *ssa.Func) *Editor { return &Editor{Func: f, standIn: map[ssa.ValueID]ssa.ValueID{}} }

// Replace makes the next [Editor.Tidy] use one value wherever another is used.
func (e *Editor) Replace(old, by ssa.ValueID) { e.standIn[old] = by }

func (e *Editor) resolve(id ssa.ValueID) ssa.ValueID {
	for {
		next, replaced := e.standIn[id]
		if !replaced {
			return id
		}
		id = next
	}
}

// Known returns a value if it is a constant.
func (e *Editor) Known(id ssa.ValueID) (bits uint64, ok bool) {
	value := e.Values[e.resolve(id)]
	return value.Bits, value.Kind == ssa.Constant
}

// Tidy folds constants, drops the blocks and parameters that this makes needless, and
// leaves each block after those that dominate it.
func (e *Editor) Tidy() {
	for changed := true; changed; {
		e.sortBlocks()
		changed = e.dropNeedlessParams()
		for _, block := range e.Blocks {
			EachUse(block, func(id *ssa.ValueID) { *id = e.resolve(*id) })
			count := len(block.Instrs)
			block.Instrs = slices.DeleteFunc(block.Instrs, e.fold)
			changed = e.foldExit(&block.Exit) || len(block.Instrs) < count || changed
		}
	}
}

// sortBlocks puts the reachable blocks in reverse postorder.
func (e *Editor) sortBlocks() {
	type visit struct {
		block ssa.BlockID
		edges int // that are left
	}
	var order []ssa.BlockID
	reached := make([]bool, len(e.Blocks))
	for path := []visit{{0, len(e.Blocks[0].Exit.Edges)}}; len(path) > 0; {
		top := &path[len(path)-1]
		if top.edges == 0 {
			order, path = append(order, top.block), path[:len(path)-1]
			continue
		}
		top.edges--
		if to := e.Blocks[top.block].Exit.Edges[top.edges].To; !reached[to] {
			reached[to], path = true, append(path, visit{to, len(e.Blocks[to].Exit.Edges)})
		}
	}
	slices.Reverse(order)
	renamed, sorted := make([]ssa.BlockID, len(e.Blocks)), make([]*ssa.Block, len(order))
	for id, old := range order {
		renamed[old], sorted[id] = ssa.BlockID(id), e.Blocks[old]
	}
	for _, block := range sorted {
		for i := range block.Exit.Edges {
			block.Exit.Edges[i].To = renamed[block.Exit.Edges[i].To]
		}
	}
	e.Blocks = sorted
}

// dropNeedlessParams replaces each parameter that only ever gets one other value.
func (e *Editor) dropNeedlessParams() (changed bool) {
	for id, arrivals := range Arrivals(e.Func) {
		block := e.Blocks[id]
		for i := len(block.Params) - 1; i >= 0; i-- {
			only, ok := e.onlyArgument(block.Params[i], arrivals, i)
			if !ok {
				continue
			}
			e.standIn[block.Params[i]], changed = only, true
			block.Params = slices.Delete(block.Params, i, i+1)
			for _, edge := range arrivals {
				edge.Args = slices.Delete(edge.Args, i, i+1)
			}
		}
	}
	return changed
}

func (e *Editor) onlyArgument(param ssa.ValueID, arrivals []Arrival, index int) (only ssa.ValueID, ok bool) {
	only = param
	for _, edge := range arrivals {
		switch arg := e.resolve(edge.Args[index]); {
		case arg == param, arg == only:
		case only != param:
			return 0, false
		default:
			only = arg
		}
	}
	return only, only != param
}

// fold reports whether it has replaced an instruction's result.
func (e *Editor) fold(instr ssa.Instr) bool {
	if instr.Kind != ssa.Compute {
		return false
	}
	if instr.Operation.Op == arith.Copy {
		e.standIn[instr.Results[0]] = instr.Args[0]
		return true
	}
	var operands [3]uint64
	for i, arg := range instr.Args {
		var ok bool
		if operands[i], ok = e.Known(arg); !ok {
			return false
		}
	}
	result, err := instr.Operation.Eval(operands[0], operands[1], operands[2])
	if err == nil {
		e.standIn[instr.Results[0]] = Constant(e.Func, instr.Operation.Result(), result)
	}
	return err == nil
}

func (e *Editor) foldExit(exit *ssa.Exit) (changed bool) {
	if exit.Kind != ssa.Branch && exit.Kind != ssa.Switch {
		return false
	}
	selector, ok := e.Known(exit.Args[0])
	if !ok {
		return false
	}
	taken := slices.Index(exit.Cases, selector)
	if exit.Kind == ssa.Branch && selector == 1 {
		taken = 0
	} else if taken < 0 {
		taken = len(exit.Edges) - 1
	}
	exit.Kind, exit.Args, exit.Cases, exit.Edges = ssa.Jump, nil, nil, exit.Edges[taken:taken+1]
	return true
}
