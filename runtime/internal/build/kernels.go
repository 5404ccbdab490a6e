package build

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir/ssa"
)

// defaultKernel is the name that makes a function a kernel without being asked.
const defaultKernel = "kernel"

// FindKernels returns the named functions, or the default kernels if there are no names.
func FindKernels(program *ssa.Program, names []string) ([]ssa.FuncID, error) {
	if len(names) == 0 {
		return definedFuncs(program, func(f *ssa.Func) bool { return f.Kernel || f.Name == defaultKernel }), nil
	}
	var found []ssa.FuncID
	for _, name := range names {
		id, ok := program.Func(name)
		if !ok || !program.Funcs[id].Defined() {
			return nil, fmt.Errorf("the program defines no function %q; %s", name, suggestKernel(program, name))
		}
		found = append(found, id)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// ErrSeveralKernels says what to do when there must be only one.
func ErrSeveralKernels(program *ssa.Program, found []ssa.FuncID) error {
	return fmt.Errorf("a graph holds one kernel; choose with --kernel among %s", listFuncs(program, found))
}

// WarnOfCopies warns of the copies of a kernel that LLVM has specialised for constant
// arguments, since they run on the host core unless they are named too.
func WarnOfCopies(warnings io.Writer, program *ssa.Program, kernel string, named []string) {
	for _, f := range program.Funcs {
		if strings.HasPrefix(f.Name, kernel+".specialized.") && !slices.Contains(named, f.Name) {
			// The run does not depend on the warning.
			_, _ = fmt.Fprintf(warnings, "weft: warning: %s: the optimiser has copied %s to %s, which runs on the host core; "+
				"mark the kernel noduplicate, or name the copy with --kernel\n", f.Pos, kernel, f.Name)
		}
	}
}

func definedFuncs(program *ssa.Program, test func(*ssa.Func) bool) []ssa.FuncID {
	var found []ssa.FuncID
	for id, f := range program.Funcs {
		if f.Defined() && test(f) {
			found = append(found, ssa.FuncID(id))
		}
	}
	return found
}

// ErrNoKernel says what to do about a program without kernels.
func ErrNoKernel(program *ssa.Program) error {
	return fmt.Errorf("no function is called %s or marked WEFT_KERNEL, and no loop is hot in a run of main; name one with --kernel; %s",
		defaultKernel, candidates(program))
}

func isCandidate(f *ssa.Func) bool {
	return f.Name != "main" && f.Lanes == 0 && !symbol.IsLibrary(f.Name)
}

func suggestKernel(program *ssa.Program, misspelt string) string {
	var names []string
	for _, id := range definedFuncs(program, isCandidate) {
		names = append(names, symbol.Readable(program.Funcs[id].Name))
	}
	if len(names) == 0 {
		return candidates(program)
	}
	return suggest.Instead(misspelt, names)
}

func candidates(program *ssa.Program) string {
	found := definedFuncs(program, isCandidate)
	if len(found) == 0 {
		return "the compiler has left no function but main (--kernel keeps the one that it names)"
	}
	return "the candidates are " + listFuncs(program, found)
}

func listFuncs(program *ssa.Program, funcs []ssa.FuncID) string {
	const shown = 20
	var names []string
	for _, id := range funcs[:min(len(funcs), shown)] {
		names = append(names, symbol.Readable(program.Funcs[id].Name))
	}
	if len(funcs) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(funcs)-shown))
	}
	return strings.Join(names, ", ")
}
