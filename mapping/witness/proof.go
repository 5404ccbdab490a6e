package witness

import "github.com/weft/weft/fabric"

// Service is a part of a fabric's memory.
type Service uint8

// The services.
const (
	Plain   Service = iota // every port has it, so it needs no proof
	Atomics                // Fabric.Atomics
	MMIO                   // Fabric.MMIO
)

// Proof says how memory keeps the contract of a slot's actor. It is the zero value
// for a plain access to RAM, and for a slot that makes no access.
type Proof struct {
	Service   Service
	Alignment int // that the service needs of this access; the contract guarantees it
	// Releases says that the access is a release, and Visible when it takes effect.
	Releases bool
	Visible  fabric.Visibility
}
