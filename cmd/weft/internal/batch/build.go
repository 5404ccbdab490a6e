package batch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/cache"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
)

// build is a program as compiled with some flags. Its exported fields are all that
// another process needs to run it, and only the weft that wrote them reads them.
type build struct {
	Inputs inputs
	Key    cache.Key // of the inputs and of this weft

	program *ssa.Program
	fabric  *fabric.Fabric
	failure error // of the compiler or the linker
}

type buildName struct {
	program int
	flags   string
}

func nameOfBuild(run Run) buildName {
	return buildName{run.Program, fmt.Sprintf("%q", run.Settings.Flags)}
}

// compile makes the builds that are missing. It is an error if a program has none that works.
func (r *Runner) compile(ctx context.Context, runs []Run) error {
	if r.builds == nil {
		r.builds = map[buildName]*build{}
	}
	var warnings []*bytes.Buffer
	var group errgroup.Group
	group.SetLimit(cmp.Or(r.Jobs, goruntime.GOMAXPROCS(0)))
	for _, run := range runs {
		if name := nameOfBuild(run); r.builds[name] == nil {
			b, warned := &build{}, &bytes.Buffer{}
			r.builds[name], warnings = b, append(warnings, warned)
			group.Go(func() error {
				b.failure = r.fill(ctx, b, run, warned)
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return cmp.Or(r.warn(warnings), r.checkBuilds(runs))
}

// warn passes on the compiler's warnings in a fixed order, and leaves out builds that only repeat another's.
func (r *Runner) warn(warnings []*bytes.Buffer) error {
	told := map[string]bool{"": true}
	for _, warned := range warnings {
		if text := warned.String(); !told[text] && r.Compiler.Warnings != nil {
			told[text] = true
			if _, err := warned.WriteTo(r.Compiler.Warnings); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Runner) checkBuilds(runs []Run) error {
	works := make([]bool, len(r.Programs))
	for name, b := range r.builds {
		works[name.program] = works[name.program] || b.failure == nil
	}
	for _, run := range runs {
		if works[run.Program] {
			continue
		}
		failure := r.builds[nameOfBuild(run)].failure
		if name := r.Programs[run.Program].Name; name != "" {
			return fmt.Errorf("program %s: %w", name, failure)
		}
		return failure
	}
	return nil
}

func (r *Runner) fill(ctx context.Context, b *build, run Run, warnings *bytes.Buffer) (err error) {
	program := r.Programs[run.Program]
	if b.Inputs, err = r.inputsFor(program); err != nil {
		return err
	}
	files, err := program.Sources()
	if err != nil {
		return err
	}
	compiler := r.Compiler
	compiler.Kernels, compiler.Warnings = b.Inputs.Kernels, warnings
	compiler.Flags = slices.Concat(program.CompilerFlags(), compiler.Flags, run.Settings.Flags)
	if b.Inputs.Program, err = clang.Texts(ctx, files, compiler); err != nil {
		return err
	}
	described, err := json.Marshal(b.Inputs)
	if err != nil {
		return err
	}
	if b.Key, err = cache.KeyOf(described); err != nil {
		return err
	}
	return b.open(ctx)
}

// inputsFor returns all but the program's text.
func (r *Runner) inputsFor(program suite.Program) (in inputs, err error) {
	in = inputsOf(r.Options)
	in.Args, in.Region = append([]string{program.Name}, program.Args...), program.Region
	in.Env = slices.Concat(program.Env, in.Env)
	if program.Name == "" {
		in.Args = r.Options.Args
	}
	if len(program.Kernels) > 0 {
		in.Kernels = program.Kernels
	}
	if program.Input != "" {
		if in.Stdin, err = os.ReadFile(program.Input); err != nil {
			return in, err
		}
	}
	if in.Fabric, err = r.Fabric.MarshalText(); err != nil {
		return in, err
	}
	in.Dir, err = filepath.Abs(program.Dir)
	return in, err
}

func (b *build) open(ctx context.Context) (err error) {
	if b.fabric, err = fabric.Parse("the fabric", b.Inputs.Fabric, nil); err != nil {
		return err
	}
	b.program, err = clang.Link(ctx, b.Inputs.Program, clang.Options{Kernels: b.Inputs.Kernels})
	return err
}
