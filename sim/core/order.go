package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// loopEffort bounds the search for loops, in visits for each block. Past it, only speed suffers.
const loopEffort = 32

// arrange makes blocks the draft's, in their order. Their edges must index them as they come.
func (d *draft) arrange(blocks []draftBlock) {
	places := make([]ssa.BlockID, len(blocks))
	d.blocks = make([]draftBlock, len(blocks))
	for place, id := range orderBlocks(blocks) {
		places[id], d.blocks[place] = ssa.BlockID(place), blocks[id]
		d.blocks[place].repeats = place == 0 && d.hasCalls
	}
	for from := range d.blocks {
		for i := range d.blocks[from].edges {
			edge := &d.blocks[from].edges[i]
			if edge.to = places[edge.to]; int(edge.to) <= from {
				d.blocks[edge.to].repeats = true
			}
		}
	}
}

// orderBlocks puts each block after those that dominate it, and keeps the blocks of a loop together.
// An edge that does not go forward then closes a loop, which is what the back end takes it for.
func orderBlocks(blocks []draftBlock) []ssa.BlockID {
	depths := make([]int, len(blocks))
	countLoopsAround(blocks, reversePostorder(blocks, depths), depths)
	return reversePostorder(blocks, depths)
}

// reversePostorder puts the deeper of two successors first, or else the earlier in the function.
func reversePostorder(blocks []draftBlock, depths []int) []ssa.BlockID {
	type visit struct {
		block ssa.BlockID
		ends  bool
	}
	var order []ssa.BlockID
	seen := make([]bool, len(blocks))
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
		for _, edge := range blocks[v.block].edges {
			pending = append(pending, visit{block: edge.to})
		}
		slices.SortFunc(pending[first:], func(a, b visit) int {
			return cmp.Or(cmp.Compare(depths[b.block], depths[a.block]), cmp.Compare(a.block, b.block))
		})
	}
	slices.Reverse(order)
	return order
}

// countLoopsAround walks back from the edges that close each loop to its head.
func countLoopsAround(blocks []draftBlock, order []ssa.BlockID, depths []int) {
	ranks, predecessors := make([]int, len(blocks)), make([][]ssa.BlockID, len(blocks))
	for rank, block := range order {
		ranks[block] = rank
		for _, edge := range blocks[block].edges {
			predecessors[edge.to] = append(predecessors[edge.to], block)
		}
	}
	countedFor, effort := make([]ssa.BlockID, len(blocks)), loopEffort*len(blocks)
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
