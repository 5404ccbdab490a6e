// Package llvm reads LLVM IR and links it into an [ssa.Program].
//
// It takes the text that clang 14 to 22 and rustc write, and modules built with
// github.com/llir/llvm. Faults in the input are reported as an *ir.Error. What is
// well formed but cannot run here, such as inline assembly, becomes a trap marked
// [ssa.Exit.Unsupported], so that it matters only if the program reaches it.
package llvm

import (
	"cmp"

	llir "github.com/llir/llvm/ir"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/translate"
	"github.com/weft/weft/ir/ssa"
)

// MaxTextBytes is the size of the longest text that [Parse] takes.
const MaxTextBytes = syntax.MaxTextBytes

// Module is one parsed file. It never changes, so any number of programs may
// link it, even at once.
type Module struct {
	tree      *syntax.Module
	isLibrary bool
}

// AsLibrary returns m as a part of weft's C++ library. [Link] takes from it only what the program uses and lacks.
func (m *Module) AsLibrary() *Module { return &Module{tree: m.tree, isLibrary: true} }

// UsesExceptions reports whether m throws, or has a handler other than those in the C++ library's headers.
func (m *Module) UsesExceptions() bool { return translate.UsesExceptions(m.tree) }

// Parse reads LLVM text. Positions in the text are reported under name.
func Parse(name string, text []byte) (*Module, error) {
	tree, err := syntax.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return &Module{tree: tree}, nil
}

// FromLLIR takes a module built with llir. Positions are lines of m.String(),
// which writes to m, so no other goroutine may use it meanwhile.
// An atomicrmw or cmpxchg is taken to be naturally aligned.
func FromLLIR(m *llir.Module) (module *Module, err error) {
	name := "llir module"
	// llir panics when it prints an incomplete module.
	var text string
	func() {
		defer func() {
			if cause := recover(); cause != nil {
				err = ir.Errorf(ir.Position{File: name}, "llir cannot print the module: %v", cause)
			}
		}()
		name = cmp.Or(m.SourceFilename, name)
		text = m.String()
	}()
	if err != nil {
		return nil, err
	}
	return Parse(name, []byte(text))
}

// Kernels returns the names of the functions in m that are marked WEFT_KERNEL.
func (m *Module) Kernels() []string {
	var names []string
	for _, index := range translate.MarkedKernels(m.tree) {
		names = append(names, m.tree.Symbols[index].Name)
	}
	return names
}

// Exports returns the names that m defines for other modules.
func (m *Module) Exports() []string {
	return m.names(func(s *syntax.Symbol) bool {
		return s.Defined && s.Linkage != syntax.Internal && s.Linkage != syntax.AvailableExternally
	})
}

// Imports returns the names that m wants from other modules.
func (m *Module) Imports() []string {
	return m.names(func(s *syntax.Symbol) bool {
		return !s.Defined && s.Linkage != syntax.ExternWeak || s.Linkage == syntax.AvailableExternally
	})
}

func (m *Module) names(test func(*syntax.Symbol) bool) []string {
	var names []string
	for _, symbol := range m.tree.Symbols {
		if test(symbol) {
			names = append(names, symbol.Name)
		}
	}
	return names
}

// Link joins modules into one program, which passes [ssa.Check].
//
// An internal symbol whose name is taken gets a suffix such as ".1". A symbol that
// no module defines is in the program only if reachable code or data uses it.
func Link(modules ...*Module) (*ssa.Program, error) {
	var own, library []*syntax.Module
	for _, module := range modules {
		if module.isLibrary {
			library = append(library, module.tree)
		} else {
			own = append(own, module.tree)
		}
	}
	program, err := translate.Link(own, library)
	if err != nil {
		return nil, err
	}
	if err := ssa.Check(program); err != nil {
		return nil, err
	}
	return program, nil
}
