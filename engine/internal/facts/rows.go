// Package facts reads and writes the files of tuples: facts, updates and output.
package facts

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/weft/weft/ir"
)

const (
	maxLineBytes = 16 << 20
	bufferBytes  = 64 << 10
	// emptyTuple is the line for a true relation without columns.
	emptyTuple = "()"
	// pollInterval is the number of lines between looks at the context.
	pollInterval = 1 << 12
)

// line is one line of a file, without its end.
type line struct {
	text string
	pos  ir.Position
}

// errorAt points at a byte of the line. Columns count characters.
func (l line) errorAt(offset int, format string, args ...any) *ir.Error {
	l.pos.Column = int32(utf8.RuneCountInString(l.text[:offset])) + 1
	return ir.Errorf(l.pos, format, args...)
}

// eachLine visits all lines, the empty ones too. With isQuoted a line goes on for as long as a quote is open.
func eachLine(ctx context.Context, filename string, source io.Reader, isQuoted bool, visit func(line) error) error {
	scanner := bufio.NewScanner(source)
	scanner.Buffer(make([]byte, bufferBytes), maxLineBytes)
	scanner.Split(splitLines(isQuoted))
	pos := ir.Position{File: filename, Line: 1}
	for count := 1; scanner.Scan(); count++ {
		text := scanner.Bytes()
		if count == 1 {
			// A symbol may hold any bytes, so UTF-16 would otherwise be read without an error.
			if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
				return ir.Errorf(pos, "the file is in UTF-16").WithRemedy("save it as UTF-8")
			}
			text = bytes.TrimPrefix(text, []byte("\uFEFF"))
		}
		if count%pollInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := visit(line{string(text), pos}); err != nil {
			return err
		}
		if pos.Line++; isQuoted {
			pos.Line += int32(bytes.Count(text, []byte("\n")))
		}
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return ir.Errorf(pos, "the line is longer than %d bytes", maxLineBytes)
	case err != nil:
		return &ir.Error{Pos: pos, Cause: err}
	}
	return nil
}

// splitLines ends a line at LF or CRLF, or at CR in a file that has no LF.
func splitLines(isQuoted bool) bufio.SplitFunc {
	var end byte
	return func(data []byte, atEOF bool) (advance int, text []byte, err error) {
		switch {
		case end != 0:
		case bytes.IndexByte(data, '\n') >= 0:
			end = '\n'
		case atEOF || len(data) == maxLineBytes:
			end = '\r'
		default:
			return 0, nil, nil
		}
		for quotes := 0; advance == 0 || quotes%2 == 1; {
			length := bytes.IndexByte(data[advance:], end)
			switch {
			case length < 0 && atEOF && len(data) > 0:
				return len(data), bytes.TrimSuffix(data, []byte("\r")), nil
			case length < 0:
				return 0, nil, nil
			case isQuoted:
				quotes += bytes.Count(data[advance:advance+length], []byte(`"`))
			}
			advance += length + 1
		}
		return advance, bytes.TrimSuffix(data[:advance-1], []byte("\r")), nil
	}
}

// unpacked returns the content of a file that may be compressed with gzip.
func unpacked(source io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(source)
	// An error here comes up again when the first line is read.
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}
