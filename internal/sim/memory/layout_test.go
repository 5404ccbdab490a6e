package memory_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"
	"unsafe"

	"github.com/weft/weft/internal/sim/memory"
)

func malloc(t *testing.T, s *memory.Space, size uint64) memory.Address {
	t.Helper()
	address, err := s.AllocateFor(0, memory.Allocation{Kind: memory.Heap, Size: size, Align: memory.HeapAlignment})
	must(t, err)
	return address
}

// The distances are those of glibc 2.36 on x86-64.
func TestHeapBlocksLieAsGlibcPutsThem(t *testing.T) {
	s := memory.NewSpace(memory.DefaultLimit)
	for size, want := range map[uint64]uint32{0: 32, 24: 32, 25: 48, 100: 112, 8192: 8208} {
		first, second := malloc(t, s, size), malloc(t, s, size)
		if got := uint32(second - first); got != want {
			t.Errorf("blocks of %d bytes are %d apart, want %d", size, got, want)
		}
		wantFault(t, s.Store(first+uint64(want), 1, 0), memory.OutOfBounds)
		must(t, s.FreeFor(0, first, memory.Heap))
		if third := malloc(t, s, size); uint32(third) != uint32(first) {
			t.Errorf("%#x is not in the place of the freed %#x", third, first)
		}
		wantFault(t, s.Store(first, 1, 0), memory.Freed)
	}
	if large := malloc(t, s, 1<<20); large%4096 != 16 {
		t.Errorf("a large block is at %#x", large)
	}
}

func TestLiveAllocationsAreAlignedAndDisjointInTheirLowerHalves(t *testing.T) {
	type placed struct {
		memory.Allocation
		base memory.Address
	}
	s, random := memory.NewSpace(memory.DefaultLimit), rand.New(rand.NewPCG(1, 2))
	var live []placed
	for range 5000 {
		if last := len(live) - 1; last >= 0 && random.IntN(21) < 10 {
			must(t, s.FreeFor(0, live[last].base, live[last].Kind))
			live = live[:last]
			continue
		}
		a := memory.Allocation{Kind: memory.Kind(random.IntN(3)), Size: 1 + random.Uint64N(200), Align: 1 << random.IntN(14)}
		base, err := s.AllocateFor(0, a)
		must(t, err)
		if base%a.Align != 0 {
			t.Fatalf("%#x is not aligned to %d", base, a.Align)
		}
		for _, other := range live {
			if uint64(uint32(base-other.base)) < other.Size || uint64(uint32(other.base-base)) < a.Size {
				t.Fatalf("%s at %#x overlaps %s at %#x", a, base, other.Allocation, other.base)
			}
		}
		live = append(live, placed{a, base})
	}
}

func TestAFarIndexIsBlamedOnItsOwnAllocation(t *testing.T) {
	s := memory.NewSpace(memory.DefaultLimit)
	malloc(t, s, 8)
	block := malloc(t, s, 40)
	malloc(t, s, 8)
	for _, offset := range []int64{-1 << 31, -1 << 29, -1, 40, 1<<31 - 1} {
		_, err := s.Load(block+uint64(offset), 1)
		if fault, ok := errors.AsType[*memory.Fault](err); !ok || fault.Offset != offset || fault.Target.Size != 40 {
			t.Errorf("offset %d gives %v", offset, err)
		}
	}
}

func TestResize(t *testing.T) {
	s := memory.NewSpace(memory.DefaultLimit)
	hemmedIn, last := malloc(t, s, 8), malloc(t, s, 8)
	if !s.Resize(0, hemmedIn, 24) || s.Resize(0, hemmedIn, 25) {
		t.Error("a block does not grow exactly as far as its neighbour")
	}
	must(t, s.Store(last, 8, 7))
	for _, size := range []uint64{16, 1000, 600, 900, 100_000, 20} {
		old := s.Remaining(last)
		must(t, s.Fill(last+8, 0xff, old-8))
		if !s.Resize(0, last, size) {
			t.Fatalf("the last block does not go from %d to %d bytes", old, size)
		}
		wantWord(t, s, last, 8, 7)
		if size > old {
			wantWord(t, s, last+old, 8, 0)
		}
		wantFault(t, s.Store(last+size, 1, 0), memory.OutOfBounds)
	}
}

func TestSmallAllocationsTakeLittleRealMemory(t *testing.T) {
	const count, mostBytesEach = 250_000, 56
	heapBytes := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	before, s := heapBytes(), memory.NewSpace(memory.DefaultLimit)
	for range count {
		malloc(t, s, 16)
	}
	if each := (heapBytes() - before) / count; each > mostBytesEach {
		t.Errorf("a block of 16 bytes takes %d, with a window of %d", each, unsafe.Sizeof(s.Windows()[0]))
	}
	runtime.KeepAlive(s)
}
