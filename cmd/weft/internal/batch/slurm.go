package batch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/cache"
	"github.com/weft/weft/internal/filelock"
)

const (
	firstPoll, longestPoll = 200 * time.Millisecond, 10 * time.Second

	arrayKey  = cache.Key("array")
	logPrefix = "task-"
)

// Slurm says how to submit a job array.
type Slurm struct {
	// Task is a command that every node can run. Given a folder and an index as further
	// arguments, it must call [RunTask].
	Task []string
	// Arguments go to sbatch, such as --partition=short.
	Arguments []string
	// Notice, if set, hears of each job that is submitted, waited for or cancelled, and of one that cannot be cancelled.
	Notice func(text string)
}

func (s Slurm) notice(text string) {
	if s.Notice != nil {
		s.Notice(text)
	}
}

// array is what the tasks of a job array share out.
type array struct {
	Builds   []*build
	Tasks    [][]arrayJob
	CacheDir string
}

type arrayJob struct {
	Build    int
	Settings Settings
}

// runOnSlurm needs every node to see the folder and the programs' working directories under
// the same names. An array that an earlier call has left running is waited for; one whose
// context ends is cancelled.
func (r *Runner) runOnSlurm(ctx context.Context, w work) (err error) {
	if w.store.Dir, err = filepath.Abs(w.store.Dir); err != nil {
		return err
	}
	if len(w.missing()) == 0 {
		w.progress(len(w.jobs), len(w.jobs))
		return nil
	}
	jobs := &scheduler{name: fmt.Sprintf("weft-%.6x", sha256.Sum256([]byte(w.store.Dir)))}
	if err = r.submitMissing(ctx, w, jobs); err == nil {
		err = w.await(ctx, jobs)
	}
	if err != nil && ctx.Err() != nil {
		return errors.Join(ctx.Err(), r.Slurm.cancel(ctx, jobs))
	}
	if missing := w.missing(); err == nil && len(missing) > 0 {
		return fmt.Errorf("the job array ended with %d of %d runs unfinished; see the logs in %s, and run the same command to go on",
			len(missing), len(w.jobs), w.store.Dir)
	}
	return err
}

func (s Slurm) cancel(ended context.Context, jobs *scheduler) error {
	s.notice("cancelling " + jobs.describe())
	if err := jobs.cancel(ended); err != nil {
		s.notice(err.Error())
		return err
	}
	s.notice("cancelled " + jobs.describe())
	return nil
}

// submitMissing waits for any earlier array, and submits one for the runs that it leaves.
func (r *Runner) submitMissing(ctx context.Context, w work, jobs *scheduler) error {
	lock, err := filelock.Wait(ctx, filepath.Join(w.store.Dir, submitLock), filelock.Exclusive)
	if err != nil {
		return err
	}
	defer lock.Release()
	busy, err := jobs.busy(ctx)
	if busy {
		r.Slurm.notice("waiting for " + jobs.describe())
		err = w.await(ctx, jobs)
	}
	if err != nil {
		return err
	}
	missing := w.missing()
	w.progress(len(w.jobs)-len(missing), len(w.jobs))
	if len(missing) == 0 {
		return nil
	}
	return r.submit(ctx, w.store, missing, jobs)
}

func shareOut(jobs []job, tasks int) array {
	a := array{Tasks: make([][]arrayJob, min(len(jobs), tasks))}
	places := map[*build]int{}
	for i, j := range jobs {
		if _, known := places[j.build]; !known {
			places[j.build], a.Builds = len(a.Builds), append(a.Builds, j.build)
		}
		task := &a.Tasks[i%len(a.Tasks)]
		*task = append(*task, arrayJob{places[j.build], j.Settings})
	}
	return a
}

func (r *Runner) submit(ctx context.Context, store cache.Cache, missing []job, jobs *scheduler) error {
	largest, err := largestArray(ctx)
	if err != nil {
		return err
	}
	a := shareOut(missing, max(largest, 1))
	a.CacheDir = r.Options.CacheDir
	text, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if err := store.Put(arrayKey, text); err != nil {
		return err
	}
	// The folder's name is in no option, for Slurm would expand a % in it.
	arguments := append(slices.Clone(r.Slurm.Arguments), "--output=/dev/null")
	if largest > 0 {
		indices := "--array=0-" + strconv.Itoa(len(a.Tasks)-1)
		if r.Jobs > 0 {
			indices += "%" + strconv.Itoa(r.Jobs)
		}
		arguments = append(arguments, indices)
	}
	if err := jobs.submit(ctx, script(r.Slurm.Task, store.Dir), arguments); err != nil {
		return err
	}
	r.Slurm.notice("submitted " + jobs.describe())
	return nil
}

func script(task []string, folder string) string {
	words := []string{"exec"}
	for _, word := range append(slices.Clone(task), folder) {
		words = append(words, quoteForShell(word))
	}
	const index = `"${SLURM_ARRAY_TASK_ID:-0}"`
	log := quoteForShell(filepath.Join(folder, logPrefix)) + index + ".log"
	return fmt.Sprintf("#!/bin/sh\n%s %s >%s 2>&1\n", strings.Join(words, " "), index, log)
}

func quoteForShell(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// await returns once Slurm has no job of that name.
func (w work) await(ctx context.Context, jobs *scheduler) error {
	for pause := firstPoll; ; pause = min(pause+pause/4, longestPoll) {
		busy, err := jobs.busy(ctx)
		if err != nil {
			return err
		}
		w.progress(len(w.jobs)-len(w.missing()), len(w.jobs))
		if !busy {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// RunTask runs one task's share of the array that a [Runner] left in a folder.
func RunTask(ctx context.Context, folder string, index int) error {
	store := cache.Cache{Dir: folder}
	text, err := os.ReadFile(store.Path(arrayKey))
	if err != nil {
		return err
	}
	var a array
	if err := json.Unmarshal(text, &a); err != nil {
		return err
	}
	if index < 0 || index >= len(a.Tasks) {
		return fmt.Errorf("the array in %s has no task %d", folder, index)
	}
	for _, shared := range a.Tasks[index] {
		j := job{a.Builds[shared.Build], shared.Settings}
		// Slurm may start a task again.
		if _, err := j.read(store); err == nil {
			continue
		}
		if j.build.program == nil {
			if err := j.build.open(ctx); err != nil {
				return err
			}
		}
		if err := j.run(ctx, store, a.CacheDir); err != nil {
			return err
		}
	}
	return nil
}
