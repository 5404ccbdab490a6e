package flatten

import (
	"math/bits"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

const (
	wordBytes = 8
	// maxUnrolled is the most bytes that a transfer moves without a loop.
	maxUnrolled = 64
)

// transfer is one memcpy, memmove or memset being expanded.
type transfer struct {
	*cursor
	instr ssa.Instr
	// pattern is memset's byte repeated across a word.
	pattern ssa.ValueID
}

// ExpandTransfers turns memcpy, memmove and memset into loads and stores.
func ExpandTransfers(f *ssa.Func) {
	for _, block := range f.Blocks {
		instrs, exit := block.Instrs, block.Exit
		block.Instrs = nil
		c := &cursor{f: f, block: block}
		for _, instr := range instrs {
			switch instr.Kind {
			case ssa.MemCopy, ssa.MemMove, ssa.MemSet:
				c.pos = instr.Pos
				transfer{cursor: c, instr: instr}.expand()
			default:
				c.block.Instrs = append(c.block.Instrs, instr)
			}
		}
		c.block.Exit = exit
	}
}

func (t transfer) expand() {
	to, source, size := t.instr.Args[0], t.instr.Args[1], t.instr.Args[2]
	if t.instr.Kind == ssa.MemSet {
		const everyByte = 0x0101010101010101
		t.pattern = t.op(arith.Mul, t.convert(arith.ZExt, source, arith.I64), t.word(arith.I64, everyByte))
	}
	bytes, known := t.constant(size)
	switch {
	case known && bytes <= maxUnrolled:
		t.unrolled(0, bytes)
	case t.instr.Kind == ssa.MemSet:
		t.upwards(size)
	default:
		up, down, done := t.f.NewBlock(), t.f.NewBlock(), t.f.NewBlock()
		// A memcpy whose ranges overlap moves them too, as on the host core.
		end := t.op(arith.Index, source, size, t.word(arith.I64, 1))
		overtakes := t.op(arith.And, t.op(arith.UGt, to, source), t.op(arith.ULt, to, end))
		t.branch(overtakes, ssa.Edge{To: down}, ssa.Edge{To: up})
		t.moveTo(up)
		t.upwards(size)
		t.block.Exit = jump(done, t.pos)
		t.moveTo(down)
		t.downwards(size)
		t.block.Exit = jump(done, t.pos)
		t.moveTo(done)
	}
}

// unrolled reads all of [from, to) before it writes any, so the ranges may overlap.
func (t transfer) unrolled(from, to uint64) {
	var offsets, values []ssa.ValueID
	for from < to {
		width := min(wordBytes, uint64(1)<<(bits.Len64(to-from)-1))
		offset := t.word(arith.I64, from)
		offsets = append(offsets, offset)
		values = append(values, t.read(offset, arith.Int(int(8*width))))
		from += width
	}
	for i, offset := range offsets {
		t.write(offset, values[i])
	}
}

func (t transfer) upwards(size ssa.ValueID) {
	zero := t.word(arith.I64, 0)
	if bytes, known := t.constant(size); known {
		whole := bytes &^ (wordBytes - 1)
		t.loop(zero, t.word(arith.I64, whole), wordBytes)
		t.unrolled(whole, bytes)
		return
	}
	whole := t.wholeWords(size)
	t.loop(zero, whole, wordBytes)
	t.loop(whole, size, 1)
}

func (t transfer) downwards(size ssa.ValueID) {
	if t.instr.Kind == ssa.MemCopy {
		// No correct program comes here, so few slots matter more than speed.
		t.loop(size, t.word(arith.I64, 0), -1)
		return
	}
	whole := t.wholeWords(size)
	t.loop(size, whole, -1)
	t.loop(whole, t.word(arith.I64, 0), -wordBytes)
}

func (t transfer) wholeWords(size ssa.ValueID) ssa.ValueID {
	return t.op(arith.And, size, t.word(arith.I64, ^uint64(wordBytes-1)))
}

// loop moves the bytes between offsets start and end, |step| at a time.
func (t transfer) loop(start, end ssa.ValueID, step int) {
	body, after := t.f.NewBlock(), t.f.NewBlock()
	enter := ssa.Edge{To: body, Args: []ssa.ValueID{start}}
	first, firstKnown := t.constant(start)
	last, lastKnown := t.constant(end)
	if firstKnown && lastKnown && first != last {
		t.block.Exit = jump(body, t.pos, start)
	} else {
		t.branch(t.op(arith.Ne, start, end), enter, ssa.Edge{To: after})
	}

	t.moveTo(body)
	offset := t.f.NewValue(ssa.Value{Type: arith.I64})
	t.block.Params = []ssa.ValueID{offset}
	next := t.op(arith.Add, offset, t.word(arith.I64, uint64(step)))
	if step < 0 {
		offset, step = next, -step
	}
	t.write(offset, t.read(offset, arith.Int(8*step)))
	t.branch(t.op(arith.Ne, next, end), ssa.Edge{To: body, Args: []ssa.ValueID{next}}, ssa.Edge{To: after})
	t.moveTo(after)
}

func (t transfer) read(offset ssa.ValueID, chunk arith.Type) ssa.ValueID {
	if t.instr.Kind == ssa.MemSet {
		return t.convert(arith.Trunc, t.pattern, chunk)
	}
	address := t.op(arith.Index, t.instr.Args[1], offset, t.word(arith.I64, 1))
	return t.emit(ssa.Instr{Kind: ssa.Load, Contract: t.instr.Contract, Args: []ssa.ValueID{address}}, chunk)
}

func (t transfer) write(offset, value ssa.ValueID) {
	address := t.op(arith.Index, t.instr.Args[0], offset, t.word(arith.I64, 1))
	store := ssa.Instr{Kind: ssa.Store, Contract: t.instr.Contract, Args: []ssa.ValueID{address, value}, Pos: t.pos}
	t.block.Instrs = append(t.block.Instrs, store)
}
