package ir

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/weft/weft/ir/arith"
)

// maxAlignment is LLVM's limit.
const maxAlignment = 1 << 32

// The orderings that LLVM allows, by use.
var (
	loadOrderings    = []Ordering{Unordered, Monotonic, Acquire, SeqCst}
	storeOrderings   = []Ordering{Unordered, Monotonic, Release, SeqCst}
	updateOrderings  = []Ordering{Monotonic, Acquire, Release, AcqRel, SeqCst}
	failureOrderings = []Ordering{Monotonic, Acquire, SeqCst}
	fenceOrderings   = []Ordering{Acquire, Release, AcqRel, SeqCst}
)

// VerifyContract reports how a's contract is illegal for its kind, type, lanes or
// binding. It does not look at a's inputs.
func (a *Actor) VerifyContract() error {
	return cmp.Or(a.verifyAccess(), a.verifyLanes(), a.verifyVector(), a.verifyBinding(), a.verifySpeculation())
}

func (a *Actor) verifyAccess() error {
	if a.Contract == nil {
		if a.Kind.AccessesMemory() && !a.Kind.UsesQueue() {
			return errors.New("has no contract")
		}
		return nil
	}
	if a.Kind.AccessesMemory() && a.Kind != Fence && a.Type == arith.None {
		return errors.New("an access needs the type of a value")
	}
	switch contract := a.Contract.(type) {
	case Plain:
		if a.Kind == Load || a.Kind == Store {
			return nil
		}
	case Update:
		if a.Kind == AtomicRMW {
			return contract.verify(a.Type)
		}
	case Atomic:
		if a.Kind == Load {
			return contract.verify(a.Type, loadOrderings)
		}
		if a.Kind == Store {
			return contract.verify(a.Type, storeOrderings)
		}
	case RMW:
		if a.Kind == AtomicRMW {
			return contract.verify(a.Type)
		}
	case CompareExchange:
		if a.Kind == CmpXchg {
			return contract.verify(a.Type)
		}
	case FenceContract:
		if a.Kind == Fence {
			return verifySynchronization(contract.Ordering, fenceOrderings, contract.Scope)
		}
	}
	return fmt.Errorf("cannot have the contract [%s]", a.Contract)
}

func (a *Actor) verifyBinding() error {
	access, _ := AccessOf(a.Contract)
	if a.MMIO && a.Contract != (Plain{Volatile: true}) && (!access.Volatile || access.Granularity == PerLane) {
		return errors.New("only a volatile access that is not per_lane can be bound to mmio")
	}
	return nil
}

func (c Atomic) verify(t arith.Type, allowed []Ordering) error {
	if err := verifySynchronization(c.Ordering, allowed, c.Scope); err != nil {
		return err
	}
	switch {
	case t.Bits() < 8 || bits.OnesCount(uint(t.Bits())) != 1:
		return fmt.Errorf("an atomic access is 8, 16, 32 or 64 bits wide, not %d", t.Bits())
	case bits.OnesCount64(c.Alignment) != 1 || c.Alignment > maxAlignment:
		return fmt.Errorf("alignment %d is not a power of two up to 2^32", c.Alignment)
	case c.Granularity > PerLane:
		return fmt.Errorf("%d is not a granularity", c.Granularity)
	case c.Granularity == WholePayload && !t.IsInt():
		return fmt.Errorf("whole_payload needs a vector packed into an integer, not %s", t)
	}
	return nil
}

func (c Update) verify(t arith.Type) error {
	if _, ordinary := c.Kind.Op(); !ordinary {
		return fmt.Errorf("an update cannot be of kind %s", c.Kind)
	}
	return RMW{Kind: c.Kind, Access: Atomic{Ordering: Monotonic, Alignment: 1}}.verify(t)
}

func (c RMW) verify(t arith.Type) error {
	onFloats := c.Kind >= RMWFAdd && c.Kind <= RMWFMinimum
	switch {
	case int(c.Kind) >= len(rmwNames):
		return fmt.Errorf("%d is not a kind of update", c.Kind)
	case onFloats && !t.IsFloat(), !onFloats && c.Kind != RMWXchg && !t.IsInt():
		return fmt.Errorf("%s is not defined on %s", c.Kind, t)
	}
	return c.Access.verify(t, updateOrderings)
}

func (c CompareExchange) verify(t arith.Type) error {
	switch {
	case t.IsFloat():
		return fmt.Errorf("compares integers or pointers, not %s", t)
	case !slices.Contains(failureOrderings, c.Failure):
		return fmt.Errorf("failure ordering %s is not one of %v", c.Failure, failureOrderings)
	}
	return c.access().verify(t, updateOrderings)
}

// access returns the atomic access that c makes when it succeeds.
func (c CompareExchange) access() Atomic {
	return Atomic{
		Ordering: c.Success, Scope: c.Scope, Alignment: c.Alignment,
		Granularity: c.Granularity, Volatile: c.Volatile,
	}
}

func verifySynchronization(ordering Ordering, allowed []Ordering, scope Scope) error {
	switch {
	case !slices.Contains(allowed, ordering):
		return fmt.Errorf("ordering %s is not one of %v", ordering, allowed)
	case scope.Kind > TargetScope:
		return fmt.Errorf("%d is not a kind of scope", scope.Kind)
	case scope.Kind == TargetScope && (scope.Key.Target == "" || scope.Key.Name == ""):
		return fmt.Errorf("scope %s needs both a target and a name", scope)
	case scope.Kind != TargetScope && scope.Key != ScopeKey{}:
		return fmt.Errorf("scope %s cannot have a target's key", scope)
	}
	return nil
}
