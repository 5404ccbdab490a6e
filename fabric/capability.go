package fabric

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// maxScopes bounds a target's own scopes, which share a field of an image with LLVM's two.
const maxScopes = 62

const (
	defaultTarget = "weft"
	maxAlignment  = 1 << 12
)

// Domain is the values of one property that memory accepts. The zero value accepts
// all, and a description narrows it.
type Domain[T ~uint8] struct {
	refused uint64
}

// Accepts reports whether value is in d.
func (d Domain[T]) Accepts(value T) bool { return d.refused&(1<<value) == 0 }

// Width is the bytes of an access.
type Width uint8

// ScopeCode numbers the scopes of one fabric: the system, a single thread, and then
// those of Fabric.Scopes. Images store these numbers.
type ScopeCode uint8

// Visibility says when other threads can see what a release publishes.
type Visibility uint8

// The moments of visibility.
const (
	AtLinearization Visibility = iota
	ByRetirement               // memory acknowledges it later, and the release waits for that
	Eventually                 // nothing acknowledges it, so no release can be kept
)

var visibilityNames = []string{AtLinearization: "linearization", ByRetirement: "retirement", Eventually: "eventually"}

func (v Visibility) String() string { return nameAt(visibilityNames, int(v)) }

// Atomics is what memory can do atomically. The zero value can do everything.
type Atomics struct {
	// An access must be aligned to Alignment bytes, unless that is 0, and to its own
	// width if NaturalAlignment is set.
	Alignment        int
	NaturalAlignment bool

	Operations    Domain[ir.Kind] // ir.Load to ir.Fence
	Widths        Domain[Width]
	Kinds         Domain[ir.RMWKind]
	Orderings     Domain[ir.Ordering]
	Scopes        Domain[ScopeCode]
	Granularities Domain[ir.Granularity]
	Release       Visibility
	// Acknowledge is 0 for the default; read it with [Fabric.AcknowledgeLatency].
	Acknowledge int
}

// Updates reports whether the banks can make an [ir.Update], whose address may have any alignment.
func (a *Atomics) Updates(kind ir.RMWKind, of arith.Type) bool {
	aligns := a.NaturalAlignment || a.Alignment > 1
	return !aligns && a.Operations.Accepts(ir.AtomicRMW) && a.Kinds.Accepts(kind) && a.Widths.Accepts(Width(of.Bytes()))
}

// MMIO is the service through which ports reach devices. The zero value takes any
// access, and shows it to the device once and whole.
type MMIO struct {
	Widths Domain[Width]
	// Splits, Replays and Traps say that a device may see an access in pieces, may
	// see it more than once, and may answer with a fault.
	Splits, Replays, Traps bool
}

// ScopeCode returns the number of a scope, if f has it.
func (f *Fabric) ScopeCode(scope ir.Scope) (ScopeCode, bool) {
	if scope.Kind != ir.TargetScope {
		return ScopeCode(scope.Kind), true
	}
	index := f.Scopes.Index(scope.Key)
	return ScopeCode(int(ir.TargetScope) + index), index >= 0
}

// Scope is the inverse of [Fabric.ScopeCode].
func (f *Fabric) Scope(code ScopeCode) (ir.Scope, bool) {
	switch index := int(code) - int(ir.TargetScope); {
	case index < 0:
		return ir.Scope{Kind: ir.ScopeKind(code)}, true
	case index < len(f.Scopes.Scopes):
		return ir.Scope{Kind: ir.TargetScope, Key: ir.ScopeKey{Target: f.Scopes.Target, Name: f.Scopes.Scopes[index].Name}}, true
	default:
		return ir.Scope{}, false
	}
}

func (f *Fabric) checkCapabilities() error {
	if f.Atomics.Release > Eventually {
		return fmt.Errorf("%d is not a moment of visibility", f.Atomics.Release)
	}
	if f.Atomics.Alignment != 0 {
		if f.Atomics.NaturalAlignment {
			return errors.New("the alignment of atomics is either natural or a number")
		}
		if err := f.Atomics.alignment().check(f.Atomics.Alignment); err != nil {
			return err
		}
	}
	return cmp.Or(f.checkPorts(), checkScopes(f.Scopes))
}

func (a *Atomics) alignment() setting {
	return setting{key: "alignment", value: &a.Alignment, min: 1, max: maxAlignment, powerOfTwo: true}
}

func groupSize(tiles *int) setting { return setting{key: "tiles", value: tiles, min: 1, max: maxTiles} }

func checkScopes(table ir.ScopeTable) error {
	if len(table.Scopes) > maxScopes {
		return fmt.Errorf("the fabric has %d scopes, but the limit is %d", len(table.Scopes), maxScopes)
	}
	taken := slices.Clone(builtInScopes)
	for _, scope := range table.Scopes {
		if err := errors.Join(checkName(table.Target), checkName(scope.Name)); err != nil {
			return err
		}
		if slices.Contains(taken, scope.Name) {
			return fmt.Errorf("there is already a scope called %s", scope.Name)
		}
		if scope.Tiles != 0 && (scope.Local || groupSize(nil).check(scope.Tiles) != nil) {
			return fmt.Errorf("the scope %s holds one thread, all threads, or groups of 1 to %d tiles", scope.Name, maxTiles)
		}
		taken = append(taken, scope.Name)
	}
	return nil
}
