// Package memtime decides when memory serves an access: whether a request is granted in its
// cycle, and when its result leaves. Values come from the space, or from a strand.
package memtime

import (
	"math/bits"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

// Banks maps addresses to banks. The zero value is one bank.
type Banks struct {
	shift, last uint8
}

// NewBanks describes at most 64 banks that take turns every interleave bytes.
// Both numbers are powers of two.
func NewBanks(count, interleave int) Banks {
	return Banks{shift: uint8(bits.TrailingZeros(uint(interleave))), last: uint8(count - 1)}
}

// Field returns where an address holds its bank's number: that is address>>shift & mask.
func (b Banks) Field() (shift, mask uint8) { return b.shift, b.last }

// Touched returns the banks under an access that is no wider than the interleave.
func (b Banks) Touched(address memory.Address, size uint64) sim.BankSet {
	return b.of(address) | b.of(address+size-1)
}

// Spanned is [Banks.Touched] for an access of any size.
func (b Banks) Spanned(address memory.Address, size uint64) sim.BankSet {
	banks := b.of(address + size - 1)
	for offset := uint64(0); offset < size; offset += 1 << max(b.shift&63, leastShift) {
		banks |= b.of(address + offset)
	}
	return banks
}

// leastShift is that of the narrowest interleave.
const leastShift = 3

func (b Banks) of(address memory.Address) sim.BankSet {
	return 1 << (address >> (b.shift & 63) & uint64(b.last) & 63)
}
