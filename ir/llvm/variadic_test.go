package llvm_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/tests/testenv"
)

var variadicSeeds = flag.Uint64("variadic", 1, "how many programs of random variadic calls to try")

// argumentTypes are C types, each with the members of a value x that hold data.
var argumentTypes = []struct{ definition, members string }{
	{"int T", "x"}, {"long T", "x"}, {"char *T", "x"}, {"double T", "x"}, {"double T", "x"},
	{"__int128 T", "x"}, {"long double T", "x"}, {"_Complex float T", "x"}, {"_Complex double T", "x"},
	{"char T __attribute__((vector_size(4)))", "x"}, {"float T __attribute__((vector_size(8)))", "x"},
	{"int T __attribute__((vector_size(16)))", "x"}, {"double T __attribute__((vector_size(32)))", "x"},
	{"struct { char a[3]; } T", "x"}, {"struct { float a; } T", "x"}, {"struct { float a[2]; } T", "x"},
	{"struct { float a[3]; } T", "x"}, {"struct { int a[3]; } T", "x"}, {"struct { long a, b; } T", "x"},
	{"struct { double a, b; } T", "x"}, {"struct { long a; double b; } T", "x"}, {"struct { double a; int b; } T", "x.a x.b"},
	{"struct { long a[5]; } T", "x"}, {"struct { double a[4]; } T", "x"}, {"struct { char a[17]; } T", "x"},
	{"struct { __int128 a; } T", "x"}, {"struct { long double a; } T", "x.a"}, {"union { double a; long b[2]; } T", "x"},
	{"struct { _Alignas(16) long a; long b; } T", "x"}, {"struct { _Alignas(16) double a; double b; } T", "x"},
	{"struct { _Alignas(16) short a; } T", "x.a"}, {"struct { _Alignas(16) double a; } T", "x.a"},
	{"struct { long a; long : 64; } T", "x.a"}, {"struct { _Alignas(32) int a[8]; } T", "x"},
	{"struct __attribute__((packed)) { char a; long b; } T", "x"},
}

// variadicPrelude includes none of the C library's headers, so that it compiles for any target.
const variadicPrelude = `
#include <stdarg.h>
int printf(const char *, ...);
// The padding of an x87 number does not travel.
#define SIZE(m) _Generic(m, long double: 10, default: sizeof(m))
__attribute__((noinline)) static void fill(void *p, int size, int seed) {
	for (int i = 0; i < size; i++) ((unsigned char *)p)[i] = 0x80 | (seed * 7 + i * 3) % 0x60;
}
__attribute__((noinline)) static void show(const void *p, int size) {
	for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)p)[i]);
	printf(" ");
}
`

// variadicProgram prints two lines for each call: what it passes, and what the callee finds.
func variadicProgram(seed uint64) string {
	const calls = 24
	random := rand.New(rand.NewPCG(seed, 0))
	text := variadicPrelude
	for i, t := range argumentTypes {
		text += fmt.Sprintf("typedef %s;\n#define SHOW%d(x)", strings.Replace(t.definition, "T", fmt.Sprint("T", i), 1), i)
		for member := range strings.FieldsSeq(t.members) {
			text += fmt.Sprintf(" show(&%s, SIZE(%[1]s));", member)
		}
		text += "\n"
	}
	var main string
	for call := range calls {
		var params, args []string
		var reads, passes string
		named := 1 + random.IntN(4)
		for i := range named + random.IntN(16) {
			kind := random.IntN(len(argumentTypes))
			args = append(args, fmt.Sprint("a", i))
			passes += fmt.Sprintf("T%d a%d; fill(&a%[2]d, sizeof a%[2]d, %d); SHOW%[1]d(a%[2]d)\n", kind, i, random.IntN(1000))
			if i < named {
				params = append(params, fmt.Sprintf("T%d a%d", kind, i))
			} else {
				reads += fmt.Sprintf("T%d a%d = va_arg(list, T%[1]d); ", kind, i)
			}
			reads += fmt.Sprintf("SHOW%d(a%d)\n", kind, i)
		}
		text += fmt.Sprintf("__attribute__((noinline)) void f%d(%s, ...) {\nva_list list; va_start(list, a%d);\n%sva_end(list);\n}\n",
			call, strings.Join(params, ", "), named-1, reads)
		main += fmt.Sprintf("{\n%sprintf(\"\\n\"); f%d(%s); printf(\"\\n\");\n}\n", passes, call, strings.Join(args, ", "))
	}
	return text + "int main(void) {\n" + main + "}\n"
}

// Native builds are no reference here: some clangs' back ends misplace an __int128.
func TestVariadicArgumentsArrive(t *testing.T) {
	for seed := range *variadicSeeds {
		source := filepath.Join(t.TempDir(), "variadic.c")
		if err := os.WriteFile(source, []byte(variadicProgram(seed)), 0o600); err != nil {
			t.Fatal(err)
		}
		testenv.EachClang(t, func(t *testing.T, clang string) {
			for _, target := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu"} {
				for _, level := range []string{"-O0", "-O2"} {
					lines := strings.Split(run(t, link(t, emitText(t, clang, source, level, "--target="+target))), "\n")
					for i := 1; i < len(lines); i += 2 {
						if lines[i] != lines[i-1] || lines[i] == "" {
							t.Errorf("seed %d for %s at %s: f%d found\n%s\nnot\n%s", seed, target, level, i/2, lines[i], lines[i-1])
						}
					}
				}
			}
		})
	}
}
