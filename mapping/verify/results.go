package verify

import (
	"errors"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/witness"
)

// result is the meaning of a slot's tokens. A part without a term has none.
type result struct {
	word, flag value
	// joins lists the events of a slot that only gathers some inputs of a Sync.
	joins []*term
}

// nameResults gives each slot's tokens their terms: by its actor if it has one,
// which checkMeanings then confirms, and otherwise by its operands.
func (c *checker) nameResults() error {
	order, err := c.firingOrder()
	if err != nil {
		return err
	}
	c.terms = newTerms(c.graph)
	c.gives = make([]result, len(c.Slots))
	for _, id := range order {
		if err := c.nameResult(&c.Slots[id], &c.gives[id]); err != nil {
			return c.slotError(id, err)
		}
	}
	return c.eachSlot(func(slot *witness.Slot) error { return c.checkEdgesHaveMeaning(slot, true) })
}

func (c *checker) nameResult(slot *witness.Slot, gives *result) error {
	in := &slot.Instruction
	if err := c.checkEdgesHaveMeaning(slot, false); err != nil {
		return err
	}
	switch {
	case in.Kind == fabric.Result, in.Kind == fabric.Trap:
		return nil
	case slot.Actor == witness.NoActor:
		return c.nameHelper(slot, gives)
	case c.graph.Actors[slot.Actor].Kind == ir.Demux:
		gives.word = c.terms.input(c.graph.Actors[slot.Actor].Inputs[1])
	default:
		gives.word = c.terms.input(ir.Output(slot.Actor, 0))
	}
	switch {
	case in.Kind == fabric.Stream, in.Kind == fabric.CmpXchg:
		gives.flag = c.terms.intern(term{kind: flagOf, number: uint64(slot.Actor)})
	case uses(slot, fabric.Gate) && !repeats(slot):
		gives.flag = c.operand(slot, fabric.Gate)
	}
	return nil
}

// nameHelper names a slot without an actor: a buffer, a static selector repeated
// for each value, or part of a Sync.
func (c *checker) nameHelper(slot *witness.Slot, gives *result) error {
	a := &slot.Instruction.Operands[fabric.A]
	if !isCopy(&slot.Instruction) || a.Mode == fabric.Unused {
		return errors.New("only a copy or a result can lack an actor")
	}
	hasMore := uses(slot, fabric.B) || uses(slot, fabric.C)
	if uses(slot, fabric.Gate) {
		if hasMore || !passesResultsOn(slot) {
			return errors.New("a copy without an actor can have no gate but the flag of its own operand")
		}
		gives.flag = c.operand(slot, fabric.Gate)
	}
	switch {
	case hasMore:
		gives.joins = c.events(slot)
	case !a.HasEdge():
		gives.word = c.terms.pace(c.operand(slot, fabric.A), c.operand(slot, fabric.Trigger))
	case uses(slot, fabric.Trigger):
		return errors.New("a buffer cannot have a trigger")
	case c.gives[slot.Sources[fabric.A].Slot].joins != nil:
		gives.joins = c.events(slot)
	default:
		gives.word = c.operand(slot, fabric.A)
	}
	return nil
}

// passesResultsOn reports whether A and Gate take the word and the flag of every result of
// one slot. They then come at one rate, and together.
func passesResultsOn(slot *witness.Slot) bool {
	operands := &slot.Instruction.Operands
	return operands[fabric.A] == fabric.Operand{Mode: fabric.Queue} &&
		operands[fabric.Gate] == fabric.Operand{Mode: fabric.Queue, ReadsFlag: true} &&
		slot.Sources[fabric.A].Slot == slot.Sources[fabric.Gate].Slot
}

// checkEdgesHaveMeaning checks that a slot reads only what its sources define, on
// the edges that loop back or else on the others.
func (c *checker) checkEdgesHaveMeaning(slot *witness.Slot, back bool) error {
	return eachEdge(slot, func(operand int, source witness.Source) error {
		in, gives := &slot.Instruction.Operands[operand], &c.gives[source.Slot]
		switch {
		case c.loopsBack(slot, operand) != back:
			return nil
		case (in.ReadsFlag || in.Filter != fabric.Always) && gives.flag.term == nil:
			return errors.New("needs a flag, but its source gives none")
		case gives.word.term == nil && (gives.joins == nil || !c.gathers(slot)):
			return errors.New("needs a value, but its source gives none")
		case gives.joins == nil && c.edge(slot, operand).isStatic():
			return errors.New("takes tokens that are no stream of the graph")
		}
		return nil
	})
}

// gathers reports whether a slot only waits for events, or is a buffer that may lie between two such slots.
func (c *checker) gathers(slot *witness.Slot) bool {
	if uses(slot, fabric.Gate) {
		return false
	}
	if slot.Actor == witness.NoActor {
		return isCopy(&slot.Instruction) && (uses(slot, fabric.B) || !uses(slot, fabric.Trigger))
	}
	return c.graph.Actors[slot.Actor].Kind == ir.Sync
}

// events lists the streams that a slot waits for, looking through partial Syncs.
func (c *checker) events(slot *witness.Slot) []*term {
	var events []*term
	for operand, source := range slot.Sources {
		if !slot.Instruction.Operands[operand].HasEdge() {
			continue
		}
		if joins := c.gives[source.Slot].joins; joins != nil {
			events = append(events, joins...)
		} else {
			events = append(events, c.edge(slot, operand).term)
		}
	}
	return distinct(events)
}

func distinct(events []*term) []*term {
	seen := map[*term]bool{}
	var kept []*term
	for _, event := range events {
		if !seen[event] {
			seen[event], kept = true, append(kept, event)
		}
	}
	return kept
}

// edge names the tokens that reach an operand's queue.
func (c *checker) edge(slot *witness.Slot, operand int) value {
	in, gives := &slot.Instruction.Operands[operand], &c.gives[slot.Sources[operand].Slot]
	carried := gives.word
	if in.ReadsFlag {
		carried = gives.flag
	}
	if in.Filter == fabric.Always {
		return carried
	}
	return c.terms.steer(lane, arith.Bool(in.Filter == fabric.IfTrue), carried, gives.flag)
}

// uncast names what an operand in use takes, before its cast.
func (c *checker) uncast(slot *witness.Slot, operand int) value {
	switch in := &slot.Instruction.Operands[operand]; in.Mode {
	case fabric.Queue, fabric.Held:
		return c.edge(slot, operand)
	case fabric.Parameter:
		return c.terms.intern(term{kind: parameter, number: in.Value})
	default:
		return c.terms.literal(in.Value)
	}
}

// operand names what an operand takes.
func (c *checker) operand(slot *witness.Slot, operand int) value {
	return c.terms.rewire(c.uncast(slot, operand), castWiring(slot.Instruction.Operands[operand].Cast))
}

func uses(slot *witness.Slot, operand int) bool {
	return slot.Instruction.Operands[operand].Mode != fabric.Unused
}

func repeats(slot *witness.Slot) bool {
	return slot.Instruction.Kind == fabric.Carry || slot.Instruction.Kind == fabric.Invariant
}

func (c *checker) loopsBack(slot *witness.Slot, operand int) bool {
	return repeats(slot) && operand != fabric.A || c.lagOf(slot, operand) > 0
}

// lagOf returns the lag of the actor's input that an operand takes.
func (c *checker) lagOf(slot *witness.Slot, operand int) int {
	kind := slot.Instruction.Kind
	if slot.Actor != witness.NoActor && (kind == fabric.Mux && operand == fabric.C || kind == fabric.Lead && operand == fabric.B) {
		return c.graph.Actors[slot.Actor].Lag
	}
	return 0
}

func isCopy(in *fabric.Instruction) bool {
	return in.Kind == fabric.Compute && in.Operation == arith.Operation{Op: arith.Copy, Type: arith.I64}
}
