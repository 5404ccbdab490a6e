package translate

import (
	"fmt"

	names "github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir/llvm/internal/syntax"
)

// resolve merges a symbol with those of its name in earlier modules.
func (l *linker) resolve(e *entity) *entity {
	e.required = e.Linkage != syntax.ExternWeak
	if e.reserved() {
		return e
	}
	if e.Linkage == syntax.Appending {
		refuse(e.position(), "give each file's part its own name", "@%s has appending linkage, which only LLVM's own variables may have", e.Name)
	}
	known := l.names[e.Name]
	if e.Linkage == syntax.Internal || known == nil {
		l.entities = append(l.entities, e)
		if e.Linkage != syntax.Internal {
			e.name, l.names[e.Name] = e.Name, e
		}
		return e
	}
	if e.unit.isLibrary && strengthOf(known.Symbol) >= weak {
		return known
	}
	if strengthOf(e.Symbol) == strong && strengthOf(known.Symbol) == strong {
		refuse(e.position(), "remove one definition or make it static", "%s is already defined at %s", names.Signature(e.Name), known.position())
	}
	if e.Kind != known.Kind && e.Kind != syntax.Alias && known.Kind != syntax.Alias {
		refuse(e.position(), "make its declarations agree", "%s is both a function and a variable, here and at %s", e.Name, known.position())
	}
	known.required = known.required || e.required
	if overrides(e.Symbol, known.Symbol) {
		known.Symbol, known.unit = e.Symbol, e.unit
	}
	return known
}

// strength orders the symbols of one name: the first of the strongest wins.
type strength uint8

const (
	unprototyped strength = iota
	declared
	inlineCopy
	weak
	common
	strong
)

func strengthOf(symbol *syntax.Symbol) strength {
	switch {
	case lacksPrototype(symbol):
		return unprototyped
	case !symbol.Defined:
		return declared
	case symbol.Linkage == syntax.AvailableExternally:
		return inlineCopy
	case symbol.Linkage == syntax.Weak:
		return weak
	case symbol.Linkage == syntax.Common:
		return common
	default:
		return strong
	}
}

// lacksPrototype recognises C's "int f();".
func lacksPrototype(symbol *syntax.Symbol) bool {
	return symbol.Kind == syntax.Function && !symbol.Defined && symbol.Type.Variadic && len(symbol.Params) == 0
}

func overrides(newer, older *syntax.Symbol) bool {
	if strengthOf(newer) == common && strengthOf(older) == common {
		return newer.Type.Size > older.Type.Size
	}
	return strengthOf(newer) > strengthOf(older)
}

// nameInternals gives each internal symbol its own name, or that with a number.
func (l *linker) nameInternals() {
	clashes := map[string]int{}
	for _, e := range l.entities {
		if e.Linkage != syntax.Internal {
			continue
		}
		for e.name = e.Name; l.names[e.name] != nil; {
			clashes[e.Name]++
			e.name = fmt.Sprintf("%s.%d", e.Name, clashes[e.Name])
		}
		l.names[e.name] = e
	}
}

// keepAliased keeps the definitions that another file replaces but an alias names.
// As in an object file, the alias still stands for its own file's definition.
func (l *linker) keepAliased(u *unit) {
	for i, alias := range u.Symbols {
		for kept := u.entities[i].Symbol == alias; kept && alias.Kind == syntax.Alias; {
			index, named := baseSymbol(&alias.Value)
			kept = named && u.Symbols[index].Defined && u.entities[index].Symbol != u.Symbols[index] && u.replaced[index] == nil
			if kept {
				own := *u.Symbols[index]
				own.Linkage = syntax.Internal
				u.replaced[index] = l.resolve(&entity{Symbol: &own, unit: u})
				alias = &own
			}
		}
	}
}

// baseSymbol returns the index of the symbol from which a constant address is computed.
func baseSymbol(address *syntax.Operand) (int, bool) {
	for address.Kind == syntax.Expression {
		address = &address.Detail.Expression.Operands[0]
	}
	return symbolIn(address)
}

// referent returns what e's definition means by a symbol of its module.
func (e *entity) referent(index int) *entity {
	if e.Kind == syntax.Alias && e.unit.replaced[index] != nil {
		return e.unit.replaced[index]
	}
	return e.unit.entities[index]
}

func (l *linker) resolveAlias(e *entity) {
	if l.aliasDepth++; l.aliasDepth > syntax.MaxNesting {
		fail(e.position(), "alias @%s leads to itself, or through more than %d others", e.Name, syntax.MaxNesting)
	}
	target := l.newEvaluator(e).evaluate(&e.Value)[0]
	if len(target.terms) != 1 || target.terms[0].Subtract {
		fail(e.position(), "alias @%s does not name a function or a variable", e.Name)
	}
	e.address, e.offset = target.terms[0].Target, target.bits
	l.aliasDepth--
}
