package outline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// nest is a tidy function, whose blocks are in reverse postorder, with its loops.
type nest struct {
	*ssa.Func
	arrivals [][]ssaedit.Arrival
	loops    []*loop     // outer ones first
	loopOf   []*loop     // the innermost, by block
	host     []*Obstacle // by block; nil if a fabric can run it
}

type loop struct {
	*ssaedit.Loop
	parent *loop
	blocks []ssa.BlockID // in order
}

func tidied(f *ssa.Func) *ssa.Func {
	own := ssaedit.Clone(f)
	ssaedit.Edit(own).Tidy()
	return own
}

func newNest(f *ssa.Func) *nest {
	n := &nest{Func: f, arrivals: ssaedit.Arrivals(f), loopOf: make([]*loop, len(f.Blocks)), host: make([]*Obstacle, len(f.Blocks))}
	for header := range f.Blocks {
		found := ssaedit.LoopAt(f, n.arrivals, ssa.BlockID(header))
		if found == nil {
			continue
		}
		l := &loop{Loop: found, parent: n.loopOf[header], blocks: slices.Sorted(maps.Keys(found.Members))}
		n.nameAsLoweringDoes(l)
		for _, id := range l.blocks {
			n.loopOf[id] = l
		}
		n.loops = append(n.loops, l)
	}
	return n
}

// nameAsLoweringDoes gives a loop that has lost its line that of the branch which repeats it.
func (n *nest) nameAsLoweringDoes(l *loop) {
	pos := l.Pos
	for _, edge := range n.arrivals[l.Header] {
		if exit := &n.Blocks[edge.From].Exit; l.Members[edge.From] {
			if exit.Loop != nil && exit.Loop.Pos.Line != 0 {
				return
			}
			pos = cmp.Or(exit.Pos, pos)
		}
	}
	l.Pos = pos
}

// blocksIn returns those of a loop or, for nil, of the function.
func (n *nest) blocksIn(level *loop) []ssa.BlockID {
	if level != nil {
		return level.blocks
	}
	all := make([]ssa.BlockID, len(n.Blocks))
	for id := range all {
		all[id] = ssa.BlockID(id)
	}
	return all
}

func (l *loop) holds(id ssa.BlockID) bool { return l == nil || l.Members[id] }

func (l *loop) depth() int {
	if l == nil {
		return 0
	}
	return 1 + l.parent.depth()
}

// obstacleOf returns the first of some blocks' obstacles, or nil.
func (n *nest) obstacleOf(blocks []ssa.BlockID) *Obstacle {
	for _, id := range blocks {
		if n.host[id] != nil {
			return n.host[id]
		}
	}
	return nil
}

type blockSet = map[ssa.BlockID]bool

func successors(f *ssa.Func, id ssa.BlockID) []ssa.BlockID {
	var found []ssa.BlockID
	for _, edge := range f.Blocks[id].Exit.Edges {
		found = append(found, edge.To)
	}
	return found
}

func (n *nest) successors(id ssa.BlockID) []ssa.BlockID { return successors(n.Func, id) }

func (n *nest) predecessors(id ssa.BlockID) []ssa.BlockID {
	var found []ssa.BlockID
	for _, edge := range n.arrivals[id] {
		found = append(found, edge.From)
	}
	return found
}

// flood returns the blocks that steps lead to from some first ones, all of which must pass a test.
func flood(first []ssa.BlockID, step func(ssa.BlockID) []ssa.BlockID, passes func(ssa.BlockID) bool) blockSet {
	reached := blockSet{}
	for pending := slices.Clone(first); len(pending) > 0; pending = pending[1:] {
		if id := pending[0]; !reached[id] && passes(id) {
			reached[id], pending = true, append(pending, step(id)...)
		}
	}
	return reached
}

func anyBlock(ssa.BlockID) bool { return true }

// freeCycles returns the blocks on the paths round l that need no host. It is empty if every path needs it.
func (n *nest) freeCycles(l *loop) blockSet {
	ahead := flood([]ssa.BlockID{l.Header}, n.successors, func(id ssa.BlockID) bool { return l.Members[id] && n.host[id] == nil })
	return flood(n.predecessors(l.Header), n.predecessors, func(id ssa.BlockID) bool { return ahead[id] })
}

// returning finds the blocks from which a return can be reached through only blocks that pass.
func (n *nest) returning(passes func(ssa.BlockID) bool) blockSet {
	returns := slices.DeleteFunc(n.blocksIn(nil), func(id ssa.BlockID) bool { return n.Blocks[id].Exit.Kind != ssa.Return })
	return flood(returns, n.predecessors, passes)
}
