// Package verify checks a mapping. It shares no code with the search that made it.
//
// # Why these checks suffice
//
// Actors and slots are both deterministic functions from streams of tokens to
// streams of tokens, so timing cannot change what they compute. The checks name
// every stream of the graph with a term, and give each slot the term of the actor
// that it claims to be. Then:
//
//  1. Each slot, given that its sources give their terms, gives its own. Every
//     operand is matched with the actor's input, looking back only through actors
//     whose work the instruction does itself. By induction on firings, every edge
//     carries a prefix of the stream that its term names.
//  2. A slot waits for every token that its actor and the actors it absorbs wait
//     for, except a Constant's ctrl. So every path that orders memory remains.
//  3. The operands that a slot takes per firing come at its actor's rate, and it
//     has at least one. Every actor with an effect and every result has exactly
//     one slot. So the slots have the graph's effects, each as often.
//  4. A gate makes a slot wait for more than its actor does. But the slots still
//     have an order that serves every wait within an iteration, in which a loop
//     starts only after all its inputs. Firing in that order needs one token per
//     queue, and as many as its lag on an edge that has one. The queues have that
//     room, so the prefixes of (1) are complete.
//  5. Each slot is on a PE that can run it, within that PE's slots and credits,
//     and each edge has a route in the tree of its producer's PE. Trees share no
//     link and keep to the hops per cycle, so edges are independent FIFOs.
//  6. Each access has its actor's contract and binding, and memory accepts those.
//
// The argument assumes what the graph promises: that its launches leave no token
// behind, and that no ordering of memory rests on a Constant's ctrl alone.
package verify

import (
	"errors"
	"fmt"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
)

// Mapping reports the first way in which m fails to run its kernel on its fabric.
func Mapping(m *witness.Mapping) error {
	if m == nil || m.Fabric == nil || m.Kernel == nil {
		return errors.New("a mapping needs a fabric and a kernel")
	}
	if err := errors.Join(m.Fabric.Check(), m.Kernel.Verify()); err != nil {
		return err
	}
	if len(m.Configurations) != len(m.Kernel.Graphs) {
		return fmt.Errorf("the mapping has %d configurations for %d graphs", len(m.Configurations), len(m.Kernel.Graphs))
	}
	for i, g := range m.Kernel.Graphs {
		if g.ExpandLanes().ExpandVectors(m.Fabric.Memory.Width()) != g {
			return fmt.Errorf("graph %d (%s) has a per-lane or vector actor that is not expanded", i, g.Name)
		}
		c := checker{fabric: m.Fabric, graph: g, Configuration: m.Configurations[i]}
		if err := c.check(); err != nil {
			return fmt.Errorf("configuration %d (%s): %w", i, g.Name, err)
		}
	}
	return nil
}

// checker checks one configuration.
type checker struct {
	witness.Configuration
	fabric *fabric.Fabric
	graph  *ir.Graph
	terms  *terms
	// gives is the meaning of each slot's results.
	gives []result
}

func (c *checker) check() error {
	// Each check relies on those before it.
	checks := []func() error{
		c.checkSlots, c.checkCapacity, c.checkRoutes, c.checkCoverage,
		c.nameResults, c.checkMeanings, c.checkLoopEntries, c.checkRings, c.checkLags, c.checkProofs,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// eachSlot runs a check on every slot, and names the slot in its error.
func (c *checker) eachSlot(check func(*witness.Slot) error) error {
	for id := range c.Slots {
		if err := check(&c.Slots[id]); err != nil {
			return c.slotError(witness.SlotID(id), err)
		}
	}
	return nil
}

func (c *checker) slotError(id witness.SlotID, cause error) error {
	if actor := c.Slots[id].Actor; within(actor, len(c.graph.Actors)) {
		return fmt.Errorf("slot %d, for %s: %w", id, c.graph.Describe(actor), cause)
	}
	return fmt.Errorf("slot %d: %w", id, cause)
}

// eachEdge runs a check on every edge into a slot, and names the operand in its error.
func eachEdge(slot *witness.Slot, check func(operand int, source witness.Source) error) error {
	for operand, source := range slot.Sources {
		if !slot.Instruction.Operands[operand].HasEdge() {
			continue
		}
		if err := check(operand, source); err != nil {
			return operandError(operand, err)
		}
	}
	return nil
}

func operandError(operand int, cause error) error {
	return fmt.Errorf("operand %s %w", fabric.OperandName(operand), cause)
}

func within[ID ~int | ~int32](id ID, count int) bool { return id >= 0 && int(id) < count }
