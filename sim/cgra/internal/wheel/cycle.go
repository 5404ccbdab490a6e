package wheel

import (
	"math/bits"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/profile"
)

// Reach is the width of calendar.occupied, and the most that a step moves on. A slot that is
// due later than the wheel reaches is put on its far end, and put back when that comes round.
const Reach = 64

// calendar holds, for each coming cycle, the set of slots that have their tokens
// and credits then.
type calendar struct {
	sets     []uint64 // a slotSet for each cycle mod Reach
	groups   uint64   // in each
	occupied uint64   // the cycles whose set is not empty
}

func (c *calendar) dueIn(cycle uint64) slotSet { return c.sets[cycle%Reach*c.groups:][:c.groups] }

// Running is false once nothing can fire.
func (w *Wheel) Running() bool { return w.due.occupied != 0 }

// Turn runs the wheel up to a cycle or a count of firings, whichever comes first.
func (w *Wheel) Turn(cycle, firings uint64) error {
	if w.Port != nil {
		return w.turnShared(cycle, firings)
	}
	for w.Running() && w.Now < cycle && w.Firings < firings {
		if err := w.step(); err != nil {
			return err
		}
	}
	return nil
}

// step runs one cycle, and skips the idle ones after it.
func (w *Wheel) step() error {
	w.private.Taken = 0
	set := w.due.dueIn(w.Now)
	for group, due := range set {
		if due == 0 {
			continue
		}
		set[group] = 0
		w.active[group] |= due
		for ; due != 0; due &= due - 1 {
			s := &w.Slots[group*64+bits.TrailingZeros64(due)]
			// Slots ask in order of priority, so the first to ask wins.
			if s.readyAt() > w.Now || !s.winsPE(w.Now) || s.UsesBanks && !w.winsBanks(s) {
				w.enqueue(s, max(s.readyAt(), w.Now+1))
				continue
			}
			if s.pe != nil {
				s.pe.claims |= 1 << (s.Latency & 63)
			}
			if err := w.fire(s); err != nil {
				return err
			}
		}
	}
	w.due.occupied &^= 1 << (w.Now % Reach)
	w.Now++
	if w.Running() {
		ahead := bits.RotateLeft64(w.due.occupied, -int(w.Now%Reach))
		w.Now += uint64(bits.TrailingZeros64(ahead))
	}
	return nil
}

func (s *Slot) winsPE(now uint64) bool {
	pe := s.pe
	if pe == nil {
		return true
	}
	claims := pe.claims >> (now - pe.pickedAt)
	if pe.pickedAt == now || claims>>(s.Latency&63)&1 != 0 {
		s.tally[profile.PEConflicts]++
		return false
	}
	pe.pickedAt, pe.claims = now, claims
	return true
}

func (w *Wheel) winsBanks(s *Slot) bool {
	s.address, s.askedAt = s.nextAddress(), w.Now
	if w.claim(s) {
		return true
	}
	s.tally[profile.BankConflicts]++
	if w.listener != nil {
		w.listener.Refused(s)
	}
	return false
}

func (s *Slot) readyAt() uint64 { return max(s.tokensAt, s.creditsAt) }

func (w *Wheel) enqueue(s *Slot, at uint64) {
	bucket := min(at, w.Now+Reach-1) % Reach
	w.due.sets[bucket*w.due.groups+uint64(s.group)] |= s.bit
	w.due.occupied |= 1 << bucket
}

// tokenArrives tells s when one of the tokens that it misses will be there.
func (w *Wheel) tokenArrives(s *Slot, at uint64) {
	s.tokensAt = max(s.tokensAt, at)
	if s.missing--; s.missing == 0 {
		w.enqueue(s, s.readyAt())
	}
}

func (w *Wheel) creditArrives(s *Slot, at uint64) {
	s.creditsAt = max(s.creditsAt, at)
	if s.missing--; s.missing == 0 {
		w.enqueue(s, s.readyAt())
	}
}

// fire executes s, takes its tokens, sends its result and schedules its next firing.
func (w *Wheel) fire(s *Slot) error {
	first := !s.Looping
	s.tally[profile.BackPressured] += s.readyAt() - s.tokensAt
	s.tokensAt = w.Now + 1
	var word uint64
	var given Outcome
	var err error
	if s.Kind == fabric.Compute && !s.Loops { // the commonest, which is worth a call less
		word, err = s.compute(s.Latches[fabric.A], s.Latches[fabric.B], s.Latches[fabric.C])
		given = Gives(s.Latches[fabric.Gate] != 0)
	} else {
		word, given, err = w.execute(s)
	}
	if err != nil {
		s.Looping = !first
		return s.Fault(err)
	}
	s.tally[profile.LaterFirings-profile.Column(arith.Bool(first))]++
	if s.watched || w.watchesAll {
		w.watch(s, first, word, given)
	}
	now, leaves := w.Now, w.Now+s.late
	w.Firings++
	w.RetiredAt = max(w.RetiredAt, leaves+s.Latency)
	// One extra missing input keeps s from being scheduled mid-firing by a token that it sends to itself.
	s.missing = 1
	takesTheSame := first != s.Looping && !s.Selects
	for taking := s.Taking; taking != 0; taking &= taking - 1 {
		ed := s.Inputs[taking.lowest()]
		taken, creditAt := ed.Head, now+uint64(ed.CreditDelay)
		next := taken.next
		taken.at, taken.full, ed.Head = creditAt, false, next
		if takesTheSame {
			s.awaitToken(ed, next)
		}
		if ed.producerWaits {
			ed.producerWaits = false
			w.creditArrives(ed.Producer, creditAt)
		}
	}
	if !takesTheSame {
		if first == s.Looping {
			s.countLoopEnd(now)
		}
		s.awaitTokens()
	}
	outputs := s.Outputs
	for i := range outputs {
		ed := &outputs[i]
		tail := ed.Tail
		if ed.Carries&given != 0 {
			sent, tokenAt := word, leaves+uint64(ed.TokenDelay)
			if ed.converts {
				sent = ed.convert(word, given)
			}
			tail.Word, tail.at, tail.full = sent, tokenAt, true
			tail = tail.next
			ed.Tail = tail
			if ed.consumerWaits {
				ed.consumerWaits, *ed.latch = false, sent
				if ed.Selects {
					ed.Consumer.awaitTokens()
				}
				w.tokenArrives(ed.Consumer, tokenAt)
			}
		}
		s.awaitCredit(ed, tail)
	}
	if s.missing--; s.missing == 0 {
		w.enqueue(s, s.readyAt())
	}
	return nil
}

// awaitToken latches the token at the head of an edge, or waits for it to be sent.
func (s *Slot) awaitToken(ed *Edge, head *Cell) {
	if head.full {
		s.tokensAt, *ed.latch = max(s.tokensAt, head.at), head.Word
		return
	}
	ed.consumerWaits = true
	s.missing++
}

func (s *Slot) awaitCredit(ed *Edge, tail *Cell) {
	if !tail.full {
		s.creditsAt = max(s.creditsAt, tail.at)
		return
	}
	ed.producerWaits = true
	s.missing++
}

// awaitTokens works out what the next firing takes, and latches the tokens that have been sent.
// If that depends on a selector that has not been sent, it is called again once the selector is.
func (s *Slot) awaitTokens() {
	state := s.First
	if s.Looping {
		state = s.Later
	}
	taking := state.Operands
	if state.Selector != 0 {
		selector := s.Inputs[state.Selector.lowest()]
		if !selector.Head.full {
			selector.consumerWaits = true
			s.missing++
			return
		}
		if selector.Head.Word != 0 {
			taking = state.Selected
		}
	}
	s.Taking = taking
	for ; taking != 0; taking &= taking - 1 {
		ed := s.Inputs[taking.lowest()]
		s.awaitToken(ed, ed.Head)
	}
}

// clear takes every slot off the wheel.
func (c *calendar) clear() {
	for ; c.occupied != 0; c.occupied &= c.occupied - 1 {
		clear(c.dueIn(uint64(bits.TrailingZeros64(c.occupied))))
	}
}

// schedule derives what s waits for from its state and its queues. It must not be on the wheel.
func (w *Wheel) schedule(s *Slot) {
	s.tokensAt, s.creditsAt, s.missing = max(w.Now, s.FeedbackAt), w.Now, 0
	s.loopCountedTo, s.orderCountedTo = w.Now, w.Now
	for _, ed := range s.Inputs {
		if ed != nil {
			ed.consumerWaits = false
		}
	}
	for i := range s.Outputs {
		ed := &s.Outputs[i]
		ed.producerWaits = false
		s.awaitCredit(ed, ed.Tail)
	}
	s.awaitTokens()
	if s.missing == 0 {
		w.enqueue(s, s.readyAt())
	}
}
