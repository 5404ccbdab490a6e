package clang

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
)

// likeness says how well the name that a user gives fits a symbol.
type likeness uint8

const (
	unlike      likeness = iota
	unqualified          // it leaves out namespaces or classes
	qualified
)

func withoutSpaces(name string) string { return strings.ReplaceAll(name, " ", "") }

func compareNames(mangled, wanted string) likeness {
	if mangled == wanted {
		return qualified
	}
	wanted = strings.TrimPrefix(withoutSpaces(wanted), "::")
	// A user's fill or sort is not the standard library's.
	if !strings.HasPrefix(mangled, "_Z") || symbol.IsLibrary(mangled) && !strings.HasPrefix(wanted, "std::") {
		return unlike
	}
	best, signature := unlike, symbol.Signature(mangled)
	for _, name := range []string{symbol.Generic(mangled), symbol.Readable(mangled), signature, strings.TrimSuffix(signature, " const")} {
		if name = withoutSpaces(name); name == wanted {
			return qualified
		} else if strings.HasSuffix(name, "::"+wanted) {
			best = unqualified
		}
	}
	return best
}

// answersTo reports whether the user may mean a symbol by the wanted name.
func answersTo(mangled, wanted string) bool { return compareNames(mangled, wanted) != unlike }

// restoreSourceNames gives each C++ kernel the name by which it was asked for.
func restoreSourceNames(program *ssa.Program, names []string) error {
	for _, name := range names {
		if _, found := program.Func(name); found {
			continue
		}
		switch matches := bestMatches(program, name); {
		case len(matches) == 0:
		case len(matches) > 1:
			return ir.Errorf(matches[1].Pos, "several functions are called %s", name).
				WithRemedy("choose among %s with --kernel", strings.Join(distinctNames(matches), ", "))
		case slices.ContainsFunc(program.Globals, func(g *ssa.Global) bool { return g.Name == name }):
			return ir.Errorf(matches[0].Pos, "%s is also the name of a variable", name).
				WithRemedy("choose the function with --kernel '%s'", symbol.Signature(matches[0].Name))
		default:
			matches[0].Name = name
		}
	}
	return nil
}

func bestMatches(program *ssa.Program, name string) []*ssa.Func {
	matches := map[likeness][]*ssa.Func{}
	for _, f := range program.Funcs {
		if f.Defined() {
			fit := compareNames(f.Name, name)
			matches[fit] = append(matches[fit], f)
		}
	}
	if len(matches[qualified]) > 0 {
		return matches[qualified]
	}
	return matches[unqualified]
}

// distinctNames returns the functions' signatures, or their symbols if two signatures are equal, as
// for static functions of different files.
func distinctNames(funcs []*ssa.Func) []string {
	var signatures, symbols []string
	for _, f := range funcs {
		signatures, symbols = append(signatures, "'"+symbol.Signature(f.Name)+"'"), append(symbols, f.Name)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(signatures)))) < len(funcs) {
		return symbols
	}
	return signatures
}
