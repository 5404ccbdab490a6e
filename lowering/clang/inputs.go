package clang

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
)

// UsesLibraries reports whether the inputs include a library or a compilation database, whose files
// may be linked only on demand.
func UsesLibraries(paths []string, options Options) bool {
	s, _ := readFlags(options.Flags) // loading reports a bad flag
	return len(s.libraries) > 0 || slices.ContainsFunc(paths, func(path string) bool {
		return filepath.Ext(path) == databaseExtension || filepath.Ext(path) == ".a"
	})
}

// readAll gives each file that the program needs its text, which is not yet optimised.
func readAll(ctx context.Context, inputs []*file, options Options, flags []string) ([]*file, error) {
	files, err := gather(inputs, options)
	if err != nil {
		return nil, err
	}
	if err := eachFile(ctx, files, options, func(f *file) error { return f.read(ctx, options, flags) }); err != nil {
		return nil, err
	}
	if files, err = dropUnneeded(files); err != nil {
		return nil, err
	}
	return files, checkOneMain(files)
}

// gather adds the libraries, and replaces each input that stands for several files with those.
func gather(inputs []*file, options Options) ([]*file, error) {
	s, err := readFlags(options.allFlags())
	if err != nil {
		return nil, err
	}
	for _, name := range s.libraries {
		path, err := findLibrary(name, s.folders)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, &file{path: path})
	}
	var files, listed []*file
	for _, input := range inputs {
		var found []*file
		switch {
		case input.isSource():
			files = append(files, input)
		case filepath.Ext(input.path) == databaseExtension:
			found, err = readDatabase(input.path)
			listed = append(listed, found...)
		default:
			found, err = unpack(input.path)
			files = append(files, found...)
		}
		if err != nil {
			return nil, err
		}
	}
	return joinDatabase(withoutRepeats(files), listed), nil
}

// withoutRepeats links a shared library once, however many others hold it.
func withoutRepeats(files []*file) []*file {
	seen := map[string][][]byte{}
	return slices.DeleteFunc(files, func(f *file) bool {
		if !f.packed || f.onDemand {
			return false
		}
		repeated := slices.ContainsFunc(seen[f.path], func(text []byte) bool { return bytes.Equal(text, f.text) })
		seen[f.path] = append(seen[f.path], f.text)
		return repeated
	})
}

func findLibrary(name string, folders []string) (string, error) {
	for _, folder := range folders {
		for _, extension := range []string{".so", ".a"} {
			path := filepath.Join(folder, "lib"+name+extension)
			if _, err := os.Stat(path); err == nil {
				return path, nil
			}
		}
	}
	return "", ir.Errorf(ir.Position{}, "the compiler flag -l%s cannot be honoured: weft has no such library, nor has a folder given with -L", name).
		WithRemedy("add the library's sources to the program")
}

// dropUnneeded keeps a file that is linked on demand only if it is the first to define what another lacks.
func dropUnneeded(files []*file) ([]*file, error) {
	isOnDemand := func(f *file) bool { return f.onDemand }
	if !slices.ContainsFunc(files, isOnDemand) {
		return files, nil
	}
	modules, providers, defined := map[*file]*llvm.Module{}, map[string]*file{}, map[string]bool{}
	wanted := []string{"main"}
	take := func(f *file) {
		f.onDemand = false
		for _, name := range modules[f].Exports() {
			defined[name] = true
		}
		wanted = append(wanted, modules[f].Imports()...)
	}
	for _, f := range files {
		module, err := llvm.Parse(f.textName(), f.text)
		if err != nil {
			return nil, err
		}
		if modules[f] = module; !f.onDemand {
			take(f)
			continue
		}
		for _, name := range module.Exports() {
			if providers[name] == nil {
				providers[name] = f
			}
		}
	}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		if f := providers[wanted[0]]; f != nil && !defined[wanted[0]] {
			take(f)
		}
	}
	return slices.DeleteFunc(files, isOnDemand), nil
}
