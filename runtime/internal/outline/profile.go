package outline

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// Counters names the global in which a program counts what it runs.
const Counters = "weft.counters"

const counterBytes = 8

// Latencies are the cycles of the host core's accesses.
type Latencies struct{ Load, Store float64 }

// Profile says where a program spends its time on the host core. It is empty until [Profile.Read].
type Profile struct {
	graph     *callGraph
	functions []*counted // by FuncID; nil for one that is not counted
	total     float64    // cycles

	candidates map[candidateKey]*Candidate
}

// counted is a function with its counts. Cycles are estimates: counts times rough costs.
type counted struct {
	*nest
	id ssa.FuncID
	// Its counters begin at first: one for each block, and then one for each loop.
	first int

	runs    []float64 // by block
	cycles  []float64 // by block, of all its runs but without callees
	entries map[*loop]float64
	work    Work // of all calls; nil until needed

	// offloaded is how many of its calls come from candidates.
	offloaded float64
	// alone are loops that have failed as a group, and rejected those that have failed by themselves.
	alone, rejected map[*loop]bool
}

// NewProfile also returns a copy of program that counts.
func NewProfile(program *ssa.Program) (*Profile, *ssa.Program) {
	p := &Profile{
		graph: newCallGraph(program), functions: make([]*counted, len(program.Funcs)),
		candidates: map[candidateKey]*Candidate{},
	}
	p.graph.unasked = true
	counting, counters := editable(program), 0
	for at, f := range program.Funcs {
		if id := ssa.FuncID(at); isOwn(f) && f.Lanes == 0 {
			p.graph.obstacleIn(id)
			c := &counted{nest: p.graph.nestOf(id), id: id, first: counters, alone: map[*loop]bool{}, rejected: map[*loop]bool{}}
			p.functions[id], counting.Funcs[id] = c, c.withCounters(len(program.Globals))
			counters += len(c.Blocks) + len(c.loops)
		}
	}
	global := &ssa.Global{Name: Counters, Size: uint64(counters) * counterBytes, Align: counterBytes}
	counting.Globals = append(slices.Clip(program.Globals), global)
	return p, counting
}

func (c *counted) withCounters(global int) *ssa.Func {
	f := ssaedit.Clone(c.Func)
	base := f.NewValue(ssa.Value{Kind: ssa.GlobalAddress, Type: arith.Ptr, Bits: uint64(global)})
	one := ssaedit.Constant(f, arith.I64, 1)
	count := func(counter int) []ssa.Instr {
		offset := ssaedit.Constant(f, arith.I64, uint64(c.first+counter)*counterBytes)
		address, old, sum := f.NewValue(ssa.Value{Type: arith.Ptr}), f.NewValue(ssa.Value{Type: arith.I64}), f.NewValue(ssa.Value{Type: arith.I64})
		return []ssa.Instr{
			{Operation: arith.Operation{Op: arith.Index, Type: arith.Ptr}, Args: []ssa.ValueID{base, offset, one}, Results: []ssa.ValueID{address}},
			{Kind: ssa.Load, Contract: ir.Plain{}, Args: []ssa.ValueID{address}, Results: []ssa.ValueID{old}},
			{Operation: arith.Operation{Op: arith.Add, Type: arith.I64}, Args: []ssa.ValueID{old, one}, Results: []ssa.ValueID{sum}},
			{Kind: ssa.Store, Contract: ir.Plain{}, Args: []ssa.ValueID{address, sum}},
		}
	}
	for id, block := range f.Blocks {
		block.Instrs = append(count(id), block.Instrs...)
	}
	arrivals := ssaedit.Arrivals(f)
	for number, l := range c.loops {
		for _, edge := range arrivals[l.Header] {
			if !l.Members[edge.From] {
				between := f.NewBlock()
				*f.Blocks[between] = ssa.Block{Instrs: count(len(c.Blocks) + number), Exit: jump(l.Header, l.Pos, edge.Args...)}
				*edge.Edge = ssa.Edge{To: between}
			}
		}
	}
	return f
}

// Read takes the bytes of [Counters] after a run.
func (p *Profile) Read(counters []byte, latencies Latencies) {
	for _, c := range p.functions {
		if c == nil {
			continue
		}
		count := func(counter int) float64 {
			return float64(binary.LittleEndian.Uint64(counters[(c.first+counter)*counterBytes:]))
		}
		c.entries = map[*loop]float64{}
		for number, l := range c.loops {
			c.entries[l] = count(len(c.Blocks) + number)
		}
		for id, block := range c.Blocks {
			cycles := 1.0
			for i := range block.Instrs {
				cycles += p.roughCycles(c.Func, &block.Instrs[i], latencies)
			}
			c.runs, c.cycles = append(c.runs, count(id)), append(c.cycles, count(id)*cycles)
			p.total += count(id) * cycles
		}
	}
}

// roughCycles only ranks loops. What a candidate really takes is measured.
func (p *Profile) roughCycles(f *ssa.Func, instr *ssa.Instr, latencies Latencies) float64 {
	const libraryCall = 20
	if callee, direct := ssaedit.Callee(f, instr); direct && !isOwn(p.graph.program.Funcs[callee]) {
		return libraryCall
	}
	switch instr.Kind {
	case ssa.Load:
		return latencies.Load
	case ssa.Store:
		return latencies.Store
	case ssa.MemCopy, ssa.MemMove, ssa.MemSet:
		return libraryCall
	default:
		return 1
	}
}

// Work is what some code has done, by the positions of its loops. The zero position has what lies in none.
type Work map[ir.Position]Effort

// Effort is the iterations of a loop, and its cycles without those of the loops inside it.
type Effort struct{ Iterations, Cycles float64 }

func (w Work) add(pos ir.Position, more Effort, times float64) {
	w[pos] = Effort{w[pos].Iterations + times*more.Iterations, w[pos].Cycles + times*more.Cycles}
}

// positions are sorted, so that sums round alike in every run.
func (w Work) positions() []ir.Position {
	return slices.SortedFunc(maps.Keys(w), func(a, b ir.Position) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

func (w Work) cycles() (sum float64) {
	for _, pos := range w.positions() {
		sum += w[pos].Cycles
	}
	return sum
}

// Done returns the fraction of w's cycles that the given iterations account for. Only the loops in
// iterations count, since the optimiser may have unrolled others away. It is 0 if w has none of them.
func (w Work) Done(iterations map[ir.Position]float64) float64 {
	var done, all float64
	for _, pos := range w.positions() {
		if count, listed := iterations[pos]; listed && w[pos].Iterations > 0 {
			done, all = done+w[pos].Cycles*count/w[pos].Iterations, all+w[pos].Cycles
		}
	}
	return done / max(all, 1)
}

// workOf adds up some blocks with the clean functions that they call. It takes each call of one to be like every other.
func (p *Profile) workOf(c *counted, blocks []ssa.BlockID, times float64) Work {
	work := Work{}
	for _, id := range blocks {
		var home ir.Position
		own := Effort{Cycles: c.cycles[id]}
		if l := c.loopOf[id]; l != nil {
			if home = l.Pos; l.Header == id {
				own.Iterations = c.runs[id]
			}
		}
		work.add(home, own, times)
		for _, callee := range p.cleanCallees(c, id) {
			if callee.work == nil {
				callee.work = p.workOf(callee, callee.blocksIn(nil), 1)
			}
			for _, pos := range callee.work.positions() {
				work.add(cmp.Or(pos, home), callee.work[pos], times*c.runs[id]/callee.runs[0])
			}
		}
	}
	return work
}

// cleanCallees returns, once for each call in a block, those that have run.
func (p *Profile) cleanCallees(c *counted, id ssa.BlockID) []*counted {
	var callees []*counted
	for i := range c.Blocks[id].Instrs {
		callee, direct := ssaedit.Callee(c.Func, &c.Blocks[id].Instrs[i])
		if direct && p.functions[callee] != nil && p.functions[callee].runs[0] > 0 && p.graph.obstacleIn(callee) == nil {
			callees = append(callees, p.functions[callee])
		}
	}
	return callees
}
