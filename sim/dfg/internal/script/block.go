package script

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// block is straight code that is being written. Each of its variables is set once, and it
// changes no cell before its end, so a register names one word throughout.
type block struct {
	program *code.Program
	steps   []step
	// truths holds the predicates that the guard before it has settled.
	truths map[code.Register]bool
	// bounds lists, for a variable that holds a cycle, moments that are known not to be later.
	bounds map[code.Register][]moment
	// stores are what its end puts into cells.
	stores []store
}

type step struct {
	code.Instr
	by *actor // may be nil
}

// store puts a word, which need not be a cycle, into a cell.
type store struct {
	cell code.Register
	word moment
}

func (b *block) reset() {
	*b = block{
		program: b.program, steps: b.steps[:0], stores: b.stores[:0],
		truths: map[code.Register]bool{}, bounds: map[code.Register][]moment{},
	}
}

// add returns a new variable with the result of an instruction, if it has one.
func (b *block) add(in code.Instr, by *actor) code.Register {
	if in.Writes() {
		in.Dst = b.program.Variable()
	}
	b.steps = append(b.steps, step{in, by})
	return in.Dst
}

func (b *block) compute(operation arith.Operation, x, y code.Register) code.Register {
	return b.add(code.Instr{Kind: code.Compute, Operation: operation, A: x, B: y}, nil)
}

// truthOf reports whether a predicate is known.
func (b *block) truthOf(predicate code.Register) (truth, known bool) {
	if b.program.Class(predicate) == code.Constant {
		return b.program.Word(predicate) != 0, true
	}
	truth, known = b.truths[predicate]
	return truth, known
}

// follows reports whether later is known to be no earlier than m.
func (b *block) follows(later, m moment) bool {
	if (m.base == later.base || m.base == code.Zero) && m.after <= later.after {
		return true
	}
	return slices.ContainsFunc(b.bounds[later.base], func(bound moment) bool {
		return bound.base == m.base && m.after <= bound.after+later.after
	})
}

// latest returns the last of some moments. Most need no code, as one is known to follow the others.
func (b *block) latest(moments ...moment) moment {
	var rivals []moment
	for _, m := range moments {
		if !slices.ContainsFunc(rivals, func(rival moment) bool { return b.follows(rival, m) }) {
			rivals = append(slices.DeleteFunc(rivals, func(rival moment) bool { return b.follows(m, rival) }), m)
		}
	}
	for len(rivals) > 1 {
		count := min(len(rivals), 3)
		rivals = append(rivals[count:], b.compare(rivals[:count]))
	}
	if len(rivals) == 0 {
		return moment{}
	}
	return rivals[0]
}

// maxBounds keeps the work for each comparison constant.
const maxBounds = 32

// compare writes the code for the last of up to three moments. Its variable holds the cycle
// after that, which is the one that a firing needs.
func (b *block) compare(moments []moment) moment {
	least := slices.MinFunc(moments, func(x, y moment) int { return cmp.Compare(x.after, y.after) }).after
	var operands [3]code.Register
	var bounds []moment
	for i, m := range moments {
		operands[i] = b.wordOf(moment{m.base, m.after - least})
		bounds = append(bounds, m.next())
	}
	for _, m := range moments {
		for _, bound := range b.bounds[m.base] {
			bounds = addBound(bounds, moment{bound.base, bound.after + m.after + 1})
		}
	}
	next := b.add(code.Instr{Kind: code.Later, A: operands[0], B: operands[1], C: operands[2], Offset: least + 1}, nil)
	b.bounds[next] = bounds
	return moment{next, -1}
}

func addBound(bounds []moment, bound moment) []moment {
	for i := range bounds {
		if bounds[i].base == bound.base {
			bounds[i].after = max(bounds[i].after, bound.after)
			return bounds
		}
	}
	if len(bounds) == maxBounds {
		return bounds
	}
	return append(bounds, bound)
}

func (b *block) wordOf(m moment) code.Register {
	if m.after == 0 {
		return m.base
	}
	return b.add(plus(code.Zero, m), nil)
}

func plus(dst code.Register, m moment) code.Instr {
	if m.after == 0 {
		return code.Instr{Kind: code.Compute, Operation: code.Word(arith.Copy), Dst: dst, A: m.base}
	}
	return code.Instr{Kind: code.Later, Dst: dst, A: m.base, Offset: m.after}
}

func (b *block) store(cell code.Register, word moment) {
	if word != (moment{base: cell}) {
		b.stores = append(b.stores, store{cell, word})
	}
}

// finish returns the steps with the stores, which take effect all at once.
func (b *block) finish() []step {
	b.computeInPlace()
	overwritten := map[code.Register]bool{}
	for _, s := range b.stores {
		overwritten[s.cell] = true
	}
	for i, s := range b.stores {
		if overwritten[s.word.base] && s.word.base != s.cell {
			b.stores[i].word.base = b.add(plus(code.Zero, moment{base: s.word.base}), nil)
		}
	}
	for _, s := range b.stores {
		b.steps = append(b.steps, step{Instr: plus(s.cell, s.word)})
	}
	return b.steps
}

// computeInPlace gives a result straight to its cell, where nothing reads the old word afterwards.
func (b *block) computeInPlace() {
	definedAt, lastRead := map[code.Register]int{}, map[code.Register]int{}
	for i, s := range b.steps {
		definedAt[s.Dst], lastRead[s.A], lastRead[s.B], lastRead[s.C] = i, i, i, i
	}
	for _, s := range b.stores {
		lastRead[s.word.base] = len(b.steps)
	}
	cells := map[code.Register]code.Register{}
	b.stores = slices.DeleteFunc(b.stores, func(s store) bool {
		from := s.word.base
		fits := s.word.after == 0 && b.program.Class(from) == code.Variable && cells[from] == code.Zero && lastRead[s.cell] <= definedAt[from]
		if fits {
			cells[from] = s.cell
		}
		return fits
	})
	rename := func(registers ...*code.Register) {
		for _, r := range registers {
			*r = cmp.Or(cells[*r], *r)
		}
	}
	for i := range b.steps {
		rename(&b.steps[i].Dst, &b.steps[i].A, &b.steps[i].B, &b.steps[i].C)
	}
	for i := range b.stores {
		rename(&b.stores[i].word.base)
	}
}
