package optimiser

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/internal/randdata"
	"github.com/weft/weft/tests/testenv"
)

var dataSeeds = flag.String("data", "0-1", "the `range` of seeds for files of loops whose addresses and exits come from data")

func compileData(t *testing.T, compiler, name string, bodies map[string]string) subject {
	t.Helper()
	path := filepath.Join(cmp.Or(*keepIn, t.TempDir()), name)
	writeFile(t, path, randdata.Of(bodies))
	return compile(t, testenv.Tool(t, compiler), path, slices.Sorted(maps.Keys(bodies)))
}

func TestLoopsThatOnlyDataDecides(t *testing.T) {
	t.Parallel()
	const each = "for (int i = 0; i < n; i++) "
	const words, bytes = "u32 *h = (u32 *)table; " + each, each
	examples := map[string]example{
		"histogram":      {"updated_in_bank !disambiguated", words + "h[key[i]] += w[i];"},
		"two_counts":     {"updated_in_bank !disambiguated", words + "{ h[key[i]] += w[i]; h[other[i]]--; }"},
		"tickets":        {"updated_in_bank", words + "{ out[i] = h[key[i]]++; h[other[i]] += 2; }"},
		"two_weights":    {"updated_in_bank disambiguated", "f32 *h = (f32 *)table; " + each + "{ h[key[i]] += w[i] / 7.f; h[other[i]] -= 0.3f; }"},
		"smoothed":       {"disambiguated collisions forwardings", words + "h[key[i]] = h[key[i]] * 3 + w[i];"},
		"relaxation":     {"disambiguated collisions", words + "if (h[other[i]] + w[i] > h[key[i]]) h[key[i]] = h[other[i]] + w[i] - 9;"},
		"visited":        {"disambiguated", bytes + "if (table[key[i]] != n) { table[key[i]] = n; out[total++ - 1] = key[i]; }"},
		"key_in_an_arm":  {"disambiguated", words + "if (w[i] > 30) h[key[i]] = h[key[i]] * 3 + i;"},
		"exchanges":      {"disambiguated", words + "{ u32 x = h[key[i]]; h[key[i]] = h[other[i]] + 1; h[other[i]] = x; }"},
		"mixed_widths":   {"disambiguated", words + "table[4 * key[i] + (i & 3)] = h[other[i]] % 251 + w[i];"},
		"unaligned":      {"disambiguated", bytes + "*(loose32 *)(table + key[i]) = *(loose32 *)(table + other[i] + 2) * 3 + w[i];"},
		"address_is_old": {"!disambiguated", words + "h[h[key[i]] % 64] = h[other[i]] * 3 + w[i];"},
		"few_places":     {"!disambiguated", words + "h[key[i] & 3] = h[key[i] & 3] * 3 + w[i];"},
		"to_the_edge":    {"speculated wasted_iterations", "int at = 0; while (stop[at] * n > 0) at++; total = at;"},
		"copied_string":  {"speculated", "for (int at = 0; stop[at]; at++) out[at] = stop[at] + 1;"},
		"divided":        {"speculated", "int left = n, at = 0; while (900 / left-- < 900) at++; total = at;"},
		// clang repeats the outer loop's test in two arms. Once running ahead has merged them, the loop looks counted.
		"counted_at_last": {"speculated", `static u32 cells[64];
			for (long i = 0; i < 3; i++) for (long j = 0; j < n; j++) cells[8 * i] = cells[8 * i + 1] & 1 ? 5 : cells[8 * i + 2];
			for (long k = 0; k < n; k += 2) total += w[k] + cells[k & 31];`},
		"marks_its_way": {"!speculated", "int at = 0; while (!table[at]) { table[at + key[at % n] % 9 + 1] = at > n; at++; } total = at;"},
	}
	bodies := map[string]string{}
	for name, e := range examples {
		bodies[name] = e.body
	}
	s, dynamic := compileData(t, "clang-19", "data.c", bodies), openFabric(t, "dynamic8x8")
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		t.Run(name, func(t *testing.T) {
			s.expect(t, name, runtime.Options{On: runtime.DFG, Seed: 1, Fabric: dynamic}, examples[name].reaches)
		})
	}
}

func TestRandomCollisionsAndExitsMatchTheirNativeBuild(t *testing.T) {
	t.Parallel()
	var first, last uint64
	if _, err := fmt.Sscanf(*dataSeeds, "%d-%d", &first, &last); err != nil {
		t.Fatalf("-data %s: %v", *dataSeeds, err)
	}
	found := &tally{counts: map[string]int{}}
	for seed := first; seed <= last; seed++ {
		const kernels = 12
		bodies := randdata.Bodies(seed, kernels)
		s := compileData(t, []string{"clang-19", "clang-22", "clang-14"}[seed%3], fmt.Sprintf("data%d.c", seed), bodies)
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(key string, values ...int) string { return fmt.Sprint(key, "=", values[random.IntN(len(values))]) }
		for _, name := range slices.Sorted(maps.Keys(bodies)) {
			// Short queues find deadlocks, and shuffled firings a missing order.
			overrides := []string{pick("queue_depth", 1, 2, 4, 16, 16), pick("memory.load_latency", 1, 3, 3, 9), pick("memory.store_latency", 1, 4)}
			options := runtime.Options{On: runtime.DFG, Seed: 1 + seed, Fabric: openFabric(t, "dynamic8x8", overrides...)}
			if random.IntN(2) == 0 {
				options.On = runtime.CGRA
			}
			stats, err := s.run(t, name, options)
			if err != nil {
				t.Errorf("seed %d, %s on %s with %v: %v\n%s", seed, name, options.On, overrides, err, bodies[name])
				continue
			}
			found.add(stats)
		}
	}
	for _, name := range []string{"updated_in_bank", "disambiguated", "collisions", "speculated", "wasted_iterations"} {
		if t.Logf("%s: %d of %d kernels", name, found.counts[name], found.kernels); found.counts[name] == 0 && !onlyResultsCount() {
			t.Errorf("no kernel reached %s", name)
		}
	}
}
