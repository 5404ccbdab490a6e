package codegen

import (
	"encoding/binary"

	"github.com/weft/weft/engine/internal/plan"
)

// signatureOf is equal for two kernels that differ only in the numbers of their slots and in what
// they access. Most kernels of a plan repeat another so, and this is far quicker than building one.
func signatureOf(k *plan.Kernel) string {
	s := signer{numbers: map[plan.Slot]int{0: 0}}
	s.slots(k.Inputs)
	s.slots([]plan.Slot{k.Address})
	for _, op := range k.Ops {
		s.add(int(op.Kind), op.Stride, int(op.Type), int(op.ResultType), int(op.Operator), int(op.Comparison))
		if op.Access != nil && op.Access.HasStates {
			s.add(-1)
		} else if op.Access != nil {
			s.add(int(op.Access.View))
		}
		s.operands(op.Args)
		s.slots(op.Results)
	}
	s.add(-1)
	s.operands(k.Outputs)
	return string(s.text)
}

type signer struct {
	text    []byte
	numbers map[plan.Slot]int
}

func (s *signer) add(numbers ...int) {
	for _, n := range numbers {
		s.text = binary.AppendVarint(s.text, int64(n))
	}
}

func (s *signer) slots(slots []plan.Slot) {
	s.add(len(slots))
	for _, slot := range slots {
		if _, known := s.numbers[slot]; !known {
			s.numbers[slot] = len(s.numbers)
		}
		s.add(s.numbers[slot])
	}
}

func (s *signer) operands(operands []plan.Operand) {
	s.add(len(operands))
	for _, o := range operands {
		s.add(s.numbers[o.Slot])
		s.text = binary.AppendUvarint(s.text, o.Bits)
	}
}
