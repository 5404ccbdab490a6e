package rtl

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	design "github.com/weft/weft/configabi/rtl"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim/internal/group"
)

//go:embed bench
var benchFiles embed.FS

const (
	// keptBuilds is how many of the most recently used builds a cache holds.
	keptBuilds  = 16
	buildSuffix = ".sim"
	lockSuffix  = ".lock"
	// shownLines is how much of a failed build's output an error quotes.
	shownLines = 20
)

var verilatorArgs = []string{
	"--cc", "--exe", "--build", "--top-module", "weft_bench", "-DWEFT_BENCH_ELEMENTARY", "-Wno-fatal",
	// Loops over slots and links, operations on wide vectors and the arms of a case are
	// each written once. That keeps the C++ small.
	"--unroll-stmts", "1", "--expand-limit", "4", "-fno-case",
	// Both would join the slices of a vector into a concatenation, which takes quadratic time.
	"-fno-dfg", "-fno-assemble",
	// One file of short functions compiles fastest.
	"--output-split-cfuncs", "500", "-MAKEFLAGS", "VM_PARALLEL_BUILDS=0 OPT_FAST=-O2 OPT_GLOBAL=-O0",
	"-CFLAGS", "-std=c++17 -ffp-contract=off",
	"weft_bench.vlt", "-f", "weft_fabric.f", "weft_bench.sv", "bench.cpp",
}

// executable returns the path of f's simulator in dir, and builds it if it is not there.
func executable(ctx context.Context, f *fabric.Fabric, dir string, onBuild func() func()) (string, error) {
	files, err := sources(f)
	if err != nil {
		return "", err
	}
	version, err := exec.CommandContext(ctx, "verilator", "--version").Output()
	if err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("running kernels on RTL needs Verilator 5, make and a C++ compiler: %w", err))
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	path := filepath.Join(dir, digest(files, version)+buildSuffix)
	if markUsed(path) {
		return path, nil
	}

	if onBuild != nil {
		defer onBuild()()
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	unlock, err := lock(ctx, path+lockSuffix)
	if err != nil {
		return "", err
	}
	defer unlock()
	if markUsed(path) {
		return path, nil
	}
	if err := build(ctx, files, path); err != nil {
		return "", err
	}
	return path, trim(dir)
}

// sources returns the design, in which the bench's files replace those of their name.
func sources(f *fabric.Fabric) ([]design.File, error) {
	files, err := design.Generate(f)
	if err != nil {
		return nil, err
	}
	entries, err := benchFiles.ReadDir("bench")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		text, err := benchFiles.ReadFile("bench/" + entry.Name())
		if err != nil {
			return nil, err
		}
		files = slices.DeleteFunc(files, func(file design.File) bool { return file.Name == entry.Name() })
		files = append(files, design.File{Name: entry.Name(), Text: text})
	}
	return files, nil
}

func digest(files []design.File, version []byte) string {
	content := fmt.Appendf(nil, "%s %q %q", runtime.GOARCH, version, verilatorArgs)
	for _, file := range files {
		content = fmt.Appendf(content, " %s %x", file.Name, sha256.Sum256(file.Text))
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

// markUsed reports whether a build exists, and saves it from the next trim.
func markUsed(path string) bool {
	return !errors.Is(os.Chtimes(path, time.Time{}, time.Now()), fs.ErrNotExist)
}

// build works in a temporary folder, since make cannot handle spaces in the cache's path.
func build(ctx context.Context, files []design.File, path string) error {
	dir, err := os.MkdirTemp("", "weft-verilator-")
	if err != nil {
		return err
	}
	defer removeAll(dir)
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Text, 0o600); err != nil {
			return err
		}
	}
	jobs := strconv.Itoa(runtime.GOMAXPROCS(0))
	if err := runTool(ctx, dir, "verilator", slices.Concat([]string{"-j", jobs}, verilatorArgs)...); err != nil {
		return err
	}
	// A program that this process had open for writing could not be started while any
	// other goroutine forks.
	draft := path + "." + rand.Text()
	if err := runTool(ctx, dir, "cp", "obj_dir/Vweft_bench", draft); err != nil {
		removeAll(draft)
		return err
	}
	return os.Rename(draft, path)
}

func runTool(ctx context.Context, dir, name string, args ...string) error {
	var output strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	cmd.Env = append(cmd.Environ(), "TMPDIR="+dir) // a compiler that is killed leaves its files
	wait, err := group.Start(cmd)
	if err == nil {
		err = wait()
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	lines := strings.Split(strings.TrimSpace(output.String()), "\n")
	lines = lines[max(len(lines)-shownLines, 0):]
	return fmt.Errorf("cannot build the RTL: %s: %w\n%s", name, err, strings.Join(lines, "\n"))
}

func trim(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var builds []fs.FileInfo
	for _, entry := range entries {
		// Another process may have removed it since.
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == buildSuffix {
			builds = append(builds, info)
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range builds[min(keptBuilds, len(builds)):] {
		removeAll(filepath.Join(dir, old.Name()))
		removeAll(filepath.Join(dir, old.Name()+lockSuffix))
	}
	return nil
}

// removeAll removes what is no longer needed, and so does no harm if it stays.
func removeAll(path string) { _ = os.RemoveAll(path) }
