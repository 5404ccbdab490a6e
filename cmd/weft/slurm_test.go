package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/tests/testenv"
)

// onSlurm returns a command that starts a cluster with its files in a folder, and runs inner beside it.
func onSlurm(t *testing.T, cluster string, inner *exec.Cmd) *exec.Cmd {
	for _, tool := range []string{"slurmctld", "slurmd", "sbatch", "munged", "mungekey", "ip", "unshare"} {
		testenv.Tool(t, tool)
	}
	testenv.Root(t, "to start Slurm in namespaces of its own")
	// The daemons end with the process namespace.
	arguments := []string{"--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", scriptPath(t, "slurm.sh"), cluster}
	outer := exec.CommandContext(t.Context(), "unshare", append(arguments, inner.Args...)...)
	outer.Dir, outer.Env = inner.Dir, inner.Env
	return outer
}

func scriptPath(t *testing.T, name string) string {
	return testenv.Must(filepath.Abs(filepath.Join("testdata", name)))(t)
}

func TestSweepsOnSlurm(t *testing.T) {
	t.Parallel()
	cluster, shared := t.TempDir(), filepath.Join(t.TempDir(), `it's "=%j" $HOME`)
	if err := os.CopyFS(shared, os.DirFS("../../examples/fir")); err != nil {
		t.Fatal(err)
	}
	session := exec.CommandContext(t.Context(), "sh", "-e", scriptPath(t, "slurm_session.sh"))
	session.Dir = shared
	if output, err := onSlurm(t, cluster, session).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	textAt := func(name string) string { return textOf(t, filepath.Join(shared, name)) }

	shell(t, shared, "weft sweep fir.ll --no-cache --set memory.banks=1,2,3,8 -o here.csv")
	if textAt("here.csv") != textAt("results.csv") {
		t.Errorf("here:\n%s\non Slurm:\n%s", textAt("here.csv"), textAt("results.csv"))
	}
	shell(t, shared, "weft design fir.ll --area 500 --only-set --set rows=2,3")
	if here, there := textAt("design/results.csv"), textAt("on-slurm/results.csv"); here != there {
		t.Errorf("the design here:\n%s\non Slurm:\n%s", here, there)
	}
	// The sweep's tasks, and those of the design's two rounds.
	if jobs := textOf(t, filepath.Join(cluster, "jobs")); strings.Count(jobs, "JobState=COMPLETED") != 3+1+2 {
		t.Errorf("Slurm's record of the jobs:\n%s", jobs)
	}
	for log, want := range map[string]string{
		"first.log":       `4 points, 1 failed`,
		"second.log":      `4 points, 1 failed`,
		"cancelled.log":   `cancelled Slurm job \d+ \(weft-\w+\)\nweft: interrupted\nstatus 130\n$`,
		"uncancelled.log": `could not cancel Slurm job \d+ .*no contact; run scancel --name=weft-\w+\nweft: interrupted\nstatus 130\nleft: \d+\n$`,
	} {
		if !regexp.MustCompile(want).MatchString(textAt(log)) {
			t.Errorf("%s does not match %s:\n%s", log, want, textAt(log))
		}
	}
}
