package instrument

import (
	gonumflow "gonum.org/v1/gonum/graph/flow"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/weft/weft/ir/ssa"
)

// relevance is the part of a function on which its accesses, calls and results depend, through
// values or through branches. The rest can only change how long it pauses. This is the marking
// phase of aggressive dead code elimination (Cytron et al., TOPLAS 1991).
type relevance struct {
	*flow
	values        map[ssa.ValueID]bool
	blocks, exits []bool
	deciders      [][]ssa.BlockID // the blocks whose exits decide whether each block runs
	pending       []ssa.ValueID
}

func findRelevance(program *ssa.Program, f *flow) *relevance {
	r := &relevance{
		flow: f, values: map[ssa.ValueID]bool{}, deciders: findDeciders(f),
		blocks: make([]bool, len(f.Blocks)), exits: make([]bool, len(f.Blocks)),
	}
	for id, block := range f.Blocks {
		for i := range block.Instrs {
			if instr := &block.Instrs[i]; !isIdle(program, f.Func, instr) {
				r.pending = append(r.pending, instr.Args...)
				r.needBlock(ssa.BlockID(id))
			}
		}
		if len(block.Exit.Edges) == 0 {
			r.needExit(ssa.BlockID(id))
		}
	}
	for ; len(r.pending) > 0; r.pending = r.pending[1:] {
		r.needValue(r.pending[0])
	}
	return r
}

func (r *relevance) needValue(id ssa.ValueID) {
	if r.values[id] {
		return
	}
	r.values[id] = true
	if instr := r.instrs[id]; instr != nil {
		r.pending = append(r.pending, instr.Args...)
	} else if place, ok := r.params[id]; ok {
		for _, edge := range r.arrivals[place.block] {
			r.pending = append(r.pending, edge.Args[place.index])
			r.needExit(edge.From)
		}
	}
}

func (r *relevance) needBlock(id ssa.BlockID) {
	if !r.blocks[id] {
		r.blocks[id] = true
		for _, decider := range r.deciders[id] {
			r.needExit(decider)
		}
	}
}

func (r *relevance) needExit(id ssa.BlockID) {
	if !r.exits[id] {
		r.exits[id], r.pending = true, append(r.pending, r.Blocks[id].Exit.Args...)
		r.needBlock(id)
	}
}

// findDeciders returns the control dependences.
func findDeciders(f *flow) [][]ssa.BlockID {
	end := simple.Node(len(f.Blocks))
	backwards := simple.NewDirectedGraph()
	for id, block := range f.Blocks {
		for _, edge := range block.Exit.Edges {
			if int(edge.To) != id {
				backwards.SetEdge(simple.Edge{F: simple.Node(edge.To), T: simple.Node(id)})
			}
		}
	}
	for _, id := range f.lastBlocks() {
		backwards.SetEdge(simple.Edge{F: end, T: simple.Node(id)})
	}
	tree, deciders := gonumflow.Dominators(end, backwards), make([][]ssa.BlockID, len(f.Blocks))
	for id, block := range f.Blocks {
		meeting := tree.DominatorOf(int64(id)).ID()
		for _, edge := range block.Exit.Edges {
			for between := int64(edge.To); between != meeting && between != end.ID(); between = tree.DominatorOf(between).ID() {
				deciders[between] = append(deciders[between], ssa.BlockID(id))
			}
		}
	}
	return deciders
}

// lastBlocks returns those that leave the function, and one of each loop that nothing leaves.
func (f *flow) lastBlocks() (last []ssa.BlockID) {
	ends := make([]bool, len(f.Blocks))
	for _, onlyExits := range []bool{true, false} {
		for id := ssa.BlockID(len(f.Blocks) - 1); id >= 0; id-- {
			if ends[id] || (onlyExits && len(f.Blocks[id].Exit.Edges) > 0) {
				continue
			}
			last, ends[id] = append(last, id), true
			for pending := []ssa.BlockID{id}; len(pending) > 0; pending = pending[1:] {
				for _, edge := range f.arrivals[pending[0]] {
					if !ends[edge.From] {
						ends[edge.From], pending = true, append(pending, edge.From)
					}
				}
			}
		}
	}
	return last
}
