package optimiser

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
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
		if tally[name] == 0 && kernels >= 4*kernelsPerFile && !onlyResultsCount() {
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
			setting, options := settingOf(t, seed, number)
			stats, err := s.run(t, kernel.Name, options)
			if err != nil {
				t.Fatalf("with %s %s: %v\n%s", filepath.Base(compiler), setting, err, kernel.Text())
			}
			count(stats)
		})
	}
}

// settingOf returns options, and the flags that stand for them. The fabrics vary so that the
// optimiser's choices do. Most runs shuffle the graph's firings, which shows a missing order best.
func settingOf(t *testing.T, seed uint64, number int) (string, runtime.Options) {
	random := rand.New(rand.NewPCG(seed, uint64(number)))
	pick := func(key string, values ...int) string { return fmt.Sprint(key, "=", values[random.IntN(len(values))]) }
	overrides := []string{
		pick("rows", 4, 8, 8, 8), pick("cols", 4, 8, 8, 12), pick("memory.banks", 2, 8, 8, 32, 64),
		pick("memory.load_latency", 1, 3, 3, 20), pick("config_bits_per_cycle", 512, 4096),
	}
	options := runtime.Options{On: runtime.DFG, Seed: random.Uint64N(3) * (1 + seed), Fabric: openFabric(t, "mesh8x8", overrides...)}
	switch random.IntN(16) {
	case 0:
		options.On = runtime.CGRA
	case 1:
		options.Unroll = 3
	case 2:
		options.MaxActors = 60
	}
	flags := fmt.Sprintf("--on %s --seed %d --unroll %d --max-actors %d", options.On, options.Seed, options.Unroll, options.MaxActors)
	return flags + " --set " + strings.Join(overrides, " --set "), options
}
