package fabric_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
)

func TestVersion2Opens(t *testing.T) {
	f := open(t, "testdata/cached_v2.yaml")
	equal(t, "hierarchy", f.Hierarchy, fabric.Hierarchy{
		Caches: [...]fabric.Cache{
			{Size: 1024, Ways: 2, Line: 32, Replacement: fabric.FirstInFirstOut, Write: fabric.WriteThrough, Misses: 2, Prefetch: 1},
			{Size: 12 << 10, Ways: 3, Line: 64, Replacement: fabric.RandomLine, Misses: 16, Latency: 7, BytesPerCycle: 8},
			{Size: 1 << 20, Ways: 8, Line: 128, Misses: 16, Latency: 12, BytesPerCycle: 32},
		},
		DRAM:       fabric.DRAM{Latency: 2000, RowMiss: 9, BytesPerCycle: 3, Banks: 2, Row: 1024},
		Scratchpad: fabric.Scratchpad{Size: 4096, Automatic: true, DMALatency: 5, DMABytesPerCycle: 4},
		Cold:       true,
	})
	equal(t, "area", f.SquareMillimetres(), (1000+1200+10240+4)/1e6)
	checkRoundTrip(t, f)
}

func TestCached8x8RunsTheImagesOfMesh8x8(t *testing.T) {
	equal(t, "digest", open(t, "cached8x8").Digest(), open(t, "mesh8x8").Digest())
}

func TestBadHierarchies(t *testing.T) {
	for settings, want := range map[string]string{
		"memory.l1.size=24K":         "--set memory.l1.size=24K: the size of l1 is 24576, but must be its ways times its line, which is 512, times a power of two",
		"memory.l1.size=lots":        `size is "lots", but must be a whole number`,
		"memory.l1.size=0":           "there is an l2 but no l1",
		"memory.l1.line=128":         "the line of l2 has 64 bytes, but must be at least the 128 of l1",
		"memory.l1.latency=3":        `unknown key "latency"`,
		"memory.l3.ways=2":           `the key "size" is missing`,
		"memory.l2.replacement=lur":  `did you mean "lru"?`,
		"memory.scratchpad.size=100": "must be a multiple of a line",
		"memory.dram.latency=0":      "latency is 0, but must be from 1 to 100000",
		"cold=true":                  `did you mean "memory.cold"?`,
	} {
		_, err := fabric.Open("cached8x8", strings.Fields(settings))
		wantError(t, err, want)
	}
	_, err := fabric.Open("mesh8x8", []string{"memory.cold=true"})
	wantError(t, err, "the fabric has no cache that could be cold")
}
