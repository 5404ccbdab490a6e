package outline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// Kernel is one kernel as the user and the statistics see it, however many parts it is cut into.
type Kernel struct {
	// Function is the kernel as the program calls it.
	Function ssa.FuncID
	// Parts run on the fabric. Function is the only part if it needs no host; there are none if the host runs it all.
	Parts []Part
	// Obstacles are what the host core takes over for.
	Obstacles []Obstacle
}

// Part is a function that needs no host.
type Part struct {
	Function ssa.FuncID
	// Resumes says that it only finishes an iteration of another part's loop.
	Resumes bool
}

// IsHosted reports whether the host core runs the kernel's function.
func (k Kernel) IsHosted() bool { return len(k.Parts) == 0 || k.Parts[0].Function != k.Function }

// Whole returns kernels that are lowered as they are.
func Whole(functions []ssa.FuncID) []Kernel {
	var kernels []Kernel
	for _, id := range functions {
		kernels = append(kernels, Kernel{Function: id, Parts: []Part{{Function: id}}})
	}
	return kernels
}

// TakeOver returns a copy of program in which each named kernel that needs the host calls its parts.
func TakeOver(program *ssa.Program, named []ssa.FuncID) (*ssa.Program, []Kernel) {
	g, changed, kernels := newCallGraph(program), editable(program), Whole(named)
	g.named = named
	for i, id := range named {
		if g.obstacleIn(id) != nil {
			t := &takeover{callGraph: g, changed: changed, kernel: Kernel{Function: id}, copies: map[ssa.FuncID]ssa.FuncID{}}
			kernels[i] = t.run()
		}
	}
	return changed, kernels
}

func editable(program *ssa.Program) *ssa.Program {
	changed := *program
	changed.Funcs = slices.Clone(program.Funcs)
	return &changed
}

// takeover works on one kernel, and on copies of the callees that have loops and need the host.
// Other callers of those go on calling the originals.
type takeover struct {
	*callGraph
	changed *ssa.Program
	kernel  Kernel
	hosted  []*hosted
	copies  map[ssa.FuncID]ssa.FuncID
}

// hosted is a function that the host core runs for a kernel. It is also the policy of taking every loop.
type hosted struct {
	*nest
	graph   *callGraph
	id      ssa.FuncID
	regions []*region
}

func (h *hosted) useOfLoop(*loop, []*loop) use { return take }

func (h *hosted) useOfBlock(id ssa.BlockID) use {
	if h.host[id] == nil && h.graph.blockCallsLoops(h.nest, id) {
		return take
	}
	return carry
}

func (g *callGraph) blockCallsLoops(n *nest, id ssa.BlockID) bool {
	return slices.ContainsFunc(n.Blocks[id].Instrs, func(instr ssa.Instr) bool { return g.callsLoops(n.Func, &instr) })
}

func (t *takeover) run() Kernel {
	t.add(t.kernel.Function, t.kernel.Function)
	for i := 0; i < len(t.hosted); i++ { //nolint:intrange // the list grows
		t.followCalls(t.hosted[i])
	}
	if !slices.ContainsFunc(t.hosted, func(h *hosted) bool { return len(h.regions) > 0 }) {
		t.takeStraightCode()
	}
	for _, h := range t.hosted {
		t.cut(h)
	}
	return t.kernel
}

func (t *takeover) add(source, id ssa.FuncID) *hosted {
	shared := t.nestOf(source)
	h := &hosted{nest: newNest(ssaedit.Clone(shared.Func)), graph: t.callGraph, id: id}
	h.host = shared.host
	h.regions = h.plan(h)
	t.hosted = append(t.hosted, h)
	return h
}

// followCalls notes the obstacles in h. It follows no call on the way to a program's end, which runs only once.
func (t *takeover) followCalls(h *hosted) {
	returns := h.returning(anyBlock)
	for id, block := range h.Blocks {
		if h.host[id] == nil {
			continue
		}
		for i := range block.Instrs {
			call := &block.Instrs[i]
			t.note(h.Func, call)
			body, found := t.bodyOf(h.Func, call)
			if found && !slices.Contains(t.named, body) && (returns[ssa.BlockID(id)] || !returns[0]) && t.callsLoops(h.Func, call) {
				call.Args[t.bodyOperand(h.Func, call)] = ssaedit.Address(h.Func, t.copyOf(body))
			}
		}
	}
}

func (t *takeover) note(f *ssa.Func, instr *ssa.Instr) {
	found := t.obstacleAt(f, instr)
	if found != nil && !slices.ContainsFunc(t.kernel.Obstacles, func(o Obstacle) bool { return o.String() == found.String() }) {
		t.kernel.Obstacles = append(t.kernel.Obstacles, *found)
	}
}

func (t *takeover) copyOf(source ssa.FuncID) ssa.FuncID {
	if _, made := t.copies[source]; !made {
		id := ssa.FuncID(len(t.changed.Funcs))
		t.copies[source], t.changed.Funcs = id, append(t.changed.Funcs, nil)
		h := t.add(source, id)
		h.Name, h.Kernel = symbol.CopyName(h.Name, int(id)), false
	}
	return t.copies[source]
}

// takeStraightCode gives the fabric one block of a kernel that has no loop for it: the largest of the innermost.
// A second would have to be loaded in turn with it.
func (t *takeover) takeStraightCode() {
	var best *hosted
	var bestBlock ssa.BlockID
	var bestDepth, bestSize int
	for _, h := range t.hosted {
		returns := h.returning(anyBlock)
		for _, id := range h.blocksIn(nil) {
			depth, size := h.loopOf[id].depth(), len(h.Blocks[id].Instrs)
			usual := returns[id] || !returns[0]
			if h.host[id] == nil && size > 0 && usual && cmp.Or(depth-bestDepth, size-bestSize) > 0 {
				best, bestBlock, bestDepth, bestSize = h, id, depth, size
			}
		}
	}
	if best != nil {
		best.regions = []*region{{blocks: []ssa.BlockID{bestBlock}, pos: cmp.Or[ir.Position](best.Blocks[bestBlock].Instrs[0].Pos, best.Pos)}}
	}
}

func (t *takeover) cut(h *hosted) {
	var all []*region
	for _, r := range h.regions {
		all = append(all, r.withResuming()...)
	}
	name := t.program.Funcs[t.kernel.Function].Name
	left, functions := cut(t.changed, h.nest, all, func(r *region) string {
		return symbol.CopyName(name, len(t.changed.Funcs))
	})
	t.changed.Funcs[h.id] = left
	for _, r := range all {
		t.kernel.Parts = append(t.kernel.Parts, Part{Function: functions[r], Resumes: !slices.Contains(h.regions, r)})
	}
}

// OnlyPart returns the one part that a graph file can hold for a kernel.
func (k Kernel) OnlyPart(program *ssa.Program) (ssa.FuncID, error) {
	parts := slices.DeleteFunc(slices.Clone(k.Parts), func(p Part) bool { return p.Resumes })
	if len(parts) == 1 {
		return parts[0].Function, nil
	}
	f := program.Funcs[k.Function]
	cause := fmt.Sprintf("the host core takes over in %s for %s", symbol.Readable(f.Name), k.Obstacles[0])
	if len(parts) == 0 {
		return 0, ir.Errorf(f.Pos, "%s, which leaves nothing for a fabric", cause).WithRemedy("choose another kernel")
	}
	var places []ir.Position
	for _, p := range parts {
		places = append(places, program.Funcs[p.Function].Pos)
	}
	return 0, ir.Errorf(f.Pos, "%s, so a fabric runs it in %d parts, and a graph file holds one", cause, len(parts)).
		WithRemedy("choose among %s with --kernel, or use weft run", listLines(places))
}
