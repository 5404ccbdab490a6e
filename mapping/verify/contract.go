package verify

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
)

// checkProofs checks that memory can serve each slot as its proof says. The slot's
// contract and binding are its actor's, which checkMeanings has confirmed.
func (c *checker) checkProofs() error {
	return c.eachSlot(func(slot *witness.Slot) error {
		in := &slot.Instruction
		var want witness.Proof
		var err error
		if access, atomic := ir.AccessOf(in.Contract); atomic {
			want, err = c.proveAtomic(c.graph.Actors[slot.Actor].Kind, in, access)
		} else if update, ok := in.Contract.(ir.Update); ok {
			err = c.proveUpdate(in, update)
		}
		if in.MMIO {
			want.Service, want.Alignment = witness.MMIO, max(want.Alignment, 1)
			err = cmp.Or(err, c.checkDevice(in))
		}
		if err == nil && slot.Proof != want {
			return errors.New("its proof is not what the fabric's memory gives")
		}
		return err
	})
}

// proveUpdate checks that the banks' atomic units do the update, at any address.
func (c *checker) proveUpdate(in *fabric.Instruction, update ir.Update) error {
	atomics := &c.fabric.Atomics
	accepted := atomics.Operations.Accepts(ir.AtomicRMW) && atomics.Kinds.Accepts(update.Kind) && atomics.Widths.Accepts(fabric.Width(in.Access.Bytes()))
	if !accepted || atomics.NaturalAlignment || atomics.Alignment > 1 {
		return fmt.Errorf("the fabric's memory does not accept [%s]", update)
	}
	return nil
}

func (c *checker) checkDevice(in *fabric.Instruction) error {
	service := &c.fabric.MMIO
	if service.Splits || service.Replays || service.Traps || !service.Widths.Accepts(fabric.Width(in.Access.Bytes())) {
		return errors.New("the MMIO service cannot show a device the access once and whole")
	}
	return nil
}

func (c *checker) proveAtomic(kind ir.Kind, in *fabric.Instruction, access ir.Atomic) (witness.Proof, error) {
	atomics := &c.fabric.Atomics
	proof := witness.Proof{Service: witness.Atomics, Alignment: 1}
	scope, accepted := c.fabric.ScopeCode(access.Scope)
	accepted = accepted && atomics.Scopes.Accepts(scope)
	accepted = accepted && atomics.Operations.Accepts(kind) && atomics.Orderings.Accepts(access.Ordering)
	switch contract := in.Contract.(type) {
	case ir.RMW:
		accepted = accepted && atomics.Kinds.Accepts(contract.Kind)
	case ir.CompareExchange:
		accepted = accepted && atomics.Orderings.Accepts(contract.Failure)
	}
	if kind != ir.Fence {
		proof.Alignment = max(atomics.Alignment, 1)
		if atomics.NaturalAlignment {
			proof.Alignment = in.Bytes()
		}
		accepted = accepted && access.Alignment >= uint64(proof.Alignment)
		accepted = accepted && atomics.Widths.Accepts(fabric.Width(in.Bytes())) && atomics.Granularities.Accepts(access.Granularity)
	}
	if kind != ir.Load && access.Ordering.Releases() {
		proof.Releases, proof.Visible = true, atomics.Release
		accepted = accepted && atomics.Release != fabric.Eventually
	}
	if !accepted {
		return proof, fmt.Errorf("the fabric's memory does not accept [%s]", in.Contract)
	}
	return proof, nil
}
