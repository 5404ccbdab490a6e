package instrument

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// onlyRetries reports whether a loop has this form, however it is written:
//
//	old = load(object); do { ... } while (!compare_exchange(object, &old, ...));
//
// and its failed iterations leave nothing behind. An execution in which it repeats is then like one
// in which the load reads what the last failed compare-exchange did, so one iteration is enough.
func (f *flow) onlyRetries(program *ssa.Program, l *loop, needs *relevance) bool {
	params := f.Blocks[l.Header].Params
	isNeeded := func(param ssa.ValueID) bool { return needs.values[param] }
	index := slices.IndexFunc(params, isNeeded)
	if index < 0 || slices.ContainsFunc(params[index+1:], isNeeded) {
		return false
	}
	exchange, home := f.onlyExchange(l)
	if exchange == nil || !f.leavesNothing(program, l, exchange, home) || !f.isInvariant(l, exchange.Args[0]) {
		return false
	}
	return !slices.ContainsFunc(f.arrivals[l.Header], func(edge ssaedit.Arrival) bool {
		if l.Members[edge.From] {
			return !f.followsFailure(edge, index, exchange)
		}
		return !f.loadsJustBefore(edge, index, exchange)
	})
}

func (f *flow) onlyExchange(l *loop) (exchange *ssa.Instr, home ssa.BlockID) {
	for id := range l.Members {
		for i := range f.Blocks[id].Instrs {
			if instr := &f.Blocks[id].Instrs[i]; instr.Kind == ssa.CmpXchg && exchange != nil {
				return nil, 0
			} else if instr.Kind == ssa.CmpXchg {
				exchange, home = instr, id
			}
		}
	}
	return exchange, home
}

// leavesNothing reports whether a failed iteration has no lasting effect. Besides the exchange, the
// loop may either load, or make plain stores that every iteration overwrites before the loop can end.
func (f *flow) leavesNothing(program *ssa.Program, l *loop, exchange *ssa.Instr, home ssa.BlockID) bool {
	always := map[ssa.BlockID]bool{l.Header: true}
	for block := f.Blocks[l.Header]; block.Exit.Kind == ssa.Jump && !always[block.Exit.Edges[0].To]; {
		always[block.Exit.Edges[0].To], block = true, f.Blocks[block.Exit.Edges[0].To]
	}
	var loads, stores bool
	for id := range l.Members {
		for i := range f.Blocks[id].Instrs {
			instr := &f.Blocks[id].Instrs[i]
			_, plain := instr.Contract.(ir.Plain)
			switch {
			case instr == exchange, isIdle(program, f.Func, instr):
			case instr.Kind == ssa.Load && !instr.MMIO:
				loads = true
			case instr.Kind == ssa.Store && plain && !instr.MMIO && always[id] && always[home] && f.isInvariant(l, instr.Args[0]):
				stores = true
			default:
				return false
			}
		}
	}
	return !loads || !stores
}

func (f *flow) isInvariant(l *loop, id ssa.ValueID) bool {
	for source := range f.sourcesOf([]ssa.ValueID{id}, func(ssa.BlockID) bool { return false }) {
		if home, isLocal := f.homes[source]; isLocal && l.Members[home] && (f.instrs[source] == nil || f.instrs[source].Kind != ssa.Compute) {
			return false
		}
	}
	return true
}

// origin looks through changes of type.
func (f *flow) origin(id ssa.ValueID) ssa.ValueID {
	for {
		instr := f.instrs[id]
		if instr == nil || instr.Kind != ssa.Compute || instr.Operation.Op != arith.Bitcast {
			return id
		}
		id = instr.Args[0]
	}
}

// followsFailure reports whether an edge carries the value that a compare-exchange has read, and only if that failed.
// Clang's code merges the two outcomes, and then branches again.
func (f *flow) followsFailure(edge ssaedit.Arrival, index int, exchange *ssa.Instr) bool {
	carried := f.origin(edge.Args[index])
	if place, merges := f.params[carried]; merges {
		onFailure := slices.DeleteFunc(slices.Clone(f.arrivals[place.block]), func(in ssaedit.Arrival) bool { return f.outcomeOn(in, exchange) == 1 })
		if len(onFailure) != 1 {
			return false
		}
		carried = f.origin(onFailure[0].Args[place.index])
	}
	return carried == exchange.Results[0] && f.outcomeOn(edge, exchange) == 0
}

// outcomeOn returns whether a compare-exchange has succeeded when an edge is taken, or -1 if that is not known.
func (f *flow) outcomeOn(edge ssaedit.Arrival, exchange *ssa.Instr) int {
	for f.Blocks[edge.From].Exit.Kind == ssa.Jump {
		if len(f.arrivals[edge.From]) != 1 {
			return -1
		}
		edge = f.arrivals[edge.From][0]
	}
	exit := &f.Blocks[edge.From].Exit
	if exit.Kind != ssa.Branch {
		return -1
	}
	onFailure, known := f.evaluate(exit.Args[0], exchange.Results[1], 0)
	onSuccess, _ := f.evaluate(exit.Args[0], exchange.Results[1], 1)
	if !known || onFailure == onSuccess {
		return -1
	}
	return int(arith.Bool(edge.Edge == &exit.Edges[1-onSuccess]))
}

// evaluate computes a value that depends only on one other.
func (f *flow) evaluate(id, variable ssa.ValueID, word uint64) (result uint64, known bool) {
	instr := f.instrs[id]
	switch {
	case id == variable:
		return word, true
	case instr == nil || instr.Kind != ssa.Compute:
		return f.Values[id].Bits, f.Values[id].Kind == ssa.Constant
	}
	var operands [3]uint64
	for i, arg := range instr.Args {
		if i > 0 && f.Values[arg].Kind != ssa.Constant {
			return 0, false
		}
		if operands[i], known = f.evaluate(arg, variable, word); !known {
			return 0, false
		}
	}
	result, err := instr.Operation.Eval(operands[0], operands[1], operands[2])
	return result, err == nil
}

// loadsJustBefore reports whether an edge carries a load of the exchanged object that nothing else uses, that
// nothing shared follows, and that orders no more than a failed exchange does.
func (f *flow) loadsJustBefore(edge ssaedit.Arrival, index int, exchange *ssa.Instr) bool {
	for id := edge.Args[index]; ; id = f.instrs[id].Args[0] {
		if f.countUses(id) != 1 {
			return false
		}
		if f.origin(id) == id {
			break
		}
	}
	load, failure := f.instrs[f.origin(edge.Args[index])], exchange.Contract.(ir.CompareExchange).Failure
	if load == nil || load.Kind != ssa.Load || !f.areEqual(load.Args[0], exchange.Args[0]) {
		return false
	}
	access, atomic := load.Contract.(ir.Atomic)
	return atomic && access.Ordering <= failure && f.lastSharedBefore(edge) == load
}

// lastSharedBefore returns the last atomic or call before an edge, or nil if a branch or a join lies between.
func (f *flow) lastSharedBefore(edge ssaedit.Arrival) *ssa.Instr {
	for ; f.Blocks[edge.From].Exit.Kind == ssa.Jump; edge = f.arrivals[edge.From][0] {
		instrs := f.Blocks[edge.From].Instrs
		for i := len(instrs) - 1; i >= 0; i-- {
			if _, atomic := ir.AccessOf(instrs[i].Contract); atomic || instrs[i].Kind == ssa.Call {
				return &instrs[i]
			}
		}
		if len(f.arrivals[edge.From]) != 1 {
			break
		}
	}
	return nil
}

func (f *flow) countUses(id ssa.ValueID) (uses int) {
	for _, block := range f.Blocks {
		ssaedit.EachUse(block, func(used *ssa.ValueID) { uses += int(arith.Bool(*used == id)) })
	}
	return uses
}

// areEqual compares addresses, which are computed anew at each use.
func (f *flow) areEqual(a, b ssa.ValueID) bool {
	first, second := f.instrs[a], f.instrs[b]
	switch {
	case a == b:
		return true
	case first == nil || second == nil:
		return f.Values[a].Kind != ssa.Local && f.Values[a] == f.Values[b]
	default:
		isIndex := func(instr *ssa.Instr) bool { return instr.Kind == ssa.Compute && instr.Operation.Op == arith.Index }
		return isIndex(first) && isIndex(second) && slices.EqualFunc(first.Args, second.Args, f.areEqual)
	}
}
