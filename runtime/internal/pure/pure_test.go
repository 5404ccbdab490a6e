package pure_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// The host core's library is the reference, and its own tests hold it to glibc.
func TestKernelsGetTheBitsOfTheHostCore(t *testing.T) {
	for _, source := range []string{"text.c", "math.c"} {
		for _, flag := range []string{"-fbuiltin", "-fno-builtin"} {
			t.Run(source+flag, func(t *testing.T) {
				program, err := clang.Load(t.Context(), []string{"testdata/" + source}, clang.Options{Clang: testenv.Clang(t), Flags: []string{flag}})
				if err != nil {
					t.Fatal(err)
				}
				output := func(on runtime.Target) []string {
					var out bytes.Buffer
					stats, err := runtime.Run(t.Context(), program, runtime.Options{On: on, Stdout: &out})
					if err != nil {
						t.Fatal(err)
					}
					for _, k := range stats.Kernels {
						if on != runtime.Core && k.Launches == 0 {
							t.Errorf("%s was not launched", k.Name)
						}
					}
					return strings.Split(out.String(), "\n")
				}
				requireSameLines(t, output(runtime.DFG), output(runtime.Core))
			})
		}
	}
}

func requireSameLines(t *testing.T, got, want []string) {
	t.Helper()
	if len(got) != len(want) || len(want) < 100 {
		t.Fatalf("got %d lines, and %d on the host core", len(got), len(want))
	}
	var differences []string
	for i := range want {
		if got[i] != want[i] {
			differences = append(differences, fmt.Sprintf("got %s, want %s", got[i], want[i]))
		}
	}
	if len(differences) > 0 {
		t.Errorf("%d lines differ:\n%s", len(differences), strings.Join(differences[:min(len(differences), 20)], "\n"))
	}
}
