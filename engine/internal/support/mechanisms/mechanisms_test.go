// Package mechanisms_test proves the C headers of this folder with weft's checker.
package mechanisms_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/tests/testenv"
)

const manual = "../../../../docs/internals/datalog-mechanisms.md"

// maxExecutions is far above what any harness needs, and ends a runaway search early.
const maxExecutions = 20_000

type harness struct {
	path    string
	program *ssa.Program
}

func TestMechanisms(t *testing.T) {
	harnesses := loadHarnesses(t)
	for _, h := range harnesses {
		t.Run(filepath.Base(h.path), func(t *testing.T) {
			if fault := h.check(t); fault != nil {
				t.Error(fault)
			}
		})
	}
	if !t.Failed() {
		t.Run("weakened", func(t *testing.T) { testWeakenings(t, harnesses) })
	}
}

func testWeakenings(t *testing.T, harnesses []harness) {
	headers := readHeaders(t)
	harmless := documentedAsHarmless(t)
	caught := map[weakening]bool{}
	for _, h := range harnesses {
		for w, instructions := range headers.weakenings(h.program) {
			if caught[w] {
				continue
			}
			restore := w.apply(instructions)
			caught[w] = h.check(t) != nil
			restore()
		}
	}
	headers.requireAllOrderings(t, slices.Collect(maps.Keys(caught)))
	for w, failed := range caught {
		switch name := w.String(); {
		case failed && harmless[name]:
			t.Errorf("%s lists %q as harmless, but a harness fails without it", manual, name)
		case !failed && !harmless[name]:
			t.Errorf("no harness fails without %q; extend one, or give the reason in %s", name, manual)
		}
		delete(harmless, w.String())
	}
	for name := range harmless {
		t.Errorf("%s lists %q, which the headers do not have", manual, name)
	}
	t.Logf("weakened %d orderings", len(caught))
}

func loadHarnesses(t *testing.T) []harness {
	options := clang.Options{Clang: testenv.Clang(t), Includes: []string{"."}}
	var harnesses []harness
	for _, path := range glob(t, "testdata/*.c") {
		program, err := clang.Load(t.Context(), []string{path}, options)
		if err != nil {
			t.Fatal(err)
		}
		harnesses = append(harnesses, harness{path, program})
	}
	return harnesses
}

// check returns the first fault, or nil if every execution is free of them.
func (h harness) check(t *testing.T) *explore.Fault {
	t.Helper()
	result, err := runtime.Check(t.Context(), h.program, runtime.CheckOptions{Limits: explore.Limits{Executions: maxExecutions}})
	if err != nil {
		t.Fatalf("%s: %v", h.path, err)
	}
	if result.Fault == nil && !result.Complete {
		t.Fatalf("%s: a limit ended the search after %d executions", h.path, result.Executions)
	}
	return result.Fault
}

// documentedAsHarmless reads the first two columns of the manual's last table.
func documentedAsHarmless(t *testing.T) map[string]bool {
	_, section, _ := strings.Cut(read(t, manual), "## Harmless weakenings")
	names := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| ([\\w ]+) \\| \\S").FindAllStringSubmatch(section, -1) {
		names[row[1]+": "+row[2]] = true
	}
	return names
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
