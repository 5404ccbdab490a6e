// Package alignment holds runs and checks to one rule for the address of an atomic access.
package alignment

import (
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
)

// Holds reports whether size is a power of two, and address a multiple of both it and
// the alignment that the access promises.
func Holds(address memory.Address, size, promised uint64) bool {
	return size&(size-1) == 0 && address&(max(size, promised)-1) == 0
}

// Explain returns the fault of an access to a live allocation for which [Holds] is false.
func Explain(space *memory.Space, address memory.Address, size, promised uint64) error {
	if size&(size-1) != 0 {
		return fmt.Errorf("atomic access of %d bytes, which is not a power of two", size)
	}
	allocation, base, _ := space.Find(address)
	return fmt.Errorf("misaligned %d-byte atomic access at offset %d of %s: it needs an alignment of %d",
		size, address-base, allocation, max(size, promised))
}
