package plan

import "github.com/weft/weft/engine/internal/program"

// Slot names a word that a pipeline computes once per binding. Slots count from one.
type Slot int

// Operand is a slot or, without one, the constant Bits.
type Operand struct {
	Slot Slot
	Bits uint64
}

// zero is also the fault word of a value that cannot be unknown.
var zero Operand

func constantWord(n int) Operand { return Operand{Bits: uint64(n)} }

func operandsOf(slots []Slot) []Operand {
	operands := make([]Operand, len(slots))
	for i, slot := range slots {
		operands[i].Slot = slot
	}
	return operands
}

// Op is one operation of a pipeline. Those after it run for each binding that it yields.
type Op struct {
	Kind    OpKind
	Args    []Operand
	Results []Slot

	// Access is set if the operation reads what the runtime stores.
	Access *Access
	// Stride is the words of one entry of a span, or of one stored row.
	Stride int

	Type       program.Type // of the operands
	ResultType program.Type
	Operator   program.Op
	Comparison program.Comparison
	Service    Service
	// Detail is a service's shape, function or type, or the RangeFlags of a Range.
	Detail int

	Fold program.Fold
	Body []*Op
	// Contribution is the value and the fault word of each binding of Body.
	Contribution []Operand

	// Note says what the operation is for, if that is worth explaining.
	Note string
}

// OpKind says what an operation does.
type OpKind uint8

// The kinds of operation, with their arguments and results. A span is the address of some
// consecutive entries, and their number. Flags are 1 or 0.
const (
	Find       OpKind = iota // a whole tuple → whether it is visible, its state
	Locate                   // key → the span of its entries in an arrangement
	Shards                   // → a span whose entries are the spans of a relation's rows
	Narrow                   // span, bound → the part of the span whose first words compare so with the bound
	Expand                   // a span that is not empty → the words of each entry
	Fetch                    // address → the words there
	Visible                  // state → whether it is in the view
	StateOf                  // reference to a row → whether it is visible, its state
	AnyVisible               // span, its stride → whether an entry ends with a reference to a visible row
	Test                     // left, right, fault: passes if Comparison holds or the fault is not 0
	Compute                  // operands → value and, if it can fail, 1 when it does
	Choose                   // condition, a, b → a if the condition is not 0, else b
	Hash                     // words → their hash

	// The runtime does the rest between two kernels.

	Call      // arguments → 1 if Service succeeds, and its results
	Range     // from, to, step, wanted → each value
	Aggregate // the slots that Body reads → value, 1 if any contributed, fault word
	Distinct  // may drop the bindings that agree with an earlier one in all that is still needed
)

// The RangeFlags say which of a Range's last two arguments count. With a wanted value it may skip the others.
const (
	RangeHasStep = 1 << iota
	RangeHasWanted
)

// Access is a way in which a kernel reads a relation.
type Access struct {
	Kind        AccessKind
	Relation    *program.Relation
	Arrangement *Arrangement // of an EntriesAccess
	View        View
	// HasStates says that the relation is one of Plan.Changing.
	HasStates bool
}

// AccessKind says what the runtime passes for an access.
type AccessKind uint8

// The kinds of access.
const (
	RowsAccess AccessKind = iota
	EntriesAccess
	ShardsAccess
)

// Service is an operation on symbols, records or floats, which the runtime performs between two kernels.
type Service uint8

// The services.
const (
	Pack Service = iota
	Unpack
	Order // of two symbols, as -1, 0 or 1
	Concat
	Length
	Substring
	Print
	Parse
	Ordinal
	Contains
	Matches
	Math
)
