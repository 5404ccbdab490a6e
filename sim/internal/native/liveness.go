package native

import (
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
	// place is one more than its index in liveness.live, or zero.
	place int
}

// liveness finds where variables are live. It walks the program backwards until nothing
// changes, and once more to write down the spans.
type liveness struct {
	program    *code.Program
	variables  []variable
	byRegister []*variable // nil for a register of another class
	atTarget   map[code.PC][]*variable
	// atTable holds what is live at any target of a table, as the walk first found it.
	atTable   map[code.Table][]*variable
	live      []*variable
	recording bool
}

func findVariables(p *code.Program, isTarget []bool) *liveness {
	l := &liveness{
		program: p, byRegister: make([]*variable, p.Registers()),
		atTarget: map[code.PC][]*variable{}, atTable: map[code.Table][]*variable{},
	}
	for r := range code.Register(p.Registers()) {
		if p.Class(r) == code.Variable {
			l.variables = append(l.variables, variable{register: r})
		}
	}
	if len(l.variables) == 0 {
		return l
	}
	for i := range l.variables {
		l.byRegister[l.variables[i].register] = &l.variables[i]
	}
	for l.walk(isTarget) {
	}
	l.recording = true
	l.walk(isTarget)
	return l
}

// variable returns nil for a register of another class.
func (l *liveness) variable(r code.Register) *variable { return l.byRegister[r] }

// walk compares only the sizes of sets, as they never shrink.
func (l *liveness) walk(isTarget []bool) (changed bool) {
	instrs := l.program.Instrs()
	clear(l.atTable)
	for pc := code.PC(len(instrs) - 1); pc >= 0; pc-- {
		l.step(pc, &instrs[pc])
		if isTarget[pc] && len(l.atTarget[pc]) != len(l.live) {
			l.atTarget[pc], changed = slices.Clone(l.live), true
		}
	}
	l.dropAll(0)
	return changed
}

func (l *liveness) liveAtTable(in *code.Instr) []*variable {
	union, known := l.atTable[in.TableID()]
	if known {
		return union
	}
	listed := map[*variable]bool{}
	for _, target := range l.program.Table(in) {
		for _, v := range l.atTarget[target] {
			if !listed[v] {
				listed[v], union = true, append(union, v)
			}
		}
	}
	l.atTable[in.TableID()] = union
	return union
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
	case in.HasTable():
		l.addAll(l.liveAtTable(in), reads)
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
	if v := l.variable(r); v != nil {
		l.add(v, at)
	}
}

// define gives even a word that nothing reads a place to be written to.
func (l *liveness) define(r code.Register, at position) {
	if v := l.variable(r); v != nil {
		l.add(v, at)
		l.drop(v, at)
	}
}

func (l *liveness) addAll(set []*variable, last position) {
	for _, v := range set {
		l.add(v, last)
	}
}

func (l *liveness) dropAll(first position) {
	for len(l.live) > 0 {
		l.drop(l.live[len(l.live)-1], first)
	}
}

func (l *liveness) add(v *variable, last position) {
	if v.place != 0 {
		return
	}
	l.live = append(l.live, v)
	v.place = len(l.live)
	// A span that begins at the next instruction goes on over this one.
	if l.recording && (len(v.spans) == 0 || v.spans[len(v.spans)-1].first > (last|1)+1) {
		v.spans = append(v.spans, span{last: last})
	}
}

func (l *liveness) drop(v *variable, first position) {
	moved := l.live[len(l.live)-1]
	l.live[v.place-1], moved.place = moved, v.place
	l.live, v.place = l.live[:len(l.live)-1], 0
	if l.recording {
		v.spans[len(v.spans)-1].first = first
	}
}
