package script

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/internal/code"
)

// writer fires actors on registers instead of words, and writes down the code.
type writer struct {
	*graph
	block

	unread bitset.BitSet // by input
	active bitset.BitSet // by actor, as are the next three
	// woken actors may be able to fire. Those that wait need a branch, or would start an iteration.
	woken, waiting bitset.BitSet
	clocked        bitset.BitSet // those whose clock this block has moved

	fired []*actor
	// waits holds the new sums of ordering waits, for the waiters.
	waits   map[*actor]moment
	waiters []*actor

	// times is room for all cells that hold cycles, of which timesUsed are in use.
	times     code.Register
	timesUsed int
	answer    code.Register // the two results of an update
}

func (w *writer) wake(a *actor) {
	if a != nil {
		w.woken.Set(uint(a.id))
	}
}

func (w *writer) setActive(a *actor, active bool) {
	a.active = active
	w.active.SetTo(uint(a.id), active)
}

func (w *writer) timeCell(home *code.Register) code.Register {
	if *home == code.Zero {
		*home = w.times + code.Register(w.timesUsed)
		w.timesUsed++
	}
	return *home
}

func (w *writer) cell(home *code.Register) code.Register {
	if *home == code.Zero {
		*home = w.program.Cell()
	}
	return *home
}

// run fires actors until it takes a branch to go on, and returns the input that decides that.
// It returns nil if nothing can fire, if a trap can, or after some firings.
//
// Whatever needs no branch fires first, so that paths meet again as early as they can. The rest
// goes by rank, so that one loop runs at a time, an iteration at a time.
func (w *writer) run(firings int) *input {
	for len(w.fired) < firings {
		if id, found := w.woken.NextSet(0); found {
			a := &w.actors[id]
			if a.source.Kind == ir.Trap && w.has(&a.in[0]) {
				return nil
			}
			w.woken.Clear(id)
			w.visit(a, false)
			continue
		}
		first := w.firstWaiting()
		if len(first) == 0 {
			return nil
		}
		steering := first[0].steering()
		if _, known := w.truthOf(steering.value()); !known {
			return steering
		}
		for _, streams := range [...]bool{false, true} { // a Stream has room once the others have taken its phase
			for _, head := range first {
				if (head.source.Kind == ir.Stream) == streams {
					w.visit(head, true)
				}
			}
		}
	}
	return nil
}

// visit fires an actor if it can, or else notes whether it waits.
func (w *writer) visit(a *actor, mayIterate bool) {
	w.waiting.Clear(uint(a.id))
	truth, known := false, true
	switch steering := a.steering(); {
	case a.source.Kind == ir.Start && !a.active:
		return
	case steering == nil:
	case !w.has(steering) || a.source.Kind == ir.Demux && !w.has(&a.in[1]):
		return
	default:
		truth, known = w.truthOf(steering.value())
	}
	switch p := planFor(a, truth); {
	case !known && a.source.Kind == ir.Demux && a.out[0].unread+a.out[1].unread > 0:
		// A branch must lead to a firing, as no junction remembers a static selector.
	case !known, truth && a.headsLoop() && !mayIterate:
		w.waiting.Set(uint(a.id))
	case w.allows(&p):
		w.fire(a, &p)
	}
}

func (a *actor) currentRank() int {
	if a.headsLoop() {
		return a.laterRank
	}
	return a.rank
}

// firstWaiting returns the waiting actors of the lowest rank, which are several only for a loop's heads.
func (w *writer) firstWaiting() (first []*actor) {
	for id := range w.waiting.EachSet() {
		switch a := &w.actors[id]; {
		case len(first) == 0 || a.currentRank() < first[0].currentRank():
			first = append(first[:0], a)
		case a.currentRank() == first[0].currentRank():
			first = append(first, a)
		}
	}
	return first
}

// control is all that decides which actors fire next, between two blocks.
type control struct {
	unread []unreadToken
	active []ir.ActorID
}

type unreadToken struct {
	input uint32
	// known says that a guard has settled it, and that an actor has yet to be steered by it.
	known, truth bool
}

// begin starts a block, in which every live word is at first in its own cell.
func (w *writer) begin(c *control) {
	for id := range w.unread.EachSet() {
		w.inputs[id].from.unread = 0
	}
	for id := range w.active.EachSet() {
		w.actors[id].active = false
	}
	for _, set := range []*bitset.BitSet{&w.unread, &w.active, &w.woken, &w.waiting, &w.clocked} {
		set.ClearAll()
	}
	w.reset()
	w.fired, w.waits, w.waiters = nil, map[*actor]moment{}, nil
	for _, token := range c.unread {
		in := w.inputs[token.input]
		in.from.value, in.from.time = in.from.valueHome, moment{base: in.from.timeHome}
		if token.known {
			in.from.value = w.truthConstant(token.truth)
		}
		in.from.unread++
		w.unread.Set(in.id)
		w.wake(in.owner)
	}
	for _, id := range c.active {
		a := &w.actors[id]
		for i := range a.holds() {
			a.held[i] = cmp.Or(a.heldHomes[i], a.in[i].static)
		}
		w.setActive(a, true)
		w.wake(a)
	}
}

func (w *writer) truthConstant(truth bool) code.Register {
	if truth {
		return w.program.Constant(1)
	}
	return code.Zero
}

// holds returns how many words an actor keeps through its loop.
func (a *actor) holds() int {
	switch a.source.Kind {
	case ir.Stream:
		return 3
	case ir.Invariant:
		return 1
	default:
		return 0
	}
}

// end stores every live word in its own cell, where the next block expects it.
func (w *writer) end() (c control) {
	homed := map[*output]unreadToken{}
	for id := range w.unread.EachSet() {
		out := w.inputs[id].from
		token, done := homed[out]
		if !done {
			token = w.sendHome(out)
			homed[out] = token
		}
		token.input = uint32(id)
		c.unread = append(c.unread, token)
	}
	for id := range w.active.EachSet() {
		a := &w.actors[id]
		for i := range a.holds() {
			if a.in[i].hasValue || i == 0 && a.source.Kind == ir.Stream {
				w.store(w.cell(&a.heldHomes[i]), moment{base: a.held[i]})
			}
		}
		c.active = append(c.active, a.id)
	}
	for id := range w.clocked.EachSet() {
		w.store(w.timeCell(&w.actors[id].clockHome), w.actors[id].clock)
	}
	for _, a := range w.waiters {
		w.store(a.waits, w.waits[a])
	}
	return c
}

func (w *writer) sendHome(out *output) (token unreadToken) {
	w.store(w.timeCell(&out.timeHome), out.time)
	if slices.ContainsFunc(out.readers, func(in *input) bool { return in.steers && w.has(in) }) {
		token.truth, token.known = w.truthOf(out.value)
	}
	if !token.known && slices.ContainsFunc(out.readers, func(in *input) bool { return in.hasValue && w.has(in) }) {
		w.store(w.cell(&out.valueHome), moment{base: out.value})
	}
	return token
}
