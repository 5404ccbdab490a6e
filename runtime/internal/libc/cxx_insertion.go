package libc

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/runtime/internal/x87"
)

type insertion func(s ios, c *call)

// insertionFunctions write to a std::ostream.
func insertionFunctions() functions {
	const (
		member   = "_ZNSo"
		operator = "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_"
		template = "IcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_"
	)
	insertions := map[string]insertion{
		"_ZSt16__ostream_insert" + template + "PKS3_l": func(s ios, c *call) { s.pad(nil, c.read(c.arg(1), c.arg(2))) },
		"_ZSt4endl" + template:                         func(s ios, _ *call) { s.endLine() },
		"_ZSt4ends" + template:                         func(s ios, _ *call) { s.put([]byte{0}) },
		"_ZSt5flush" + template:                        func(s ios, _ *call) { s.flush() },

		member + "3putEc":      func(s ios, c *call) { s.put([]byte{byte(c.arg(1))}) },
		member + "5writeEPKcl": func(s ios, c *call) { s.put(c.read(c.arg(1), c.arg(2))) },
		member + "5flushEv":    func(s ios, _ *call) { s.flush() },
	}
	for _, character := range []string{"c", "a", "h"} {
		insertions[operator+character] = func(s ios, c *call) { s.pad(nil, []byte{byte(c.arg(1))}) }
		insertions[operator+"PK"+character] = func(s ios, c *call) { s.pad(nil, c.stringArg(1)) }
	}
	for code, insert := range numberInsertions() {
		insertions[member+"lsE"+code] = insert
		insertions[member+"9_M_insertI"+code+"EERSoT_"] = insert
	}
	table := functions{}
	for symbol, insert := range insertions {
		table[symbol] = func(c *call) uint64 {
			if s := c.iosArg(); s.state() == 0 && !c.failed() {
				insert(s, c)
			}
			return c.arg(0)
		}
	}
	return table
}

// numberInsertions are by the mangled name of the number's type.
func numberInsertions() map[string]insertion {
	integer := func(size modifier, conversion byte) insertion {
		return func(s ios, c *call) { s.insertInteger(c.arg(1), size, conversion) }
	}
	return map[string]insertion{
		"s": integer(shortSized, 'd'), "t": integer(shortSized, 'u'),
		"i": integer(plain, 'd'), "j": integer(plain, 'u'),
		"l": integer(longSized, 'd'), "m": integer(longSized, 'u'),
		"x": integer(longSized, 'd'), "y": integer(longSized, 'u'),

		"b":   func(s ios, c *call) { s.insertBool(c.arg(1) != 0) },
		"f":   func(s ios, c *call) { s.insertDouble(arith.F32.Float(c.arg(1))) },
		"d":   func(s ios, c *call) { s.insertDouble(arith.F64.Float(c.arg(1))) },
		"e":   func(s ios, c *call) { s.insertLongDouble(c.longDoubleArg(1)) },
		"PKv": func(s ios, c *call) { s.insertPointer(c.arg(1)) },
	}
}

func (s ios) put(text []byte) {
	if !s.call.put(s.stream, text) {
		s.addState(badBit)
	}
	if s.flags()&flushAlways != 0 {
		s.flush()
	}
}

func (s ios) flush() {
	if !s.call.succeeded(s.stream, s.call.flush(s.stream)) {
		s.addState(badBit)
	}
}

func (s ios) endLine() {
	s.put([]byte("\n"))
	s.flush()
}

// pad writes a text that fills the width. Internal padding goes between the prefix and the body.
func (s ios) pad(prefix, body []byte) {
	width := s.takeWidth()
	if !s.call.allowsField(width) {
		return
	}
	var padding []byte
	if missing := width - len(prefix) - len(body); missing > 0 {
		padding = appendRepeated(nil, s.call.byteAt(s.base+fillField), missing)
	}
	switch s.flags() & anyPadding {
	case padAfter:
		s.put(slices.Concat(prefix, body, padding))
	case padInside:
		s.put(slices.Concat(prefix, padding, body))
	default:
		s.put(slices.Concat(padding, prefix, body))
	}
}

// insertNumber pads what printf makes of a number.
func (s ios) insertNumber(format func(*formatter)) {
	var f formatter
	format(&f)
	var prefix int
	switch {
	case bytes.ContainsAny(f.text[:1], "+-"):
		prefix = 1
	case bytes.HasPrefix(lowered(f.text), []byte("0x")):
		prefix = 2
	}
	s.pad(f.text[:prefix], f.text[prefix:])
}

// directive returns printf's equivalent of the flags.
func (flags formatFlags) directive(conversion byte) directive {
	if flags&upperCase != 0 && bytes.IndexByte([]byte("xega"), conversion) >= 0 {
		conversion = byte(toUpper(int(conversion)))
	}
	return directive{conversion: conversion, plus: flags&showPlus != 0, precision: -1}
}

func (s ios) insertInteger(word uint64, size modifier, conversion byte) {
	flags := s.flags()
	switch flags & anyBase {
	case hexadecimalBase:
		conversion = 'x'
	case octalBase:
		conversion = 'o'
	}
	d := flags.directive(conversion)
	d.modifier, d.alternate = size, flags&showBase != 0
	s.insertNumber(func(f *formatter) { f.integer(d, word) })
}

func (s ios) insertBool(value bool) {
	if s.flags()&boolAlpha != 0 {
		s.pad(nil, strconv.AppendBool(nil, value))
	} else {
		s.insertInteger(arith.Bool(value), plain, 'd')
	}
}

func (s ios) insertPointer(address uint64) {
	d := directive{conversion: 'x', modifier: longSized, alternate: true, precision: -1}
	s.insertNumber(func(f *formatter) { f.integer(d, address) })
}

func (s ios) insertDouble(value float64) {
	s.insertFloat(func(f *formatter, d directive) { f.float(d, value) })
}

func (s ios) insertLongDouble(value x87.Float) {
	s.call.requireLongDouble()
	s.insertFloat(func(f *formatter, d directive) { f.longDouble(d, value) })
}

func (s ios) insertFloat(format func(*formatter, directive)) {
	flags, conversion := s.flags(), byte('g')
	precision := int(int64(s.call.load(s.base+precisionField, wordSize)))
	switch flags & anyNotation {
	case fixedNotation:
		conversion = 'f'
	case scientificNotation:
		conversion = 'e'
	case anyNotation:
		conversion, precision = 'a', -1
	}
	d := flags.directive(conversion)
	d.precision, d.alternate = precision, flags&showPoint != 0
	if s.call.allowsField(precision) {
		s.insertNumber(func(f *formatter) { format(f, d) })
	}
}
