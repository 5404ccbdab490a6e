package libc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
)

// optionStyle says which options a function of the getopt family takes.
type optionStyle uint8

const (
	shortOptions optionStyle = iota
	posixOptions             // short ones, and only before the first operand
	longOptions
	singleDashLongOptions
)

func optionFunctions() functions {
	return functions{
		"getopt":           shortOptions.next,
		"__posix_getopt":   posixOptions.next,
		"getopt_long":      longOptions.next,
		"getopt_long_only": singleDashLongOptions.next,
	}
}

// operandRule says what becomes of an argument that is no option.
type operandRule uint8

const (
	notScanning operandRule = iota
	moveOperandsLast
	stopAtOperand
	returnOperands
)

// optionScan is what getopt remembers between calls, other than optind.
type optionScan struct {
	rule                     operandRule
	rest                     memory.Address // the next letter of a group like -abc, or null
	firstSkipped, endSkipped int            // the operands that have been passed over
	culprit                  uint64         // optopt
}

// optionParser finds one option.
type optionParser struct {
	*optionScan
	call         *call
	style        optionStyle
	argv         memory.Address
	count, index int // argc and optind
	letters      string
	silent       bool           // the program tells the user of mistakes itself
	argument     memory.Address // optarg
}

func (style optionStyle) next(c *call) uint64 {
	p := optionParser{optionScan: &c.optionScan, call: c, style: style, count: c.intArg(0), argv: c.arg(1)}
	p.index = int(int32(c.load(c.variable("optind"), intSize)))
	if p.index < 0 || max(p.index, 1) > p.count {
		return minusOne
	}
	p.start(string(c.stringArg(2)))
	result := p.parse()
	c.store(c.variable("optind"), intSize, uint64(p.index))
	c.store(c.variable("optarg"), wordSize, p.argument)
	c.store(c.variable("optopt"), intSize, p.culprit)
	return result
}

// start reads the marks before the letters, and begins a new scan if optind is 0.
func (p *optionParser) start(letters string) {
	rule := moveOperandsLast
	switch {
	case strings.HasPrefix(letters, "-"):
		rule, letters = returnOperands, letters[1:]
	case strings.HasPrefix(letters, "+"):
		rule, letters = stopAtOperand, letters[1:]
	case p.style == posixOptions || p.call.getenv([]byte("POSIXLY_CORRECT")) != null:
		rule = stopAtOperand
	}
	p.letters, p.silent = letters, strings.HasPrefix(letters, ":")
	if strings.Contains(letters, "W;") {
		p.call.refuse("\"W;\" among the options is not supported", "write long options with two dashes")
	}
	if p.index == 0 || p.rule == notScanning {
		p.index = max(p.index, 1)
		*p.optionScan = optionScan{rule: rule, firstSkipped: p.index, endSkipped: p.index, culprit: p.culprit}
	}
}

func (p *optionParser) slot(index int) memory.Address { return p.argv + uint64(index)*wordSize }

func (p *optionParser) address(index int) memory.Address { return p.call.load(p.slot(index), wordSize) }

func (p *optionParser) text(index int) string {
	return string(p.call.readString(p.address(index), noLimit))
}

func isOperand(text string) bool { return len(text) < 2 || text[0] != '-' }

func (p *optionParser) parse() uint64 {
	if p.rest != null && p.call.byteAt(p.rest) != 0 {
		return p.shortOption()
	}
	if !p.advance() {
		return minusOne
	}
	text := p.text(p.index)
	switch {
	case isOperand(text) && p.rule == stopAtOperand:
		return minusOne
	case isOperand(text):
		p.takeNextArgument()
		return 1
	case p.style >= longOptions && p.call.arg(3) != null:
		if result, isLong := p.longOption(text); isLong {
			return result
		}
	}
	p.rest = p.address(p.index) + 1
	return p.shortOption()
}

// advance goes to the next argument to look at. Without one, it goes to the first operand.
func (p *optionParser) advance() bool {
	p.firstSkipped, p.endSkipped = min(p.firstSkipped, p.index), min(p.endSkipped, p.index)
	if p.rule == moveOperandsLast {
		p.moveSkipped()
		for p.index < p.count && isOperand(p.text(p.index)) && !p.call.failed() {
			p.index++
		}
		p.endSkipped = p.index
	}
	if p.index < p.count && p.text(p.index) == "--" {
		p.index++
		p.moveSkipped()
		p.index, p.endSkipped = p.count, p.count
	}
	if p.index < p.count {
		return !p.call.failed()
	}
	if p.firstSkipped < p.endSkipped {
		p.index = p.firstSkipped
	}
	return false
}

// moveSkipped puts the skipped operands behind the options that have been read since.
func (p *optionParser) moveSkipped() {
	if p.firstSkipped < p.endSkipped {
		operands := p.call.read(p.slot(p.firstSkipped), p.slot(p.endSkipped)-p.slot(p.firstSkipped))
		options := p.call.read(p.slot(p.endSkipped), p.slot(p.index)-p.slot(p.endSkipped))
		p.call.write(p.slot(p.firstSkipped), slices.Concat(options, operands))
	}
	p.firstSkipped += p.index - p.endSkipped
	p.endSkipped = p.index
}

func (p *optionParser) takeNextArgument() bool {
	if p.index >= p.count {
		return false
	}
	p.argument = p.address(p.index)
	p.index++
	return true
}

func (p *optionParser) shortOption() uint64 {
	letter := p.call.byteAt(p.rest)
	code, shown := uint64(int8(letter)), []byte{letter}
	p.rest++
	endsGroup := p.call.byteAt(p.rest) == 0
	if endsGroup {
		p.index++
		p.rest = null // the argument may be gone by the next call
	}
	_, marks, known := strings.Cut(p.letters, string(shown))
	switch {
	case !known || letter == ':' || letter == ';':
		return p.complain(code, "invalid option -- '%s'", shown)
	case !strings.HasPrefix(marks, ":"):
		return code
	case !endsGroup:
		p.argument = p.rest
		p.index++
	case !strings.HasPrefix(marks, "::") && !p.takeNextArgument():
		code = p.lacksArgument(code, "option requires an argument -- '%s'", shown)
	}
	p.rest = null
	return code
}

func (p *optionParser) complain(culprit uint64, format string, args ...any) uint64 {
	p.culprit = culprit
	if c := p.call; !p.silent && c.load(c.variable("opterr"), intSize) != 0 {
		c.put(c.stderr, fmt.Appendf(nil, "%s: %s\n", p.text(0), fmt.Sprintf(format, args...)))
	}
	return '?'
}

func (p *optionParser) lacksArgument(culprit uint64, format string, args ...any) uint64 {
	result := p.complain(culprit, format, args...)
	if p.silent {
		return ':'
	}
	return result
}
