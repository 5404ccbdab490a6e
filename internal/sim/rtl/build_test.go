//go:build unix

package rtl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
)

// fakeVerilator puts a script on the path that runs body to build, with $HERE as its folder.
func fakeVerilator(t *testing.T, body string) (here string) {
	here = t.TempDir()
	script := "#!/bin/sh\n[ \"$1\" = --version ] && exit\n" + body + "\n"
	if err := os.WriteFile(filepath.Join(here, "verilator"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HERE", here)
	t.Setenv("PATH", here+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return here
}

const buildsAProgram = `echo >>"$HERE/builds"; mkdir obj_dir; cd obj_dir
printf '#!/bin/sh\necho broken >&2; exit 3' >Vweft_bench; chmod +x Vweft_bench`

func row(t *testing.T, pes int) *fabric.Fabric {
	f, err := fabric.Open("unit8x8", []string{"rows=1", fmt.Sprint("cols=", pes)})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestConcurrentRunsShareOneBuild(t *testing.T) {
	here, dir, f := fakeVerilator(t, "sleep 0.2; "+buildsAProgram), t.TempDir(), row(t, 2)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			_, err := executable(t.Context(), f, dir, nil)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if builds, _ := os.ReadFile(filepath.Join(here, "builds")); len(builds) != 1 {
		t.Errorf("there were %d builds", len(builds))
	}
}

func TestTheCacheKeepsTheBuildsUsedLast(t *testing.T) {
	here, dir := fakeVerilator(t, buildsAProgram), t.TempDir()
	for other := range keptBuilds + 2 {
		for _, pes := range []int{1, 2 + other} {
			if _, err := executable(t.Context(), row(t, pes), dir, nil); err != nil {
				t.Fatal(err)
			}
		}
	}
	builds, _ := os.ReadFile(filepath.Join(here, "builds"))
	if kept, _ := filepath.Glob(filepath.Join(dir, "*")); len(kept) != keptBuilds || len(builds) != keptBuilds+3 {
		t.Errorf("%d builds are left of %d", len(kept), len(builds))
	}
}

func TestFailuresOfTheToolsAreExplained(t *testing.T) {
	expect := func(want string) {
		t.Helper()
		s := New(row(t, 1), nil, Options{CacheDir: t.TempDir()})
		defer s.Close()
		_, err := s.Engine(&configabi.Netlist{}, nil).Launch(t.Context(), nil, nil)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
	fakeVerilator(t, "echo make: g++: not found; exit 2")
	expect("cannot build the RTL: verilator: exit status 2\nmake: g++: not found")
	fakeVerilator(t, buildsAProgram)
	expect("the RTL simulator ended (exit status 3) broken")
	t.Setenv("PATH", t.TempDir())
	expect("needs Verilator")
}

func TestACancelledBuildLeavesNoProcess(t *testing.T) {
	pipe := filepath.Join(fakeVerilator(t, `sleep 1000 >"$HERE/pipe" 2>&1 & wait`), "pipe")
	if err := runTool(t.Context(), "", "mkfifo", pipe); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var grandchild errgroup.Group
	grandchild.Go(func() error {
		// The pipe opens when the grandchild starts, and ends when it does.
		file, err := os.Open(pipe)
		cancel()
		if err != nil {
			return err
		}
		_, err = io.ReadAll(file)
		return errors.Join(err, file.Close())
	})
	if _, err := executable(ctx, row(t, 1), t.TempDir(), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("the build ended with %v", err)
	}
	if err := grandchild.Wait(); err != nil {
		t.Error(err)
	}
}
