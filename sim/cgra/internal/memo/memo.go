// Package memo records the wheel's cycles as code, and replays that code whenever the
// control state comes round again. docs/internals/simulator.md explains it.
package memo

import (
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native"
)

// Memo runs a wheel from recorded code where it can, and records where it can afford to.
type Memo struct {
	cache
	budget
	recorder recorder
	snapshot wheel.Snapshot
	pause    uint64 // the cycle from which to hand back

	// Where a replay is or has stopped, and why.
	replaying bool
	pc        code.PC
	why       stop
	playStep  sim.Step // made once, as that allocates
}

// New returns a memo that has recorded nothing.
func New(w *wheel.Wheel, mode native.Mode, policy Policy) *Memo {
	m := &Memo{cache: cache{wheel: w, mode: mode, policy: policy}, budget: budget{balance: float64(policy.Grant), rivalSpeed: 1}}
	m.recorder = recorder{registers: &m.registers, wheel: w}
	m.playStep = m.stepToPort
	return m
}

// Run takes over from the wheel, and hands back between two cycles. It may go past cycle
// pause, but stays before limit.
func (m *Memo) Run(pause, limit uint64) error {
	w := m.wheel
	m.pause = min(pause, limit-overshoot)
	if m.routine == nil || m.bytes >= m.policy.MaxBytes {
		m.startAfresh()
	}
	m.registers.LoadParameters(m.frame)
	if w.Now == w.LaunchedAt && m.first != nil {
		return m.runLaunch()
	}
	m.capture()
	v, isNew := m.admit(&m.snapshot)
	if w.Now == w.LaunchedAt {
		m.first = v
	}
	if isNew {
		var err error
		if v, err = m.record(v, 0); v == nil {
			return err
		}
	}
	return m.goOn(m.replayFrom(v))
}

// runLaunch replays from a launch's first cycle, whose state is always the same. If it
// gets to the end, the wheel is left as it was before the launch.
func (m *Memo) runLaunch() error {
	w := m.wheel
	m.snapshot.Live = m.snapshot.Live[:0]
	v, stopped := m.replayFrom(m.first)
	if !v.ends {
		if w.Ledger != nil {
			m.cycleTallies = w.Collect(m.cycleTallies[:0]) // those of earlier launches
		}
		return m.goOn(v, stopped)
	}
	w.Unstart()
	w.RetiredAt = w.Now + v.retiresIn
	for i, reg := range v.registers {
		w.Results[i].Word, w.Results[i].Written = m.frame[reg], true
	}
	return stopped
}

// goOn hands back to the wheel after a replay that has stopped at v. While it can afford
// to, it records what was missing and replays again.
func (m *Memo) goOn(v *version, err error) error {
	for {
		m.handBack(v)
		switch {
		case err != nil:
			return err
		case m.why == paused:
			return nil
		case m.why == faulted || !m.canRecord():
			// Replay stopped within this cycle. The wheel must finish it, as it remembers
			// which updates were made.
			return m.wheel.StepAlone(nil)
		}
		m.registers.Link(m.pc, m.registers.Next())
		if v, err = m.record(v, int(m.origins[m.pc].position)); v == nil {
			return err
		}
		v, err = m.replayFrom(v)
	}
}

// capture takes a snapshot, and the tallies since the previous one.
func (m *Memo) capture() {
	w := m.wheel
	if w.Ledger != nil {
		w.Settle(w.Now)
		m.cycleTallies = w.Collect(m.cycleTallies[:0]) // not charged, so that a profile does not delay recording
	}
	m.snapshot.Capture(w)
	m.balance -= m.snapshotCost()
}

// record runs the wheel from v and writes down its cycles, the first from position
// on. It returns the known version that it reaches, or nil if it has to stop first.
func (m *Memo) record(v *version, position int) (*version, error) {
	w := m.wheel
	traceStart := m.registers.Next()
	for {
		before, bytes := counts{cycles: w.Now, firings: w.Firings}, m.bytes
		m.recorder.begin(v)
		if err := w.StepAlone(&m.recorder); err != nil {
			return nil, err
		}
		m.write(v, position, m.recorder.end()[position:]...)
		m.capture()
		at := counts{cycles: v.cycles + w.Now - before.cycles, firings: v.firings + w.Firings - before.firings}
		next, isNew := m.follow(v, &m.snapshot, at, traceStart)
		m.payForRecording(w.Firings-before.firings, m.bytes-bytes)
		if !isNew {
			if w.Now >= m.pause {
				return nil, nil
			}
			return next, nil
		}
		v, position = next, 0
		if !m.canRecord() {
			if !w.Running() && w.Drained() {
				v.ends, v.retiresIn = true, w.RetiredAt-w.Now
			}
			m.write(v, 0, code.Instr{Kind: code.Jump, Target: code.Open})
			return nil, nil
		}
	}
}

// handBack sets the wheel to the start of the cycle of v.
func (m *Memo) handBack(v *version) {
	m.snapshot.Restore(m.wheel, v.key, func(live []wheel.Datum) {
		for i, d := range live {
			*d.Register, *d.Word = v.registers[i], m.frame[v.registers[i]]
		}
	})
	m.balance -= 2 * m.snapshotCost()
}
