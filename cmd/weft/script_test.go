package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft/weft/tests/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"weft": main})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func TestScriptsWithClang(t *testing.T) {
	testenv.Clang(t)
	runScripts(t, "testdata/clang")
}

// runScripts gives each script in dir a copy of the examples and a cache of its own.
func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("XDG_CACHE_HOME", filepath.Join(home, "cache"))
			return errors.Join(
				os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS("../../examples")),
				os.CopyFS(filepath.Join(env.WorkDir, "stored"), os.DirFS("testdata/stored")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
	})
}

// expectStatus is the script command "status N PROGRAM ARGS...".
func expectStatus(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](script.Exec(args[1], args[2:]...)); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}
