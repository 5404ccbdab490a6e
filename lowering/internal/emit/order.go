package emit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// emitEffect emits one actor for an effect, and for any that are joined to it.
func (e *emitter) emitEffect(lanes []*tree.Node) {
	n := lanes[0]
	operands := e.useAll(operandsOf(lanes), n.Region)
	awaited, reasons := e.awaitedByAll(lanes)
	needed := e.reduce(awaited, operands)
	ctrl := e.sync(needed, n.Region, n.Pos)
	if !ctrl.isToken() && !slices.ContainsFunc(operands, value.isToken) {
		ctrl = e.activation(n.Region)
	}

	actor := ir.Actor{Kind: n.Action.Kind, Type: n.Type, Contract: n.Action.Contract, Pos: n.Pos, Note: n.Action.Reason}
	actor.MMIO, actor.Lanes, actor.Speculation = n.Action.MMIO, n.Action.Lanes, n.Action.Speculation
	actor.Vector = shapeOf(lanes)
	if len(needed) > 0 {
		actor.Note = explain(needed, reasons)
	}
	id := e.add(n.Region, actor, append(operands, ctrl)...)
	e.roots = append(e.roots, id)
	if actor.Kind == ir.Trap {
		return
	}
	done := e.newEvent(e.output(id, len(actor.Outputs())-1, n.Region), nil)
	for port, lane := range lanes {
		if actor.Kind == ir.Store {
			port = 0
		}
		index := lane.Action.Index
		e.defined[lane] = e.output(id, port, n.Region)
		e.toCome.Clear(uint(index))
		for _, use := range e.plan.Uses[index] {
			e.advance(use, index, &mark{token: done.token, events: done.events, waiters: use.Waiters})
		}
	}
}

// awaitedBy returns the marks that an effect must follow, and the reason for each.
func (e *emitter) awaitedBy(effect int) (frontier, map[*mark]string) {
	var awaited frontier
	reasons := map[*mark]string{}
	for _, use := range e.plan.Uses[effect] {
		writes, reads := frontierOf(use.Channel)
		var candidates frontier
		if use.Role.WaitsForWrites() {
			candidates = e.frontiers[writes]
		}
		if use.Role == alias.Write {
			candidates = slices.Concat(candidates, e.frontiers[reads])
		}
		conflicting, _ := candidates.split(func(m *mark) bool { return m.isAwaitedBy(uint(effect)) })
		for _, m := range conflicting {
			reasons[m] = cmp.Or(reasons[m], e.plan.Channels[use.Channel].Reason)
		}
		awaited = append(awaited, conflicting...)
	}
	return awaited, reasons
}

func explain(needed frontier, reasons map[*mark]string) string {
	var distinct []string
	for _, m := range needed {
		distinct = append(distinct, reasons[m])
	}
	slices.Sort(distinct)
	return strings.Join(slices.Compact(distinct), "; ")
}

// advance moves a channel's frontiers past the effect that done marks.
func (e *emitter) advance(use alias.Use, effect int, done *mark) {
	writes, reads := frontierOf(use.Channel)
	switch {
	case use.Role.JoinsReads():
		e.frontiers[reads] = e.extend(e.frontiers[reads], done)
	case use.Role == alias.Write:
		// The write replaces a mark that it waited for, if the mark's remaining waiters all wait for it too.
		isReplaced := func(m *mark) bool {
			return m.waiters == nil || (m.isAwaitedBy(uint(effect)) && done.waiters.IsSuperSet(m.waiters.Intersection(e.toCome)))
		}
		_, otherWrites := e.frontiers[writes].split(isReplaced)
		_, otherReads := e.frontiers[reads].split(isReplaced)
		e.frontiers[writes], e.frontiers[reads] = e.extend(otherWrites, done), otherReads
	}
}

// extend adds m to f. A long frontier collapses into one mark, which bounds the work
// per effect. The plan has already bounded a channel whose marks have waiters.
func (e *emitter) extend(f frontier, m *mark) frontier {
	const longest = 64
	f = e.awaited(append(slices.Clip(f), m))
	if len(f) <= longest || m.waiters != nil {
		return f
	}
	return frontier{standIn(e.join(f, m.token.region), f)}
}
