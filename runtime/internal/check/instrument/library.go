package instrument

import (
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// libraryMark is the Name of an atomic whose ordering the C++ library has chosen.
const libraryMark = "library"

func isLibrary(pos ir.Position) bool {
	_, header, _ := strings.Cut(pos.File, "/include/")
	return strings.HasPrefix(header, "c++/") || strings.Contains(header, "/c++/")
}

// IsUsersOrdering reports whether the user's source chooses the orderings of a simplified atomic.
func IsUsersOrdering(instr *ssa.Instr) bool {
	return instr.Name != libraryMark && !isLibrary(instr.Pos)
}

// markGuards marks the loads with which the compiler guards static locals.
func markGuards(p *ssa.Program, f *ssa.Func) {
	for _, block := range f.Blocks {
		for i := range block.Instrs {
			if instr := &block.Instrs[i]; instr.Kind == ssa.Load {
				if from := f.Values[instr.Args[0]]; from.Kind == ssa.GlobalAddress && strings.HasPrefix(p.Globals[from.Bits].Name, "_ZGV") {
					instr.Name = libraryMark
				}
			}
		}
	}
}

// adopt gives an instruction inlined from the C++ library the position of the user's call,
// and marks it if it is an atomic whose ordering the library chose.
func adopt(instr *ssa.Instr, callee *ssa.Func, call ir.Position) {
	header := path.Base(callee.Pos.File)
	if _, atomic := ir.AccessOf(instr.Contract); atomic && header != "atomic" && header != "atomic_base.h" {
		instr.Name = libraryMark
	}
	if isLibrary(instr.Pos) || instr.Pos.Line == 0 {
		instr.Pos = call
	}
}

// removeWaitShortcuts makes libstdc++'s atomic::wait, on which its latches, barriers and semaphores
// rest, do what the standard says and no more.
//
// Its notify skips the futex if it counts no waiter, and the memory model lets that count be stale
// after a store that is only a release. And it looks at the value many times before it sleeps, where
// once has the same outcomes. Its semaphores can sleep through a release, so the C library stands in for
// those, and for latches too. A barrier always notifies, so its threads may as well spin.
func removeWaitShortcuts(p *ssa.Program, f *ssa.Func) {
	const looksBeforeSleeping = 16
	switch {
	case f.Name == "_ZNKSt8__detail18__waiter_pool_base10_M_waitingEv":
		f.Blocks = []*ssa.Block{{Exit: ssa.Exit{Kind: ssa.Return, Args: []ssa.ValueID{ssaedit.Constant(f, arith.I1, 1)}}}}
	case f.Name == "_ZNSt8__detail18__waiter_pool_base13_M_enter_waitEv", f.Name == "_ZNSt8__detail18__waiter_pool_base13_M_leave_waitEv":
		f.Blocks = []*ssa.Block{{Exit: ssa.Exit{Kind: ssa.Return}}}
	case libc.StandsInFor(f.Name):
		f.Blocks = nil
	case strings.HasPrefix(f.Name, "_ZNSt8__detail13__atomic_spinI"):
		for i, value := range f.Values {
			if value == (ssa.Value{Kind: ssa.Constant, Type: arith.I32, Bits: looksBeforeSleeping}) {
				f.Values[i].Bits = 1
			}
		}
	case strings.Contains(f.Name, "14__tree_barrier"):
		for _, block := range f.Blocks {
			block.Instrs = slices.DeleteFunc(block.Instrs, func(instr ssa.Instr) bool {
				callee, direct := ssaedit.Callee(f, &instr)
				return direct && p.Funcs[callee].Name == "_ZNSt8__detail13__waiter_pool10_M_do_waitEPKii"
			})
		}
	}
}
