package mapping

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/weft/weft/internal/lines"
	"github.com/weft/weft/ir"
)

// maxLineBytes bounds a line that is neither a comment nor quoted.
const maxLineBytes = 4096

// cursor is a place in a mapping file. It copies no more than a short line.
type cursor struct {
	line  []byte // without its indentation; empty at the end of the file
	pos   ir.Position
	lines lines.Scanner
}

// advance moves to the next line that is neither blank nor a comment.
func (c *cursor) advance() {
	c.lines.Next()
	c.line, c.pos.Line = bytes.Trim(c.lines.Line, " \t\r"), c.lines.Number
}

func (c *cursor) startsWith(prefix string) bool { return bytes.HasPrefix(c.line, []byte(prefix)) }

// match returns the line and pattern's groups in it, or nil.
func (c *cursor) match(pattern *regexp.Regexp) []string {
	if len(c.line) > maxLineBytes {
		return nil
	}
	return pattern.FindStringSubmatch(string(c.line))
}

func (c *cursor) expect(line string) error {
	if string(c.line) != line {
		return c.unexpected(fmt.Sprintf("%q", line))
	}
	c.advance()
	return nil
}

func (c *cursor) unexpected(want string) error {
	switch {
	case len(c.line) == 0:
		return fmt.Errorf("expected %s, but the file ends; it may have been cut short", want)
	case len(c.line) > maxLineBytes:
		return fmt.Errorf("expected %s, not a line of more than %d bytes", want, maxLineBytes)
	default:
		return fmt.Errorf("expected %s, not %.70q", want, c.line)
	}
}

// unquote moves past quoted lines and returns what they quote, if they take at most
// limit bytes with their marks.
func (c *cursor) unquote(limit int) ([]byte, error) {
	first, size := *c, 0
	for ; c.startsWith(quoteMark); c.advance() {
		if size += len(c.line) + 1; size > limit {
			return nil, fmt.Errorf("the section has more than %d bytes", limit)
		}
	}
	text := make([]byte, 0, size)
	for at := first; at.startsWith(quoteMark); at.advance() {
		text = append(text, bytes.TrimPrefix(at.line[len(quoteMark):], []byte(" "))...)
		text = append(text, '\n')
	}
	return text, nil
}
