// Package machine runs a Datalog program as a workload: it joins the generated kernels
// with the C runtime, and talks to the result over its standard input and output.
//
// Go only moves words in and out. The other side of the protocol is the runtime's protocol.h.
package machine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/weft/weft/engine/internal/codegen"
	"github.com/weft/weft/engine/internal/native"
	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/engine/internal/support"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime"
)

// Compiled is a plan's kernels, for any number of workers. It never changes.
type Compiled struct {
	plan      *plan.Plan
	generated []*codegen.Kernel
	text      string // the generated module
}

// Compile generates the kernels of a plan.
func Compile(ctx context.Context, planned *plan.Plan, target codegen.Target) (*Compiled, error) {
	generated, err := codegen.Generate(ctx, planned, target)
	if err != nil {
		return nil, err
	}
	return &Compiled{plan: planned, generated: generated.Kernels, text: generated.Module.String()}, nil
}

// planDeclaration is the runtime's line for the global that the generated module defines.
var planDeclaration = regexp.MustCompile(`(?m)^@` + codegen.PlanSymbol + ` = external .*\n`)

// LLVM returns the whole program as one module.
func (c *Compiled) LLVM() string {
	return planDeclaration.ReplaceAllLiteralString(support.IR, "") + "\n" + c.text
}

// Launcher runs the program to its end, or until soon after ctx ends.
type Launcher func(ctx context.Context, stdin io.Reader, stdout io.Writer) error

// Native returns a launcher that builds the program with clang and runs it on real threads.
func (c *Compiled) Native(clang, cacheDir string) Launcher {
	return native.Program{Runtime: support.IR, Rules: c.text, Clang: clang, CacheDir: cacheDir}.Run
}

// Simulate returns a launcher that runs the program through the ordinary pipeline. When
// the program has ended well, done receives its statistics.
func (c *Compiled) Simulate(options runtime.Options, workers int, done func(*runtime.Stats)) Launcher {
	return func(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
		linked, err := c.link()
		if err != nil {
			return fmt.Errorf("internal error: the compiled program is faulty: %w", err)
		}
		c.attribute(linked)
		options := options
		// Most launches are too short to repay loading a wider circuit, and there are many kernels to map.
		options.NoOptimise = options.NoOptimise || options.Unroll == 0
		options.Kernels, options.Stdin, options.Stdout = c.kernels(workers), stdin, stdout
		stats, err := runtime.Run(ctx, linked, options)
		if err == nil {
			done(stats)
		}
		if located, ok := errors.AsType[*ir.Error](err); ok && located.Pos.File == runtimeName {
			return fmt.Errorf("in weft's %w", err)
		}
		return err
	}
}

func (c *Compiled) link() (*ssa.Program, error) {
	rules, err := llvm.Parse("datalog rules", []byte(c.text))
	if err != nil {
		return nil, err
	}
	shared, err := llvm.Parse("datalog runtime", []byte(support.IR))
	if err != nil {
		return nil, err
	}
	return llvm.Link(shared, rules)
}

// kernels names those of the generated kernels and of the runtime's that so many workers may call.
func (c *Compiled) kernels(workers int) []string {
	hasArrangement := func(sorted bool) bool {
		return slices.ContainsFunc(c.plan.Arrangements, func(a *plan.Arrangement) bool { return (a.Form == plan.SortedForm) == sorted })
	}
	services := c.plan.Services
	var kernels []string
	for _, group := range []struct {
		isNeeded bool
		names    []string
	}{
		{true, []string{"admit", "rehash"}},
		{workers > 1, []string{"exchange", "exchange_among_few"}},
		{slices.Contains(c.plan.Changing, true), []string{"gather", "restamp"}},
		{hasArrangement(false), []string{"project", "enlist"}},
		{hasArrangement(true), []string{"collect", "merge_runs", "leapfrog"}},
		{c.plan.Memos > 0, []string{"fold", "recall"}},
		{services[plan.Pack], []string{"pack_records"}},
		{services[plan.Unpack], []string{"unpack_records"}},
		{services[plan.Concat] || services[plan.Substring], []string{"splice_symbols"}},
	} {
		if group.isNeeded {
			kernels = append(kernels, group.names...)
		}
	}
	for _, k := range c.generated {
		if workers > 1 || !k.NeedsWorkers {
			kernels = append(kernels, c.displayName(k))
		}
	}
	return kernels
}
