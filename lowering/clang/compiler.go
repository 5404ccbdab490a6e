package clang

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
)

//go:embed include
var headers embed.FS

//go:embed include/weft.h
var weftHeader string

// Header returns weft.h, which a native build of a program that includes it needs.
func Header() string { return weftHeader }

// optimisation keeps loops and floating point as the source has them: the fabric
// gains nothing from unrolling or vectors, and results must match a native run.
var optimisation = []string{
	"-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-math-errno",
	"-ffp-contract=off", "-fno-jump-tables", "-gline-tables-only", "-fno-discard-value-names",
}

// pipeDelay bounds the wait for the children of a cancelled compiler.
const pipeDelay = 200 * time.Millisecond

// compiler runs clang on one file.
type compiler struct {
	program   string
	path      string
	options   Options
	directory string // to run in; "" is the working directory
}

func findCompiler(path string, options Options) (compiler, error) {
	const remedy = "install clang 14 or newer, choose one with --clang or WEFT_CLANG, or pass LLVM text (.ll)"
	program, err := Find(options)
	if err != nil {
		return compiler{}, &ir.Error{Pos: ir.Position{File: path}, Cause: err, Remedy: remedy}
	}
	program, err = filepath.Abs(program)
	return compiler{program: program, path: path, options: options}, err
}

// Find returns the path of the compiler that options choose.
func Find(options Options) (string, error) {
	name := cmp.Or(options.Clang, os.Getenv("WEFT_CLANG"))
	if name == "" {
		name = defaultCompiler()
	}
	program, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot find the compiler %q", name)
	}
	return program, nil
}

// defaultCompiler returns clang if the PATH has it, else the newest clang-NN there.
func defaultCompiler() string {
	name, newest := "clang", 0
	if _, err := exec.LookPath(name); err == nil {
		return name
	}
	for _, directory := range filepath.SplitList(os.Getenv("PATH")) {
		// A directory that cannot be read offers no compiler.
		entries, _ := os.ReadDir(directory)
		for _, entry := range entries {
			suffix, ok := strings.CutPrefix(entry.Name(), "clang-")
			if release, err := strconv.Atoi(suffix); ok && err == nil && release > newest {
				name, newest = entry.Name(), release
			}
		}
	}
	return name
}

// optimise shields the kernels in what generate gave, and then runs clang's optimiser.
func (c compiler) optimise(ctx context.Context, plain []byte, threaded bool) ([]byte, error) {
	names := c.options.kernelNames()
	if len(c.options.Kernels) == 0 && bytes.Contains(plain, []byte("@llvm.global.annotations")) {
		module, err := llvm.Parse(generatedName(c.path), plain)
		if err != nil {
			return nil, err
		}
		names = append(names, module.Kernels()...)
	}
	shielded, linkages := shieldKernels(plain, names)
	shielded = hideMoves(keepPragmas(shielded))
	// Unrolling is turned off only here: given the flag, the front end would mark every loop as if it had
	// a pragma. Loop idioms would turn a kernel's loops into calls of memset and memcpy.
	flags := []string{"-fno-unroll-loops", "-mllvm", "-disable-loop-idiom-all"}
	if threaded {
		shielded = forbidSpeculation(shielded)
		// Promotion reads a location before a loop that may never touch it, whatever the marks say.
		flags = append(flags, "-mllvm", "-disable-licm-promotion")
	}
	flags = slices.Concat(optimisation, flags, []string{"-x", "ir", "-"})
	optimised, err := c.run(ctx, shielded, flags)
	if err == nil && threaded && speculatedLoad.Match(optimised) {
		c.options.Warnings = nil // they have been given
		optimised, err = c.run(ctx, pinLoads(shielded), flags)
		optimised = unpinLoads(optimised)
	}
	if err != nil {
		return nil, err
	}
	return restoreLinkages(revealMoves(optimised), linkages), nil
}

// generate returns the text of the source file before any optimisation.
func (c compiler) generate(ctx context.Context, language string, s settings, flags []string) (text []byte, err error) {
	err = withHeaders(func(scratch string, headerFlags []string) error {
		// The user's flags come first, so that weft's own have the last word.
		args := slices.Concat(s.argumentsFor(language), optimisation, flags, headerFlags,
			[]string{"-Xclang", "-disable-llvm-passes", "-fdebug-compilation-dir=.", "-x", language, c.inputArgument()})
		switch s.openMP {
		case openMPOn:
			text, err = c.run(ctx, nil, []string{withOpenMP}, args)
		case openMPOff:
			text, err = c.run(ctx, nil, args)
		default:
			text, err = c.runWithOpenMPIfUsed(ctx, scratch, args)
		}
		return err
	})
	return text, err
}

const headersFolder = "weft-include-"

// withHeaders gives work a folder that holds weft's own headers, and the flags that make clang find them.
func withHeaders(work func(scratch string, flags []string) error) (err error) {
	scratch, err := os.MkdirTemp("", headersFolder)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, os.RemoveAll(scratch)) }()
	if err := os.CopyFS(scratch, headers); err != nil {
		return err
	}
	// Positions must not name a folder that differs from run to run.
	return work(scratch, []string{"-D__WEFT__", "-isystem", filepath.Join(scratch, "include"), "-ffile-prefix-map=" + scratch + "=weft"})
}

// disassemble returns the text of a bitcode file, unchanged.
func (c compiler) disassemble(ctx context.Context) ([]byte, error) {
	bitcode, err := os.ReadFile(c.path)
	if err != nil {
		return nil, err
	}
	flags := []string{"-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"}
	if triple := bitcodeTriple(bitcode); triple != "" {
		// The driver may spell the same target another way.
		flags = append(flags, "--target="+triple, "-Wno-override-module")
	}
	return c.run(ctx, nil, flags, []string{"-x", "ir", c.inputArgument()})
}

// inputArgument keeps clang from taking the path for an option or a file of options.
func (c compiler) inputArgument() string {
	if strings.HasPrefix(c.path, "-") || strings.HasPrefix(c.path, "@") {
		return "./" + c.path
	}
	return c.path
}

func (c compiler) run(ctx context.Context, input []byte, args ...[]string) ([]byte, error) {
	command := exec.CommandContext(ctx, c.program, append(slices.Concat(args...), "-S", "-emit-llvm", "-o", "-")...)
	var text, diagnostics bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(input), &text, &diagnostics
	command.Dir, command.WaitDelay = c.directory, pipeDelay
	err := command.Run()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, ir.Errorf(ir.Position{File: c.path}, "%s failed (%w):\n%s",
			filepath.Base(c.program), err, bytes.TrimSpace(diagnostics.Bytes()))
	}
	return text.Bytes(), c.options.warn(diagnostics.Bytes())
}
