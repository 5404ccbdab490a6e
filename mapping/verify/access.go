package verify

import (
	"errors"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// maxAddressDepth bounds how far back an address is followed.
const maxAddressDepth = 64

// accessOperands lists the operands that take the inputs after the address.
var accessOperands = map[ir.Kind][]int{
	ir.Load:      {fabric.Trigger},
	ir.Store:     {fabric.C, fabric.Trigger},
	ir.AtomicRMW: {fabric.C, fabric.Trigger},
	ir.CmpXchg:   {fabric.B, fabric.C, fabric.Trigger},
}

func (m *match) checkAccess(actor *ir.Actor) error {
	in := &m.slot.Instruction
	if in.Access != actor.Type || in.Contract != actor.Contract || in.MMIO != actor.MMIO || in.Speculation != actor.Speculation {
		return errors.New("its binding, type or contract differs from the actor's")
	}
	if in.Vector != actor.Vector || in.Queue != actor.Queue {
		return errors.New("its shape or its payload queue differs from the actor's")
	}
	if err := m.fabric.CheckWidth(in); err != nil {
		return err
	}
	inputs, types := m.terms.inputs(actor), actor.InputTypes()
	switch {
	case actor.Kind == ir.Put && inputs[1].isStatic():
		return m.require(fabric.C, inputs[0], actor.Type)
	case actor.Kind == ir.Put:
		return m.requireInputs(actor, fabric.C, fabric.Trigger)
	case !actor.Kind.HasAddress():
		return m.requireInputs(actor, fabric.Trigger)
	}
	for i, operand := range accessOperands[actor.Kind] {
		// With a static ctrl, Trigger is free to wait for an absorbed Constant's.
		if operand == fabric.Trigger && inputs[i+1].isStatic() {
			continue
		}
		if err := m.require(operand, inputs[i+1], types[i+1]); err != nil {
			return err
		}
	}
	indexed := actor.Kind != ir.CmpXchg && uses(m.slot, fabric.B)
	if !m.isPointer(inputs[0], remainder{offset: uint64(in.Offset), indexed: indexed}) {
		return errors.New("its address differs from the actor's")
	}
	return nil
}

// remainder is what of a slot's address is still to be found in the graph,
// besides A. All arithmetic wraps at 64 bits, as addresses do.
type remainder struct {
	offset  uint64
	indexed bool // the term with B
	depth   int
}

func (r remainder) less(offset uint64) remainder {
	return remainder{offset: r.offset - offset, indexed: r.indexed, depth: r.depth + 1}
}

// number returns the word that the graph fixes for v, which the slot thus absorbs.
func (m *match) number(v value) (word uint64, known bool) {
	m.absorbConstant(v)
	return m.terms.number(v)
}

// isPointer reports whether pointer is A plus rest.
func (m *match) isPointer(pointer value, rest remainder) bool {
	if rest.offset == 0 && !rest.indexed && m.supplies(fabric.A, pointer, arith.Ptr) {
		return true
	}
	operands := m.terms.computed(pointer, arith.Operation{Op: arith.Index, Type: arith.Ptr})
	if operands == nil || rest.depth == maxAddressDepth {
		return false
	}
	base, count := operands[0], operands[1]
	scale, known := m.number(operands[2])
	if !known {
		return false
	}
	if rest.indexed && m.isIndexed(base, count, scale, rest) {
		return true
	}
	elements, known := m.number(count)
	return known && m.isPointer(base, rest.less(elements*scale))
}

// isIndexed reports whether base + count×scale is A plus rest, with count giving
// the term with B.
func (m *match) isIndexed(base, count value, scale uint64, rest remainder) bool {
	if offset, found := m.indexTerm(count, scale); found {
		unindexed := rest.less(offset)
		unindexed.indexed = false
		if m.isPointer(base, unindexed) {
			return true
		}
	}
	for _, op := range []arith.Op{arith.Add, arith.Mul, arith.Shl} {
		operands := m.terms.computed(count, arith.Operation{Op: op, Type: arith.I64})
		if operands == nil || rest.depth == maxAddressDepth {
			continue
		}
		switch word, known := m.number(operands[1]); {
		case !known:
			return false
		case op == arith.Add:
			return m.isIndexed(base, operands[0], scale, rest.less(word*scale))
		case op == arith.Mul:
			return m.isIndexed(base, operands[0], scale*word, rest.less(0))
		default:
			return m.isIndexed(base, operands[0], scale<<word, rest.less(0))
		}
	}
	return false
}

// indexTerm reports whether count×scale is the slot's term with B plus some offset.
func (m *match) indexTerm(count value, scale uint64) (offset uint64, found bool) {
	in := &m.slot.Instruction
	if !in.Strided {
		return 0, scale == uint64(in.Scale) && m.supplies(fabric.B, count, arith.I64)
	}
	if in.Operands[fabric.B].Mode == fabric.Queue {
		return 0, false // a stride stays the same throughout a loop
	}
	if start, step, counts := m.counter(count); counts {
		found = scale == uint64(in.Scale) && m.supplies(fabric.B, m.terms.literal(step), arith.I64)
		return start * scale, found && m.explainGate()
	}
	factors := m.terms.computed(count, arith.Operation{Op: arith.Mul, Type: arith.I64})
	for i, factor := range factors {
		start, step, counts := m.counter(factor)
		if counts && start == 0 && scale*step == uint64(in.Scale) && m.supplies(fabric.B, factors[1-i], arith.I64) {
			return 0, m.explainGate()
		}
	}
	return 0, false
}

// counter reports whether v is start + n×step in iteration n of the gate's loop.
func (m *match) counter(v value) (start, step uint64, counts bool) {
	stream := m.terms.actor(v, ir.Stream)
	if stream == nil || stream.Type != arith.I64 || v.bits != (wiring{}) {
		return 0, 0, false
	}
	inputs := m.terms.inputs(stream)
	start, knownStart := m.terms.number(inputs[0])
	step, knownStep := m.terms.number(inputs[2])
	return start, step, knownStart && knownStep && m.gate == m.terms.input(ir.Output(ir.ActorID(v.number), 1))
}
