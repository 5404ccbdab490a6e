package structure

import (
	"context"
	"math"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
)

// cycle is a loop of the control-flow graph: a strongly connected set of blocks.
// Without the edges to its entries, what remains holds the cycles inside it.
type cycle struct {
	parent  *cycle
	depth   int
	blocks  []ssa.BlockID // with those of inner cycles
	entries []ssa.BlockID // several if it is irreducible
	// enter and repeat receive the edges to an entry from outside and from inside.
	enter, repeat *target
}

// nest is the forest of a function's cycles.
type nest struct {
	f         *ssa.Func
	reachable []ssa.BlockID
	preds     [][]ssa.BlockID
	cycleOf   []*cycle // the innermost, by block
	isEntry   []bool
	onStack   []int // by block: scratch space for components
	members   int   // of all the cycles so far
}

// maxMembers bounds the search, which visits a block again for each cycle around it.
const maxMembers = 1 << 22

func (c *cycle) contains(inner *cycle) bool {
	if c == nil {
		return true
	}
	for inner != nil && inner.depth > c.depth {
		inner = inner.parent
	}
	return inner == c
}

func findNest(ctx context.Context, f *ssa.Func) (*nest, error) {
	n := &nest{
		f:       f,
		preds:   make([][]ssa.BlockID, len(f.Blocks)),
		cycleOf: make([]*cycle, len(f.Blocks)),
		isEntry: make([]bool, len(f.Blocks)),
		onStack: make([]int, len(f.Blocks)),
	}
	n.reachable = []ssa.BlockID{0}
	for i := 0; i < len(n.reachable); i++ {
		from := n.reachable[i]
		for _, edge := range f.Blocks[from].Exit.Edges {
			if n.preds[edge.To] == nil {
				n.reachable = append(n.reachable, edge.To)
			}
			n.preds[edge.To] = append(n.preds[edge.To], from)
		}
	}
	return n, n.findCycles(ctx, nil, n.reachable)
}

func (n *nest) findCycles(ctx context.Context, parent *cycle, blocks []ssa.BlockID) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, component := range n.components(parent, blocks) {
		only := component[0]
		if len(component) == 1 && (n.isEntry[only] || !slices.Contains(n.preds[only], only)) {
			continue
		}
		c := &cycle{parent: parent, depth: 1, blocks: component}
		if parent != nil {
			c.depth = parent.depth + 1
		}
		slices.Sort(component)
		if c.depth > maxDepth {
			return errTooDeep(n.f.Blocks[component[0]].Exit.Pos)
		}
		if n.members += len(component); n.members > maxMembers {
			return ir.Errorf(n.f.Blocks[component[0]].Exit.Pos, "the loops hold more than %d blocks, counted once for each loop", maxMembers).
				WithRemedy("choose a smaller function as the kernel")
		}
		for _, block := range component {
			n.cycleOf[block] = c
		}
		for _, block := range component {
			if slices.ContainsFunc(n.preds[block], func(pred ssa.BlockID) bool { return n.cycleOf[pred] != c }) {
				n.isEntry[block] = true
				c.entries = append(c.entries, block)
			}
		}
		if err := n.findCycles(ctx, c, component); err != nil {
			return err
		}
	}
	return nil
}

// components is Tarjan's algorithm on the blocks of parent, without the edges to
// its entries.
func (n *nest) components(parent *cycle, blocks []ssa.BlockID) [][]ssa.BlockID {
	const unseen, finished = -1, math.MaxInt
	var (
		found [][]ssa.BlockID
		stack []ssa.BlockID
		visit func(ssa.BlockID) int
	)
	depth := n.onStack
	for _, block := range blocks {
		depth[block] = unseen
	}
	visit = func(block ssa.BlockID) (lowest int) {
		if depth[block] != unseen {
			return depth[block]
		}
		own := len(stack)
		depth[block], lowest = own, own
		stack = append(stack, block)
		for _, edge := range n.f.Blocks[block].Exit.Edges {
			if n.cycleOf[edge.To] == parent && !n.isEntry[edge.To] {
				lowest = min(lowest, visit(edge.To))
			}
		}
		if lowest < own {
			return lowest
		}
		for _, member := range stack[own:] {
			depth[member] = finished
		}
		found = append(found, slices.Clone(stack[own:]))
		stack = stack[:own]
		return finished
	}
	for _, block := range blocks {
		visit(block)
	}
	return found
}
