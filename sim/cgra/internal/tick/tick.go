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
	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native"
)

// Tick runs the cycles of a wheel in its place.
type Tick struct {
	*registers
	wheel   *wheel.Wheel
	routine *native.Routine
	frame   []uint64
	landmarks
	atlas

	handover
	account
	leading
	learner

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

// New returns nil for a configuration that it cannot run. The mode must not be lazy.
func New(w *wheel.Wheel, mode native.Mode, policy Policy) *Tick {
	l, fits := layOut(w)
	if !fits || len(w.Slots) == 0 {
		return nil
	}
	t := &Tick{registers: newRegisters(w, l, policy), wheel: w}
	t.landmarks, t.atlas = generate(w, t.registers)
	t.routine, t.frame, t.step = native.NewRoutine(t.Program.Program, mode), t.NewFrame(), t.resume
	t.routine.Run(t.frame, w.Space, t.setUp)
	t.prepareHandover()
	t.openAccount()
	t.prepareToLead()
	t.prepareToLearn(policy)
	return t
}

// Turn runs the cycles before until, or the rest of the launch, and then hands back to the wheel.
func (t *Tick) Turn(until uint64) error {
	t.takeOver()
	t.frame[t.leadUntil] = 0
	if t.keepsTrails {
		t.loseTrail()
	}
	t.running, t.until, t.pc, t.failure = true, until, t.paused, nil
	var stopped error
	if port := t.wheel.Port; port != nil {
		stopped = port.Drive(t.step)
	} else {
		t.resume()
	}
	if t.running = false; t.replaying {
		t.abandonReplay()
	}
	t.handBack()
	return cmp.Or(stopped, t.failure)
}

// resume is the [sim.Step] of a turn. It does what the code leaves to Go.
func (t *Tick) resume() (next uint64, more bool) {
	w, instrs := t.wheel, t.Instrs()
	for t.pc != t.idle {
		in, from := &instrs[t.pc], t.pc+1
		switch {
		case t.pc == t.paused && w.Now >= t.until:
			return 0, false
		case w.Port != nil && w.Reached != w.Now && (w.Reached == wheel.Never || in.Kind == code.Exit && translate.Caller(w, in).Calls()):
			w.Reached, t.frame[t.leadUntil] = w.Now, 0
			return w.ThreadCycle(), true
		case t.pc == t.replayStop:
			if from = t.afterReplay(); from == t.paused {
				t.pc, w.Now = from, t.frame[t.now]
				continue
			}
		case t.pc == t.paused && t.keepsTrails && t.learn():
			from = t.startReplay()
		case t.pc == t.paused:
			t.setPause()
			from = t.cycleStart
		default:
			if err := t.complete(in); err != nil {
				t.failure = t.slotAt[t.pc].Fault(err)
				return 0, false
			}
		}
		t.pc = t.routine.Run(t.frame, w.Space, from)
		if w.Now = t.frame[t.now]; t.frame[t.requestsEnd] != 0 {
			t.report()
		}
	}
	return 0, false
}

// setPause does the work that is due between two cycles, and sets the cycle of the next pause.
func (t *Tick) setPause() {
	now := t.frame[t.now]
	t.frame[t.pause] = min(t.until, now+t.makeRoomInLog())
	if t.keepsTrails {
		t.watchForAnchors()
	}
	if t.leader != nil {
		t.pauseBy(now + leadCycles)
	}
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

func (t *Tick) arrive(g gauge, cycle uint64) {
	t.add(t.inRowOf(t.rowLane(g.lane), cycle), uint32(g.arrival))
}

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
	if holdsBack(in) {
		t.holdBack(s, wheel.Gives(t.frame[t.gate] != 0), t.frame[t.value])
		return nil
	}
	if t.leader != nil && t.leavesToCode(s, in.Address(t.frame)) {
		return nil
	}
	answer, err := translate.Access(w, in, t.frame)
	t.frame[t.refused], t.frame[t.success], t.frame[t.value] = arith.Bool(answer.Refused), arith.Bool(answer.Success), answer.Value
	if err == nil {
		t.heed(s, answer)
	}
	return err
}
