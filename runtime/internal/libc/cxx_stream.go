package libc

import (
	"encoding/binary"

	"github.com/weft/weft/internal/sim/memory"
)

// These streams serve a program that only prints and reads values. Any other gets all its streams from
// weft's C++ library, in package clang, which must be compiled first. They share the buffers of stdio, and are laid
// out as in libstdc++, since manipulators and tests of their state are compiled into the program.
const (
	cin  = "_ZSt3cin"
	cout = "_ZSt4cout"
	cerr = "_ZSt4cerr"
	clog = "_ZSt4clog"
)

// The fields of a basic_ios, which follows a stream's virtual table and, for input, its gcount.
const (
	precisionField  = 8
	widthField      = 16
	flagsField      = 24
	exceptionsField = 28
	stateField      = 32
	tieField        = 216
	fillField       = 224 // followed by a flag that it is set
	bufferField     = 232
	ctypeField      = 240
	iosBytes        = 264
)

// formatFlags are ios_base::fmtflags.
type formatFlags uint32

const (
	boolAlpha formatFlags = 1 << iota
	decimalBase
	fixedNotation
	hexadecimalBase
	padInside
	padAfter
	octalBase
	padBefore
	scientificNotation
	showBase
	showPoint
	showPlus
	skipSpaces
	flushAlways
	upperCase

	anyBase     = decimalBase | hexadecimalBase | octalBase
	anyPadding  = padInside | padAfter | padBefore
	anyNotation = fixedNotation | scientificNotation
)

// iosState is ios_base::iostate.
type iosState uint32

const (
	badBit iosState = 1 << iota
	eofBit
	failBit
)

func iosFunctions() functions {
	return functions{
		"_ZNSt8ios_base4InitC1Ev":           returning(0),
		"_ZNSt8ios_base4InitD1Ev":           returning(0),
		"_ZNSt8ios_base15sync_with_stdioEb": returning(1),
	}
}

func iosOffset(symbol string) uint64 {
	if symbol == cin {
		return 2 * wordSize
	}
	return wordSize
}

// newIOStream returns the first contents of a standard stream.
func (l *Library) newIOStream(symbol string) ([]byte, error) {
	// The entry three before a virtual table says where the basic_ios is.
	offset := iosOffset(symbol)
	table, err := l.static("virtual table of "+symbol, words(offset, 0, 0))
	if err != nil {
		return nil, err
	}
	facet, err := l.static("std::ctype<char>", ctypeFacet())
	if err != nil {
		return nil, err
	}
	// Code that was optimised elsewhere may read this pointer. It must fault, and not take null for the end of the input.
	buffer, err := l.space.Allocate(memory.Allocation{Kind: memory.Undefined, Name: "the streambuf of a standard stream", Align: 1})
	object := make([]byte, offset+iosBytes)
	copy(object, words(table+3*wordSize))
	fields, flags := object[offset:], decimalBase|skipSpaces
	if symbol == cerr {
		flags |= flushAlways
	}
	copy(fields[precisionField:], words(defaultPrecision))
	binary.LittleEndian.PutUint32(fields[flagsField:], uint32(flags))
	copy(fields[fillField:], []byte{' ', 1})
	copy(fields[bufferField:], words(buffer))
	copy(fields[ctypeField:], words(facet))
	return object, err
}

// ctypeFacet has only the table with which std::endl widens its newline.
func ctypeFacet() []byte {
	const tableIsSetAt = 56
	facet := append(make([]byte, tableIsSetAt), 1)
	for char := range 256 {
		facet = append(facet, byte(char))
	}
	return facet
}

// ios is a standard stream during one call.
type ios struct {
	call   *call
	base   memory.Address // of its basic_ios
	stream *stream
}

// iosArg fails the call unless its first argument is a standard stream.
func (c *call) iosArg() ios {
	for _, standard := range []struct {
		symbol string
		stream *stream
	}{{cout, c.stdout}, {cin, c.stdin}, {cerr, c.stderr}, {clog, c.stderr}} {
		if address, ok := c.statics[standard.symbol]; ok && address == c.arg(0) {
			return ios{c, address + iosOffset(standard.symbol), standard.stream}
		}
	}
	c.refuse("streams other than cin, cout, cerr and clog are not supported", "use stdio.h")
	return ios{call: c, stream: &stream{number: -1}}
}

func (s ios) flags() formatFlags { return formatFlags(s.call.load(s.base+flagsField, intSize)) }

func (s ios) state() iosState { return iosState(s.call.load(s.base+stateField, intSize)) }

func (s ios) setState(state iosState) {
	s.call.store(s.base+stateField, intSize, uint64(state))
	if state&iosState(s.call.load(s.base+exceptionsField, intSize)) != 0 {
		s.call.check(uncaught("ios_base::failure"))
	}
}

func (s ios) addState(state iosState) { s.setState(s.state() | state) }

// takeWidth writes only if a width is set, so that threads may share a stream without a race.
func (s ios) takeWidth() int {
	width := int64(s.call.load(s.base+widthField, wordSize))
	if width != 0 {
		s.call.store(s.base+widthField, wordSize, 0)
	}
	return int(max(width, 0))
}
