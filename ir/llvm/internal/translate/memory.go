package translate

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// storedWord is one access of those that move a value.
type storedWord struct {
	offset   uint64
	wordType arith.Type
}

// memoryLayout returns how memory holds a value. Its words are the value's own,
// except that a vector of sub-byte lanes is held as one integer.
func memoryLayout(of *syntax.Type) []storedWord {
	return appendLayout(make([]storedWord, 0, len(of.Words)), of, 0)
}

func appendLayout(layout []storedWord, of *syntax.Type, offset uint64) []storedWord {
	types := of.Words
	if of.BitPacked() {
		types = syntax.IntegerWords(of.Bits)
	} else if of.Members() > 0 && len(types) > 0 {
		for i := range of.Members() {
			layout = appendLayout(layout, of.Member(i), offset+of.Offset(i))
		}
		return layout
	}
	for i, wordType := range types {
		layout = append(layout, storedWord{offset + 8*uint64(i), wordType})
	}
	return layout
}

// toMemoryForm returns the words that [memoryLayout] describes.
func (t *translator) toMemoryForm(of *syntax.Type, value words.Value) words.Value {
	layout := memoryLayout(of)
	types := make([]arith.Type, len(layout))
	for i, word := range layout {
		types[i] = word.wordType
	}
	return t.Repack(value, types)
}

func (t *translator) loadWord(address ssa.ValueID, of arith.Type, contract ir.Contract) ssa.ValueID {
	return t.Emit(ssa.Instr{Kind: ssa.Load, Args: t.List(address), Contract: contract}, of)[0]
}

func (t *translator) storeWord(address, word ssa.ValueID, contract ir.Contract) {
	t.Emit(ssa.Instr{Kind: ssa.Store, Args: t.List(address, word), Contract: contract})
}

// isOneWord reports whether a value is a scalar that one access moves as it is.
func isOneWord(of *syntax.Type) bool { return len(of.Words) == 1 && of.Members() == 0 }

func (t *translator) load(address ssa.ValueID, of *syntax.Type, contract ir.Contract) words.Value {
	types := t.wordsOf(of)
	if isOneWord(of) {
		return t.Emit(ssa.Instr{Kind: ssa.Load, Args: t.List(address), Contract: contract}, types...)
	}
	stored := t.Words(len(types))[:0]
	for _, word := range memoryLayout(of) {
		load := ssa.Instr{Kind: ssa.Load, Args: t.List(t.Offset(address, word.offset)), Contract: contract, Beat: beatOf(of, word.offset)}
		stored = append(stored, t.Emit(load, word.wordType)[0])
	}
	return t.Repack(stored, types)
}

// store writes a value some bytes past an address.
func (t *translator) store(address ssa.ValueID, offset uint64, of *syntax.Type, value words.Value, contract ir.Contract) {
	if isOneWord(of) {
		t.storeWord(t.Offset(address, offset), value[0], contract)
		return
	}
	stored := t.toMemoryForm(of, value)
	for i, word := range memoryLayout(of) {
		args := t.List(t.Offset(address, offset+word.offset), stored[i])
		t.Emit(ssa.Instr{Kind: ssa.Store, Args: args, Contract: contract, Beat: beatOf(of, word.offset)})
	}
}

func (t *translator) access(instr *syntax.Instr) words.Value {
	contract := instr.Detail.Contract
	if synchronizes(instr) {
		return t.atomicAccess(instr)
	}
	if instr.Detail.MMIO {
		return t.deviceAccess(instr)
	}
	if contract != (ir.Plain{}) && mustStayWhole(payloadOf(instr)) {
		return t.wholeAccess(instr, t.wholeShape(payloadOf(instr)))
	}
	if instr.Opcode == syntax.Load {
		return t.load(t.word(&instr.Operands[0]), instr.Type, contract)
	}
	value := &instr.Operands[0]
	t.store(t.word(&instr.Operands[1]), 0, value.Type, t.value(value), contract)
	return nil
}

func (t *translator) deviceAccess(instr *syntax.Instr) words.Value {
	access, values := ssa.Instr{Contract: instr.Detail.Contract, MMIO: true}, t.values(instr.Operands)
	if instr.Opcode == syntax.Load {
		access.Kind, access.Args = ssa.Load, t.List(values[0][0])
		return t.Repack(t.Emit(access, t.deviceWord(instr.Type)...), instr.Type.Words)
	}
	access.Kind, access.Args = ssa.Store, t.List(values[1][0], t.Repack(values[0], t.deviceWord(instr.Operands[0].Type))[0])
	return t.Emit(access)
}

// deviceWord returns the type of the single word that a device sees.
func (t *translator) deviceWord(payload *syntax.Type) []arith.Type {
	if payload.Bits == 0 || payload.Bits > 64 {
		t.unsupported("access one register of at most 64 bits at a time", "a device would see an access of type %s in pieces", payload)
	}
	if payload.Kind == syntax.VectorType {
		return []arith.Type{arith.Int(payload.Bits)}
	}
	return payload.Words
}

func (t *translator) atomicAccess(instr *syntax.Instr) words.Value {
	access := ssa.Instr{Kind: ssa.Fence, Contract: instr.Detail.Contract, MMIO: instr.Detail.MMIO}
	if instr.Opcode == syntax.Fence {
		return t.Emit(access)
	}
	payload := payloadOf(instr)
	if payload.Bits == pairBits {
		return t.pairAccess(instr)
	}
	values, word := t.values(instr.Operands), t.atomicWords(payload)
	switch instr.Opcode {
	case syntax.Load:
		access.Kind, access.Args = ssa.Load, t.List(values[0][0])
		return t.Repack(t.Emit(access, word...), payload.Words)
	case syntax.Store:
		access.Kind, access.Args = ssa.Store, t.List(values[1][0], t.Repack(values[0], word)[0])
		return t.Emit(access)
	case syntax.CmpXchg:
		access.Kind, access.Args = ssa.CmpXchg, t.List(values[0][0], t.Repack(values[1], word)[0], t.Repack(values[2], word)[0])
		results := t.Emit(access, word[0], arith.I1)
		return append(t.Repack(results[:1], payload.Words), results[1])
	}
	access.Kind, access.Args = ssa.AtomicRMW, t.List(values[0][0], t.Repack(values[1], word)[0])
	if update := access.Contract.(ir.RMW); update.Kind != ir.RMWXchg {
		t.requireComputable(payload)
		if payload.Kind == syntax.VectorType {
			return t.updateVector(values[0][0], payload, values[1], update)
		}
	}
	return t.Repack(t.Emit(access, word...), payload.Words)
}

// floatUpdates holds the arithmetic that LLVM allows on vectors.
var floatUpdates = map[ir.RMWKind]arith.Op{
	ir.RMWFAdd: arith.FAdd, ir.RMWFSub: arith.FSub, ir.RMWFMax: arith.MaxNum, ir.RMWFMin: arith.MinNum,
	ir.RMWFMaximum: arith.Maximum, ir.RMWFMinimum: arith.Minimum,
}

// updateVector computes each lane on its own, which no update of one word does, and so
// repeats a compare-exchange of the whole vector until it succeeds.
func (t *translator) updateVector(address ssa.ValueID, of *syntax.Type, operand words.Value, update ir.RMW) words.Value {
	op, onFloats := floatUpdates[update.Kind]
	switch {
	case !onFloats || !of.Words[0].IsFloat():
		t.unsupported("use a cmpxchg loop", "atomicrmw %s on %s is not supported", update.Kind, of)
	case update.Access.Volatile:
		t.unsupported("use a cmpxchg loop", "a volatile atomicrmw %s on a vector would need several accesses", update.Kind)
	}
	access, word := update.Access, t.atomicWords(of)
	exchange := ir.CompareExchange{
		Success: access.Ordering, Failure: ir.Monotonic,
		Scope: access.Scope, Alignment: access.Alignment, Granularity: access.Granularity,
	}
	access.Ordering = ir.Monotonic
	old := t.Loop(t.emitAtomic(ir.Load, access, word, address), func(guess words.Value) (words.Value, ssa.ValueID) {
		var updated words.Value
		for lane, value := range t.Repack(guess, of.Words) {
			updated = append(updated, t.Op(op, value, operand[lane]))
		}
		results := t.emitAtomic(ir.CmpXchg, exchange, word, address, guess, t.Repack(updated, word))
		return results[:len(word)], t.OpConst(arith.Xor, results[len(word)], 1)
	})
	return t.Repack(old, of.Words)
}

// emitAtomic makes a load or a compare-exchange of one word or of two.
func (t *translator) emitAtomic(kind ir.Kind, contract ir.Contract, types []arith.Type, address ssa.ValueID, operands ...words.Value) words.Value {
	switch {
	case len(types) > 1:
		return t.emitVector(ssa.Shape{Kind: kind, Vector: ir.AtomicPair()}, contract, address, nil, operands...)
	case kind == ir.Load:
		return t.List(t.loadWord(address, types[0], contract))
	default:
		return t.Emit(ssa.Instr{Kind: ssa.CmpXchg, Args: t.List(address, operands[0][0], operands[1][0]), Contract: contract}, types[0], arith.I1)
	}
}

// atomicWords returns the types of the words that an atomic access moves.
func (t *translator) atomicWords(payload *syntax.Type) []arith.Type {
	switch bits := payload.Bits; {
	case bits == pairBits:
		return laneTypes(ir.AtomicPair())
	case bits > 64:
		t.unsupported("use a value of 64 or 128 bits, or a lock", "an atomic access of %d bits is not supported", bits)
	case bits < 8 || bits&(bits-1) != 0:
		t.fail("an atomic access cannot have type %s", payload)
	case payload.Kind == syntax.VectorType:
		return []arith.Type{arith.Int(bits)}
	}
	return payload.Words
}

func (t *translator) alloca(instr *syntax.Instr) words.Value {
	count := t.toI64(t.value(&instr.Operands[0]), words.Unsigned)
	size := t.OpConst(arith.Mul, count, sizeOf(instr.Subject, t.Pos))
	return t.List(t.allocate(size, max(instr.Detail.Alignment, instr.Subject.Alignment), t.entity.Locals[instr.Result].SourceName()))
}

func (t *translator) allocate(size ssa.ValueID, alignment uint64, name string) ssa.ValueID {
	return t.Emit(ssa.Instr{Kind: ssa.Alloca, Args: t.List(size), Align: alignment, Name: name}, arith.Ptr)[0]
}

// moveMemory emits a MemCopy, MemMove or MemSet.
func (t *translator) moveMemory(kind ssa.InstrKind, volatile bool, to, source, size ssa.ValueID) {
	t.Emit(ssa.Instr{Kind: kind, Args: t.List(to, source, size), Contract: ir.Plain{Volatile: volatile}})
}
