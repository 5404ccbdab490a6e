package llvm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/tests/testenv"
)

const printsPick = `
	declare i32 @putchar(i32)
	declare i32 @pick(...)
	define i32 @main() {
		%c = call i32 (i32, ...) @pick(i32 0)
		call i32 @putchar(i32 %c)
		ret i32 0
	}`

// pick defines a function that returns a digit.
func pick(linkage string, digit int) string {
	return fmt.Sprintf("define %s i32 @pick(i32 %%x) { ret i32 %d }", linkage, '0'+digit)
}

func TestTheStrongestDefinitionWins(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"weak", "", "2"},
		{"", "linkonce_odr", "1"},
		{"weak", "linkonce", "1"},
		{"available_externally", "weak", "2"},
		{"internal", "", "2"},
		{"available_externally", "private", "1"},
	} {
		if got := run(t, link(t, pick(c.first, 1), printsPick, pick(c.second, 2))); got != c.want {
			t.Errorf("%+v printed %s", c, got)
		}
	}
}

func TestVariablesMerge(t *testing.T) {
	program := link(t,
		"@c = common global i32 0\n@s = internal global i8 1\n@unused = external global i8",
		"@c = common global [3 x i64] zeroinitializer\n@s = internal global i8 2",
		"@s = global ptr @w\n@s.1 = global i8 3\n@w = extern_weak global i8")
	var got []string
	for _, g := range program.Globals {
		got = append(got, fmt.Sprintf("%s %d %d %t", g.Name, g.Size, g.Data, g.Weak))
	}
	want := "s.2 1 [1] false; c 24 [] false; s.3 1 [2] false; s 8 [0 0 0 0 0 0 0 0] false; s.1 1 [3] false; w 1 [] true"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestConflictsAreErrors(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{pick("", 1), "\n" + pick("", 2), "b.ll:2: pick is already defined at a.ll:1"},
		{pick("", 1), "@pick = external global i32", "both a function and a variable"},
		{`target triple = "x86_64-linux-gnu"`, `target triple = "aarch64-linux-gnu"`, "compile every file for one target"},
	} {
		if _, err := tryLink(c.first, c.second); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestEveryFormOfVaListRuns(t *testing.T) {
	const source = "testdata/variadic.c"
	want := nativeOutput(t, source)
	wide := link(t, emitText(t, testenv.Clang(t), "testdata/variadic_int128.c", "--target=powerpc64le-linux-gnu"))
	if got, err := tryRun(t, wide); err == nil || !strings.Contains(err.Error(), "by address") {
		t.Errorf("an __int128 that PowerPC does not pad printed %q and gave %v", got, err)
	}
	// These pad, or pack, their arguments in ways of their own.
	for _, target := range []string{"mips64el-linux-gnuabi64", "wasm64"} {
		program := link(t, emitText(t, testenv.Clang(t), source, "--target="+target))
		if got, err := tryRun(t, program); err == nil || !strings.Contains(err.Error(), "not supported for the target") {
			t.Errorf("for %s it printed %q and gave %v", target, got, err)
		}
	}
	for _, target := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "arm64-apple-macos", "arm64-macos", "riscv64-linux-gnu"} {
		if got := run(t, link(t, emitText(t, testenv.Clang(t), source, "-O2", "--target="+target))); got != want {
			t.Errorf("for %s it printed %q, not %q", target, got, want)
		}
	}
}
