package code

import (
	"slices"

	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/ir/arith"
)

// Label names a place that may not have been reached yet. Until it is placed, branches to it are [Open].
type Label int32

type label struct {
	at       PC
	branches []PC
	entries  []*PC // of tables
}

// NewLabel returns a label that has no place yet.
func (p *Program) NewLabel() Label {
	p.labels = append(p.labels, label{at: Open})
	return Label(len(p.labels) - 1)
}

// Place puts a label at the next instruction.
func (p *Program) Place(l Label) {
	for _, branch := range p.labels[l].branches {
		p.Link(branch, p.Next())
	}
	for _, entry := range p.labels[l].entries {
		*entry = p.Next()
	}
	p.labels[l] = label{at: p.Next()}
}

// At returns the place of a label.
func (p *Program) At(l Label) PC { return p.labels[l].at }

// AppendTo adds an instruction that branches to a label.
func (p *Program) AppendTo(l Label, in Instr) PC {
	in.Target = p.At(l)
	if in.Target == Open {
		p.labels[l].branches = append(p.labels[l].branches, p.Next())
	}
	return p.Append(in)
}

// Word returns op on whole words.
func Word(op arith.Op) arith.Operation { return arith.Operation{Op: op, Type: arith.I64} }

// Compute adds a [Compute] of up to three operands.
func (p *Program) Compute(dst Register, operation arith.Operation, operands ...Register) PC {
	var all [3]Register
	copy(all[:], operands)
	return p.Append(Instr{Kind: Compute, Operation: operation, Dst: dst, A: all[0], B: all[1], C: all[2]})
}

// Move copies a whole word.
func (p *Program) Move(dst, from Register) PC { return p.Compute(dst, Word(arith.Copy), from) }

// Increase adds a number to a whole word.
func (p *Program) Increase(r Register, by int64) PC {
	return p.Compute(r, Word(arith.Add), r, p.Constant(uint64(by)))
}

// Address is the simulated address Base + Index×Scale + Offset.
type Address struct {
	Base, Index   Register
	Scale, Offset int32
}

// Access returns a [Load], a [Store] or a [Claim] without its Dst and its C.
func (a Address) Access(kind Kind, t arith.Type) Instr {
	return Instr{Kind: kind, Operation: arith.Operation{Type: t}, A: a.Base, B: a.Index, Scale: a.Scale, Offset: a.Offset}
}

// Address returns the address of a [Load], a [Store] or a [Claim] that has ended a run.
func (in *Instr) Address(frame []uint64) uint64 {
	return in.address(frame[in.A], frame[in.B])
}

// Load adds a [Load].
func (p *Program) Load(dst Register, t arith.Type, from Address) PC {
	in := from.Access(Load, t)
	in.Dst = dst
	return p.Append(in)
}

// Store adds a [Store].
func (p *Program) Store(t arith.Type, to Address, value Register) PC {
	in := to.Access(Store, t)
	in.C = value
	return p.Append(in)
}

// Time returns a [Time] that has not been appended.
func (p *Program) Time(dst Register, site *caches.Site, address Address, cycle Register) Instr {
	in := address.Access(Time, arith.I64)
	in.Dst, in.C = dst, cycle
	if in.list = int32(slices.Index(p.sites, site)); in.list < 0 {
		in.list, p.sites = int32(len(p.sites)), append(p.sites, site)
	}
	return in
}

// Element is a number of some Type that lies Index×Scale + Offset bytes after the start of
// the cell Array. Scale is 1, 2, 4 or 8, or 0 without an index. Compiled code does not check
// that an element lies in the frame.
type Element struct {
	Type          arith.Type
	Array, Index  Register
	Scale, Offset int32
}

// WordAt returns the cell that lies index cells after array.
func WordAt(array, index Register) Element {
	return Element{Type: arith.I64, Array: array, Index: index, Scale: 8}
}

func (e Element) instr(kind Kind, op arith.Op) Instr {
	operation := arith.Operation{Op: op, Type: e.Type}
	return Instr{Kind: kind, Operation: operation, B: e.Index, Scale: e.Scale, Offset: 8*int32(e.Array) + e.Offset}
}

// Get adds a [Get].
func (p *Program) Get(dst Register, from Element) PC {
	in := from.instr(Get, arith.Copy)
	in.Dst = dst
	return p.Append(in)
}

// Put adds a [Put].
func (p *Program) Put(to Element, value Register) PC {
	in := to.instr(Put, arith.Copy)
	in.C = value
	return p.Append(in)
}

// Update adds an [Update].
func (p *Program) Update(op arith.Op, to Element, operand Register) PC {
	in := to.instr(Update, op)
	in.C = operand
	return p.Append(in)
}

// Block is a block, or the bytes for its lanes, that lies Index bytes after the start of the cell Array.
type Block struct {
	Array, Index Register
}

// Lanes adds a [Drain] or a [Probe].
func (p *Program) Lanes(kind Kind, dst Register, block, arrivals Block) PC {
	return p.Append(Instr{
		Kind: kind, Dst: dst,
		A: block.Index, Offset: 8 * int32(block.Array),
		B: arrivals.Index, Scale: 8 * int32(arrivals.Array),
	})
}

// Jump adds a [Jump].
func (p *Program) Jump(to Label) PC { return p.AppendTo(to, Instr{Kind: Jump}) }

// BranchIf adds a [Branch] that is taken if the operation holds.
func (p *Program) BranchIf(operation arith.Operation, a, b Register, to Label) PC {
	return p.AppendTo(to, Instr{Kind: Branch, Operation: operation, A: a, B: b})
}

// BranchUnless adds a [Branch] that is taken if the operation does not hold.
func (p *Program) BranchUnless(operation arith.Operation, a, b Register, to Label) PC {
	return p.AppendTo(to, Instr{Kind: Branch, Operation: operation, A: a, B: b, Negated: true})
}

// Table names a list of targets, which several switches may share.
type Table int32

// NewTable returns a table of labels, all of which must be placed before a run.
func (p *Program) NewTable(labels []Label) Table {
	targets := make([]PC, len(labels))
	for i, l := range labels {
		if targets[i] = p.At(l); targets[i] == Open {
			p.labels[l].entries = append(p.labels[l].entries, &targets[i])
		}
	}
	p.tables = append(p.tables, targets)
	return Table(len(p.tables) - 1)
}

// TableID returns the table of an instruction that has one.
func (in *Instr) TableID() Table { return Table(in.list) }

// Switch adds a [Switch].
func (p *Program) Switch(index Register, table Table) PC {
	return p.Append(Instr{Kind: Switch, A: index, list: int32(table)})
}

// Aim adds an [Aim].
func (p *Program) Aim(dst Register, at Label) PC { return p.AppendTo(at, Instr{Kind: Aim, Dst: dst}) }

// Dispatch adds a [Dispatch].
func (p *Program) Dispatch(aim Register, table Table) PC {
	return p.Append(Instr{Kind: Dispatch, A: aim, list: int32(table)})
}

// Exit adds an [Exit]. It keeps both lists, which need name only variables.
func (p *Program) Exit(uses, results []Register) PC { return p.appendExit(Exit, exit{uses, results}) }

// Return adds a [Return].
func (p *Program) Return(uses ...Register) PC { return p.appendExit(Return, exit{uses: uses}) }

func (p *Program) appendExit(kind Kind, e exit) PC {
	p.exits = append(p.exits, e)
	return p.Append(Instr{Kind: kind, list: int32(len(p.exits) - 1)})
}
