package caches

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

// plainCache is the reference: a list of lines for each set, with the next victim first.
type plainCache struct {
	fabric.Cache
	sets  map[uint32][]uint32
	dirty map[uint32]bool
	next  *plainCache

	writeBacks uint64
}

func (c *plainCache) holds(line uint32) bool {
	return slices.Contains(c.sets[line%uint32(c.Sets())], line)
}

// access returns how many levels have missed.
func (c *plainCache) access(address uint32, writes bool) (misses int) {
	if c == nil {
		return 0
	}
	line := address / uint32(c.Line)
	set, passesOn := line%uint32(c.Sets()), writes && c.Write == fabric.WriteThrough
	switch place := slices.Index(c.sets[set], line); {
	case place < 0 && passesOn:
		return 1 + c.next.access(address, true)
	case place < 0:
		misses = 1 + c.next.access(address, false)
		c.insert(set, line)
	case c.Replacement == fabric.LeastRecentlyUsed:
		c.sets[set] = append(slices.Delete(c.sets[set], place, place+1), line)
	}
	if passesOn {
		c.next.access(address, true)
	} else if writes {
		c.dirty[line] = true
	}
	return misses
}

func (c *plainCache) insert(set, line uint32) {
	if len(c.sets[set]) == c.Ways {
		victim := c.sets[set][0]
		c.sets[set] = c.sets[set][1:]
		if c.dirty[victim] {
			c.writeBacks++
			c.next.takeWriteBack(victim * uint32(c.Line))
		}
		delete(c.dirty, victim)
	}
	c.sets[set] = append(c.sets[set], line)
}

func (c *plainCache) takeWriteBack(address uint32) {
	for ; c != nil; c = c.next {
		if line := address / uint32(c.Line); c.holds(line) && c.Write == fabric.WriteBack {
			c.dirty[line] = true
			return
		}
	}
}

func randomHierarchy(random *rand.Rand) (config fabric.Hierarchy, first *plainCache) {
	config.DRAM = fabric.DRAM{Latency: 20, RowMiss: 5, BytesPerCycle: 8, Banks: 2, Row: 256}
	line, link := 8, &first
	for level := range 1 + random.IntN(fabric.MaxCacheLevels) {
		line <<= random.IntN(2)
		ways := 1 + random.IntN(5)
		config.Caches[level] = fabric.Cache{
			Size: line * ways << (level + random.IntN(4)), Line: line, Ways: ways, Misses: 1 + random.IntN(4), Latency: 3, BytesPerCycle: 8,
			Replacement: fabric.Replacement(random.IntN(2)), Write: fabric.WritePolicy(random.IntN(2)),
		}
		*link = &plainCache{Cache: config.Caches[level], sets: map[uint32][]uint32{}, dirty: map[uint32]bool{}}
		link = &(*link).next
	}
	return config, first
}

const dataBytes = 1 << 16

func newHierarchy(t *testing.T, config fabric.Hierarchy) (*Hierarchy, memory.Address) {
	space := memory.NewSpace(memory.DefaultLimit)
	base, err := space.Allocate(memory.Allocation{Kind: memory.Global, Name: "data", Size: dataBytes, Align: 4096})
	if err != nil {
		t.Fatal(err)
	}
	return New(&fabric.Fabric{Hierarchy: config}, space), base
}

func TestHitsAndMissesEqualThoseOfAPlainModel(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		config, reference := randomHierarchy(random)
		h, base := newHierarchy(t, config)
		sites := []*Site{h.Host().NewSite(ir.Position{}, Read, 8), h.Host().NewSite(ir.Position{}, Write, 8)}
		const accesses = 2000
		var want [fabric.MaxCacheLevels]uint64
		word, words := 0, 16<<random.IntN(7)
		for cycle := range uint64(accesses) {
			word = []int{word, word + 1, random.IntN(words)}[random.IntN(3)] % words
			address, site := base+8*uint64(word), sites[random.IntN(2)]
			site.Delay(cycle, address)
			for level := range reference.access(uint32(address), site.Kind == Write) {
				want[level]++
			}
		}
		if got := h.Host().Tallies()[0]; got.Accesses != accesses || got.Misses != want {
			t.Fatalf("seed %d: %d accesses with the misses %v, want %v in %+v", seed, got.Accesses, got.Misses, want, config)
		}
		for level, traffic := range h.Traffic().Caches {
			if traffic.WriteBacks != reference.writeBacks {
				t.Fatalf("seed %d: level %d writes back %d lines, want %d", seed, level, traffic.WriteBacks, reference.writeBacks)
			}
			reference = reference.next
		}
	}
}

func oneCache(change func(*fabric.Cache)) fabric.Hierarchy {
	config := fabric.Hierarchy{DRAM: fabric.DRAM{Latency: 1000, RowMiss: 50, BytesPerCycle: 64, Banks: 2, Row: 1024}}
	config.Caches[0] = fabric.Cache{Size: 1024, Line: 64, Ways: 4, Misses: 16}
	change(&config.Caches[0])
	return config
}

func TestDelays(t *testing.T) {
	// Each case loads from some offsets, all in cycle 0 and each from a site of its own.
	for name, c := range map[string]struct {
		misses  int
		offsets []uint64
		want    []uint64
	}{
		"an open row is quicker":             {16, []uint64{0, 64}, []uint64{1050, 1051}},
		"a line on its way is waited for":    {16, []uint64{0, 8}, []uint64{1050, 1050}},
		"banks open their rows side by side": {16, []uint64{0, 1024}, []uint64{1050, 1051}},
		"rows of one bank take turns":        {16, []uint64{0, 2048}, []uint64{1050, 1101}},
		"outstanding misses are limited":     {2, []uint64{0, 64, 128}, []uint64{1050, 1051, 2050}},
	} {
		h, base := newHierarchy(t, oneCache(func(cache *fabric.Cache) { cache.Misses = c.misses }))
		var got []uint64
		for _, offset := range c.offsets {
			got = append(got, h.Host().NewSite(ir.Position{}, Read, 8).Access(0, base+offset))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the delays are %v, want %v", name, got, c.want)
		}
	}
}

func TestThePrefetcherFollowsAStride(t *testing.T) {
	for _, stride := range []int{8, 64, 200, -192} {
		t.Run(fmt.Sprint(stride), func(t *testing.T) {
			h, base := newHierarchy(t, oneCache(func(cache *fabric.Cache) { cache.Prefetch = 2 }))
			site := h.Host().NewSite(ir.Position{}, Read, 8)
			for i := range 150 {
				site.Delay(uint64(2000*i), base+uint64(dataBytes/2+i*stride))
			}
			// It takes three addresses to see two equal steps.
			if got := h.Host().Tallies()[0].Misses[0]; got != 3 {
				t.Errorf("%d misses", got)
			}
		})
	}
}

func TestATrialLeavesNoTrace(t *testing.T) {
	for seed := range uint64(50) {
		config, _ := randomHierarchy(rand.New(rand.NewPCG(seed, 0)))
		config.Caches[0].Prefetch, config.Cold = 2, seed%2 == 0
		delays := func(tries bool) (all []uint64) {
			h, base := newHierarchy(t, config)
			site, random := h.Host().NewSite(ir.Position{}, Update, 8), rand.New(rand.NewPCG(seed, 1))
			for cycle := range uint64(200) {
				all = append(all, site.Delay(cycle, base+8*random.Uint64N(300)))
				if tries && cycle%20 == 0 {
					h.Trial(cycle, func() {
						h.BeginKernel()
						for i := range uint64(40) {
							site.Delay(i, base+24*i)
						}
					})
				}
			}
			return append(all, h.Traffic().DRAM.Bytes, h.Host().Tallies()[0].Misses[0])
		}
		if !slices.Equal(delays(true), delays(false)) {
			t.Fatalf("seed %d: trials change later accesses", seed)
		}
	}
}
