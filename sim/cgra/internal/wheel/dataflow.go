package wheel

import (
	"math/bits"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// Use is what the consumer makes of an edge's tokens.
type Use uint8

// The uses.
const (
	AsEvent     Use = iota // only their presence matters
	AsPredicate            // one bit matters, which belongs to the control state
	AsData                 // the word matters, and recorded code keeps it in a register
)

// dataflow is what generated code needs to know of a slot beyond its instruction.
type dataflow struct {
	Width    int  // of the widest result it can give
	WordUsed bool // something depends on its result's word
	// Kept lists the latches whose words carry over between a loop's firings.
	Kept []int
	// LatchRegisters say where recorded code keeps the latches' words, while recording.
	LatchRegisters [LatchCount]code.Register
}

// analyseDataflow finds the words that generated code need not compute or mask.
func (w *Wheel) analyseDataflow() {
	for i := range w.Slots {
		w.Slots[i].widen()
		w.Slots[i].markInputs()
	}
	for i := range w.Slots {
		w.Slots[i].listKept()
	}
}

// widen brings the widths of s and of the slots after it up to date.
func (s *Slot) widen() {
	width := s.resultWidth()
	if width == s.Width {
		return
	}
	s.Width = width
	for _, ed := range s.Outputs {
		ed.Consumer.widen()
	}
}

func (s *Slot) resultWidth() int {
	switch s.Kind {
	case fabric.Compute:
		if s.IsMove() && s.Feedback == NoFeedback {
			return min(s.OperandWidth(fabric.A), s.Operation.Result().Bits())
		}
		return s.Operation.Result().Bits()
	case fabric.Stream:
		return max(s.OperandWidth(fabric.A), s.Operation.Type.Bits())
	case fabric.Carry, fabric.Invariant:
		return max(s.OperandWidth(fabric.A), s.OperandWidth(fabric.B))
	case fabric.Lead:
		return 1
	case fabric.Mux:
		return max(s.OperandWidth(fabric.B), s.OperandWidth(fabric.C))
	default:
		return s.Source.Instruction.Access.Bits()
	}
}

// IsMove reports whether the Compute s gives A, masked to its result's type.
func (s *Slot) IsMove() bool {
	op := s.Operation.Op
	return op == arith.Copy || op == arith.Trunc || op == arith.ZExt || op == arith.Bitcast
}

// OperandWidth bounds the bits of an operand, leaving feedback aside.
func (s *Slot) OperandWidth(i int) int {
	operand := &s.Source.Instruction.Operands[i]
	switch {
	case operand.Mode == fabric.Unused:
		return 0
	case operand.Mode == fabric.Immediate:
		return bits.Len64(operand.Cast.Apply(operand.Value))
	case operand.Cast != fabric.Cast{}:
		return int(operand.Cast.To)
	case operand.Mode == fabric.Parameter:
		return 64
	case operand.ReadsFlag:
		return 1
	default:
		return s.Inputs[i].Producer.Width
	}
}

// markInputs brings the uses of the edges before s up to date.
func (s *Slot) markInputs() {
	for i, ed := range s.Inputs {
		if ed == nil || !s.Reads(i) {
			continue
		}
		ed.Use = AsData
		if ed.Selects || i == fabric.Gate || s.Kind == fabric.Lead || ed.ReadsFlag && ed.Cast() == (fabric.Cast{}) {
			ed.Use = AsPredicate
		}
		if !ed.ReadsFlag && !ed.Producer.WordUsed {
			ed.Producer.WordUsed = true
			ed.Producer.markInputs()
		}
	}
}

// Reads reports whether the value of an operand can matter.
func (s *Slot) Reads(operand int) bool {
	if operand == fabric.Trigger || operand == fabric.Gate {
		return operand == fabric.Gate
	}
	switch s.Kind {
	case fabric.Compute:
		return s.Computes() && operand < s.Operation.Op.Arity()
	case fabric.Carry, fabric.Invariant:
		return s.WordUsed
	case fabric.Mux:
		return s.WordUsed || operand == fabric.A
	case fabric.Load:
		return operand != fabric.C
	case fabric.Result:
		return operand == fabric.A
	default:
		return s.Kind == fabric.Stream || s.Kind == fabric.Lead || s.Kind == fabric.Put || s.UsesBanks
	}
}

// Computes reports whether anything can tell if the Compute s does its operation.
func (s *Slot) Computes() bool {
	return s.Operation.Op.CanFail() || s.WordUsed && s.Operation.Result() != arith.None
}

func (s *Slot) listKept() {
	in := &s.Source.Instruction
	holdsAll := s.Kind == fabric.Stream || s.Kind == fabric.Invariant
	for i, operand := range in.Operands[:fabric.Trigger] {
		carriesOver := operand.Feedback || operand.Mode == fabric.Held || holdsAll && operand.HasEdge()
		replacedByCounter := s.Kind == fabric.Stream && i == fabric.A
		if carriesOver && !replacedByCounter && s.Reads(i) {
			s.Kept = append(s.Kept, i)
		}
	}
	if s.Kind == fabric.Stream || in.Strided {
		s.Kept = append(s.Kept, Counter)
	}
}
