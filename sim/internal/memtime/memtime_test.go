package memtime

import (
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

func TestAnAccessTouchesTheBanksOfItsBytes(t *testing.T) {
	banks := NewBanks(4, 16)
	for address := range uint64(200) {
		for size := uint64(1); size <= 8; size++ {
			var want sim.BankSet
			for at := address; at < address+size; at++ {
				want |= 1 << (at / 16 % 4)
			}
			if got := banks.Touched(address, size); got != want {
				t.Fatalf("%d bytes at %d touch %04b, want %04b", size, address, got, want)
			}
		}
	}
}

// scripted refuses some requests, and delays the others by the amounts that it is given.
type scripted struct {
	refusals  int
	delays    []uint64
	performed []sim.Action
}

func (s *scripted) Claim(sim.BankSet) bool {
	s.refusals--
	return s.refusals < 0
}

func (s *scripted) Perform(action *sim.Action) (sim.Outcome, error) {
	s.performed = append(s.performed, *action)
	return sim.Outcome{Value: 0x1ff, Delay: s.delays[len(s.performed)-1]}, nil
}

func TestResultsLeaveInOrderAndNothingIsRepeated(t *testing.T) {
	const latency, skew = 3, 100
	m := &scripted{refusals: 2, delays: []uint64{4, 0, 0, 9}}
	r := Requester{Action: sim.Action{Kind: ir.Load, Type: arith.I8}}
	wants := []Answer{{Refused: true}, {Refused: true}, {Value: 0xff, Late: 4}, {Value: 0xff, Late: 4}, {Value: 0xff, Late: 4}, {Value: 0xff, Late: 9}}
	for cycle, want := range wants {
		now := Cycle{Own: uint64(cycle), Shared: uint64(cycle + skew)}
		for range 2 {
			got := Answer{Refused: true}
			if r.Ask(m, now, 1) {
				got, _ = r.Perform(m, now, latency)
			}
			if got != want {
				t.Fatalf("cycle %d: got %+v, want %+v", cycle, got, want)
			}
		}
	}
	if first := m.performed[0]; len(m.performed) != 4 || first.Issued != skew || first.Retires != skew+2+latency {
		t.Errorf("memory saw %+v", m.performed)
	}
}
