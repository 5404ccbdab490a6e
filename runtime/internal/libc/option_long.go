package libc

import (
	"strings"

	"github.com/weft/weft/internal/sim/memory"
)

// The values of an option's has_arg.
const (
	noArgument       = 0
	requiredArgument = 1
)

// longOption is an entry in the program's table of struct option.
type longOption struct {
	index uint64
	name  string
	optionEffect
}

type optionEffect struct {
	hasArgument uint64
	flag        memory.Address
	value       uint64
}

// candidates returns the option that has the name, or else those whose names begin with it.
// To getopt_long, other names for the first of them are no rivals.
func (p *optionParser) candidates(name string) (found []longOption) {
	const hasArgumentAt, flagAt, valueAt, entrySize = 8, 16, 24, 32
	c := p.call
	for index := uint64(0); ; index++ {
		entry := c.arg(3) + index*entrySize
		nameAddress := c.load(entry, wordSize)
		if nameAddress == null {
			return found
		}
		effect := optionEffect{c.load(entry+hasArgumentAt, intSize), c.load(entry+flagAt, wordSize), c.load(entry+valueAt, intSize)}
		option := longOption{index, string(c.readString(nameAddress, noLimit)), effect}
		if option.name == name {
			return []longOption{option}
		}
		isAlias := p.style == longOptions && len(found) > 0 && found[0].optionEffect == effect
		if strings.HasPrefix(option.name, name) && !isAlias {
			found = append(found, option)
		}
	}
}

// longOption reads the current argument, unless that is a group of short options.
func (p *optionParser) longOption(text string) (result uint64, isLong bool) {
	dashes := "--"
	if !strings.HasPrefix(text, dashes) {
		dashes = "-"
	}
	mayBeShort := dashes == "-" && strings.IndexByte(p.letters, text[1]) >= 0
	if dashes == "-" && p.style == longOptions || mayBeShort && len(text) == 2 {
		return 0, false
	}
	name, _, hasValue := strings.Cut(text[len(dashes):], "=")
	found := p.candidates(name)
	if len(found) == 0 && mayBeShort {
		return 0, false
	}
	var value memory.Address
	if hasValue {
		value = p.address(p.index) + uint64(len(dashes)+len(name)+1)
	}
	p.index++
	p.rest = null
	switch len(found) {
	case 0:
		return p.complain(0, "unrecognized option '%s'", text), true
	case 1:
		return p.apply(found[0], dashes, value), true
	}
	var names strings.Builder
	for _, option := range found {
		names.WriteString(" '" + dashes + option.name + "'")
	}
	return p.complain(0, "option '%s' is ambiguous; possibilities:%s", text, &names), true
}

func (p *optionParser) apply(option longOption, dashes string, value memory.Address) uint64 {
	switch {
	case value != null && option.hasArgument == noArgument:
		return p.complain(option.value, "option '%s%s' doesn't allow an argument", dashes, option.name)
	case value != null:
		p.argument = value
	case option.hasArgument == requiredArgument && !p.takeNextArgument():
		return p.lacksArgument(option.value, "option '%s%s' requires an argument", dashes, option.name)
	}
	c := p.call
	if c.arg(4) != null {
		c.store(c.arg(4), intSize, option.index)
	}
	if option.flag == null {
		return option.value
	}
	c.store(option.flag, intSize, option.value)
	return 0
}
