package sim

import (
	"math/bits"

	"github.com/weft/weft/sim/memory"
)

// Banks maps addresses to sets of banks, as [Strand.Claim] takes them. The zero
// value is one bank.
type Banks struct {
	shift, last uint64
}

// NewBanks describes at most 64 banks that take turns every interleave bytes.
// Both numbers are powers of two.
func NewBanks(count, interleave int) Banks {
	return Banks{shift: uint64(bits.TrailingZeros(uint(interleave))), last: uint64(count - 1)}
}

// Touched returns the banks under an access that is no wider than the interleave.
func (b Banks) Touched(address memory.Address, size uint64) uint64 {
	return b.Of(address) | b.Of(address+size-1)
}

// Of returns the bank of a byte, which is that of its whole aligned word.
func (b Banks) Of(address memory.Address) uint64 {
	return 1 << (address >> (b.shift & 63) & b.last & 63)
}
