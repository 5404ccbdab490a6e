package code

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/sim/internal/memtime"
)

// Program is a list of instructions and the registers that they use. It may grow between runs, by
// code that branches to older code only where no variable is live.
type Program struct {
	// Banks are what its claims ask for.
	Banks memtime.Banks
	// Spread is that of its drains.
	Spread Spread

	instrs  []Instr
	classes []Class  // by register
	words   []uint64 // by register, up to the last constant
	pool    map[uint64]Register
	// constants repeats words in a form that is quick to copy.
	constants []constant
	tables    [][]PC
	exits     []exit
	sites     []*caches.Site
	labels    []label
}

type constant struct {
	register Register
	word     uint64
}

type exit struct {
	uses, results []Register
}

// NewProgram returns a program that has only the register [Zero].
func NewProgram() *Program {
	p := &Program{pool: map[uint64]Register{}, exits: make([]exit, 1)}
	p.Constant(0)
	return p
}

// NewRegisters adds consecutive registers that are not constants, and returns the first.
func (p *Program) NewRegisters(class Class, count int) Register {
	first := Register(len(p.classes))
	p.classes = append(p.classes, slices.Repeat([]Class{class}, count)...)
	return first
}

// Variable adds a register of class [Variable].
func (p *Program) Variable() Register { return p.NewRegisters(Variable, 1) }

// Global adds a register of class [Global].
func (p *Program) Global() Register { return p.NewRegisters(Global, 1) }

// Cell adds a register of class [Cell].
func (p *Program) Cell() Register { return p.NewRegisters(Cell, 1) }

// Constant returns the register that holds word.
func (p *Program) Constant(word uint64) Register {
	r, found := p.pool[word]
	if !found {
		r = Register(len(p.classes))
		p.classes = append(p.classes, Constant)
		p.pool[word], p.words = r, append(append(p.words, make([]uint64, int(r)-len(p.words))...), word)
		p.constants = append(p.constants, constant{r, word})
	}
	return r
}

// Registers returns how many words a frame needs.
func (p *Program) Registers() int { return len(p.classes) }

// Class returns the class of r.
func (p *Program) Class(r Register) Class { return p.classes[r] }

// Word returns the word of a constant, or else zero.
func (p *Program) Word(r Register) uint64 {
	if int(r) >= len(p.words) {
		return 0
	}
	return p.words[r]
}

// NewFrame returns a frame that holds the constants, and otherwise zeros.
func (p *Program) NewFrame() []uint64 {
	frame := make([]uint64, p.Registers())
	p.SetConstants(frame)
	return frame
}

// Extend returns a frame with the registers that have been added since it was made.
func (p *Program) Extend(frame []uint64) []uint64 {
	for r := len(frame); r < len(p.classes); r++ {
		frame = append(frame, p.Word(Register(r)))
	}
	return frame
}

// SetConstants writes the constants into a frame.
func (p *Program) SetConstants(frame []uint64) {
	for _, c := range p.constants {
		frame[c.register] = c.word
	}
}

// Instrs returns the instructions, which the caller must not change.
func (p *Program) Instrs() []Instr { return p.instrs }

// Next returns the place of the next instruction to be appended.
func (p *Program) Next() PC { return PC(len(p.instrs)) }

// Table returns the targets of an instruction that has a table.
func (p *Program) Table(in *Instr) []PC { return p.tables[in.list] }

// Site returns the cache site of a [Time].
func (p *Program) Site(in *Instr) *caches.Site { return p.sites[in.list] }

// Exchanged returns what the caller reads and writes at an [Exit] or a [Return].
func (p *Program) Exchanged(in *Instr) (uses, results []Register) {
	e := &p.exits[in.list]
	return e.uses, e.results
}

// Append adds any instruction that has no table, and returns its place. An [Exit] has no lists then.
// It panics on a register that the program lacks, as the interpreter does not check them.
func (p *Program) Append(in Instr) PC {
	if int(max(in.Dst, in.A, in.B, in.C)) >= len(p.classes) || in.Writes() && p.classes[in.Dst] == Constant {
		panic(fmt.Sprintf("code: %+v has a register that it may not use", in))
	}
	in.pc = p.Next()
	in.decode()
	p.decodeCharge(&in)
	p.instrs = append(p.instrs, in)
	return p.Next() - 1
}

// Link gives an [Open] branch its target. The code there must read no variable before writing it.
func (p *Program) Link(branch, target PC) { p.instrs[branch].Target = target }

// Tail returns the instructions from one on as a program of their own, in which branches to earlier
// ones are [Open]. It is only to be read. It is nil if the program has tables.
func (p *Program) Tail(from PC) *Program {
	if len(p.tables) > 0 {
		return nil
	}
	tail := *p
	tail.instrs = slices.Clone(p.instrs[from:])
	for i := range tail.instrs {
		if in := &tail.instrs[i]; in.Branches() {
			in.Target = max(in.Target-from, Open)
		}
	}
	return &tail
}
