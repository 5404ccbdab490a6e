package tick

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// generator writes the code of a cycle: it finds the ready slots, and then goes from one to the next.
type generator struct {
	*registers
	wheel *wheel.Wheel

	ready  code.Register // the slots of the current word that have yet to have their turn
	next   code.Register // the [code.Aim] of the first of them, or of the next word
	words  []code.Label  // at which each starts, and then the cycle's end
	bodies []code.Label  // by unit
	// targets holds the labels of both words and bodies.
	targets code.Table
	// nearRows holds the offsets of the rows for the commonest delays.
	nearRows []code.Register
	// cold holds functions that write the rare paths, after all other code.
	cold []func()

	replayer
	landmarks
}

// landmarks are the places in the code that Go knows.
type landmarks struct {
	cycleStart code.PC
	// A run ends at one of these between two cycles.
	paused, idle code.PC
	// A replay begins and ends at these.
	replayStart, replayStop code.PC
	// setUp is the start of what runs once, before all else.
	setUp code.PC
	// slotAt gives the slot whose access or division an instruction makes.
	slotAt map[code.PC]*wheel.Slot
}

// nearDelays is how many rows have their offsets kept in registers.
const nearDelays = 3

func generate(w *wheel.Wheel, r *registers) (landmarks, atlas) {
	g := &generator{registers: r, wheel: w, ready: r.Variable(), next: r.Variable()}
	g.atlas, g.replayStop = newAtlas(len(w.Slots)), code.Open
	g.words, g.bodies = g.newLabels(r.words()+1), g.newLabels(len(w.Slots))
	g.targets = g.NewTable(slices.Concat(g.words[1:], g.bodies))
	g.slotAt, g.cycleStart = map[code.PC]*wheel.Slot{}, g.Next()
	top := g.NewLabel()
	g.Place(top)
	g.scan()
	for word := range r.words() {
		g.Place(g.words[word])
		g.Move(g.ready, g.pending+code.Register(word))
		g.lookAhead(word)
		g.Dispatch(g.next, g.targets)
	}
	for i := range w.Slots {
		g.body(&w.Slots[i])
	}
	g.Place(g.words[r.words()])
	g.endCycle(top)
	g.writeCold()
	if r.keepsTrails {
		g.writeReplay()
		g.writeCold()
	}
	g.takeAims()
	return g.landmarks, g.atlas
}

func (g *generator) writeCold() {
	for len(g.cold) > 0 { // cold code may add more
		write := g.cold[0]
		g.cold = g.cold[1:]
		write()
	}
}

func (g *generator) newLabels(count int) (labels []code.Label) {
	for range count {
		labels = append(labels, g.NewLabel())
	}
	return labels
}

// aimsOf returns a table with a [code.Aim] for each bit of a word, and a last one for when no bit is set.
func (r *registers) aimsOf(word int) code.Register {
	return r.aims + code.Register(word*(lanesPerWord+1))
}

func (g *generator) takeAims() {
	g.setUp = g.Next()
	for unit, gauges := range g.gauges {
		g.Aim(g.aimsOf(gauges.last.word())+code.Register(gauges.last%lanesPerWord), g.bodies[unit])
	}
	for word, next := range g.words[1:] {
		g.Aim(g.aimsOf(word)+lanesPerWord, next)
	}
	for body, label := range g.replayLabels {
		g.Aim(g.bodyAims+code.Register(body), label)
	}
	g.Return()
}

// lookAhead comes early in the code of a slot. The jump to the next is hard to predict, and
// costs less the sooner its target is known.
func (g *generator) lookAhead(word int) {
	g.Get(g.next, code.WordAt(g.aimsOf(word), g.apply(arith.CtTz, g.ready)))
}

// apply returns a new variable with the result of an operation on whole words.
func (g *generator) apply(op arith.Op, operands ...code.Register) code.Register {
	return g.evaluate(code.Word(op), operands...)
}

func (g *generator) evaluate(operation arith.Operation, operands ...code.Register) code.Register {
	result := g.Variable()
	g.Compute(result, operation, operands...)
	return result
}

func (g *generator) get(e code.Element) code.Register {
	word := g.Variable()
	g.Get(word, e)
	return word
}

// row returns the offset of the row for the cycle after a delay.
func (g *generator) row(delay int) code.Register {
	if delay >= 1 && delay <= len(g.nearRows) {
		return g.nearRows[delay-1]
	}
	return g.get(code.WordAt(g.rowAt+code.Register(delay), g.phase))
}

func inRow(e code.Element, row code.Register) code.Element {
	e.Index, e.Scale = row, 1
	return e
}

// endCycle ends the launch once nothing has fired for as long as anything travels.
func (g *generator) endCycle(top code.Label) {
	quiet, goOn := g.NewLabel(), g.NewLabel()
	g.Increase(g.now, 1)
	g.Get(g.phase, code.WordAt(g.nextPhase, g.phase))
	g.Compute(g.retiring, code.Word(arith.LShr), g.retiring, g.Constant(1))
	g.BranchIf(code.Word(arith.Eq), g.retiring, code.Zero, quiet)
	g.Move(g.busyAt, g.now)
	g.Place(goOn)
	pause := g.NewLabel()
	if g.keepsTrails {
		g.noteEntry(g.Constant(uint64(endOfCycle)))
		g.BranchIf(code.Word(arith.ULt), g.apply(arith.Sub, g.signature, g.Constant(1)), g.anchorsUpTo, pause)
	}
	g.BranchIf(code.Word(arith.ULt), g.now, g.pause, top)
	g.Place(pause)
	g.paused = g.Return()

	g.Place(quiet)
	settled := g.Variable()
	g.Append(code.Instr{Kind: code.Later, Dst: settled, A: g.busyAt, B: g.busyUntil, Offset: int32(max(g.wheel.CreditDelay, 1))})
	g.BranchIf(code.Word(arith.ULt), g.now, settled, goOn)
	g.idle = g.Return()
}
