package libc

import (
	"bytes"
	"cmp"
	"math"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
)

// extractionFunctions read from a std::istream.
func extractionFunctions() functions {
	const (
		template  = "IcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE"
		character = "_ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_RS3_"
	)
	table := functions{
		"_ZSt7getline" + template + "S4_": extracting(false, ios.extractLine),
		"_ZStrs" + template:               extracting(true, ios.extractWord),
		character:                         extracting(true, ios.extractCharacter),
		"_ZNSirsERs":                      extracting(true, extractInteger(arith.I16, true)),
		"_ZNSirsERi":                      extracting(true, extractInteger(arith.I32, true)),
	}
	for code, extract := range map[string]func(ios){
		"t": extractInteger(arith.I16, false), "j": extractInteger(arith.I32, false),
		"l": extractInteger(arith.I64, true), "m": extractInteger(arith.I64, false),
		"x": extractInteger(arith.I64, true), "y": extractInteger(arith.I64, false),
		"f": extractFloat(arith.F32), "d": extractFloat(arith.F64),
	} {
		table["_ZNSi10_M_extractI"+code+"EERSiRT_"] = extracting(true, extract)
		table["_ZNSirsER"+code] = extracting(true, extract)
	}
	return table
}

// extracting does the work of a sentry before it reads into the second argument.
func extracting(formatted bool, extract func(ios)) function {
	return func(c *call) uint64 {
		s := c.iosArg()
		if formatted && s.state() == 0 && s.flags()&skipSpaces != 0 {
			for isSpace(s.peek(0)) {
				c.take(s.stream, 1)
			}
		}
		if s.state() == 0 {
			extract(s)
		} else {
			s.addState(failBit)
		}
		return c.arg(0)
	}
}

func (s ios) peek(i int) int {
	char := s.call.peek(s.stream, i)
	if char == eof {
		s.addState(eofBit)
	}
	return char
}

func (s ios) failUnless(succeeded bool) {
	if !succeeded {
		s.addState(failBit)
	}
}

// extractInteger stores 0 without a number, and the nearest value for one that is out of range.
func extractInteger(t arith.Type, signed bool) func(ios) {
	return func(s ios) {
		lexer := numberLexer{charAt: s.peek}
		n := lexer.integer(s.flags().inputBase(), false)
		s.call.take(s.stream, lexer.seen)
		limit := t.Mask()
		if signed {
			limit = limit/2 + arith.Bool(n.negative)
		}
		value, inRange := n.unsigned()
		if inRange = inRange && n.magnitude <= limit; !inRange {
			value = limit
		}
		s.call.store(s.call.arg(1), t.Bytes(), value)
		s.failUnless(inRange && lexer.isComplete())
	}
}

func (flags formatFlags) inputBase() int {
	switch flags & anyBase {
	case 0:
		return 0
	case hexadecimalBase:
		return 16
	case octalBase:
		return 8
	default:
		return 10
	}
}

// extractFloat knows only decimal numerals, and stores the largest finite number for an overflow.
func extractFloat(t arith.Type) func(ios) {
	return func(s ios) {
		lexer := numberLexer{charAt: func(i int) int {
			if char := s.peek(i); char != eof && bytes.IndexByte([]byte("0123456789+-.eE"), byte(char)) >= 0 {
				return char
			}
			return eof
		}}
		word, _ := lexer.float(t)
		s.call.take(s.stream, lexer.seen)
		malformed, overflows := !lexer.isComplete(), math.IsInf(t.Float(word), 0)
		switch {
		case malformed:
			word = 0
		case overflows:
			word--
		}
		s.call.store(s.call.arg(1), t.Bytes(), word)
		s.failUnless(!malformed && !overflows)
	}
}

func (s ios) extractCharacter() {
	if s.peek(0) == eof {
		s.addState(failBit)
		return
	}
	s.call.write(s.call.arg(1), s.call.take(s.stream, 1))
}

func (s ios) extractWord() {
	length, limit := 0, cmp.Or(s.takeWidth(), memory.MaxAllocation)
	for ; length < limit; length++ {
		if char := s.peek(length); char == eof || isSpace(char) {
			break
		}
	}
	s.call.assignString(s.call.arg(1), s.call.take(s.stream, length))
	s.failUnless(length > 0)
}

func (s ios) extractLine() {
	c := s.call
	delimiter := byte(c.arg(2))
	line, complete := bytes.CutSuffix(c.takeLine(s.stream, delimiter, memory.MaxAllocation), []byte{delimiter})
	c.assignString(c.arg(1), line)
	if !complete {
		s.addState(eofBit)
		s.failUnless(len(line) > 0)
	}
}

// assignString sets a std::string. A short one keeps its characters where a long one has its capacity.
func (c *call) assignString(object memory.Address, text []byte) {
	const lengthAt, capacityAt, shortCapacity = 8, 16, 15
	data, length, capacity := c.load(object, wordSize), uint64(len(text)), uint64(shortCapacity)
	isLong := data != object+capacityAt
	if isLong {
		capacity = c.load(object+capacityAt, wordSize)
	}
	if length > capacity {
		if isLong {
			c.release(data)
		}
		data = c.operatorNew(length+1, wordSize)
		c.write(object, words(data, length, length))
	}
	c.writeString(data, text)
	c.store(object+lengthAt, wordSize, length)
}
