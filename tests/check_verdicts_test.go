package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/tests/testenv"
)

const verdictPrograms = "testdata/verdicts.txtar"

func writeVerdictPrograms(t *testing.T) (dir string) {
	dir = t.TempDir()
	if err := os.CopyFS(dir, testenv.Must(txtar.FS(testenv.Must(txtar.ParseFile(verdictPrograms))(t)))(t)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Each program of the archive opens with its verdict and, after a colon, with words of its fault.
func TestCheckVerdicts(t *testing.T) {
	compiler, dir := testenv.Clang(t), writeVerdictPrograms(t)
	stated := regexp.MustCompile(`^// (\w+)(?:: (.*))?`)
	for _, file := range testenv.Must(txtar.ParseFile(verdictPrograms))(t).Files {
		if filepath.Ext(file.Name) == ".h" {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			want := stated.FindStringSubmatch(string(file.Data))
			options := clang.Options{Clang: compiler, AsWritten: true, Standards: []string{"c++20"}}
			program := testenv.Must(clang.Load(t.Context(), []string{filepath.Join(dir, file.Name)}, options))(t)
			result := testenv.Must(runtime.Check(t.Context(), program, runtime.CheckOptions{Limits: explore.Limits{Executions: 200_000}}))(t)
			switch {
			case result.Verdict().String() != want[1], result.Verdict() == explore.OK && result.Executions == 0:
				t.Errorf("want %s, got %s after %d executions, with bounds %b: %v", want[1], result.Verdict(), result.Executions, result.Bounds, result.Fault)
			case want[2] != "" && !strings.Contains(result.Fault.String(), want[2]):
				t.Errorf("want %q in %v", want[2], result.Fault)
			}
		})
	}
}

// What the checker has proved must also run, under both memory models.
func TestWaitsAndWideAtomicsRun(t *testing.T) {
	compiler, dir := testenv.Clang(t), writeVerdictPrograms(t)
	for _, name := range []string{"wide_exchange.c", "futex_wakes_both.c", "spin_pauses.c", "standard_waits.cpp"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := clang.Options{Clang: compiler, Standards: []string{"c++20"}}
			program := testenv.Must(clang.Load(t.Context(), []string{filepath.Join(dir, name)}, options))(t)
			for _, model := range []consistency.Model{consistency.Strong, consistency.Weak} {
				if got := testenv.Must(runtime.Repeat(t.Context(), program, runtime.Options{Memory: model}, 30))(t); len(got) != 1 || got[0].Ending != (runtime.Ending{}) {
					t.Errorf("under %s memory: %+v", model, got)
				}
			}
		})
	}
}
