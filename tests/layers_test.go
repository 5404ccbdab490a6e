package tests

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/weft/weft/"

// layers lists folders. Each may import only itself and those before it. Some parts of
// internal build on other layers, and so come later than the rest of it.
var layers = []string{
	"internal", "examples", "ir", "internal/yamltree", "lowering", "fabric", "mapping", "internal/configabi", "configabi",
	"sim", "runtime", "engine", "cmd", "tests",
}

// walls are imports that the layers allow but the design does not.
var walls = []struct{ from, to, reason string }{
	{"sim/cgra", module + "mapping", "the cycle simulator sees only the fabric and the image"},
	{"sim/cgra", module + "lowering", "the cycle simulator sees only the fabric and the image"},
	{"mapping/verify", module + "mapping/internal", "the verifier shares no code with the search"},
	{"runtime/internal/build", module + "sim", "kernels are built without a simulator"},
	{"runtime/internal/build", module + "internal/sim", "kernels are built without a simulator"},
	{"runtime/internal/launch", module + "lowering", "a kernel from a file runs as a fresh one does"},
	{"runtime/internal/launch", module + "ir/ssa", "a kernel can be called without a program"},
	{"runtime/internal/process", module + "runtime/internal/build", "a process takes its kernels ready made"},
	{"", "github.com/llir/llvm/asm", "it cannot read current LLVM text"},
}

// layerOf returns the last layer that holds a file or a package, or -1.
func layerOf(path string) int {
	if rest, ok := strings.CutPrefix(path, "internal/sim/"); ok {
		path = "sim/" + rest
	}
	for layer, folder := range slices.Backward(layers) {
		if strings.HasPrefix(path+"/", folder+"/") {
			return layer
		}
	}
	return -1
}

func TestImportsFollowTheLayers(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		if layerOf(path) < 0 {
			t.Errorf("%s is in none of the layers", path)
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join("..", path), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			checkImport(t, path, strings.Trim(spec.Path.Value, `"`))
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func checkImport(t *testing.T, path, imported string) {
	if own, ok := strings.CutPrefix(imported, module); ok && layerOf(own) > layerOf(path) {
		t.Errorf("%s imports %s, which is in a later layer", path, own)
	}
	for _, wall := range walls {
		if strings.HasPrefix(path, wall.from) && strings.HasPrefix(imported, wall.to) {
			t.Errorf("%s imports %s, but %s", path, imported, wall.reason)
		}
	}
}
