package optimiser

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/internal/randnest"
	"github.com/weft/weft/tests/testenv"
)

var seedRange = flag.String("nests", "0-3", "the `range` of seeds for files of random loop nests")

const kernelsPerFile = 20

// mustReach is what some kernel of any few files must run.
var mustReach = []string{
	"wide", "narrow", "cautious", "fast_copy", "cautious_copy", "serial", "versioned", "hoisted", "promoted", "reused",
	"regrouped", "unrolled_whole", "unrolled", "jammed", "skewed", "copied", "interchanged",
}

func TestRandomNestsMatchTheirNativeBuild(t *testing.T) {
	var first, last uint64
	if _, err := fmt.Sscanf(*seedRange, "%d-%d", &first, &last); err != nil {
		t.Fatalf("-nests %s: %v", *seedRange, err)
	}
	var mutex sync.Mutex
	tally, kernels := map[string]int{}, 0
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed <= last; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				tryNests(t, seed, func(kernel *runtime.KernelStats) {
					mutex.Lock()
					defer mutex.Unlock()
					kernels++
					for name := range reached(kernel) {
						tally[name]++
					}
				})
			})
		}
	})
	for _, name := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%s: %d of %d kernels", name, tally[name], kernels)
	}
	for _, name := range mustReach {
		if tally[name] == 0 && kernels >= 4*kernelsPerFile {
			t.Errorf("no kernel reached %q", name)
		}
	}
}

func tryNests(t *testing.T, seed uint64, count func(*runtime.KernelStats)) {
	// Each type of element meets each clang in turn.
	compiler := testenv.Tool(t, []string{"clang-19", "clang-22", "clang-14"}[(seed+seed/6)%3])
	generated := randnest.Generate(seed, kernelsPerFile)
	s := compileGenerated(t, compiler, fmt.Sprintf("nests%d.c", seed), generated)
	for number, kernel := range generated.Kernels {
		t.Run(kernel.Name, func(t *testing.T) {
			setting, options := settingOf(t, seed+uint64(number))
			stats, err := s.run(t, kernel.Name, options)
			if err != nil {
				t.Fatalf("with %s %s --seed %d: %v\n%s", filepath.Base(compiler), setting, options.Seed, err, kernel.Text())
			}
			count(stats)
		})
	}
}

// settingOf mostly shuffles the graph's firings, which shows a missing order best, and needs no mapping.
func settingOf(t *testing.T, number uint64) (string, runtime.Options) {
	options := runtime.Options{On: runtime.DFG, Seed: number + 1}
	switch number % 12 {
	case 0:
		options.On = runtime.CGRA
		return "--on cgra", options
	case 1:
		options.Unroll = 3
		return "--on dfg --unroll 3", options
	case 2, 3:
		options.Fabric = openFabric(t, "mesh4x4")
		return "--on dfg --fabric mesh4x4", options
	case 4, 5:
		options.Fabric = openFabric(t, "mesh8x8", "memory.banks=32")
		return "--on dfg --set memory.banks=32", options
	case 6, 7, 8:
		// Without shuffling it takes a fraction of the time.
		options.Seed = 0
		return "--on dfg", options
	default:
		return "--on dfg", options
	}
}
