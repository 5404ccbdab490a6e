package instrument

import (
	"maps"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// maxSlots bounds the registers that one local may become.
const maxSlots = 32

// local is a variable of fixed size.
type local struct {
	size    uint64
	escapes bool // it has to stay in memory
	slots   []*slot
}

// slot is a part of a local that is always accessed whole.
type slot struct {
	offset     uint64
	of         arith.Type
	needsValue bool
	// By block: whether it reads the slot before writing it, whether it writes it, and whether
	// the slot is live on entry.
	reads, writes, live map[ssa.BlockID]bool
}

// pointer is a known place in a local.
type pointer struct {
	local  *local
	offset uint64
}

// promoter moves the locals of one function into registers.
type promoter struct {
	*ssaedit.Editor
	program  *ssa.Program
	locals   []*local
	pointers map[ssa.ValueID]pointer
}

// findLocals works out which values point into locals, and which of those are used in other ways.
func findLocals(program *ssa.Program, e *ssaedit.Editor) *promoter {
	p := &promoter{Editor: e, program: program, pointers: map[ssa.ValueID]pointer{}}
	for id, block := range e.Blocks {
		for i := range block.Instrs {
			instr := &block.Instrs[i]
			if instr.Kind != ssa.Alloca {
				p.inspect(instr)
			} else if size, fixed := e.Known(instr.Args[0]); fixed && id == 0 {
				p.locals = append(p.locals, &local{size: size})
				p.pointers[instr.Results[0]] = pointer{local: p.locals[len(p.locals)-1]}
			}
		}
		p.escape(block.Exit.Args)
		for _, edge := range block.Exit.Edges {
			p.escape(edge.Args)
		}
	}
	return p
}

func (p *promoter) escape(ids []ssa.ValueID) {
	for _, id := range ids {
		if at, ok := p.pointers[id]; ok {
			at.local.escapes = true
		}
	}
}

func (p *promoter) inspect(instr *ssa.Instr) {
	if len(instr.Args) == 0 {
		return
	}
	p.escape(instr.Args[1:])
	at, ok := p.pointers[instr.Args[0]]
	_, plain := instr.Contract.(ir.Plain)
	switch {
	case !ok:
	case instr.Kind == ssa.Compute && instr.Operation.Op == arith.Index:
		index, indexKnown := p.Known(instr.Args[1])
		scale, scaleKnown := p.Known(instr.Args[2])
		p.pointers[instr.Results[0]] = pointer{at.local, at.offset + index*scale}
		at.local.escapes = at.local.escapes || !indexKnown || !scaleKnown
	case plain && !instr.MMIO && (instr.Kind == ssa.Load || instr.Kind == ssa.Store):
		p.addSlot(at, p.accessedType(instr), needsValue(instr))
	case !p.initialisesWhole(instr, at):
		at.local.escapes = true
	}
}

func (p *promoter) accessedType(instr *ssa.Instr) arith.Type {
	if instr.Kind == ssa.Load {
		return p.Values[instr.Results[0]].Type
	}
	return p.Values[instr.Args[1]].Type
}

// initialisesWhole reports whether an instruction gives all of a local a constant.
func (p *promoter) initialisesWhole(instr *ssa.Instr, at pointer) bool {
	if instr.Kind != ssa.MemSet && instr.Kind != ssa.MemCopy {
		return false
	}
	if size, fixed := p.Known(instr.Args[2]); !fixed || size != at.local.size || at.offset != 0 {
		return false
	}
	source := p.Values[instr.Args[1]]
	if source.Kind == ssa.GlobalAddress {
		global := p.program.Globals[source.Bits]
		return global.ReadOnly && global.Size >= at.local.size
	}
	return instr.Kind == ssa.MemSet && source.Kind == ssa.Constant && source.Bits == 0
}

func (p *promoter) addSlot(at pointer, of arith.Type, needsValue bool) {
	l, size := at.local, uint64(of.Bytes())
	s := at.slot()
	switch {
	case s != nil:
		s.needsValue, l.escapes = s.needsValue || needsValue, l.escapes || s.of.Bits() != of.Bits()
	case l.escapes, at.offset > l.size, size > l.size-at.offset, len(l.slots) == maxSlots,
		slices.ContainsFunc(l.slots, func(s *slot) bool { return s.offset < at.offset+size && at.offset < s.offset+uint64(s.of.Bytes()) }):
		l.escapes = true
	default:
		l.slots = append(l.slots, &slot{
			offset: at.offset, of: of, needsValue: needsValue, reads: map[ssa.BlockID]bool{}, writes: map[ssa.BlockID]bool{},
		})
	}
}

func (at pointer) slot() *slot {
	if index := slices.IndexFunc(at.local.slots, func(s *slot) bool { return s.offset == at.offset }); index >= 0 {
		return at.local.slots[index]
	}
	return nil
}

// target returns the place that an instruction makes or accesses, if it is in a local that moves.
func (p *promoter) target(instr *ssa.Instr) (at pointer, moves bool) {
	if instr.Kind == ssa.Alloca {
		at, moves = p.pointers[instr.Results[0]]
	} else if len(instr.Args) > 0 {
		at, moves = p.pointers[instr.Args[0]]
	}
	return at, moves && !at.local.escapes
}

// promote reports whether it has moved any local.
func (p *promoter) promote() bool {
	p.findLiveSlots()
	incoming := make([][]*slot, len(p.Blocks))
	moved := false
	for _, l := range p.locals {
		if l.escapes {
			continue
		}
		moved = true
		for _, s := range l.slots {
			for block := range s.live {
				incoming[block] = append(incoming[block], s)
			}
		}
	}
	if moved {
		for id := range p.Blocks {
			p.rewrite(ssa.BlockID(id), incoming)
		}
	}
	return moved
}

// findLiveSlots keeps a local in memory if it may be read before it is written, so that the checker can tell.
func (p *promoter) findLiveSlots() {
	for id, block := range p.Blocks {
		for i := range block.Instrs {
			if at, moves := p.target(&block.Instrs[i]); moves {
				noteAccess(block.Instrs[i].Kind, at, ssa.BlockID(id))
			}
		}
	}
	arrivals := ssaedit.Arrivals(p.Func)
	for _, l := range p.locals {
		for _, s := range l.slots {
			s.live = maps.Clone(s.reads)
			for pending := slices.Collect(maps.Keys(s.reads)); len(pending) > 0; pending = pending[1:] {
				for _, edge := range arrivals[pending[0]] {
					if !s.writes[edge.From] && !s.live[edge.From] {
						s.live[edge.From], pending = true, append(pending, edge.From)
					}
				}
			}
			l.escapes = l.escapes || (s.live[0] && s.needsValue)
		}
	}
}

func noteAccess(kind ssa.InstrKind, at pointer, block ssa.BlockID) {
	switch s := at.slot(); kind {
	case ssa.Load:
		if !s.writes[block] {
			s.reads[block] = true
		}
	case ssa.Store:
		s.writes[block] = true
	case ssa.MemSet, ssa.MemCopy:
		for _, s := range at.local.slots {
			s.writes[block] = true
		}
	}
}

// blockWriter builds the instructions of a block anew.
type blockWriter struct {
	*promoter
	instrs []ssa.Instr
	values map[*slot]ssa.ValueID
}

// rewrite makes a block take each slot that is live in it as a parameter.
func (p *promoter) rewrite(id ssa.BlockID, incoming [][]*slot) {
	block, w := p.Blocks[id], blockWriter{promoter: p, values: map[*slot]ssa.ValueID{}}
	for _, s := range incoming[id] {
		if id == 0 {
			w.values[s] = ssaedit.Constant(p.Func, s.of, 0)
		} else {
			w.values[s] = p.NewValue(ssa.Value{Type: s.of})
			block.Params = append(block.Params, w.values[s])
		}
	}
	for i := range block.Instrs {
		w.replace(&block.Instrs[i])
	}
	block.Instrs = w.instrs
	for i := range block.Exit.Edges {
		edge := &block.Exit.Edges[i]
		for _, s := range incoming[edge.To] {
			edge.Args = append(edge.Args, w.values[s])
		}
	}
}

func (w *blockWriter) replace(instr *ssa.Instr) {
	at, moves := w.target(instr)
	switch {
	case !moves:
		w.instrs = append(w.instrs, *instr)
	case instr.Kind == ssa.Load:
		w.Replace(instr.Results[0], w.cast(w.values[at.slot()], w.accessedType(instr), instr.Pos))
	case instr.Kind == ssa.Store:
		s := at.slot()
		w.values[s] = w.cast(instr.Args[1], s.of, instr.Pos)
	case instr.Kind == ssa.MemSet:
		for _, s := range at.local.slots {
			w.values[s] = ssaedit.Constant(w.Func, s.of, 0)
		}
	case instr.Kind == ssa.MemCopy:
		for _, s := range at.local.slots {
			args := []ssa.ValueID{instr.Args[1], ssaedit.Constant(w.Func, arith.I64, s.offset), ssaedit.Constant(w.Func, arith.I64, 1)}
			address := w.emit(ssa.Instr{Operation: arith.Operation{Op: arith.Index, Type: arith.Ptr}, Args: args, Pos: instr.Pos}, arith.Ptr)
			w.values[s] = w.emit(ssa.Instr{Kind: ssa.Load, Contract: ir.Plain{}, Args: []ssa.ValueID{address}, Pos: instr.Pos}, s.of)
		}
	}
}

func (w *blockWriter) emit(instr ssa.Instr, result arith.Type) ssa.ValueID {
	instr.Results = []ssa.ValueID{w.NewValue(ssa.Value{Type: result})}
	w.instrs = append(w.instrs, instr)
	return instr.Results[0]
}

func (w *blockWriter) cast(value ssa.ValueID, to arith.Type, pos ir.Position) ssa.ValueID {
	from := w.Values[value].Type
	if from == to {
		return value
	}
	return w.emit(ssa.Instr{Operation: arith.Operation{Op: arith.Bitcast, Type: from, To: to}, Args: []ssa.ValueID{value}, Pos: pos}, to)
}
