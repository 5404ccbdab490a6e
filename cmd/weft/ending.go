package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/weft/weft/internal/draft"
)

// errClosedPipe ends a command whose reader has gone, as in weft run … | head.
var errClosedPipe = errors.New("the output's reader has gone")

// watchPipe returns a stream that ends the command once its reader has gone. Left to itself,
// SIGPIPE would kill the process before it could remove its drafts.
func watchPipe(stream *os.File, end context.CancelCauseFunc) io.Writer {
	// signal.Ignore would also do, but child processes would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if isTerminal(stream) {
		return stream
	}
	return pipeWriter{stream, end}
}

type pipeWriter struct {
	to  io.Writer
	end context.CancelCauseFunc
}

func (w pipeWriter) Write(data []byte) (int, error) {
	written, err := w.to.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		w.end(errClosedPipe)
	}
	return written, err
}

// reportEnd says why ctx has ended, and where, and returns the status for it.
func reportEnd(ctx context.Context, place string) int {
	if errors.Is(context.Cause(ctx), errClosedPipe) {
		return closedPipeStatus
	}
	fmt.Fprintln(os.Stderr, "weft: interrupted"+place)
	return interruptedStatus
}

type exitGuardKey struct{}

// exitSoonAfter ends the process if it is still there a moment after ctx has ended, since a
// program that waits for its standard input cannot notice that. The returned context serves [delayExit].
func exitSoonAfter(ctx context.Context) (_ context.Context, stop func() bool) {
	const patience = 2 * draft.Grace
	guard := &sync.Mutex{}
	return context.WithValue(ctx, exitGuardKey{}, guard), context.AfterFunc(ctx, func() {
		guard.Lock()
		time.Sleep(patience)
		os.Exit(reportEnd(ctx, ""))
	})
}

// delayExit is for work that always notices the end of ctx, but then needs time to wind up.
func delayExit(ctx context.Context) (done func()) {
	guard, ok := ctx.Value(exitGuardKey{}).(*sync.Mutex)
	if !ok {
		return func() {}
	}
	guard.Lock()
	return guard.Unlock
}
