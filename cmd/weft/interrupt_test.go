//go:build unix

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// interrupt starts a command, signals it once ready returns, and returns its standard error.
func interrupt(t *testing.T, dir string, args []string, signal os.Signal, ready func()) string {
	t.Helper()
	const hung = time.Minute
	ctx, cancel := context.WithTimeout(t.Context(), hung)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "weft", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ready()
	if err := cmd.Process.Signal(signal); err != nil {
		t.Error(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != interruptedStatus {
		t.Errorf("%v: %s", err, &stderr)
	}
	return stderr.String()
}

// await returns once a condition holds.
func await(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the command did not get that far")
		}
	}
}

// A read from a pipe is the hardest case, as no context can end it.
func TestInterruptStopsEveryCommandThatWaits(t *testing.T) {
	for _, command := range []string{
		"run FILE", "compile FILE", "check FILE", "sweep FILE --set rows=2", "design FILE --area 9",
		"map FILE", "config FILE -o out",
		"sim g.dfg --input FILE", "fabric check FILE", "trace FILE", "datalog FILE", "rtl --fabric FILE -o out",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			pipe := filepath.Join(dir, "pipe.ll")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			isBeingRead := func() bool {
				writer, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
				if err == nil {
					t.Cleanup(func() { _ = writer.Close() })
				}
				return err == nil
			}
			stderr := interrupt(t, dir, withFile(command, pipe), os.Interrupt, func() { await(t, isBeingRead) })
			if !strings.Contains(stderr, "weft: interrupted") {
				t.Errorf("the command says %q", stderr)
			}
		})
	}
}

func TestSignalsStopAnEndlessLoopAndSayWhere(t *testing.T) {
	const program = `
@name = constant [8 x i8] c"started\00"
declare i32 @mkdir(ptr, i32)
define i32 @main() {
  call i32 @mkdir(ptr @name, i32 511)
  br label %again
again:
  br label %again
}`
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		dir := t.TempDir()
		save(t, dir, "p.ll", program)
		hasStarted := func() bool {
			_, err := os.Stat(filepath.Join(dir, "started"))
			return err == nil
		}
		stderr := interrupt(t, dir, []string{"run", "p.ll", "--on", "core"}, signal, func() { await(t, hasStarted) })
		if !strings.HasPrefix(stderr, "weft: interrupted at p.ll:") {
			t.Errorf("after %s the command says %q", signal, stderr)
		}
	}
}

const endlessPrinter = `
@text = constant [2 x i8] c"y\00"
declare i32 @puts(ptr)
define i32 @main() {
  br label %again
again:
  call i32 @puts(ptr @text)
  br label %again
}`

func draftsIn(t *testing.T, dir string) []string {
	t.Helper()
	drafts, err := filepath.Glob(filepath.Join(dir, ".weft-*"))
	if err != nil {
		t.Fatal(err)
	}
	return drafts
}

func TestAClosedPipeLeavesNoDraft(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "p.ll", endlessPrinter)
	output := shell(t, dir, `weft run p.ll --on core --report r.html --trace t.jsonl 2>errors | head -1; echo "${PIPESTATUS[0]}"; cat errors`)
	if drafts := draftsIn(t, dir); string(output) != "y\n141\n" || len(drafts) > 0 {
		t.Errorf("the output is %q, and the drafts %v", output, drafts)
	}
}

func TestALaterRunRemovesOnlyTheDraftsOfAKilledOne(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "p.ll", endlessPrinter)
	endless := exec.CommandContext(t.Context(), "weft", "run", "p.ll", "--on", "core", "--report", "r.html")
	endless.Dir = dir
	output, err := endless.StdoutPipe()
	if err := errors.Join(err, endless.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	later := []string{"compile", "../../examples/fir/fir.ll", "-o", filepath.Join(dir, "fir.dfg")}
	if outputOf(t, later...); len(draftsIn(t, dir)) != 1 {
		t.Errorf("while a run writes its report, the drafts are %v", draftsIn(t, dir))
	}
	if err := endless.Process.Kill(); err != nil || endless.Wait() == nil {
		t.Fatal("the run was not killed: ", err)
	}
	if outputOf(t, later...); len(draftsIn(t, dir)) != 0 {
		t.Errorf("the drafts are %v", draftsIn(t, dir))
	}
}
