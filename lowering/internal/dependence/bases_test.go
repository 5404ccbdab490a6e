package dependence

import (
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

func TestAPointerAheadOfItsArrayBelongsToIt(t *testing.T) {
	kernel := tree.New("kernel", ir.Position{})
	b := tree.Builder{Tree: kernel, Region: kernel.Top}
	allocation := func(address uint64) *tree.Node { return AllocationOf(b, b.Word(arith.Ptr, address)) }
	const start, largest, next = 7 << 32, 1<<31 - 1, 8 << 32
	for _, address := range []uint64{start - 8, start - 1<<20, start + largest} {
		if allocation(address) != allocation(start) || allocation(address) == allocation(next) {
			t.Errorf("%#x is not taken for a pointer into the allocation at %#x", address, uint64(start))
		}
	}
}
