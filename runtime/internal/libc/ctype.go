package libc

import (
	"encoding/binary"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
)

func ctypeFunctions() functions {
	table := functions{
		"tolower": func(c *call) uint64 { return uint64(toLower(c.intArg(0))) },
		"toupper": func(c *call) uint64 { return uint64(toUpper(c.intArg(0))) },
		"isascii": func(c *call) uint64 { return arith.Bool(c.intArg(0)&^0x7f == 0) },
		"toascii": func(c *call) uint64 { return c.arg(0) & 0x7f },
	}
	for locator := range characterTables {
		table[locator] = func(c *call) memory.Address { return c.statics[locator] }
	}
	for name, wanted := range map[string]class{
		"isupper": upper, "islower": lower, "isalpha": alpha, "isdigit": digit,
		"isxdigit": hexDigit, "isspace": space, "isprint": printing, "isgraph": graphic,
		"isblank": blank, "iscntrl": control, "ispunct": punctuation, "isalnum": alphanumeric,
	} {
		table[name] = func(c *call) uint64 { return uint64(classesOf(c.intArg(0)) & wanted) }
	}
	return table
}

// class is a set of character classes, in the bits that ctype.h compiles into programs.
type class uint16

const (
	blank class = 1 << iota
	control
	punctuation
	alphanumeric
)

const (
	upper class = 0x100 << iota
	lower
	alpha
	digit
	hexDigit
	space
	printing
	graphic
)

// eof is EOF, as a character.
const eof = -1

func classesOf(char int) class {
	const visible = printing | graphic
	var hex class
	if digitValue(char) < 16 {
		hex = hexDigit
	}
	switch {
	case char < 0 || char > 0x7f:
		return 0
	case isDigit(char):
		return digit | alphanumeric | visible | hex
	case char >= 'A' && char <= 'Z':
		return upper | alpha | alphanumeric | visible | hex
	case char >= 'a' && char <= 'z':
		return lower | alpha | alphanumeric | visible | hex
	case char == ' ':
		return space | blank | printing
	case char == '\t':
		return space | blank | control
	case isSpace(char):
		return space | control
	case char < ' ' || char == 0x7f:
		return control
	default:
		return punctuation | visible
	}
}

func isDigit(char int) bool { return char >= '0' && char <= '9' }

func isSpace(char int) bool { return char == ' ' || (char >= '\t' && char <= '\r') }

const maxBase = 36

// digitValue returns maxBase for a character that is a digit in no base.
func digitValue(char int) int {
	if isDigit(char) {
		return char - '0'
	}
	if letter := toLower(char); letter >= 'a' && letter <= 'z' {
		return letter - 'a' + 10
	}
	return maxBase
}

func toLower(char int) int {
	if char >= 'A' && char <= 'Z' {
		return char + 'a' - 'A'
	}
	return asUnsignedChar(char)
}

func toUpper(char int) int {
	if char >= 'a' && char <= 'z' {
		return char + 'A' - 'a'
	}
	return asUnsignedChar(char)
}

// asUnsignedChar follows glibc, which accepts negative chars as well as EOF.
func asUnsignedChar(char int) int {
	if char >= firstTableChar && char < eof {
		return char + 256
	}
	return char
}

const firstTableChar, lastTableChar = -128, 255

// characterTables describes the tables behind the macros of ctype.h, by the function that finds each.
var characterTables = map[string]struct {
	entrySize int
	entry     func(char int) int
}{
	"__ctype_b_loc":       {2, func(char int) int { return int(classesOf(char)) }},
	"__ctype_tolower_loc": {intSize, toLower},
	"__ctype_toupper_loc": {intSize, toUpper},
}

// CharacterTable returns the table that a function such as __ctype_b_loc finds, from the character -128 on.
func CharacterTable(locator string) []byte {
	table := characterTables[locator]
	var entries []byte
	for char := firstTableChar; char <= lastTableChar; char++ {
		encoded := binary.LittleEndian.AppendUint32(nil, uint32(table.entry(char)))
		entries = append(entries, encoded[:table.entrySize]...)
	}
	return entries
}

// allocateCharacterTable makes the pointer to a table's entry for character 0. That happens as the
// program loads, since what the trial of a kernel allocates does not last.
func (l *Library) allocateCharacterTable(locator string) error {
	table, err := l.newGlobal("ctype table", CharacterTable(locator))
	if err == nil {
		_, err = l.static(locator, words(table+uint64(-firstTableChar*characterTables[locator].entrySize)))
	}
	return err
}
