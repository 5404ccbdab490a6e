package testenv

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Library skips or fails a test, as [Tool] does, unless a C or C++ compiler finds the library file.
func Library(t testing.TB, compiler, file string) {
	t.Helper()
	// The compiler prints a path if it finds the file, and otherwise the name as it is.
	found, err := exec.CommandContext(t.Context(), compiler, "-print-file-name="+file).Output()
	if err == nil && filepath.IsAbs(string(found)) {
		return
	}
	lack(t, file+" is not installed")
}
