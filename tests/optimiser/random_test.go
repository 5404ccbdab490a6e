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

// tally counts the kernels that reach each thing.
type tally struct {
	sync.Mutex
	kernels int
	counts  map[string]int
}

func (y *tally) add(kernel *runtime.KernelStats) {
	y.Lock()
	defer y.Unlock()
	y.kernels++
	for name := range reached(kernel) {
		y.counts[name]++
	}
}

func (y *tally) missing() []string {
	return slices.DeleteFunc(slices.Clone(mustReach), func(name string) bool { return y.counts[name] > 0 })
}

func TestRandomNestsMatchTheirNativeBuild(t *testing.T) {
	var first, last uint64
	if _, err := fmt.Sscanf(*seedRange, "%d-%d", &first, &last); err != nil {
		t.Fatalf("-nests %s: %v", *seedRange, err)
	}
	found := &tally{counts: map[string]int{}}
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed <= last; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				tryNests(t, seed, found)
			})
		}
	})
	if found.kernels < 4*kernelsPerFile || onlyResultsCount() {
		return
	}
	// A small change to the optimiser's choices can lose the few kernels that reach something rare.
	const spareSeeds = 6
	for seed := last + 1; seed <= last+spareSeeds && len(found.missing()) > 0; seed++ {
		t.Run(fmt.Sprint("spare seed ", seed), func(t *testing.T) { tryNests(t, seed, found) })
	}
	for _, name := range slices.Sorted(maps.Keys(found.counts)) {
		t.Logf("%s: %d of %d kernels", name, found.counts[name], found.kernels)
	}
	if missing := found.missing(); len(missing) > 0 {
		t.Errorf("no kernel reached %v", missing)
	}
}

func tryNests(t *testing.T, seed uint64, found *tally) {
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
			found.add(stats)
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
