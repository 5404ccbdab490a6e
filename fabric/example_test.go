package fabric_test

import (
	"fmt"
	"log"

	"github.com/weft/weft/fabric"
)

func ExampleOpen() {
	f, err := fabric.Open("mesh8x8", []string{"rows=6", "memory.banks=16"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(f.Summary())
	// Output:
	// mesh8x8: 6×8 mesh, digest 4cc2e6458334
	//   PEs           48 (slots 32, queue depth 16, credits 128)
	//   links         1312 (hops per cycle 2)
	//   memory        ports 12, banks 16, interleave 8; latency: load 3, store 1, atomic 4
	//   integer       latency 1, in every PE
	//   multiply      latency 3, in every PE
	//   divide        latency 16, in 24 of the PEs
	//   float         latency 3 to 4, in every PE
	//   float_divide  latency 14, in 24 of the PEs
	//   elementary    latency 24, in 12 of the PEs
	//   area          233 mm² (an estimate)
}
