package batch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxTasks is as many tasks as are worth starting, however many the cluster allows.
	maxTasks = 1000
	// toolPatience is how long sbatch and scancel may still take after an interrupt.
	toolPatience = 10 * time.Second
)

// arrayLimit matches the settings of a cluster that bound the tasks of one array.
var arrayLimit = regexp.MustCompile(`(?m)(?:^MaxArraySize\s*=\s*|\bmax_array_tasks=)(\d+)`)

// scheduler follows the jobs of one name through Slurm's commands.
type scheduler struct {
	name string
	jobs []string // the numbers of those that were submitted or seen
}

// largestArray returns how many tasks an array may have. It is 0 if the cluster has no arrays.
func largestArray(ctx context.Context) (int, error) {
	settings, err := runSlurmTool(ctx, "", "scontrol", "show", "config")
	largest := maxTasks
	for _, match := range arrayLimit.FindAllStringSubmatch(settings, -1) {
		if limit, err := strconv.Atoi(match[1]); err == nil {
			largest = min(largest, limit)
		}
	}
	return largest, err
}

// submit lets sbatch finish after an interrupt. Otherwise its job might appear too late to be cancelled.
func (s *scheduler) submit(ctx context.Context, script string, arguments []string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(toolPatience, cancel) })()
	answer, err := runSlurmTool(patient, script, "sbatch", append(arguments, "--parsable", "--job-name="+s.name)...)
	if err == nil {
		job, _, _ := strings.Cut(strings.TrimSpace(answer), ";")
		s.jobs = []string{job}
	}
	return err
}

// busy reports whether a job is waiting or running.
func (s *scheduler) busy(ctx context.Context) (bool, error) {
	listed, err := runSlurmTool(ctx, "", "squeue", "--noheader", "--all", "--me", "--name="+s.name, "--format=%F")
	if err != nil {
		return false, err
	}
	s.jobs = slices.Compact(slices.Sorted(strings.FieldsSeq(listed)))
	return len(s.jobs) > 0, nil
}

func (s *scheduler) describe() string {
	if len(s.jobs) == 0 {
		return "any Slurm job called " + s.name
	}
	return fmt.Sprintf("Slurm job %s (%s)", strings.Join(s.jobs, ", "), s.name)
}

func (s *scheduler) cancel(ended context.Context) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ended), toolPatience)
	defer stop()
	_, err := runSlurmTool(ctx, "", "scancel", "--user="+strconv.Itoa(os.Getuid()), "--name="+s.name)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("scancel gave no answer in %s", toolPatience)
	}
	if err != nil {
		return fmt.Errorf("could not cancel %s: %w; run scancel --name=%s", s.describe(), err, s.name)
	}
	return nil
}

func runSlurmTool(ctx context.Context, input, tool string, arguments ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, tool, arguments...)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &complaint, time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), filtersJobs)
	output, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on the PATH; run this on a machine that can submit Slurm jobs", tool)
	case err != nil:
		return "", fmt.Errorf("%s: %w: %s", tool, err, bytes.TrimSpace(complaint.Bytes()))
	default:
		return string(output), nil
	}
}

// filtersJobs reports whether a variable could hide the job from squeue or scancel, as SQUEUE_STATES can.
func filtersJobs(variable string) bool {
	return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SCANCEL_")
}
