// Package trace writes and reads the record of a run: JSON Lines, a [Header] and then
// one [Event] a line in the order of linearization.
//
// A trace holds only the choices that contracts and program order do not settle.
// Package audit derives the rest.
package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

const (
	formatName = "weft-trace"
	// firstVersion is written unless the run may have a vector access to show, or groups of tiles.
	firstVersion  = 1
	newestVersion = 2
)

// Header is what a trace says about its run.
type Header struct {
	Level  Level             `json:"level"`
	Memory consistency.Model `json:"memory"`
	Seed   uint64            `json:"seed"`
	// LocalScopes lists the target scopes that hold only the acting thread.
	LocalScopes []ir.ScopeKey `json:"local_scopes,omitempty"`
	// Groups lists those that hold groups of tiles.
	Groups ir.Groups `json:"groups,omitzero"`
	// Vectors says that events may have a [Vector].
	Vectors bool `json:"vectors,omitzero"`
}

func (h *Header) version() int {
	if h.Vectors || h.Groups.Exist() {
		return newestVersion
	}
	return firstVersion
}

type headerLine struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Header
}

// Level says how much a trace records. Each level includes those before it.
type Level uint8

// The levels.
const (
	MemoryEvents Level = iota // atomics, fences, volatiles and thread events
	Accesses                  // plain accesses and frees; the cycles of issue and retirement
	Firings                   // every firing of an actor
)

var levelNames = []string{MemoryEvents: "memory", Accesses: "accesses", Firings: "firings"}

func (l Level) String() string { return nameOf(levelNames, l) }

// MarshalText returns "memory", "accesses" or "firings".
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText is the inverse of [Level.MarshalText].
func (l *Level) UnmarshalText(text []byte) error {
	return parseName(levelNames, "trace level", text, l)
}

// EventKind says what an event reports.
type EventKind uint8

// The kinds of event.
const (
	MemoryLinearized  EventKind = iota + 1
	ObjectInitialized           // an atomic object starts a modification order with Written
	RangeAccessed               // a library function made a plain access of any length
	MemoryFreed
	ThreadSpawned
	ThreadFinished
	ThreadJoined
	ActorFired
	TraceEnded // so that a trace that was cut short can be told from a whole one
)

var eventNames = []string{
	MemoryLinearized: "MemoryLinearized", ObjectInitialized: "ObjectInitialized",
	RangeAccessed: "RangeAccessed", MemoryFreed: "MemoryFreed",
	ThreadSpawned: "ThreadSpawned", ThreadFinished: "ThreadFinished", ThreadJoined: "ThreadJoined",
	ActorFired: "ActorFired", TraceEnded: "TraceEnded",
}

func (k EventKind) String() string { return nameOf(eventNames, k) }

// MarshalText returns the name of k's constant.
func (k EventKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is the inverse of [EventKind.MarshalText].
func (k *EventKind) UnmarshalText(text []byte) error { return parseName(eventNames, "event", text, k) }

// Operation is what a memory action does.
type Operation uint8

// The operations.
const (
	Load Operation = iota + 1
	Store
	AtomicRMW
	CmpXchg
	Fence
)

var operationNames = []string{Load: "load", Store: "store", AtomicRMW: "atomic_rmw", CmpXchg: "cmpxchg", Fence: "fence"}

func (o Operation) String() string { return nameOf(operationNames, o) }

// MarshalText returns the name of the actor that performs o.
func (o Operation) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText is the inverse of [Operation.MarshalText].
func (o *Operation) UnmarshalText(text []byte) error {
	return parseName(operationNames, "operation", text, o)
}

func nameOf[Enum ~uint8](names []string, value Enum) string {
	if int(value) >= len(names) || names[value] == "" {
		return "invalid"
	}
	return names[value]
}

func parseName[Enum ~uint8](names []string, what string, text []byte, into *Enum) error {
	index := slices.Index(names, string(text))
	if index < 0 || len(text) == 0 {
		return fmt.Errorf("there is no %s %q; there are %s", what, text, strings.TrimPrefix(strings.Join(names, ", "), ", "))
	}
	*into = Enum(index)
	return nil
}

// Event is one line of a trace. Fields that do not apply to its kind are zero.
type Event struct {
	Kind  EventKind `json:"event"`
	Cycle uint64    `json:"cycle,omitzero"`
	// Thread events have a thread and an actor but no number.
	Occurrence

	Operation Operation `json:"operation,omitzero"`
	Contract  Contract  `json:"contract,omitzero"`
	Type      Type      `json:"type,omitzero"`

	Address Word   `json:"address,omitzero"`
	Size    uint64 `json:"size,omitzero"`
	Symbol  string `json:"symbol,omitzero"`
	Offset  uint64 `json:"offset,omitzero"` // of Address in its allocation

	Operand  *Word `json:"operand,omitzero"`  // of an update, or what a compare-exchange desires
	Expected *Word `json:"expected,omitzero"` // by a compare-exchange
	Read     *Word `json:"read,omitzero"`
	Written  *Word `json:"written,omitzero"` // a compare-exchange succeeded if it has this

	// Vector is set on a vector access, and on the start of an atomic object of two words. Type and
	// the four values above are then those of the first lane.
	Vector *Vector `json:"vector,omitzero"`

	ReadsFrom               *Reference `json:"reads_from,omitzero"`
	ModificationPredecessor *Reference `json:"modification_predecessor,omitzero"`
	SeqCstPredecessor       *Reference `json:"sequentially_consistent_predecessor,omitzero"`

	Issued  *uint64 `json:"issued,omitzero"`
	Retires *uint64 `json:"retires,omitzero"`

	Other *sim.ThreadID `json:"other_thread,omitzero"` // the one spawned or joined

	File   string `json:"file,omitzero"`
	Line   int32  `json:"line,omitzero"`
	Column int32  `json:"column,omitzero"`
}
