package cgra

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

// recorder watches the wheel run a cycle and writes down its data operations.
// Tokens carry a register beside their word, so an instruction that only passes
// a word on leaves no op.
//
// Ops write only registers that were free when the cycle began, no two accesses of a
// cycle share a byte, as that is a bank conflict, and an [access] remembers its outcome.
// So the wheel can run a cycle again wherever its replay broke off.
type recorder struct {
	registers *registers
	results   []result
	ported    bool
	ops       []op
	accessed  bool   // memory, in this cycle
	cycle     uint64 // since the start of its tree of traces
}

// operands holds the registers of a slot's latches.
type operands [latchCount]register

func (r *recorder) begin(v *version) {
	r.registers.keepOnly(v.registers)
	r.ops, r.accessed, r.cycle = r.ops[:0], false, v.cycles
}

// refused records that s did not get its banks.
func (r *recorder) refused(s *slot) {
	in := r.operands(s, !s.looping)
	o := s.template.op
	o.code = opRefused
	if r.ported {
		o = r.call(opClaim, s)
	}
	o.a, o.b, o.c, o.next = in[fabric.A], in[fabric.B], in[counter], scratch
	r.ops = append(r.ops, o)
}

// fired records a firing that has been executed but has not yet moved any token.
func (r *recorder) fired(s *slot, first bool, word uint64, given outcome) {
	in := r.operands(s, first)
	result := r.result(s, first, &in)
	if s.looping {
		if slices.Contains(s.kept, s.feedback) {
			in[s.feedback] = r.cast(s, s.source.Instruction.Operands[s.feedback].Cast, result)
		}
		for _, latch := range s.kept {
			s.latchRegisters[latch] = in[latch]
		}
	}
	r.send(s, result, word, given)
	if s.onlyOrdered {
		r.ops = append(r.ops, op{code: opStamp, scale: s.stamp, offset: int32(r.cycle + 1)})
	}
}

func (r *recorder) operands(s *slot, first bool) operands {
	in := operands(s.fixed)
	if !first {
		for _, latch := range s.kept {
			in[latch] = s.latchRegisters[latch]
		}
	}
	for ed := range s.edgesOf(s.taking) {
		switch ed.use {
		case asData:
			in[ed.operand] = ed.head.register
		case asPredicate:
			in[ed.operand] = truthRegister(ed.head.word != 0)
		}
	}
	return in
}

// result records what s computes, updates the counter in in, and returns the
// register of the word that s gives.
func (r *recorder) result(s *slot, first bool, in *operands) register {
	if s.access != nil {
		return r.perform(s, in)
	}
	switch s.kind {
	case fabric.Compute:
		return r.compute(s, in)
	case fabric.Stream:
		return r.stream(s, first, in)
	case fabric.Load, fabric.Store:
		return r.access(s, in)
	case fabric.Carry:
		if !first {
			return in[fabric.B]
		}
	case fabric.Mux:
		if in[fabric.A] == zero {
			return in[fabric.B]
		}
		return in[fabric.C]
	case fabric.Result:
		r.results[s.source.Instruction.Result].register = in[fabric.A]
	case fabric.Start, fabric.Fence:
		return zero
	}
	return in[fabric.A]
}

func (r *recorder) compute(s *slot, in *operands) register {
	if !s.computes() {
		return zero
	}
	if s.isMove() && s.feedback == noFeedback && s.operandWidth(fabric.A) <= s.width {
		return in[fabric.A]
	}
	o := s.template.op
	o.a, o.b, o.c = in[fabric.A], in[fabric.B], in[fabric.C]
	if s.template.swapped {
		o.a, o.b = o.b, o.a
	}
	return r.emit(s, o)
}

func (r *recorder) stream(s *slot, first bool, in *operands) register {
	o := s.template.op
	o.a, o.b, o.c = in[counter], in[fabric.B], in[fabric.C]
	if first {
		o.a = in[fabric.A]
	}
	o.truth = o.truth == s.looping
	in[counter] = r.emit(s, o)
	return o.a
}

func (r *recorder) access(s *slot, in *operands) register {
	o := r.addressed(s.template.op, s, in)
	if s.kind == fabric.Load {
		return r.emit(s, o)
	}
	o.result = in[fabric.C]
	r.ops = append(r.ops, o)
	return zero
}

// addressed completes an op that gets the banks of s, and updates the counter in in.
func (r *recorder) addressed(o op, s *slot, in *operands) op {
	o.a, o.b, o.c, o.next = in[fabric.A], in[fabric.B], in[counter], scratch
	o.fresh, r.accessed = !r.accessed, true
	if s.source.Instruction.Strided {
		o.next = r.registers.allocate(s.home)
		in[counter] = o.next
	}
	return o
}

func (r *recorder) perform(s *slot, in *operands) register {
	if s.usesBanks {
		claim := r.addressed(r.call(opClaim, s), s, in)
		claim.truth = true
		r.ops = append(r.ops, claim)
	}
	o := r.call(opPerform, s)
	o.b, o.c, o.truth = in[fabric.B], in[fabric.C], s.access.outcome.Success
	return r.emit(s, o)
}

func (r *recorder) call(code opcode, s *slot) op {
	return op{code: code, size: uint8(s.size), scale: int32(s.unit), offset: int32(r.cycle)}
}

// send gives the tokens of a firing their registers, and guards its predicates.
func (r *recorder) send(s *slot, result register, word uint64, given outcome) {
	var cast fabric.Cast
	converted, guarded := result, zero
	for i := range s.outputs {
		ed := &s.outputs[i]
		if ed.carries&given == 0 || ed.use == asEvent || ed.use == asPredicate && ed.readsFlag {
			continue
		}
		if ed.readsFlag {
			ed.tail.register = r.signExtend(s, ed.cast(), truthRegister(given == givesTrue))
			continue
		}
		if ed.cast() != cast {
			cast, converted = ed.cast(), r.cast(s, ed.cast(), result)
		}
		ed.tail.register = converted
		if ed.use == asPredicate && converted != guarded && converted > one {
			guarded = converted
			r.ops = append(r.ops, op{code: opTest, a: converted, truth: cast.Apply(word) != 0})
		}
	}
}

// cast converts a result of s, unless that cannot change it.
func (r *recorder) cast(s *slot, cast fabric.Cast, word register) register {
	signIsZero := s.width < int(cast.From) || cast.From >= cast.To
	if cast == (fabric.Cast{}) || signIsZero && s.width <= int(cast.To) {
		return word
	}
	return r.signExtend(s, cast, word)
}

func (r *recorder) signExtend(s *slot, cast fabric.Cast, word register) register {
	return r.emit(s, op{code: opCast, a: word, scale: int32(cast.From)}.ofType(arith.Int(int(cast.To))))
}

func (r *recorder) emit(s *slot, o op) register {
	o.result = r.registers.allocate(s.home)
	r.ops = append(r.ops, o)
	return o.result
}
