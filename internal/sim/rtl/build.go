package rtl

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/cache"
	design "github.com/weft/weft/internal/configabi/rtl"
	"github.com/weft/weft/internal/group"
)

//go:embed bench
var benchFiles embed.FS

const (
	// keptBuilds is how many of the most recently used builds a cache holds.
	keptBuilds = 16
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
	if runtime.GOOS == "windows" {
		return "", errors.New("running kernels on RTL needs Linux or macOS; weft rtl can still write the SystemVerilog")
	}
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
	store := cache.Cache{Dir: dir, MaxEntries: keptBuilds}
	return store.Build(ctx, digest(files, version), func(path string) error {
		if onBuild != nil {
			defer onBuild()()
		}
		return build(ctx, files, path)
	})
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

func digest(files []design.File, version []byte) cache.Key {
	inputs := [][]byte{fmt.Appendf(nil, "%s %q %q", runtime.GOARCH, version, verilatorArgs)}
	for _, file := range files {
		inputs = append(inputs, []byte(file.Name), file.Text)
	}
	return cache.Digest(inputs...)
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
	return runTool(ctx, dir, "cp", "obj_dir/Vweft_bench", path)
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

// removeAll removes what is no longer needed, and so does no harm if it stays.
func removeAll(path string) { _ = os.RemoveAll(path) }
