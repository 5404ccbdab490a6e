package tick

import (
	"math/bits"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

const (
	blockCells   = code.BlockBytes / 8
	stateCells   = 3*blockCells + arrivalCells
	arrivalCells = code.Lanes / 8
	// lineCells is a cache line.
	lineCells = 8
	// A counter of firings or tokens goes up in steps of a line's cells, as it indexes rings that
	// lie across lines. Its lowest bit is free: that of a slot's firings says that it is in a loop.
	countStep, loopingBit = lineCells, 1
	shortestRing          = 4
)

// registers lays out the frame.
type registers struct {
	*translate.Program
	layout
	leadCells
	trailCells

	now, pause code.Register
	// retiring has bit i set if a firing gives its result in cycle now + i. It was last not zero in cycle busyAt.
	retiring, busyAt code.Register
	// busyUntil is a cycle up to which Go knows that the launch goes on.
	busyUntil code.Register
	granted   code.Register // the banks taken in this cycle
	// What a call is told, and what it answers.
	gate, refused, success, value code.Register

	// state has, for each block, the gauges, the bits of them that their slots need, the bits that
	// stand for tokens, and its shape.
	state code.Register

	// rows is a ring with a row for each of the next horizon cycles. A row has a byte for each lane, with
	// what arrives in its cycle, and then a bit for each lane whose PE has a claim against it.
	rows, phase code.Register
	horizon     int
	// rowAt gives the offset in bytes of the row for phase + delay, and nextPhase the phase after.
	rowAt, nextPhase code.Register
	aims             code.Register // of the slots and the words
	pending          code.Register // by word, the ready slots of this cycle

	// By unit:
	firings, refusals, loopCycles, firedAt code.Register
	cells                                  []slotCells

	alignments []alignment

	// log has columns of logLength cells: for each block its ready lanes, and those with their tokens.
	log, logged code.Register
	logLength   int
}

// slotCells holds a slot's state, apart from its gauges.
type slotCells struct {
	firsts  code.Register // counts its loops
	latches translate.Latches
	// taken counts the tokens of each input whose words matter, and so indexes their ring.
	taken [fabric.OperandCount]code.Register
	from  [fabric.OperandCount]*ring
	rings []*ring
	// needsBySelector is what its first lane needs if its next selector is zero, and if not.
	needsBySelector [2]code.Register
}

func newRegisters(w *wheel.Wheel, l layout, policy Policy) *registers {
	p := translate.NewProgram(w)
	p.Spread = l.spread()
	r := &registers{
		Program: p, layout: l, horizon: horizonOf(w),
		retiring: p.Global(), phase: p.Global(),
		now: p.Cell(), pause: p.Cell(), busyAt: p.Cell(), busyUntil: p.Cell(), granted: p.Cell(), logged: p.Cell(),
		gate: p.Cell(), refused: p.Cell(), success: p.Cell(), value: p.Cell(),
	}
	r.pending, r.rowAt, r.nextPhase = r.array(l.words()), r.array(2*r.horizon), r.array(r.horizon)
	r.aims = r.array((lanesPerWord + 1) * l.words())
	r.state, r.rows = r.array(stateCells*len(l.blocks)), r.array(r.horizon*r.rowCells())
	for _, array := range []*code.Register{&r.firings, &r.refusals, &r.loopCycles, &r.firedAt} {
		*array = r.array(len(w.Slots))
	}
	if w.Ledger != nil {
		r.logLength = logBatch + int(w.CreditDelay) + 1
		r.log = r.array(len(l.blocks) * r.logLength)
	}
	r.addLeadCells(w)
	if policy != (Policy{}) {
		r.addTrailCells(w)
	}
	r.cells = make([]slotCells, len(w.Slots))
	for i := range w.Slots {
		r.addCells(&w.Slots[i])
	}
	r.placeRings(r.planAlignments(w))
	return r
}

// horizonOf returns one more than the longest time from a firing to anything that it causes.
func horizonOf(w *wheel.Wheel) int {
	longest := w.CreditDelay
	for i := range w.Slots {
		longest = max(longest, w.Slots[i].Latency)
		for _, ed := range w.Slots[i].Outputs {
			longest = max(longest, uint64(ed.TokenDelay))
		}
	}
	if w.Caches != nil {
		longest += lateRows
	}
	return int(longest) + 1
}

// array starts at a cache line, as a frame does.
func (r *registers) array(cells int) code.Register {
	r.NewRegisters(code.Cell, -r.Registers()&(lineCells-1))
	return r.NewRegisters(code.Cell, cells)
}

func (r *registers) rowCells() int {
	return (arrivalCells*len(r.blocks) + r.words() + arrivalCells - 1) / arrivalCells * arrivalCells
}

// stateLane returns a lane in the nth of the blocks that state has for it.
func (r *registers) stateLane(l lane, nth int) code.Element {
	return code.Element{Type: arith.I32, Array: r.state + code.Register(stateCells*l.block()+blockCells*nth), Offset: 4 * l.place()}
}

func (r *registers) gaugeLane(l lane) code.Element  { return r.stateLane(l, 0) }
func (r *registers) needsLane(l lane) code.Element  { return r.stateLane(l, 1) }
func (r *registers) tokensLane(l lane) code.Element { return r.stateLane(l, 2) }

// rowLane and rowClaims lie in the first row.
func (r *registers) rowLane(l lane) code.Element {
	return code.Element{Type: arith.I8, Array: r.rows + code.Register(arrivalCells*l.block()), Offset: l.place()}
}

func (r *registers) rowClaims(word int) code.Element {
	return code.Element{Type: arith.I64, Array: r.rows + code.Register(arrivalCells*len(r.blocks)+word)}
}

func of(array code.Register, s *wheel.Slot) code.Register { return array + code.Register(s.Unit) }

func (r *registers) addCells(s *wheel.Slot) {
	c := &r.cells[s.Unit]
	if s.Loops {
		c.firsts = r.Cell()
	}
	for _, latch := range s.Kept {
		c.latches[latch] = r.Cell()
	}
	for i, ed := range s.Inputs {
		if ed != nil && ed.Use != wheel.AsEvent {
			c.taken[i] = r.counterOfTakes(s, i)
		}
	}
	if s.Selects {
		c.needsBySelector = [2]code.Register{r.Cell(), r.Cell()}
	}
	for i := range s.Outputs {
		if ed := &s.Outputs[i]; ed.Use != wheel.AsEvent {
			ring := r.ringFor(ed)
			ring.size = max(ring.size, 1<<bits.Len32(ed.Credits-1))
			r.cells[ed.Consumer.Unit].from[ed.Operand] = ring
		}
	}
}

// needsOf returns what a lane of s needs in a state, if its selector is zero and if not.
func (r *registers) needsOf(s *wheel.Slot, looping bool, l lane) [2]uint64 {
	intake, g := s.First, &r.gauges[s.Unit]
	if looping {
		intake = s.Later
	}
	if intake.Selector == 0 {
		intake.Selected = intake.Operands
	}
	return [2]uint64{uint64(g.needs(l, intake.Operands)), uint64(g.needs(l, intake.Selected))}
}

// selectorOf returns the operand that chooses what else s takes.
func selectorOf(s *wheel.Slot) int {
	if s.Kind == fabric.Mux {
		return fabric.A
	}
	return fabric.Gate
}
