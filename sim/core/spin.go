package core

import (
	"encoding/binary"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

// spinWatcher finds loop iterations that change nothing. It needs no notion of a loop:
// a thread that has only read since it last stood at the same instruction, with the same
// calls and the same live values, has gone round one. As a strand it also sees the
// actions of the thread's kernels and builtins.
type spinWatcher struct {
	sim.Strand
	progress spinProgress
	visits   map[string]spinProgress // by state, since the last effect
	state    []byte
}

type spinProgress struct{ actions, atomicReads int }

func (w *spinWatcher) Perform(action *sim.Action) (sim.Outcome, error) {
	outcome, err := w.Strand.Perform(action)
	w.progress.actions++
	_, plain := action.Contract.(ir.Plain)
	switch {
	case sim.ChangesMemory(action, outcome):
		clear(w.visits)
	case !plain && action.Kind != ir.Fence:
		w.progress.atomicReads++
	}
	return outcome, err
}

func (w *spinWatcher) Touch(address memory.Address, size uint64, write bool, site *sim.Site) error {
	if write {
		clear(w.visits)
	}
	return w.Strand.Touch(address, size, write, site)
}

// NoteEffect says that the thread has changed something other than memory and registers.
func (t *Thread) NoteEffect() {
	if t.spins != nil {
		clear(t.spins.visits)
	}
}

// noticeSpin comes before each instruction that may read an atomic object.
func (t *Thread) noticeSpin() error {
	if t.spins == nil {
		return nil
	}
	return t.spins.visit(t)
}

func (w *spinWatcher) visit(t *Thread) error {
	w.state = w.state[:0]
	for f := t.top; f != nil; f = f.below {
		w.state = f.appendState(w.state)
	}
	if w.visits == nil {
		w.visits = map[string]spinProgress{}
	}
	before, seen := w.visits[string(w.state)]
	w.visits[string(w.state)] = w.progress
	if !seen || before.atomicReads == w.progress.atomicReads {
		return nil
	}
	return w.Spun(w.progress.actions-before.actions, t.Site(""))
}

func (f *frame) appendState(state []byte) []byte {
	point := f.function.code.pointOf(f.at)
	state = binary.AppendUvarint(state, uint64(f.function.id))
	state = binary.AppendUvarint(state, uint64(point.index))
	for r := range point.live.EachSet() {
		state = binary.AppendUvarint(state, f.registers[r])
	}
	return state
}

// programPoint is the place before an instruction.
type programPoint struct {
	index int
	live  bitset.BitSet // the registers that may be read before they are written
}

func (b *bytecode) pointOf(in *instruction) *programPoint {
	if b.points == nil {
		b.findLiveRegisters()
	}
	return b.points[in]
}

func (b *bytecode) findLiveRegisters() {
	b.points = make(map[*instruction]*programPoint, len(b.instructions))
	for i := range b.instructions {
		b.points[&b.instructions[i]] = &programPoint{index: i}
	}
	for grown := true; grown; {
		grown = false
		for i := len(b.instructions) - 1; i >= 0; i-- {
			in := &b.instructions[i]
			var live bitset.BitSet
			for _, successor := range in.successors() {
				live.InPlaceUnion(&b.points[successor].live)
			}
			in.eachDefinition(func(r *register) { live.Clear(uint(*r)) })
			in.eachUse(func(r *register) { live.Set(uint(*r)) })
			point := b.points[in]
			grown = grown || live.Count() > point.live.Count()
			point.live = live
		}
	}
}

func (in *instruction) successors() []*instruction {
	switch {
	case in.op == opReturn, in.op == opTrap:
		return nil
	case in.op == opJump:
		return []*instruction{in.taken}
	case in.taken != nil:
		return []*instruction{in.taken, in.next}
	case in.op == opDenseSwitch, in.op == opSparseSwitch:
		return append([]*instruction{in.next}, in.site.targets...)
	default:
		return []*instruction{in.next}
	}
}
