// Package tick generates the code of one cycle of a configuration, and runs it again and again.
//
// Each slot has gauges that count its tokens and credits. A firing adds constants to its own, and
// to the rows of the cycles in which its tokens and credits will arrive elsewhere. A cycle adds its
// row to all gauges at once, which also tells it the slots that are ready. Those run in order, each
// by straight code of its own. Words wait in rings, which the slots' counts of their firings index.
package tick

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/failure"
	"github.com/weft/weft/sim/internal/native"
)

// Tick runs the cycles of a wheel in its place.
type Tick struct {
	*registers
	wheel   *wheel.Wheel
	routine *native.Routine
	frame   []uint64
	ends    ends
	// slotAt gives the slot whose access or division an instruction makes.
	slotAt map[code.PC]*wheel.Slot

	handover
	account

	// The turn that is under way, or has just ended.
	running bool
	until   uint64
	pc      code.PC
	failure error
	step    sim.Step // made once, as that allocates
	// late holds the tokens that arrive beyond the rows, last first.
	late []arrival
}

type arrival struct {
	at   uint64
	edge *wheel.Edge
}

// cycleStart is the first instruction of a cycle.
const cycleStart code.PC = 0

// New returns nil for a configuration that it cannot run.
func New(w *wheel.Wheel, mode native.Mode) *Tick {
	l, fits := layOut(w)
	if !fits || len(w.Slots) == 0 {
		return nil
	}
	t := &Tick{registers: newRegisters(w, l), wheel: w}
	t.ends, t.slotAt = generate(w, t.registers)
	t.routine, t.frame, t.step = native.NewRoutine(t.Program.Program, mode), t.NewFrame(), t.resume
	t.prepareHandover()
	t.openAccount()
	return t
}

// Turn runs the cycles before until, or the rest of the launch, and then hands back to the wheel.
func (t *Tick) Turn(until uint64) error {
	t.takeOver()
	t.running, t.until, t.pc, t.failure = true, until, t.ends.paused, nil
	var stopped error
	if port := t.wheel.Port; port != nil {
		stopped = port.Drive(t.step)
	} else {
		t.resume()
	}
	t.running = false
	t.handBack()
	return cmp.Or(stopped, t.failure)
}

// resume is the [sim.Step] of a turn. It does what the code leaves to Go.
func (t *Tick) resume() (next uint64, more bool) {
	w, instrs := t.wheel, t.Instrs()
	for t.pc != t.ends.idle {
		w.Now = t.frame[t.now]
		in, from := &instrs[t.pc], t.pc+1
		switch {
		case t.pc == t.ends.paused && w.Now >= t.until:
			return 0, false
		case w.Port != nil && (w.Reached == wheel.Never || w.Reached != w.Now && in.Kind == code.Exit && translate.Caller(w, in).Calls()):
			w.Reached = w.Now
			return w.ThreadCycle(), true
		case t.pc == t.ends.paused:
			t.setPause()
			from = cycleStart
		default:
			if err := t.complete(in); err != nil {
				t.failure = t.slotAt[t.pc].Fault(err)
				return 0, false
			}
		}
		t.pc = t.routine.Run(t.frame, w.Space, from)
	}
	return 0, false
}

// setPause does what is due between two cycles, and says when there will be more.
func (t *Tick) setPause() {
	now := t.frame[t.now]
	t.frame[t.pause] = min(t.until, now+t.makeRoomInLog())
	for len(t.late) > 0 && t.late[len(t.late)-1].at < now+uint64(t.horizon) {
		due := t.late[len(t.late)-1]
		t.late = t.late[:len(t.late)-1]
		t.send(due)
	}
	if len(t.late) > 0 {
		t.pauseBy(t.late[len(t.late)-1].at)
	}
}

func (t *Tick) pauseBy(cycle uint64) { t.frame[t.pause] = min(t.frame[t.pause], cycle) }

// send makes a token arrive.
func (t *Tick) send(a arrival) {
	if a.at < t.frame[t.now]+uint64(t.horizon) {
		t.arrive(t.tokensOf(a.edge), a.at)
		return
	}
	i, _ := slices.BinarySearchFunc(t.late, a.at, func(other arrival, at uint64) int { return cmp.Compare(at, other.at) })
	t.late = slices.Insert(t.late, i, a)
	t.pauseBy(a.at)
}

func (t *Tick) arrive(g gauge, cycle uint64) { t.add(t.inRowOf(t.rowLane(g.lane), cycle), -g.one) }

func (t *Tick) add(e code.Element, amount uint32) { e.Write(t.frame, e.Read(t.frame)+uint64(amount)) }

func (t *Tick) inRowOf(e code.Element, cycle uint64) code.Element {
	e.Offset += int32(t.frame[uint64(t.rowAt)+t.frame[t.phase]+cycle-t.frame[t.now]])
	return e
}

func (t *Tick) complete(in *code.Instr) error {
	w := t.wheel
	if in.Kind != code.Exit {
		return in.Complete(t.frame, w.Space)
	}
	s := translate.Caller(w, in)
	switch s.Kind {
	case fabric.Trap:
		return failure.Trap(s.Source.Debug.Note)
	case fabric.Result:
		return w.WriteResult(s.Source.Instruction.Result, in.Address(t.frame))
	}
	answer, err := translate.Access(w, in, t.frame)
	t.frame[t.refused], t.frame[t.success], t.frame[t.value] = arith.Bool(answer.Refused), arith.Bool(answer.Success), answer.Value
	if err == nil && mayBeLate(w, s) {
		t.deliver(s, answer)
	}
	return err
}

// deliver sends the tokens of an access that went through the port.
func (t *Tick) deliver(s *wheel.Slot, answer wheel.Answer) {
	now, busyUntil := t.frame[t.now], &t.frame[t.busyUntil]
	if answer.Refused {
		*busyUntil = max(*busyUntil, now+1)
		return
	}
	*busyUntil = max(*busyUntil, now+answer.Late+s.Latency)
	given := wheel.Gives(answer.Success || t.frame[t.gate] != 0)
	for i := range s.Outputs {
		if ed := &s.Outputs[i]; ed.Carries&given != 0 {
			t.send(arrival{now + answer.Late + uint64(ed.TokenDelay), ed})
		}
	}
}
