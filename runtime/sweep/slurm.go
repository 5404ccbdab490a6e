package sweep

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/cache"
)

const (
	// maxTasks stays within Slurm's default MaxArraySize.
	maxTasks = 1000

	firstPoll, longestPoll = 200 * time.Millisecond, 10 * time.Second
	cancelPatience         = 400 * time.Millisecond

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
	name := fmt.Sprintf("weft-%.6x", sha256.Sum256([]byte(s.Folder)))
	defer func() {
		if ctx.Err() != nil {
			err = errors.Join(ctx.Err(), cancelArray(ctx, name))
		}
	}()
	if err := s.await(ctx, j, name); err != nil {
		return nil, err
	}
	if missing := j.missing(); len(missing) > 0 {
		if err := s.submit(ctx, j, missing, name, slurm); err != nil {
			return nil, err
		}
		if err := s.await(ctx, j, name); err != nil {
			return nil, err
		}
	}
	if missing := j.missing(); len(missing) > 0 {
		return nil, fmt.Errorf("the job array ended with %d of %d points unfinished; see the logs in %s, and run the same command to go on",
			len(missing), j.Points, s.Folder)
	}
	return j.table()
}

func (s Sweep) submit(ctx context.Context, j *job, missing []int, name string, slurm Slurm) error {
	a := array{Job: j, Tasks: make([][]int, min(len(missing), maxTasks))}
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
	indices := "0-" + strconv.Itoa(len(a.Tasks)-1)
	if s.Jobs > 0 {
		indices += "%" + strconv.Itoa(s.Jobs)
	}
	// The folder's name is in no option, for Slurm would expand a % in it.
	arguments := slices.Concat(slurm.Arguments, []string{"--job-name=" + name, "--array=" + indices, "--output=/dev/null"})
	_, err = runSlurmTool(ctx, script(slurm.Task, s.Folder), "sbatch", arguments...)
	return err
}

func script(task []string, folder string) string {
	words := []string{"exec"}
	for _, word := range append(slices.Clone(task), folder) {
		words = append(words, quoteForShell(word))
	}
	const index = `"$SLURM_ARRAY_TASK_ID"`
	log := quoteForShell(filepath.Join(folder, logPrefix)) + index + ".log"
	return fmt.Sprintf("#!/bin/sh\n%s %s >%s 2>&1\n", strings.Join(words, " "), index, log)
}

func quoteForShell(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// await returns once Slurm has no job of that name.
func (s Sweep) await(ctx context.Context, j *job, name string) error {
	for pause := firstPoll; ; pause = min(pause+pause/4, longestPoll) {
		listed, err := runSlurmTool(ctx, "", "squeue", "--noheader", "--me", "--name="+name, "--format=%i")
		if err != nil {
			return err
		}
		s.report(j.Points-len(j.missing()), j.Points)
		if len(bytes.TrimSpace(listed)) == 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func cancelArray(ended context.Context, name string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ended), cancelPatience)
	defer cancel()
	_, err := runSlurmTool(ctx, "", "scancel", "--user="+strconv.Itoa(os.Getuid()), "--name="+name)
	return err
}

func runSlurmTool(ctx context.Context, input, tool string, arguments ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, tool, arguments...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	output, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s is not on the PATH; run this on a machine that can submit Slurm jobs", tool)
	case err != nil:
		return nil, fmt.Errorf("%s: %w: %s", tool, err, bytes.TrimSpace(complaint.Bytes()))
	default:
		return output, nil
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
