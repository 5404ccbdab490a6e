package ir

// Ordering is one of LLVM's atomic orderings. C's relaxed is Monotonic.
type Ordering uint8

// The orderings. The zero value is none of them, so a contract cannot omit one.
const (
	Unordered Ordering = iota + 1
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

// Acquires reports whether later effects must wait for an access of this ordering.
func (o Ordering) Acquires() bool { return o == Acquire || o == AcqRel || o == SeqCst }

// Releases reports whether an access of this ordering must wait for earlier effects.
func (o Ordering) Releases() bool { return o == Release || o == AcqRel || o == SeqCst }

// ScopeKind tells the three kinds of synchronization scope apart.
type ScopeKind uint8

// The kinds of scope.
const (
	SystemScope ScopeKind = iota
	SingleThreadScope
	TargetScope
)

// Scope is the set of threads with which an atomic access synchronizes.
// The zero value is the whole system.
type Scope struct {
	Kind ScopeKind
	Key  ScopeKey // only for TargetScope
}

// ScopeKey names a scope in the namespace of the target that defines it.
type ScopeKey struct {
	Target string
	Name   string
}

// Granularity says what the atomic objects of a vector access are.
type Granularity uint8

// The granularities.
const (
	Scalar       Granularity = iota // not a vector access
	WholePayload                    // the vector is one atomic object
	PerLane                         // each active lane is an atomic object of its own
)

// RMWKind is the update that an atomic read-modify-write applies.
type RMWKind uint8

// The kinds of LLVM's atomicrmw. Images store these numbers.
const (
	RMWXchg RMWKind = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWFMaximum
	RMWFMinimum
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
)

// Contract is what a memory actor promises to software. It is one of [Plain], [Update],
// [Atomic], [RMW], [CompareExchange] and [FenceContract], and is the only owner
// of an access's ordering, scope and volatility.
type Contract interface {
	// String returns the text that [ParseContract] reads.
	String() string
	isContract()
}

// Plain is the contract of a load or store that is not atomic.
type Plain struct {
	Volatile bool
}

// Update is the contract of a read-modify-write that is not atomic. To the program it is a plain
// load and a plain store. A bank does both at once, so one update need not wait for the last.
type Update struct {
	Kind RMWKind // one that [RMWKind.Op] knows
}

// Atomic is the contract of an atomic load or store.
type Atomic struct {
	Ordering    Ordering
	Scope       Scope
	Alignment   uint64 // bytes that the source guarantees; a power of two
	Granularity Granularity
	Volatile    bool
}

// RMW is the contract of an atomic read-modify-write.
type RMW struct {
	Kind   RMWKind
	Access Atomic
}

// CompareExchange is the contract of an atomic compare-and-exchange.
type CompareExchange struct {
	Success     Ordering
	Failure     Ordering
	Scope       Scope
	Alignment   uint64
	Granularity Granularity
	Weak        bool
	Volatile    bool
}

// FenceContract is the contract of a fence.
type FenceContract struct {
	Ordering Ordering
	Scope    Scope
}

func (Plain) isContract()           {}
func (Update) isContract()          {}
func (Atomic) isContract()          {}
func (RMW) isContract()             {}
func (CompareExchange) isContract() {}
func (FenceContract) isContract()   {}

// AccessOf returns what every contract but [Plain] and [Update] has in common. The ordering of
// a compare-exchange is that of its success, and a fence has no alignment.
func AccessOf(contract Contract) (access Atomic, atomic bool) {
	switch c := contract.(type) {
	case Atomic:
		return c, true
	case RMW:
		return c.Access, true
	case CompareExchange:
		return c.access(), true
	case FenceContract:
		return Atomic{Ordering: c.Ordering, Scope: c.Scope}, true
	default:
		return Atomic{}, false
	}
}

// WithScope returns contract in another scope. A [Plain] one has none.
func WithScope(contract Contract, scope Scope) Contract {
	switch c := contract.(type) {
	case Atomic:
		c.Scope = scope
		return c
	case RMW:
		c.Access.Scope = scope
		return c
	case CompareExchange:
		c.Scope = scope
		return c
	case FenceContract:
		c.Scope = scope
		return c
	default:
		return contract
	}
}

// IsOrdinary reports whether a contract is neither atomic nor volatile.
func IsOrdinary(contract Contract) bool {
	_, updates := contract.(Update)
	return updates || contract == Plain{}
}

// Publishes reports whether an access is a release. A seq_cst load is none.
func Publishes(kind Kind, contract Contract) bool {
	access, _ := AccessOf(contract)
	return kind != Load && access.Ordering.Releases()
}
