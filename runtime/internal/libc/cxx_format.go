package libc

import "github.com/weft/weft/ir/arith"

// iosFormatFunctions read and set a stream's state and format. Optimised code has most of them inline.
func iosFormatFunctions() functions {
	table := functions{}
	addIOSMembers(table)
	addManipulators(table, "_ZNSolsE", "_ZStlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_")
	addManipulators(table, "_ZNSirsE", "_ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_")
	table["_ZNSolsEPFRSoS_E"] = func(c *call) uint64 { return c.callBack(c.arg(1), c.arg(0)) }
	return table
}

func addIOSMembers(table functions) {
	const (
		member      = "_ZNSt9basic_iosIcSt11char_traitsIcEE"
		constMember = "_ZNKSt9basic_iosIcSt11char_traitsIcEE"
		anyFailure  = failBit | badBit
	)
	this := func(c *call) ios { return ios{call: c, base: c.arg(0)} }
	hasAny := func(bits iosState) function {
		return func(c *call) uint64 { return arith.Bool(this(c).state()&bits != 0) }
	}
	hasNone := func(bits iosState) function {
		return func(c *call) uint64 { return arith.Bool(this(c).state()&bits == 0) }
	}
	table[constMember+"4goodEv"] = hasNone(anyFailure | eofBit)
	table[constMember+"cvbEv"] = hasNone(anyFailure)
	table[constMember+"ntEv"] = hasAny(anyFailure)
	table[constMember+"4failEv"] = hasAny(anyFailure)
	table[constMember+"3badEv"] = hasAny(badBit)
	table[constMember+"3eofEv"] = hasAny(eofBit)
	table[constMember+"7rdstateEv"] = func(c *call) uint64 { return uint64(this(c).state()) }
	table[constMember+"4fillEv"] = func(c *call) uint64 { return c.load(c.arg(0)+fillField, 1) }
	table[constMember+"5widenEc"] = func(c *call) uint64 { return c.arg(1) & 0xff }

	table[member+"5clearESt12_Ios_Iostate"] = procedure(func(c *call) { this(c).setState(iosState(c.arg(1))) })
	table[member+"8setstateESt12_Ios_Iostate"] = procedure(func(c *call) { this(c).addState(iosState(c.arg(1))) })
	table[member+"4fillEc"] = exchanging(fillField, 1)
	table[member+"3tieEPSo"] = exchanging(tieField, wordSize)
}

// exchanging makes a member function that sets a field and returns what it held.
func exchanging(field uint64, size int) function {
	return func(c *call) uint64 {
		old := c.load(c.arg(0)+field, size)
		c.store(c.arg(0)+field, size, c.arg(1))
		return old
	}
}

// addManipulators takes the beginnings of the symbols of << or >>, as a member and as a template.
func addManipulators(table functions, member, template string) {
	type manipulator func(s ios, argument uint64)
	setWord := func(field uint64) manipulator {
		return func(s ios, number uint64) { s.call.store(s.base+field, wordSize, uint64(int32(number))) }
	}
	apply := func(s ios, address uint64) { s.call.callBack(address, s.base) }
	for symbol, manipulate := range map[string]manipulator{
		member + "PFRSt8ios_baseS0_E":                       apply,
		member + "PFRSt9basic_iosIcSt11char_traitsIcEES3_E": apply,

		template + "St5_Setw":           setWord(widthField),
		template + "St13_Setprecision":  setWord(precisionField),
		template + "St8_SetfillIS3_E":   func(s ios, char uint64) { s.call.store(s.base+fillField, 1, char) },
		template + "St8_Setbase":        func(s ios, base uint64) { s.setFlags(s.flags()&^anyBase | baseFlag(int32(base))) },
		template + "St12_Setiosflags":   func(s ios, flags uint64) { s.setFlags(s.flags() | formatFlags(flags)) },
		template + "St14_Resetiosflags": func(s ios, flags uint64) { s.setFlags(s.flags() &^ formatFlags(flags)) },
	} {
		table[symbol] = func(c *call) uint64 {
			if s := c.iosArg(); !c.failed() {
				manipulate(s, c.arg(1))
			}
			return c.arg(0)
		}
	}
}

func (s ios) setFlags(flags formatFlags) { s.call.store(s.base+flagsField, intSize, uint64(flags)) }

func baseFlag(base int32) formatFlags {
	switch base {
	case 8:
		return octalBase
	case 10:
		return decimalBase
	case 16:
		return hexadecimalBase
	default:
		return 0
	}
}
