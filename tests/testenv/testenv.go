// Package testenv has what the tests of many packages share, above all the search for outside tools.
package testenv

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Tool returns the path of the first of names that is installed. Without any it
// skips the test, or fails it under CI=true, where every tool must be present.
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	lack(t, strings.Join(names, " or ")+" is not installed")
	return ""
}

// Root treats not being the superuser as [Tool] does a missing tool.
func Root(t testing.TB, purpose string) {
	t.Helper()
	if os.Geteuid() != 0 {
		lack(t, "this test must run as root, "+purpose)
	}
}

func lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Clang returns the path of any supported clang, as [Tool] does.
func Clang(t testing.TB) string {
	t.Helper()
	return Tool(t, "clang-19", "clang-22", "clang-14", "clang")
}

// EachClang runs test once for each release of clang that weft is tested with.
func EachClang(t *testing.T, test func(t *testing.T, clang string)) {
	t.Helper()
	for _, name := range []string{"clang-14", "clang-19", "clang-22"} {
		t.Run(name, func(t *testing.T) { test(t, Tool(t, name)) })
	}
}
