package tests

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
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

func load(t testing.TB, compiler, path string) *ssa.Program {
	t.Helper()
	return testenv.Must(clang.Load(t.Context(), []string{path}, clang.Options{Clang: compiler}))(t)
}

func openFabric(t testing.TB, name string, overrides ...string) *fabric.Fabric {
	t.Helper()
	return testenv.Must(fabric.Open(name, overrides))(t)
}

// run returns what a program prints. It must exit with status 0.
func run(t testing.TB, program *ssa.Program, options runtime.Options) (string, *runtime.Stats) {
	t.Helper()
	var stdout bytes.Buffer
	options.Stdout = &stdout
	stats, err := runtime.Run(t.Context(), program, options)
	if err != nil || stats.ExitStatus != 0 {
		t.Fatalf("on %s with seed %d: error %v, statistics %+v", options.On, options.Seed, err, stats)
	}
	return stdout.String(), stats
}

// expectOutput runs a program and checks what it prints and where its kernel ran.
func expectOutput(t testing.TB, program *ssa.Program, options runtime.Options, want string) *runtime.Stats {
	t.Helper()
	got, stats := run(t, program, options)
	if got != want {
		t.Fatalf("on %s with seed %d the program printed\n%s\nwant\n%s", options.On, options.Seed, got, want)
	}
	if kernel := stats.Kernels[0]; kernel.On != options.On || kernel.Launches == 0 {
		t.Fatalf("the kernel did not run on %s: %+v", options.On, kernel)
	}
	return stats
}

// tool runs an outside program and returns its standard output.
func tool(t testing.TB, stdin, name string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(stdout)
}

// sample is a C program with the output of its native build.
type sample struct {
	name, path, output string
}

func samples(t testing.TB, pattern string) []sample {
	t.Helper()
	var found []sample
	for _, path := range testenv.Must(filepath.Glob(pattern))(t) {
		stem := strings.TrimSuffix(path, ".c")
		found = append(found, sample{filepath.Base(stem), path, string(testenv.Must(os.ReadFile(stem + ".out"))(t))})
	}
	if len(found) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return found
}
