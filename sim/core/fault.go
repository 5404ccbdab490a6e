package core

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
)

// shownFrames is how many of the innermost calls a fault lists.
const shownFrames = 8

// tracedError is an error with a position, followed by the call stack.
type tracedError struct {
	cause error // is or wraps an *ir.Error
	stack string
}

func (e *tracedError) Error() string { return e.cause.Error() + e.stack }
func (e *tracedError) Unwrap() error { return e.cause }

// explain adds the thread's position and call stack to err, where it lacks them.
func (t *Thread) explain(err error) error {
	if errors.As(err, new(*tracedError)) {
		return err
	}
	var placed *ir.Error
	switch {
	case !errors.As(err, &placed):
		err = &ir.Error{Pos: t.Pos(), Cause: err}
	case placed.Pos == ir.Position{}:
		placed.Pos = t.Pos()
	}
	return &tracedError{cause: err, stack: t.describeStack()}
}

func (f *function) readableName() string {
	if f.readable == "" {
		f.readable = symbol.Readable(f.Name)
	}
	return f.readable
}

func (t *Thread) describeStack() string {
	var text strings.Builder
	f, depth := t.top(), t.depth()
	for range min(depth, shownFrames) {
		fmt.Fprintf(&text, "\n  in %s", t.siteOf(f).function.readableName())
		if pos := t.siteOf(f).pos; pos != (ir.Position{}) {
			fmt.Fprintf(&text, " at %s", pos)
		}
		f = f.below()
	}
	if depth > shownFrames {
		fmt.Fprintf(&text, "\n  and %d more", depth-shownFrames)
	}
	if t.id != 0 {
		fmt.Fprintf(&text, "\n  on thread %d", t.id)
	}
	return text.String()
}
