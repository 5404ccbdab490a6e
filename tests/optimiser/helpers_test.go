package optimiser

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/tests/internal/randnest"
)

// subject is a C file that calls the kernel which its argument names, or else all of them.
type subject struct {
	program *ssa.Program
	// native holds the lines that its native build prints, by their first word, which is a kernel's name.
	native map[string]string
}

func compile(t *testing.T, compiler, path string, kernels []string) subject {
	t.Helper()
	program, err := clang.Load(t.Context(), []string{path}, clang.Options{Clang: compiler, Kernels: kernels})
	if err != nil {
		t.Fatal(err)
	}
	binary := filepath.Join(t.TempDir(), "native")
	if output, err := exec.CommandContext(t.Context(), compiler, "-w", "-pthread", "-o", binary, path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := exec.CommandContext(t.Context(), binary).Output()
	if err != nil {
		t.Fatal(err)
	}
	s := subject{program, map[string]string{}}
	for line := range strings.Lines(string(output)) {
		s.native[strings.Fields(line)[0]] += line
	}
	return s
}

var keepIn = flag.String("keep", "", "write the generated C files to this `folder`")

func compileGenerated(t *testing.T, compiler, name string, generated randnest.Program) subject {
	t.Helper()
	path := filepath.Join(cmp.Or(*keepIn, t.TempDir()), name)
	writeFile(t, path, generated.Text)
	var names []string
	for _, kernel := range generated.Kernels {
		names = append(names, kernel.Name)
	}
	return compile(t, compiler, path, names)
}

// run fails on a data race, and unless the kernel's calls print what they do natively.
func (s subject) run(t *testing.T, kernel string, options runtime.Options) (_ *runtime.KernelStats, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	var stdout bytes.Buffer
	var races []consistency.Race
	options.Kernels, options.Args, options.Stdout = []string{kernel}, []string{"program", kernel}, &stdout
	options.OnRace = func(race consistency.Race) { races = append(races, race) }
	options.Profile, options.MaxCycles = true, 5_000_000_000
	stats, err := runtime.Run(t.Context(), s.program, options)
	switch {
	case err != nil:
		return nil, err
	case len(races) > 0:
		return nil, fmt.Errorf("an access was added: %v", races[0])
	case stdout.String() != s.native[kernel] || stats.Kernels[0].Calls == 0:
		return nil, fmt.Errorf("after %d calls it printed\n%swant\n%s", stats.Kernels[0].Calls, &stdout, s.native[kernel])
	}
	return stats.Kernels[0], nil
}

// onlyResultsCount reports whether a fault is planted, which a missed optimisation must not count as catching.
func onlyResultsCount() bool { return os.Getenv(faultVariable) != "" }

// reached names each version and transformation that ran, and each side of a loop's own test.
func reached(kernel *runtime.KernelStats) map[string]bool {
	names := map[string]bool{}
	for _, version := range kernel.Versions {
		if version.Calls > 0 {
			names[version.Name] = true
		}
	}
	for _, loop := range kernel.Loops {
		if loop.SerialAccesses != nil && loop.Version != "cautious" {
			names["serial"] = true
		}
		for _, transformation := range loop.Transformations {
			names[transformation.Kind] = true
			if transformation.Kind == "versioned" && loop.Iterations > loop.CautiousIterations {
				names["fast_copy"] = true
			}
		}
		events := map[string]uint64{
			"cautious_copy": loop.CautiousIterations, "collisions": loop.Collisions,
			"forwardings": loop.Forwardings, "wasted_iterations": loop.WastedIterations,
		}
		for name, count := range events {
			if count > 0 {
				names[name] = true
			}
		}
	}
	return names
}

func openFabric(t *testing.T, name string, overrides ...string) *fabric.Fabric {
	t.Helper()
	f, err := fabric.Open(name, overrides)
	if err != nil {
		t.Fatal(err)
	}
	return f
}
