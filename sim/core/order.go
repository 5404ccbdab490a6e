package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// loopEffort bounds the search for loops, in visits for each block. Past it, only speed suffers.
const loopEffort = 32

// orderBlocks puts each block after those that dominate it, and keeps the blocks of a loop together.
// An edge that does not go forward then closes a loop, which is what the back end takes it for.
func orderBlocks(f *ssa.Func) []ssa.BlockID {
	depths := make([]int, len(f.Blocks))
	countLoopsAround(f, reversePostorder(f, depths), depths)
	return reversePostorder(f, depths)
}

// reversePostorder puts the deeper of two successors first, or else the earlier in the function.
func reversePostorder(f *ssa.Func, depths []int) []ssa.BlockID {
	type visit struct {
		block ssa.BlockID
		ends  bool
	}
	var order []ssa.BlockID
	seen := make([]bool, len(f.Blocks))
	for pending := []visit{{}}; len(pending) > 0; {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if v.ends {
			order = append(order, v.block)
		}
		if seen[v.block] {
			continue
		}
		seen[v.block] = true
		pending = append(pending, visit{v.block, true})
		first := len(pending)
		for _, edge := range f.Blocks[v.block].Exit.Edges {
			pending = append(pending, visit{block: edge.To})
		}
		slices.SortFunc(pending[first:], func(a, b visit) int {
			return cmp.Or(cmp.Compare(depths[b.block], depths[a.block]), cmp.Compare(a.block, b.block))
		})
	}
	slices.Reverse(order)
	return order
}

// countLoopsAround walks back from the edges that close each loop to its head.
func countLoopsAround(f *ssa.Func, order []ssa.BlockID, depths []int) {
	ranks, predecessors := make([]int, len(f.Blocks)), make([][]ssa.BlockID, len(f.Blocks))
	for rank, block := range order {
		ranks[block] = rank
		for _, edge := range f.Blocks[block].Exit.Edges {
			predecessors[edge.To] = append(predecessors[edge.To], block)
		}
	}
	countedFor, effort := make([]ssa.BlockID, len(f.Blocks)), loopEffort*len(f.Blocks)
	for _, head := range order {
		pending := slices.Clone(predecessors[head])
		for ; len(pending) > 0 && effort > 0; effort-- {
			block := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if ranks[block] >= ranks[head] && countedFor[block] != head {
				countedFor[block] = head
				depths[block]++
				pending = append(pending, predecessors[block]...)
			}
		}
	}
}
