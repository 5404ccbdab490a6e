package wheel

import (
	"errors"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/memtime"
)

// execute does what the instruction in s does to its latches and to memory.
func (w *Wheel) execute(s *Slot) (word uint64, given Outcome, err error) {
	if s.access != nil {
		return w.executeAccess(s)
	}
	a, b, c := s.Latches[fabric.A], s.Latches[fabric.B], s.Latches[fabric.C]
	gate := s.Latches[fabric.Gate] != 0
	switch s.Kind {
	case fabric.Compute:
		word, err = s.compute(a, b, c)
	case fabric.Stream:
		if s.Looping {
			a = s.Latches[Counter]
		}
		more, err := s.compute(a, b, 0)
		s.Latches[Counter] = (a + c) & s.mask
		s.Looping = more != 0
		return a, Gives(s.Looping), err
	case fabric.Carry:
		return s.repeat(a, b, gate)
	case fabric.Invariant:
		return s.repeat(a, a, gate)
	case fabric.Lead:
		return s.lead(a, b), GivesFalse, nil
	case fabric.Mux:
		if a == 0 {
			return b, GivesFalse, nil
		}
		return c, GivesFalse, nil
	case fabric.Load:
		word, err = w.load(s)
	case fabric.Store:
		err = w.Space.Store(s.address, int(s.size), c)
	case fabric.Trap:
		return 0, GivesNothing, failure.Trap(s.Source.Debug.Note)
	case fabric.Result:
		return 0, GivesNothing, w.WriteResult(s.Source.Instruction.Result, a)
	}
	if s.Timing != nil && err == nil {
		s.late = s.Timing.Access(w.Now+w.Epoch, s.address)
	}
	if s.Loops {
		s.iterate(word, gate, w.Now)
	}
	return word, Gives(gate), err
}

// repeat is a firing of a Carry or an Invariant.
func (s *Slot) repeat(first, later uint64, gate bool) (uint64, Outcome, error) {
	switch {
	case !s.Looping:
		s.Looping = true
		return first, GivesFalse, nil
	case gate:
		return later, GivesFalse, nil
	default:
		s.Looping = false
		return 0, GivesNothing, nil
	}
}

// lead is a firing of a Lead.
func (s *Slot) lead(headStart, rest uint64) (phase uint64) {
	if !s.Looping {
		s.Looping = headStart == 0
		return 1
	}
	s.Looping = rest != 0
	return arith.Bool(s.Looping)
}

func (w *Wheel) load(s *Slot) (uint64, error) {
	if s.Speculation == ir.Guess {
		return memtime.Guess(w.Space, s.address, int(s.size)) & s.mask, nil
	}
	word, err := w.Space.Load(s.address, int(s.size))
	return word & s.mask, err
}

// iterate advances the loop whose control s has absorbed.
func (s *Slot) iterate(word uint64, more bool, now uint64) {
	in := &s.Source.Instruction
	s.Looping = more
	switch {
	case !more:
		s.rewind()
	case s.Feedback != NoFeedback:
		s.Latches[s.Feedback] = in.Operands[s.Feedback].Cast.Apply(word)
		s.FeedbackAt = now + s.Latency
		s.tokensAt = s.FeedbackAt
	case in.Strided:
		s.Latches[Counter]++
	}
}

// rewind sets the latches that a loop changes for its first firing.
func (s *Slot) rewind() {
	if s.Feedback != NoFeedback {
		s.Latches[s.Feedback] = s.initial
	}
	if s.Source.Instruction.Strided {
		s.Latches[Counter] = 0
	}
}

func (s *Slot) nextAddress() uint64 {
	return s.Latches[fabric.A] + s.Latches[Counter]*s.Latches[fabric.B]*s.scale + s.offset
}

// compute is s.operation.Eval, with short cuts for the commonest operations.
func (s *Slot) compute(a, b, c uint64) (uint64, error) {
	switch s.Operation.Op {
	case arith.Copy:
		return a & s.mask, nil
	case arith.Add:
		return (a + b) & s.mask, nil
	case arith.Mul:
		return a * b & s.mask, nil
	case arith.MulAdd:
		return (a*b + c) & s.mask, nil
	case arith.Sub:
		return (a - b) & s.mask, nil
	case arith.And:
		return a & b & s.mask, nil
	case arith.Or:
		return (a | b) & s.mask, nil
	case arith.Xor:
		return (a ^ b) & s.mask, nil
	case arith.Shl:
		return a << b & s.mask, nil
	case arith.LShr:
		return a >> b & s.mask, nil
	case arith.Select:
		if a == 0 {
			b = c
		}
		return b & s.mask, nil
	case arith.Index:
		return a + b*c, nil
	case arith.Eq:
		return arith.Bool(a == b), nil
	case arith.Ne:
		return arith.Bool(a != b), nil
	case arith.ULt:
		return arith.Bool(a < b), nil
	default:
		return s.Operation.Eval(a, b, c)
	}
}

// WriteResult is a firing of a Result.
func (w *Wheel) WriteResult(index int, word uint64) error {
	register := &w.Results[index]
	if register.Written {
		return failure.ResultTwice(index)
	}
	register.Word, register.Written = word, true
	return nil
}

// Fault gives an error the place of s, unless it has one.
func (s *Slot) Fault(cause error) error {
	if errors.As(cause, new(*ir.Error)) {
		return cause
	}
	return &ir.Error{Pos: s.Source.Debug.Pos, Cause: cause}
}
