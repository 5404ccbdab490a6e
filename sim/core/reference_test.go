package core

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// outcome is all that a generated function does.
type outcome struct {
	results              [4]uint64
	array                [arrayBytes]byte
	cycles, instructions uint64
}

// reference walks a generated program's SSA, and goes cycle by cycle through the rules in
// docs/reference/host-core.md. The array is at address 0.
type reference struct {
	outcome
	program *ssa.Program
	costs   Costs
	memory  *erraticMemory // may be nil

	issued   int // in this cycle
	accessed bool
	values   []value // of the running function
	buffer   []entry
}

type value struct {
	word    uint64
	left    uint64 // the cycles until it is ready, of those in which the core is not held
	arrives uint64 // if it is late
}

type entry struct {
	block, leaves uint64
	has           [64]bool
}

func (r *reference) run(f *ssa.Func, args []uint64) outcome {
	copy(r.results[:], r.call(f, args))
	r.emptyBuffer()
	return r.outcome
}

// pass lets cycles go by in which the pipeline moves.
func (r *reference) pass(cycles uint64) {
	for range cycles {
		r.cycles++
		r.issued, r.accessed = 0, false
		for i := range r.values {
			r.values[i].left -= min(r.values[i].left, 1)
		}
	}
}

func (r *reference) holdUntil(cycle uint64) { r.cycles = max(r.cycles, cycle) }

func (r *reference) emptyBuffer() {
	for _, e := range r.buffer {
		r.holdUntil(e.leaves)
	}
}

// issue finds an instruction's cycle.
func (r *reference) issue(operands values, isAccess bool) {
	isInFlight := func(id ssa.ValueID) bool { return r.values[id].left > 0 }
	for slices.ContainsFunc(operands, isInFlight) || r.issued == r.costs.IssueWidth || isAccess && r.accessed {
		r.pass(1)
	}
	for _, id := range operands {
		r.holdUntil(r.values[id].arrives)
	}
	r.issued++
	r.accessed = r.accessed || isAccess
}

func (r *reference) awaitLateLoads() {
	for _, v := range r.values {
		r.holdUntil(v.arrives)
	}
}

func (r *reference) branch(operands values, taken bool) {
	r.issue(operands, false)
	r.awaitLateLoads()
	r.pass(1 + arith.Bool(taken)*r.costs.Bubble)
}

func (r *reference) call(f *ssa.Func, args []uint64) []uint64 {
	r.values = make([]value, len(f.Values))
	for id, v := range f.Values {
		r.values[id].word = v.Bits
	}
	for i, word := range args {
		r.values[i].word = word
	}
	for id := ssa.BlockID(0); ; {
		block := f.Blocks[id]
		for _, instr := range block.Instrs {
			r.perform(f, instr)
		}
		r.instructions += uint64(len(block.Instrs)) + 1
		if block.Exit.Kind == ssa.Return {
			r.branch(block.Exit.Args, true)
			return r.read(block.Exit.Args)
		}
		edge := r.choose(block.Exit)
		r.branch(block.Exit.Args, edge.To != id+1 || block.Exit.Kind == ssa.Switch)
		id = edge.To
		before := slices.Clone(r.values)
		for i, arg := range edge.Args {
			r.values[f.Blocks[id].Params[i]] = before[arg]
		}
	}
}

func (r *reference) choose(exit ssa.Exit) ssa.Edge {
	switch exit.Kind {
	case ssa.Branch:
		return exit.Edges[1-r.values[exit.Args[0]].word]
	case ssa.Switch:
		if i := slices.Index(exit.Cases, r.values[exit.Args[0]].word); i >= 0 {
			return exit.Edges[i]
		}
	}
	return exit.Edges[len(exit.Edges)-1]
}

func (r *reference) read(ids values) []uint64 {
	var words []uint64
	for _, id := range ids {
		words = append(words, r.values[id].word)
	}
	return words
}

func (r *reference) perform(f *ssa.Func, instr ssa.Instr) {
	args := append(r.read(instr.Args), 0, 0)
	switch op := instr.Operation.Op; instr.Kind {
	case ssa.Load:
		r.issue(instr.Args, true)
		r.values[instr.Results[0]] = r.load(args[0], f.Values[instr.Results[0]].Type)
	case ssa.Store:
		r.issue(instr.Args, true)
		r.store(args[0], binary.LittleEndian.AppendUint64(nil, args[1])[:f.Values[instr.Args[1]].Type.Bytes()])
	case ssa.AtomicRMW:
		r.issue(instr.Args, true)
		r.awaitLateLoads()
		r.emptyBuffer()
		r.values[instr.Results[0]] = value{word: binary.LittleEndian.Uint64(r.array[args[0]:])}
		binary.LittleEndian.PutUint64(r.array[args[0]:], args[1])
		r.cycles += r.delay(r.cycles, args[0], 8, true)
		r.pass(r.costs.Atomic)
	case ssa.MemMove, ssa.MemSet:
		r.issue(instr.Args, true)
		r.awaitLateLoads()
		r.bulk(instr.Kind, args[0], args[1], args[2])
		r.pass(1)
	case ssa.Call:
		r.branch(instr.Args, true)
		callers := r.values
		result := r.call(r.program.Funcs[args[0]], args[1:3])[0]
		r.values = callers
		for i := range callers {
			callers[i].left = 0
		}
		callers[instr.Results[0]] = value{word: result}
	case ssa.Compute:
		if op == arith.Copy || op == arith.ZExt {
			r.values[instr.Results[0]] = r.values[instr.Args[0]]
			return
		}
		r.issue(instr.Args, false)
		word, _ := instr.Operation.Eval(args[0], args[1], args[2])
		r.values[instr.Results[0]] = value{word: word, left: r.costs.Operations[op]}
	}
}

func (r *reference) delay(cycle, address, size uint64, write bool) uint64 {
	if r.memory == nil {
		return 0
	}
	return r.memory.delay(cycle, address, size, write)
}

// entryFor returns nil if the store buffer has none for an address.
func (r *reference) entryFor(address uint64) *entry {
	r.buffer = slices.DeleteFunc(r.buffer, func(e entry) bool { return e.leaves <= r.cycles })
	for i := range r.buffer {
		if r.buffer[i].block == address/64 {
			return &r.buffer[i]
		}
	}
	return nil
}

func (e *entry) flags(address, size uint64) []bool {
	return e.has[address%64 : min(address%64+size, 64)]
}

func (r *reference) load(address uint64, of arith.Type) value {
	size := uint64(of.Bytes())
	loaded := value{word: binary.LittleEndian.Uint64(r.array[address:]) & of.Mask(), left: r.costs.Load}
	delay, e := r.delay(r.cycles, address, size, false), r.entryFor(address)
	if isForwarded := e != nil && !slices.Contains(e.flags(address, size), false); delay > 0 && !isForwarded {
		loaded.arrives = r.cycles + r.costs.Load + delay
	}
	return loaded
}

func (r *reference) store(address uint64, data []byte) {
	copy(r.array[address:], data)
	delay, e := r.delay(r.cycles, address, uint64(len(data)), true), r.entryFor(address)
	if delay == 0 {
		return
	}
	if e == nil {
		r.buffer = append(r.buffer, entry{block: address / 64})
		e = &r.buffer[len(r.buffer)-1]
	}
	e.leaves = max(e.leaves, r.cycles+delay)
	copy(e.flags(address, uint64(len(data))), slices.Repeat([]bool{true}, len(data)))
	for len(r.buffer) > r.costs.StoreBuffer {
		r.cycles++
		r.entryFor(address)
	}
}

// bulk holds the core for all but the last of its cycles.
func (r *reference) bulk(kind ssa.InstrKind, to, from, size uint64) {
	words, moved, done := (size+7)/8, uint64(0), uint64(0)
	askForLines := func(address uint64, write bool) {
		for end := address + size; address < end && r.memory != nil; {
			line := uint64(r.memory.LineBytes())
			part := min(end, (address/line+1)*line) - address
			if delay := r.delay(r.cycles+moved/8, address, part, write); delay > 0 {
				done = max(done, r.cycles+(moved+part)/8+delay)
			}
			address, moved = address+part, moved+part
		}
	}
	cycles := words
	if kind == ssa.MemSet {
		copy(r.array[to:], bytes.Repeat([]byte{byte(from)}, int(size)))
	} else {
		copy(r.array[to:], r.array[from:from+size])
		askForLines(from, false)
		cycles += max(words, r.costs.Load)
	}
	askForLines(to, true)
	if size > 0 {
		r.holdUntil(max(done, r.cycles+cycles-1))
	}
}
