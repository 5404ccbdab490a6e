package libc_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/tests/testenv"
)

const programInput = " 12\n-5 2.5e1 rest of the line\n\nno newline"

var programArgs = []string{"program", "first", "", "with space"}

type behaviour struct {
	stdout, stderr bytes.Buffer
	status         int
}

func skipWithoutGlibc(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the reference is glibc on x86-64")
	}
}

func TestProgramsBehaveAsWithGlibc(t *testing.T) {
	skipWithoutGlibc(t)
	for _, source := range testenv.OrPanic(filepath.Glob("testdata/*.c*")) {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			want := runNatively(t, source)
			// Each compiler, and each of these macros, calls other symbols. One of the runs
			// has its memory where a system simulator would.
			testenv.EachClang(t, func(t *testing.T, compiler string) {
				options := clang.Options{Clang: compiler}
				if strings.HasSuffix(compiler, "19") {
					options.Defines = []string{"_FORTIFY_SOURCE=2", "_FILE_OFFSET_BITS=64"}
				}
				space := memory.NewSpace(memory.DefaultLimit)
				if strings.HasSuffix(compiler, "22") {
					space.Delegate(elsewhere{})
				}
				got := simulate(t, space, source, options)
				sameLines(t, "stdout", got.stdout.String(), want.stdout.String())
				sameLines(t, "stderr", got.stderr.String(), want.stderr.String())
				equal(t, "the exit status", got.status, want.status)
			})
		})
	}
}

func TestStreamsWorkAtEveryLevelOfOptimisation(t *testing.T) {
	skipWithoutGlibc(t)
	const source = "testdata/levels/iostream.cpp"
	want := runNatively(t, source)
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		for _, level := range []string{"-O0", "-Oz", "-O2"} {
			text := filepath.Join(t.TempDir(), "iostream.ll")
			if output, err := exec.Command(compiler, level, "-S", "-emit-llvm", "-o", text, source).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			got := simulate(t, memory.NewSpace(memory.DefaultLimit), text, clang.Options{})
			sameLines(t, "stdout at "+level, got.stdout.String(), want.stdout.String())
			sameLines(t, "stderr at "+level, got.stderr.String(), want.stderr.String())
		}
	})
}

func runNatively(t *testing.T, source string) *behaviour {
	program := filepath.Join(t.TempDir(), "program")
	args := []string{"-w", "-fno-builtin", "-o", program, source, "-lm"}
	if filepath.Ext(source) == ".cpp" {
		args = append(args, "-lstdc++")
	}
	build := exec.Command(testenv.Clang(t), args...)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	b := &behaviour{}
	run := &exec.Cmd{
		Path: program, Args: programArgs, Env: []string{}, Dir: t.TempDir(),
		Stdin: strings.NewReader(programInput), Stdout: &b.stdout, Stderr: &b.stderr,
	}
	if err := run.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	b.status = run.ProcessState.ExitCode()
	return b
}

// elsewhere holds a space's allocations by their first addresses.
type elsewhere map[memory.Address][]byte

func (e elsewhere) Map(base memory.Address, size uint64) { e[base] = make([]byte, size) }
func (e elsewhere) Unmap(base memory.Address)            { delete(e, base) }

func (e elsewhere) Read(address memory.Address, into []byte) error {
	copy(into, e.from(address))
	return nil
}

func (e elsewhere) Write(address memory.Address, data []byte) error {
	copy(e.from(address), data)
	return nil
}

func (e elsewhere) from(address memory.Address) []byte {
	offset := uint64(uint32(address))
	return e[address-offset][offset:]
}

func simulate(t *testing.T, space *memory.Space, source string, options clang.Options) *behaviour {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	program, err := clang.Load(t.Context(), []string{source}, options)
	check(err)
	b := &behaviour{}
	library := testenv.OrPanic(libc.New(space, libc.Config{
		Args: programArgs, Dir: t.TempDir(), VaList: program.VaList,
		Stdin: strings.NewReader(programInput), Stdout: &b.stdout, Stderr: &b.stderr,
	}))
	machine, err := core.Load(program, space, core.Environment{Builtin: library.Builtin, Global: library.Global}, core.Costs{})
	check(err)
	thread := machine.NewThread(t.Context())
	for _, constructor := range program.Constructors {
		check(thread.Call(constructor, nil, nil))
	}
	main, _ := program.Func("main")
	results := make([]uint64, 1)
	err = thread.Call(main, testenv.OrPanic(library.MainArgs()), results)
	b.status = int(results[0])
	if exit, ok := errors.AsType[core.Exit](err); ok {
		b.status, err = exit.Status, nil
	}
	check(errors.Join(err, library.RunExitHandlers(thread), library.Close()))
	return b
}

func sameLines(t *testing.T, what, got, want string) {
	t.Helper()
	const shown = 10
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	equal(t, "the number of lines in "+what, len(gotLines), len(wantLines))
	for i, differing := 0, 0; i < min(len(gotLines), len(wantLines)) && differing < shown; i++ {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s line %d:\n got %q\nwant %q", what, i+1, gotLines[i], wantLines[i])
			differing++
		}
	}
}

// A program that needs any other symbol of the streams gets weft's C++ library.
func TestPackageClangKnowsWhichStreamsAreBuiltIn(t *testing.T) {
	const list = "../../../lowering/clang/cxx/built_in.txt"
	if want := strings.Join(libc.StreamSymbols(), "\n") + "\n"; string(testenv.OrPanic(os.ReadFile(list))) != want {
		t.Errorf("%s must hold:\n%s", list, want)
	}
}
