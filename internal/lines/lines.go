// Package lines reads weft's own text formats a line at a time. It passes over a byte-order
// mark, blank lines and lines that hold only a # comment, and takes LF or CRLF as a line's end.
package lines

import "bytes"

// Scanner is a place in a text. A copy of one goes on from there by itself.
type Scanner struct {
	Line   []byte // with its indentation but without its end; empty before the first and after the last
	Number int32  // from 1; after the last line, that line's
	rest   []byte
}

// NewScanner returns a scanner before the first line of text.
func NewScanner(text []byte) Scanner { return Scanner{rest: bytes.TrimPrefix(text, []byte("\ufeff"))} }

// Next moves to the next line that is neither blank nor a comment, and reports whether there is one.
func (s *Scanner) Next() bool {
	// One pass over the bytes keeps a text of nothing but empty lines quick to refuse.
	start, inComment := 0, false
	for i, c := range s.rest {
		if i == start {
			s.Number++
		}
		switch {
		case c == '\n':
			start, inComment = i+1, false
		case c == '#':
			inComment = true
		case !inComment && c != ' ' && c != '\t' && c != '\r':
			s.Line, s.rest, _ = bytes.Cut(s.rest[start:], []byte("\n"))
			s.Line = bytes.TrimSuffix(s.Line, []byte("\r"))
			return true
		}
	}
	s.Line, s.rest = nil, nil
	return false
}
