package core

import (
	"math/bits"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/code"
)

// maxInlineBytes is the size up to which register code copies and fills by itself.
const maxInlineBytes = 64

func isBulk(kind ssa.InstrKind) bool {
	return kind == ssa.MemCopy || kind == ssa.MemMove || kind == ssa.MemSet
}

// piece is one load or store of a copy.
type piece struct {
	of     arith.Type
	offset int32
}

// piecesOf covers size bytes with pieces that may overlap. The first two reach both ends, so once
// they are stored nothing can send the rest down the slow path.
func piecesOf(size uint64) []piece {
	width := min(uint64(1)<<(bits.Len64(size)-1), 8)
	of := arith.Int(8 * int(width))
	pieces := []piece{{of, int32(size - width)}}
	for offset := uint64(0); offset < size-width; offset += width {
		pieces = append(pieces, piece{of, int32(offset)})
	}
	return pieces
}

// inlineBulk emits a short MemCopy, MemMove or MemSet as loads and stores, and reports whether it
// has. If one of them ends the run, the thread makes the whole instruction at the Exit that follows.
func (l *layout) inlineBulk(in *instruction) bool {
	kind := in.site.instr.Kind
	if !isBulk(kind) || !l.machine.mode.Compiles() { // the interpreter is quicker with the Exit
		return false
	}
	args := l.list(in.args)
	to, source, size := args[0], args[1], l.Word(args[2])
	if l.Class(args[2]) != code.Constant || size == 0 || size > maxInlineBytes || kind == ssa.MemSet && l.Class(source) != code.Constant {
		return false
	}
	pieces := piecesOf(size)
	words := make([]code.Register, len(pieces))
	for i, p := range pieces {
		if kind == ssa.MemSet {
			words[i] = l.Constant(l.Word(source) * 0x0101_0101_0101_0101 & p.of.Mask())
			continue
		}
		if i == len(l.temporaries) {
			l.temporaries = append(l.temporaries, l.Variable())
		}
		words[i] = l.temporaries[i]
		l.Load(words[i], p.of, code.Address{Base: source, Offset: p.offset})
	}
	for i, p := range pieces {
		l.Store(p.of, code.Address{Base: to, Offset: p.offset}, words[i])
	}
	// This branch is always taken. Unlike a jump, it keeps the Exit's arguments live in the code above.
	done, cost := l.NewLabel(), charge{cycles: l.machine.costs.bulk(kind, size)}
	l.appendPaying(cost, done, code.Instr{Kind: code.Branch, Operation: code.Word(arith.Eq), A: to, B: to})
	l.markStop(l.Exit(args, nil), in.site)
	l.Place(done)
	return true
}

// bulk copies or fills memory; source is an address or the byte to fill with.
func (t *Thread) bulk(kind ssa.InstrKind, to, source, size uint64) error {
	t.catchUp(t.unpaid())
	if err := t.moveBytes(kind, to, source, size); err != nil {
		return err
	}
	t.Spend(t.machine.costs.bulk(kind, size))
	t.finishMoves()
	t.checkIfLarge(size)
	return nil
}

func (t *Thread) moveBytes(kind ssa.InstrKind, to, source, size uint64) error {
	if kind != ssa.MemSet {
		if err := t.Touch(source, size, false, ""); err != nil {
			return err
		}
	}
	if err := t.Touch(to, size, true, ""); err != nil {
		return err
	}
	if kind == ssa.MemSet {
		return t.Space().Fill(to, byte(source), size)
	}
	return t.Space().Move(to, source, size)
}
