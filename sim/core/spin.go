package core

import (
	"encoding/binary"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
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
	for f := t.top(); f.Frame != nil; f = f.below() {
		w.state = t.functionOf(f).body.appendState(w.state, f)
	}
	if w.visits == nil {
		w.visits = map[string]spinProgress{}
	}
	before, seen := w.visits[string(w.state)]
	w.visits[string(w.state)] = w.progress
	if !seen || before.atomicReads == w.progress.atomicReads {
		return nil
	}
	return nil
}

func (b *body) appendState(state []byte, f frame) []byte {
	if b.live == nil {
		b.findLiveRegisters()
	}
	state = binary.AppendUvarint(state, uint64(b.ID))
	state = binary.AppendUvarint(state, uint64(f.At))
	for r := range b.live[f.At].EachSet() {
		state = binary.AppendUvarint(state, f.Registers()[r])
	}
	return state
}

// registerSet holds the variables that may be read before they are written.
type registerSet = bitset.BitSet

func (b *body) findLiveRegisters() {
	instrs := b.Program.Instrs()
	b.live = make([]registerSet, len(instrs))
	for grown := true; grown; {
		grown = false
		for pc := len(instrs) - 1; pc >= 0; pc-- {
			live := b.liveBefore(code.PC(pc), &instrs[pc])
			grown = grown || live.Count() > b.live[pc].Count()
			b.live[pc] = live
		}
	}
}

func (b *body) liveBefore(pc code.PC, in *code.Instr) (live registerSet) {
	var successors []code.PC
	uses, results := []code.Register{in.A, in.B, in.C}, []code.Register{in.Dst}
	switch {
	case in.Kind == code.Switch:
		successors = append(successors, b.Program.Table(in)...)
	case in.Branches() && in.Target != code.Open:
		successors = append(successors, in.Target)
	case in.Kind == code.Exit || in.Kind == code.Return:
		var args []code.Register
		args, results = b.Program.Exchanged(in)
		uses = append(uses, args...)
	}
	if in.Continues() {
		successors = append(successors, pc+1)
	}
	for _, successor := range successors {
		live.InPlaceUnion(&b.live[successor])
	}
	for _, r := range results {
		live.Clear(uint(r))
	}
	for _, r := range uses {
		live.SetTo(uint(r), b.Program.Class(r) == code.Variable)
	}
	return live
}
