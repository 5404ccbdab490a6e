package memtime

import (
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Perform gives an action its effect. Memory sees an [ir.Update] as the plain load and store that the program has.
func Perform(m Memory, action *sim.Action) (sim.Outcome, error) {
	update, isUpdate := action.Contract.(ir.Update)
	if !isUpdate {
		return m.Perform(action)
	}
	defer func(whole sim.Action) { *action = whole }(*action)
	operand := action.Operand
	action.Kind, action.Contract, action.Operand = ir.Load, ir.Plain{}, 0
	loaded, err := m.Perform(action)
	if err != nil {
		return loaded, err
	}
	action.Kind, action.Operand = ir.Store, update.Kind.Apply(action.Type, loaded.Value&action.Type.Mask(), operand)
	stored, err := m.Perform(action)
	loaded.Delay += stored.Delay
	return loaded, err
}

// Guess reads as an [ir.Guess] does.
func Guess(space *memory.Space, address memory.Address, size int) (word uint64) {
	if word, err := space.Load(address, size); err == nil {
		return word
	}
	for i := range uint64(size) {
		if b, err := space.Load(address+i, 1); err == nil {
			word |= b << (8 * i)
		}
	}
	return word
}

// Guessing is a [Memory] for guesses. They take their banks like other loads, but nothing hears of them.
type Guessing struct {
	Memory
	Space *memory.Space
}

// Perform implements [Memory].
func (g *Guessing) Perform(action *sim.Action) (sim.Outcome, error) {
	return sim.Outcome{Value: Guess(g.Space, action.Address, action.Type.Bytes()) & action.Type.Mask()}, nil
}
