// Package symbol turns the linker's names into those that people write.
package symbol

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxLengthLog2 bounds a name, which can be exponentially longer than its symbol.
const maxLengthLog2 = 12

// standIns are the functions that headers and the optimiser call in place of what the source says.
var standIns = map[string]string{
	"bcmp":                     "memcmp",
	"__ctype_b_loc":            "isalpha or its kin",
	"__ctype_tolower_loc":      "tolower",
	"__ctype_toupper_loc":      "toupper",
	"__errno_location":         "errno",
	"__assert_fail":            "assert",
	"_setjmp":                  "setjmp",
	"__sigsetjmp":              "sigsetjmp",
	"__cxa_allocate_exception": "throw",
	"__cxa_throw":              "throw",
	"__cxa_rethrow":            "throw",
	"__cxa_guard_acquire":      "a static local's initialiser",
	"__dynamic_cast":           "dynamic_cast",
}

// openMPConstructs name the calls that clang makes for directives. The first that fits holds.
var openMPConstructs = []struct{ prefix, name string }{
	{"__kmpc_fork_call", "omp parallel"},
	{"__kmpc_for_", "omp for"},
	{"__kmpc_dispatch_", "omp for"},
	{"__kmpc_barrier", "omp barrier"},
	{"__kmpc_critical", "omp critical"},
	{"__kmpc_end_critical", "omp critical"},
	{"__kmpc_reduce", "an omp reduction"},
	{"__kmpc_end_reduce", "an omp reduction"},
	{"__kmpc_", "OpenMP"},
}

var (
	standardPrefix = regexp.MustCompile(`^__isoc\d\d_`)
	word           = regexp.MustCompile(`[\w$]+(\.weft\d+)?`)
	copySuffix     = regexp.MustCompile(`(\b\.omp_outlined[\w.]*)?(\.weft\d+)?$`)
	libraryName    = regexp.MustCompile(`^(_ZZ?N?[KRO]*(S[tabsiod]|9__gnu_cxx)|__clang_|__cxx_|__once_|_GLOBAL__)`)
)

// IsLibrary reports whether a symbol is of C++'s library, or made up by clang.
func IsLibrary(symbol string) bool { return libraryName.MatchString(symbol) }

// Readable returns a name such as Mat<int>::trace. A name that needs no change stays as it is.
func Readable(symbol string) string {
	if name, ok := standIns[symbol]; ok {
		return name
	}
	for _, construct := range openMPConstructs {
		if strings.HasPrefix(symbol, construct.prefix) {
			return construct.name
		}
	}
	return spell(standardPrefix.ReplaceAllString(symbol, ""), demangle.NoParams)
}

// Generic is [Readable] without the arguments of templates.
func Generic(symbol string) string {
	return spell(symbol, demangle.NoParams, demangle.NoTemplateParams)
}

// Signature is [Readable] with a C++ function's parameters, which tell overloads apart.
func Signature(symbol string) string {
	whole := spell(symbol)
	// A template's result comes before its name.
	return whole[max(0, strings.Index(whole, Readable(symbol)+"(")):]
}

// Whole returns all that a symbol says, as c++filt does.
func Whole(symbol string) string { return spell(symbol) }

// Type spells a mangled type, such as PKc.
func Type(mangled string) string {
	const prefix = "_ZTS"
	if name, ok := strings.CutPrefix(spell(prefix+mangled), "typeinfo name for "); ok {
		return name
	}
	return mangled
}

// InText makes each symbol in a message readable.
func InText(message string) string { return word.ReplaceAllStringFunc(message, Readable) }

// CopyName names a copy or a part that weft makes of a function. It reads as the function's own name.
func CopyName(symbol string, number int) string { return symbol + ".weft" + strconv.Itoa(number) }

func spell(symbol string, options ...demangle.Option) string {
	symbol = copySuffix.ReplaceAllString(symbol, "")
	options = append(options, demangle.NoClones, demangle.NoABITags, demangle.MaxLength(maxLengthLog2))
	return strings.ReplaceAll(demangle.Filter(symbol, options...), "(anonymous namespace)::", "")
}
