// Package facts reads and writes the files of tuples: facts, updates and output.
package facts

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

const (
	maxLineBytes = 16 << 20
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

// eachLine visits the lines that are not empty.
func eachLine(ctx context.Context, filename string, source io.Reader, visit func(line) error) error {
	scanner := bufio.NewScanner(source)
	scanner.Buffer(nil, maxLineBytes)
	pos := ir.Position{File: filename, Line: 1}
	for ; scanner.Scan(); pos.Line++ {
		text := scanner.Bytes()
		if pos.Line == 1 {
			if err := refuseEncoding(pos, text); err != nil {
				return err
			}
			text = bytes.TrimPrefix(text, []byte("\uFEFF"))
		}
		if pos.Line%pollInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if len(text) == 0 {
			continue
		}
		if err := visit(line{string(text), pos}); err != nil {
			return err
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

// refuseEncoding knows a file that is not plain text by its start. A symbol may hold any
// bytes, so nothing else would notice.
func refuseEncoding(pos ir.Position, start []byte) error {
	switch string(start[:min(len(start), 2)]) {
	case "\xff\xfe", "\xfe\xff":
		return ir.Errorf(pos, "the file is in UTF-16").WithRemedy("save it as UTF-8")
	case "\x1f\x8b":
		return ir.Errorf(pos, "the file is compressed").WithRemedy("unpack it with gunzip")
	default:
		return nil
	}
}

// appendTuple parses the line from offset on as a tuple of r.
func (l line) appendTuple(tuple program.Tuple, offset int, r *program.Relation, delimiter string) (program.Tuple, error) {
	if len(r.Columns) == 0 && l.text[offset:] != emptyTuple {
		return nil, l.errorAt(offset, "%s has no columns", r.SourceName()).WithRemedy("write its one tuple as %s", emptyTuple)
	}
	for i, column := range r.Columns {
		field, _, more := strings.Cut(l.text[offset:], delimiter)
		if isLast := i == len(r.Columns)-1; more == isLast {
			found := i + 1 + strings.Count(l.text[offset:], delimiter)
			return nil, l.errorAt(offset+len(field), "%s has %d columns, but the line has %d: %.60q",
				r.SourceName(), len(r.Columns), found, l.text).WithRemedy("the delimiter is %q", delimiter)
		}
		value, err := parseValue(field, column.Type)
		if err != nil {
			return nil, l.errorAt(offset, "column %s of %s: %w", column.Name, r.SourceName(), err).
				WithRemedy("numbers are decimal, of 64 bits, and a file has no header, quotes or padding")
		}
		tuple, offset = append(tuple, value), offset+len(field)+len(delimiter)
	}
	return tuple, nil
}

func parseValue(field string, t program.Type) (program.Value, error) {
	switch t {
	case program.Number:
		n, err := strconv.ParseInt(field, 10, 64)
		return program.NumberValue(n), explain(err, field, t)
	case program.Unsigned:
		n, err := strconv.ParseUint(field, 10, 64)
		return program.UnsignedValue(n), explain(err, field, t)
	case program.Float:
		f, err := strconv.ParseFloat(field, 64)
		if strings.Contains(field, "_") { // Go's digit separator
			err = strconv.ErrSyntax
		}
		return program.FloatValue(f), explain(err, field, t)
	case program.Symbol:
		return program.SymbolValue(field), nil
	default:
		return program.Value{}, errors.New("a side compound cannot be read from a file")
	}
}

func explain(err error, field string, t program.Type) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%.40q is out of range for type %s", field, t)
	default:
		return fmt.Errorf("%.40q is not of type %s", field, t)
	}
}
