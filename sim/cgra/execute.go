package cgra

import (
	"errors"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/failure"
)

// execute does what the instruction in s does to its latches and to memory.
func (e *Engine) execute(s *slot) (word uint64, given outcome, err error) {
	if s.access != nil {
		return e.executeAccess(s)
	}
	a, b, c := s.latches[fabric.A], s.latches[fabric.B], s.latches[fabric.C]
	gate := s.latches[fabric.Gate] != 0
	switch s.kind {
	case fabric.Compute:
		word, err = s.compute(a, b, c)
	case fabric.Stream:
		if s.looping {
			a = s.latches[counter]
		}
		more, err := s.compute(a, b, 0)
		s.latches[counter] = (a + c) & s.mask
		s.looping = more != 0
		return a, gives(s.looping), err
	case fabric.Carry:
		return s.repeat(a, b, gate)
	case fabric.Invariant:
		return s.repeat(a, a, gate)
	case fabric.Mux:
		if a == 0 {
			return b, givesFalse, nil
		}
		return c, givesFalse, nil
	case fabric.Load:
		word, err = e.space.Load(s.address, int(s.size))
		word &= s.mask
	case fabric.Store:
		err = e.space.Store(s.address, int(s.size), c)
	case fabric.Trap:
		return 0, givesNothing, failure.Trap(s.source.Debug.Note)
	case fabric.Result:
		return 0, givesNothing, e.writeResult(s.source.Instruction.Result, a)
	}
	if s.loops {
		s.iterate(word, gate, e.now)
	}
	return word, gives(gate), err
}

// repeat is a firing of a Carry or an Invariant.
func (s *slot) repeat(first, later uint64, gate bool) (uint64, outcome, error) {
	switch {
	case !s.looping:
		s.looping = true
		return first, givesFalse, nil
	case gate:
		return later, givesFalse, nil
	default:
		s.looping = false
		return 0, givesNothing, nil
	}
}

// iterate advances the loop whose control s has absorbed.
func (s *slot) iterate(word uint64, more bool, now uint64) {
	in := &s.source.Instruction
	s.looping = more
	switch {
	case !more:
		s.rewind()
	case s.feedback != noFeedback:
		s.latches[s.feedback] = in.Operands[s.feedback].Cast.Apply(word)
		s.feedbackAt = now + s.latency
		s.tokensAt = s.feedbackAt
	case in.Strided:
		s.latches[counter]++
	}
}

// rewind sets the latches that a loop changes for its first firing.
func (s *slot) rewind() {
	if s.feedback != noFeedback {
		s.latches[s.feedback] = s.initial
	}
	if s.source.Instruction.Strided {
		s.latches[counter] = 0
	}
}

func (s *slot) nextAddress() uint64 {
	return s.latches[fabric.A] + s.latches[counter]*s.latches[fabric.B]*s.scale + s.offset
}

// compute is s.operation.Eval, with short cuts for the commonest operations.
func (s *slot) compute(a, b, c uint64) (uint64, error) {
	switch s.operation.Op {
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
		return s.operation.Eval(a, b, c)
	}
}

func (e *Engine) writeResult(index int, word uint64) error {
	register := &e.results[index]
	if register.written {
		return failure.ResultTwice(index)
	}
	register.word, register.written = word, true
	return nil
}

func (s *slot) fault(cause error) error {
	if errors.As(cause, new(*ir.Error)) {
		return cause
	}
	return &ir.Error{Pos: s.source.Debug.Pos, Cause: cause}
}
