package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const wildcards = "*?["

// Sources returns the program's files as paths from weft's working directory. A name with
// wildcards, such as src/*.c, stands for the files that match it.
func (p Program) Sources() ([]string, error) {
	literalDir := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(p.Dir)
	var sources []string
	for _, file := range p.Files {
		path := within(p.Dir, file)
		if !strings.ContainsAny(file, wildcards) || exists(path) {
			sources = append(sources, path)
			continue
		}
		matches, err := filepath.Glob(within(literalDir, file))
		if err != nil || len(matches) == 0 {
			return nil, fmt.Errorf("no file matches %s", path)
		}
		sources = append(sources, matches...)
	}
	return sources, nil
}

// The compiler's flags whose value is a path.
var (
	folderFlags = []string{"-I", "-L", "-isystem", "-iquote", "-idirafter"}
	headerFlags = []string{"-include", "-imacros"}
)

// CompilerFlags returns the program's flags, with their paths leading from weft's working directory.
func (p Program) CompilerFlags() []string {
	flags := slices.Clone(p.Flags)
	for i, word := range p.Flags {
		for _, flag := range slices.Concat(folderFlags, headerFlags) {
			if i > 0 && p.Flags[i-1] == flag {
				flags[i] = p.locate(flag, word)
			} else if path, isJoined := strings.CutPrefix(word, flag); isJoined {
				flags[i] = flag + p.locate(flag, path)
			}
		}
	}
	return flags
}

// locate leaves a header that is not beside the suite for the compiler to find on its include path.
func (p Program) locate(flag, path string) string {
	located := within(p.Dir, path)
	if slices.Contains(headerFlags, flag) && !exists(located) {
		return path
	}
	return located
}

func within(dir, path string) string {
	if dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
