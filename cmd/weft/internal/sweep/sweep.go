// Package sweep runs one program on every combination of some fabric settings, on this
// machine or as a Slurm job array.
//
// Each finished point is a file of its own in a folder, named after all that its result
// depends on. A sweep that is started again therefore loses and repeats nothing, and any
// number of machines can share the folder.
package sweep

import (
	"cmp"
	"context"
	goruntime "runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
)

// Sweep describes the runs.
type Sweep struct {
	Program []clang.Text
	Fabric  *fabric.Fabric // before the axes change it
	Axes    []Axis
	// Options are those of each run, which has no input, trace, devices or report.
	Options runtime.Options
	// Folder keeps the finished points. Call [Sweep.Clean] once the table is safe.
	Folder string
	// Jobs is how many points run at a time; 0 is one on each core, or as Slurm likes.
	Jobs int
	// Progress, if set, hears how many points are finished: first of those from before.
	Progress func(finished, points int)
}

// Run runs the points that are not in the folder yet, and returns all. A point that
// fails is a row with its reason, and no error.
func (s Sweep) Run(ctx context.Context) (*Table, error) {
	j, err := s.prepare(ctx)
	if err != nil {
		return nil, err
	}
	lock, err := s.enterFolder(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	missing := j.missing()
	finished := j.Points - len(missing)
	s.report(finished, j.Points)

	var mutex sync.Mutex
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(s.Jobs, goruntime.GOMAXPROCS(0)))
	for _, point := range missing {
		group.Go(func() error {
			if err := j.runPoint(groupCtx, point); err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			finished++
			s.report(finished, j.Points)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return j.table()
}

func (s Sweep) report(finished, points int) {
	if s.Progress != nil {
		s.Progress(finished, points)
	}
}
