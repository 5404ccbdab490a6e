package memo

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/memtime"
)

// recorder listens to the wheel run a cycle and writes down its data operations.
// Tokens carry a register beside their word, so a slot that only passes a word on leaves
// no instruction. What may turn out otherwise next time becomes a guard.
//
// Instructions write only cells that were free when the cycle began, no two accesses of a
// cycle share a byte, as that is a bank conflict, and the wheel remembers the answers of a
// call. So the wheel can run a cycle again wherever its replay broke off.
type recorder struct {
	*registers
	wheel  *wheel.Wheel
	instrs []code.Instr
	claims int    // in this cycle
	cycle  uint64 // since the start of its tree of traces
}

func (r *recorder) begin(v *version) {
	r.keepOnly(v.registers)
	r.instrs, r.claims, r.cycle = r.instrs[:0], 0, v.cycles
}

// end returns the instructions of the cycle, less a lone claim for banks, which cannot be
// refused. No guard decides who claims in a cycle, so all recordings of it agree on that.
func (r *recorder) end() []code.Instr {
	if r.claims == 1 {
		return slices.DeleteFunc(r.instrs, func(in code.Instr) bool { return in.Kind == code.Claim })
	}
	return r.instrs
}

func (r *recorder) add(in code.Instr) { r.instrs = append(r.instrs, in) }

// emit adds an instruction of s with a free cell for its result.
func (r *recorder) emit(s *wheel.Slot, in code.Instr) code.Register {
	in.Dst = r.allocate(s)
	r.add(in)
	return in.Dst
}

func (r *recorder) compute(s *wheel.Slot, operation arith.Operation, a, b code.Register) code.Register {
	return r.emit(s, translate.Compute(code.Zero, operation, a, b))
}

// expect adds a guard that fails unless a comparison comes out as it has.
func (r *recorder) expect(comparison arith.Operation, a, b code.Register, holds bool) {
	r.add(code.Instr{Kind: code.Branch, Operation: comparison, A: a, B: b, Negated: holds, Target: code.Open})
}

// Refused implements [wheel.Listener].
func (r *recorder) Refused(s *wheel.Slot) {
	in := r.operands(s, !s.Looping)
	r.ask(s, &in, memtime.Answer{Refused: true})
}

// Fired implements [wheel.Listener].
func (r *recorder) Fired(s *wheel.Slot, first bool, word uint64, given wheel.Outcome) {
	in := r.operands(s, first)
	result := r.result(s, first, &in, word)
	if s.Looping {
		if slices.Contains(s.Kept, s.Feedback) {
			in[s.Feedback] = r.cast(s, s.Source.Instruction.Operands[s.Feedback].Cast, result, s.Width)
		}
		for _, latch := range s.Kept {
			s.LatchRegisters[latch] = in[latch]
		}
	}
	r.send(s, result, word, given)
	if s.Stamp != profile.NoStamp {
		r.add(translate.Compute(r.stamps+code.Register(s.Stamp), code.Word(arith.Add), r.cycles, r.Constant(r.cycle+1)))
	}
}

func (r *recorder) operands(s *wheel.Slot, first bool) translate.Latches {
	in := r.Fixed(s)
	if !first {
		for _, latch := range s.Kept {
			in[latch] = s.LatchRegisters[latch]
		}
	}
	for ed := range s.EdgesOf(s.Taking) {
		switch ed.Use {
		case wheel.AsData:
			in[ed.Operand] = ed.Head.Register
		case wheel.AsPredicate:
			in[ed.Operand] = truthRegister(ed.Head.Word != 0)
		}
	}
	return in
}

// result records what s computes, updates the counter in in, and returns the
// register of the word that s gives.
func (r *recorder) result(s *wheel.Slot, first bool, in *translate.Latches, word uint64) code.Register {
	switch {
	case s.UsesBanks || s.Calls():
		return r.access(s, in)
	case s.Kind == fabric.Compute && s.Computes() && onlyDecides(s):
		r.expect(s.Operation, in[fabric.A], in[fabric.B], word != 0)
		return truthRegister(word != 0)
	case s.Kind == fabric.Compute && s.Computes() && !translate.PassesA(s):
		return r.emit(s, code.Instr{Kind: code.Compute, Operation: s.Operation, A: in[fabric.A], B: in[fabric.B], C: in[fabric.C]})
	case s.Kind == fabric.Compute && !s.Computes(), s.Kind == fabric.Start, s.Kind == fabric.Fence:
		return code.Zero
	case s.Kind == fabric.Lead:
		return truthRegister(word != 0)
	case s.Kind == fabric.Stream:
		return r.stream(s, first, in)
	case s.Kind == fabric.Carry && !first, s.Kind == fabric.Mux && in[fabric.A] == code.Zero:
		return in[fabric.B]
	case s.Kind == fabric.Mux:
		return in[fabric.C]
	case s.Kind == fabric.Result:
		r.wheel.Results[s.Source.Instruction.Result].Register = in[fabric.A]
	}
	return in[fabric.A]
}

// onlyDecides reports whether s is a comparison whose result always goes into the control state, and
// nowhere else. Its guard is then all the code that it needs.
func onlyDecides(s *wheel.Slot) bool {
	decides := false
	for i := range s.Outputs {
		switch ed := &s.Outputs[i]; {
		case ed.ReadsFlag || ed.Use == wheel.AsEvent:
		case ed.Use == wheel.AsData || ed.Cast() != fabric.Cast{}:
			return false
		default:
			decides = decides || ed.Carries == wheel.GivesFalse|wheel.GivesTrue
		}
	}
	op := s.Operation.Op
	return decides && s.Feedback == wheel.NoFeedback && (op.ComparesIntegers() || op.ComparesFloats())
}

func (r *recorder) stream(s *wheel.Slot, first bool, in *translate.Latches) (index code.Register) {
	if index = in[wheel.Counter]; first {
		index = in[fabric.A]
	}
	r.expect(s.Operation, index, in[fabric.B], s.Looping)
	if s.Looping {
		in[wheel.Counter] = r.compute(s, translate.Step(s), index, in[fabric.C])
	}
	return index
}

func (r *recorder) access(s *wheel.Slot, in *translate.Latches) (result code.Register) {
	of := s.Source.Instruction.Access
	switch {
	case s.Calls():
		r.ask(s, in, s.LatestAnswer())
		if s.WordUsed {
			result = r.compute(s, code.Word(arith.Copy), r.value, code.Zero)
		}
	case s.Kind == fabric.Load:
		address := r.ask(s, in, memtime.Answer{})
		result = r.emit(s, translate.Load(s, address))
		r.time(s, address)
	default:
		address := r.ask(s, in, memtime.Answer{})
		store := address.Access(code.Store, of)
		store.C = in[fabric.C]
		r.add(store)
		r.time(s, address)
	}
	if s.Looping && s.Source.Instruction.Strided {
		in[wheel.Counter] = r.compute(s, code.Word(arith.Add), in[wheel.Counter], translate.One)
	}
	return result
}

// time records an access to the caches, with a guard on its delay.
func (r *recorder) time(s *wheel.Slot, address code.Address) {
	if s.Timing == nil {
		return
	}
	r.add(translate.Compute(r.answer, code.Word(arith.Add), r.cycles, r.Epoch))
	r.add(code.Instr{Kind: code.Later, Dst: r.answer, A: r.answer, Offset: int32(r.cycle)})
	r.add(r.Time(r.answer, s.Timing, address, r.answer))
	r.expect(code.Word(arith.Eq), r.answer, r.Constant(s.Late()), true)
}

// ask records a request to memory, with guards on its answer.
func (r *recorder) ask(s *wheel.Slot, in *translate.Latches, answer memtime.Answer) code.Address {
	address, product := r.Address(s, in, r.scratch)
	if address.Index == r.scratch {
		r.add(product)
	}
	if r.wheel.Port == nil && s.Source.Instruction.UsesBanks() {
		claim := address.Access(code.Claim, s.Source.Instruction.Access)
		claim.Dst, claim.Negated, claim.Target = r.granted, answer.Refused, code.Open
		if r.claims++; r.claims > 1 {
			claim.C = r.granted
		}
		if r.add(claim); answer.Refused {
			return address
		}
	}
	if s.Calls() {
		r.add(translate.Call(s, address, in))
		r.expect(code.Word(arith.Eq), r.answer, r.Constant(encode(answer)), true)
	}
	return address
}

// encode gives all of an answer that belongs to the control state.
func encode(answer memtime.Answer) uint64 {
	return answer.Late<<2 | arith.Bool(answer.Success)<<1 | arith.Bool(answer.Refused)
}

// send gives the tokens of a firing their registers, and guards its predicates.
func (r *recorder) send(s *wheel.Slot, result code.Register, word uint64, given wheel.Outcome) {
	var cast fabric.Cast
	converted, guarded := result, code.Zero
	for i := range s.Outputs {
		ed := &s.Outputs[i]
		if ed.Carries&given == 0 || ed.Use == wheel.AsEvent || ed.Use == wheel.AsPredicate && ed.ReadsFlag {
			continue
		}
		if ed.ReadsFlag {
			ed.Tail.Register = r.cast(s, ed.Cast(), truthRegister(given == wheel.GivesTrue), 1)
			continue
		}
		if ed.Cast() != cast {
			cast, converted = ed.Cast(), r.cast(s, ed.Cast(), result, s.Width)
		}
		ed.Tail.Register = converted
		if ed.Use == wheel.AsPredicate && converted != guarded && converted > translate.One {
			guarded = converted
			r.expect(code.Word(arith.Ne), converted, code.Zero, cast.Apply(word) != 0)
		}
	}
}

func (r *recorder) cast(s *wheel.Slot, cast fabric.Cast, word code.Register, bits int) code.Register {
	if operation, matters := translate.Cast(cast, bits); matters {
		return r.compute(s, operation, word, code.Zero)
	}
	return word
}
