package clang

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// definition matches the start of a function as clang prints it. The groups are
// its linkage and its name.
var definition = regexp.MustCompile(
	`^define ((?:private|internal|available_externally|linkonce|linkonce_odr|weak|weak_odr) )?[^@]*@("[^"]*"|[^(]*)\(`)

const definitionStart = "define "

// attributeGroup matches a function's reference to its attributes.
var attributeGroup = regexp.MustCompile(` #(\d+)`)

// markedCall matches a direct call that has attributes. The groups are all that
// comes before the reference to them, the callee, and that reference.
var markedCall = regexp.MustCompile(`^(  [^@]*@("[^"]*"|[^( ]*)\(.*\))( #\d+)`)

const alwaysInline = "alwaysinline "

func (o Options) kernelNames() []string {
	if len(o.Kernels) == 0 {
		return []string{"kernel"}
	}
	return o.Kernels
}

// editDefinitions replaces the first line of each function. edit gets the
// function's name, its linkage and the rest of that line.
func editDefinitions(text []byte, edit func(name, linkage, rest string) (newLinkage, newRest string)) []byte {
	edited := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte(definitionStart)) {
			if groups := definition.FindSubmatch(line); groups != nil {
				rest := line[len(definitionStart)+len(groups[1]):]
				linkage, newRest := edit(symbolName(string(groups[2])), string(groups[1]), string(rest))
				line = []byte(definitionStart + linkage + newRest)
			}
		}
		edited = append(edited, line...)
	}
	return edited
}

// symbolName undoes LLVM's quoting, which writes a byte as \XX.
func symbolName(spelling string) string {
	if name, err := strconv.Unquote(strings.ReplaceAll(spelling, `\`, `\x`)); err == nil {
		return name
	}
	return spelling
}

// shieldKernels makes the kernels noinline, noduplicate and weak, and returns their linkages.
// The optimiser must assume that a weak function may be replaced, so it keeps the
// parameters, and neither drops, merges nor hoists the calls.
func shieldKernels(text []byte, names []string) ([]byte, map[string]string) {
	linkages, groups := map[string]string{}, readGroups(text)
	shielded := editDefinitions(text, func(name, linkage, rest string) (string, string) {
		if !slices.ContainsFunc(names, func(wanted string) bool { return answersTo(name, wanted) }) {
			return linkage, rest
		}
		linkages[name] = linkage
		return "weak ", attributeGroup.ReplaceAllStringFunc(rest, groups.withoutCopying)
	})
	if bytes.Contains(text, []byte(alwaysInline)) {
		shielded = shieldCalls(shielded, linkages, groups)
	}
	return append(shielded, groups.added...), linkages
}

// shieldCalls undoes the flatten attribute, which marks calls, for those of the kernels.
func shieldCalls(text []byte, kernels map[string]string, groups *attributeGroups) []byte {
	edited := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte(") #")) {
			if call := markedCall.FindSubmatch(line); call != nil {
				_, isKernel := kernels[symbolName(string(call[2]))]
				if reference := string(call[3]); isKernel && strings.Contains(groups.attributes[reference], alwaysInline) {
					line = slices.Concat(call[1], []byte(groups.withoutCopying(reference)), line[len(call[0]):])
				}
			}
		}
		edited = append(edited, line...)
	}
	return edited
}

// attributeGroups holds the groups of a text, by references such as " #1".
type attributeGroups struct {
	attributes map[string]string // with the closing brace
	added      []byte            // definitions for the text's end
}

func readGroups(text []byte) *attributeGroups {
	groups := &attributeGroups{attributes: map[string]string{}}
	for line := range bytes.Lines(text) {
		if rest, ok := bytes.CutPrefix(line, []byte("attributes")); ok {
			if reference, attributes, ok := strings.Cut(string(rest), " = { "); ok {
				groups.attributes[reference] = attributes
			}
		}
	}
	return groups
}

// withoutCopying returns a reference to a copy of a group, which others may share, that
// forbids inlining and specialising. Calls of a specialised kernel would stay on the host core.
func (g *attributeGroups) withoutCopying(reference string) string {
	fresh := fmt.Sprintf(" #%d", len(g.attributes))
	g.attributes[fresh] = "noinline noduplicate " + strings.Replace(g.attributes[reference], alwaysInline, "", 1)
	g.added = fmt.Appendf(g.added, "attributes%s = { %s", fresh, g.attributes[fresh])
	return fresh
}

func restoreLinkages(text []byte, linkages map[string]string) []byte {
	return editDefinitions(text, func(name, linkage, rest string) (string, string) {
		if original, shielded := linkages[name]; shielded {
			return original, rest
		}
		return linkage, rest
	})
}
