package instrument

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// flow indexes the definitions of a function's values. The blocks are in reverse postorder.
type flow struct {
	*ssa.Func
	arrivals [][]ssaedit.Arrival
	instrs   map[ssa.ValueID]*ssa.Instr
	params   map[ssa.ValueID]paramPlace
	homes    map[ssa.ValueID]ssa.BlockID // the block that defines each value
}

type paramPlace struct {
	block ssa.BlockID
	index int
}

func newFlow(f *ssa.Func) *flow {
	fl := &flow{
		Func: f, arrivals: ssaedit.Arrivals(f), instrs: map[ssa.ValueID]*ssa.Instr{}, params: map[ssa.ValueID]paramPlace{},
		homes: map[ssa.ValueID]ssa.BlockID{},
	}
	for id, block := range f.Blocks {
		for index, param := range block.Params {
			fl.params[param], fl.homes[param] = paramPlace{ssa.BlockID(id), index}, ssa.BlockID(id)
		}
		for i := range block.Instrs {
			for _, result := range block.Instrs[i].Results {
				fl.instrs[result], fl.homes[result] = &block.Instrs[i], ssa.BlockID(id)
			}
		}
	}
	return fl
}

// loop is a cycle with one entry.
type loop struct {
	*ssaedit.Loop
	exits []ssa.BlockID // the members that may leave it
}

// loopAt returns nil if a block heads no loop, or one that can be entered elsewhere too.
func (f *flow) loopAt(header ssa.BlockID) *loop {
	l := &loop{Loop: ssaedit.LoopAt(f.Func, f.arrivals, header)}
	if l.Loop == nil {
		return nil
	}
	for id := range l.Members {
		if slices.ContainsFunc(f.Blocks[id].Exit.Edges, func(edge ssa.Edge) bool { return !l.Members[edge.To] }) {
			l.exits = append(l.exits, id)
		}
	}
	return l
}

// steering returns the values from which a loop computes whether to end. It does not look behind loads and calls.
func (f *flow) steering(l *loop) map[ssa.ValueID]bool {
	var pending []ssa.ValueID
	for _, id := range l.exits {
		pending = append(pending, f.Blocks[id].Exit.Args...)
	}
	return f.sourcesOf(pending, func(id ssa.BlockID) bool { return l.Members[id] })
}

// usedValues returns the values that feed a block's exit, or any instruction but a computation that cannot fail.
func (f *flow) usedValues() map[ssa.ValueID]bool {
	var pending []ssa.ValueID
	for _, block := range f.Blocks {
		pending = append(pending, block.Exit.Args...)
		for i := range block.Instrs {
			if instr := &block.Instrs[i]; instr.Kind != ssa.Compute || instr.Operation.Op.CanFail() {
				pending = append(pending, instr.Args...)
			}
		}
	}
	return f.sourcesOf(pending, func(ssa.BlockID) bool { return true })
}

// sourcesOf returns pending and all that it is computed from. It follows the parameters only of blocks that pass.
func (f *flow) sourcesOf(pending []ssa.ValueID, passes func(ssa.BlockID) bool) map[ssa.ValueID]bool {
	sources := map[ssa.ValueID]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		id := pending[0]
		if sources[id] {
			continue
		}
		sources[id] = true
		if instr := f.instrs[id]; instr != nil && instr.Kind == ssa.Compute {
			pending = append(pending, instr.Args...)
		} else if place, ok := f.params[id]; ok && passes(place.block) {
			for _, edge := range f.arrivals[place.block] {
				pending = append(pending, edge.Args[place.index])
			}
		}
	}
	return sources
}

// counts reports whether each iteration adds a constant to one of a loop's parameters.
func (f *flow) counts(l *loop, index int) bool {
	param := f.Blocks[l.Header].Params[index]
	return !slices.ContainsFunc(f.arrivals[l.Header], func(edge ssaedit.Arrival) bool {
		if !l.Members[edge.From] {
			return false
		}
		step := f.instrs[edge.Args[index]]
		if step == nil || step.Kind != ssa.Compute || step.Args[0] != param {
			return true
		}
		adds := step.Operation.Op == arith.Add || step.Operation.Op == arith.Sub || step.Operation.Op == arith.Index
		return !adds || f.Values[step.Args[1]].Kind != ssa.Constant || f.Values[step.Args[1]].Bits == 0
	})
}

// announceLoops adds the hooks for a function's loops, except those that count towards
// their end and so never repeat a state.
func (p *Program) announceLoops(function *ssa.Func) {
	f := newFlow(function)
	var loops, retries []*loop
	var calls []ssa.Instr
	var needs *relevance
	for header, block := range f.Blocks {
		l := f.loopAt(ssa.BlockID(header))
		if l == nil {
			continue
		}
		steers, counted := f.steering(l), false
		for index, param := range block.Params {
			counted = counted || (steers[param] && f.counts(l, index))
		}
		if counted {
			continue
		}
		if needs == nil {
			needs = findRelevance(p.Program, f)
		}
		if f.onlyRetries(p.Program, l, needs) {
			retries = append(retries, l)
		} else {
			loops, calls = append(loops, l), append(calls, p.iteration(f, l, steers, needs))
		}
	}
	for i, l := range loops {
		header := f.Blocks[l.Header]
		header.Instrs = slices.Insert(header.Instrs, 0, calls[i])
	}
	for _, arrivals := range f.arrivals {
		for _, edge := range arrivals {
			p.announceCrossing(function, loops, retries, edge)
		}
	}
	for id := range f.arrivals {
		p.announceJumps(function, loops, ssa.BlockID(id))
	}
}

// announceJumps adds a hook after each call at which an exception or a longjmp may arrive,
// since those leave loops without crossing their exit edges.
func (p *Program) announceJumps(f *ssa.Func, loops []*loop, id ssa.BlockID) {
	var around uint64
	for _, l := range loops {
		around += arith.Bool(l.Members[id])
	}
	block := f.Blocks[id]
	for i := range slices.Backward(block.Instrs) {
		switch call := &block.Instrs[i]; {
		case call.Landing != nil:
			block.Instrs = slices.Insert(block.Instrs, i+1, p.call(f, Landed, call.Pos))
		case ssaedit.CallsSetjmp(p.Program, f, call):
			block.Instrs = slices.Insert(block.Instrs, i+1, p.call(f, Reenter, call.Pos, ssaedit.Constant(f, arith.I64, around)))
		}
	}
}

// iteration returns the call that begins an iteration. It leaves out the values that only say how long to pause,
// unless the loop itself is such a pause.
func (p *Program) iteration(f *flow, l *loop, steers map[ssa.ValueID]bool, needs *relevance) ssa.Instr {
	isPause := slices.ContainsFunc(l.exits, func(id ssa.BlockID) bool { return !needs.exits[id] })
	var steering, others []ssa.ValueID
	for _, param := range f.Blocks[l.Header].Params {
		switch {
		case !needs.values[param] && !isPause:
		case steers[param]:
			steering = append(steering, param)
		default:
			others = append(others, param)
		}
	}
	count := ssaedit.Constant(f.Func, arith.I64, uint64(len(steering)))
	return p.call(f.Func, Iterate, l.Pos, slices.Concat([]ssa.ValueID{count}, steering, others)...)
}

// announceCrossing puts a block on an edge that leaves or enters loops, or repeats one that only retries.
func (p *Program) announceCrossing(f *ssa.Func, loops, retries []*loop, edge ssaedit.Arrival) {
	to, pos := edge.To, f.Blocks[edge.From].Exit.Pos
	var left uint64
	var calls []ssa.Instr
	for _, l := range loops {
		if l.Members[edge.From] && !l.Members[to] {
			left++
		} else if l.Header == to && !l.Members[edge.From] {
			calls = append(calls, p.call(f, EnterLoop, pos))
		}
	}
	if left > 0 {
		calls = slices.Insert(calls, 0, p.call(f, LeaveLoops, pos, ssaedit.Constant(f, arith.I64, left)))
	}
	if slices.ContainsFunc(retries, func(l *loop) bool { return l.Header == to && l.Members[edge.From] }) {
		calls = append(calls, p.call(f, Retry, pos))
	}
	if calls != nil {
		between := f.NewBlock()
		*f.Blocks[between] = ssa.Block{Instrs: calls, Exit: ssa.Exit{Kind: ssa.Jump, Edges: []ssa.Edge{*edge.Edge}, Pos: pos}}
		*edge.Edge = ssa.Edge{To: between}
	}
}
