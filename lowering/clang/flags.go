package clang

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// treatment is what weft does with a compiler's flag.
type treatment uint8

const (
	passed  treatment = iota // to clang's front end
	ignored                  // as it concerns only machine code
	refused
	library
	libraryFolder
	openMPOn
	openMPOff
)

// flagRule gives the treatment of some flags. In a pattern, * stands for any text.
type flagRule struct {
	treatment treatment
	patterns  string
	reason    string // for a refusal
}

// flagRules lists the flags of gcc and clang. The first rule that matches holds.
var flagRules = []flagRule{
	{refused, "-fsanitize=*", "weft checks bounds and races itself"},
	{refused, "-pg -p --coverage -coverage -ftest-coverage -fprofile-* -fcoverage-* -finstrument-* -fxray-*", "weft has no profiling library; see --stats and --report"},
	{refused, "-m16 -m32 -mx32 -mbig-endian -mabi=* -mlong-double-* -mfpmath=387 -fshort-wchar -target --target=* -stdlib=libc++", "weft's library has this machine's 64-bit ABI, and libstdc++"},
	{refused, "-frounding-math -fsignaling-nans -ffp-model=strict -ffp-exception-behavior=* -fmath-errno", "floating point rounds to nearest, raises no exception and sets no errno"},
	{refused, "-fopenacc -fopenmp-targets=* -fcilkplus -fgnu-tm -fblocks -fsplit-stack", "weft lacks its library"},
	{refused, "-Xclang -mllvm -fplugin* -fpass-plugin=*", "weft sets clang's inner options itself; compile to LLVM text, and give weft that"},
	{refused, "-nostartfiles -T* -Wl,*--wrap* -Wl,*-defsym* -Wl,*-whole-archive* -Wl,-T* -Wl,--script* -Wl,-u* -Wl,--undefined* -Wl,-e,* -Wl,--entry*", "weft links the program itself; name the files that it needs"},
	{refused, "-x* -c -S -E", "each file is compiled whole, in the language of its extension"},

	{openMPOn, "-fopenmp -fopenmp=*", ""},
	{openMPOff, "-fno-openmp", ""},
	{ignored, "-lm -lc -lpthread -lrt -ldl -lutil -latomic -lgcc -lgcc_s -lstdc++ -lsupc++ -lgomp -lomp", ""},
	{library, "-l*", ""},
	{libraryFolder, "-L*", ""},

	// weft checks every access anyway, and a kernel cannot call the fortified functions.
	{ignored, "-D_FORTIFY_SOURCE* -Wp,-D_FORTIFY_SOURCE*", ""},
	{passed, "-Ofast -mms-bitfields -f*gnu89-inline -f*finite-loops", ""},
	{ignored, "-O -O[0-9sgz] -g* -m* -M* -pipe -v -s -pie -no-pie -static* -shared-libgcc -rdynamic -Wl,* -Wa,* -Xlinker -Xassembler -z --param --param=* -save-temps*", ""},
	{ignored, "-f[pP][iI][cCeE] -fno-[pP][iI][cCeE] -fno-plt -f*lto* -fuse-l* -f*-sections -f*stack-* -fcf-protection* -f*-frame-pointer -f*unwind-tables", ""},
	{ignored, "-f*unroll-* -f*vectorize -f*vect-* -f*tree-* -f*inline -f*inline-* -f*ipa-* -f*align-* -f*loop-* -f*-loops -f*graphite* -f*gcse* -f*schedule-*", ""},
	{ignored, "-f*jump-tables -f*prefetch-* -fexpensive-optimizations -fopt-info* -ffp-contract=* -f*trapping-math -f*semantic-interposition -fno-sanitize*", ""},
	{passed, "-D* -U* -I* -isystem* -iquote* -idirafter* -include* -imacros* -isysroot* --sysroot=* -nostdinc* -undef -trigraphs", ""},
	{passed, "-std=* -stdlib=libstdc++ -ansi -pedantic* -pthread -w -W* -f* -Qunused-arguments", ""},
}

// flagsWithValue may have their value in the next argument.
var flagsWithValue = strings.Fields(`-D -U -I -L -l -x -z -T -isystem -iquote -idirafter -include -imacros -isysroot
	-target -Xclang -mllvm -Xlinker -Xassembler --param -o -MF -MT -MQ`)

func (r flagRule) matches(flag string) bool {
	// In path.Match, * does not match a slash.
	flag = strings.ReplaceAll(flag, "/", "_")
	return slices.ContainsFunc(strings.Fields(r.patterns), func(pattern string) bool {
		matched, _ := path.Match(pattern, flag) // the patterns are well formed
		return matched
	})
}

func ruleFor(flag string) (flagRule, bool) {
	index := slices.IndexFunc(flagRules, func(r flagRule) bool { return r.matches(flag) })
	if index < 0 {
		return flagRule{}, false
	}
	return flagRules[index], true
}

// FlagLength returns how many of the first arguments make up one flag of a compiler, which may be 0.
func FlagLength(args []string) int {
	if _, known := ruleFor(args[0]); !known {
		return 0
	}
	return len(firstFlag(args))
}

// firstFlag returns the first argument, with its value if that is the second.
func firstFlag(args []string) []string {
	if len(args) > 1 && slices.Contains(flagsWithValue, args[0]) {
		return args[:2]
	}
	return args[:1]
}

// valueOf returns the value of a flag that is called name, however it was written.
func valueOf(flag []string, name string) string {
	return strings.TrimPrefix(strings.Join(flag, ""), name)
}

// settings is what a list of flags asks for.
type settings struct {
	frontEnd           [][]string
	libraries, folders []string
	openMP             treatment // openMPOn, openMPOff, or neither if the source decides
}

func readFlags(args []string) (s settings, err error) {
	for len(args) > 0 {
		flag := firstFlag(args)
		args = args[len(flag):]
		spelling := strings.Join(flag, " ")
		rule, known := ruleFor(flag[0])
		if flag[0] == "-Xlinker" {
			rule, known = ruleFor("-Wl," + valueOf(flag, "-Xlinker"))
		}
		if !known {
			return s, fmt.Errorf("the compiler flag %s is not one that weft knows; leave it out", spelling)
		}
		if len(flag) == 1 && slices.Contains(flagsWithValue, flag[0]) {
			return s, fmt.Errorf("the compiler flag %s needs a value", spelling)
		}
		switch rule.treatment {
		case refused:
			return s, fmt.Errorf("the compiler flag %s cannot be honoured: %s", spelling, rule.reason)
		case passed:
			s.frontEnd = append(s.frontEnd, flag)
		case library:
			s.libraries = append(s.libraries, valueOf(flag, "-l"))
		case libraryFolder:
			s.folders = append(s.folders, valueOf(flag, "-L"))
		case openMPOn, openMPOff:
			s.openMP = rule.treatment
		case ignored:
		}
	}
	return s, nil
}

// tolerance keeps flags that were written for gcc from causing warnings, which -Werror would make fatal.
var tolerance = []string{
	"-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument", "-Wno-unused-command-line-argument",
	"-Wno-overriding-option", "-Wno-overriding-t-option",
}

// argumentsFor returns the front end's flags for a file of a language.
func (s settings) argumentsFor(language string) []string {
	var args []string
	for _, flag := range s.frontEnd {
		isStandard := strings.HasPrefix(flag[0], "-std=")
		switch {
		case flag[0] == "-Ofast":
			args = append(args, "-ffast-math")
		case !isStandard || strings.Contains(flag[0], "++") == (language == "c++"):
			args = append(args, flag...)
		}
	}
	return append(args, tolerance...)
}

// allFlags puts the options that stand for flags before the flags themselves.
func (o Options) allFlags() []string {
	var flags []string
	for _, directory := range o.Includes {
		flags = append(flags, "-I", directory)
	}
	for _, definition := range o.Defines {
		flags = append(flags, "-D", definition)
	}
	for _, standard := range o.Standards {
		flags = append(flags, "-std="+standard)
	}
	return append(flags, o.Flags...)
}
