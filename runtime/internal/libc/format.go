package libc

import (
	"bytes"
	"strconv"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
)

// formatter produces the text of one call of the printf family.
type formatter struct {
	formatReader
	args      arguments
	text      []byte
	illegible bool // a wide character has no form in the "C" locale
}

// directive is one conversion specification.
type directive struct {
	position                           int // of the argument; 0 for the next one
	left, plus, space, alternate, zero bool
	width                              int
	precision                          int // negative if absent
	modifier                           modifier
	conversion                         byte
}

// format expands argument i, which is a format, with the arguments after it. If a
// conversion fails, the text is what came before that one.
func (c *call) format(i int) (text []byte, ok bool) {
	f := formatter{formatReader: formatReader{c, c.stringArg(i)}, args: c.variadic(i + 1)}
	f.args.kinds = positionalKinds(f.formatReader)
	f.text = make([]byte, 0, 2*len(f.rest)+32)
	for len(f.rest) > 0 && c.allowsMoreText(f.text) {
		literal, rest, hasDirective := bytes.Cut(f.rest, []byte("%"))
		f.text, f.rest = append(f.text, literal...), rest
		legible := len(f.text)
		if hasDirective {
			f.convert(f.directive())
		}
		if f.illegible {
			c.setErrno(eBadCharacter)
			return f.text[:legible], false
		}
	}
	return f.text, !c.failed()
}

func (f *formatter) directive() directive {
	d := directive{position: f.position(), precision: -1}
	for f.nextIsOneOf("-+ #0'") {
		switch f.next() {
		case '-':
			d.left = true
		case '+':
			d.plus = true
		case ' ':
			d.space = true
		case '#':
			d.alternate = true
		case '0':
			d.zero = true
		}
	}
	if d.width = f.field(); d.width < 0 {
		d.left, d.width = true, -d.width
	}
	if f.accept(".") {
		d.precision = f.field()
	}
	d.modifier = f.modifier()
	d.conversion = f.next()
	return d
}

// field reads a width or a precision.
func (f *formatter) field() int {
	if f.accept("*") {
		return int(int32(f.args.take(f.position())))
	}
	return f.number()
}

func (f *formatter) convert(d directive) {
	if !f.call.allowsField(d.width) || d.conversion != 's' && !f.call.allowsField(d.precision) {
		return
	}
	switch d.conversion {
	case '%':
		f.text = append(f.text, '%')
	case 'd', 'i', 'u', 'o', 'x', 'X', 'b', 'B':
		f.integer(d, f.args.take(d.position))
	case 'e', 'E', 'f', 'F', 'g', 'G', 'a', 'A':
		if d.modifier == longDoubleSized {
			f.longDouble(d, f.args.takeLongDouble(d.position))
		} else {
			f.float(d, arith.F64.Float(f.args.takeDouble(d.position)))
		}
	case 'c':
		f.character(d, f.args.take(d.position))
	case 's':
		f.string(d, f.args.take(d.position))
	case 'p':
		f.pointer(d, f.args.take(d.position))
	case 'm':
		if d.alternate {
			f.call.refuse("%#m is not supported", "use %m")
		}
		message := []byte(f.call.errno().Error())
		f.padWithSpaces(d, message[:min(d.limit(), uint64(len(message)))])
	case 'n':
		f.call.store(f.args.take(d.position), d.modifier.integerSize(), uint64(len(f.text)))
	default:
		f.refuseConversion(d.conversion)
	}
}

// pad fills the width. Zeros go between the prefix and the body.
func (f *formatter) pad(d directive, prefix string, body []byte) {
	missing := d.width - len(prefix) - len(body)
	if !d.left && !d.zero {
		f.text = appendRepeated(f.text, ' ', missing)
	}
	f.text = append(f.text, prefix...)
	if !d.left && d.zero {
		f.text = appendRepeated(f.text, '0', missing)
	}
	f.text = append(f.text, body...)
	if d.left {
		f.text = appendRepeated(f.text, ' ', missing)
	}
}

func (f *formatter) padWithSpaces(d directive, body []byte) {
	d.zero = false
	f.pad(d, "", body)
}

func appendRepeated(text []byte, char byte, count int) []byte {
	for range count {
		text = append(text, char)
	}
	return text
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.plus:
		return "+"
	case d.space:
		return " "
	default:
		return ""
	}
}

func (f *formatter) integer(d directive, word uint64) {
	t := arith.Int(8 * d.modifier.integerSize())
	magnitude, prefix := word&t.Mask(), ""
	switch d.conversion {
	case 'd', 'i':
		value := t.Signed(word)
		magnitude, prefix = uint64(max(value, -value)), d.sign(value < 0)
	case 'x', 'X', 'b', 'B':
		if d.alternate && magnitude != 0 {
			prefix = "0" + string(d.conversion)
		}
	}
	f.digits(d, prefix, magnitude)
}

func (f *formatter) digits(d directive, prefix string, magnitude uint64) {
	var digits []byte
	if magnitude != 0 || d.precision != 0 {
		digits = strconv.AppendUint(make([]byte, 0, 24), magnitude, baseOf(d.conversion))
	}
	if d.conversion == 'X' {
		digits = bytes.ToUpper(digits)
	}
	zeros := d.precision - len(digits)
	if d.alternate && d.conversion == 'o' && !bytes.HasPrefix(digits, []byte("0")) {
		zeros = max(zeros, 1)
	}
	if zeros > 0 {
		digits = append(appendRepeated(nil, '0', zeros), digits...)
	}
	d.zero = d.zero && d.precision < 0
	f.pad(d, prefix, digits)
}

func baseOf(conversion byte) int {
	switch conversion {
	case 'b', 'B':
		return 2
	case 'o':
		return 8
	case 'x', 'X', 'p':
		return 16
	default:
		return 10
	}
}

const nullPointerText = "(nil)"

func (f *formatter) pointer(d directive, address memory.Address) {
	if address == null {
		f.padWithSpaces(d, []byte(nullPointerText))
		return
	}
	f.digits(d, d.sign(false)+"0x", address)
}

func (f *formatter) character(d directive, word uint64) {
	if d.modifier == longSized {
		f.padWithSpaces(d, []byte{f.narrow(word)})
		return
	}
	f.padWithSpaces(d, []byte{byte(word)})
}

func (f *formatter) narrow(wide uint64) byte {
	f.illegible = f.illegible || uint32(wide) > 0x7f
	return byte(wide)
}

// limit is how many characters of a string d prints.
func (d directive) limit() uint64 {
	if d.precision < 0 {
		return noLimit
	}
	return uint64(d.precision)
}

func (f *formatter) string(d directive, address memory.Address) {
	const nullText = "(null)"
	limit := d.limit()
	var body []byte
	switch {
	case address == null && limit >= uint64(len(nullText)):
		body = []byte(nullText)
	case address == null:
	case d.modifier == longSized:
		body = f.wideString(address, limit)
	default:
		body = f.call.readString(address, limit)
	}
	f.padWithSpaces(d, body)
}

func (f *formatter) wideString(address memory.Address, limit uint64) []byte {
	var body []byte
	for i := range limit {
		wide := f.call.load(address+i*intSize, intSize)
		if wide == 0 {
			break
		}
		body = append(body, f.narrow(wide))
	}
	return body
}
