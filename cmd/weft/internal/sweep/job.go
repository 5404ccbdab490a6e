package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/cache"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
)

// job is all that another process needs to run any point. Only the weft that wrote
// one reads it.
type job struct {
	Inputs   inputs
	Key      cache.Key // of the inputs and of this weft
	Axes     []Axis
	Points   int
	CacheDir string

	store   cache.Cache
	program *ssa.Program
	fabric  *fabric.Fabric
}

// inputs is what every point's result depends on.
type inputs struct {
	Program []clang.Text
	Fabric  []byte

	Kernels, Args, Env, AllowedDirs, System []string
	Dir                                     string
	On                                      runtime.Target
	Memory                                  consistency.Model
	Fallback, NoSplit, Verify               bool
	Unroll, MaxActors, OpenMPThreads        int
	NoOptimise                              bool
	SystemTimeout                           time.Duration
	Effort                                  float64
	Seed, MaxCycles, MemoryLimit            uint64
}

func inputsOf(o runtime.Options) inputs {
	return inputs{
		Kernels: o.Kernels, Args: o.Args, Env: o.Env, AllowedDirs: o.AllowedDirs, System: o.System, Dir: o.Dir,
		On: o.On, Memory: o.Memory, Fallback: o.Fallback, NoSplit: o.NoSplit, Verify: o.Verify,
		NoOptimise: o.NoOptimise, Unroll: o.Unroll, MaxActors: o.MaxActors, OpenMPThreads: o.OpenMPThreads, Effort: o.Effort,
		Seed: o.Seed, MaxCycles: o.MaxCycles, MemoryLimit: o.MemoryLimit, SystemTimeout: o.SystemTimeout,
	}
}

func (in *inputs) options() runtime.Options {
	return runtime.Options{
		Kernels: in.Kernels, Args: in.Args, Env: in.Env, AllowedDirs: in.AllowedDirs, System: in.System, Dir: in.Dir,
		On: in.On, Memory: in.Memory, Fallback: in.Fallback, NoSplit: in.NoSplit, Verify: in.Verify,
		NoOptimise: in.NoOptimise, Unroll: in.Unroll, MaxActors: in.MaxActors, OpenMPThreads: in.OpenMPThreads, Effort: in.Effort,
		Seed: in.Seed, MaxCycles: in.MaxCycles, MemoryLimit: in.MemoryLimit, SystemTimeout: in.SystemTimeout,
	}
}

func (s Sweep) prepare(ctx context.Context) (j *job, err error) {
	if s.Fabric == nil || s.Folder == "" {
		return nil, errors.New("a sweep needs a fabric and a folder")
	}
	if s.Jobs < 0 {
		return nil, fmt.Errorf("cannot run %d points at a time; choose at least 1", s.Jobs)
	}
	j = &job{Inputs: inputsOf(s.Options), Axes: s.Axes, CacheDir: s.Options.CacheDir}
	j.Inputs.Program = s.Program
	if j.Points, err = countPoints(s.Axes); err != nil {
		return nil, err
	}
	if j.Inputs.Fabric, err = s.Fabric.MarshalText(); err != nil {
		return nil, err
	}
	if j.Inputs.Dir, err = filepath.Abs(j.Inputs.Dir); err != nil {
		return nil, err
	}
	described, err := json.Marshal(j.Inputs)
	if err != nil {
		return nil, err
	}
	if j.Key, err = cache.KeyOf(described); err != nil {
		return nil, err
	}
	if err := j.open(ctx, s.Folder); err != nil {
		return nil, err
	}
	return j, j.checkAxes()
}

func (j *job) open(ctx context.Context, folder string) (err error) {
	j.store = cache.Cache{Dir: folder}
	if j.fabric, err = fabric.Parse("the fabric", j.Inputs.Fabric, nil); err != nil {
		return err
	}
	j.program, err = clang.Link(ctx, j.Inputs.Program, clang.Options{Kernels: j.Inputs.Kernels})
	return err
}

// checkAxes catches a misspelt key before it fills a table with failures.
func (j *job) checkAxes() error {
	const tries = 64
	var first error
	stride := max(1, j.Points/tries)
	for point := 0; point < j.Points; point += stride {
		_, err := j.fabric.With(j.overrides(point)...)
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// values returns each axis's value at a point. The last axis varies fastest.
func (j *job) values(point int) []string {
	values := make([]string, len(j.Axes))
	for i := len(j.Axes) - 1; i >= 0; i-- {
		choices := j.Axes[i].Values
		values[i] = choices[point%len(choices)]
		point /= len(choices)
	}
	return values
}

func (j *job) overrides(point int) []string {
	overrides := j.values(point)
	for i, axis := range j.Axes {
		overrides[i] = axis.Key + "=" + overrides[i]
	}
	return overrides
}

// keyOf does not depend on the other points, so a sweep may grow before it is resumed.
func (j *job) keyOf(point int) cache.Key {
	return cache.Key(fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q", j.Key, j.overrides(point)))))
}

func (j *job) read(point int) (row Row, err error) {
	text, err := os.ReadFile(j.store.Path(j.keyOf(point)))
	if err != nil {
		return row, err
	}
	err = json.Unmarshal(text, &row)
	return row, err
}

func (j *job) missing() []int {
	var points []int
	for point := range j.Points {
		if _, err := j.read(point); err != nil {
			points = append(points, point)
		}
	}
	return points
}

func (j *job) runPoint(ctx context.Context, point int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	row := Row{Values: j.values(point)}
	if err := j.measure(ctx, point, &row); err != nil {
		row.Failure = err.Error()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	text, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return j.store.Put(j.keyOf(point), text)
}

func (j *job) measure(ctx context.Context, point int, row *Row) (err error) {
	const digestBytes = 6
	output, options := sha256.New(), j.Inputs.options()
	options.Stdout, options.CacheDir, options.Profile = output, j.CacheDir, true
	if options.Fabric, err = j.fabric.With(j.overrides(point)...); err != nil {
		return err
	}
	row.SquareMillimetres = options.Fabric.SquareMillimetres()
	stats, err := runtime.Run(ctx, j.program, options)
	if err != nil {
		return err
	}
	row.Cycles, row.HostCycles, row.ConfigurationCycles = stats.Cycles, stats.HostCycles, stats.ConfigurationCycles
	for _, k := range stats.Kernels {
		row.KernelCycles += k.Cycles
		row.Configurations += len(k.Configurations)
		row.PEsUsed = max(row.PEsUsed, k.PEsUsed)
		if k.FallbackReason != "" {
			row.Note += fmt.Sprintf("%s stayed on the host core: %s. ", k.Name, k.FallbackReason)
		}
	}
	if stats.Estimates != nil {
		row.Nanojoules = stats.Estimates.Nanojoules
	}
	row.OutputDigest = fmt.Sprintf("sha256:%x", output.Sum(nil)[:digestBytes])
	switch {
	case stats.Races > 0:
		return errors.New("the program has a data race")
	case stats.ExitStatus != 0:
		return fmt.Errorf("the program exited with status %d", stats.ExitStatus)
	default:
		return nil
	}
}

func (j *job) table() (*Table, error) {
	table := &Table{CostSource: j.fabric.Costs.Source}
	for _, axis := range j.Axes {
		table.Keys = append(table.Keys, axis.Key)
	}
	for point := range j.Points {
		row, err := j.read(point)
		if err != nil {
			return nil, fmt.Errorf("reading a finished point: %w", err)
		}
		table.Rows = append(table.Rows, row)
	}
	return table, nil
}
