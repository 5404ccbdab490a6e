package memo

import (
	"slices"

	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// stop is why replay ended.
type stop uint8

const (
	missed  stop = iota // at a guard whose other side is unrecorded
	paused              // at a link, which has been followed
	faulted             // at an instruction that failed
	early               // at a call whose cycle the other threads have yet to reach
)

// replayFrom moves the wheel's data into the registers of v and replays. It returns the
// version in whose cycle replay stopped, and moves the wheel's counts to that cycle's start.
// It fails only if the thread is stopped.
func (m *Memo) replayFrom(v *version) (*version, error) {
	w, r := m.wheel, &m.registers
	m.frame = r.Extend(m.frame)
	frame := m.frame
	for i, d := range m.snapshot.Live {
		frame[v.registers[i]] = *d.Word
	}
	frame[r.cycles], frame[r.work], frame[r.pause] = w.Now-v.cycles, -v.firings, m.pause
	v.surplus--
	stopped := m.play(v.entry)
	v = m.current()
	v.surplus++

	work := frame[r.work] + v.firings
	firings := work % (1 << movesShift)
	m.earnByReplay(firings, work>>movesShift)
	w.Now, w.Firings = frame[r.cycles]+v.cycles, w.Firings+firings
	m.postStamps()
	return v, stopped
}

// current returns the version in whose cycle replay is.
func (m *Memo) current() *version { return m.versions[m.origins[m.pc].version] }

func (m *Memo) postStamps() {
	l := m.wheel.Ledger
	for stamp := profile.NoStamp + 1; l != nil && int(stamp) < l.Stamps(); stamp++ {
		if until := &m.frame[m.registers.stamps+code.Register(stamp)]; *until != 0 {
			l.Fired(stamp, *until-1)
			*until = 0
		}
	}
}

// play runs the code from pc until it must hand over to the wheel, and leaves the place
// and the reason in m.
func (m *Memo) play(pc code.PC) (stopped error) {
	m.pc, m.why, m.replaying = pc, early, true
	if port := m.wheel.Port; port != nil {
		stopped = port.Drive(m.playStep)
	} else {
		m.resume()
	}
	m.replaying = false
	return stopped
}

// stepToPort is the [sim.Step] of a replay.
func (m *Memo) stepToPort() (next uint64, more bool) {
	w := m.wheel
	if w.Reached != wheel.Never {
		if m.resume(); m.why != early {
			return 0, false
		}
	}
	w.Reached = w.Now
	return w.ThreadCycle(), true
}

// resume runs on from m.pc, and does what the code leaves to Go.
func (m *Memo) resume() {
	instrs := m.registers.Instrs()
	for goesOn := true; goesOn; {
		if instrs[m.pc].Kind != code.Exit {
			m.pc = m.routine.Run(m.frame, m.wheel.Space, m.pc)
		}
		switch in := &instrs[m.pc]; {
		case in.Branches():
			m.why, goesOn = missed, false
		case in.Kind == code.Return:
			m.why, goesOn = paused, false
		case in.Kind == code.Exit:
			goesOn = m.call(in)
		default:
			goesOn = m.pass(in.Complete(m.frame, m.wheel.Space))
		}
	}
}

func (m *Memo) call(exit *code.Instr) (goesOn bool) {
	w, r := m.wheel, &m.registers
	w.Now = m.frame[r.cycles] + m.current().cycles
	if w.Port != nil && w.Now != w.Reached {
		m.why = early
		return false
	}
	answer, err := translate.Access(w, exit, m.frame)
	m.frame[r.answer], m.frame[r.value] = encode(answer), answer.Value
	return m.pass(err)
}

// pass moves on from an instruction, unless it has failed.
func (m *Memo) pass(err error) (goesOn bool) {
	if err != nil {
		m.why = faulted
		return false
	}
	m.pc++
	return true
}

// Post adds the replayed cycles to the ledger. A replay that is under way counts up to its current cycle.
func (m *Memo) Post() {
	if !m.replaying {
		m.post()
		return
	}
	m.current().surplus++
	m.post()
	m.current().surplus--
}

// post works from the links, which are all that replay counts. The versions form trees, so the
// cycle into a version has run as often as replay has left its subtree without having come in there.
func (c *cache) post() {
	ledger := c.wheel.Ledger
	if ledger == nil || c.routine == nil {
		return
	}
	c.frame = c.registers.Extend(c.frame)
	for _, l := range c.links {
		visits := c.frame[l.visits]
		ledger.AddPacked(l.tallies, visits)
		l.from.surplus += visits
		l.to.surplus -= visits
		c.frame[l.visits] = 0
	}
	for _, v := range slices.Backward(c.versions) {
		if v.parent != nil {
			ledger.AddPacked(v.tallies, v.surplus)
			v.parent.surplus += v.surplus
		}
		v.surplus = 0
	}
}
