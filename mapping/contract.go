package mapping

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
)

// ContractError says that a fabric's memory cannot keep an actor's contract. The
// host core can still run the kernel.
type ContractError struct {
	Graph, Fabric string // their names
	Actor         string
	Pos           ir.Position
	Contract      ir.Contract
	// Key is the key of the fabric's description that rules the contract out, such
	// as "memory.atomics.widths".
	Key    string
	Reason string
}

func (e *ContractError) Error() string {
	return ir.Errorf(e.Pos, "fabric %s cannot keep the contract [%s] of %s in %s: %s", e.Fabric, e.Contract, e.Actor, e.Graph, e.Reason).
		WithRemedy("change the access, or the fabric's %s", e.Key).Error()
}

// objection is why memory cannot serve an actor.
type objection struct {
	key, reason string
}

// objectUnless returns nil if the fabric is able.
func objectUnless(able bool, key, format string, args ...any) *objection {
	if able {
		return nil
	}
	return &objection{key, fmt.Sprintf(format, args...)}
}

// proveContracts returns an error for the first actor that f cannot serve: a [*ContractError] if memory is the reason.
func proveContracts(g *ir.Graph, f *fabric.Fabric) error {
	for id := range g.Actors {
		actor := &g.Actors[id]
		if (actor.Kind == ir.Lead || actor.Speculation != ir.Certain) && !f.Features.Has(fabric.Speculation) {
			return ir.Errorf(actor.Pos, "%s in %s runs ahead of its loop's exit, and fabric %s cannot speculate", g.ActorName(ir.ActorID(id)), g.Name, f.Name).
				WithRemedy("compile the kernel for this fabric, or set features.speculation")
		}
		if o := objectTo(actor, f); o != nil {
			return &ContractError{
				Graph: g.Name, Fabric: f.Name, Actor: g.ActorName(ir.ActorID(id)), Pos: actor.Pos,
				Contract: actor.Contract, Key: o.key, Reason: o.reason,
			}
		}
	}
	return nil
}

func objectTo(actor *ir.Actor, f *fabric.Fabric) *objection {
	access, atomic := ir.AccessOf(actor.Contract)
	if update, updates := actor.Contract.(ir.Update); updates {
		return objectUnless(f.Atomics.Updates(update.Kind, actor.Type), "memory.atomics", "its banks cannot make this update at any address")
	}
	o := objectToWidth(actor, &f.Memory)
	if actor.MMIO {
		o = cmp.Or(o, objectToDevice(actor, &f.MMIO))
	}
	if atomic {
		o = cmp.Or(o, objectToSynchronization(actor, access, f))
	}
	if atomic && actor.Kind != ir.Fence {
		o = cmp.Or(o, objectToObject(actor, access, &f.Atomics))
	}
	return o
}

// objectToWidth objects to an access that a port cannot take whole. Plain ones have been split already.
func objectToWidth(actor *ir.Actor, memory *fabric.Memory) *objection {
	const key = "memory.port_width"
	return cmp.Or(
		objectUnless(actor.AccessBytes() <= memory.Width(), key,
			"the access must not be split, but it has %d bytes and a port takes %d", actor.AccessBytes(), memory.Width()),
		objectUnless(!actor.Vector.Masked || memory.HasWidePorts(), key, "the access must not be split, but only a wide port takes a mask"),
	)
}

func objectToDevice(actor *ir.Actor, service *fabric.MMIO) *objection {
	width := fabric.Width(actor.Type.Bytes())
	return cmp.Or(
		objectUnless(!service.Splits, "memory.mmio.splits", "its MMIO service would split the access"),
		objectUnless(!service.Replays, "memory.mmio.replays", "its MMIO service would replay the access"),
		objectUnless(!service.Traps, "memory.mmio.traps", "its MMIO service may trap, and a graph has no exceptions"),
		objectUnless(service.Widths.Accepts(width), "memory.mmio.widths", "its MMIO service has no accesses of %d bits", 8*width),
	)
}

func objectToSynchronization(actor *ir.Actor, access ir.Atomic, f *fabric.Fabric) *objection {
	atomics, failure := &f.Atomics, access.Ordering
	if exchange, ok := actor.Contract.(ir.CompareExchange); ok {
		failure = exchange.Failure
	}
	scope, defined := f.ScopeCode(access.Scope)
	return cmp.Or(
		objectUnless(atomics.Operations.Accepts(actor.Kind), "memory.atomics.operations", "it lacks the atomic operation %s", actor.Kind),
		objectUnless(atomics.Orderings.Accepts(access.Ordering), "memory.atomics.orderings", "it lacks the ordering %s", access.Ordering),
		objectUnless(atomics.Orderings.Accepts(failure), "memory.atomics.orderings", "it lacks the ordering %s", failure),
		objectUnless(defined, "scopes", "it does not define the scope %s", access.Scope),
		objectUnless(atomics.Scopes.Accepts(scope), "memory.atomics.scopes", "its memory lacks the scope %s", access.Scope),
		objectUnless(!ir.Publishes(actor.Kind, actor.Contract) || atomics.Release != fabric.Eventually,
			"memory.atomics.release", "a release would retire before it is visible"),
	)
}

func objectToObject(actor *ir.Actor, access ir.Atomic, atomics *fabric.Atomics) *objection {
	width, needed := fabric.Width(actor.AccessBytes()), neededAlignment(actor, atomics)
	update, updates := actor.Contract.(ir.RMW)
	return cmp.Or(
		objectUnless(atomics.Widths.Accepts(width), "memory.atomics.widths", "it has no atomics of %d bits", 8*int(width)),
		objectUnless(access.Alignment >= uint64(needed), "memory.atomics.alignment",
			"it needs an alignment of %d bytes, and the source guarantees %d", needed, access.Alignment),
		objectUnless(!updates || atomics.Kinds.Accepts(update.Kind), "memory.atomics.kinds", "it lacks the update %s", update.Kind),
		objectUnless(atomics.Granularities.Accepts(access.Granularity), "memory.atomics.granularities",
			"it lacks the granularity %s", access.Granularity),
	)
}

func neededAlignment(actor *ir.Actor, atomics *fabric.Atomics) int {
	if atomics.NaturalAlignment {
		return actor.AccessBytes()
	}
	return max(atomics.Alignment, 1)
}

// proofOf returns the witness for an actor that [proveContracts] has passed.
func proofOf(actor *ir.Actor, f *fabric.Fabric) witness.Proof {
	_, atomic := ir.AccessOf(actor.Contract)
	if !atomic && !actor.MMIO {
		return witness.Proof{}
	}
	proof := witness.Proof{Service: witness.Atomics, Alignment: 1, Releases: ir.Publishes(actor.Kind, actor.Contract)}
	if actor.MMIO {
		proof.Service = witness.MMIO
	}
	if atomic && actor.Kind != ir.Fence {
		proof.Alignment = neededAlignment(actor, &f.Atomics)
	}
	if proof.Releases {
		proof.Visible = f.Atomics.Release
	}
	return proof
}

// recordProofs gives each slot of c the proof for its actor.
func recordProofs(c *witness.Configuration, g *ir.Graph, f *fabric.Fabric) {
	for i := range c.Slots {
		if slot := &c.Slots[i]; slot.Actor != witness.NoActor {
			slot.Proof = proofOf(&g.Actors[slot.Actor], f)
		}
	}
}
