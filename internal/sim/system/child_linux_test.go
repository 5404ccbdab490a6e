package system_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/sim/system"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/tests/testenv"
)

// withDescendant starts a script by leaving a process in the background and noting both IDs.
const withDescendant = `trap '' TERM PIPE; sleep 600 & echo $$ $! >"$0"; `

const (
	greets = `read -r hello; echo "$hello"; `
	// serves answers the one load of exercise.
	serves = greets + `while read -r verb rest && [ "$verb" != load ]; do :; done; echo done 1 9 0; `
)

// exercise pokes some bytes, loads a word and ends.
func exercise(ctx context.Context, options system.Options, poked uint64) error {
	r, err := start(ctx, consistency.Strong, options)
	if err != nil {
		return err
	}
	defer r.Close()
	data := r.allocate(poked)
	if err := r.space.Fill(data, 1, poked); err != nil {
		return err
	}
	if _, err := r.main.Perform(action("plain", data)); err != nil {
		return err
	}
	return r.End(10)
}

// expectGone allows for the moment that a killed process takes to die, and for an init that reaps no orphans.
func expectGone(t *testing.T, idFile string) {
	t.Helper()
	ids := strings.Fields(string(testenv.OrPanic(os.ReadFile(idFile))))
	if len(ids) != 2 {
		t.Fatalf("the simulator noted the processes %q", ids)
	}
	for _, id := range ids {
		for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(time.Millisecond) {
			status, err := os.ReadFile("/proc/" + id + "/status")
			if err != nil || strings.Contains(string(status), "zombie") {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("process %s is still there:\n%s", id, status)
			}
		}
	}
}

func TestBadSimulatorsEndTheRunAndLeaveNoProcess(t *testing.T) {
	const overfull = 1 << 20 // more than a pipe holds
	for name, example := range map[string]struct {
		script string
		poked  uint64
		want   string // empty if all is well
	}{
		"is good":              {serves + "read -r end", 4, ""},
		"exits at once":        {"exit 3", 4, `ended (exit status 3) when it was to answer "weft-system 1"`},
		"prints a banner":      {"echo Welcome; wait", 4, `with "Welcome": the answer is weft-system 1`},
		"is newer":             {"echo weft-system 2; wait", 4, "speaks only version 1"},
		"never greets":         {"wait", 4, `stalled: it took over 2s to answer "weft-system 1"`},
		"exits midway":         {greets + "exit 0", 4, `ended (exit status 0) when it was to answer "load 1`},
		"crashes":              {greets + "kill -KILL $$", overfull, "ended (signal: killed)"},
		"complains and exits":  {greets + "echo error out of RAM; exit 1", overfull, "reports: out of RAM"},
		"never answers":        {greets + "wait", 4, `stalled: it took over 2s to answer "load 1`},
		"stops reading":        {greets + "wait", overfull, "stalled: it took over 2s to read its input"},
		"babbles":              {greets + "yes ''", 4, "at most 65536 bytes"},
		"answers illegally":    {greets + "echo done 7 9 0; wait", 4, "the ID is 1"},
		"hangs up":             {greets + "kill -KILL $!; exec >&-; sleep 600", 4, "closed its input or output"},
		"never exits":          {serves + "wait", 4, `stalled: it took over 2s to read "end 10" and exit`},
		"fails at the end":     {serves + "read -r end; exit 4", 4, "ended (exit status 4)"},
		"answers at the end":   {serves + "echo bye; wait", 4, "that has no answer"},
		"complains at the end": {serves + "echo error a poke went astray", 4, "reports: a poke went astray"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			idFile := filepath.Join(t.TempDir(), "ids")
			options := system.Options{Command: []string{"sh", "-c", withDescendant + example.script, idFile}}
			if strings.Contains(example.want, "stalled") {
				options.Timeout = 2 * time.Second
			}
			if err := exercise(t.Context(), options, example.poked); example.want != "" {
				expectError(t, err, example.want)
			} else if err != nil {
				t.Error(err)
			}
			expectGone(t, idFile)
		})
	}
}

func TestEndlessRefusalIsAStall(t *testing.T) {
	t.Parallel()
	// The answers need not wait for the requests, which keeps this quick.
	const script = greets + `seq -f 'wait 1 %.0f' 1000000 & cat >/dev/null`
	err := exercise(t.Context(), system.Options{Command: []string{"sh", "-c", script}}, 4)
	expectError(t, err, "stalled, having refused the action 100000 times")
}

// cancelOnWrite ends a context when the simulator writes to its standard error.
type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(data []byte) (int, error) {
	cancel()
	return len(data), nil
}

func TestCancellingKillsTheSimulator(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	idFile := filepath.Join(t.TempDir(), "ids")
	command := []string{"sh", "-c", withDescendant + greets + "echo busy >&2; wait", idFile}
	if err := exercise(ctx, system.Options{Command: command, Stderr: cancelOnWrite(cancel)}, 4); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	expectGone(t, idFile)
}

// The test runs itself as a weft, which its simulator then kills.
func TestAKilledWeftLeavesNoProcess(t *testing.T) {
	const variable = "WEFT_TEST_ID_FILE"
	if idFile := os.Getenv(variable); idFile != "" {
		command := []string{"sh", "-c", withDescendant + "kill -KILL $PPID; wait", idFile}
		t.Fatal(exercise(t.Context(), system.Options{Command: command}, 4))
	}
	idFile := filepath.Join(t.TempDir(), "ids")
	weft := exec.CommandContext(t.Context(), testenv.OrPanic(os.Executable()), "-test.run", t.Name())
	weft.Env = append(os.Environ(), variable+"="+idFile)
	expectError(t, weft.Run(), "signal: killed")
	expectGone(t, idFile)
}

func TestMissingSimulator(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	expectError(t, exercise(t.Context(), system.Options{Command: []string{missing}}, 4), "cannot start the system simulator")
	expectError(t, exercise(t.Context(), system.Options{}, 4), "command is empty")
}
