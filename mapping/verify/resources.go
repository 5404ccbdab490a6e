package verify

import (
	"errors"
	"fmt"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
)

// checkSlots checks each slot by itself, and that all it refers to exists.
func (c *checker) checkSlots() error {
	return c.eachSlot(func(slot *witness.Slot) error {
		if err := slot.Instruction.Check(); err != nil {
			return err
		}
		if err := c.fabric.Features.Allow(&slot.Instruction); err != nil {
			return err
		}
		switch {
		case !within(slot.Node, len(c.fabric.Nodes)):
			return fmt.Errorf("node %d does not exist", slot.Node)
		case !within(slot.Index, c.fabric.Nodes[slot.Node].Slots):
			return fmt.Errorf("node %s has no slot of index %d", c.nodeName(slot.Node), slot.Index)
		case c.fabric.Latency(slot.Node, &slot.Instruction) == 0:
			return fmt.Errorf("node %s cannot run it", c.nodeName(slot.Node))
		case slot.Actor != witness.NoActor && !within(slot.Actor, len(c.graph.Actors)):
			return fmt.Errorf("actor %d does not exist", slot.Actor)
		}
		return eachEdge(slot, func(_ int, source witness.Source) error {
			if !within(source.Slot, len(c.Slots)) {
				return fmt.Errorf("reads slot %d, which does not exist", source.Slot)
			}
			return nil
		})
	})
}

func (c *checker) nodeName(node fabric.NodeID) string { return c.fabric.Nodes[node].Name }

// checkCapacity checks that no two slots have one place, and counts credits.
func (c *checker) checkCapacity() error {
	type seat struct {
		node  fabric.NodeID
		index int
	}
	taken := map[seat]bool{}
	edges := map[fabric.NodeID]int{}
	return c.eachSlot(func(slot *witness.Slot) error {
		if taken[seat{slot.Node, slot.Index}] {
			return fmt.Errorf("another slot has index %d of node %s", slot.Index, c.nodeName(slot.Node))
		}
		taken[seat{slot.Node, slot.Index}] = true
		return eachEdge(slot, func(_ int, source witness.Source) error {
			node := c.Slots[source.Slot].Node
			if edges[node]++; edges[node] > c.fabric.Nodes[node].Credits {
				return fmt.Errorf("needs a credit counter at node %s, which has only %d", c.nodeName(node), edges[node]-1)
			}
			return nil
		})
	})
}

// checkRoutes checks the trees of links, and that each edge follows the right one.
func (c *checker) checkRoutes() error {
	roots, err := c.growTrees()
	if err != nil {
		return err
	}
	return c.eachSlot(func(slot *witness.Slot) error {
		return eachEdge(slot, func(_ int, source witness.Source) error {
			producer := c.Slots[source.Slot].Node
			root, used := roots[source.Via]
			switch {
			case source.Via == fabric.NoLink && producer == slot.Node:
				return nil
			case !used || producer == slot.Node:
				return fmt.Errorf("has no route from node %s", c.nodeName(producer))
			case c.fabric.Links[source.Via].To != slot.Node:
				return fmt.Errorf("reads link %d, which does not end at node %s", source.Via, c.nodeName(slot.Node))
			case root != producer:
				return fmt.Errorf("reads link %d, which carries the results of node %s, not %s",
					source.Via, c.nodeName(root), c.nodeName(producer))
			}
			return nil
		})
	})
}

// growTrees follows the switch settings out from the PEs, and returns the PE whose
// results each used link carries.
func (c *checker) growTrees() (map[fabric.LinkID]fabric.NodeID, error) {
	fedBy, err := c.switchSettings()
	if err != nil {
		return nil, err
	}
	roots := map[fabric.LinkID]fabric.NodeID{}
	hops := map[fabric.LinkID]int{} // since the last register
	for pending := fedBy[fabric.NoLink]; len(pending) > 0; pending = pending[1:] {
		use := pending[0]
		roots[use.Link], hops[use.Link] = roots[use.From], hops[use.From]+1
		if use.From == fabric.NoLink {
			roots[use.Link] = c.fabric.Links[use.Link].From
		}
		if use.Registered {
			hops[use.Link] = 1
		}
		if hops[use.Link] > c.fabric.HopsPerCycle {
			return nil, fmt.Errorf("link %d is %d hops from a register, but a cycle allows %d",
				use.Link, hops[use.Link], c.fabric.HopsPerCycle)
		}
		pending = append(pending, fedBy[use.Link]...)
	}
	for _, use := range c.Links {
		if root, reached := roots[use.Link]; !reached || c.fabric.Nodes[root].Slots == 0 {
			return nil, fmt.Errorf("no PE drives link %d", use.Link)
		}
	}
	return roots, nil
}

// switchSettings groups the used links by what feeds them.
func (c *checker) switchSettings() (map[fabric.LinkID][]witness.LinkUse, error) {
	links := c.fabric.Links
	fedBy := map[fabric.LinkID][]witness.LinkUse{}
	used := map[fabric.LinkID]bool{}
	for _, use := range c.Links {
		switch {
		case !within(use.Link, len(links)):
			return nil, fmt.Errorf("link %d does not exist", use.Link)
		case used[use.Link]:
			return nil, fmt.Errorf("link %d is driven twice", use.Link)
		case use.From != fabric.NoLink && (!within(use.From, len(links)) || links[use.From].To != links[use.Link].From):
			return nil, fmt.Errorf("link %d does not lead to link %d", use.From, use.Link)
		}
		used[use.Link] = true
		fedBy[use.From] = append(fedBy[use.From], use)
	}
	return fedBy, nil
}

// checkCoverage checks that each effect and each result has exactly one slot.
func (c *checker) checkCoverage() error {
	slotsOf := make([]int, len(c.graph.Actors))
	writers := make([]int, len(c.graph.Results))
	err := c.eachSlot(func(slot *witness.Slot) error {
		if slot.Actor != witness.NoActor {
			slotsOf[slot.Actor]++
		}
		if slot.Instruction.Kind != fabric.Result {
			return nil
		}
		if !within(slot.Instruction.Result, len(writers)) {
			return errors.New("the graph has no such result")
		}
		writers[slot.Instruction.Result]++
		return nil
	})
	if err != nil {
		return err
	}
	for id, count := range slotsOf {
		if count != 1 && hasEffect(&c.graph.Actors[id]) {
			return fmt.Errorf("%s has an effect, so it needs one slot, not %d", c.graph.Describe(ir.ActorID(id)), count)
		}
	}
	for result, count := range writers {
		if count != 1 {
			return fmt.Errorf("result %d needs one slot, not %d", result, count)
		}
	}
	return c.checkHelpersAreUsed()
}

func hasEffect(actor *ir.Actor) bool {
	return actor.Kind == ir.Start || actor.Kind == ir.Trap || actor.Kind.AccessesMemory() ||
		actor.Kind == ir.Compute && actor.Operation.Op.CanFail()
}

// checkHelpersAreUsed checks that each slot without an actor leads to one with an
// actor or a result, whose check then covers what it waits for.
func (c *checker) checkHelpersAreUsed() error {
	used := make([]bool, len(c.Slots))
	for _, sources := range c.edgeWaits(func(*witness.Slot, int) bool { return true }) {
		for _, source := range sources {
			used[source] = true
		}
	}
	for id := range c.Slots {
		if slot := &c.Slots[id]; !used[id] && slot.Actor == witness.NoActor && slot.Instruction.Kind != fabric.Result {
			return c.slotError(witness.SlotID(id), errors.New("it has neither an actor nor a consumer"))
		}
	}
	return nil
}
