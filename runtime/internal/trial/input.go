// Package trial supports the runs without side effects in which weft finds the loops that gain from a fabric.
//
// A candidate is a hot loop, or several in a row, that package outline has cut out as one
// or more functions, its parts. [Turns] times the candidates on the host core, a [Sample]
// repeats some of their calls on the fabric, and [Turns.Choose] picks those that gain.
package trial

import (
	"bytes"
	"errors"
	"io"
)

// maxInputBytes bounds what trials keep of the standard input.
const maxInputBytes = 256 << 20

// The reasons for which reading the standard input ends a trial.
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

// ForTrial returns a reader that replays what earlier trials read, and then reads on from Source.
// It calls end instead of reading on if the input is typed, or if maxInputBytes have been kept.
func (in *Input) ForTrial(end func(reason error)) io.Reader {
	return io.MultiReader(bytes.NewReader(in.read.Bytes()), unread{in, end})
}

// ForRun returns the reader for the real run. No trial may follow.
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
