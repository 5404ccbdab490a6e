package tick

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// trailCells are the registers for learning and replaying trails.
type trailCells struct {
	keepsTrails bool
	// journal has entries as far as journalEnd bytes.
	journal, journalEnd code.Register
	// signature is a hash of the latest cycle's ready slots, or zero if there were none. The code
	// pauses after a cycle whose signature is at most anchorsUpTo, and not zero.
	signature, anchorsUpTo code.Register
	// bodyAims has an aim for each body.
	bodyAims code.Register
	// Where a replay starts and stops: the first link of a step, and the outcome of that step.
	stepLink, stepOutcome code.Register
	// cursor is the offset in the frame of the next body to replay. outcome has a digit for each
	// choice that the bodies of the step have made so far.
	cursor, outcome code.Register
}

// journalCycles is how many cycles the journal has room for.
const journalCycles = 64

func (r *registers) addTrailCells(w *wheel.Wheel) {
	if !canKeepTrails(w) {
		return
	}
	entries := 1
	for i := range w.Slots {
		entries += 1 + 2*int(arith.Bool(w.Slots[i].Selects))
	}
	r.trailCells = trailCells{
		keepsTrails: true, journalEnd: r.Global(), signature: r.Cell(), anchorsUpTo: r.Cell(),
		stepLink: r.Cell(), stepOutcome: r.Cell(), cursor: r.Variable(), outcome: r.Variable(),
		bodyAims: r.array(1 + 2*len(w.Slots)), journal: r.array(journalCycles * entries * entryBytes / 8),
	}
}

// canKeepTrails is false if anything but the paths of the slots can change the timing.
func canKeepTrails(w *wheel.Wheel) bool {
	const mostSlots = 1<<15 - 1 // for a bodyID
	return w.Port == nil && w.Caches == nil && len(w.Slots) <= mostSlots
}

// replayer is the part of a generator that writes the code of a replay.
type replayer struct {
	atlas
	replayLabels []code.Label // by body
	replayTable  code.Table
	nextBody     code.Register
}

// writeReplay writes each body once more, with its work on words and without its timing.
func (g *generator) writeReplay() {
	g.countOutcomes()
	g.replayLabels, g.nextBody = g.newLabels(len(g.ofBody)), g.Variable()
	g.replayTable = g.NewTable(g.replayLabels)

	g.replayStart = g.Move(g.cursor, g.stepLink)
	g.Move(g.outcome, g.stepOutcome)
	g.Place(g.replayLabels[endOfStep])
	g.followLink()
	for i := range g.wheel.Slots {
		s := &g.wheel.Slots[i]
		g.Place(g.replayLabels[bodyOf(s, false)])
		if s.Loops {
			g.replayBody(s, false)
			g.cold = append(g.cold, func() {
				g.Place(g.replayLabels[bodyOf(s, true)])
				g.replayBody(s, true)
			})
		} else {
			g.Place(g.replayLabels[bodyOf(s, true)])
			g.replayBody(s, true)
		}
	}
}

func (g *generator) replayBody(s *wheel.Slot, first bool) {
	g.findNextBody()
	f := firing{generator: g, slot: s, first: first, in: g.Fixed(s), replays: true}
	f.count = g.apply(arith.Copy, of(g.firings, s))
	f.execute()
}

func (g *generator) findNextBody() {
	body := g.get(code.Element{Type: arith.I16, Index: g.cursor, Scale: 1})
	g.Get(g.nextBody, code.WordAt(g.bodyAims, body))
	g.Increase(g.cursor, bodyBytes)
}

// followLink goes on to the step that has followed this outcome before. The cursor is at the
// first link of a step, and now is the cycle of that step.
func (g *generator) followLink() {
	link := g.apply(arith.Copy, g.cursor)
	field := func(f code.Element) code.Element {
		f.Index, f.Scale = link, 1
		return f
	}
	found, stop := g.NewLabel(), g.NewLabel()
	g.BranchIf(code.Word(arith.Ne), g.outcome, g.get(field(linkOutcome)), g.coldLabel(func() {
		again := g.NewLabel()
		g.Place(again)
		g.Get(link, field(linkOther))
		g.BranchIf(code.Word(arith.Eq), link, code.Zero, stop)
		g.BranchIf(code.Word(arith.Ne), g.outcome, g.get(field(linkOutcome)), again)
		g.Jump(found)

		g.Place(stop)
		g.Move(g.stepLink, g.cursor)
		g.Move(g.stepOutcome, g.outcome)
		g.replayStop = g.Return()
	}))
	g.Place(found)
	then := g.apply(arith.Add, g.get(field(linkCycles)), g.now)
	g.BranchIf(code.Word(arith.UGe), then, g.pause, stop)
	g.Move(g.now, then)
	if g.wheel.Ledger != nil {
		g.Update(arith.Add, field(linkVisits), g.Constant(1))
	}
	g.Get(g.cursor, field(linkBodies))
	g.Move(g.outcome, code.Zero)
	g.Move(g.granted, code.Zero)
	g.findNextBody()
	g.Dispatch(g.nextBody, g.replayTable)
}
