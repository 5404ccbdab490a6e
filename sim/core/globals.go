package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

func isShared(g *ssa.Global) bool    { return !g.External && !g.ThreadLocal }
func isPerThread(g *ssa.Global) bool { return !g.External && g.ThreadLocal }

func (m *Machine) bindExternals(env Environment) error {
	for id, global := range m.program.Globals {
		if !global.External {
			continue
		}
		address, err := m.externalAddress(global, env)
		if err != nil {
			return fmt.Errorf("global %q: %w", global.Name, err)
		}
		m.globals[id] = address
	}
	return nil
}

func (m *Machine) externalAddress(global *ssa.Global, env Environment) (memory.Address, error) {
	if env.Global != nil {
		if address, ok, err := env.Global(global.Name); ok || err != nil {
			return address, err
		}
	}
	if global.Weak {
		return 0, nil
	}
	// C++ programs name many library globals that they never touch, so only an
	// access is an error.
	return m.space.Allocate(memory.Allocation{Kind: memory.Undefined, Name: global.Name, Align: 1})
}

// defineGlobals allocates and initialises the chosen globals, and enters them in
// addresses.
func (m *Machine) defineGlobals(addresses []memory.Address, chosen func(*ssa.Global) bool,
	allocate func(memory.Allocation) (memory.Address, error),
) error {
	for id, global := range m.program.Globals {
		if !chosen(global) {
			continue
		}
		address, err := allocate(memory.Allocation{Kind: memory.Global, Name: global.Name, Size: global.Size, Align: global.Align})
		if err != nil {
			return fmt.Errorf("global %q: %w", global.Name, err)
		}
		addresses[id] = address
	}
	for id, global := range m.program.Globals {
		if !chosen(global) {
			continue
		}
		if err := m.initialise(global, addresses[id], addresses); err != nil {
			return fmt.Errorf("global %q: %w", global.Name, err)
		}
	}
	return nil
}

func (m *Machine) initialise(global *ssa.Global, base memory.Address, addresses []memory.Address) error {
	if err := m.space.Write(base, global.Data); err != nil {
		return err
	}
	pending := slices.Clone(global.Relocations)
	slices.SortStableFunc(pending, func(a, b ssa.Relocation) int { return cmp.Compare(a.Offset, b.Offset) })
	for len(pending) > 0 {
		count := 1
		for count < len(pending) && pending[count].Offset == pending[0].Offset {
			count++
		}
		if err := m.relocate(base, pending[:count], addresses); err != nil {
			return err
		}
		pending = pending[count:]
	}
	if global.ReadOnly {
		m.space.Protect(base)
	}
	return nil
}

// relocate applies all the relocations of one field.
func (m *Machine) relocate(base memory.Address, field []ssa.Relocation, addresses []memory.Address) error {
	var sum uint64
	for _, relocation := range field {
		target := m.resolve(relocation.Target, addresses)
		if relocation.Subtract {
			target = -target
		}
		sum += target
	}
	offset, size := field[0].Offset, int(field[0].Size)
	if word := arith.Int(8 * size); word.Signed(sum) != int64(sum) {
		return fmt.Errorf("the %d-byte field at offset %d is too narrow for an address or for the distance "+
			"between two objects; compile with -fno-pic", size, offset)
	}
	addend, err := m.space.Load(base+offset, size)
	if err != nil {
		return err
	}
	return m.space.Store(base+offset, size, addend+sum)
}
