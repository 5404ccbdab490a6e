package libc

import (
	"math"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
)

func scanFunctions() functions {
	scanf := func(c *call) uint64 { return c.scan(streamInput{c, c.stdin}, 0) }
	fscanf := func(c *call) uint64 { return c.scan(streamInput{c, c.streamArg(0)}, 1) }
	sscanf := func(c *call) uint64 { return c.scan(&stringInput{c, c.arg(0)}, 1) }
	return functions{
		"scanf": scanf, "vscanf": scanf,
		"fscanf": fscanf, "vfscanf": fscanf,
		"sscanf": sscanf, "vsscanf": sscanf,
	}
}

// input is the text that scanf reads.
type input interface {
	// peek returns the character that is i ahead, or eof. Those before it have been peeked.
	peek(i int) int
	skip(count int)
}

type stringInput struct {
	call *call
	next memory.Address
}

func (s *stringInput) peek(i int) int {
	if char := s.call.byteAt(s.next + uint64(i)); char != 0 {
		return int(char)
	}
	return eof
}

func (s *stringInput) skip(count int) { s.next += uint64(count) }

type streamInput struct {
	call   *call
	stream *stream
}

func (s streamInput) peek(i int) int { return s.call.peek(s.stream, i) }

func (s streamInput) skip(count int) { s.call.take(s.stream, count) }

// outcome says how a directive of scanf ended.
type outcome uint8

const (
	matched outcome = iota
	mismatched
	exhausted
)

type scanner struct {
	formatReader
	input    input
	args     arguments
	consumed int
	assigned uint64
}

type scanDirective struct {
	position           int // of the argument; 0 for the next one
	suppress, allocate bool
	width              int
	modifier           modifier
	conversion         byte
}

// scan matches from against argument i, which is a format.
func (c *call) scan(from input, i int) uint64 {
	s := scanner{formatReader: formatReader{c, c.stringArg(i)}, input: from, args: c.variadic(i + 1)}
	result := matched
	for len(s.rest) > 0 && result == matched && !c.failed() {
		switch char := s.next(); {
		case isSpace(int(char)):
			s.skipSpace()
		case char == '%':
			result = s.convert(s.directive())
		default:
			result = s.literal(char)
		}
	}
	if result == exhausted && s.assigned == 0 {
		return minusOne
	}
	return s.assigned
}

func (s *scanner) skip(count int) {
	s.input.skip(count)
	s.consumed += count
}

func (s *scanner) skipSpace() {
	for isSpace(s.input.peek(0)) {
		s.skip(1)
	}
}

func (s *scanner) literal(char byte) outcome {
	switch s.input.peek(0) {
	case int(char):
		s.skip(1)
		return matched
	case eof:
		return exhausted
	default:
		return mismatched
	}
}

func (s *scanner) directive() scanDirective {
	d := scanDirective{position: s.position()}
	for s.nextIsOneOf("*'") {
		d.suppress = s.next() == '*' || d.suppress
	}
	d.width = s.number()
	d.allocate = s.accept("m")
	d.modifier = s.modifier()
	d.conversion = s.next()
	switch {
	case d.width == 0 && d.conversion == 'c':
		d.width = 1
	case d.width == 0:
		d.width = math.MaxInt
	}
	return d
}

func (s *scanner) convert(d scanDirective) outcome {
	switch d.conversion {
	case 'n':
		if !d.suppress {
			s.call.store(s.args.take(d.position), d.modifier.integerSize(), uint64(s.consumed))
		}
		return matched
	case 'c':
		return s.characters(d, func(int) bool { return true })
	case '[':
		return s.characters(d, s.scanset())
	}
	s.skipSpace()
	switch d.conversion {
	case '%':
		return s.literal('%')
	case 's':
		return s.characters(d, func(char int) bool { return !isSpace(char) })
	case 'd', 'i', 'u', 'o', 'x', 'X', 'b', 'p':
		return s.integer(d)
	case 'a', 'A', 'e', 'E', 'f', 'F', 'g', 'G':
		return s.float(d)
	default:
		s.refuseConversion(d.conversion)
		return mismatched
	}
}

// scanset reads the rest of a %[ directive.
func (s *scanner) scanset() (contains func(char int) bool) {
	var listed [256]bool
	negated := s.accept("^")
	for previous := byte(0); previous == 0 || !s.accept("]"); {
		char := s.next()
		if char == 0 {
			s.call.refuse("the format ends inside %[", "close the set with ]")
			break
		}
		first := char
		if char == '-' && previous != 0 && len(s.rest) > 0 && s.rest[0] != ']' && previous <= s.rest[0] {
			first, char = previous, s.next()
		}
		for member := int(first); member <= int(char); member++ {
			listed[member] = true
		}
		previous = char
	}
	return func(char int) bool { return listed[char] != negated }
}

func (s *scanner) characters(d scanDirective, wanted func(char int) bool) outcome {
	if d.modifier != plain {
		s.call.refuse("wide characters are not supported", "read into char")
	}
	if s.input.peek(0) == eof {
		return exhausted
	}
	var text []byte
	for len(text) < d.width {
		char := s.input.peek(0)
		if char == eof || !wanted(char) {
			break
		}
		text = append(text, byte(char))
		s.skip(1)
	}
	switch {
	case len(text) == 0:
		return mismatched
	case d.allocate && !d.suppress:
		s.assign(d, words(s.call.allocateString(text)))
	case d.conversion == 'c':
		s.assign(d, text)
	default:
		s.assign(d, append(text, 0))
	}
	return matched
}

func (s *scanner) assign(d scanDirective, data []byte) {
	if !d.suppress {
		s.call.write(s.args.take(d.position), data)
		s.assigned++
	}
}

func (s *scanner) integer(d scanDirective) outcome {
	base, size, fit := baseOf(d.conversion), d.modifier.integerSize(), integer.unsigned
	switch d.conversion {
	case 'd':
		fit = integer.signed
	case 'i':
		base, fit = 0, integer.signed
	case 'p':
		size = wordSize
	}
	return s.numberOf(d, size, func(lexer *numberLexer) (uint64, bool) {
		if d.conversion == 'p' && d.width >= len(nullPointerText) && lexer.charAt(0) == '(' {
			lexer.acceptWord(nullPointerText)
			return null, true
		}
		n := lexer.integer(base, d.conversion == 'b' || s.call.acceptsBinary())
		s.input.peek(lexer.seen) // glibc looks past even a full field, which feof shows
		return fit(n)
	})
}

func (s *scanner) float(d scanDirective) outcome {
	t := arith.F32
	switch d.modifier {
	case longSized:
		t = arith.F64
	case longDoubleSized:
		return s.longDouble(d)
	}
	return s.numberOf(d, t.Bytes(), func(lexer *numberLexer) (uint64, bool) { return lexer.float(t) })
}

func (s *scanner) numberOf(d scanDirective, size int, lex func(*numberLexer) (value uint64, inRange bool)) outcome {
	return s.valueOf(d, func(lexer *numberLexer) ([]byte, bool) {
		value, inRange := lex(lexer)
		return words(value)[:size], inRange
	})
}

func (s *scanner) valueOf(d scanDirective, lex func(*numberLexer) (data []byte, inRange bool)) outcome {
	if s.input.peek(0) == eof {
		return exhausted
	}
	lexer := numberLexer{width: d.width, charAt: func(i int) int {
		if i >= d.width {
			return eof
		}
		return s.input.peek(i)
	}}
	data, inRange := lex(&lexer)
	s.skip(lexer.seen)
	if lexer.length == 0 || lexer.unfinished {
		return mismatched
	}
	if !inRange {
		s.call.setErrno(eRange)
	}
	s.assign(d, data)
	return matched
}
