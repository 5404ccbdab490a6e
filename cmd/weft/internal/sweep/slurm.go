package sweep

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

// array is a job and the points that its tasks share out.
type array struct {
	Job   *job
	Tasks [][]int
}

// RunOnSlurm is [Sweep.Run] as a job array. Every node must see the folder and the
// program's working directory under the same names. An array that an earlier call
// has left running is waited for; one whose context ends is cancelled.
func (s Sweep) RunOnSlurm(ctx context.Context, slurm Slurm) (_ *Table, err error) {
	if s.Folder, err = filepath.Abs(s.Folder); err != nil {
		return nil, err
	}
	j, err := s.prepare(ctx)
	if err != nil {
		return nil, err
	}
	lock, err := s.enterFolder(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	jobs := &scheduler{name: fmt.Sprintf("weft-%.6x", sha256.Sum256([]byte(s.Folder)))}
	if err = s.submitMissing(ctx, j, jobs, slurm); err == nil {
		err = s.await(ctx, j, jobs)
	}
	if err != nil && ctx.Err() != nil {
		return nil, errors.Join(ctx.Err(), slurm.cancel(ctx, jobs))
	}
	if err != nil {
		return nil, err
	}
	if missing := j.missing(); len(missing) > 0 {
		return nil, fmt.Errorf("the job array ended with %d of %d points unfinished; see the logs in %s, and run the same command to go on",
			len(missing), j.Points, s.Folder)
	}
	return j.table()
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

// submitMissing waits for any earlier array, and submits one for the points that it leaves.
func (s Sweep) submitMissing(ctx context.Context, j *job, jobs *scheduler, slurm Slurm) error {
	lock, err := filelock.Wait(ctx, filepath.Join(s.Folder, submitLock), filelock.Exclusive)
	if err != nil {
		return err
	}
	defer lock.Release()
	busy, err := jobs.busy(ctx)
	if busy {
		slurm.notice("waiting for " + jobs.describe())
		err = s.await(ctx, j, jobs)
	}
	if err != nil {
		return err
	}
	missing := j.missing()
	s.report(j.Points-len(missing), j.Points)
	if len(missing) == 0 {
		return nil
	}
	return s.submit(ctx, j, missing, jobs, slurm)
}

func (s Sweep) submit(ctx context.Context, j *job, missing []int, jobs *scheduler, slurm Slurm) error {
	largest, err := largestArray(ctx)
	if err != nil {
		return err
	}
	a := array{Job: j, Tasks: make([][]int, min(len(missing), max(largest, 1)))}
	for i, point := range missing {
		a.Tasks[i%len(a.Tasks)] = append(a.Tasks[i%len(a.Tasks)], point)
	}
	text, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if err := j.store.Put(arrayKey, text); err != nil {
		return err
	}
	// The folder's name is in no option, for Slurm would expand a % in it.
	arguments := append(slices.Clone(slurm.Arguments), "--output=/dev/null")
	if largest > 0 {
		indices := "--array=0-" + strconv.Itoa(len(a.Tasks)-1)
		if s.Jobs > 0 {
			indices += "%" + strconv.Itoa(s.Jobs)
		}
		arguments = append(arguments, indices)
	}
	if err := jobs.submit(ctx, script(slurm.Task, s.Folder), arguments); err != nil {
		return err
	}
	slurm.notice("submitted " + jobs.describe())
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
func (s Sweep) await(ctx context.Context, j *job, jobs *scheduler) error {
	for pause := firstPoll; ; pause = min(pause+pause/4, longestPoll) {
		busy, err := jobs.busy(ctx)
		if err != nil {
			return err
		}
		s.report(j.Points-len(j.missing()), j.Points)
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

// RunTask runs one task's share of the array that [Sweep.RunOnSlurm] left in a folder.
func RunTask(ctx context.Context, folder string, index int) error {
	text, err := os.ReadFile(cache.Cache{Dir: folder}.Path(arrayKey))
	if err != nil {
		return err
	}
	var a array
	if err := json.Unmarshal(text, &a); err != nil {
		return err
	}
	if a.Job == nil || index < 0 || index >= len(a.Tasks) {
		return fmt.Errorf("the array in %s has no task %d", folder, index)
	}
	if err := a.Job.open(ctx, folder); err != nil {
		return err
	}
	for _, point := range a.Tasks[index] {
		// Slurm may start a task again.
		if _, err := a.Job.read(point); err == nil {
			continue
		}
		if err := a.Job.runPoint(ctx, point); err != nil {
			return err
		}
	}
	return nil
}
