package llvm_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/tests/testenv"
)

// These tests follow the LLVM Language Reference, through the forms that C seldom gives.

// requireNativeOutput checks that modules print what their native build prints.
func requireNativeOutput(t *testing.T, texts ...string) {
	t.Helper()
	folder := t.TempDir()
	executable := filepath.Join(folder, "native")
	args := []string{"-w", "-o", executable}
	for i, text := range texts {
		args = append(args, filepath.Join(folder, fmt.Sprint(i, ".ll")))
		if err := os.WriteFile(args[len(args)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output(t, testenv.Tool(t, "clang-22"), args...)
	got, want := strings.Split(run(t, link(t, texts...)), "\n"), strings.Split(string(output(t, executable)), "\n")
	if len(got) != len(want) {
		t.Fatalf("printed %q, not %q", got, want)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("printed %s, not %s", got[i], want[i])
		}
	}
}

func TestConstantsHaveTheirNativeBytes(t *testing.T) {
	constants := []string{
		"i16 s0x8000", "i16 s0x0001", "i16 s0x00", "i32 s0x5", "i128 s0xAF", "i16 u0x8000", "i72 -2", "i8 300", "i17 -1",
		"half 1.5", "half -0.0", "half 65504.0", "half 0x3E70000000000000", "half 0x7FF4000000000000", "half 0xH1",
		"bfloat -2.5", "bfloat 0xFFF0000000000000", "bfloat 0xR3F80", "float 0x36A0000000000000", "float 0x47EFFFFFE0000000",
		"float 0x3810000000000000", "float 0xFFF4000020000000", "float 0.0", "double 1.e2", "double +2.5e-320", "double 0x1",
		"x86_fp80 0xK4000C000000000000001", "fp128 0xL00000000000000014000800000000000",
		`[7 x i8] c"\\\5c\zé\"`, "[0 x i8] []", "{} {}", "<{ i8, i32 }> <{ i8 1, i32 2 }>",
		"{ i8, i128, i8 } { i8 1, i128 2, i8 3 }", "{ i8, i65, i8, i256 } { i8 1, i65 2, i8 3, i256 4 }",
		"{ i8, [0 x i64], i8 } { i8 1, [0 x i64] poison, i8 2 }", "[2 x i24] [i24 1, i24 2]", "[2 x i1] [i1 true, i1 true]",
		"{ i8, <3 x i16>, i8 } { i8 1, <3 x i16> splat (i16 2), i8 3 }", "<4 x i4> <i4 1, i4 2, i4 3, i4 5>",
		"[2 x x86_fp80] [x86_fp80 0xK4000C000000000000001, x86_fp80 0xK4000C000000000000002]",
		"ptr getelementptr (i32, ptr null, i1 true)", "ptr getelementptr (i32, ptr null, i128 u0x10000000000000003)",
		"ptr getelementptr inrange(-8, 8) ({ i8, [2 x i16] }, ptr null, i7 -2, i32 1, i64 5)",
		"ptr getelementptr (<3 x i24>, ptr null, i32 1, i32 2)",
		"i32 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @0, i8 3) to i64), i64 ptrtoint (ptr @0 to i64)) to i32)",
	}
	var globals, calls strings.Builder
	for i, constant := range constants {
		fmt.Fprintf(&globals, "@c%d = global { %s, i8 } { %s, i8 0 }\n", i, typeOf(constant), constant)
		end := fmt.Sprintf("getelementptr ({ %s, i8 }, ptr @c%d, i32 0, i32 1)", typeOf(constant), i)
		fmt.Fprintf(&calls, "call void @dump(i32 %d, ptr @c%[1]d, ptr %s)\n", i, end)
	}
	requireNativeOutput(t, `@0 = constant [6 x i8] c"\0A#%d:\00"
		@1 = constant [4 x i8] c" %x\00"
		declare i32 @printf(ptr, ...)
		define void @dump(i32 %row, ptr %start, ptr %end) {
			call i32 (ptr, ...) @printf(ptr @0, i32 %row)
			br label %test
		test:
			%at = phi ptr [%start, %0], [%next, %byte]
			%more = icmp ult ptr %at, %end
			br i1 %more, label %byte, label %done
		byte:
			%value = load i8, ptr %at
			call i32 (ptr, ...) @printf(ptr @1, i8 zeroext %value)
			%next = getelementptr i8, ptr %at, i32 1
			br label %test
		done:
			ret void
		}
		`+globals.String()+"define i32 @main() {\n"+calls.String()+"ret i32 0 }")
}

// typeOf returns the type with which a constant begins.
func typeOf(constant string) string {
	depth := 0
	for i, c := range constant {
		switch {
		case strings.ContainsRune("<[{", c):
			depth++
		case strings.ContainsRune(">]}", c):
			depth--
		case c == ' ' && depth == 0:
			return constant[:i]
		}
	}
	return constant
}

func TestRareSyntaxAgreesWithNativeBuild(t *testing.T) {
	first, firstErr := os.ReadFile("testdata/syntax.ll")
	second, secondErr := os.ReadFile("testdata/syntax_other.ll")
	if err := cmp.Or(firstErr, secondErr); err != nil {
		t.Fatal(err)
	}
	requireNativeOutput(t, string(first), string(second))
}

func TestDataLayoutDecidesSizes(t *testing.T) {
	for _, c := range []struct {
		layout, of string
		size       uint64
	}{
		{"e", "{ i8, i64 }", 12},
		{"e-i64:64", "{ i8, i128 }", 24},
		{"e-i64:64-i128:128", "{ i8, i65 }", 32},
		{"e-p:64:32", "{ i8, ptr }", 12},
		{"e-a:0:64", "[2 x { i8 }]", 2},
		{"e-a:32", "[2 x { i8 }]", 8},
		{"e-a:32", "[2 x <{ i8 }>]", 2},
		{"e-f64:32:64-f80:32", "{ i8, double, x86_fp80 }", 24},
		{"e-v128:64", "{ i8, <4 x i32> }", 24},
		{"e-m:e-p270:32:32-Fn32-ni:1-n8:16-S128", "{ i8, x86_mmx }", 12},
	} {
		text := fmt.Sprintf("target datalayout = %q\n@g = global %s zeroinitializer", c.layout, c.of)
		if size := link(t, text).Globals[0].Size; size != c.size {
			t.Errorf("%+v takes %d bytes", c, size)
		}
	}
}

func TestValidTextThatCannotRunIsRefusedWithARemedy(t *testing.T) {
	const distance = "i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64))"
	for text, want := range map[string]string{
		"@g = global [2 x i8] c\"a\n\"":                                                     "does not end",
		"@g = external global <vscale x 2 x i8>":                                            "scalable",
		`declare void @f(target("a.b"))`:                                                    "target's own type",
		"declare x86_amx @llvm.x86.tilezero.internal()":                                     "AMX",
		"@f = ifunc void (), ptr @resolver":                                                 "ifunc",
		"@g = global ptr ptrauth (ptr @g, i32 0)":                                           "pointer authentication",
		"$g = comdat largest":                                                               "largest comdat",
		"declare void @f(ptr inalloca(i32))":                                                "inalloca",
		"declare void @f(ptr preallocated(i32))":                                            "preallocated",
		"declare win64cc void @f(...)":                                                      "Windows calling convention",
		"declare cc79 void @f(...)":                                                         "calling convention",
		"define void @f() { cleanuppad within none [] }":                                    "Windows exception",
		"@g = appending global [0 x i8] []":                                                 "appending",
		`target datalayout = "E"`:                                                           "little-endian",
		`target datalayout = "p:64:64:64:32"`:                                               "64-bit pointers",
		`target triple = "i686-linux-gnu"`:                                                  "layout of i686",
		`@g = global ptr null, section ".ctors.1"`:                                          "would not run",
		`@g = global ptr null, section ".preinit_array"`:                                    "would not run",
		`target datalayout = "p5:32:32-A5" @g = global ptr addrspace("A") null`:             "address space 5",
		`@g = global ptr @__start_s, section "s" @__start_s = extern_weak global i8`:        "__start_s has no value",
		"@a = global i8 0 @b = global i8 0 @g = global i32 trunc (" + distance + " to i32)": "needs 64 bits",
	} {
		_, err := tryLink(text)
		if fault, ok := errors.AsType[*ir.Error](err); !ok || fault.Pos.Line != 1 || fault.Remedy == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, not %q and a remedy", text, err, want)
		}
	}
}
