package failure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

const (
	maxLookback = 1 << 12
	maxNamed    = 6 // in a message
)

// Lookback says how recently a read must have fired to count as spinning, in a
// launch that has run for so many cycles.
func Lookback(cycles uint64) uint64 { return min(cycles/4, maxLookback) }

// Spins gathers the reads that a kernel keeps making.
type Spins struct {
	shared, plain []sim.Spin
}

// Add adds a read whose latest access was of size bytes at address.
func (s *Spins) Add(space *memory.Space, actor string, pos ir.Position, contract ir.Contract, address, size uint64) {
	found := sim.Spin{Actor: actor, Pos: pos, Bytes: sim.Range{Address: address, Size: size}}
	if allocation, base, live := space.Find(address); live {
		found.Bytes.Symbol, found.Bytes.Offset = allocation.Name, address-base
	}
	if ir.IsOrdinary(contract) {
		s.plain = append(s.plain, found)
	} else {
		s.shared = append(s.shared, found)
	}
}

// Sorted puts atomic and volatile reads first, as those are what a loop waits on.
func (s *Spins) Sorted() []sim.Spin { return slices.Concat(s.shared, s.plain) }

// Overrun is the error for a kernel at its limit of cycles. It lies at the first
// spin, or at pos if that has no line.
func Overrun(kernel string, pos ir.Position, limit uint64, spins []sim.Spin) error {
	if len(spins) > 0 && spins[0].Pos.Line != 0 {
		pos = spins[0].Pos
	}
	var text strings.Builder
	for _, s := range spins[:min(len(spins), maxNamed)] {
		fmt.Fprintf(&text, "; %s", s)
	}
	if len(spins) > maxNamed {
		fmt.Fprintf(&text, "; so do %d more", len(spins)-maxNamed)
	}
	return &ir.Error{
		Pos:    pos,
		Cause:  limitError(fmt.Sprintf("%s is still running after %d cycles%s", kernel, limit, text.String())),
		Remedy: "look for an endless loop, or raise the limit on cycles",
	}
}

type limitError string

func (e limitError) Error() string { return string(e) }
func (limitError) Unwrap() error   { return sim.ErrCycleLimit }
