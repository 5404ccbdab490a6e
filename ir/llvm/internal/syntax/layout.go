package syntax

import (
	"math/bits"

	"github.com/weft/weft/ir/arith"
)

const maxTypeBytes = 1 << 61

// AlignUp rounds offset up to a multiple of alignment.
func AlignUp(offset, alignment uint64) uint64 {
	return (offset + alignment - 1) / alignment * alignment
}

// IntegerWords returns the words of an integer, least significant first.
func IntegerWords(width int) []arith.Type {
	words := make([]arith.Type, 0, (width+63)/64)
	for ; width > 0; width -= 64 {
		words = append(words, arith.Int(min(width, 64)))
	}
	return words
}

func (p *parser) layOutTypes() {
	p.requireKnownLayout()
	for _, t := range p.types.all {
		if t.Kind == OpaqueType && !t.defined {
			p.failAt(t.line, "type %s is not defined", t)
		}
		p.layOut(t, 0)
	}
}

func (p *parser) layOut(t *Type, depth int) {
	if depth+t.height > MaxNesting {
		p.failAt(t.line, "a type contains itself or is nested more than %d deep", MaxNesting)
	}
	if t.height > 0 {
		return
	}
	height := 0
	for _, part := range append([]*Type{t.Element}, t.Fields...) {
		if part != nil {
			p.layOut(part, depth+1)
			height = max(height, part.height)
		}
	}
	t.height, t.Alignment = height+1, 1
	switch t.Kind {
	case IntegerType, FloatType, PointerType, VectorType:
		t.Sized, t.Alignment = true, p.layout.alignment(t)
		t.Size = AlignUp(uint64(t.Bits+7)/8, t.Alignment)
		t.setPrimitiveWords()
	case ArrayType:
		p.layOutArray(t)
	case StructType:
		p.layOutStruct(t)
	}
}

func (t *Type) setPrimitiveWords() {
	switch {
	case t.Kind == VectorType:
		t.addWords(t.Element, t.Length)
	case t.Kind == PointerType:
		t.Words = []arith.Type{arith.Ptr}
	case t.Kind == FloatType && t.Bits == 32:
		t.Words = []arith.Type{arith.F32}
	case t.Kind == FloatType && t.Bits == 64:
		t.Words = []arith.Type{arith.F64}
	default:
		t.Words = IntegerWords(t.Bits)
	}
}

func (t *Type) addWords(member *Type, count uint64) {
	if count == 0 || (len(member.Words) == 0 && !member.TooLarge) {
		return
	}
	if t.TooLarge || member.TooLarge || count > uint64((MaxWords-len(t.Words))/len(member.Words)) {
		t.TooLarge, t.Words = true, nil
		return
	}
	for range count {
		t.Words = append(t.Words, member.Words...)
	}
}

func (p *parser) layOutArray(t *Type) {
	overflow, size := bits.Mul64(t.Length, t.Element.Size)
	if overflow != 0 || size > maxTypeBytes {
		p.failAt(t.line, "type %s is larger than the address space", t)
	}
	t.Sized, t.Size, t.Alignment = t.Element.Sized, size, t.Element.Alignment
	t.addWords(t.Element, t.Length)
}

func (p *parser) layOutStruct(t *Type) {
	t.Sized = true
	if !t.Packed {
		t.Alignment = max(p.layout.alignments[layoutKey{kind: StructType}], 1)
	}
	for _, field := range t.Fields {
		if !t.Packed {
			t.Size = AlignUp(t.Size, field.Alignment)
			t.Alignment = max(t.Alignment, field.Alignment)
		}
		t.Offsets = append(t.Offsets, t.Size)
		t.Size += field.Size
		if t.Size > maxTypeBytes {
			p.failAt(t.line, "type %s is larger than the address space", t)
		}
		t.Sized = t.Sized && field.Sized
		t.addWords(field, 1)
	}
	t.Size = AlignUp(t.Size, t.Alignment)
}
