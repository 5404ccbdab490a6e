package core

import (
	"iter"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/code"
)

// Landing is an open call at which an exception may stop.
type Landing struct {
	*ssa.Landing
	depth int
}

// Landings lists the thread's landings, innermost first.
func (t *Thread) Landings() iter.Seq[Landing] {
	return func(yield func(Landing) bool) {
		for f := t.top(); f.Frame != nil; f = f.below() {
			if call := t.siteOf(f).instr; call != nil && call.Landing != nil && !yield(Landing{call.Landing, f.depth()}) {
				return
			}
		}
	}
}

// AddressOf returns the address of a global, such as a type in a [Landing].
func (t *Thread) AddressOf(global ssa.Value) memory.Address {
	return t.machine.resolve(global, t.globals)
}

// UnwindTo returns the error that a builtin must return to make a call end with an exception, which is not null.
func (*Thread) UnwindTo(l Landing, exception memory.Address, selector uint64) error {
	return &jump{depth: l.depth, arrive: func(t *Thread, f frame) error {
		at := t.siteOf(f)
		for _, result := range at.results {
			f.set(result, 0)
		}
		cells := t.machine.functions[f.Function.ID].body.landed
		f.set(cells[0], exception)
		f.set(cells[1], selector)
		f.At = at.at + 1
		return nil
	}}
}

// receiveLanding follows a call that has a landing. An exception leaves its results in two cells, which are otherwise zero.
func (l *layout) receiveLanding(results []register) {
	for i, result := range results {
		if l.body.landed[i] == code.Zero {
			l.body.landed[i] = l.Cell()
		}
		l.Move(l.register(result), l.body.landed[i])
		l.Move(l.body.landed[i], code.Zero)
	}
}

// UserPos is [Thread.Pos], but passes over the functions of the C++ library's headers too.
func (t *Thread) UserPos() ir.Position {
	for f := t.top(); f.Frame != nil; f = f.below() {
		if at := t.siteOf(f); !at.function.Library && !symbol.IsLibrary(at.function.Name) {
			return at.pos
		}
	}
	return t.Pos()
}
