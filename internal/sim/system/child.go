package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/weft/weft/internal/group"
)

// grace is how long a simulator has to exit by itself after a run that failed.
const grace = time.Second

// child is the simulator's process. A read or write that takes too long kills it.
type child struct {
	ctx      context.Context // its cause says why the process was killed
	kill     context.CancelCauseFunc
	cmd      *exec.Cmd
	exited   chan struct{}
	input    *os.File
	output   *os.File
	timeout  time.Duration
	watchdog *time.Timer
}

// errStalled is the cause of a kill by the watchdog.
var errStalled = errors.New("stalled")

func startChild(ctx context.Context, options Options) (*child, error) {
	// The pipes of exec.Cmd would close when the process exits, with its last words unread.
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	output, stdout, err := os.Pipe()
	if err != nil {
		closeAll(stdin, input)
		return nil, err
	}
	defer closeAll(stdin, stdout)

	c := &child{exited: make(chan struct{}), input: input, output: output, timeout: options.Timeout}
	c.ctx, c.kill = context.WithCancelCause(ctx)
	context.AfterFunc(c.ctx, func() { closeAll(input, output) })
	c.cmd = exec.CommandContext(c.ctx, options.Command[0], options.Command[1:]...)
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = stdin, stdout, options.Stderr
	c.cmd.WaitDelay = grace / 2 // for a descendant that keeps the standard error open
	if err := c.start(); err != nil {
		c.kill(err)
		return nil, err
	}
	c.watchdog = time.AfterFunc(c.timeout, func() { c.kill(errStalled) })
	return c, nil
}

func (c *child) start() error {
	wait, err := group.Start(c.cmd)
	if err != nil {
		return err
	}
	go func() {
		_ = wait() // ProcessState tells all that matters
		close(c.exited)
	}()
	return nil
}

func (c *child) Read(into []byte) (int, error) {
	c.watchdog.Reset(c.timeout)
	defer c.watchdog.Stop()
	return c.output.Read(into)
}

func (c *child) Write(data []byte) (int, error) {
	c.watchdog.Reset(c.timeout)
	defer c.watchdog.Stop()
	return c.input.Write(data)
}

// awaitExit closes the process's input and waits for its end. It returns why the process
// was killed, or nil if it ended by itself.
func (c *child) awaitExit(patience time.Duration) error {
	closeAll(c.input)
	c.watchdog.Reset(patience)
	defer c.watchdog.Stop()
	<-c.exited
	return context.Cause(c.ctx)
}

func (c *child) stop() {
	_ = c.awaitExit(grace) // the run has its result already
	c.kill(nil)
}

// explainSilence says why the process has not done what was awaited.
func (c *child) explainSilence(awaited string) error {
	killed := context.Cause(c.ctx)
	switch {
	case errors.Is(killed, errStalled):
		return fmt.Errorf("the system simulator stalled: it took over %s to %s; "+
			"it must flush each answer, and --system-timeout gives a slow one longer", c.timeout, awaited)
	case killed != nil:
		return killed
	case c.awaitExit(grace) != nil:
		return fmt.Errorf("the system simulator closed its input or output when it was to %s", awaited)
	default:
		return fmt.Errorf("the system simulator ended (%s) when it was to %s", c.cmd.ProcessState, awaited)
	}
}

// closeAll closes pipes, which buffer nothing and so have no error worth reporting.
func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}
