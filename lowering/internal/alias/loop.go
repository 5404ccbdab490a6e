package alias

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/lowering/internal/tree"
)

// LoopUse is a channel that a loop's effects use. A frontier without a ring starts
// each iteration as it was before the loop.
type LoopUse struct {
	Channel ChannelID
	Rings
}

// Rings are those of a channel's two frontiers, and the one for the edges of a [Watch]. Any may be nil.
type Rings struct {
	Writes, Reads, Watched *Ring
}

// Edge says that Sink waits for Source's earlier iterations.
type Edge struct {
	Source, Sink *tree.Node
}

// Watch is a loop's run-time test of some edges.
type Watch struct {
	Edges []Edge
	// Hit is true if a sink may overlap what a source touched in the last Window iterations. The sinks
	// then wait for the previous iteration, and otherwise for the one Window+1 back.
	Hit    *tree.Node
	Window int
	// Elapsed and Remaining count the iterations before and after this one.
	// IsLater is false in the first, and so is Hit.
	Elapsed, Remaining, IsLater *tree.Node
}

// Ring carries a token from each iteration to a later one, to say that some effects have finished.
type Ring struct {
	// ID stands for the ring among the waiters of those effects.
	ID uint
	// Waiters are the effects that wait for it, or nil if their roles decide.
	Waiters *bitset.BitSet
	// Slack is how many iterations later they wait.
	Slack int
	// Cause is two accesses whose addresses close a cycle through the ring, if any do.
	Cause [2]*tree.Node
	Watch *Watch // unless the waiters always wait
}

type ringsKey struct {
	loop    *tree.Loop
	channel ChannelID
}

func (p *Plan) newRing() *Ring {
	p.Waiters++
	return &Ring{ID: p.Waiters - 1, Slack: 1}
}

func (p *Plan) planLoop(loop *tree.Loop) []LoopUse {
	var channels []ChannelID
	for _, uses := range p.Uses[loop.Body.Effects.From:loop.Body.Effects.To] {
		for _, use := range uses {
			channels = append(channels, use.Channel)
		}
	}
	slices.Sort(channels)

	var planned []LoopUse
	for _, id := range slices.Compact(channels) {
		planned = append(planned, LoopUse{id, p.ringsOf(loop, id)})
	}
	return planned
}

func (p *Plan) ringsOf(loop *tree.Loop, id ChannelID) (rings Rings) {
	channel := &p.Channels[id]
	members := channel.within(loop.Body.Effects)
	switch {
	case channel.paired:
		return p.rings[ringsKey{loop, id}]
	case channel.overtakes:
		rings.Writes = p.newRing()
	case len(members) > 1 && slices.ContainsFunc(members, member.writes):
		// An effect needs no ring to follow itself, since one actor's accesses take effect in order.
		if countWaiters(members) > 1 {
			rings.Writes = p.newRing()
		}
		if rings.Writes == nil || channel.endsWithReads(loop) {
			rings.Reads = p.newRing()
		}
	}
	return rings
}

func (c *Channel) within(span tree.Span) []member {
	position := func(effect int) int {
		at, _ := slices.BinarySearchFunc(c.members, effect, func(m member, effect int) int { return m.effect - effect })
		return at
	}
	return c.members[position(span.From):position(span.To)]
}

func countWaiters(members []member) int {
	waiters := 0
	for _, m := range members {
		if m.role.WaitsForWrites() {
			waiters++
		}
	}
	return waiters
}

// endsWithReads reports whether an iteration can end with reads that no write has
// waited for.
func (c *Channel) endsWithReads(loop *tree.Loop) bool {
	for _, step := range slices.Backward(loop.Body.Steps) {
		inStep := c.within(step.Effects())
		if slices.ContainsFunc(inStep, member.joinsReads) {
			return true
		}
		if step.Effect != nil && len(inStep) == 1 && inStep[0].writes() {
			return false
		}
	}
	return false
}

func (m member) joinsReads() bool { return m.role.JoinsReads() }
