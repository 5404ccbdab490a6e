package ir

import (
	"errors"
	"fmt"
	"strconv"
)

// Position is a place in a source file. Without debug information it is the
// place in the LLVM text.
type Position struct {
	File   string
	Line   int32 // from 1; 0 if unknown
	Column int32 // from 1; 0 if unknown
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return p.File + ":" + strconv.Itoa(int(p.Line))
	default:
		return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
	}
}

// Error is a fault in the user's input or program: where, why and what to do.
type Error struct {
	Pos    Position
	Cause  error
	Remedy string // may be empty when the cause says it all
}

// Errorf returns an [Error] without a remedy.
func Errorf(pos Position, format string, args ...any) *Error {
	return &Error{Pos: pos, Cause: fmt.Errorf(format, args...)}
}

// WithRemedy sets e's remedy and returns e.
func (e *Error) WithRemedy(format string, args ...any) *Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	message := e.Cause.Error()
	if e.Pos != (Position{}) {
		message = e.Pos.String() + ": " + message
	}
	if e.Remedy != "" {
		message += "; " + e.Remedy
	}
	return message
}

func (e *Error) Unwrap() error { return e.Cause }

// Unsupported makes err, with its message unchanged, match [errors.ErrUnsupported]:
// the program may be right, but weft cannot run it.
func Unsupported(err error) error { return unsupportedError{err} }

type unsupportedError struct{ error }

func (e unsupportedError) Unwrap() []error { return []error{e.error, errors.ErrUnsupported} }
