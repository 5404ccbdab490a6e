package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// These bound coalescing to time linear in the function's size. Once the effort
// is spent, the remaining arguments are simply moved.
const (
	baseEffort     = 1 << 16
	effortPerPoint = 2
)

// point is a place in a draft. An instruction reads at one point and writes at
// the next, so its result may take the register of an operand that dies there.
type point int32

// span is the points from first to last, inclusive.
type span struct{ first, last point }

// place is a point and its block. The zero place defines constants.
type place struct {
	block ssa.BlockID
	point point
}

// coalescer gives a block parameter and its argument one register if they are
// never alive together, which turns the move between them into nothing.
type coalescer struct {
	extents      []span          // by block
	predecessors [][]ssa.BlockID // by block
	visitedFor   []register      // by block: the last register found alive at its end
	definitions  []place         // by register
	uses         [][]place       // by register
	leaders      []register      // by register; leads towards the one that it shares
	lives        [][]span        // by leader: sorted and disjoint; nil until needed
	effort       int
}

func (d *draft) coalesce() {
	c := newCoalescer(d)
	// Edges that go back close loops, so their moves matter most.
	for _, backward := range []bool{true, false} {
		for from := range d.blocks {
			for _, edge := range d.blocks[from].edges {
				if (int(edge.to) <= from) == backward {
					c.joinAll(d.blocks[edge.to].params, edge.args)
				}
			}
		}
	}
	d.rename(func(r *register) { *r = c.leader(*r) })
}

func (d *draft) rename(rename func(*register)) {
	for i := range d.params {
		rename(&d.params[i])
	}
	for id := range d.blocks {
		block := &d.blocks[id]
		for i := range block.params {
			rename(&block.params[i])
		}
		for i := range block.body {
			block.body[i].eachUse(rename)
			block.body[i].eachDefinition(rename)
		}
		block.eachExitUse(rename)
	}
}

func newCoalescer(d *draft) *coalescer {
	c := &coalescer{
		extents:      make([]span, len(d.blocks)),
		predecessors: make([][]ssa.BlockID, len(d.blocks)),
		visitedFor:   make([]register, len(d.blocks)),
		definitions:  make([]place, d.registers),
		uses:         make([][]place, d.registers),
		leaders:      make([]register, d.registers),
		lives:        make([][]span, d.registers),
	}
	for r := range c.leaders {
		c.leaders[r] = register(r)
	}
	next := point(1)
	for _, param := range d.params {
		c.definitions[param] = place{point: next}
	}
	for id := range d.blocks {
		c.survey(&d.blocks[id], place{ssa.BlockID(id), next})
		next = c.extents[id].last + 1
	}
	c.effort = baseEffort + effortPerPoint*int(next)
	return c
}

// survey numbers the points of block from here on, and notes what happens at each.
func (c *coalescer) survey(block *draftBlock, here place) {
	define := func(r *register) { c.definitions[*r] = here }
	use := func(r *register) {
		if *r != zeroRegister {
			c.uses[*r] = append(c.uses[*r], here)
		}
	}
	first := here.point
	for i := range block.params {
		define(&block.params[i])
	}
	for i := range block.body {
		here.point++
		block.body[i].eachUse(use)
		here.point++
		block.body[i].eachDefinition(define)
	}
	here.point++
	block.eachExitUse(use)
	c.extents[here.block] = span{first, here.point}
	for _, edge := range block.edges {
		c.predecessors[edge.to] = append(c.predecessors[edge.to], here.block)
	}
}

func (c *coalescer) leader(r register) register {
	for c.leaders[r] != r {
		c.leaders[r] = c.leaders[c.leaders[r]]
		r = c.leaders[r]
	}
	return r
}

func (c *coalescer) joinAll(params, args []register) {
	for i, arg := range args {
		isConstant := c.definitions[arg] == place{}
		if !isConstant && c.effort > 0 {
			c.join(c.leader(params[i]), c.leader(arg))
		}
	}
}

func (c *coalescer) join(a, b register) {
	if a == b {
		return
	}
	both := slices.Concat(c.life(a), c.life(b))
	c.effort -= len(both)
	sortSpans(both)
	for i := 1; i < len(both); i++ {
		if both[i].first <= both[i-1].last {
			return
		}
	}
	c.leaders[b] = a
	c.lives[a], c.lives[b] = both, nil
}

func (c *coalescer) life(leader register) []span {
	if c.lives[leader] == nil {
		c.lives[leader] = unite(c.walkBack(leader))
	}
	return c.lives[leader]
}

// walkBack covers the paths from r's definition to its uses with spans.
func (c *coalescer) walkBack(r register) []span {
	definition := c.definitions[r]
	spans := []span{{definition.point, definition.point}}
	pending := slices.Clone(c.uses[r])
	for len(pending) > 0 {
		use := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if use.block == definition.block {
			spans = append(spans, span{definition.point, use.point})
			continue
		}
		spans = append(spans, span{c.extents[use.block].first, use.point})
		c.effort -= len(c.predecessors[use.block])
		for _, predecessor := range c.predecessors[use.block] {
			if c.visitedFor[predecessor] != r {
				c.visitedFor[predecessor] = r
				pending = append(pending, place{predecessor, c.extents[predecessor].last})
			}
		}
	}
	return spans
}

// unite sorts spans and merges those that touch.
func unite(spans []span) []span {
	sortSpans(spans)
	united := spans[:1]
	for _, next := range spans[1:] {
		if previous := &united[len(united)-1]; next.first <= previous.last+1 {
			previous.last = max(previous.last, next.last)
		} else {
			united = append(united, next)
		}
	}
	return united
}

func sortSpans(spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
}
