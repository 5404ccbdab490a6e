package outline

import (
	"maps"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
)

// region is blocks that become a part. The host enters them only at the first.
type region struct {
	blocks []ssa.BlockID // in order
	loops  []*loop       // the outermost ones
	pos    ir.Position
	// interrupted says that it is one loop, some of whose iterations leave for the host and come back.
	interrupted bool
	// resuming are the regions that the host then meets before that loop's next iteration.
	resuming []*region
}

func (r *region) start() ssa.BlockID { return r.blocks[0] }

// repeats reports whether the first block heads one of the region's loops.
func (r *region) repeats() bool { return len(r.loops) > 0 && r.loops[0].Header == r.start() }

// withResuming returns r, and after it all that it needs to resume.
func (r *region) withResuming() []*region {
	all := []*region{r}
	for _, inner := range r.resuming {
		all = append(all, inner.withResuming()...)
	}
	return all
}

// use is what a plan makes of a block or a loop.
type use uint8

const (
	leave   use = iota // the host runs it, though perhaps not the loops in it
	carry              // a region takes it if it lies between two others that it takes
	take               // it belongs in a region
	takeNew            // like take, but it starts a new region
)

// policy decides which of the code that a fabric can run goes there.
type policy interface {
	useOfBlock(id ssa.BlockID) use
	// useOfLoop is told of the loops that l would join.
	useOfLoop(l *loop, before []*loop) use
}

// node is a block, or a loop directly inside the one that is being planned.
type node struct {
	blocks []ssa.BlockID
	loop   *loop
	wanted bool
	group  *group
}

// group is nodes that control enters only at the first.
type group struct {
	nodes []*node
	loops []*loop
}

// planner finds the regions of one loop's body, or of a function. Loops that follow each other share
// a region, so that they share a configuration and may run at once.
type planner struct {
	*nest
	policy policy
	level  *loop
	nodeOf map[ssa.BlockID]*node
}

func (n *nest) plan(p policy) []*region { return n.planLevel(p, nil, anyBlock) }

// planLevel looks only at the blocks that the host comes to.
func (n *nest) planLevel(policy policy, level *loop, visited func(ssa.BlockID) bool) []*region {
	p := &planner{nest: n, policy: policy, level: level, nodeOf: map[ssa.BlockID]*node{}}
	var regions []*region
	var groups []*group
	for _, id := range n.blocksIn(level) {
		if p.nodeOf[id] != nil || !visited(id) {
			continue
		}
		at := p.addNode(id)
		joined := p.groupBefore(at)
		use := p.useOf(at, joined)
		if use == leave || n.obstacleOf(at.blocks) != nil {
			regions = append(regions, p.planInside(at.loop, use)...)
			continue
		}
		if joined == nil || use == takeNew {
			joined = &group{}
			groups = append(groups, joined)
		}
		at.group, at.wanted, joined.nodes = joined, use != carry, append(joined.nodes, at)
		if at.loop != nil {
			joined.loops = append(joined.loops, at.loop)
		}
	}
	for _, g := range groups {
		if r := p.trim(g); r != nil {
			regions = append(regions, r)
		}
	}
	slices.SortStableFunc(regions, func(a, b *region) int { return int(a.start() - b.start()) })
	return regions
}

func (p *planner) addNode(first ssa.BlockID) *node {
	at := &node{blocks: []ssa.BlockID{first}}
	if l := p.loopOf[first]; l != p.level {
		at.blocks, at.loop = l.blocks, l
	}
	for _, id := range at.blocks {
		p.nodeOf[id] = at
	}
	return at
}

func (p *planner) useOf(at *node, joined *group) use {
	switch {
	case at.loop == nil:
		return p.policy.useOfBlock(at.blocks[0])
	case joined == nil:
		return p.policy.useOfLoop(at.loop, nil)
	default:
		return p.policy.useOfLoop(at.loop, joined.loops)
	}
}

// groupBefore returns the group from which all edges into a node come, or nil.
func (p *planner) groupBefore(at *node) (only *group) {
	for _, from := range p.predecessors(at.blocks[0]) {
		before := p.nodeOf[from]
		switch {
		case before == at && at.loop != nil:
		case before == nil, before.group == nil, only != nil && before.group != only:
			return nil
		default:
			only = before.group
		}
	}
	return only
}

// planInside deals with a loop that is in no group.
func (p *planner) planInside(l *loop, use use) []*region {
	if l == nil {
		return nil
	}
	free := p.freeCycles(l)
	if use == leave || len(free) == 0 {
		return p.planLevel(p.policy, l, anyBlock)
	}
	r := &region{blocks: slices.Sorted(maps.Keys(free)), loops: []*loop{l}, pos: l.Pos, interrupted: true}
	hostOnly := slices.DeleteFunc(slices.Clone(l.blocks), func(id ssa.BlockID) bool { return free[id] })
	visited := flood(hostOnly, p.successors, func(id ssa.BlockID) bool { return l.Members[id] && id != l.Header })
	r.resuming = p.planLevel(p.policy, l, func(id ssa.BlockID) bool { return visited[id] })
	return []*region{r}
}

// trim leaves the host what comes before a group's first wanted node and after its last. It returns nil if there is none.
func (p *planner) trim(g *group) *region {
	leads := map[*node]bool{}
	for _, at := range slices.Backward(g.nodes) {
		if leads[at] = leads[at] || at.wanted; leads[at] && at != g.nodes[0] {
			for _, from := range p.predecessors(at.blocks[0]) {
				leads[p.nodeOf[from]] = true
			}
		}
	}
	kept := slices.DeleteFunc(g.nodes, func(at *node) bool { return !leads[at] })
	if len(kept) == 0 {
		return nil
	}
	r := &region{loops: g.loops}
	for _, at := range kept[p.lastEntrance(kept):] {
		r.blocks = append(r.blocks, at.blocks...)
	}
	slices.Sort(r.blocks)
	if r.pos = p.Blocks[r.start()].Exit.Pos; len(r.loops) > 0 {
		r.pos = r.loops[0].Pos
	}
	return r
}

// lastEntrance returns the last of some nodes through which all paths to the wanted ones lead.
func (p *planner) lastEntrance(nodes []*node) (entrance int) {
	place := map[*node]int{}
	for i, at := range nodes {
		place[at] = i
	}
	furthest := 0
	for i, at := range nodes {
		if furthest == i {
			entrance = i
		}
		if at.wanted {
			break
		}
		for _, to := range p.successors(at.blocks[0]) {
			furthest = max(furthest, place[p.nodeOf[to]])
		}
	}
	return entrance
}
