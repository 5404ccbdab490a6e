package ssa

// Landing says which C++ exceptions stop at a call, on their way out of it.
//
// Such a call has two more results than its callee: a Ptr that is null unless an exception has stopped, and
// an I32 that tells which clause took it. The code after the call branches on the first. Any other call lets
// exceptions pass, so nothing is added where nothing is caught or destroyed.
type Landing struct {
	Clauses []Clause // the first that applies takes the exception
	Cleans  bool     // if none applies, it stops all the same, and goes on after the destructors
}

// LandingResults is how many results a [Landing] adds.
const LandingResults = 2

// Clause is a handler, or an exception specification.
type Clause struct {
	// Types are addresses of std::type_info. A handler has one, or none if it catches everything.
	Types []Value
	// Filters marks a specification. It applies to the exceptions that match none of its types.
	Filters bool
}

// The selectors of a landing, apart from those of types.
const (
	CleanupSelector uint64 = 0
	AnySelector     uint64 = 1
	FilterSelector  uint64 = 1<<32 - 1
)

// SelectorOf returns the selector with which a handler for a type takes an exception.
func SelectorOf(typeInfo Value) uint64 { return AnySelector + 1 + typeInfo.Bits }

// Returned returns the results of a call that come from its callee.
func (i *Instr) Returned() []ValueID {
	if i.Landing == nil {
		return i.Results
	}
	return i.Results[:len(i.Results)-LandingResults]
}
