package ir

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/lines"
	"github.com/weft/weft/ir/arith"
)

const (
	blanks      = " \t\r"
	punctuation = "=,:[]"
	wordEnds    = blanks + punctuation + `"#`
	// maxWordBytes bounds a token other than a string, so that junk is never copied.
	maxWordBytes = 4096
)

// scanner cuts text into lines and tokens. It keeps its first error and gives no
// tokens after it, so callers need not check each step.
type scanner struct {
	token string   // the next token of the line; empty at its end
	pos   Position // where token starts
	err   error

	lines    lines.Scanner
	tokenEnd int
}

func newScanner(filename string, text []byte) *scanner {
	return &scanner{pos: Position{File: filename}, lines: lines.NewScanner(text)}
}

// nextLine moves to the next line that has a token. The present one must be used up.
func (s *scanner) nextLine() bool {
	if s.token != "" {
		s.expected("the end of the line")
	}
	if s.err == nil {
		s.lines.Next()
		s.pos.Line, s.tokenEnd = s.lines.Number, 0
		s.advance()
	}
	return s.token != ""
}

// advance moves past the next token and returns it.
func (s *scanner) advance() string {
	passed := s.token
	if s.err != nil {
		return passed
	}
	text := bytes.TrimLeft(s.lines.Line[s.tokenEnd:], blanks)
	start := len(s.lines.Line) - len(text)
	s.pos.Column = int32(start + 1)
	s.token = s.firstToken(text)
	s.tokenEnd = start + len(s.token)
	return passed
}

func (s *scanner) firstToken(text []byte) string {
	switch {
	case len(text) == 0 || text[0] == '#':
		return ""
	case text[0] == '"':
		quoted, err := strconv.QuotedPrefix(string(text[:stringLength(text)]))
		if err != nil {
			s.failAt(s.pos, "this string has no closing quote, or has an unknown escape")
		}
		return quoted
	case strings.IndexByte(punctuation, text[0]) >= 0:
		return string(text[:1])
	}
	if end := bytes.IndexAny(text, wordEnds); end >= 0 {
		text = text[:end]
	}
	if len(text) > maxWordBytes {
		s.failAt(s.pos, "this word has more than %d bytes", maxWordBytes)
		return ""
	}
	return string(text)
}

// stringLength measures the string that text begins with, or returns 0 if it is not closed.
func stringLength(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return 0
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.token = ""
}

func (s *scanner) failAt(pos Position, format string, args ...any) {
	s.fail(Errorf(pos, format, args...))
}

func (s *scanner) expected(what string) {
	if s.token == "" {
		s.failAt(s.pos, "expected %s, but the line ends", what)
		return
	}
	s.failAt(s.pos, "expected %s, not %.40q", what, s.token)
}

func (s *scanner) startsWith(first byte) bool { return s.token != "" && s.token[0] == first }

// accept moves past the next token if it is the given one.
func (s *scanner) accept(token string) bool {
	if s.token != token {
		return false
	}
	s.advance()
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.expected(strconv.Quote(token))
	}
}

// list reads one or more items with commas between them.
func (s *scanner) list(item func()) {
	item()
	for s.accept(",") {
		item()
	}
}

// named reads a token that parse knows. After an error it returns the zero value.
func named[T any](s *scanner, what string, parse func(string) (T, bool)) T {
	value, ok := parse(s.token)
	if !ok {
		s.expected(what)
		var zero T
		return zero
	}
	s.advance()
	return value
}

func (s *scanner) quoted() string {
	return named(s, "a quoted string", func(token string) (string, bool) {
		text, err := strconv.Unquote(token)
		return text, err == nil && token[0] == '"'
	})
}

func (s *scanner) number() int32 {
	return named(s, "a number", func(token string) (int32, bool) {
		number, err := strconv.ParseInt(token, 10, 32)
		return int32(number), err == nil
	})
}

func (s *scanner) size() uint64 {
	return named(s, "a number of bytes", func(token string) (uint64, bool) {
		size, err := strconv.ParseUint(token, 10, 64)
		return size, err == nil
	})
}

func (s *scanner) wordType() arith.Type { return named(s, "a type, such as i32", arith.ParseType) }

// operation reads an operation. The message says that what was expected.
func (s *scanner) operation(what string) arith.Operation {
	operation := arith.Operation{Op: named(s, what, arith.ParseOp), Type: s.wordType()}
	if operation.Op.Converts() {
		s.expect("to")
		operation.To = s.wordType()
	}
	return operation
}

func (s *scanner) word(t arith.Type) uint64 {
	what := "a value of type " + t.String()
	if t == arith.None {
		what = `"_" for no event`
	}
	return named(s, what, func(token string) (uint64, bool) { return parseWord(t, token) })
}

// parseWord is the inverse of formatWord. It also takes any word as its bits in
// hexadecimal, and an integer as an unsigned number.
func parseWord(t arith.Type, text string) (uint64, bool) {
	digits, isHex := strings.CutPrefix(text, "0x")
	switch {
	case t == arith.None:
		return 0, text == "_"
	case isHex:
		word, err := strconv.ParseUint(digits, 16, t.Bits())
		return word, err == nil
	case t.IsFloat():
		x, err := strconv.ParseFloat(text, t.Bits())
		return t.FromFloat(x), err == nil && !math.IsNaN(x)
	case strings.HasPrefix(text, "-"):
		number, err := strconv.ParseInt(text, 10, 64)
		word := uint64(number) & t.Mask()
		return word, err == nil && t.Signed(word) == number
	default:
		word, err := strconv.ParseUint(text, 10, t.Bits())
		return word, err == nil
	}
}

func formatWord(t arith.Type, word uint64) string {
	switch {
	case t == arith.None:
		return "_"
	case t == arith.I1:
		return strconv.FormatUint(word, 10)
	case t.IsInt():
		return strconv.FormatInt(t.Signed(word), 10)
	case t.IsFloat() && !math.IsNaN(t.Float(word)):
		return strconv.FormatFloat(t.Float(word), 'g', -1, t.Bits())
	default:
		return "0x" + strconv.FormatUint(word, 16)
	}
}

// isLabel reports whether text can name an actor, a parameter, a register or a step.
func isLabel(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return text != "" && len(text) < maxWordBytes && strings.Trim(text, allowed) == ""
}
