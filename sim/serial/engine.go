package serial

import (
	"context"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/failure"
)

// slot is an output's token in the present iteration.
type slot struct {
	value uint64
	full  bool
}

func filled(value uint64) slot { return slot{value, true} }

type engine struct {
	schedule  *Schedule
	strand    sim.Strand
	chooser   Chooser // may be nil
	maxCycles uint64
	slots     []slot
	action    sim.Action

	firings uint64
	actions int
	changes int // the actions that changed memory
}

// NewEngine returns an engine in which every firing takes a cycle of its own. It performs all
// its accesses on strand, and tells it whenever a loop is back where it was and has changed
// nothing. Unlike other engines it may be launched again after an error.
//
// The chooser orders the lanes of each per-lane access. If it is nil they go upwards.
func (s *Schedule) NewEngine(strand sim.Strand, chooser Chooser, maxCycles uint64) sim.Engine {
	return &engine{schedule: s, strand: strand, chooser: chooser, maxCycles: maxCycles, slots: slices.Clone(s.slots)}
}

// Launch implements [sim.Engine].
func (e *engine) Launch(ctx context.Context, params, results []uint64) (sim.Counts, error) {
	g := e.schedule.graph
	if err := failure.CheckArity(params, results, len(g.Params), len(g.Results)); err != nil {
		return sim.Counts{}, err
	}
	for i, param := range g.Params {
		e.slots[i] = filled(params[i] & param.Type.Mask())
	}
	e.firings = 0
	if err := e.runSteps(ctx, e.schedule.top.steps); err != nil {
		return sim.Counts{}, err
	}
	for i, result := range e.schedule.results {
		results[i] = e.slots[result].value
	}
	return sim.Counts{Cycles: e.firings, Firings: e.firings}, nil
}

func (e *engine) runSteps(ctx context.Context, steps []step) error {
	for i := range steps {
		var err error
		switch s := &steps[i]; {
		case s.inner != nil:
			err = e.runLoop(ctx, s.inner)
		case s.lanes != nil:
			err = e.fireLanes(s.lanes)
		default:
			err = e.fire(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runLoop goes once through a loop that is not entered, which empties its slots.
func (e *engine) runLoop(ctx context.Context, l *loop) error {
	const iterationsPerPoll = 1024
	for i := range l.heads {
		e.enter(&l.heads[i])
	}
	var past history
	for iteration := 1; ; iteration++ {
		past.add(e, l)
		if err := e.runSteps(ctx, l.steps); err != nil {
			return err
		}
		if phase := e.slots[l.phase]; !phase.full || phase.value == 0 {
			return nil
		}
		e.repeat(l)
		if actions, seen := past.actionsSinceSame(e, l); seen {
			if err := e.strand.Spun(actions, l.site); err != nil {
				return err
			}
		}
		if e.firings > e.maxCycles {
			return failure.Overrun("the kernel", l.site.Pos, e.maxCycles, nil)
		}
		if iteration%iterationsPerPoll == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func (e *engine) enter(head *step) {
	switch {
	case head.Kind != ir.Stream:
		e.slots[head.out] = e.slots[head.in[0]]
	case e.allFull(head.in):
		e.count(head, e.value(head, 0))
	default:
		e.empty(head)
	}
}

// repeat begins another iteration.
func (e *engine) repeat(l *loop) {
	for i := range l.heads {
		head := &l.heads[i]
		before := e.slots[head.out].value
		switch head.Kind {
		case ir.Stream:
			e.count(head, (before+e.value(head, 2))&head.Type.Mask())
		case ir.Carry:
			e.slots[head.out] = e.slots[head.in[2]]
		}
	}
	e.firings += uint64(len(l.heads))
}

func (e *engine) count(stream *step, index uint64) {
	phase, _ := stream.Operation.Eval(index, e.value(stream, 1), 0) // a comparison cannot fail
	e.slots[stream.out], e.slots[stream.out+1] = filled(index), filled(phase)
}

func (e *engine) value(s *step, input int) uint64 { return e.slots[s.in[input]].value }

func (e *engine) allFull(inputs []slotID) bool {
	for _, in := range inputs {
		if !e.slots[in].full {
			return false
		}
	}
	return true
}

func (e *engine) empty(s *step) { clear(e.slots[s.out : s.out+s.outs]) }

func (e *engine) fire(s *step) error {
	awaited := s.in
	if s.Kind == ir.Mux {
		awaited = s.in[:1]
	}
	e.empty(s)
	if !e.allFull(awaited) {
		return nil
	}
	e.firings++
	switch s.Kind {
	case ir.Start, ir.Sync:
		e.slots[s.out] = filled(0)
	case ir.Constant, ir.After:
		e.slots[s.out] = e.slots[s.in[1]]
	case ir.Demux:
		e.slots[s.out+slotID(e.value(s, 0))] = e.slots[s.in[1]]
	case ir.Mux:
		e.slots[s.out] = e.slots[s.in[1+e.value(s, 0)]]
	case ir.Compute:
		return e.compute(s)
	case ir.Trap:
		return &ir.Error{Pos: s.Pos, Cause: failure.Trap(s.Note)}
	default:
		return e.perform(s)
	}
	return nil
}

func (e *engine) compute(s *step) error {
	var operands [3]uint64
	for i := range s.in {
		operands[i] = e.value(s, i)
	}
	result, err := s.Operation.Eval(operands[0], operands[1], operands[2])
	if err != nil {
		return &ir.Error{Pos: s.Pos, Cause: err}
	}
	e.slots[s.out] = filled(result)
	return nil
}

func (e *engine) perform(s *step) error {
	action := &e.action
	*action = sim.Action{Kind: s.Kind, Contract: s.Contract, Type: s.Type, MMIO: s.MMIO, Site: s.site}
	switch s.Kind {
	case ir.Load:
		action.Address = e.value(s, 0)
	case ir.Store, ir.AtomicRMW:
		action.Address, action.Operand = e.value(s, 0), e.value(s, 1)
	case ir.CmpXchg:
		action.Address, action.Expected, action.Operand = e.value(s, 0), e.value(s, 1), e.value(s, 2)
	}
	outcome, err := e.strand.Perform(action)
	if err != nil {
		return err
	}
	e.actions++
	if sim.ChangesMemory(action, outcome) {
		e.changes++
	}
	e.slots[s.out+s.outs-1] = filled(0)
	if s.outs > 1 {
		e.slots[s.out] = filled(outcome.Value)
	}
	if s.Kind == ir.CmpXchg {
		e.slots[s.out+1] = filled(arith.Bool(outcome.Success))
	}
	return nil
}
