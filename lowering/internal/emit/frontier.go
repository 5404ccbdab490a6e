package emit

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// mark is a token that says that some events are over.
type mark struct {
	token  value
	events eventSet
	effect int // if the mark stands for one effect's bytes alone
}

const unknownEffect = -1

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
func (e *emitter) newEvent(token value, effect int) *mark {
	m := &mark{token: token, events: eventRange(e.events, e.events+1), effect: effect}
	e.events++
	e.follows[token.input.Actor] = e.follows[token.input.Actor].union(m.events)
	return m
}

// standIn returns the mark of a token that replaces others.
func standIn(token value, replaced frontier) *mark {
	m := &mark{token: token, effect: unknownEffect}
	for _, old := range replaced {
		m.events = m.events.union(old.events)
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

func (e *emitter) sync(marks frontier, region *tree.Region, pos ir.Position) value {
	var tokens []value
	for _, m := range marks {
		tokens = append(tokens, e.bring(m.token, region))
	}
	switch len(tokens) {
	case 0:
		return nothing()
	case 1:
		return tokens[0]
	default:
		id, _ := e.share(region, ir.Actor{Kind: ir.Sync, Pos: pos}, tokens...)
		return e.output(id, 0, region)
	}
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
