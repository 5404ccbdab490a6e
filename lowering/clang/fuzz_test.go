package clang

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/ir"
)

// FuzzObject writes again what it reads of an object or an archive, which must give the same units.
func FuzzObject(f *testing.F) {
	object := encodeObject([]*file{{path: "a b.c", text: []byte("; a\n"), unoptimised: true}, {path: "é.ll", text: []byte("; bc\n")}})
	member := func(name string, content []byte) string {
		return fmt.Sprintf("%-48s%-10d`\n%s", name, len(content), content) + "\n"[:len(content)%2]
	}
	f.Add(object)
	f.Add(slices.Concat([]byte(programStart+"exec weft\n"), object))
	f.Add([]byte(archiveStart + member("/", []byte("index")) + member("a.o/", object)))
	f.Add([]byte(archiveStart + member("#1/6", slices.Concat([]byte("long.o"), object))))
	f.Fuzz(func(t *testing.T, data []byte) {
		decode := decodeObject
		if bytes.HasPrefix(data, []byte(archiveStart)) {
			decode = decodeArchive
		}
		units, err := decode(data)
		if err != nil {
			return
		}
		again, err := decodeObject(encodeObject(units))
		isSame := func(a, b *file) bool {
			return a.path == b.path && a.unoptimised == b.unoptimised && bytes.Equal(a.text, b.text)
		}
		if err != nil || !slices.EqualFunc(units, again, isSame) {
			t.Errorf("%d units are written, and read back as %d with the error %v", len(units), len(again), err)
		}
	})
}

// FuzzCompileCommands also takes apart the compiler flags of each command.
func FuzzCompileCommands(f *testing.F) {
	f.Add([]byte(`[{"directory": "/p", "file": "a.c", "command": "cc -O2 -std=c11 -I inc '-DA=b c' -MF a.d -x c -c a.c -o a.o -lm"}]`))
	f.Add([]byte(`[{"directory": "b", "file": "../a.cc", "arguments": ["c++", "-Xlinker", "-z", "-fopenmp", "-isystem", "s", "-L.", "../a.cc"]}]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		files, err := parseDatabase("compile_commands.json", text)
		if err != nil && !errors.As(err, new(*ir.Error)) {
			t.Fatalf("%v does not name a file", err)
		}
		for _, listed := range files {
			if !filepath.IsAbs(listed.path) {
				t.Errorf("%q depends on the working directory", listed.path)
			}
			settings, err := readFlags(listed.flags)
			if err != nil {
				continue
			}
			for _, word := range slices.Concat(settings.frontEnd...) {
				if !slices.Contains(listed.flags, word) {
					t.Errorf("clang would get %q, which is not among %q", word, listed.flags)
				}
			}
		}
	})
}
