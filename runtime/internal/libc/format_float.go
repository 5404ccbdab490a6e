package libc

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const defaultPrecision = 6

// magnitude is a finite number that is not negative.
type magnitude interface {
	decimal(style byte, precision int) []byte // as strconv writes it
	hexadecimal(precision int) floatText
}

func (f *formatter) float(d directive, value float64) {
	if isFinite(value) {
		f.finite(d, math.Signbit(value), doubleMagnitude(math.Abs(value)))
		return
	}
	body := "inf"
	if math.IsNaN(value) {
		body = "nan"
	}
	d.zero = false
	f.padInCase(d, d.sign(math.Signbit(value)), []byte(body))
}

func (f *formatter) finite(d directive, negative bool, m magnitude) {
	if style := byte(toLower(int(d.conversion))); style == 'a' {
		f.padInCase(d, d.sign(negative)+"0x", m.hexadecimal(d.precision).join(d.alternate))
	} else {
		f.padInCase(d, d.sign(negative), decimalFloat(m, style, d).join(d.alternate))
	}
}

func (f *formatter) padInCase(d directive, prefix string, body []byte) {
	if toLower(int(d.conversion)) != int(d.conversion) {
		prefix, body = strings.ToUpper(prefix), bytes.ToUpper(body)
	}
	f.pad(d, prefix, body)
}

// floatText is a number in print, less its point.
type floatText struct{ whole, fraction, exponent []byte }

func (t floatText) join(alwaysPoint bool) []byte {
	if len(t.fraction) == 0 && !alwaysPoint {
		return slices.Concat(t.whole, t.exponent)
	}
	return slices.Concat(t.whole, []byte("."), t.fraction, t.exponent)
}

func decimalFloat(m magnitude, style byte, d directive) floatText {
	precision := d.precision
	if precision < 0 {
		precision = defaultPrecision
	}
	if style != 'g' {
		return roundDecimal(m, style, precision)
	}
	significant := max(precision, 1)
	text := roundDecimal(m, 'e', significant-1)
	exponent, _ := strconv.Atoi(string(text.exponent[1:])) // strconv wrote it
	if exponent >= -4 && exponent < significant {
		text = roundDecimal(m, 'f', significant-1-exponent)
	}
	if !d.alternate {
		text.fraction = bytes.TrimRight(text.fraction, "0")
	}
	return text
}

func roundDecimal(m magnitude, style byte, precision int) floatText {
	var text floatText
	digits := m.decimal(style, precision)
	if at := bytes.IndexByte(digits, 'e'); at >= 0 {
		digits, text.exponent = digits[:at], digits[at:]
	}
	text.whole, text.fraction, _ = bytes.Cut(digits, []byte("."))
	return text
}

type doubleMagnitude float64

func (m doubleMagnitude) decimal(style byte, precision int) []byte {
	return strconv.AppendFloat(make([]byte, 0, 32), float64(m), style, precision, 64)
}

// hexadecimal differs from strconv's form: glibc normalises neither a
// subnormal number nor a first digit that rounds up to 2.
func (m doubleMagnitude) hexadecimal(precision int) floatText {
	const fractionDigits, minExponent = 13, -1022
	exponent := 0
	if m != 0 {
		exponent = max(math.Ilogb(float64(m)), minExponent)
	}
	kept := fractionDigits
	if precision >= 0 {
		kept = min(precision, fractionDigits)
	}
	mantissa := uint64(math.RoundToEven(math.Ldexp(float64(m), 4*kept-exponent)))
	return hexadecimalText(fmt.Appendf(nil, "%0*x", kept+1, mantissa), precision, exponent)
}

func hexadecimalText(digits []byte, precision, exponent int) floatText {
	fraction := appendRepeated(digits[1:], '0', precision-len(digits[1:]))
	if precision < 0 {
		fraction = bytes.TrimRight(fraction, "0")
	}
	return floatText{digits[:1], fraction, fmt.Appendf(nil, "p%+d", exponent)}
}
