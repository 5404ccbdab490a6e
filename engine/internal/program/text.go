package program

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strconv"
	"strings"
)

// Limits that the runtime's patterns.h and numerals.h rely on.
const (
	maxPatternStates = 1 << 14
	longestFloat     = 1024
)

// ParseNumeral reads a Number, an Unsigned or a Float. An integer has an optional sign, and decimal
// digits or those that 0x or 0b announces. A float is decimal, inf or nan. The error wraps one of strconv's.
func ParseNumeral(text string, t Type) (Value, error) {
	if t == Float {
		word := strings.TrimLeft(text, "+-")
		if isDecimal := strings.Trim(word, "0123456789+-.eE") == ""; !isDecimal && word != "inf" && word != "nan" || len(text) > longestFloat {
			return Value{}, strconv.ErrSyntax
		}
		f, err := strconv.ParseFloat(text, 64)
		return FloatValue(f), err
	}
	base := 10
	if digits := strings.TrimLeft(text, "+-"); len(digits) > 2 && digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'b') && !strings.Contains(digits, "_") {
		base = 0
	}
	if t == Unsigned {
		n, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), base, 64)
		return UnsignedValue(n), err
	}
	n, err := strconv.ParseInt(text, base, 64)
	return NumberValue(n), err
}

// Latin1 returns a text with one character for each byte of s, as patterns match bytes.
func Latin1(s string) string {
	characters := make([]rune, len(s))
	for i := range len(s) {
		characters[i] = rune(s[i])
	}
	return string(characters)
}

// CompilePattern returns the automaton for the first argument of match.
func CompilePattern(pattern string) (*syntax.Prog, error) {
	parsed, err := syntax.Parse(Latin1(pattern), syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(fault.Code.String())
	} else if err != nil {
		return nil, err
	}
	compiled, err := syntax.Compile(parsed.Simplify())
	if err == nil && len(compiled.Inst) > maxPatternStates {
		return nil, fmt.Errorf("it has more than %d states", maxPatternStates)
	}
	return compiled, err
}
