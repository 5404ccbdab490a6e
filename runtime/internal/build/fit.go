package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/cache"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/mapping/witness"
)

const cacheBytes = 256 << 20

// fitter lowers one kernel, and splits it until it maps.
type fitter struct {
	ctx      context.Context
	program  *ssa.Program
	function ssa.FuncID
	options  Options
	seconds  *Seconds
	// tried is the kernel that splitAndMap last tried, with its per-lane accesses still whole.
	tried *ir.Kernel
	// quick skips the search for a fabric that would hold the kernel, when nobody will read the error.
	quick bool
	// portable keeps the graphs free of what another fabric may lack.
	portable bool
}

func (f *fitter) lowering() lowering.Options {
	target := targetOf(f.options.Fabric)
	if f.portable {
		target.Updates, target.Compares, target.Speculates = nil, false, false
	}
	return lowering.Options{
		Target:     target,
		Turns:      lowering.Turns{Contexts: f.options.Fabric.Contexts.Count(), LoadCycles: target.LoadCycles},
		Survey:     f.survey,
		Unroll:     f.options.Unroll,
		NoOptimise: f.options.NoOptimise,
		Largest:    lowering.Size{Actors: f.options.MaxActors},
		Dump:       f.options.Dump,
	}
}

func (f *fitter) survey(g *ir.Graph) (lowering.Forecast, bool) {
	survey, err := mapping.NewSurvey(g, f.options.Fabric)
	if err != nil {
		return lowering.Forecast{}, false
	}
	trips := func(id ir.LoopID) float64 {
		if loop := g.Loops[id-1]; !loop.Cold {
			return float64(max(1, loop.Trips))
		}
		return 1
	}
	return lowering.Forecast{Slots: survey.Slots, Cycles: survey.Cycles(trips)}, true
}

func (f *fitter) lower(options lowering.Options) (*ir.Kernel, error) {
	f.options.Progress("lowering " + f.program.Funcs[f.function].Name)
	defer timed(&f.seconds.Lower)()
	return lowering.Lower(f.ctx, f.program, f.function, options)
}

// fit returns the kernel's mapping, from the cache if it is there.
func (f *fitter) fit() (*witness.Mapping, error) {
	kernel, err := f.lower(f.lowering())
	if err != nil {
		return nil, err
	}
	if f.options.CacheDir == "" {
		return f.splitAndMap(kernel)
	}
	store := cache.Cache{Dir: filepath.Join(f.options.CacheDir, "mappings"), MaxBytes: cacheBytes}
	key, err := f.cacheKey(kernel)
	if err != nil {
		f.warnOfCache(err)
		return f.splitAndMap(kernel)
	}
	mapped, err := f.readMapping(store.Path(key))
	if err == nil {
		return mapped, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		f.warnOfCache(err)
	}
	if mapped, err = f.splitAndMap(kernel); err != nil {
		return nil, err
	}
	text, err := mapping.Marshal(mapped)
	if err == nil {
		err = store.Put(key, text)
	}
	if err != nil {
		f.warnOfCache(err)
	}
	return mapped, nil
}

func (f *fitter) cacheKey(kernel *ir.Kernel) (cache.Key, error) {
	graph, graphErr := kernel.MarshalText()
	hardware, fabricErr := f.options.Fabric.MarshalText()
	if err := errors.Join(graphErr, fabricErr); err != nil {
		return "", err
	}
	search := fmt.Append(nil, f.options.Seed, f.options.Effort, f.options.MaxActors, f.options.NoSplit, f.options.NoOptimise)
	return cache.KeyOf(graph, hardware, search)
}

// readMapping also verifies what it reads, so a damaged entry is never used.
func (f *fitter) readMapping(path string) (*witness.Mapping, error) {
	defer timed(&f.seconds.Map)()
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return mapping.Parse(path, text)
}

func (f *fitter) warnOfCache(err error) {
	// The run does not depend on the warning either.
	_, _ = fmt.Fprintf(f.options.Stderr, "weft: warning: mapping cache: %v\n", err)
}

// splitAndMap lowers the kernel again, more modestly each time, until it maps. It first narrows widened loops,
// then turns the optimiser off if that avoids splitting, and last splits the kernel into smaller graphs.
func (f *fitter) splitAndMap(kernel *ir.Kernel) (*witness.Mapping, error) {
	const maxHalvings = 2
	options, whole := f.lowering(), kernel
	for {
		f.tried = kernel
		mapped, err := f.tryMapping(kernel)
		short, tooLarge := errors.AsType[*mapping.CapacityError](err)
		if !tooLarge {
			return mapped, err
		}
		switch failed := kernel.Graphs[short.Configuration]; {
		case isWidened(failed) && options.Unroll == 0 && options.Target != nil:
			if options.Halvings++; options.Halvings > maxHalvings {
				options.Target = nil
			}
		case !options.NoOptimise && (short.Supply == 0 || f.options.NoSplit || f.fitsPlainly(options)):
			options.NoOptimise = true
		default:
			options.SaveLoading = true
			if f.options.NoSplit || short.Supply == 0 || !tighten(&options.Largest, lowering.SizeOf(failed), short) {
				// If this fails, the error names a fabric that holds the kernel whole.
				return f.mapKernel(whole, f.quick)
			}
		}
		if kernel, err = f.lower(options); err != nil {
			return nil, err
		}
		if !options.SaveLoading {
			whole = kernel
		}
	}
}

func isWidened(g *ir.Graph) bool {
	return slices.ContainsFunc(g.Remarks, func(r ir.Remark) bool {
		return r.Kind == ir.Unrolled || r.Kind == ir.UnrolledWhole || r.Kind == ir.Jammed || r.Kind == ir.Copied
	})
}

// fitsPlainly reports whether the kernel would fit whole without the optimiser. It is
// false once splitting has begun.
func (f *fitter) fitsPlainly(options lowering.Options) bool {
	if options.NoOptimise = true; options.SaveLoading {
		return false
	}
	kernel, err := f.lower(options)
	return err == nil && !slices.ContainsFunc(kernel.Graphs, func(g *ir.Graph) bool { return mapping.Fits(g, f.options.Fabric) != nil })
}

// tighten lowers a limit after a graph of this size has failed, and reports whether any could go lower.
// At the lowest limits each graph holds one access or operation.
func tighten(limit *lowering.Size, failed lowering.Size, short *mapping.CapacityError) bool {
	lower := func(most *int, count, wanted int) bool {
		if *most > 0 {
			count = min(count, *most)
		}
		if count > 1 {
			*most = max(1, min(count-1, wanted))
		}
		return count > 1
	}
	// A full fabric routes badly, and each cut adds actors of its own.
	const headroom = 0.75
	share := headroom
	switch unit := short.Op.Unit(); {
	case short.Resource == mapping.MemorySlots && lower(&limit.Accesses, failed.Accesses, short.Supply):
		return true
	case short.Resource == mapping.OperationSlots && lower(&limit.Units[unit], failed.Units[unit], short.Supply):
		return true
	case short.Resource == mapping.Slots:
		share *= float64(short.Supply) / float64(short.Need)
	}
	wanted := share * float64(failed.Actors)
	if limit.Actors > 0 {
		wanted = min(wanted, headroom*float64(limit.Actors))
	}
	return lower(&limit.Actors, failed.Actors, int(wanted))
}

func (f *fitter) tryMapping(kernel *ir.Kernel) (*witness.Mapping, error) {
	for i, g := range kernel.Graphs {
		// Counting is far quicker than mapping the graphs before the one that fails.
		if short, tooLarge := errors.AsType[*mapping.CapacityError](mapping.Fits(g, f.options.Fabric)); tooLarge {
			short.Configuration = i
			return nil, short
		}
	}
	return f.mapKernel(kernel, true)
}

func (f *fitter) mapKernel(kernel *ir.Kernel, noAdvice bool) (*witness.Mapping, error) {
	f.options.Progress("mapping " + kernel.Host.Name)
	defer timed(&f.seconds.Map)()
	search := mapping.Options{Seed: f.options.Seed, Effort: f.options.Effort, NoAdvice: noAdvice}
	return mapping.Map(f.ctx, kernel, f.options.Fabric, search)
}
