package tests

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/tests/testenv"
)

// apiFile lists the packages that other modules can import, and then the names in them that keep working.
const apiFile = "testdata/api.txt"

// publicPackages finds those that other modules can import.
type publicPackages struct {
	paths    map[string]string // by folder
	importer types.Importer
}

func loadPublicPackages(t *testing.T) publicPackages {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}", module+"...")
	exports, paths := map[string]string{}, map[string]string{}
	for line := range strings.Lines(string(testenv.Must(list.Output())(t))) {
		importPath, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[importPath] = export
		folder, own := strings.CutPrefix(importPath, module)
		parts := strings.Split(folder, "/")
		if own && !slices.Contains(parts, "internal") && parts[0] != "cmd" && parts[0] != "tests" {
			paths[folder] = importPath
		}
	}
	open := func(importPath string) (io.ReadCloser, error) { return os.Open(exports[importPath]) }
	return publicPackages{paths, importer.ForCompiler(token.NewFileSet(), "gc", open)}
}

// describe says what a name such as runtime.Options.Seed is, as the API's file has it.
func (p publicPackages) describe(name string) string {
	parts := strings.Split(name, ".")
	pkg, err := p.importer.Import(p.paths[parts[0]])
	if err != nil {
		return "missing"
	}
	object := pkg.Scope().Lookup(parts[1])
	if object != nil && len(parts) > 2 {
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, pkg, parts[2])
	}
	switch object.(type) {
	case nil:
		return "missing"
	case *types.TypeName:
		return "type"
	}
	return types.TypeString(withoutNames(object.Type()), (*types.Package).Name)
}

// withoutNames drops the names of a function's parameters and results, which no caller sees.
func withoutNames(t types.Type) types.Type {
	signature, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	bare := func(list *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for v := range list.Variables() {
			variables = append(variables, types.NewParam(token.NoPos, nil, "", withoutNames(v.Type())))
		}
		return types.NewTuple(variables...)
	}
	return types.NewSignatureType(nil, nil, nil, bare(signature.Params()), bare(signature.Results()), signature.Variadic())
}

func TestTheAPIStaysAsItIs(t *testing.T) {
	public := loadPublicPackages(t)
	listed := map[string]bool{}
	for line := range strings.Lines(string(testenv.Must(os.ReadFile(apiFile))(t))) {
		name, want, isName := strings.Cut(strings.TrimSpace(line), " ")
		if name == "" || name == "#" {
			continue
		}
		listed[name] = true
		if isName && public.describe(name) != want {
			t.Errorf("%s was %s, and is now %s", name, want, public.describe(name))
		}
	}
	for folder := range public.paths {
		if !listed[folder] {
			t.Errorf("other modules can import %s: move it under internal, or add it to %s", folder, apiFile)
		}
	}
	for _, name := range public.namesInManual(t) {
		if !listed[name] {
			t.Errorf("the manual shows %s, so %s needs the line\n%s %s", name, apiFile, name, public.describe(name))
		}
	}
}

// namesInManual returns the names that the manual writes with their package, as runtime.Run.
func (p publicPackages) namesInManual(t *testing.T) []string {
	qualified := regexp.MustCompile("[` ]([a-z]+)((?:\\.[A-Z]\\w+){1,2})")
	var names []string
	for _, page := range append(testenv.ManualPages(t, ".."), "../README.md") {
		for _, match := range qualified.FindAllStringSubmatch(string(testenv.Must(os.ReadFile(page))(t)), -1) {
			for folder := range p.paths {
				if path.Base(folder) == match[1] && p.describe(folder+match[2]) != "missing" {
					names = append(names, folder+match[2])
				}
			}
		}
	}
	if len(names) == 0 {
		t.Error("the manual shows no Go names")
	}
	return names
}
