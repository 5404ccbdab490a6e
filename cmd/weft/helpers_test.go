package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/tests/testenv"
)

// weft runs a command in this process, and returns all that it prints.
func weft(t *testing.T, args ...string) (string, error) {
	var output strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&output)
	root.SetErr(&output)
	err := root.ExecuteContext(t.Context())
	if errors.Is(err, programStatus(0)) {
		err = nil
	}
	return output.String(), err
}

func outputOf(t *testing.T, args ...string) string {
	t.Helper()
	output, err := weft(t, args...)
	if err != nil {
		t.Fatalf("weft %s: %v", strings.Join(args, " "), err)
	}
	return output
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// save writes a file, and returns its path.
func save(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// withFile splits a command into words, and puts a path in place of each FILE.
func withFile(command, path string) []string {
	words := strings.Fields(command)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "FILE", path)
	}
	return words
}

// shellCommand prepares a command line, in which weft is this test's build.
func shellCommand(t *testing.T, dir, line string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "bash"), "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir())
	return cmd
}

// shell runs a command line that must succeed, and returns its output.
func shell(t *testing.T, dir, line string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := shellCommand(t, dir, line)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, &stderr)
	}
	return stdout
}
