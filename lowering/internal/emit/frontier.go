package emit

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// mark is a token that says that some events are over.
type mark struct {
	token  value
	events eventSet
	// waiters are the effects and rings that need it, or nil if their roles decide.
	waiters *bitset.BitSet
}

func (m *mark) isAwaitedBy(waiter uint) bool { return m.waiters == nil || m.waiters.Test(waiter) }

// isAwaited reports whether anything that is yet to be emitted may need m.
func (e *emitter) isAwaited(m *mark) bool {
	return m.waiters == nil || m.waiters.IntersectionCardinality(e.toCome) > 0
}

func (e *emitter) awaited(f frontier) frontier {
	kept, _ := f.split(e.isAwaited)
	return kept
}

// frontier is the marks that a later effect may have to wait for. Frontiers are
// shared between the arms of a branch, so none is changed in place.
type frontier []*mark

// frontierOf returns a channel's two indices into emitter.frontiers.
func frontierOf(channel alias.ChannelID) (writes, reads int) {
	return 2 * int(channel), 2*int(channel) + 1
}

func (f frontier) has(m *mark) bool { return slices.Contains(f, m) }

func (f frontier) split(test func(*mark) bool) (passed, failed frontier) {
	for _, m := range f {
		if test(m) {
			passed = append(passed, m)
		} else {
			failed = append(failed, m)
		}
	}
	return passed, failed
}

// newEvent makes the firing of token's actor an event.
func (e *emitter) newEvent(token value, waiters *bitset.BitSet) *mark {
	m := &mark{token: token, events: eventRange(e.events, e.events+1), waiters: waiters}
	e.events++
	e.follows[token.input.Actor] = e.follows[token.input.Actor].union(m.events)
	return m
}

// standIn returns the mark of a token that replaces others.
func standIn(token value, replaced frontier) *mark {
	m := &mark{token: token}
	for _, old := range replaced {
		m.events = m.events.union(old.events)
		// The marks of one channel all have waiters, or none has.
		if old.waiters != nil {
			m.waiters = old.waiters.Union(cmp.Or(m.waiters, old.waiters))
		}
	}
	return m
}

// reduce returns the marks that neither the operands nor other marks imply: the
// transitive reduction of the edges into one actor.
func (e *emitter) reduce(marks frontier, operands []value) frontier {
	over := e.followedBy(operands...)
	newestFirst := slices.SortedStableFunc(slices.Values(marks), func(a, b *mark) int {
		return cmp.Compare(b.token.input.Actor, a.token.input.Actor)
	})
	var needed frontier
	for _, m := range newestFirst {
		sameToken := func(other *mark) bool { return other.token == m.token }
		if over.includes(m.events) || slices.ContainsFunc(needed, sameToken) {
			continue
		}
		needed = append(needed, m)
		over = over.union(e.followedBy(m.token))
	}
	return needed
}

// join returns one token in region that follows all of f, or nothing if f is empty.
func (e *emitter) join(f frontier, region *tree.Region) value {
	if len(f) == 0 {
		return nothing()
	}
	return e.sync(e.reduce(f, nil), region, e.graph.Actors[f[0].token.input.Actor].Pos)
}

// sync joins tokens as far out as it can, so that few need to be brought into region.
func (e *emitter) sync(marks frontier, region *tree.Region, pos ir.Position) value {
	var tokens []value
	for _, m := range marks {
		if token := e.nearestWitness(m, region); !slices.Contains(tokens, token) {
			tokens = append(tokens, token)
		}
	}
	slices.SortStableFunc(tokens, func(a, b value) int { return a.region.Depth() - b.region.Depth() })
	joined := nothing()
	for len(tokens) > 0 {
		home := tokens[0].region
		var inputs []value
		if joined.isToken() {
			inputs = append(inputs, e.bring(joined, home))
		}
		for ; len(tokens) > 0 && tokens[0].region == home; tokens = tokens[1:] {
			inputs = append(inputs, tokens[0])
		}
		if joined = inputs[0]; len(inputs) > 1 {
			id, _ := e.share(home, ir.Actor{Kind: ir.Sync, Pos: pos}, inputs...)
			joined = e.output(id, 0, home)
		}
	}
	return e.bring(joined, region)
}

// nearestWitness returns the index of the innermost loop around region whose stream has
// waited for m, or else m's own token.
func (e *emitter) nearestWitness(m *mark, region *tree.Region) value {
	for loop := region.Innermost(); loop != nil && !loop.Body.Contains(m.token.region); loop = loop.Outer() {
		if index, ok := e.defined[loop.Counter]; ok && e.followedBy(index).includes(m.events) {
			return index
		}
	}
	return m.token
}

// followedBy returns the events that are over once all of values have arrived.
func (e *emitter) followedBy(values ...value) eventSet {
	var over eventSet
	for _, v := range values {
		if v.isToken() {
			over = over.union(e.follows[v.input.Actor])
		}
	}
	return over
}

// followedByMux returns what is over whichever lane is selected. An arm's own
// events are over trivially when the other arm runs.
func (e *emitter) followedByMux(branch *tree.Branch, selector value, lanes [2]value) eventSet {
	over := e.followedBy(selector)
	for side, lane := range lanes {
		own, born := e.followedBy(lane), e.born[branch.Arms[side]]
		trivial := eventRange(uint(born.From), uint(born.To))
		over = over.union(own.intersection(trivial.union(e.followedBy(lanes[1-side]))))
	}
	return over
}
