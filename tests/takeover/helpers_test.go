package takeover

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

func link(t testing.TB, text string) *ssa.Program {
	t.Helper()
	module := testenv.Must(llvm.Parse("test.ll", []byte(text)))(t)
	return testenv.Must(llvm.Link(module))(t)
}

func save(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t testing.TB, path string) *ssa.Program {
	t.Helper()
	return testenv.Must(clang.Load(t.Context(), []string{path}, clang.Options{Clang: testenv.Clang(t)}))(t)
}

// run returns what a program prints. It must exit with status 0.
func run(t testing.TB, program *ssa.Program, options runtime.Options) (string, *runtime.Stats) {
	t.Helper()
	var stdout strings.Builder
	options.Stdout = &stdout
	stats, err := runtime.Run(t.Context(), program, options)
	if err != nil || stats.ExitStatus != 0 {
		t.Fatalf("on %s: error %v, statistics %+v", options.On, err, stats)
	}
	return stdout.String(), stats
}

func expectOutput(t testing.TB, program *ssa.Program, options runtime.Options, want string) *runtime.Stats {
	t.Helper()
	got, stats := run(t, program, options)
	if got != want {
		t.Fatalf("the program printed\n%s\nwant\n%s\n%s", got, want, stats.Summary())
	}
	return stats
}

// launches counts those outside the host core.
func launches(stats *runtime.Stats) (count uint64) {
	for _, k := range stats.Kernels {
		if k.On != runtime.Core {
			count += k.Launches
		}
	}
	return count
}
