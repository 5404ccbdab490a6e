package libc

import (
	"bytes"
	"fmt"
	"strings"
)

// maxField bounds a width or a precision, which costs memory however little is printed.
const maxField = 1 << 24

// allowsField fails the call if a width or a precision is too large.
func (c *call) allowsField(size int) bool {
	if size > maxField {
		c.refuse(fmt.Sprintf("a width or precision is past the limit of %d", maxField), "use a smaller one")
	}
	return size <= maxField
}

// maxText bounds what the conversions of one call pile up.
const maxText = 1 << 28

// allowsMoreText reports whether the call may go on with its format, and fails it if the text is too long.
func (c *call) allowsMoreText(text []byte) bool {
	if len(text) > maxText {
		c.refuse(fmt.Sprintf("the text of one call is past the limit of %d bytes", maxText), "write it in pieces")
	}
	return !c.failed()
}

// formatReader reads the syntax that printf's and scanf's formats share.
type formatReader struct {
	call *call
	rest []byte
}

func (r *formatReader) accept(prefix string) bool {
	rest, ok := bytes.CutPrefix(r.rest, []byte(prefix))
	r.rest = rest
	return ok
}

// next returns 0 at the end of the format.
func (r *formatReader) next() byte {
	if len(r.rest) == 0 {
		return 0
	}
	char := r.rest[0]
	r.rest = r.rest[1:]
	return char
}

func (r *formatReader) nextIsOneOf(chars string) bool {
	return len(r.rest) > 0 && strings.IndexByte(chars, r.rest[0]) >= 0
}

// number returns 0 if no digit comes next. It saturates at the largest int of C.
func (r *formatReader) number() int {
	var value int64
	for len(r.rest) > 0 && isDigit(int(r.rest[0])) {
		value = min(10*value+int64(r.next()-'0'), 1<<31-1)
	}
	return int(value)
}

// position reads the "2$" that names an argument, and returns 0 without one.
func (r *formatReader) position() int {
	start := r.rest
	if position := r.number(); position > 0 && r.accept("$") {
		return position
	}
	r.rest = start
	return 0
}

// modifier is a length modifier.
type modifier uint8

const (
	plain modifier = iota
	charSized
	shortSized
	longSized
	longDoubleSized // long long, before an integer conversion
)

func (r *formatReader) modifier() modifier {
	switch {
	case !r.nextIsOneOf("hlLqjzZt"):
		return plain
	case r.accept("hh"):
		return charSized
	case r.accept("h"):
		return shortSized
	case r.accept("ll"), r.accept("L"), r.accept("q"):
		return longDoubleSized
	default:
		r.next()
		return longSized
	}
}

func (m modifier) integerSize() int {
	return [...]int{plain: intSize, charSized: 1, shortSized: 2, longSized: wordSize, longDoubleSized: wordSize}[m]
}

func (r *formatReader) refuseConversion(conversion byte) {
	cause := fmt.Sprintf("the format has the unknown conversion %q", conversion)
	if conversion == 0 {
		cause = "the format ends inside a conversion"
	}
	r.call.refuse(cause, "write %% for a percent sign")
}
