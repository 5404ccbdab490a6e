package memtime

import (
	"errors"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Private is the [Memory] of a program's only thread. Nothing is late, each access sees the newest
// write, and a fence has nothing to do. Generated code does the same for a load or a store.
type Private struct {
	Space *memory.Space
	// Taken holds the banks of the running cycle. Whoever runs the cycles clears it.
	Taken sim.BankSet
}

// Claim implements [Memory].
func (p *Private) Claim(banks sim.BankSet) bool { return p.Taken.Claim(banks) }

// Perform implements [Memory].
func (p *Private) Perform(action *sim.Action) (sim.Outcome, error) {
	address, size := action.Address, action.Type.Bytes()
	switch {
	case action.MMIO:
		return sim.Outcome{}, errors.New("a thread reaches devices only through a strand")
	case action.Kind == ir.Fence:
		return sim.Outcome{}, nil
	case action.Payload != nil:
		return p.performVector(action)
	case action.Kind == ir.Store:
		return sim.Outcome{}, p.Space.Store(address, size, action.Operand)
	}
	old, err := p.Space.Load(address, size)
	outcome := sim.Outcome{Value: old & action.Type.Mask()}
	switch {
	case err != nil:
	case action.Kind == ir.AtomicRMW:
		err = p.Space.Store(address, size, action.Contract.(ir.RMW).Kind.Apply(action.Type, outcome.Value, action.Operand))
	case action.Kind == ir.CmpXchg && outcome.Value == action.Expected:
		outcome.Success, err = true, p.Space.Store(address, size, action.Operand)
	}
	return outcome, err
}
