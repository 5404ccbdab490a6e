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
	next   code.Register // the first of them
	words  []code.Label  // at which each starts, and then the cycle's end
	tables []code.Table  // by word: the code for each lane, and then that for the next word
	bodies []code.Label  // by unit
	// nearRows holds the offsets of the rows for the commonest delays.
	nearRows []code.Register
	slotAt   map[code.PC]*wheel.Slot
	// cold writes what is rare, after all else.
	cold []func()
}

// ends are the places at which a run ends between two cycles.
type ends struct {
	paused, idle code.PC
}

// nearDelays is how many rows have their offsets kept in registers.
const nearDelays = 2

func generate(w *wheel.Wheel, r *registers) (ends, map[code.PC]*wheel.Slot) {
	g := &generator{registers: r, wheel: w, ready: r.Variable(), next: r.Variable(), slotAt: map[code.PC]*wheel.Slot{}}
	top := g.NewLabel()
	g.newTables()
	g.Place(top)
	g.scan()
	for word, label := range g.words[:len(g.tables)] {
		g.Place(label)
		g.Move(g.ready, g.pending+code.Register(word))
		g.Compute(g.next, code.Word(arith.CtTz), g.ready)
		g.Dispatch(g.next, g.tables[word])
	}
	for i := range w.Slots {
		g.body(&w.Slots[i])
	}
	g.Place(g.words[len(g.tables)])
	ends := g.endCycle(top)
	for len(g.cold) > 0 { // cold code may add more
		write := g.cold[0]
		g.cold = g.cold[1:]
		write()
	}
	return ends, g.slotAt
}

func (g *generator) newTables() {
	g.words = []code.Label{g.NewLabel()}
	var targets [][]code.Label
	for word := range g.layout.words() {
		g.words = append(g.words, g.NewLabel())
		targets = append(targets, slices.Repeat(g.words[word+1:], lanesPerWord+1))
	}
	for unit, gauges := range g.gauges {
		g.bodies = append(g.bodies, g.NewLabel())
		targets[gauges.last.word()][gauges.last%lanesPerWord] = g.bodies[unit]
	}
	for _, labels := range targets {
		g.tables = append(g.tables, g.NewTable(labels))
	}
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
func (g *generator) endCycle(top code.Label) (e ends) {
	quiet, goOn := g.NewLabel(), g.NewLabel()
	g.Increase(g.now, 1)
	g.Get(g.phase, code.WordAt(g.nextPhase, g.phase))
	g.Compute(g.retiring, code.Word(arith.LShr), g.retiring, g.Constant(1))
	g.BranchIf(code.Word(arith.Eq), g.retiring, code.Zero, quiet)
	g.Move(g.busyAt, g.now)
	g.Place(goOn)
	g.BranchIf(code.Word(arith.ULt), g.now, g.pause, top)
	e.paused = g.Return()

	g.Place(quiet)
	settled := g.Variable()
	g.Append(code.Instr{Kind: code.Later, Dst: settled, A: g.busyAt, B: g.busyUntil, Offset: int32(max(g.wheel.CreditDelay, 1))})
	g.BranchIf(code.Word(arith.ULt), g.now, settled, goOn)
	e.idle = g.Return()
	return e
}
