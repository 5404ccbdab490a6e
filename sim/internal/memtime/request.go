package memtime

import (
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Memory answers every request with a grant and a latency. Every [sim.Strand] is one. Contention shows
// as a refusal in Claim, and a cache miss as a delay in Perform; neither ends an engine's fast paths.
type Memory interface {
	// Claim grants some banks for the running cycle, or refuses them.
	Claim(banks sim.BankSet) bool
	// Perform follows a grant. Its outcome says by how much the access is delayed.
	Perform(action *sim.Action) (sim.Outcome, error)
}

// Answer is what has come of a request.
type Answer struct {
	Value            uint64
	Late             uint64 // the cycles by which its result leaves later than its latency says
	Refused, Success bool
}

// Cycle is one cycle on two clocks.
type Cycle struct {
	// Own is the engine's, which never repeats. Shared is that of the threads, which actions carry.
	Own, Shared uint64
}

// Requester makes the accesses of one instruction. An access is issued when it first asks for its
// banks, linearizes when it gets them, and retires after its latency and any delay.
//
// Asked twice in a cycle, it gives the same answer and repeats nothing. So one engine can run a
// cycle again in which another broke off.
type Requester struct {
	sim.Action
	// Timing is its place in the caches. It is nil if memory is flat, or if the access bypasses them.
	Timing     *caches.Site
	retirement Retirement
	// The cycles after those in which it last asked and performed.
	askedUntil, performedUntil uint64
	refused                    bool
	answer                     Answer
	err                        error
}

// Ask reports whether the access gets its banks in this cycle.
func (r *Requester) Ask(m Memory, now Cycle, banks sim.BankSet) (granted bool) {
	if r.askedUntil != now.Own+1 {
		if !r.refused {
			r.Issued = now.Shared
		}
		r.askedUntil, r.refused = now.Own+1, !m.Claim(banks)
	}
	return !r.refused
}

// Perform gives the access its effect. A fence needs no grant first.
func (r *Requester) Perform(m Memory, now Cycle, latency uint64) (Answer, error) {
	if r.performedUntil == now.Own+1 {
		return r.answer, r.err
	}
	if r.askedUntil != now.Own+1 {
		r.Issued = now.Shared
	}
	r.performedUntil, r.Retires = now.Own+1, now.Shared+latency
	var late uint64
	if r.Timing != nil {
		late = r.Timing.Access(now.Shared, r.Address)
	}
	r.Retires += late
	outcome, err := Perform(m, &r.Action)
	r.answer, r.err = Answer{Success: outcome.Success, Late: r.retirement.Retire(now.Own+latency, late+outcome.Delay)}, err
	if r.Kind != ir.Store {
		r.answer.Value = outcome.Value & r.Type.Mask()
	}
	return r.answer, err
}

// Latest returns the answer of the latest Perform.
func (r *Requester) Latest() Answer { return r.answer }
