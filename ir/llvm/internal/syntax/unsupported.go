package syntax

const (
	windowsExceptions = "Windows exception handling"
	compileForLinux   = "compile with --target=x86_64-linux-gnu"
)

// unsupportedWords are valid LLVM that weft refuses wherever it stands.
var unsupportedWords = map[string]struct{ feature, remedy string }{
	"vscale":       {"a scalable vector", "compile with -fno-vectorize"},
	"x86_amx":      {"an AMX tile", "write it in portable C"},
	"target":       {"a target's own type", compileForLinux},
	"ifunc":        {"an indirect function (ifunc)", "call one version of the function directly"},
	"ptrauth":      {"pointer authentication", compileForLinux},
	"largest":      {"choosing the largest comdat", compileForLinux},
	"inalloca":     {"an inalloca argument", compileForLinux},
	"preallocated": {"a preallocated argument", compileForLinux},
	"win64cc":      {"the Windows calling convention on another system", "remove the ms_abi attribute"},
	"catchswitch":  {windowsExceptions, "compile with -fno-exceptions"},
	"catchpad":     {windowsExceptions, "compile with -fno-exceptions"},
	"catchret":     {windowsExceptions, "compile with -fno-exceptions"},
	"cleanuppad":   {windowsExceptions, "compile with -fno-exceptions"},
	"cleanupret":   {windowsExceptions, "compile with -fno-exceptions"},
}

// refuseWord stops at a word that has no meaning here. The cause is for one that
// weft does not know.
func (l *lexer) refuseWord(cause string) {
	if word, known := unsupportedWords[l.text]; known {
		l.refuse(word.feature+" is not supported", word.remedy)
	}
	l.refuse(cause, "weft reads the text of LLVM 14 to 22")
}
