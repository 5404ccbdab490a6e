package translate

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// elementAddress computes one lane of a getelementptr: an Index for each variable
// index, and a last one for all the constant parts.
func (t *translator) elementAddress(instr *syntax.Instr, address ssa.ValueID, indices []words.Value) ssa.ValueID {
	subject := instr.Subject
	step, promises := arith.Operation{Op: arith.Index, Type: arith.Ptr}, words.Promises{InBounds: instr.Flags&syntax.InBounds != 0}
	var offset uint64
	for i, value := range indices {
		index := t.toI64(value, words.Signed)
		var scale uint64
		switch {
		case i == 0:
			scale = sizeOf(subject, t.Pos)
		case subject.Kind == syntax.StructType:
			field := t.constant(index, "the index of a struct field")
			if field >= subject.Members() {
				t.fail("%s has no field %d", subject, int64(field))
			}
			offset += subject.Offset(field)
			subject = subject.Member(field)
			continue
		case subject.BitPacked():
			t.unsupported("load the vector and use extractelement", "the lanes of %s have no addresses", subject)
		case subject.Kind == syntax.ArrayType || subject.Kind == syntax.VectorType:
			scale, subject = subject.Offset(1), subject.Element
		default:
			t.fail("getelementptr cannot index into %s", subject)
		}
		if bits, known := t.Known(index); known {
			offset += bits * scale
		} else if scale != 0 {
			address = t.Compute(step, promises, address, index, t.I64(scale))
		}
	}
	if offset == 0 {
		return address
	}
	return t.Compute(step, promises, address, t.I64(offset), t.I64(1))
}
