package libc

import (
	"maps"
	"slices"
)

// FunctionNames lists the undecorated symbols.
func FunctionNames() []string { return slices.Sorted(maps.Keys(allFunctions(false))) }

// StreamSymbols lists what the library has for cin and cout.
func StreamSymbols() []string {
	// Inline code mentions _M_widen_init, but has no need to call it.
	symbols := []string{cin, cout, cerr, clog, "_ZNKSt5ctypeIcE13_M_widen_initEv"}
	for _, family := range []functions{iosFunctions(), iosFormatFunctions(), insertionFunctions(), extractionFunctions()} {
		symbols = slices.AppendSeq(symbols, maps.Keys(family))
	}
	slices.Sort(symbols)
	return symbols
}
