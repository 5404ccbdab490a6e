package tick

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// lateRows is how many rows are added for the tokens that caches delay. Any later ones wait in Go.
const lateRows = 256

// time asks the caches about an access that the code has made, and sets f.late.
func (f *firing) time(address code.Address) {
	s := f.slot
	if s.Timing == nil {
		return
	}
	f.Append(f.Time(f.late, s.Timing, address, f.apply(arith.Add, f.now, f.Epoch)))
	retires := f.Variable()
	f.Append(code.Instr{Kind: code.Later, Dst: retires, A: f.apply(arith.Add, f.now, f.late), Offset: int32(s.Latency)})
	f.Append(code.Instr{Kind: code.Later, Dst: f.busyUntil, A: f.busyUntil, B: retires})

	back, far := f.NewLabel(), *f
	f.BranchIf(code.Word(arith.UGt), f.late, f.Constant(lateRows), f.coldLabel(func() {
		far.Move(far.gate, far.in[fabric.Gate])
		far.Move(far.value, far.late)
		exit := translate.Call(s, code.Address{}, &translate.Latches{})
		exit.Negated = true
		far.mayStopAt(far.Append(exit))
		far.Move(far.late, code.Zero)
		far.Jump(back)
	}))
	f.Place(back)
}

// holdsBack reports whether an exit is for tokens that arrive beyond the rows.
func holdsBack(exit *code.Instr) bool { return exit.Negated }

// sendLate is for the tokens of a firing that may be late.
func (f *firing) sendLate() {
	s, phase := f.slot, f.apply(arith.Add, f.phase, f.late)
	rows := map[uint32]code.Register{}
	for i := range s.Outputs {
		ed := &s.Outputs[i]
		if ed.Carries&f.given == 0 {
			continue
		}
		if _, known := rows[ed.TokenDelay]; !known {
			rows[ed.TokenDelay] = f.get(code.WordAt(f.rowAt+code.Register(ed.TokenDelay), phase))
		}
		g := f.tokensOf(ed)
		f.Update(arith.Add, inRow(f.rowLane(g.lane), rows[ed.TokenDelay]), f.Constant(uint64(g.arrival)))
	}
}

// mayBeLate reports whether an edge's tokens can take longer than its delay.
func mayBeLate(ed *wheel.Edge) bool {
	return ed.Producer != nil && (ed.Producer.Calls() || ed.Producer.Timing != nil)
}
