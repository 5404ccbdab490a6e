package rtl_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rtl"
	"github.com/weft/weft/tests/testenv"
)

var (
	fabricName = flag.String("fabric", "testdata/small.yaml", "the fabric to test")
	overrides  = flag.String("set", "", "changes to the fabric, as KEY=VALUE with semicolons between")
	programs   = flag.String("programs", "", "check every C program in these folders, with commas between")
	seedFactor = flag.Uint64("seeds", 1, "run this many times as many random cases")
	cacheDir   = flag.String("cache", "", "a folder that keeps builds (default: a temporary one)")
)

// TestMain lets all tests share one build.
func TestMain(m *testing.M) {
	flag.Parse()
	if *cacheDir == "" {
		dir, err := os.MkdirTemp("", "weft test ")
		if err != nil {
			panic(err)
		}
		defer func() { _ = os.RemoveAll(dir) }()
		*cacheDir = dir
	}
	m.Run()
}

func testFabric(t testing.TB, changes ...string) *fabric.Fabric {
	testenv.Tool(t, "verilator")
	return testenv.OrPanic(fabric.Open(*fabricName, append(changes, strings.FieldsFunc(*overrides, func(r rune) bool { return r == ';' })...)))
}

// wideAndLate is the second fabric that the tests build. Its cache is so small that latencies vary all the time.
func wideAndLate(t testing.TB) *fabric.Fabric {
	return testFabric(t, "memory.port_width=16", "memory.interleave=8", "memory.banks=4", "memory.atomics.release=retirement", "slots=48", "credits=160",
		"memory.l1={size: 64, ways: 2, line: 16, misses: 2, prefetch: 1}", "memory.dram={latency: 7, row_miss: 3, bytes_per_cycle: 8, banks: 2, row: 64}")
}

// onBothFabrics leaves out the second if a flag has named a fabric.
func onBothFabrics(t *testing.T, test func(t *testing.T, f *fabric.Fabric)) {
	t.Parallel()
	t.Run("as given", func(t *testing.T) {
		t.Parallel()
		test(t, testFabric(t))
	})
	if *fabricName == flag.Lookup("fabric").DefValue {
		t.Run("wide and late", func(t *testing.T) {
			t.Parallel()
			test(t, wideAndLate(t))
		})
	}
}

func newSimulator(t testing.TB, f *fabric.Fabric, space *memory.Space, maxCycles uint64) *rtl.Simulator {
	s := rtl.New(f, space, rtl.Options{CacheDir: filepath.Join(*cacheDir, "rtl"), MaxCycles: maxCycles})
	t.Cleanup(s.Close)
	return s
}

func expectError(t testing.TB, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got the error %v\nwant %s", err, want)
	}
}
