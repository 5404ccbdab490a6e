// Package translate links parsed modules and turns them into word-level SSA.
package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// unit is a module whose names are resolved.
type unit struct {
	*syntax.Module
	// isLibrary says that its definitions give way to any others, and enter the program only once they are used.
	isLibrary bool
	index     int             // among the linker's units
	entities  []*entity       // by symbol index
	replaced  map[int]*entity // see [linker.keepAliased]
}

// entity is what a name stands for in the whole program.
type entity struct {
	*syntax.Symbol
	unit     *unit
	name     string // unique in the program
	required bool   // some declaration of it is not weak
	// address is set once the entity is in the program. A declaration enters on
	// its first use, so that libc need not supply what only dead code mentions.
	address  ssa.Value
	offset   uint64            // of an alias from that address
	relative []*syntax.Operand // see [relativeTargets]
}

type linker struct {
	program    *ssa.Program
	units      []*unit
	entities   []*entity
	names      map[string]*entity
	routines   map[string]ssa.Value // see [translator.callRoutine]
	hints      hintTable
	memory     words.Memory
	spare      spare
	bareCalls  []bareCall
	pending    []*entity // the library's definitions that are in use, and not yet translated
	aliasDepth int
	values     int // in the functions translated so far
	splitWords int // see [maxSplitWords]

	usesExceptions, exitsThreads bool
	unwinds                      map[*entity]bool // see [linker.mayUnwind]
}

// failure carries an error from deep in the translation to [Link].
type failure struct{ err *ir.Error }

func fail(pos ir.Position, format string, args ...any) {
	panic(failure{ir.Errorf(pos, format, args...)})
}

// refuse is [fail] for input that is valid.
func refuse(pos ir.Position, remedy, format string, args ...any) {
	panic(failure{ir.Errorf(pos, format, args...).WithRemedy("%s", remedy)})
}

// Link makes one program of the modules. Its errors are of type *ir.Error.
func Link(modules, library []*syntax.Module) (program *ssa.Program, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			program, err = nil, cause.err
		case unsupported:
			program, err = nil, cause.err
		default:
			panic(cause)
		}
	}()
	l := &linker{
		program: &ssa.Program{VaList: commonVaList(modules)},
		names:   map[string]*entity{}, routines: map[string]ssa.Value{}, hints: newHintTable(), unwinds: map[*entity]bool{},
	}
	for _, module := range modules {
		l.addModule(module, false)
	}
	for _, module := range library {
		l.addModule(module, true)
	}
	l.surveyUnwinding()
	for _, u := range l.units {
		l.keepAliased(u)
	}
	l.nameInternals()
	l.translateDefinitions()
	l.readSpecialVariables()
	l.translateLibrary()
	l.refuseSectionBounds()
	l.dropEmptyLists()
	return l.program, nil
}

// entityIn returns the entity that an operand names, or nil.
func (u *unit) entityIn(operand *syntax.Operand) *entity {
	if index, ok := symbolIn(operand); ok {
		return u.entities[index]
	}
	return nil
}

func (e *entity) position() ir.Position {
	if e.unit.isLibrary {
		return ir.Position{File: "weft's C++ library"}
	}
	return e.unit.Position(e.Place)
}

// reserved reports whether e is an intrinsic or a note for the tool chain.
func (e *entity) reserved() bool {
	return strings.HasPrefix(e.Name, "llvm.") || e.Section == "llvm.metadata"
}

func (l *linker) addModule(module *syntax.Module, isLibrary bool) {
	u := &unit{Module: module, isLibrary: isLibrary, index: len(l.units), replaced: map[int]*entity{}}
	l.units = append(l.units, u)
	for _, symbol := range module.Symbols {
		u.entities = append(u.entities, l.resolve(&entity{Symbol: symbol, unit: u}))
	}
}

func (l *linker) translateDefinitions() {
	// Definitions come first and in their files' order, whatever refers to them.
	definitions := slices.DeleteFunc(slices.Clone(l.entities), func(e *entity) bool {
		return !e.Defined || e.Kind == syntax.Alias || e.unit.isLibrary
	})
	slices.SortStableFunc(definitions, func(a, b *entity) int {
		return cmp.Or(cmp.Compare(a.unit.index, b.unit.index), cmp.Compare(a.Place.Line, b.Place.Line))
	})
	instrs := 0
	for _, e := range definitions {
		for i := range e.Blocks {
			instrs += len(e.Blocks[i].Instrs) - 1
		}
		l.addressOf(e, e.position())
		e.relative = relativeTargets(e)
	}
	l.memory.Expect(instrs)
	for _, e := range definitions {
		l.translateDefinition(e)
	}
}

func (l *linker) translateDefinition(e *entity) {
	if e.Kind == syntax.Function {
		l.translateFunction(e)
	} else {
		l.initialize(e)
	}
}

// translateLibrary takes what the program uses, and what that uses in turn.
func (l *linker) translateLibrary() {
	for ; len(l.pending) > 0; l.pending = l.pending[1:] {
		l.translateDefinition(l.pending[0])
	}
}

// addressOf returns the address of e, less its offset, for a use at pos.
func (l *linker) addressOf(e *entity, pos ir.Position) ssa.Value {
	if e.address.Kind != ssa.Local {
		return e.address
	}
	if e.reserved() {
		fail(pos, "@%s has no address", e.Name)
	}
	if e.unit.isLibrary && e.Defined && e.Kind != syntax.Alias {
		l.pending, e.relative, pos = append(l.pending, e), relativeTargets(e), e.position()
	}
	switch e.Kind {
	case syntax.Alias:
		l.resolveAlias(e)
	case syntax.Function:
		l.addFunction(e, e.Type, pos)
	default:
		e.address = ssa.Value{Kind: ssa.GlobalAddress, Type: arith.Ptr, Bits: uint64(len(l.program.Globals))}
		l.program.Globals = append(l.program.Globals, &ssa.Global{
			Name: e.name, Size: e.Type.Size, Align: max(e.Alignment, e.Type.Alignment), ReadOnly: e.ReadOnly, ThreadLocal: e.ThreadLocal,
			External: !e.Defined, Weak: !e.Defined && !e.required,
		})
	}
	return e.address
}

// addFunction enters a function, as yet without a body, into the program.
func (l *linker) addFunction(e *entity, signature *syntax.Type, pos ir.Position) {
	f := &ssa.Func{
		Name: e.name, Pos: pos, Results: slices.Clone(wordsOf(signature.Element, pos)),
		Variadic: signature.Variadic && !lacksPrototype(e.Symbol), Weak: !e.Defined && !e.required,
		Library: e.Defined && e.unit.isLibrary,
	}
	if fixed, ok := libraryVariadics[e.Name]; ok && !e.Defined && !f.Variadic {
		f.Variadic = true
		addParam(f, ssa.Param{}, append(slices.Clone(fixed), arith.Ptr))
		e.address = l.enterFunction(f)
		return
	}
	for i, t := range signature.Fields {
		var param ssa.Param
		if e.Defined {
			// The callee's copy, not the caller's original, is what a byval parameter names.
			param.Name, param.NoAlias = e.Locals[i].SourceName(), e.Params[i].NoAlias && e.Params[i].ByValue == nil
		}
		addParam(f, param, wordsOf(t, pos))
	}
	if f.Variadic {
		addParam(f, ssa.Param{}, []arith.Type{arith.Ptr})
	}
	e.address = l.enterFunction(f)
}

// enterFunction returns the address that it gives f.
func (l *linker) enterFunction(f *ssa.Func) ssa.Value {
	l.program.Funcs = append(l.program.Funcs, f)
	return ssa.Value{Kind: ssa.FuncAddress, Type: arith.Ptr, Bits: uint64(len(l.program.Funcs) - 1)}
}

func addParam(f *ssa.Func, param ssa.Param, types []arith.Type) {
	name := param.Name
	for i, t := range types {
		if len(types) > 1 && name != "" {
			param.Name = fmt.Sprintf("%s.%d", name, i)
		}
		param.Value = f.NewValue(ssa.Value{Type: t})
		f.Params = append(f.Params, param)
	}
}

// wordsOf returns the words of a first-class value.
func wordsOf(t *syntax.Type, pos ir.Position) []arith.Type {
	if t.TooLarge {
		refuse(pos, "keep it in memory and pass its address", "a value of type %s has more than %d words", t, syntax.MaxWords)
	}
	if !t.Sized && t.Kind != syntax.VoidType {
		fail(pos, "a value cannot have type %s", t)
	}
	return t.Words
}

// sizeOf returns the room that a value of type t takes in memory.
func sizeOf(t *syntax.Type, pos ir.Position) uint64 {
	if !t.Sized {
		fail(pos, "type %s has no size", t)
	}
	return t.Size
}
