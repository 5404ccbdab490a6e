// Package outline cuts loops out of functions, so that the fabric runs those and the host core the rest.
//
// What is cut out is a part: a function that needs nothing of the host, and so is lowered as any kernel.
// The function that it came from calls it, and goes on at whichever exit the part took. A call of
// printf on a rare path is thus one more exit, after which the host finishes the iteration
// and calls the part again. Frames, recursion and jumps out of functions all stay with the host core.
//
// [TakeOver] does that to a named kernel, [ExtractLoops] makes a kernel of a named loop, and
// a [Profile] finds the loops of a program that names neither.
package outline

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/runtime/internal/pure"
	"github.com/weft/weft/runtime/internal/ssaedit"
	"github.com/weft/weft/runtime/internal/wording"
)

// Obstacle is something that the host core must do.
type Obstacle struct {
	What string // such as "printf" or "recursion"
	Pos  ir.Position
	// UnlessNamed says that a fabric could do it, in a kernel that the user has asked for.
	UnlessNamed bool
}

func (o Obstacle) String() string { return fmt.Sprintf("%s at %s", o.What, wording.Line(o.Pos)) }

// callGraph knows which of a program's functions a fabric can run whole. Those are called clean.
type callGraph struct {
	program *ssa.Program
	// unasked says that nobody has named the code. The host then also keeps what a kernel would change:
	// accesses on which a thread may spin, and pointers whose type is not their function's.
	unasked bool
	named   []ssa.FuncID // the kernels

	pointees  []ssa.FuncID
	open      map[ssa.FuncID]bool
	obstacles map[ssa.FuncID]*Obstacle // nil for a clean function
	clean     []ssa.FuncID             // callees before their callers
	loops     map[ssa.FuncID]bool
	nests     map[ssa.FuncID]*nest
	inlined   map[ssa.FuncID]*ssa.Func // nil if it is not worth inlining
}

func newCallGraph(program *ssa.Program) *callGraph {
	return &callGraph{
		program: program, pointees: program.AddressTaken(), open: map[ssa.FuncID]bool{},
		obstacles: map[ssa.FuncID]*Obstacle{}, loops: map[ssa.FuncID]bool{}, nests: map[ssa.FuncID]*nest{},
		inlined: map[ssa.FuncID]*ssa.Func{},
	}
}

// obstacleIn returns the first reason why a defined function is not clean, or nil.
func (g *callGraph) obstacleIn(id ssa.FuncID) *Obstacle {
	if found, known := g.obstacles[id]; known {
		return found
	}
	g.open[id] = true
	found := g.search(g.program.Funcs[id])
	g.open[id], g.obstacles[id] = false, found
	if found == nil {
		g.clean = append(g.clean, id)
	}
	return found
}

func (g *callGraph) search(f *ssa.Func) *Obstacle {
	for instr := range ssaedit.Instructions(f) {
		if found := g.obstacleAt(f, instr); found != nil {
			return found
		}
	}
	for _, block := range f.Blocks {
		if g.unasked && block.Exit.Unsupported {
			return &Obstacle{What: "unsupported code", Pos: block.Exit.Pos}
		}
	}
	return nil
}

// isOwn reports whether a function has a body that is not weft's.
func isOwn(f *ssa.Func) bool { return f.Defined() && !f.Library }

func (g *callGraph) obstacleAt(f *ssa.Func, instr *ssa.Instr) *Obstacle {
	found := g.obstacleOfInstr(f, instr)
	if found == nil && instr.Landing != nil {
		return &Obstacle{What: "a call that may throw", Pos: instr.Pos}
	}
	return found
}

func (g *callGraph) obstacleOfInstr(f *ssa.Func, instr *ssa.Instr) *Obstacle {
	if callee, direct := ssaedit.Callee(f, instr); direct {
		return g.obstacleOfCall(callee, instr.Pos)
	}
	if instr.Kind != ssa.Call {
		if g.unasked && maySpinOn(instr) {
			return &Obstacle{What: "an atomic or volatile access", Pos: instr.Pos, UnlessNamed: true}
		}
		return nil
	}
	callees := g.calleesThrough(f, instr)
	if len(callees) == 0 || g.unasked {
		return &Obstacle{What: "a call through a pointer", Pos: instr.Pos}
	}
	for _, callee := range callees {
		if found := g.obstacleOfCall(callee, instr.Pos); found != nil {
			return found
		}
	}
	return nil
}

func (g *callGraph) obstacleOfCall(id ssa.FuncID, pos ir.Position) *Obstacle {
	callee := g.program.Funcs[id]
	switch {
	case g.open[id]:
		return &Obstacle{What: "recursion", Pos: pos}
	case callee.Library:
		return &Obstacle{What: symbol.Generic(callee.Name), Pos: pos}
	case callee.Defined():
		found := g.obstacleIn(id)
		if found != nil && symbol.IsLibrary(callee.Name) {
			// A line of the library's headers would tell the user nothing.
			return &Obstacle{What: symbol.Generic(callee.Name), Pos: pos}
		}
		return found
	case lowering.NeedsNoBody(callee), pure.Supplies(callee):
		return nil
	default:
		return &Obstacle{What: nameAsWritten(callee.Name), Pos: pos}
	}
}

// nameAsWritten names a function of the C library as the source may have it.
func nameAsWritten(function string) string {
	switch function {
	case "puts", "putchar", "fputs", "fputc", "fwrite":
		return "output" // clang makes these of printf and fprintf
	default:
		return symbol.Readable(function)
	}
}

func maySpinOn(instr *ssa.Instr) bool {
	switch contract := instr.Contract.(type) {
	case nil:
		return false
	case ir.Plain:
		return contract.Volatile
	case ir.RMW:
		return contract.Kind == ir.RMWXchg
	default:
		return true
	}
}

// calleesThrough returns the functions that a call through a pointer may reach.
func (g *callGraph) calleesThrough(f *ssa.Func, call *ssa.Instr) []ssa.FuncID {
	return slices.DeleteFunc(slices.Clone(g.pointees), func(id ssa.FuncID) bool {
		return !lowering.MayReach(f, *call, g.program.Funcs[id])
	})
}

// bodyOperand returns which of an instruction's operands names a function of the program that runs
// before it ends, or -1: the callee, or the body of an OpenMP region.
func (g *callGraph) bodyOperand(f *ssa.Func, instr *ssa.Instr) int {
	const parallelBody = 3
	callee, direct := ssaedit.Callee(f, instr)
	switch {
	case !direct:
		return -1
	case isOwn(g.program.Funcs[callee]):
		return 0
	case g.program.Funcs[callee].Name == "__kmpc_fork_call" && len(instr.Args) > parallelBody &&
		f.Values[instr.Args[parallelBody]].Kind == ssa.FuncAddress:
		return parallelBody
	default:
		return -1
	}
}

// bodyOf returns the function that [callGraph.bodyOperand] finds.
func (g *callGraph) bodyOf(f *ssa.Func, instr *ssa.Instr) (body ssa.FuncID, found bool) {
	operand := g.bodyOperand(f, instr)
	if operand < 0 {
		return 0, false
	}
	return ssa.FuncID(f.Values[instr.Args[operand]].Bits), true
}

// reaches reports whether a function, or one that it calls by name, passes a test.
func (g *callGraph) reaches(from ssa.FuncID, test func(id ssa.FuncID) bool) bool {
	seen := map[ssa.FuncID]bool{from: true}
	for pending := []ssa.FuncID{from}; len(pending) > 0; pending = pending[1:] {
		if test(pending[0]) {
			return true
		}
		f := g.program.Funcs[pending[0]]
		for instr := range ssaedit.Instructions(f) {
			if body, found := g.bodyOf(f, instr); found && !seen[body] {
				seen[body], pending = true, append(pending, body)
			}
		}
	}
	return false
}

// callsLoops reports whether an instruction runs a function that has a loop, or that calls one.
func (g *callGraph) callsLoops(f *ssa.Func, instr *ssa.Instr) bool {
	body, found := g.bodyOf(f, instr)
	return found && g.reaches(body, g.hasLoop)
}

func (g *callGraph) hasLoop(id ssa.FuncID) bool {
	if _, known := g.loops[id]; !known {
		g.loops[id] = g.program.Funcs[id].Defined() && len(newNest(tidied(g.program.Funcs[id])).loops) > 0
	}
	return g.loops[id]
}

func (g *callGraph) isRecursive(id ssa.FuncID) bool {
	return g.reaches(id, func(caller ssa.FuncID) bool {
		f := g.program.Funcs[caller]
		return ssaedit.HasInstr(f, func(instr *ssa.Instr) bool {
			callee, direct := ssaedit.Callee(f, instr)
			return direct && callee == id
		})
	})
}
