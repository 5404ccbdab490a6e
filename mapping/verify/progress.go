package verify

import (
	"errors"
	"fmt"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/witness"
)

// waits lists what each step must come after. The first steps are the slots.
type waits [][]int

// order sorts the steps, or else returns false and a slot on a cycle.
func (w waits) order(slots int) (sorted []witness.SlotID, stuck witness.SlotID, ok bool) {
	onPath, done := make([]bool, len(w)), make([]bool, len(w))
	var visit func(step int) bool
	visit = func(step int) bool {
		if done[step] || onPath[step] {
			return done[step]
		}
		onPath[step] = true
		for _, earlier := range w[step] {
			if step < slots {
				stuck = witness.SlotID(step)
			}
			if !visit(earlier) {
				return false
			}
		}
		done[step] = true
		if step < slots {
			sorted = append(sorted, witness.SlotID(step))
		}
		return true
	}
	for step := range slots {
		if !visit(step) {
			return nil, stuck, false
		}
	}
	return sorted, 0, true
}

// edgeWaits returns the waits along the edges that keep accepts.
func (c *checker) edgeWaits(keep func(consumer *witness.Slot, operand int) bool) waits {
	w := make(waits, len(c.Slots))
	for id := range c.Slots {
		slot := &c.Slots[id]
		for operand, source := range slot.Sources {
			if slot.Instruction.Operands[operand].HasEdge() && keep(slot, operand) {
				w[id] = append(w[id], int(source.Slot))
			}
		}
	}
	return w
}

func (c *checker) withinIteration(consumer *witness.Slot, operand int) bool {
	return !c.loopsBack(consumer, operand)
}

// firingOrder returns the slots, each after those that it waits for in an iteration.
func (c *checker) firingOrder() ([]witness.SlotID, error) {
	sorted, stuck, ok := c.edgeWaits(c.withinIteration).order(len(c.Slots))
	if !ok {
		return nil, c.slotError(stuck, errors.New("it waits for its own result"))
	}
	return sorted, nil
}

// checkLoopEntries checks that no input of a loop waits for that loop, which would
// stall for want of the input once its queues were full.
func (c *checker) checkLoopEntries() error {
	w := c.edgeWaits(c.withinIteration)
	entryOf := map[value]int{} // the step that starts the loop of each phase
	for id := range c.Slots {
		slot := &c.Slots[id]
		for operand, source := range slot.Sources {
			phase, enters := c.loopEntered(witness.SlotID(id), operand)
			if !enters || !slot.Instruction.Operands[operand].HasEdge() {
				continue
			}
			if entryOf[phase] == 0 {
				entryOf[phase], w = len(w), append(w, nil)
			}
			w[entryOf[phase]] = append(w[entryOf[phase]], int(source.Slot))
			w[id] = append(w[id], entryOf[phase])
		}
	}
	if _, stuck, ok := w.order(len(c.Slots)); !ok {
		return c.slotError(stuck, errors.New("it waits for a loop that needs its result"))
	}
	return nil
}

// loopEntered returns the phase of the loop for each run of which an operand takes one token.
func (c *checker) loopEntered(id witness.SlotID, operand int) (phase value, enters bool) {
	slot := &c.Slots[id]
	switch {
	case slot.Instruction.Kind == fabric.Stream:
		return c.gives[id].flag, true
	case slot.Instruction.Operands[operand].Mode == fabric.Held, repeats(slot) && operand == fabric.A:
		return c.operand(slot, fabric.Gate), true
	default:
		return value{}, false
	}
}

// checkRings checks that no ring consists of Carries and Invariants alone. Each of
// its queues would hold a token, and a queue of one then leaves no credit.
func (c *checker) checkRings() error {
	if _, stuck, ok := c.edgeWaits(c.loopsBack).order(len(c.Slots)); !ok {
		return c.slotError(stuck, errors.New("it is on a ring without a free queue"))
	}
	return nil
}

// checkLags checks that each operand that lags has room for its tokens, in its own queue and
// those of the buffers before it.
func (c *checker) checkLags() error {
	return c.eachSlot(func(slot *witness.Slot) error {
		return eachEdge(slot, func(operand int, source witness.Source) error {
			room := c.fabric.Nodes[slot.Node].QueueDepth
			for from := &c.Slots[source.Slot]; isBuffer(from) && room < c.lagOf(slot, operand); from = &c.Slots[from.Sources[fabric.A].Slot] {
				room += c.fabric.Nodes[from.Node].QueueDepth
			}
			if lag := c.lagOf(slot, operand); room < lag {
				return fmt.Errorf("lags by %d iterations, but has room for %d tokens", lag, room)
			}
			return nil
		})
	})
}

func isBuffer(slot *witness.Slot) bool {
	return slot.Actor == witness.NoActor && slot.Instruction.Operands[fabric.A].Mode == fabric.Queue && !uses(slot, fabric.B)
}
