package cgra

import "github.com/weft/weft/fabric"

// play runs the code from pc until it must hand over to the wheel, and leaves the place
// and the reason in m. It fails only if the thread is stopped.
func (m *memo) play(pc address) error {
	m.pc, m.why, m.replaying = pc, early, true
	var stopped error
	if port := m.engine.port; port != nil {
		stopped = port.Drive(m.playStep)
	} else {
		m.resume()
	}
	m.replaying = false
	return stopped
}

// stepToPort is the [sim.Step] of a replay.
func (m *memo) stepToPort() (next uint64, more bool) {
	e := m.engine
	if e.reached != never {
		if m.resume(); m.why != early {
			return 0, false
		}
	}
	e.reached = e.now
	return e.threadCycle(), true
}

// resume runs on from m.pc, and makes the calls that the hot loop will not.
func (m *memo) resume() {
	for m.why = stalled; m.why == stalled; {
		o := &m.code[m.pc]
		if !o.isAccess() {
			if m.pc, m.why = m.runInline(m.pc); m.why != stalled {
				return
			}
			o = &m.code[m.pc]
		}
		switch {
		case o.isAccess():
			m.runAccess(o)
		case o.loads() || o.stores():
			m.runUnusualAccess(o)
		default:
			var err error
			r := m.file
			r[o.result], err = o.operation.Eval(r[o.a], r[o.b], r[o.c])
			m.finishCall(err)
		}
	}
}

func (o *op) loads() bool  { return o.code >= opLoad && o.code <= opLoad64 }
func (o *op) stores() bool { return o.code >= opStore && o.code <= opStore64 }

// runUnusualAccess runs a load or a store that may span two banks, or fail.
func (m *memo) runUnusualAccess(o *op) {
	r := m.file
	at := o.address(r)
	if !m.claim(o, m.banks.Touched(at, uint64(o.size))) {
		m.pass(o, false)
		return
	}
	r[o.next] = r[o.c] + 1
	if o.stores() {
		m.finishCall(m.space.Store(at, int(o.size), r[o.result]))
		return
	}
	word, err := m.space.Load(at, int(o.size))
	r[o.result] = word & o.mask
	m.finishCall(err)
}

func (m *memo) finishCall(err error) {
	if err != nil {
		m.why = faulted
		return
	}
	m.pc++
}

func (o *op) isAccess() bool { return o.code == opClaim || o.code == opPerform }

// runAccess runs an opPerform, or an opClaim and the opPerform that follows its grant.
func (m *memo) runAccess(o *op) {
	e, r := m.engine, m.file
	s := &e.slots[o.scale]
	e.now = m.cycles + uint64(o.offset)
	if e.port != nil && e.now != e.reached {
		m.why = early
		return
	}
	if o.code == opClaim {
		s.address, s.askedAt = r[o.a]+r[o.b]*r[o.c]*s.scale+s.offset, e.now
		r[o.next] = r[o.c] + 1
		var granted bool
		if e.port != nil {
			granted = e.claimShared(s.access, e.banks.Touched(s.address, s.size))
		} else {
			granted = m.claim(o, e.banks.Touched(s.address, s.size))
		}
		if !m.pass(o, granted == o.truth) || !granted {
			return
		}
		o = &m.code[m.pc]
	}
	e.perform(s, r[o.b], r[o.c])
	a := s.access
	if a.err != nil || e.delayed {
		m.why = faulted
		return
	}
	r[o.result] = a.outcome.Value
	m.pass(o, s.kind != fabric.CmpXchg || a.outcome.Success == o.truth)
}

// pass moves on from a guard, and returns whether it has held.
func (m *memo) pass(guard *op, holds bool) bool {
	switch {
	case holds:
		m.pc++
	case guard.exit == unrecorded:
		m.why = missed
	default:
		m.pc = guard.exit
	}
	return holds
}
