package memo

import (
	"math/bits"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// registers lays out the frame, and hands out the cells that hold tokens and latches.
type registers struct {
	*translate.Program

	// Add a version's own counts to cycles and work for those of the replay. They change only at links.
	cycles        code.Register
	work          code.Register // the firings, and above movesShift the words that links have moved
	pause         code.Register // replay ends at the first link that brings cycles there
	granted       code.Register // the banks taken in this cycle
	scratch       code.Register // holds a word within one firing, or within a list of moves
	answer, value code.Register // of the latest call
	stamps        code.Register // for each stamp, the cycle after the latest replayed firing, or zero

	// The cells for data lie from firstData up to endData, which is a multiple of 64.
	firstData, endData code.Register
	// homes says, by unit, where the search for a free cell starts. Results that land near
	// the same place on every path leave few moves where paths meet.
	homes []code.Register
	taken []uint64 // a bit for each register
}

// movesShift leaves room for far more firings than come between two pauses.
const movesShift = 36

func newRegisters(w *wheel.Wheel) registers {
	p := translate.NewProgram(w)
	r := registers{
		Program: p, cycles: p.Global(), work: p.Global(), pause: p.Global(),
		granted: p.Global(), scratch: p.Global(), answer: p.Cell(), value: p.Cell(),
	}
	if w.Ledger != nil {
		r.stamps = p.NewRegisters(code.Cell, w.Ledger.Stamps())
	}
	r.firstData = code.Register(p.Registers())
	for i := range w.Slots {
		r.homes = append(r.homes, p.NewRegisters(code.Cell, demand(&w.Slots[i])))
	}
	r.endData = p.NewRegisters(code.Cell, 64) + 63
	r.endData -= r.endData % 64
	r.taken = make([]uint64, r.endData/64)
	return r
}

// demand is the most cells that s and its edges fill at the start of a cycle, plus the most
// that one firing writes.
func demand(s *wheel.Slot) int {
	const perFiring = 3 // its result, its counter and its feedback
	cells := len(s.Kept) + perFiring
	for _, ed := range s.Outputs {
		cells++ // a cast, or a word on its way to being tested
		if ed.Use == wheel.AsData {
			cells += int(ed.Credits)
		}
	}
	return cells
}

// isFixed reports whether a register that holds a live word keeps it through a launch.
func (r *registers) isFixed(reg code.Register) bool { return reg < r.firstData }

// keepOnly frees every cell but those in live.
func (r *registers) keepOnly(live []code.Register) {
	clear(r.taken)
	for _, reg := range live {
		r.taken[reg/64] |= 1 << (reg % 64)
	}
}

// allocate takes the first free cell from the home of s on, wrapping round at the end.
func (r *registers) allocate(s *wheel.Slot) code.Register {
	for from := r.homes[s.Unit]; ; {
		if from >= r.endData {
			from = r.firstData
		}
		if free := ^r.taken[from/64] >> (from % 64); free != 0 {
			from += code.Register(bits.TrailingZeros64(free))
			r.taken[from/64] |= 1 << (from % 64)
			return from
		}
		from += 64 - from%64
	}
}

func truthRegister(truth bool) code.Register { return code.Register(arith.Bool(truth)) }
