package wheel

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/memtime"
)

// newRequester is for an instruction whose effect must not be repeated: one that goes through a port, or an update.
func newRequester(in *fabric.Instruction) *memtime.Requester {
	return &memtime.Requester{Action: sim.Action{Kind: in.Kind.Actor(), Contract: in.Contract, Type: in.Access, MMIO: in.MMIO}}
}

// useCaches gives a site to each slot that reaches the banks.
func (w *Wheel) useCaches(client *caches.Client) {
	w.Caches = client
	for i := range w.Slots {
		s := &w.Slots[i]
		s.Timing = client.SiteOf(&s.Source.Instruction, s.Source.Debug.Pos)
		if s.access != nil {
			s.access.Timing = s.Timing
		}
	}
}

// Late returns the cycles that memory has added to the latest firing of s.
func (s *Slot) Late() uint64 { return s.late }

// Calls reports whether another engine must leave the access of s to [Wheel.Access].
func (s *Slot) Calls() bool { return s.access != nil }

// Asked notes a request that another engine has made by itself.
func (s *Slot) Asked(address, cycle uint64) { s.address, s.askedAt = address, cycle }

// LatestAnswer is for a slot that has just fired.
func (s *Slot) LatestAnswer() memtime.Answer { return s.access.Latest() }

// Access makes the access of s in cycle Now, for another engine. With a port it asks for the
// banks first; without one, the caller has got them.
func (w *Wheel) Access(s *Slot, address, expected, operand uint64) (memtime.Answer, error) {
	s.Asked(address, w.Now)
	if w.Port != nil && s.UsesBanks && !w.claim(s) {
		return memtime.Answer{Refused: true}, nil
	}
	return w.perform(s, expected, operand)
}

func (w *Wheel) memory() (memtime.Memory, memtime.Cycle) {
	if w.Port == nil {
		return &w.private, memtime.Cycle{Own: w.Now, Shared: w.Now + w.Epoch}
	}
	return w.Port.Strand, memtime.Cycle{Own: w.Now, Shared: w.ThreadCycle()}
}

// claim asks for the banks under the address of s.
func (w *Wheel) claim(s *Slot) (granted bool) {
	if s.Speculation == ir.Confirm {
		return true
	}
	wanted := w.Banks.Touched(s.address, s.size)
	if s.size > ir.WordBytes {
		wanted = w.Banks.Spanned(s.address, s.size)
	}
	if w.Port == nil {
		return w.private.Claim(wanted)
	}
	memory, now := w.memory()
	return s.access.Ask(memory, now, wanted)
}

func (w *Wheel) perform(s *Slot, expected, operand uint64) (memtime.Answer, error) {
	if s.Kind == fabric.CmpXchg {
		s.access.Expected = expected
	}
	s.access.Address, s.access.Operand = s.address, operand
	memory, now := w.memory()
	if s.Speculation == ir.Guess {
		w.guessing = memtime.Guessing{Memory: memory, Space: w.Space}
		memory = &w.guessing
	}
	if s.gathering != nil {
		s.gathering.Memory, memory = memory, s.gathering
	}
	return s.access.Perform(memory, now, s.Latency)
}

// executeAccess is [Wheel.execute] for a slot that has a requester.
func (w *Wheel) executeAccess(s *Slot) (word uint64, given Outcome, err error) {
	answer, err := w.perform(s, s.Latches[fabric.B], s.Latches[fabric.C])
	flag := answer.Success || s.Latches[fabric.Gate] != 0
	if s.late = answer.Late; s.Loops {
		s.iterate(answer.Value, flag, w.Now)
	}
	return answer.Value, Gives(flag), err
}
