// Package pure gives kernels the functions of the C library that touch only their arguments,
// as code that a fabric can run. The host core goes on calling package libc.
package pure

//go:generate clang-14 --target=x86_64-linux-gnu -O2 -ffreestanding -fno-unroll-loops -fno-vectorize -fno-slp-vectorize -ffp-contract=off -fno-jump-tables -fno-strict-aliasing -fno-ident -S -emit-llvm c/library.c -o library.ll

import (
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

//go:embed library.ll
var libraryText []byte

type library struct {
	*ssa.Program
	exports []string
}

var loadLibrary = sync.OnceValues(func() (library, error) {
	module, err := llvm.Parse("weft's C library", libraryText)
	if err != nil {
		return library{}, err
	}
	program, err := llvm.Link(module)
	return library{program, module.Exports()}, err
})

// tableLocators are the functions through which the macros of ctype.h find their tables.
var tableLocators = map[string]string{
	"__ctype_b_loc": "weft_classes", "__ctype_tolower_loc": "weft_lower_case", "__ctype_toupper_loc": "weft_upper_case",
}

// LocatesTable reports whether a function only tells the macros of ctype.h where a table lies.
func LocatesTable(name string) bool { return tableLocators[name] != "" }

// Supplies reports whether [Supply] lets a kernel call a function that is only declared.
func Supplies(declared *ssa.Func) bool {
	loaded, err := loadLibrary() // Supply reports a failure
	return err == nil && (LocatesTable(declared.Name) || loaded.bodyOf(declared) != nil)
}

// supplier changes a copy of a program.
type supplier struct {
	program *ssa.Program
	library library
	tables  map[string]ssa.Value
}

// Supply returns two forms of program that share their globals, with the constant tables that
// the kernels need. In forKernels, the functions that those can reach call copies of the library's.
func Supply(program *ssa.Program, kernels []ssa.FuncID) (forHost, forKernels *ssa.Program, err error) {
	reached := reachable(program, kernels)
	if !slices.ContainsFunc(reached, func(id ssa.FuncID) bool { return !program.Funcs[id].Defined() }) {
		return program, program, nil
	}
	loaded, err := loadLibrary()
	if err != nil {
		return nil, nil, err
	}
	supplied := *program
	supplied.Funcs, supplied.Globals = slices.Clone(program.Funcs), slices.Clip(program.Globals)
	s := &supplier{program: &supplied, library: loaded, tables: map[string]ssa.Value{}}
	for _, id := range reached {
		f := program.Funcs[id]
		if f.Defined() {
			f = s.redirect(f, program)
		} else if body := loaded.bodyOf(f); body != nil {
			// This copy serves calls through pointers.
			f = s.instantiate(body, f.Name, f.Pos)
		}
		supplied.Funcs[id] = f
	}
	host := *program
	host.Globals = supplied.Globals
	return &host, &supplied, nil
}

// reachable lists the functions that the kernels may call, and the kernels.
func reachable(program *ssa.Program, kernels []ssa.FuncID) []ssa.FuncID {
	var found []ssa.FuncID
	seen, followedPointers := map[ssa.FuncID]bool{}, false
	for pending := slices.Clone(kernels); len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		found, seen[pending[0]] = append(found, pending[0]), true
		f := program.Funcs[pending[0]]
		for instr := range ssaedit.Instructions(f) {
			if callee, direct := ssaedit.Callee(f, instr); direct {
				pending = append(pending, callee)
			} else if instr.Kind == ssa.Call && !followedPointers {
				pending, followedPointers = append(pending, program.AddressTaken()...), true
			}
		}
	}
	return found
}

// bodyOf returns the library's function for a declaration, if it has one of that name and type.
func (l library) bodyOf(declared *ssa.Func) *ssa.Func {
	id, found := l.Func(declared.Name)
	if !found || declared.Defined() || !slices.Contains(l.exports, declared.Name) {
		return nil
	}
	body := l.Funcs[id]
	sameType := func(a, b ssa.Param) bool { return declared.Values[a.Value].Type == body.Values[b.Value].Type }
	if !body.Defined() || !slices.Equal(declared.Results, body.Results) ||
		!slices.EqualFunc(declared.Params, body.Params, sameType) {
		return nil
	}
	return body
}

// redirect gives each call its own copy of the library's function, so that faults and loops go by the call's line.
func (s *supplier) redirect(source *ssa.Func, original *ssa.Program) *ssa.Func {
	f := ssaedit.Clone(source)
	located := map[ssa.ValueID]string{}
	for instr := range ssaedit.Instructions(f) {
		id, direct := ssaedit.Callee(f, instr)
		if !direct {
			continue
		}
		callee := original.Funcs[id]
		if table, ok := tableLocators[callee.Name]; ok && !callee.Defined() && len(instr.Results) == 1 {
			located[instr.Results[0]] = table
		} else if body := s.library.bodyOf(callee); body != nil {
			instr.Args[0] = f.NewValue(s.addCopy(body, instr.Pos))
		}
	}
	if len(located) > 0 {
		s.nameTables(f, located)
	}
	return f
}

// nameTables replaces each load of a table's address with the address, and drops the calls that then serve nothing.
func (s *supplier) nameTables(f *ssa.Func, located map[ssa.ValueID]string) {
	used := map[ssa.ValueID]bool{}
	use := func(operands []ssa.ValueID) {
		for _, id := range operands {
			used[id] = true
		}
	}
	constant := func(bits uint64) ssa.ValueID {
		return f.NewValue(ssa.Value{Kind: ssa.Constant, Type: arith.I64, Bits: bits})
	}
	for instr := range ssaedit.Instructions(f) {
		if instr.Kind == ssa.Load && located[instr.Args[0]] != "" && f.Values[instr.Results[0]].Type == arith.Ptr {
			table := s.table(located[instr.Args[0]])
			// A third of each table is for negative characters.
			start := s.program.Globals[table.Bits].Size / 3
			*instr = ssa.Instr{
				Operation: arith.Operation{Op: arith.Index, Type: arith.Ptr}, Results: instr.Results, Pos: instr.Pos,
				Args: []ssa.ValueID{f.NewValue(table), constant(start), constant(1)},
			}
		}
		use(instr.Args)
	}
	for _, block := range f.Blocks {
		use(block.Exit.Args)
		for _, edge := range block.Exit.Edges {
			use(edge.Args)
		}
	}
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(instr ssa.Instr) bool {
			return len(instr.Results) == 1 && located[instr.Results[0]] != "" && !used[instr.Results[0]]
		})
	}
}

// addCopy returns the address of a new copy of one of the library's functions.
func (s *supplier) addCopy(body *ssa.Func, pos ir.Position) ssa.Value {
	id := len(s.program.Funcs)
	s.program.Funcs = append(s.program.Funcs, nil)
	f := s.instantiate(body, fmt.Sprintf("%s.library.%d", body.Name, id), pos)
	s.program.Funcs[id] = f
	return ssa.Value{Kind: ssa.FuncAddress, Type: arith.Ptr, Bits: uint64(id)}
}

// instantiate copies one of the library's functions, and adds what it refers to.
func (s *supplier) instantiate(body *ssa.Func, name string, pos ir.Position) *ssa.Func {
	f := ssaedit.Clone(body)
	f.Name, f.Pos = name, pos
	for i, value := range f.Values {
		switch value.Kind {
		case ssa.FuncAddress:
			f.Values[i] = s.addCopy(s.library.Funcs[value.Bits], pos)
		case ssa.GlobalAddress:
			f.Values[i] = s.table(s.library.Globals[value.Bits].Name)
		case ssa.Local, ssa.Constant:
		}
	}
	for instr := range ssaedit.Instructions(f) {
		instr.Pos, instr.Aliasing = pos, nil
	}
	for _, block := range f.Blocks {
		block.Exit.Pos, block.Exit.Loop, block.Declares = pos, nil, nil
	}
	return f
}
