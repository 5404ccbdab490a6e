// Package system joins weft to an outside system simulator, which then owns admission,
// timing, values, caches and coherence. The two talk over the simulator's standard input and
// output, as docs/guides/system.md describes.
//
// A run that uses one takes three things from it: the bytes of its space, the provider of
// its consistency engine, and a wrapper around its first strand.
package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/sim"
)

const (
	protocolName    = "weft-system"
	protocolVersion = "1"
)

// DefaultTimeout is how long a simulator may keep weft waiting, unless [Options] says otherwise.
const DefaultTimeout = 30 * time.Second

// Options describes the simulator to start.
type Options struct {
	Command []string      // the program and its arguments; no shell reads them
	Timeout time.Duration // for each answer; 0 means DefaultTimeout
	// Stderr, unless nil, gets the simulator's standard error, from another goroutine.
	Stderr io.Writer
}

// Simulator is a running system simulator. It is not safe for concurrent use.
type Simulator struct {
	link    *link
	space   *memory.Space
	offered []string // the names of its devices
	actions *provider
}

// Start starts a simulator and delegates space to it, which must have no allocations yet.
// The simulator is killed when ctx ends. The caller must call [Simulator.Close].
func Start(ctx context.Context, space *memory.Space, options Options) (*Simulator, error) {
	switch {
	case len(options.Command) == 0:
		return nil, errors.New("the system simulator's command is empty")
	case options.Timeout < 0:
		return nil, fmt.Errorf("the system simulator's timeout, %s, is negative", options.Timeout)
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	child, err := startChild(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot start the system simulator: %w", err)
	}
	s := &Simulator{link: newLink(child), space: space}
	if s.offered, err = s.greet(); err != nil {
		s.Close()
		return nil, err
	}
	s.actions = &provider{link: s.link, space: space, devices: map[memory.Address]bool{}, refused: map[sim.ThreadID]refusals{}}
	space.Delegate(backing{s.link})
	return s, nil
}

func (s *Simulator) greet() (devices []string, err error) {
	words, err := s.link.ask(protocolName + " " + protocolVersion)
	switch {
	case err != nil:
		return nil, err
	case len(words) < 2 || words[0] != protocolName:
		return nil, s.link.reject(fmt.Errorf("the answer is %s %s, and nothing else may go to the standard output",
			protocolName, protocolVersion))
	case words[1] != protocolVersion:
		return nil, s.link.reject(fmt.Errorf("this weft speaks only version %s of the protocol", protocolVersion))
	}
	return words[2:], nil
}

// Provider returns what performs the actions of the run's consistency engine.
func (s *Simulator) Provider() rc11.Provider { return s.actions }

// Strand wraps a run's first strand, so that it and all that it spawns leave admission and
// timing to the simulator. tileOf is nil unless threads take turns on tiles.
func (s *Simulator) Strand(timed sim.Strand, tileOf func(sim.ThreadID) int) sim.Strand {
	s.actions.seating.seat(timed.Thread())
	if s.actions.tileOf = tileOf; tileOf == nil {
		s.actions.tileOf = s.actions.seating.tileOf
	}
	return &strand{Strand: timed, actions: s.actions}
}

// Attach gives one of the simulator's devices its addresses and returns the first, or
// reports that the simulator has none of that name.
func (s *Simulator) Attach(name string) (base memory.Address, found bool, err error) {
	if !slices.Contains(s.offered, name) {
		return 0, false, nil
	}
	if base, err = s.space.Allocate(memory.Allocation{Kind: memory.Device, Name: name}); err != nil {
		return 0, true, err
	}
	s.actions.devices[base] = true
	s.link.tell("device %#x %s", base, name)
	return base, true, nil
}

// End says that the program has ended in a cycle, and checks that the simulator then exits
// without complaint.
func (s *Simulator) End(cycle uint64) error {
	return s.link.end(fmt.Sprintf("end %d", max(cycle, s.actions.now)))
}

// Close ends the simulator, by force if need be, and returns once it is gone.
func (s *Simulator) Close() { s.link.child.stop() }
