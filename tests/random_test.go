package tests

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/internal/randprog"
	"github.com/weft/weft/tests/testenv"
)

var seedFactor = flag.Uint64("seeds", 1, "run this many times as many random programs")

func forSeeds(t *testing.T, count uint64, test func(t *testing.T, seed uint64)) {
	for _, seed := range thinned(seedsBelow(count * *seedFactor)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}

// randomFabric has room for any small random program. Shallow queues and few banks
// bring out back-pressure and conflicts.
func randomFabric(t *testing.T, seed uint64) *fabric.Fabric {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(key string, values ...string) string { return key + "=" + values[random.IntN(len(values))] }
	return openFabric(t, []string{"mesh8x8", "unit8x8"}[random.IntN(2)],
		pick("rows", "6", "7", "9"), pick("cols", "5", "8"), pick("topology", "mesh", "torus"),
		pick("slots", "32", "48"), pick("credits", "160"), pick("links", "10", "12"),
		pick("queue_depth", "1", "2", "3", "8"), pick("hops_per_cycle", "1", "2", "4"),
		pick("memory.banks", "1", "2", "8"), pick("memory.load_latency", "1", "2", "7"))
}

func TestRandomProgramsAgreeOnEveryTarget(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, seed uint64) {
		program := link(t, randprog.Generate(seed, 8))
		want, _ := run(t, program, runtime.Options{On: runtime.Core})
		expectOutput(t, program, runtime.Options{On: runtime.DFG, Seed: seed + 1}, want)
		expectOutput(t, program, runtime.Options{On: runtime.CGRA, Seed: seed, Fabric: randomFabric(t, seed)}, want)
	})
}

func TestRandomProgramsSurviveShuffling(t *testing.T) {
	forSeeds(t, 400, func(t *testing.T, seed uint64) {
		program := link(t, randprog.Generate(seed, 3+int(seed%30)))
		want, _ := run(t, program, runtime.Options{On: runtime.Core})
		for shuffle := range uint64(4) {
			expectOutput(t, program, runtime.Options{On: runtime.DFG, Seed: shuffle}, want)
		}
	})
}

func TestRandomProgramsSurviveSplittingAndUnrolling(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, seed uint64) {
		program := link(t, randprog.Generate(seed, 3+int(seed%20)))
		want, _ := run(t, program, runtime.Options{On: runtime.Core})
		for _, options := range []runtime.Options{{MaxActors: 10}, {MaxActors: 100, Unroll: 3}, {Unroll: 2}} {
			options.On, options.Seed = runtime.DFG, seed
			expectOutput(t, program, options, want)
		}
	})
}

func TestOptimisedRandomProgramsMatchTheirNativeBuild(t *testing.T) {
	// The programs use opaque pointers, which clang 14 does not read.
	compiler := testenv.Tool(t, "clang-19", "clang-22")
	forSeeds(t, 30, func(t *testing.T, seed uint64) {
		text := randprog.Generate(seed, 20)
		native := filepath.Join(t.TempDir(), "native")
		tool(t, text, compiler, "-w", "-x", "ir", "-o", native, "-")
		want := tool(t, "", native)

		expectOutput(t, link(t, text), runtime.Options{On: runtime.Core}, want)
		optimised := link(t, tool(t, text, compiler, "-w", "-O2", "-x", "ir", "-S", "-emit-llvm", "-o", "-", "-"))
		for shuffle := range uint64(3) {
			expectOutput(t, optimised, runtime.Options{On: runtime.DFG, Seed: shuffle, Unroll: int(shuffle)}, want)
		}
	})
}
