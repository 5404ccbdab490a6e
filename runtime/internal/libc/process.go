package libc

import (
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/core"
)

func processFunctions() functions {
	return functions{
		"exit":          (*call).exit,
		"_exit":         (*call).exitAtOnce,
		"_Exit":         (*call).exitAtOnce,
		"atexit":        (*call).atexit,
		"abort":         aborting("the program called abort"),
		"__assert_fail": (*call).assertFail,
	}
}

type exitHandler struct {
	function memory.Address
	args     []uint64
}

// RunExitHandlers destroys t's thread_local variables and runs what atexit
// registered, newest first. Each handler runs once, so there is nothing left to do
// after the program has called exit.
func (l *Library) RunExitHandlers(t *core.Thread) error {
	c := &call{Library: l, name: "exit", thread: t}
	c.runHandlers(&c.self().exitHandlers)
	c.dependOnLateHandlers()
	c.runHandlers(&l.exitHandlers)
	c.dismissWorkers()
	return c.err
}

func (c *call) runHandlers(handlers *[]exitHandler) {
	for len(*handlers) > 0 && !c.failed() {
		last := len(*handlers) - 1
		handler := (*handlers)[last]
		*handlers = (*handlers)[:last]
		c.callBack(handler.function, handler.args...)
	}
}

func (c *call) atexit() uint64 {
	c.noteLateHandler()
	c.exitHandlers = append(c.exitHandlers, exitHandler{function: c.arg(0)})
	return 0
}

// exit runs the handlers itself, while the callers' variables are still alive.
func (c *call) exit() uint64 {
	status := c.intArg(0)
	c.stop(c.RunExitHandlers(c.thread))
	c.stop(core.Exit{Status: status})
	return 0
}

func (c *call) exitAtOnce() uint64 {
	c.exitHandlers, c.self().exitHandlers, c.exitedAtOnce = nil, nil, true
	c.stop(core.Exit{Status: c.intArg(0)})
	return 0
}

func aborting(reason string) function {
	return func(c *call) uint64 {
		c.stop(ir.Errorf(c.thread.Pos(), "%s", reason))
		return 0
	}
}

// assertFail takes the position from its arguments, as they are right even
// without debug information.
func (c *call) assertFail() uint64 {
	pos := ir.Position{File: string(c.stringArg(1)), Line: int32(c.arg(2))}
	c.stop(ir.Errorf(pos, "assertion `%s` failed in %s", c.stringArg(0), c.stringArg(3)))
	return 0
}
