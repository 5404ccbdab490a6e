package verify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/witness"
)

// instructionFor says which instruction does the work of each kind of actor.
var instructionFor = map[ir.Kind]fabric.Kind{
	ir.Start: fabric.Start, ir.Compute: fabric.Compute, ir.Constant: fabric.Compute, ir.Sync: fabric.Compute,
	ir.Stream: fabric.Stream, ir.Carry: fabric.Carry, ir.Invariant: fabric.Invariant, ir.Demux: fabric.Compute,
	ir.Mux: fabric.Mux, ir.Load: fabric.Load, ir.Store: fabric.Store, ir.AtomicRMW: fabric.AtomicRMW,
	ir.CmpXchg: fabric.CmpXchg, ir.Fence: fabric.Fence, ir.Trap: fabric.Trap, ir.After: fabric.Compute,
	ir.Lead: fabric.Lead,
	ir.Put:  fabric.Put, ir.Get: fabric.Get,
}

// demuxing is a selector and a stream that it steers somewhere in the graph.
type demuxing struct {
	selector value
	steered  *term
}

// checkMeanings checks that each slot computes what it claims to.
func (c *checker) checkMeanings() error {
	demuxed := map[demuxing]bool{}
	for id := range c.graph.Actors {
		if actor := &c.graph.Actors[id]; actor.Kind == ir.Demux {
			demuxed[demuxing{c.terms.selector(actor), c.terms.input(actor.Inputs[1]).term}] = true
		}
	}
	for id := range c.Slots {
		m := &match{checker: c, slot: &c.Slots[id], self: c.gives[id]}
		if uses(m.slot, fabric.Gate) {
			m.gate = c.operand(m.slot, fabric.Gate)
			// A Demux takes its selector and its value at one rate.
			m.explained[fabric.Gate] = !repeats(m.slot) && demuxed[demuxing{m.gate, m.self.word.term}]
		}
		if err := m.check(); err != nil {
			return c.slotError(witness.SlotID(id), err)
		}
	}
	return nil
}

// match compares one slot with its actor.
type match struct {
	*checker
	slot *witness.Slot
	self result
	gate value // without a term if the slot has none
	// explained marks the operands that have been found in the graph.
	explained [fabric.OperandCount]bool
	// ctrls are those of the Constants that the slot absorbs.
	ctrls []*term
}

func (m *match) check() error {
	switch {
	case m.slot.Instruction.Kind == fabric.Result && m.slot.Actor == witness.NoActor:
		result := m.graph.Results[m.slot.Instruction.Result]
		if err := m.require(fabric.A, m.terms.input(result.From), result.Type); err != nil {
			return err
		}
	case m.slot.Actor != witness.NoActor:
		if err := m.checkActor(&m.graph.Actors[m.slot.Actor]); err != nil {
			return err
		}
	case m.slot.Instruction.Kind == fabric.Trap:
		return errors.New("a trap needs an actor")
	default:
		return nil // its meaning came from its operands
	}
	return m.checkNothingExtra()
}

// checkNothingExtra checks that the slot waits for nothing at another rate.
func (m *match) checkNothingExtra() error {
	if m.slot.Instruction.Operands[fabric.Trigger].Mode == fabric.Queue && !m.explained[fabric.Trigger] {
		m.explained[fabric.Trigger] = slices.Contains(m.ctrls, m.operand(m.slot, fabric.Trigger).term)
	}
	for operand, explained := range m.explained {
		if !explained && m.slot.Instruction.Operands[operand] != (fabric.Operand{}) {
			return operandError(operand, errors.New("matches nothing in the graph"))
		}
	}
	return nil
}

func (m *match) checkActor(actor *ir.Actor) error {
	in := &m.slot.Instruction
	if in.Kind != instructionFor[actor.Kind] {
		return fmt.Errorf("the instruction is a %s", in.Kind)
	}
	if _, moves := wiringOf(actor); moves && isCopy(in) || in.Kind == fabric.Compute && actor.Kind != ir.Compute {
		return m.checkCopy(actor)
	}
	switch {
	case actor.Kind.AccessesMemory():
		return m.checkAccess(actor)
	case actor.Kind == ir.Carry:
		return m.checkCarry(actor)
	case actor.Kind == ir.Invariant:
		return m.requireInputs(actor, fabric.A, fabric.Gate)
	case actor.Kind == ir.Trap:
		return m.requireInputs(actor, fabric.Trigger)
	case in.Operation != actor.Operation:
		return m.checkMultiplyAdd(actor)
	default:
		return m.requireInputs(actor, fabric.A, fabric.B, fabric.C)
	}
}

// requireInputs matches an actor's inputs, in order, with the given operands.
func (m *match) requireInputs(actor *ir.Actor, operands ...int) error {
	for i, t := range actor.InputTypes() {
		if err := m.require(operands[i], m.terms.input(actor.Inputs[i]), t); err != nil {
			return err
		}
	}
	return nil
}

func (m *match) require(operand int, want value, t arith.Type) error {
	if !m.supplies(operand, want, t) {
		return operandError(operand, errors.New("does not carry the actor's input"))
	}
	return nil
}

// checkCopy checks the actors that a Copy runs.
func (m *match) checkCopy(actor *ir.Actor) error {
	if !isCopy(&m.slot.Instruction) {
		return fmt.Errorf("the operation is %s, not a copy of a whole word", m.slot.Instruction.Operation)
	}
	switch actor.Kind {
	case ir.Constant, ir.After:
		return m.requireInputs(actor, fabric.Trigger, fabric.A)
	case ir.Sync:
		return m.checkSync(actor)
	case ir.Demux:
		if m.gate != m.terms.selector(actor) {
			return operandError(fabric.Gate, errors.New("does not carry the selector"))
		}
	}
	// The word must be exact even for an event, as other slots may rely on it.
	if err := m.require(fabric.A, m.self.word, arith.I64); err != nil {
		return err
	}
	return m.require(fabric.A, m.self.word, actor.Type)
}

func (m *match) checkSync(actor *ir.Actor) error {
	missing := map[*term]bool{}
	for _, in := range m.terms.inputs(actor) {
		if !in.isStatic() {
			missing[in.term] = true
		}
	}
	events := m.events(m.slot)
	isForeign := func(event *term) bool { return !missing[event] }
	if uses(m.slot, fabric.Gate) || len(events) != len(missing) || slices.ContainsFunc(events, isForeign) {
		return errors.New("it does not wait for exactly the actor's inputs")
	}
	m.explained = [...]bool{true, true, true, true, false}
	return nil
}

func (m *match) checkCarry(actor *ir.Actor) error {
	inputs := m.terms.inputs(actor)
	if err := m.require(fabric.A, inputs[0], actor.Type); err != nil {
		return err
	}
	if err := m.require(fabric.Gate, inputs[1], arith.I1); err != nil {
		return err
	}
	feedback := inputs[2]
	if m.slot.Instruction.DropsLast {
		if feedback.kind != lane || feedback.number != 1 || feedback.by != m.gate {
			return errors.New("it drops the last feedback, but no demux on its phase does")
		}
		feedback.term = feedback.of
	}
	return m.require(fabric.B, feedback, actor.Type)
}

// checkMultiplyAdd checks a slot that computes a sum and one of its terms, a product.
func (m *match) checkMultiplyAdd(actor *ir.Actor) error {
	fused, product := actor.Operation, actor.Operation
	switch actor.Operation.Op {
	case arith.Add:
		fused.Op, product.Op = arith.MulAdd, arith.Mul
	case arith.FAdd:
		fused.Op, product.Op = arith.FMulAdd, arith.FMul
	}
	if m.slot.Instruction.Operation != fused {
		return fmt.Errorf("the operation is %s", m.slot.Instruction.Operation)
	}
	summands := m.terms.inputs(actor)
	for i, summand := range summands {
		factors := m.terms.computed(summand, product)
		if factors != nil && m.supplies(fabric.A, factors[0], actor.Type) &&
			m.supplies(fabric.B, factors[1], actor.Type) && m.supplies(fabric.C, summands[1-i], actor.Type) {
			return nil
		}
	}
	return errors.New("its operands are not the factors and the other term of the sum")
}

// supplies reports whether an operand gives, firing by firing, the values of want,
// and notes that if so. An input of type None needs only the tokens.
func (m *match) supplies(operand int, want value, t arith.Type) bool {
	in := &m.slot.Instruction.Operands[operand]
	var ok bool
	switch {
	case in.Mode == fabric.Unused:
		ok = t == arith.None && want.isStatic()
	case in.Feedback:
		ok = m.accumulates(operand, want)
	case in.Mode == fabric.Queue:
		ok = agree(m.operand(m.slot, operand), want, t)
	case m.isStatically(m.operand(m.slot, operand), want, t):
		ok = true
	default:
		ok = m.holds(operand, want, t)
	}
	m.explained[operand] = m.explained[operand] || ok
	return ok
}

func agree(got, want value, t arith.Type) bool {
	return got == want || t == arith.None && got.term == want.term
}

// isStatically reports whether got is static, and want is that or a Constant of it.
func (m *match) isStatically(got, want value, t arith.Type) bool {
	static, known := m.terms.constant(want)
	if !known || got != static || t == arith.None && !want.isStatic() {
		return false
	}
	m.absorbConstant(want)
	return true
}

// absorbConstant notes that the slot may wait for the ctrl of v, if v has one.
func (m *match) absorbConstant(v value) {
	if v.kind == paced {
		m.ctrls = append(m.ctrls, v.by.term)
	}
}

// enters reports whether got, taken once per run of the gate's loop, is entry.
func (m *match) enters(operand int, got, entry value, t arith.Type) bool {
	if m.slot.Instruction.Operands[operand].Mode == fabric.Held {
		return agree(got, entry, t)
	}
	static, known := m.terms.constant(entry)
	return known && got == static && t != arith.None
}

// holds reports whether an operand does the work of the Invariant that gives want.
func (m *match) holds(operand int, want value, t arith.Type) bool {
	invariant := m.terms.actor(want, ir.Invariant)
	if invariant == nil || repeats(m.slot) || m.terms.input(invariant.Inputs[1]) != m.gate {
		return false
	}
	entry := m.terms.rewire(m.terms.input(invariant.Inputs[0]), want.bits)
	return m.enters(operand, m.operand(m.slot, operand), entry, t) && m.explainGate()
}

// accumulates reports whether an operand does the work of the Carry that gives want.
func (m *match) accumulates(operand int, want value) bool {
	carry := m.terms.actor(want, ir.Carry)
	if carry == nil || want.bits != castWiring(m.slot.Instruction.Operands[operand].Cast) {
		return false
	}
	inputs := m.terms.inputs(carry)
	return inputs[1] == m.gate && inputs[2] == m.terms.steer(lane, 1, m.self.word, m.gate) &&
		m.enters(operand, m.uncast(m.slot, operand), inputs[0], carry.Type) && m.explainGate()
}

// explainGate notes that the gate is the phase of the actor's loop. It returns true.
func (m *match) explainGate() bool {
	m.explained[fabric.Gate] = true
	return true
}
