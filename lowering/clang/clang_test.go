package clang_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/tests/testenv"
)

// inDirectoryWith moves the test to a new directory that holds the files.
func inDirectoryWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o700))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func load(t *testing.T, options clang.Options, paths ...string) *ssa.Program {
	t.Helper()
	program, err := clang.Load(t.Context(), paths, options)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func function(t *testing.T, program *ssa.Program, name string) *ssa.Func {
	t.Helper()
	id, ok := program.Func(name)
	if !ok || !program.Funcs[id].Defined() {
		t.Fatalf("%s is not defined", name)
	}
	return program.Funcs[id]
}

// callees lists the functions that f calls directly.
func callees(program *ssa.Program, f *ssa.Func) []string {
	var names []string
	for _, block := range f.Blocks {
		for _, instr := range block.Instrs {
			if instr.Kind == ssa.Call {
				names = append(names, program.Funcs[f.Values[instr.Args[0]].Bits].Name)
			}
		}
	}
	return names
}

func requireError(t *testing.T, options clang.Options, path, want string) {
	t.Helper()
	if _, err := clang.Load(t.Context(), []string{path}, options); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s gave %v, not %q", path, err, want)
	}
}

func TestKernelsKeepTheirParametersAndCalls(t *testing.T) {
	inDirectoryWith(t, map[string]string{"a.c": `#include <weft.h>
		static int data[8];
		__attribute__((always_inline)) static inline int kernel(const int *restrict a, int n, int unused) { return a[n]; }
		WEFT_KERNEL static void clear(int *a, int n) { for (int i = 0; i < n; i++) a[i] = 0; }
		static int größe(void) { return 3; }
		__attribute__((flatten)) int main(void) { kernel(data, 1, 2); kernel(data, 1, 2); clear(data, 8); return größe(); }`})
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		program := load(t, clang.Options{Clang: compiler}, "a.c")
		if got := callees(program, function(t, program, "main")); !slices.Equal(got, []string{"kernel", "kernel", "clear"}) {
			t.Errorf("main calls %v", got)
		}
		kernel, marked := function(t, program, "kernel"), function(t, program, "clear")
		if p := kernel.Params; len(p) != 3 || !p[0].NoAlias || p[0].Name != "a" || kernel.Pos.String() != "a.c:3" {
			t.Errorf("the kernel at %s has parameters %+v", kernel.Pos, p)
		}
		if kernel.Kernel || !marked.Kernel || strings.Contains(marked.String(), "memset") {
			t.Errorf("only this should be marked, and it should keep its loop:\n%s", marked)
		}
		program = load(t, clang.Options{Clang: compiler, Kernels: []string{"größe"}}, "a.c")
		if got := callees(program, function(t, program, "main")); !slices.Contains(got, "größe") || slices.Contains(got, "kernel") {
			t.Errorf("with a named kernel, main calls %v", got)
		}
	})
}

// Newer optimisers copy a large function for the constants that a call passes.
func TestALargeKernelIsNotSpecialised(t *testing.T) {
	inDirectoryWith(t, map[string]string{"a.c": `
		#define FOUR(x) x x x x
		static int triple(int x) { return 3 * x; }
		int kernel(int n, int (*f)(int)) {
			int sum = 0;
			for (int i = 0; i < 9; i++) { FOUR(FOUR(FOUR(FOUR(sum = f(sum ^ i) + (n = n * n + 1);)))) }
			return sum;
		}
		int main(void) { return kernel(1000, triple); }`})
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		program := load(t, clang.Options{Clang: compiler}, "a.c")
		if got := callees(program, function(t, program, "main")); !slices.Equal(got, []string{"kernel"}) {
			t.Errorf("main calls %v", got)
		}
	})
}

func TestCPlusPlusKernelsGoByTheirSourceNames(t *testing.T) {
	inDirectoryWith(t, map[string]string{"a.cpp": `
		static int kernel(int x) { return x; }
		namespace dsp { template <int N> int fir(int x) { return N * x; } }
		struct Grid { int cell; int step() const { return cell; } };
		int twin(int x) { return x; }
		int twin(long x) { return x; }
		int main() { return kernel(1) + dsp::fir<3>(2) + Grid{4}.step(); }`})
	names := []string{"kernel", "dsp::fir", "step"}
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		program := load(t, clang.Options{Clang: compiler, Kernels: names}, "a.cpp")
		if got := callees(program, function(t, program, "main")); !slices.Equal(got, names) {
			t.Errorf("main calls %v", got)
		}
	})
	requireError(t, clang.Options{Clang: testenv.Clang(t), Kernels: []string{"twin"}}, "a.cpp", "'twin(int)', 'twin(long)'")
}

func TestFilesOfEveryKindLink(t *testing.T) {
	inDirectoryWith(t, map[string]string{
		"-main.c": "#include <parts.h>\n#warning first\nstatic int kernel(void) { return 1; }\n" +
			"int main(void) { return kernel() + SECOND() + text() + bitcode(); }",
		"other.c":         "#warning second\nstatic int kernel(void) { return 2; }\nint other(void) { return kernel(); }",
		"include/parts.h": "int other(void), text(void), bitcode(void);",
		"text.ll":         "define i32 @text() { ret i32 3 }",
		"bitcode.c":       "int bitcode(void) { return 4; }",
	})
	compiler := testenv.Clang(t)
	if text, err := exec.Command(compiler, "-c", "-emit-llvm", "bitcode.c").CombinedOutput(); err != nil {
		t.Fatal(err, string(text))
	}
	var warnings strings.Builder
	options := clang.Options{Clang: compiler, Includes: []string{"include"}, Defines: []string{"SECOND=other"}, Warnings: &warnings}
	program := load(t, options, "-main.c", "other.c", "text.ll", "bitcode.bc")
	for _, name := range []string{"kernel", "kernel.1", "other", "text", "bitcode"} {
		function(t, program, name)
	}
	if _, after, _ := strings.Cut(warnings.String(), "warning: first"); !strings.Contains(after, "warning: second") {
		t.Errorf("warnings: %s", &warnings)
	}
}

func TestBitcodeKeepsItsTarget(t *testing.T) {
	inDirectoryWith(t, map[string]string{"a.c": "int f(void) { return 1; }", "cut.bc": "BC\xC0\xDE\x35\x14"})
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		options := clang.Options{Clang: compiler}
		compile := func(target string) string {
			if text, err := exec.Command(compiler, "--target="+target, "-c", "-emit-llvm", "a.c").CombinedOutput(); err != nil {
				t.Fatal(err, string(text))
			}
			return "a.bc"
		}
		for target, want := range map[string]ssa.VaListForm{"aarch64-linux-gnu": ssa.VaListAAPCS, "arm64-apple-macos": ssa.VaListPointer} {
			if got := load(t, options, compile(target)).VaList; got != want {
				t.Errorf("bitcode for %s has the va_list form %d", target, got)
			}
		}
		requireError(t, options, compile("i686-linux-gnu"), "64-bit pointers")
		requireError(t, options, "cut.bc", "failed")
	})
}

func TestCompiledTextHasNoAbsolutePath(t *testing.T) {
	inDirectoryWith(t, map[string]string{"src/a.c": `#include <stdlib.h>
		#include <weft.h>
		WEFT_KERNEL int twice(int x) { return 2 * x; }
		int main(int argc, char **argv) { return twice(atoi(argv[1])); }`})
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		text, err := clang.Compile(t.Context(), "src/a.c", clang.Options{Clang: compiler})
		if err != nil || !strings.Contains(string(text), `filename: "src/a.c"`) || strings.Contains(string(text), `"/`) {
			t.Errorf("%v\n%s", err, text)
		}
	})
}

func TestPositionsInWeftsHeaderAreTheSameInEveryRun(t *testing.T) {
	inDirectoryWith(t, map[string]string{"a.c": "#include <weft.h>\nlong kernel(void) { return weft_cycles(); }"})
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		read := function(t, load(t, clang.Options{Clang: compiler}, "a.c"), "kernel").Blocks[0].Instrs[0]
		if read.Pos.File != "weft/include/weft.h" {
			t.Errorf("the timer is read at %s", read.Pos)
		}
	})
}

func TestChoiceOfCompiler(t *testing.T) {
	const failing = "#!/bin/sh\nexit 1\n"
	inDirectoryWith(t, map[string]string{
		"a.c": "", "a.ll": "", "numbered/clang-9": failing, "numbered/clang-20": failing,
		"numbered/clang-format": failing, "plain/clang": failing,
	})
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("WEFT_CLANG", "")
	t.Setenv("PATH", here)
	load(t, clang.Options{}, "a.ll")
	requireError(t, clang.Options{}, "a.c", "install clang")
	t.Setenv("PATH", here+"/numbered")
	requireError(t, clang.Options{}, "a.c", "clang-20 failed")
	t.Setenv("PATH", here+"/numbered:"+here+"/plain")
	requireError(t, clang.Options{}, "a.c", "clang failed")
	t.Setenv("WEFT_CLANG", "clang-9")
	requireError(t, clang.Options{}, "a.c", "clang-9 failed")
	requireError(t, clang.Options{Clang: "clang-7"}, "a.c", `cannot find the compiler "clang-7"`)
}

func TestBadInput(t *testing.T) {
	inDirectoryWith(t, map[string]string{"bad.c": "\nint x = ;", "notes.txt": "", "folder/a.c": ""})
	options := clang.Options{Clang: testenv.Clang(t)}
	requireError(t, options, "bad.c", "bad.c:2:9: error")
	requireError(t, options, "missing.c", "missing.c: no such file")
	requireError(t, options, "notes.txt", "unknown kind of file")
	requireError(t, options, "folder", "is a directory")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := clang.Load(ctx, []string{"folder/a.c"}, options); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled load gave %v", err)
	}
}
