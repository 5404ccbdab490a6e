package outline

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/wording"
)

const (
	// leastShare is the share of the run that a candidate needs. It is small, since a share
	// grows thirtyfold once the hottest loops are on the fabric.
	leastShare = 0.005
	// leastJoiningShare lets a loop join its neighbours, which costs no further configuration.
	leastJoiningShare = 0.0002
	// leastCycles is about what loading the smallest configuration takes.
	leastCycles = 100
	// Loops that each run for longCycles at a time repay a configuration of their own, in which they have more room.
	longCycles = 2_000_000
	// mostJoined bounds the instructions of loops that share a configuration.
	mostJoined = 400
)

// Candidate is a hot loop, or several that follow each other.
type Candidate struct {
	Function string
	Lines    []string // of all its outermost loops
	Share    float64  // of the run's cycles
	Cycles   float64
	Entries  float64
	Work     Work
	// Obstacle, unless nil, is what each iteration needs the host for.
	Obstacle *Obstacle

	home   *counted
	region *region
}

type candidateKey struct {
	home   *counted
	start  ssa.BlockID
	blocks int
	hosted bool
}

// chooser is the policy of taking a function's hot loops.
type chooser struct {
	*counted
	profile *Profile
	onHost  float64 // the share of its calls that no candidate makes
}

func (c *chooser) cyclesOf(l *loop) float64 {
	return c.profile.workOf(c.counted, l.blocks, c.onHost).cycles()
}

func (c *chooser) useOfBlock(id ssa.BlockID) use {
	if c.profile.graph.blockCallsLoops(c.nest, id) {
		return leave
	}
	return carry
}

func (c *chooser) useOfLoop(l *loop, before []*loop) use {
	if c.rejected[l] || c.cyclesOf(l) < max(leastJoiningShare*c.profile.total, 1) {
		return leave
	}
	if c.obstacleOf(l.blocks) != nil && c.profile.graph.frameUseIn(c.nest, l) != nil {
		return leave
	}
	isLong := func(l *loop) bool { return c.cyclesOf(l) >= longCycles*c.onHost*c.entries[l] }
	size := c.sizeOf(l)
	for _, other := range before {
		if size += c.sizeOf(other); c.alone[l] || c.alone[other] || size > mostJoined || isLong(l) && isLong(other) {
			return takeNew
		}
	}
	return take
}

func (n *nest) sizeOf(l *loop) (instrs int) {
	for _, id := range l.blocks {
		instrs += len(n.Blocks[id].Instrs)
	}
	return instrs
}

// Candidates returns the outermost hot loops that have not been rejected, the hottest first. A
// function's loops count only for the calls that no other candidate makes.
func (p *Profile) Candidates() []*Candidate {
	var callersFirst []*counted
	for _, c := range p.functions {
		if c != nil {
			if c.offloaded = 0; p.graph.obstacleIn(c.id) != nil {
				callersFirst = append(callersFirst, c)
			}
		}
	}
	for _, id := range slices.Backward(p.graph.clean) {
		callersFirst = append(callersFirst, p.functions[id])
	}
	var found []*Candidate
	for _, c := range callersFirst {
		if c != nil && c.runs[0] > 0 {
			found = append(found, p.candidatesIn(&chooser{counted: c, profile: p, onHost: max(0, 1-c.offloaded/c.runs[0])})...)
		}
	}
	slices.SortStableFunc(found, func(a, b *Candidate) int { return cmp.Compare(b.Cycles, a.Cycles) })
	return found
}

func (p *Profile) candidatesIn(c *chooser) []*Candidate {
	var found []*Candidate
	taken := blockSet{}
	for _, r := range c.plan(c) {
		if candidate := p.candidate(c, r, false); candidate != nil {
			found = append(found, candidate)
			for _, id := range r.blocks {
				taken[id] = true
			}
		}
	}
	for _, id := range c.blocksIn(nil) {
		offloaded := 1 - c.onHost
		if taken[id] {
			offloaded = 1
		}
		for _, callee := range p.cleanCallees(c.counted, id) {
			callee.offloaded += offloaded * c.runs[id]
		}
	}
	for _, l := range c.loops {
		obstacle := c.obstacleOf(l.blocks)
		if obstacle == nil || len(c.freeCycles(l)) > 0 {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(l.blocks), func(id ssa.BlockID) bool { return c.loopOf[id] != l })
		if candidate := p.candidate(c, &region{blocks: own, loops: []*loop{l}, pos: l.Pos}, true); candidate != nil {
			candidate.Obstacle, found = c.commonestObstacle(l), append(found, candidate)
		}
	}
	return found
}

func (c *counted) commonestObstacle(l *loop) *Obstacle {
	blocks := slices.Clone(l.blocks)
	slices.SortStableFunc(blocks, func(a, b ssa.BlockID) int { return cmp.Compare(c.runs[b], c.runs[a]) })
	return c.obstacleOf(blocks)
}

// candidate returns the candidate for a region, or nil if that is not hot. A region always gets the same pointer.
func (p *Profile) candidate(c *chooser, r *region, hosted bool) *Candidate {
	work := p.workOf(c.counted, r.blocks, c.onHost)
	cycles := work.cycles()
	if cycles < max(leastShare*p.total, leastCycles) {
		return nil
	}
	key := candidateKey{c.counted, r.start(), len(r.blocks), hosted}
	if p.candidates[key] == nil {
		made := &Candidate{Function: symbol.Readable(c.Name), home: c.counted}
		if symbol.IsLibrary(c.Name) {
			made.Function = symbol.Generic(c.Name)
		}
		for _, l := range r.loops {
			made.Lines = append(made.Lines, wording.Line(l.Pos))
		}
		p.candidates[key] = made
	}
	found, entries := p.candidates[key], c.runs[r.start()]
	if r.repeats() {
		entries = c.entries[r.loops[0]]
	}
	found.region, found.Work, found.Cycles, found.Share, found.Entries = r, work, cycles, cycles/p.total, entries*c.onHost
	return found
}

// Reject makes way for smaller candidates: each of several loops by itself, or the loops inside one.
func (c *Candidate) Reject() {
	loops := c.region.loops
	for _, l := range loops {
		c.home.alone[l], c.home.rejected[l] = true, len(loops) == 1
	}
}

// IsInterrupted reports whether some of its iterations need the host core.
func (c *Candidate) IsInterrupted() bool { return c.region.interrupted }
