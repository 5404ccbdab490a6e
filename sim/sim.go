// Package sim says what the simulators have in common. An [Engine] launches one configuration
// of a kernel. In a program with threads its [Port] leads to a [Strand], which performs each
// memory [Action]. The packages below this one provide engines, strands and an [Observer].
package sim

import (
	"context"
	"errors"
)

// ErrCycleLimit matches the error of a launch or a thread that has run for too long.
var ErrCycleLimit = errors.New("the run has reached its cycle limit")

// Engine simulates one configuration, launch after launch, on the memory that it
// was made with.
type Engine interface {
	// Launch sets the parameters, runs until nothing can fire and fills results.
	// A fault in the simulated program is an *ir.Error with its source position.
	// After any error the engine must not be launched again. A [Profiler] then
	// returns the counts of as much as it ran.
	Launch(ctx context.Context, params, results []uint64) (Counts, error)
}

// Counts measures one launch.
type Counts struct {
	Cycles  uint64 // from the start to the last retirement
	Firings uint64
}
