package libc

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/runtime/internal/x87"
)

func (f *formatter) longDouble(d directive, x x87.Float) {
	if !x.IsFinite() {
		f.float(d, x.Float64())
		return
	}
	f.finite(d, x.Signbit(), longDoubleMagnitude(x.Abs()))
}

type longDoubleMagnitude x87.Float

func (m longDoubleMagnitude) decimal(style byte, precision int) []byte {
	return x87.Float(m).Big().Append(nil, style, precision)
}

// hexadecimal follows glibc, whose first digit holds four bits of the significand.
func (m longDoubleMagnitude) hexadecimal(precision int) floatText {
	const fractionDigits = 15
	kept, exponent := fractionDigits, x87.Float(m).Scale()+4*fractionDigits
	if precision >= 0 {
		kept = min(precision, fractionDigits)
	}
	scaled := x87.Ldexp(x87.Float(m), 4*kept-exponent)
	mantissa, _ := x87.Whole(scaled, big.ToNearestEven).Big().Uint64()
	digits := fmt.Appendf(nil, "%0*x", kept+1, mantissa)
	if len(digits) > kept+1 {
		digits, exponent = digits[:kept+1], exponent+4
	}
	if m.Significand == 0 {
		exponent = 0
	}
	return hexadecimalText(digits, precision, exponent)
}

func (c *call) parseLongDouble() uint64 {
	c.requireLongDouble()
	lexer := c.lexString(c.arg(0))
	x, inRange := lexer.longDouble()
	return c.finishNumber(lexer, c.arg(1), c.giveLongDouble(x), inRange)
}

func (s *scanner) longDouble(d scanDirective) outcome {
	s.call.requireLongDouble()
	return s.valueOf(d, func(lexer *numberLexer) ([]byte, bool) {
		x, inRange := lexer.longDouble()
		return longDoubleData(x), inRange
	})
}

func (l *numberLexer) longDouble() (x x87.Float, inRange bool) {
	word, _ := l.float(arith.F64)
	rough := arith.F64.Float(word)
	if l.finite.text == "" || l.finite.isZero {
		return x87.FromFloat64(rough), true
	}
	exact := l.finite.value()
	x = x87.Round(exact)
	inRange = x.IsFinite() && !underflows(exact, x.Big(), x87.SmallestNormal().Big())
	return x.WithSign(math.Signbit(rough)), inRange
}

// value returns a number that rounds to long double, and to any shorter type, as n does.
func (n numeral) value() *big.Float {
	// No number halfway between two long doubles has as many digits, or as large an exponent.
	const mostDigits, largestExponent = 12_000, 20_000
	split := strings.LastIndexAny(n.text, "ep")
	digits := bytes.TrimRight([]byte(n.text[:split]), "0")
	if len(digits) > mostDigits {
		digits = append(digits[:mostDigits], '1')
	}
	exponent, _ := strconv.ParseInt(n.text[split+1:], 10, 64) // acceptNumeral wrote it
	exponent = max(-largestExponent, min(exponent, largestExponent))
	ratio, _ := new(big.Rat).SetString(fmt.Sprintf("%s%c%d", digits, n.text[split], exponent))
	const guardBits = 128
	return new(big.Float).SetPrec(uint(ratio.Num().BitLen() + ratio.Denom().BitLen() + guardBits)).SetRat(ratio)
}
