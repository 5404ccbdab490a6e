package dfg

import (
	"cmp"
	"math"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/memtime"
)

// stream keeps threads that run the same graph from drawing the same delays.
func (o Options) stream() uint64 {
	if o.Port == nil {
		return 0
	}
	return uint64(o.Port.Strand.Thread())
}

// share changes the actors' firing rules to those that use a port.
func (s *shuffler) share(port *sim.Port) {
	s.port = port
	for i := range s.engine.actors {
		a := &s.engine.actors[i]
		source := a.source
		site := &sim.Site{Kernel: port.Kernel, Actor: s.engine.graph.ActorName(a.id), Pos: source.Pos}
		if source.Kind.AccessesMemory() {
			var memory memtime.Memory = port.Strand
			if source.Speculation == ir.Guess {
				memory = &memtime.Guessing{Memory: memory, Space: a.space}
			}
			a.access.sendTo(memory)
			a.access.Site, a.fire = site, s.fireShared
		}
		s.visits[i].usesPort = source.Kind.AccessesMemory() || port.OnFiring != nil
		if port.OnFiring != nil {
			a.fire = s.observed(a.fire, site)
		}
	}
}

// runShared makes visits for a while, and lets the other threads catch up before those
// that use the port. They also do before the first, for a loop may never touch memory.
func (s *shuffler) runShared() (err error) {
	left, reached := runLength, uint64(math.MaxUint64)
	stopped := s.port.Drive(func() (next uint64, more bool) {
		for v := s.next(); left > 0 && v != nil && err == nil; v, left = s.next(), left-1 {
			if v.time != reached && (v.usesPort || left == runLength) {
				reached = v.time
				return s.port.Start + v.time, true
			}
			err = s.visit(v)
		}
		return 0, false
	})
	return cmp.Or(stopped, err)
}

// fireShared makes one access, in the cycle that the scheduler has come to. Memory is
// ideal, so the access needs no bank.
func (s *shuffler) fireShared(a *actor) outcome {
	if !a.allReady() {
		return 0
	}
	operands, ctrl := a.arrivals()
	if max(a.clock, operands, ctrl) > s.now || a.out[0].full() || a.out[1].full() {
		return outOfRoom // which asks for another visit
	}
	a.awaitCtrl(operands, ctrl)
	a.access.Issued = s.port.Start + s.now
	a.access.Retires = a.access.Issued + 1 + a.access.acknowledgement
	if a.err = a.perform(s.now + 1); a.err != nil {
		return failed
	}
	a.tick(s.now)
	if a.allReady() {
		return gaveBoth | outOfRoom
	}
	return gaveBoth
}

func setOperands(action *sim.Action, operands [4]uint64) {
	switch action.Kind {
	case ir.Load:
		action.Address = operands[0]
	case ir.Put:
		action.Operand = operands[0]
	case ir.Store, ir.AtomicRMW:
		action.Address, action.Operand = operands[0], operands[1]
	case ir.CmpXchg:
		action.Address, action.Expected, action.Operand = operands[0], operands[1], operands[2]
	}
}

// observed returns a firing rule that also tells the port of each firing.
func (s *shuffler) observed(fire func(*actor) outcome, site *sim.Site) func(*actor) outcome {
	return func(a *actor) outcome {
		before := a.firings
		result := fire(a)
		for back := a.firings - before; back > 0; back-- {
			s.port.OnFiring(s.port.Start+a.clock-back, site)
		}
		return result
	}
}
