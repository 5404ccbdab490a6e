package memory_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
)

func allocate(t *testing.T, s *memory.Space, kind memory.Kind, size uint64) memory.Address {
	t.Helper()
	address, err := s.Allocate(memory.Allocation{Kind: kind, Name: "x", Size: size})
	must(t, err)
	return address
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantWord(t *testing.T, s *memory.Space, address memory.Address, size int, want uint64) {
	t.Helper()
	if got, err := s.Load(address, size); got != want || err != nil {
		t.Fatalf("%d bytes at %#x are %#x, %v; want %#x", size, address, got, err, want)
	}
}

func wantFault(t *testing.T, err error, want memory.FaultKind) {
	t.Helper()
	var fault *memory.Fault
	if !errors.As(err, &fault) || fault.Kind != want {
		t.Errorf("got %v, want a fault of kind %d", err, want)
	}
}

func TestAccessesAreLittleEndian(t *testing.T) {
	s := memory.NewSpace(memory.DefaultLimit)
	base := allocate(t, s, memory.Heap, 12)
	must(t, s.Write(base, []byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}))
	wantWord(t, s, base+1, 3, 0x040302)
	wantWord(t, s, base+10, 2, 0x0c0b)
	must(t, s.Store(base+1, 2, 0xaabbcc))
	wantWord(t, s, base, 4, 0x04bbcc01)
	must(t, s.Move(base+1, base, 4))
	must(t, s.Fill(base+5, 0xee, 2))
	wantWord(t, s, base, 8, 0x08eeee04bbcc0101)
}

func TestFaults(t *testing.T) {
	s := memory.NewSpace(memory.DefaultLimit)
	block, constant, freed := allocate(t, s, memory.Heap, 8), allocate(t, s, memory.Global, 8), allocate(t, s, memory.Heap, 8)
	s.Protect(constant)
	must(t, s.Free(freed, memory.Heap))
	wantFault(t, s.Store(16, 1, 0), memory.Null)
	wantFault(t, s.Store(1<<60, 1, 0), memory.Wild)
	wantFault(t, s.Store(block+5, 4, ^uint64(0)), memory.OutOfBounds)
	wantFault(t, s.Store(block-1, 1, 0), memory.OutOfBounds)
	wantFault(t, s.Fill(block+1, 1, ^uint64(0)), memory.OutOfBounds)
	wantFault(t, s.Store(constant, 1, 0), memory.ReadOnly)
	wantFault(t, s.Move(block, freed, 1), memory.Freed)
	wantWord(t, s, block, 8, 0)
	must(t, s.Move(0, 0, 0))
}

func TestBadFrees(t *testing.T) {
	s := memory.NewSpace(memory.DefaultLimit)
	freed := allocate(t, s, memory.Heap, 8)
	must(t, s.Free(freed, memory.Heap))
	for want, address := range map[string]memory.Address{
		"never allocated":       1 << 60,
		"second free":           freed,
		"malloc did not return": allocate(t, s, memory.Stack, 8),
		"4 bytes into":          allocate(t, s, memory.Heap, 8) + 4,
	} {
		if err := s.Free(address, memory.Heap); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLimit(t *testing.T) {
	s := memory.NewSpace(1000)
	first := allocate(t, s, memory.Heap, 600)
	for _, size := range []uint64{600, ^uint64(0)} {
		if _, err := s.Allocate(memory.Allocation{Kind: memory.Heap, Size: size}); err == nil {
			t.Errorf("%d more bytes fit", size)
		}
	}
	must(t, s.Free(first, memory.Heap))
	allocate(t, s, memory.Heap, 600)
}

// churn makes and frees many locals, checking that each is new and zero.
func churn(t *testing.T, s *memory.Space) (addresses int) {
	t.Helper()
	lastUse := map[memory.Address]int{}
	for i := range 20_000 {
		size := 8 + uint64(i%9)
		local := allocate(t, s, memory.Stack, size)
		if last, used := lastUse[local]; used && i-last <= 4096 {
			t.Fatalf("an address returns after %d frees", i-last)
		}
		lastUse[local] = i
		wantWord(t, s, local+size-8, 8, 0)
		must(t, s.Fill(local, 0xff, size))
		wantFault(t, s.Store(local+size, 1, 0), memory.OutOfBounds)
		must(t, s.Free(local, memory.Stack))
	}
	return len(lastUse)
}

func TestLocalsAreRecycled(t *testing.T) {
	s := memory.NewSpace(memory.DefaultLimit)
	freed := allocate(t, s, memory.Heap, 8)
	must(t, s.Free(freed, memory.Heap))
	if addresses := churn(t, s); addresses > 5000 {
		t.Errorf("the locals took %d addresses", addresses)
	}
	if err := s.Store(freed, 1, 0); err == nil || !strings.Contains(err.Error(), "freed heap block") {
		t.Errorf("a dangling heap pointer gives %v", err)
	}
}

func TestTrialLeavesNoTrace(t *testing.T) {
	prepare := func() (s *memory.Space, written, local memory.Address) {
		s = memory.NewSpace(memory.DefaultLimit)
		churn(t, s)
		written, local = allocate(t, s, memory.Global, 8), allocate(t, s, memory.Stack, 8)
		must(t, s.Store(written, 8, 1))
		must(t, s.Store(local, 8, 2))
		return s, written, local
	}
	s, written, local := prepare()
	var made memory.Address
	s.Trial(func() {
		must(t, s.Store(written, 8, 3))
		wantWord(t, s, written, 8, 3)
		must(t, s.Free(local, memory.Stack))
		churn(t, s)
		made = allocate(t, s, memory.Heap, 8)
	})
	wantWord(t, s, written, 8, 1)
	wantWord(t, s, local, 8, 2)
	if _, _, found := s.Find(made); found {
		t.Error("an allocation outlives its trial")
	}
	untried, _, _ := prepare()
	for _, kind := range []memory.Kind{memory.Stack, memory.Heap} {
		if got, want := allocate(t, s, kind, 8), allocate(t, untried, kind, 8); got != want {
			t.Errorf("the next address is %#x, but %#x without the trial", got, want)
		}
	}
}

func TestATrialRestoresAllocationsThatItFreesAndReuses(t *testing.T) {
	s := memory.NewSpace(memory.DefaultLimit)
	block, constant := allocate(t, s, memory.Stack, 8), allocate(t, s, memory.Global, 8)
	s.Protect(constant)
	s.Trial(func() {
		must(t, s.Store(block, 8, 3))
		if written := s.Written(); len(written) != 1 || written[0] != block {
			t.Errorf("the trial has written %#x", written)
		}
		must(t, s.Free(block, memory.Stack))
		churn(t, s)
	})
	wantWord(t, s, block, 8, 0)
	must(t, s.Store(block, 8, 1))
	wantFault(t, s.Store(constant, 1, 0), memory.ReadOnly)
}
