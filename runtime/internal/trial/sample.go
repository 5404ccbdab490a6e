package trial

import (
	"cmp"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
)

// Sample runs the calls of a candidate that a [Timing] has picked on the fabric, and the others on
// the host core. It has tiles of its own, so other candidates never displace its configurations.
type Sample struct {
	// HostCycles and FabricCycles are for the same calls, those that have returned.
	HostCycles, FabricCycles uint64
	// Fault is the first error of a call on the fabric. It may only mean that another thread ended the program.
	Fault error

	calls   uint64
	running int // on the fabric, in any thread
	pending []pickedCall
	tiles   map[*process.Thread]*launch.Tile
}

// NewSample returns a sample for a run that makes the same calls as the timed one.
func NewSample(timed *Timing) *Sample {
	return &Sample{pending: timed.picked, tiles: map[*process.Thread]*launch.Tile{}}
}

// IsComplete reports whether each picked call has returned.
func (s *Sample) IsComplete() bool { return len(s.pending) == 0 && s.running == 0 }

// Tiles returns how many tiles the sample has used. Each began with no configuration loaded.
func (s *Sample) Tiles() int { return len(s.tiles) }

// Call returns what runs in place of one of the candidate's parts.
func (s *Sample) Call(part ssa.FuncID, loaded *launch.Kernel) process.Call {
	return func(thread *process.Thread, args, results []uint64) error {
		number := s.calls
		if s.calls++; len(s.pending) == 0 || s.pending[0].number != number {
			return thread.Core.Call(part, args, results)
		}
		picked, before := s.pending[0], busyCycles(thread)
		s.pending, s.running = s.pending[1:], s.running+1
		if s.tiles[thread] == nil {
			s.tiles[thread] = thread.SpareTile()
		}
		if err := s.tiles[thread].Call(loaded, thread.Core, args, results); err != nil {
			s.Fault = cmp.Or(s.Fault, err)
			return err
		}
		s.running--
		s.HostCycles += picked.cycles
		s.FabricCycles += busyCycles(thread) - before
		return nil
	}
}
