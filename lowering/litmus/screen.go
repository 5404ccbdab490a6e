package litmus

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
)

// screener blanks out all that the grammar does not cover: the heading and the
// comments. Whether "(*" opens a comment depends on where it is, which a lexer's
// rules cannot tell.
type screener struct {
	filename string
	text     []byte
	at       int
	blocks   int // the outermost braces opened so far; the first hold the initial state
	braces   int
	parens   int
}

// screen returns the test's name, and a text in which the rest keeps its position.
func screen(filename string, text []byte) (name string, screened []byte, err error) {
	s := &screener{filename: filename, text: slices.Clone(bytes.TrimPrefix(text, []byte("\ufeff")))}
	for s.at < len(s.text) {
		if name == "" && s.text[s.at] > ' ' && s.commentEnd() == "" {
			name, err = s.takeHeading()
		} else {
			err = s.advance()
		}
		if err != nil {
			return "", nil, err
		}
	}
	if s.blocks == 0 {
		return "", nil, s.errorf("the test has no initial state").WithRemedy("put {} after the line that names it")
	}
	return name, s.text, nil
}

func (s *screener) takeHeading() (string, error) {
	line, _, _ := bytes.Cut(s.text[s.at:], []byte("\n"))
	line, _, _ = bytes.Cut(line, []byte("{"))
	words := strings.Fields(string(line))
	if len(words) < 2 || words[0] != "C" {
		return "", s.errorf("this is not a C litmus test").WithRemedy(`begin it with "C" and its name`)
	}
	s.blank(len("C"))
	return strings.TrimSuffix(words[1], ".litmus"), nil
}

// commentEnd returns what closes the comment that begins here, if one does.
func (s *screener) commentEnd() string {
	inThread := s.blocks > 1 && s.braces > 0
	switch {
	case s.sees("//"):
		return "\n"
	case s.sees("/*"):
		return "*/"
	case s.sees("(*") && !inThread:
		return "*)"
	case s.sees(`"`) && s.blocks == 0:
		return `"`
	default:
		return ""
	}
}

func (s *screener) sees(mark string) bool { return bytes.HasPrefix(s.text[s.at:], []byte(mark)) }

func (s *screener) advance() error {
	if end := s.commentEnd(); end != "" {
		return s.skipComment(end)
	}
	switch s.text[s.at] {
	case '{':
		if s.braces++; s.braces == 1 {
			s.blocks++
		}
	case '}':
		s.braces--
	case '(':
		s.parens++
	case ')':
		s.parens--
	}
	if s.blocks == 0 {
		// Brackets in the heading need not match.
		s.braces, s.parens = 0, 0
		s.blank(1)
		return nil
	}
	if s.braces+s.parens > maxNesting {
		return s.errorf("brackets nest deeper than the limit of %d", maxNesting)
	}
	s.at++
	return nil
}

// skipComment lets comments in the style of OCaml nest.
func (s *screener) skipComment(end string) error {
	start := s.at
	s.blank(len(end))
	for depth := 1; depth > 0; {
		switch {
		case s.at == len(s.text) && end == "\n":
			return nil
		case s.at == len(s.text):
			s.at = start
			return s.errorf("this comment never ends").WithRemedy("close it with %s", end)
		case s.sees(end):
			depth--
			s.blank(len(end))
		case end == "*)" && s.sees("(*"):
			depth++
			s.blank(len(end))
		default:
			s.blank(1)
		}
	}
	return nil
}

func (s *screener) blank(count int) {
	for end := s.at + count; s.at < end; s.at++ {
		if s.text[s.at] != '\n' {
			s.text[s.at] = ' '
		}
	}
}

func (s *screener) errorf(format string, args ...any) *ir.Error {
	before := s.text[:s.at]
	line, column := bytes.Count(before, []byte("\n"))+1, s.at-bytes.LastIndexByte(before, '\n')
	return ir.Errorf(ir.Position{File: s.filename, Line: int32(line), Column: int32(column)}, format, args...)
}
