package takeover

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// hostsWork is what the host core takes over for in each kernel of calls.c.
var hostsWork = map[string]string{
	"rare_print": "printf at calls.c:17", "never_prints": "fprintf at calls.c:25", "returns_instead": "",
	"ends_program": "exit at calls.c:53", "grows": "realloc at calls.c:64", "recurses": "recursion at calls.c:77",
	"locks": "pthread_mutex_lock at calls.c:98", "jumps": "longjmp at calls.c:112", "dispatches": "printf at calls.c:117",
	"parses": "strtol at calls.c:134",
}

// allCycles are those of a kernel's calls.
func allCycles(k *runtime.KernelStats) float64 {
	return float64(k.Cycles + k.ConfigurationCycles + k.HostCycles)
}

func TestKernelsMayCallAnything(t *testing.T) {
	const source = "testdata/calls.c"
	native, names := filepath.Join(t.TempDir(), "native"), slices.Sorted(maps.Keys(hostsWork))
	testenv.Must(exec.CommandContext(t.Context(), testenv.Clang(t), source, "-pthread", "-lm", "-o", native).Output())(t)
	program := testenv.Must(clang.Load(t.Context(), []string{source}, clang.Options{Clang: testenv.Clang(t), Kernels: names}))(t)

	cycles := map[string]float64{}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			want := string(testenv.Must(exec.CommandContext(t.Context(), native, name).Output())(t))
			options := runtime.Options{Kernels: []string{name}, Args: []string{"calls", name}, Profile: true, Verify: true}
			k := expectOutput(t, program, options, want).Kernels[0]
			if k.On != runtime.CGRA || k.Launches == 0 || !strings.Contains(strings.Join(k.HostTakesOver, ", "), hostsWork[name]) {
				t.Errorf("%d launches on %s, and the host takes over for %q; want %s", k.Launches, k.On, k.HostTakesOver, hostsWork[name])
			}
			cycles[name] = allCycles(k)

			options.On, options.Verify = runtime.Core, false
			onCore := expectOutput(t, program, options, want).Kernels[0]
			// The baseline has the pure library functions inlined, as the fabric does, so it may be the faster.
			if speedup := allCycles(onCore) / allCycles(k); k.Speedup > 1.1*speedup || k.Speedup < 0.75*speedup {
				t.Errorf("the speed-up is given as %.3f, but two runs give %.3f", k.Speedup, speedup)
			}
		})
	}
	if with, without := cycles["never_prints"], cycles["returns_instead"]; with > 1.02*without {
		t.Errorf("a path to fprintf that is never taken makes %.0f cycles of %.0f", with, without)
	}
}
