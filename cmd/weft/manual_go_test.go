package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// selectors are the flags of go test that choose functions, with the prefix of those.
var selectors = map[string]string{"-run": "Test", "-bench": "Benchmark", "-fuzz": "Fuzz"}

var goTestFlags = []string{"-v", "-race", "-short", "-count", "-timeout", "-benchtime", "-fuzztime", "-cpuprofile"}

// checkWithoutRunning is for the commands that run tests or build weft again. The scripts,
// packages, tests and flags that they name must exist.
func checkWithoutRunning(t *testing.T, dir, command string) {
	t.Helper()
	command, _, _ = strings.Cut(command, "#")
	words := strings.Fields(command)
	var source strings.Builder
	for _, word := range words {
		if !strings.HasPrefix(word, ".") {
			continue
		}
		path := filepath.Join(dir, strings.TrimSuffix(word, "..."))
		if _, err := os.Stat(path); err != nil {
			t.Errorf("%s: %v", command, err)
		}
		files, _ := filepath.Glob(filepath.Join(path, "*_test.go")) // the pattern is valid
		for _, file := range files {
			source.WriteString(textOf(t, file))
		}
	}
	if !strings.HasPrefix(command, "go test ") {
		return
	}
	for i, word := range words {
		if prefix, selects := selectors[word]; selects {
			if pattern := strings.Trim(words[i+1], "'"); pattern != "^$" && !declares(source.String(), prefix, pattern) {
				t.Errorf("%s: no function matches %s", command, pattern)
			}
		} else if name, isFlag := strings.CutPrefix(word, "-"); isFlag && !slices.Contains(goTestFlags, word) {
			if !regexp.MustCompile(`flag\.\w+\("` + name + `"`).MatchString(source.String()) {
				t.Errorf("%s: no test has the flag %s", command, word)
			}
		}
	}
}

func declares(source, prefix, pattern string) bool {
	topLevel, _, _ := strings.Cut(pattern, "/")
	functions := regexp.MustCompile(`(?m)^func (`+prefix+`\w*)`).FindAllStringSubmatch(source, -1)
	return slices.ContainsFunc(functions, func(f []string) bool { return regexp.MustCompile(topLevel).MatchString(f[1]) })
}
