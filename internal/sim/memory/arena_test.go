package memory_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
)

// interleave lets each thread allocate and free by a rule of its own, in a random order
// of turns, and returns the addresses that each got.
func interleave(t *testing.T, threads []memory.Owner, seed uint64) [][]memory.Address {
	const steps = 15_000 // enough for windows to come out of quarantine
	space, random := memory.NewSpace(memory.DefaultLimit), rand.New(rand.NewPCG(seed, 0))
	defer space.Checkpoint()()
	space.Split()
	got, live := make([][]memory.Address, len(threads)), map[memory.Address]bool{}
	for left := steps * len(threads); left > 0; {
		i := random.IntN(len(threads))
		if len(got[i]) == steps {
			continue
		}
		left--
		address, err := space.AllocateFor(threads[i], memory.Allocation{Kind: memory.Heap, Size: 8})
		if err != nil || live[address] || space.Store(address, 8, address) != nil {
			t.Fatalf("thread %d gets %#x, %v", threads[i], address, err)
		}
		got[i], live[address] = append(got[i], address), true
		if len(got[i])%3 != 0 {
			delete(live, address)
			if space.FreeFor(threads[i], address, memory.Heap) != nil || space.Store(address, 1, 0) == nil {
				t.Fatalf("%#x is not freed", address)
			}
		}
	}
	for address := range live {
		if word, err := space.Load(address, 8); word != address {
			t.Fatalf("%#x holds %#x, %v", address, word, err)
		}
	}
	return got
}

func TestThreadsGetTheSameAddressesInAnyInterleaving(t *testing.T) {
	threads := []memory.Owner{0, 1, 6, 7, 999}
	first, second := interleave(t, threads, 1), interleave(t, threads, 2)
	for i, thread := range threads {
		if !slices.Equal(first[i], second[i]) {
			t.Errorf("the addresses of thread %d differ", thread)
		}
	}
	if address := first[2][4000]; address >= 1<<48 {
		t.Errorf("an early address, %#x, leaves no room for a tag", address)
	}
}

func TestATrialUndoesASplit(t *testing.T) {
	space := memory.NewSpace(memory.DefaultLimit)
	var address memory.Address
	space.Trial(func() {
		space.Split()
		address, _ = space.AllocateFor(3, memory.Allocation{Size: 4})
		space.Protect(address)
		if len(space.Bytes(address+1)) != 3 || space.Store(address, 1, 1) == nil {
			t.Error("a thread's allocation is not readable, or not protected")
		}
	})
	if _, _, live := space.Find(address); live || space.IsSplit() {
		t.Error("the split outlives its trial")
	}
}
