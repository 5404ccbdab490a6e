package libc

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
)

func numberFunctions() functions {
	strtol := func(c *call) uint64 { return c.parseInteger(c.arg(1), c.intArg(2), integer.signed) }
	strtoul := func(c *call) uint64 { return c.parseInteger(c.arg(1), c.intArg(2), integer.unsigned) }
	atol := func(c *call) uint64 { return c.parseInteger(null, 10, integer.signed) }
	return functions{
		"strtol": strtol, "strtoll": strtol, "strtoimax": strtol,
		"strtoul": strtoul, "strtoull": strtoul, "strtoumax": strtoul,
		"atoi": atol, "atol": atol, "atoll": atol,
		"strtod": func(c *call) uint64 { return c.parseFloat(c.arg(1), arith.F64) },
		"strtof": func(c *call) uint64 { return c.parseFloat(c.arg(1), arith.F32) },
		"atof":   func(c *call) uint64 { return c.parseFloat(null, arith.F64) },
	}
}

func (c *call) parseInteger(endPointer memory.Address, base int, fit func(integer) (uint64, bool)) uint64 {
	if base < 0 || base == 1 || base > maxBase {
		c.setErrno(eInvalid)
		return 0
	}
	lexer := c.lexString(c.arg(0))
	value, inRange := fit(lexer.integer(base, c.acceptsBinary()))
	return c.finishNumber(lexer, endPointer, value, inRange)
}

// acceptsBinary reports whether the prefix 0b counts, as it does from C23 on.
func (c *call) acceptsBinary() bool { return strings.HasPrefix(c.name, "__isoc23_") }

func (c *call) parseFloat(endPointer memory.Address, t arith.Type) uint64 {
	lexer := c.lexString(c.arg(0))
	value, inRange := lexer.float(t)
	return c.finishNumber(lexer, endPointer, value, inRange)
}

func (c *call) lexString(start memory.Address) *numberLexer {
	lexer := &numberLexer{charAt: func(i int) int { return int(c.byteAt(start + uint64(i))) }}
	for isSpace(lexer.charAt(lexer.seen)) {
		lexer.seen++
	}
	return lexer
}

func (c *call) finishNumber(lexer *numberLexer, endPointer memory.Address, value uint64, inRange bool) uint64 {
	c.storeIfWanted(endPointer, c.arg(0)+uint64(lexer.length))
	if !inRange {
		c.setErrno(eRange)
	}
	return value
}

// numberLexer reads one number for strtol, strtod or scanf. Given "1e+x", strtod
// ends after the number "1", while scanf uses up all that it has seen, "1e+".
type numberLexer struct {
	charAt func(i int) int
	width  int // of scanf's field, whose last character is no "x" of a float; 0 outside scanf
	seen   int
	length int // 0 if there is no number
	// unfinished marks "0x" and "infi" as floats, which scanf rejects though they begin with a number.
	unfinished bool
	finite     numeral // the float that it has read, unless that is an infinity or a NaN
}

// isComplete reports whether all that the lexer has seen is a number.
func (l *numberLexer) isComplete() bool { return l.length > 0 && l.length == l.seen }

// accept takes the next character if it is the given lower-case one, in either case.
func (l *numberLexer) accept(char byte) bool {
	if toLower(l.charAt(l.seen)) != int(char) {
		return false
	}
	l.seen++
	return true
}

func (l *numberLexer) acceptWord(word string) bool {
	for i := range len(word) {
		if !l.accept(word[i]) {
			return false
		}
	}
	l.length = l.seen
	return true
}

// acceptName is acceptWord for "inf" and "nan", where scanf also uses up a wrong letter.
func (l *numberLexer) acceptName(name string) bool {
	start := l.seen
	if l.acceptWord(name) {
		return true
	}
	if l.isScanning() && l.seen > start && l.charAt(l.seen) != eof {
		l.seen++
	}
	return false
}

func (l *numberLexer) isScanning() bool { return l.width > 0 }

func (l *numberLexer) acceptSign() (negative bool) { return !l.accept('+') && l.accept('-') }

// acceptDigits appends the digits that come next to text.
func (l *numberLexer) acceptDigits(text []byte, base int) []byte {
	for {
		char := l.charAt(l.seen)
		if digitValue(char) >= base {
			return text
		}
		text = append(text, byte(char))
		l.seen++
		l.length = l.seen
	}
}

type integer struct {
	magnitude          uint64
	negative, overflow bool
}

func (l *numberLexer) integer(base int, acceptBinary bool) integer {
	result := integer{negative: l.acceptSign()}
	base = l.acceptBasePrefix(base, acceptBinary)
	var buffer [24]byte
	for _, char := range l.acceptDigits(buffer[:0], base) {
		high, low := bits.Mul64(result.magnitude, uint64(base))
		sum, carry := bits.Add64(low, uint64(digitValue(int(char))), 0)
		result.magnitude = sum
		result.overflow = result.overflow || high != 0 || carry != 0
	}
	return result
}

// acceptBasePrefix returns the base of the digits that follow.
func (l *numberLexer) acceptBasePrefix(base int, acceptBinary bool) int {
	leadingZero := l.acceptWord("0")
	switch {
	case leadingZero && (base == 0 || base == 16) && l.accept('x'):
		return 16
	case leadingZero && (base == 0 || base == 2) && acceptBinary && l.accept('b'):
		return 2
	case base != 0:
		return base
	case leadingZero:
		return 8
	default:
		return 10
	}
}

func (n integer) unsigned() (value uint64, inRange bool) {
	switch {
	case n.overflow:
		return math.MaxUint64, false
	case n.negative:
		return -n.magnitude, true
	default:
		return n.magnitude, true
	}
}

func (n integer) signed() (value uint64, inRange bool) {
	limit := uint64(math.MaxInt64)
	if n.negative {
		limit++ // also the bits of the most negative number
	}
	if n.overflow || n.magnitude > limit {
		return limit, false
	}
	return n.unsigned()
}

func (l *numberLexer) float(t arith.Type) (word uint64, inRange bool) {
	negative := l.acceptSign()
	inRange = true
	switch toLower(l.charAt(l.seen)) {
	case 'i':
		if l.acceptName("inf") {
			l.unfinished = !l.acceptName("inity") && l.seen > l.length
		}
		word = t.FromFloat(math.Inf(1))
	case 'n':
		if l.acceptName("nan") && !l.isScanning() {
			l.acceptNaNPayload()
		}
		word = quietNaN(t)
	default:
		l.finite = l.acceptNumeral()
		word, inRange = roundNumeral(l.finite, t)
	}
	if l.length == 0 {
		return 0, true
	}
	return word | arith.Bool(negative)<<(t.Bits()-1), inRange
}

func quietNaN(t arith.Type) uint64 {
	if t == arith.F32 {
		return 0x7fc0_0000
	}
	return 0x7ff8_0000_0000_0000
}

func (l *numberLexer) acceptNaNPayload() {
	if !l.accept('(') {
		return
	}
	for char := l.charAt(l.seen); digitValue(char) < maxBase || char == '_'; char = l.charAt(l.seen) {
		l.seen++
	}
	l.acceptWord(")")
}

// numeral is a finite, unsigned number in Go's syntax.
type numeral struct {
	text   string
	isZero bool
}

func (l *numberLexer) acceptNumeral() numeral {
	prefix, base, exponentLetter, digitWeight := "0.", 10, byte('e'), int64(1)
	hasDigits := l.acceptWord("0")
	if hasDigits && l.seen+1 != l.width && l.accept('x') {
		prefix, base, exponentLetter, digitWeight = "0x0.", 16, 'p', 4
		hasDigits = false
	}
	whole := l.acceptDigits(nil, base)
	hasDigits = hasDigits || len(whole) > 0
	var fraction []byte
	if l.accept('.') {
		fraction = l.acceptDigits(nil, base)
	} else if base == 16 && !hasDigits {
		l.unfinished = true
	}
	if !hasDigits && len(fraction) == 0 {
		return numeral{"0", true}
	}
	l.length = l.seen
	exponent := l.acceptExponent(exponentLetter)
	// strconv misplaces the point of a long numeral unless it comes just before the first digit.
	digits := bytes.TrimLeft(append(whole, fraction...), "0")
	exponent += int64(len(digits)-len(fraction)) * digitWeight
	return numeral{prefix + string(digits) + string(exponentLetter) + strconv.FormatInt(exponent, 10), len(digits) == 0}
}

// acceptExponent saturates far beyond what any digits in memory could make up for.
func (l *numberLexer) acceptExponent(letter byte) (exponent int64) {
	if !l.accept(letter) {
		return 0
	}
	negative := l.acceptSign()
	for _, char := range l.acceptDigits(nil, 10) {
		exponent = min(10*exponent+int64(char-'0'), 1<<40)
	}
	if negative {
		return -exponent
	}
	return exponent
}

// roundNumeral calls a number out of range if it overflows, or loses digits by underflow.
func roundNumeral(n numeral, t arith.Type) (word uint64, inRange bool) {
	value, overflow := strconv.ParseFloat(n.text, t.Bits())
	switch {
	case value == 0:
		inRange = n.isZero
	case value <= smallestNormal(t):
		rounded := big.NewFloat(value).SetPrec(significandBits(t))
		inRange = !underflows(n.value(), rounded, big.NewFloat(smallestNormal(t)))
	default:
		inRange = overflow == nil
	}
	return t.FromFloat(value), inRange
}

// underflows judges as x86-64 does. An inexact number underflows if it is still below the
// normal ones at the full precision of rounded, even if rounded itself is normal.
func underflows(exact, rounded, smallestNormal *big.Float) bool {
	atFullPrecision := new(big.Float).SetPrec(rounded.Prec()).Set(exact)
	return atFullPrecision.Cmp(smallestNormal) < 0 && exact.Cmp(rounded) != 0
}

func significandBits(t arith.Type) uint {
	if t == arith.F32 {
		return 24
	}
	return 53
}

func smallestNormal(t arith.Type) float64 {
	if t == arith.F32 {
		return 0x1p-126
	}
	return 0x1p-1022
}
