package libc

import (
	"errors"
	"fmt"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/core"
)

// RunMain runs a program's constructors and main. It ends with a core.Exit unless it fails.
// If main calls pthread_exit, the program goes on until its last thread ends, and then exits with 0.
func (l *Library) RunMain(t *core.Thread, program *ssa.Program) error {
	err := l.callMain(t, program)
	if !errors.Is(err, errThreadExit) {
		return err
	}
	c := &call{Library: l, name: "pthread_exit", thread: t, err: err}
	c.endThread()
	c.awaitDescendants(c.self())
	c.stop(core.Exit{})
	return c.err
}

func (l *Library) callMain(t *core.Thread, program *ssa.Program) error {
	args, err := l.MainArgs()
	if err != nil {
		return err
	}
	for _, constructor := range program.Constructors {
		if err := t.Call(constructor, args, nil); err != nil {
			return err
		}
	}
	// Through its address, since main may itself be a kernel.
	main, _ := t.Symbol("main")
	status := make([]uint64, 1)
	if err := t.CallAddress(main, args, status); err != nil {
		return err
	}
	return core.Exit{Status: int(status[0])}
}

// CleanUp runs the exit handlers and destructors, on the thread that exits. It returns
// the exit that ends the program, as a handler may exit again with another status.
func (l *Library) CleanUp(t *core.Thread, program *ssa.Program, exit core.Exit) (core.Exit, error) {
	err := l.RunExitHandlers(t)
	for _, destructor := range program.Destructors {
		if err != nil || l.exitedAtOnce {
			break
		}
		if err = t.Call(destructor, nil, nil); err != nil {
			err = fmt.Errorf("in a destructor: %w", err)
		}
	}
	if errors.As(err, &exit) {
		return exit, nil
	}
	return exit, err
}
