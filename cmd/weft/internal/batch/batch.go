// Package batch runs programs under many settings, on this machine or as Slurm job arrays.
//
// Each finished run is a file of its own in a folder, named after all that its result
// depends on. A batch that is started again therefore loses and repeats nothing, and any
// number of machines can share the folder.
package batch

import (
	"cmp"
	"context"
	"fmt"
	goruntime "runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/cache"
	"github.com/weft/weft/internal/filelock"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
)

// Runner holds what all runs share. It compiles a program once for each set of flags.
type Runner struct {
	Programs []suite.Program
	// Compiler and Options hold for every program, after its own flags and variables.
	// A run has no trace, devices or report.
	Compiler clang.Options
	Options  runtime.Options
	Fabric   *fabric.Fabric // before a run's settings change it
	// Folder keeps the finished runs. Call [Runner.Clean] once the results are safe.
	Folder string
	// Jobs is how many run at a time; 0 is one on each core, or as Slurm likes.
	Jobs int
	// Slurm, if set, takes the runs in place of this machine.
	Slurm *Slurm

	builds map[buildName]*build
	users  *filelock.Lock
}

// Run is one program under some settings.
type Run struct {
	Program  int
	Settings Settings
}

// Result is what came of a run. Its counts are those of runtime.Stats, over all kernels.
type Result struct {
	Failure string // empty if the program ran and exited with 0
	Note    string

	Cycles                                        uint64 // of the program's region, if it has one
	HostCycles, ConfigurationCycles, KernelCycles uint64
	Configurations, PEsUsed                       int
	// Both are estimates, and 0 if there is none.
	SquareMillimetres, Nanojoules float64
	// Events lists what happened at all, such as a multiplication.
	Events []fabric.Event
	// OutputDigest shows whether two runs printed the same.
	OutputDigest string
}

// Progress is told how many runs are finished. The first call counts those that were in the folder already.
type Progress func(finished, runs int)

// Do is [Runner.Do], or what stands in for it.
type Do func(ctx context.Context, runs []Run, progress Progress) ([]Result, error)

// Do runs what is not in the folder yet, and returns a result for each run. One that
// fails has its reason there, and is no error.
func (r *Runner) Do(ctx context.Context, runs []Run, progress Progress) ([]Result, error) {
	if r.Jobs < 0 {
		return nil, fmt.Errorf("cannot do %d runs at a time; choose at least 1", r.Jobs)
	}
	if err := r.compile(ctx, runs); err != nil {
		return nil, err
	}
	if err := r.enterFolder(ctx); err != nil {
		return nil, err
	}
	w := work{store: cache.Cache{Dir: r.Folder}, progress: progress}
	for _, run := range runs {
		w.jobs = append(w.jobs, job{build: r.builds[nameOfBuild(run)], Settings: run.Settings})
	}
	finish := r.runHere
	if r.Slurm != nil {
		finish = r.runOnSlurm
	}
	if err := finish(ctx, w); err != nil {
		return nil, err
	}
	return w.results()
}

func (r *Runner) runHere(ctx context.Context, w work) error {
	missing := w.missing()
	finished := len(w.jobs) - len(missing)
	w.progress(finished, len(w.jobs))

	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(r.Jobs, goruntime.GOMAXPROCS(0)))
	for _, j := range missing {
		group.Go(func() error {
			if err := j.run(ctx, w.store, r.Options.CacheDir); err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			finished++
			w.progress(finished, len(w.jobs))
			return nil
		})
	}
	return group.Wait()
}

// work is the jobs of one call to [Runner.Do].
type work struct {
	jobs     []job
	store    cache.Cache
	progress Progress
}

func (w work) missing() []job {
	var jobs []job
	for _, j := range w.jobs {
		if _, err := j.read(w.store); err != nil {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func (w work) results() ([]Result, error) {
	results := make([]Result, len(w.jobs))
	for i, j := range w.jobs {
		var err error
		if results[i], err = j.read(w.store); err != nil {
			return nil, fmt.Errorf("reading a finished run: %w", err)
		}
	}
	return results, nil
}
