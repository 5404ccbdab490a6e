package suite

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
)

// sample is a suite of version 1, which every later release must read.
const sample = `version: 1
flags: -O2 -DNAME='"a b"'
env: [LANG=C]
region: call
programs:
  short: a.c lib/b.c
  long:
    files: [c.c]
    flags: [-lm]
    kernels: solve step
    args: [--size, 64, ""]
    env: MODE=quick
    input: data/in.txt
    region: solve
`

func TestProgramsAddToWhatTheTopSays(t *testing.T) {
	want := []Program{
		{Name: "short", Dir: "bench", Files: []string{"a.c", "lib/b.c"}, Flags: []string{"-O2", `-DNAME="a b"`}, Env: []string{"LANG=C"}, Region: "call"},
		{
			Name: "long", Dir: "bench", Files: []string{"c.c"}, Flags: []string{"-O2", `-DNAME="a b"`, "-lm"},
			Kernels: []string{"solve", "step"}, Args: []string{"--size", "64", ""}, Env: []string{"LANG=C", "MODE=quick"},
			Input: filepath.Join("bench", "data", "in.txt"), Region: "solve",
		},
	}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n\r\n")} {
		if got, err := Parse("bench/suite.yaml", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
}

var mistakes = map[string]string{
	"programs: {a: a.c}":                                 "has no version",
	"version: 2\nprograms: {a: a.c}":                     "reads only 1",
	"version: 2\ntopology: mesh":                         "this is a fabric",
	"version: 1\nprograms: [a.c]":                        "a map of programs by name",
	"version: 1\nprogram: {a: a.c}":                      `did you mean "programs"`,
	"version: 1\nprograms: {a: {file: a.c}}":             `did you mean "files"`,
	"version: 1\nprograms: {a: {args: 1}}":               "has no files",
	"version: 1\nprograms: {geomean: a.c}":               "cannot be called",
	"version: 1\nprograms: {a: {files: a.c, env: X}}":    "not NAME=VALUE",
	"version: 1\nprograms: {a: {files: a.c, input: []}}": "one name",
	"version: 1\nprograms: {a: [[a.c]]}":                 "expected a word",
	"version: 1\nprograms:\n  a: it's.c":                 "s.yaml:3:6: unterminated",
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range mistakes {
		if _, err := Parse("s.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestPathsLeadFromTheSuite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "[x]*")
	at := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"src/b.c", "src/a.c", "src/a.h", "odd[1].c", "config.h"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(at(name)), 0o700), os.WriteFile(at(name), nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	p := Program{
		Dir: dir, Files: []string{"src/*.c", "odd[1].c", "/abs.c"},
		Flags: strings.Fields("-Isrc -I /usr/include -isystem src -include config.h -include stdio.h -DI=src"),
	}
	if got, err := p.Sources(); err != nil || !slices.Equal(got, []string{at("src/a.c"), at("src/b.c"), at("odd[1].c"), "/abs.c"}) {
		t.Errorf("got %q, %v", got, err)
	}
	want := []string{"-I" + at("src"), "-I", "/usr/include", "-isystem", at("src"), "-include", at("config.h"), "-include", "stdio.h", "-DI=src"}
	if got := p.CompilerFlags(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	p.Files = []string{"src/*.cpp"}
	if _, err := p.Sources(); err == nil || !strings.Contains(err.Error(), "no file matches") {
		t.Errorf("got %v", err)
	}
}

func FuzzSuite(f *testing.F) {
	f.Add(sample)
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		programs, err := Parse("s.yaml", []byte(text))
		if _, hasPlace := errors.AsType[*ir.Error](err); err != nil && !hasPlace || err == nil && len(programs) == 0 {
			t.Fatalf("got %d programs and %v", len(programs), err)
		}
		for _, p := range programs {
			if p.Name == "" || len(p.Files) == 0 {
				t.Errorf("got %+v", p)
			}
		}
	})
}
