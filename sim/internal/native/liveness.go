package native

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/sim/internal/code"
)

// position is half an instruction. Instruction i reads at 2i, and writes at 2i + 1.
type position int32

func readsAt(pc code.PC) position { return 2 * position(pc) }

// span is the positions from first to last.
type span struct {
	first, last position
}

// variable is a register of class [code.Variable].
type variable struct {
	register code.Register
	spans    []span // in which it is live, last first
	weight   int64  // of its uses
	// floatVotes is the weight of its uses as a float, less that of its uses as an integer.
	floatVotes int64
	// partners are the variables with which it would save a move by sharing a machine register.
	partners []*variable
}

// variableSet has a bit for each variable.
type variableSet []uint64

// liveness finds where variables are live. It walks the program backwards until nothing
// changes, and once more to write down the spans.
type liveness struct {
	program   *code.Program
	variables []variable
	numbers   []int32 // by register; -1 if it is not a variable
	atTarget  map[code.PC]variableSet
	live      variableSet
	recording bool
}

func findVariables(p *code.Program, isTarget []bool) *liveness {
	l := &liveness{program: p, numbers: slices.Repeat([]int32{-1}, p.Registers()), atTarget: map[code.PC]variableSet{}}
	for r := range code.Register(p.Registers()) {
		if p.Class(r) == code.Variable {
			l.numbers[r] = int32(len(l.variables))
			l.variables = append(l.variables, variable{register: r})
		}
	}
	if len(l.variables) == 0 {
		return l
	}
	l.live = make(variableSet, (len(l.variables)+63)/64)
	for l.walk(isTarget) {
	}
	l.recording = true
	l.walk(isTarget)
	return l
}

// variable returns nil for a register of another class.
func (l *liveness) variable(r code.Register) *variable {
	if l.numbers[r] < 0 {
		return nil
	}
	return &l.variables[l.numbers[r]]
}

func (l *liveness) walk(isTarget []bool) (changed bool) {
	instrs := l.program.Instrs()
	for pc := code.PC(len(instrs) - 1); pc >= 0; pc-- {
		l.step(pc, &instrs[pc])
		if isTarget[pc] && !slices.Equal(l.atTarget[pc], l.live) {
			l.atTarget[pc], changed = append(l.atTarget[pc][:0], l.live...), true
		}
	}
	l.dropAll(0)
	return changed
}

// step turns what is live after an instruction into what is live before it.
func (l *liveness) step(pc code.PC, in *code.Instr) {
	reads := readsAt(pc)
	if !in.Continues() {
		l.dropAll(reads + 2)
	}
	if in.Writes() {
		l.define(in.Dst, reads+1)
	}
	switch {
	case in.Branches():
		l.addAll(l.atTarget[in.Target], reads)
	case in.Kind == code.Switch:
		for _, target := range l.program.Table(in) {
			l.addAll(l.atTarget[target], reads)
		}
	case in.Kind == code.Exit || in.Kind == code.Return:
		uses, results := l.program.Exchanged(in)
		for _, r := range results {
			l.define(r, reads+1)
		}
		for _, r := range uses {
			l.use(r, reads)
		}
	}
	l.use(in.A, reads)
	l.use(in.B, reads)
	l.use(in.C, reads)
}

func (l *liveness) use(r code.Register, at position) {
	if n := l.numbers[r]; n >= 0 {
		l.add(int(n/64), 1<<(n%64), at)
	}
}

// define gives even a word that nothing reads a place to be written to.
func (l *liveness) define(r code.Register, at position) {
	if n := l.numbers[r]; n >= 0 {
		l.add(int(n/64), 1<<(n%64), at)
		l.drop(int(n/64), 1<<(n%64), at)
	}
}

func (l *liveness) addAll(set variableSet, last position) {
	for group, members := range set {
		l.add(group, members, last)
	}
}

func (l *liveness) dropAll(first position) {
	for group, members := range l.live {
		l.drop(group, members, first)
	}
}

func (l *liveness) add(group int, members uint64, last position) {
	for fresh := members &^ l.live[group]; l.recording && fresh != 0; fresh &= fresh - 1 {
		v := &l.variables[64*group+bits.TrailingZeros64(fresh)]
		// A span that begins at the next instruction goes on over this one.
		if len(v.spans) == 0 || v.spans[len(v.spans)-1].first > (last|1)+1 {
			v.spans = append(v.spans, span{last: last})
		}
	}
	l.live[group] |= members
}

func (l *liveness) drop(group int, members uint64, first position) {
	l.live[group] &^= members
	for ; l.recording && members != 0; members &= members - 1 {
		v := &l.variables[64*group+bits.TrailingZeros64(members)]
		v.spans[len(v.spans)-1].first = first
	}
}
