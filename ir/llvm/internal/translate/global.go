package translate

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/ssa"
)

const (
	maxGlobalBytes = 1<<32 - 1
	maxTerms       = 8
)

// linear is a word that is known once the program is loaded: a constant plus and
// minus some addresses.
type linear struct {
	wordType arith.Type
	bits     uint64
	terms    []ssa.Relocation
}

// evaluator computes constants outside any function. It translates them into a
// scratch function, and reads what folding leaves there as sums of addresses.
type evaluator struct {
	*translator
	results map[ssa.ValueID]linear
}

func (l *linker) newEvaluator(e *entity) *evaluator {
	return &evaluator{l.newTranslator(e, &ssa.Func{Pos: e.position()}), map[ssa.ValueID]linear{}}
}

// evaluate returns the words of a constant as memory holds them.
func (e *evaluator) evaluate(constant *syntax.Operand) []linear {
	value := e.toMemoryForm(constant.Type, e.value(constant))
	if len(e.Func.Blocks) > 1 {
		e.failNotLinear()
	}
	block := e.Func.Blocks[0]
	for i := range block.Instrs {
		e.results[block.Instrs[i].Results[0]] = e.combine(&block.Instrs[i])
	}
	words := make([]linear, len(value))
	for i, id := range value {
		words[i] = e.linearOf(id)
		words[i].wordType = e.TypeOf(id)
	}
	block.Instrs = block.Instrs[:0]
	clear(e.results)
	return words
}

func (e *evaluator) failNotLinear() {
	e.unsupported("compute it when the program starts", "the initializer of @%s is not a sum of addresses and constants", e.entity.Name)
}

func (e *evaluator) linearOf(id ssa.ValueID) linear {
	switch value := e.Func.Values[id]; value.Kind {
	case ssa.Local:
		return e.results[id]
	case ssa.Constant:
		return linear{bits: value.Bits}
	default:
		return linear{terms: []ssa.Relocation{{Target: value}}}
	}
}

func (e *evaluator) combine(instr *ssa.Instr) linear {
	x := e.linearOf(instr.Args[0])
	op := instr.Operation.Op
	if op == arith.Bitcast || op == arith.Trunc {
		return x
	}
	unscaled := op == arith.Index && e.linearOf(instr.Args[2]).bits == 1
	if op != arith.Add && op != arith.Sub && !unscaled {
		e.failNotLinear()
	}
	y := e.linearOf(instr.Args[1])
	sum := linear{bits: x.bits + y.bits, terms: slices.Clone(x.terms)}
	if op == arith.Sub {
		sum.bits = x.bits - y.bits
	}
	for _, term := range y.terms {
		term.Subtract = term.Subtract != (op == arith.Sub)
		opposite := ssa.Relocation{Target: term.Target, Subtract: !term.Subtract}
		if i := slices.Index(sum.terms, opposite); i >= 0 {
			sum.terms = slices.Delete(sum.terms, i, i+1)
		} else {
			sum.terms = append(sum.terms, term)
		}
	}
	if len(sum.terms) > maxTerms {
		e.failNotLinear()
	}
	return sum
}

// initializer writes the first contents of a global.
type initializer struct {
	*evaluator
	global *ssa.Global
}

func (l *linker) initialize(e *entity) {
	if sizeOf(e.Type, e.position()) > maxGlobalBytes {
		fail(e.position(), "@%s takes %d bytes, but a variable must be smaller than 4 GiB", e.Name, e.Type.Size)
	}
	w := initializer{l.newEvaluator(e), l.program.Globals[e.address.Bits]}
	if e.relative != nil {
		w.writePointerTable(e.relative)
	} else {
		w.write(0, &e.Value)
	}
}

func (w initializer) write(offset uint64, constant *syntax.Operand) {
	t := constant.Type
	switch {
	case constant.Kind == syntax.Zero:
	case constant.Kind == syntax.Word:
		w.writeWord(offset, linear{wordType: t.Words[0], bits: constant.Bits})
	case constant.Kind == syntax.Bytes:
		copy(w.room(offset, len(constant.Detail.Bytes)), constant.Detail.Bytes)
	case constant.Kind == syntax.Elements && !t.BitPacked():
		for i := range constant.Detail.Elements {
			w.write(offset+t.Offset(uint64(i)), &constant.Detail.Elements[i])
		}
	default:
		value := w.evaluate(constant)
		for i, place := range memoryLayout(t) {
			w.writeWord(offset+place.offset, value[i])
		}
	}
}

func (w initializer) writeWord(offset uint64, word linear) {
	size := word.wordType.Bytes()
	if word.bits == 0 && len(word.terms) == 0 {
		return
	}
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], word.bits&word.wordType.Mask())
	copy(w.room(offset, size), bytes[:])
	for _, term := range word.terms {
		if word.wordType.Bits()%8 != 0 {
			w.failNotLinear()
		}
		if term.Subtract && size < pointerBytes {
			w.unsupported("store pointers in it", "@%s holds a distance between objects, which needs 64 bits here", w.entity.Name)
		}
		term.Offset, term.Size = offset, uint8(size)
		w.global.Relocations = append(w.global.Relocations, term)
	}
}

// room returns part of the global's data, which it grows as needed.
func (w initializer) room(offset uint64, size int) []byte {
	end := int(offset) + size
	if missing := end - len(w.global.Data); missing > 0 {
		w.global.Data = append(w.global.Data, make([]byte, missing)...)
	}
	return w.global.Data[offset:end]
}
