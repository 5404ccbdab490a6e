package translate

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// libstdc++'s headers throw through functions with names like _ZSt17__throw_bad_allocv.
	throwSymbol = regexp.MustCompile(`^_ZSt(\d+)(__throw_.*)`)
	// Rust's checks call into its crate core, in either of its two manglings.
	panicSymbol = regexp.MustCompile(`^(_ZN4core|_R[A-Za-z]*Cs[0-9A-Za-z]*_4core).*(panic|_fail)`)
)

// fatalCall recognises the calls by which a failed check of C++ or Rust ends the program. The
// user did not write them, and so could not move them out of a kernel.
func (t *translator) fatalCall(symbol string) (reason string, ok bool) {
	if !strings.HasPrefix(symbol, "_Z") && !strings.HasPrefix(symbol, "_R") {
		return "", false
	}
	if parts := throwSymbol.FindStringSubmatch(symbol); parts != nil && !t.throws() {
		length, _ := strconv.Atoi(parts[1]) // the largest int if it overflows
		name := parts[2][:min(length, len(parts[2]))]
		exception := strings.TrimSuffix(strings.TrimPrefix(name, "__throw_"), "_fmt")
		return "uncaught exception of type std::" + exception, true
	}
	switch {
	case !panicSymbol.MatchString(symbol):
		return "", false
	case strings.Contains(symbol, "bounds_check"), strings.Contains(symbol, "5index"):
		return "the program panics: an index is out of bounds", true
	default:
		return "the program panics", true
	}
}
