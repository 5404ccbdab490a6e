// Package translate holds what the memo and the tick share in turning slots into code.
package translate

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/memtime"
)

// One is the constant 1 of every [Program].
const One = code.Zero + 1

// Latches holds a register for each latch of a slot.
type Latches [wheel.LatchCount]code.Register

// Program is code whose first registers are the constant operands of a configuration.
type Program struct {
	*code.Program
	// Epoch holds [wheel.Wheel.Epoch].
	Epoch code.Register

	wheel      *wheel.Wheel
	fixed      []Latches // by unit
	parameters []parameter
}

type parameter struct {
	cell   code.Register
	source *wheel.Constant
}

// NewProgram returns a program without instructions.
func NewProgram(w *wheel.Wheel) *Program {
	p := &Program{Program: code.NewProgram(), wheel: w, fixed: make([]Latches, len(w.Slots))}
	p.Banks = w.Banks
	p.Constant(1)
	p.Epoch = p.Cell()
	cells := map[fabric.Operand]code.Register{}
	for i := range w.Constants {
		c := &w.Constants[i]
		operand := c.Slot.Source.Instruction.Operands[c.Operand]
		operand.Feedback = false
		if operand.Mode == fabric.Immediate {
			cells[operand] = p.Constant(c.Word)
		} else if _, known := cells[operand]; !known {
			cells[operand] = p.Cell()
			p.parameters = append(p.parameters, parameter{cells[operand], c})
		}
		p.fixed[c.Slot.Unit][c.Operand] = cells[operand]
	}
	return p
}

// Fixed returns the latches of s as a loop starts, but for those that tokens fill.
func (p *Program) Fixed(s *wheel.Slot) Latches { return p.fixed[s.Unit] }

// LoadParameters fills in the parameters of the current launch.
func (p *Program) LoadParameters(frame []uint64) {
	frame[p.Epoch] = p.wheel.Epoch
	for _, parameter := range p.parameters {
		frame[parameter.cell] = parameter.source.Word
	}
}

// Compute returns an instruction that has not been appended.
func Compute(dst code.Register, operation arith.Operation, a, b code.Register) code.Instr {
	return code.Instr{Kind: code.Compute, Operation: operation, Dst: dst, A: a, B: b}
}

// Address returns where s accesses memory. If its Index is scratch, the product must be computed first.
func (p *Program) Address(s *wheel.Slot, in *Latches, scratch code.Register) (address code.Address, product code.Instr) {
	instruction := &s.Source.Instruction
	address = code.Address{Base: in[fabric.A], Index: in[fabric.B], Scale: instruction.Scale, Offset: instruction.Offset}
	stride := p.Word(in[fabric.B]) * uint64(instruction.Scale)
	switch {
	case !instruction.Strided:
	case in[wheel.Counter] == code.Zero:
		address.Index = code.Zero
	case p.Class(in[fabric.B]) == code.Constant && stride == uint64(int32(stride)):
		address.Index, address.Scale = in[wheel.Counter], int32(stride)
	default:
		address.Index, product = scratch, Compute(scratch, code.Word(arith.Mul), in[wheel.Counter], in[fabric.B])
	}
	return address, product
}

// Load returns the read that s makes, which lacks its Dst.
func Load(s *wheel.Slot, address code.Address) code.Instr {
	load := address.Access(code.Load, s.Source.Instruction.Access)
	load.Guesses = s.Speculation == ir.Guess
	return load
}

// Step returns the addition by which a Stream moves on.
func Step(s *wheel.Slot) arith.Operation {
	return arith.Operation{Op: arith.Add, Type: arith.Int(s.Operation.Type.Bits())}
}

// Cast returns the operation that casts a word of at most some bits, and whether it can change one.
func Cast(cast fabric.Cast, bits int) (operation arith.Operation, matters bool) {
	from, to := arith.Int(int(cast.From)), arith.Int(int(cast.To))
	if from < to && bits >= from.Bits() {
		return arith.Operation{Op: arith.SExt, Type: from, To: to}, true
	}
	return arith.Operation{Op: arith.Copy, Type: to}, cast != fabric.Cast{} && bits > to.Bits()
}

// PassesA reports whether the Compute s gives its A unchanged.
func PassesA(s *wheel.Slot) bool {
	return s.IsMove() && s.Feedback == wheel.NoFeedback && s.OperandWidth(fabric.A) <= s.Width
}

// Call returns the exit at which Go does the work of s, with [Access] if that is an access.
func Call(s *wheel.Slot, address code.Address, in *Latches) code.Instr {
	exit := address.Access(code.Exit, arith.None)
	exit.C, exit.Target = in[fabric.C], code.PC(s.Unit)
	return exit
}

// Caller returns the slot of a [Call].
func Caller(w *wheel.Wheel, exit *code.Instr) *wheel.Slot { return &w.Slots[exit.Target] }

// Access makes the access of a [Call]. A compare-exchange has no index, so B holds its expected value.
func Access(w *wheel.Wheel, exit *code.Instr, frame []uint64) (memtime.Answer, error) {
	return w.Access(Caller(w, exit), exit.Address(frame), frame[exit.B], frame[exit.C])
}
