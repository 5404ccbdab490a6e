package tests

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

var update = flag.Bool("update", false, "write the examples' .ll files again from their .c files")

// examples returns those that are one file, named after their folder.
func examples(t *testing.T) []sample {
	var found []sample
	for _, folder := range testenv.Must(os.ReadDir("examples"))(t) {
		path := filepath.Join("examples", folder.Name(), folder.Name()+".ll")
		if _, err := os.Stat(path); err == nil {
			found = append(found, samples(t, strings.TrimSuffix(path, ".ll")+".c")...)
		}
	}
	if len(found) == 0 {
		t.Fatal("there are no examples")
	}
	return found
}

func (s sample) llvmPath() string { return strings.TrimSuffix(s.path, ".c") + ".ll" }

func TestExamplesRunFromSource(t *testing.T) {
	compiler := testenv.Clang(t)
	t.Chdir("..")
	for _, s := range examples(t) {
		expectOutput(t, load(t, compiler, s.path), runtime.Options{}, s.output)
		if !*update {
			continue
		}
		text := testenv.Must(clang.Compile(t.Context(), s.path, clang.Options{Clang: compiler}))(t)
		if err := os.WriteFile(s.llvmPath(), text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestExamplesRunWithoutClang(t *testing.T) {
	t.Chdir("..")
	t.Setenv("PATH", "")
	for _, s := range examples(t) {
		expectOutput(t, load(t, "", s.llvmPath()), runtime.Options{}, s.output)
	}
}
