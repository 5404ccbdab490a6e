package clang

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cache"
	"github.com/weft/weft/ir/llvm"
)

// This file adds weft's C++ library to the programs that need it. The library stands in for the compiled
// part of libstdc++. It is compiled on the user's machine, since its templates come from the headers there.

//go:embed cxx
var librarySources embed.FS

// builtInStreams lists the symbols that the C library has for cin and cout. They spare most programs
// the wait for a compiler. A test in package libc keeps the list right.
//
//go:embed cxx/built_in.txt
var builtInStreams string

// libraryPart is a file of the library.
type libraryPart struct {
	name string
	// defines matches the symbols for which a program needs it.
	defines *regexp.Regexp
	needs   []string
}

// member matches the symbols of classes in std: their members, virtual tables and type information.
func member(classes string) string {
	return `^_Z(T[ISVTC]|T[hv][\dn_]+|GV)?(NK?)?St(7__cxx11|3_V2)?\d+(` + classes + `)`
}

// facet also matches the functions that look a facet up.
func facet(classes string) string {
	return member(classes) + `|^_ZSt\d+(use|has|__try_use)_facetIN?St(7__cxx11)?\d+(` + classes + `)`
}

func part(name, pattern string, needs ...string) libraryPart {
	return libraryPart{name, regexp.MustCompile(pattern), needs}
}

const exceptionsPart = "exceptions"

// libraryParts lists each part before those that it needs.
func libraryParts() []libraryPart {
	return []libraryPart{
		part("regex", facet("regex_error|collate|__throw_regex_error"), "locale"),
		part("futures", member("(__throw_)?future_|__future_base|__atomic_futex"), "error_codes"),
		part("times", facet("time_put|__timepunct"), "ios"),
		part("file_streams", facet("basic_filebuf|basic_[io]?fstream|__basic_file|codecvtIcc"), "input"),
		part("string_streams", member("basic_stringbuf|basic_[io]?stringstream"), "input"),
		part("standard_streams", `^_ZSt\d(cin|cout|cerr|clog)$|^_Z\w*9__gnu_cxx18stdio_sync_filebuf`, "input"),
		part("input", `^_Z(T[ISVTC]|T[hv][\dn_]+)?(NK?)?S[id]|^_ZSt(rs|2ws|7getline|17__istream_extract)`, "output"),
		part("output", `^_Z(T[ISVTC]|T[hv][\dn_]+)?(NK?)?So|^_ZSt(ls|4end[ls]|5flush|16__ostream_insert)`, "ios"),
		part("ios", member("ios_base|__throw_ios_failure|basic_ios|basic_streambuf|iostream_category|__copy_streambufs"), "numbers", "error_codes"),
		part("numbers", facet("numpunct|num_get|num_put|__num_base|__convert_to_v|__verify_grouping"), "locale"),
		part("locale", facet("locale|ctypeIc")+`|^__uselocale$`, exceptionsPart),
		part("error_codes", member("(__throw_)?system_error|error_category|error_code|(generic|system)_category"), exceptionsPart),
		part(exceptionsPart, member(`(nested_)?exception($|D|4what)|bad_\w+|[a-z_]+_error|invalid_argument|out_of_range`)+`|^__cxa_\w*bad_`),
		part("strings", member("basic_stringIc")+`|^_ZNSaIcE|^_ZStplIc`),
	}
}

// reachesIntoStreams reports whether text uses a stream's rdbuf, tie or exceptions. The text must not
// be optimised yet, as the optimiser inlines those members.
func reachesIntoStreams(text []byte) bool {
	return slices.ContainsFunc([]string{"5rdbufEv", "10exceptionsE", "3tieEv"}, func(name string) bool {
		return bytes.Contains(text, []byte("St9basic_iosIcSt11char_traitsIcEE"+name))
	})
}

func isCXX(f *file) bool {
	return bytes.Contains(f.text, []byte("@_Z")) || bytes.Contains(f.text, []byte("@__cxa_"))
}

// partsFor returns the parts of the library that a program needs.
func partsFor(files []*file) (parts []libraryPart) {
	if !slices.ContainsFunc(files, isCXX) {
		return nil
	}
	missing, catches := survey(files)
	builtIn := strings.Fields(builtInStreams)
	isBuiltIn := func(symbol string) bool { return slices.Contains(builtIn, symbol) }
	// Unless the program catches, a failed check in the headers ends it, and no exception is needed.
	isOptional := func(symbol string) bool { return isBuiltIn(symbol) || !catches && strings.Contains(symbol, "__throw_") }
	if !slices.ContainsFunc(files, func(f *file) bool { return f.reachesIntoStreams }) {
		parts = partsDefining(slices.DeleteFunc(slices.Clone(missing), isOptional), catches)
		if !slices.ContainsFunc(parts, func(p libraryPart) bool { return p.name == "locale" }) {
			return parts
		}
	}
	// The built-in functions know only their own four streams, so all streams must now be the library's.
	return partsDefining(missing, catches)
}

// survey returns the symbols that no file defines. It skips a file that cannot be parsed, which linking reports.
func survey(files []*file) (missing []string, catches bool) {
	defined := map[string]bool{}
	for _, f := range files {
		module, err := llvm.Parse(f.textName(), f.text)
		if err != nil {
			continue
		}
		for _, symbol := range module.Exports() {
			defined[symbol] = true
		}
		missing, catches = append(missing, module.Imports()...), catches || module.UsesExceptions()
	}
	return slices.DeleteFunc(missing, func(symbol string) bool { return defined[symbol] }), catches
}

func partsDefining(symbols []string, catches bool) (parts []libraryPart) {
	needed := map[string]bool{exceptionsPart: catches}
	// The C library throws a system_error if a thread cannot be joined.
	needed["error_codes"] = catches && slices.Contains(symbols, "_ZNSt6thread4joinEv")
	for _, p := range libraryParts() {
		if needed[p.name] || slices.ContainsFunc(symbols, p.defines.MatchString) {
			parts = append(parts, p)
			for _, name := range p.needs {
				needed[name] = true
			}
		}
	}
	return parts
}

// libraryFor returns the texts of the parts that a program needs. Without a compiler it only warns,
// since the program may never reach what it lacks.
func libraryFor(ctx context.Context, files []*file, options Options) ([]Text, error) {
	parts := partsFor(files)
	if len(parts) == 0 {
		return nil, nil
	}
	program, err := Find(options)
	if err != nil {
		return nil, options.warn(fmt.Appendf(nil, "weft: %v, so the program lacks the compiled part of the C++ library\n", err))
	}
	texts := make([]Text, len(parts))
	failures, err := inParallel(ctx, len(parts), func(i int) (err error) {
		texts[i] = Text{Name: "weft's C++ library (" + parts[i].name + ")", Library: true}
		texts[i].LLVM, err = parts[i].text(ctx, compiler{program: program, path: texts[i].Name}, options.CacheDir)
		return err
	})
	for _, failure := range append(failures, err) {
		if failure != nil {
			return nil, failure
		}
	}
	return texts, nil
}

// withEachLibraryPartOnce drops repeated parts of the library, which several calls of [Texts] may give.
func withEachLibraryPartOnce(texts []Text) []Text {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(texts), func(t Text) bool {
		repeated := t.Library && seen[t.Name]
		seen[t.Name] = true
		return repeated
	})
}

const maxLibraryCacheBytes = 64 << 20

// text compiles the part, unless the cache has it. A cache that cannot be used costs only time.
func (p libraryPart) text(ctx context.Context, c compiler, cacheDir string) ([]byte, error) {
	source, err := p.source()
	if err != nil {
		return nil, err
	}
	binary, err := os.Stat(c.program)
	if cacheDir == "" || err != nil {
		return p.compile(ctx, c, source)
	}
	store := cache.Cache{Dir: filepath.Join(cacheDir, "c++"), MaxBytes: maxLibraryCacheBytes}
	key := cache.Digest(source, fmt.Append(nil, p.flags(), c.program, binary.Size(), binary.ModTime().UnixNano()))
	path, err := store.Build(ctx, key, func(path string) error {
		text, err := p.compile(ctx, c, source)
		if err != nil {
			return err
		}
		return os.WriteFile(path, text, 0o600)
	})
	if err == nil {
		if text, err := os.ReadFile(path); err == nil {
			return text, nil
		}
	}
	return p.compile(ctx, c, source)
}

var ownInclude = regexp.MustCompile(`(?m)^#include "(.*)"$`)

// source returns the part with the library's own headers in place.
func (p libraryPart) source() ([]byte, error) {
	source, err := librarySources.ReadFile("cxx/" + p.name + ".cpp")
	for err == nil && ownInclude.Match(source) {
		include := ownInclude.FindSubmatch(source)
		var header []byte
		header, err = librarySources.ReadFile("cxx/" + string(include[1]))
		source = bytes.Replace(source, include[0], header, 1)
	}
	return source, err
}

func (p libraryPart) flags() []string {
	standard := "-std=gnu++17" // which compiles in half the time
	if p.name == "string_streams" {
		standard = "-std=gnu++20" // C++20 adds members to the string streams
	}
	return []string{standard, "-O1", "-w", "-fno-access-control", "-fno-jump-tables", "-fno-math-errno", "-ffp-contract=off", "-x", "c++", "-"}
}

func (p libraryPart) compile(ctx context.Context, c compiler, source []byte) ([]byte, error) {
	return c.run(ctx, source, p.flags())
}
