// Package trial has what the runs need that weft makes for itself, to learn which loops gain from a fabric.
package trial

import (
	"bytes"
	"errors"
	"io"
)

// maxInputBytes bounds what trials keep of the standard input.
const maxInputBytes = 256 << 20

// These end a trial that reads.
var (
	errTyped        = errors.New("the program read from the terminal")
	errTooMuchInput = errors.New("the program had read 256 MiB")
)

// Input gives each trial, and then the real run, the same standard input.
type Input struct {
	Source io.Reader
	// Typed says that a person types it, and would not see a trial's prompts.
	Typed bool
	read  bytes.Buffer
}

// ForTrial returns a reader from the start, which calls end when it can give no more than it has.
func (in *Input) ForTrial(end func(reason error)) io.Reader {
	return io.MultiReader(bytes.NewReader(in.read.Bytes()), unread{in, end})
}

// ForRun returns the last reader.
func (in *Input) ForRun() io.Reader { return io.MultiReader(&in.read, in.Source) }

type unread struct {
	*Input
	end func(reason error)
}

func (u unread) Read(into []byte) (int, error) {
	switch {
	case u.Typed:
		u.end(errTyped)
		return 0, io.EOF
	case u.read.Len() >= maxInputBytes:
		u.end(errTooMuchInput)
		return 0, io.EOF
	default:
		return io.TeeReader(u.Source, &u.read).Read(into)
	}
}
