package tick

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// cursor points at a word of lanes. Each register holds an offset in bytes.
type cursor struct {
	state, row, log code.Register
	word            code.Register // among pending
	claims          code.Register // from the claims of the first row
	signature       code.Register // of the words so far
}

// scan lands what arrives in this cycle, and finds the slots that are ready. It is a loop, as the
// code of the slots would push straight code out of the processor's caches in every cycle.
func (g *generator) scan() {
	row := g.row(0)
	at := cursor{
		state: g.apply(arith.Copy, code.Zero), word: g.apply(arith.Copy, code.Zero),
		row: row, claims: g.apply(arith.Copy, row), log: g.apply(arith.Shl, g.logged, g.Constant(3)),
	}
	if g.keepsTrails {
		at.signature = g.apply(arith.Copy, code.Zero)
	}
	if whole := len(g.blocks) / blocksPerWord; whole > 0 {
		again := g.NewLabel()
		g.Place(again)
		g.scanWord(at, blocksPerWord)
		g.Increase(at.state, 8*blocksPerWord*stateCells)
		g.Increase(at.row, 8*blocksPerWord*arrivalCells)
		g.Increase(at.log, int64(8*blocksPerWord*g.logLength))
		g.Increase(at.word, 8)
		g.BranchIf(code.Word(arith.Ne), at.word, g.Constant(uint64(8*whole)), again)
	}
	if rest := len(g.blocks) % blocksPerWord; rest > 0 {
		g.scanWord(at, rest)
	}
	if g.wheel.Ledger != nil {
		g.Increase(g.logged, 1)
	}
	if g.keepsTrails {
		g.Move(g.signature, at.signature)
	}
	g.Move(g.granted, code.Zero)
	for delay := 1; delay <= min(nearDelays, g.horizon-1); delay++ {
		g.nearRows = append(g.nearRows, g.row(delay))
	}
}

func bytesAfter(array, offset code.Register) code.Element {
	return code.Element{Type: arith.I64, Array: array, Index: offset, Scale: 1}
}

func (g *generator) scanWord(at cursor, blocks int) {
	var ready code.Register
	for block := range blocks {
		part := g.drain(at, block)
		if block > 0 {
			part = g.apply(arith.Or, g.apply(arith.Shl, part, g.Constant(code.Lanes)), g.evaluate(arith.Operation{Op: arith.Copy, Type: arith.I32}, ready))
		}
		ready = part
	}
	claims := bytesAfter(g.rowClaims(0).Array, g.apply(arith.Add, at.claims, at.word))
	ready = g.apply(arith.And, ready, g.apply(arith.Xor, g.get(claims), g.get(bytesAfter(g.state+lastsCell, at.state))))
	g.Put(claims, code.Zero)
	g.Put(bytesAfter(g.pending, at.word), ready)
	if g.keepsTrails {
		const goldenRatio = 0x9e3779b97f4a7c15
		g.Compute(at.signature, code.Word(arith.Mul), g.apply(arith.Add, at.signature, ready), g.Constant(goldenRatio))
	}
}

// drain returns the lanes of a block that lack nothing, and whose slot's earlier lanes lack nothing.
// With a profile, the upper half has the same for tokens alone, and it logs both.
func (g *generator) drain(at cursor, block int) code.Register {
	kind, lanes, state := code.Drain, g.Variable(), g.state+code.Register(stateCells*block)
	if g.wheel.Ledger != nil {
		kind = code.Probe
	}
	arrivals := code.Block{Array: g.rows + code.Register(arrivalCells*block), Index: at.row}
	g.Lanes(kind, lanes, code.Block{Array: state, Index: at.state}, arrivals)

	// A carry runs from each slot's first lane through the clear ones, and flips them.
	inner, firsts := g.get(bytesAfter(state+innerCell, at.state)), g.get(bytesAfter(state+firstsCell, at.state))
	carried := g.apply(arith.Add, g.apply(arith.And, lanes, inner), firsts)
	lanes = g.apply(arith.And, g.apply(arith.Xor, carried, inner), lanes)
	if kind == code.Probe {
		g.Put(bytesAfter(g.logColumn(block), at.log), lanes)
	}
	return lanes
}

// The cells of state that follow a block's lanes and hold its shape.
const (
	innerCell = 3*blockCells + iota
	firstsCell
	lastsCell // for the whole word, in its first block
)

func (t *Tick) writeShapes() {
	for block, shape := range t.blocks {
		cells := t.cellsAt(t.state+code.Register(stateCells*block), stateCells)
		cells[innerCell], cells[firstsCell] = shape.inner|shape.inner<<code.Lanes, shape.firsts|shape.firsts<<code.Lanes
		half := block % blocksPerWord
		t.frame[int(t.state)+stateCells*(block-half)+lastsCell] |= shape.lasts << (half * code.Lanes)
	}
}
