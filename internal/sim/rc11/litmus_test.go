package rc11_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

func TestWeakRunsShowExactlyHerdsStates(t *testing.T) {
	const leastRuns, mostRuns = 150, 20_000
	for _, test := range readLitmus(t) {
		if test.race {
			continue
		}
		t.Run(test.name, func(t *testing.T) {
			unseen := slices.Clone(test.states)
			for seed := 0; seed < leastRuns || len(unseen) > 0 && seed < mostRuns; seed++ {
				m := newMachine(t, weak(seed))
				state := test.run(m, seed, m.do)
				if !slices.Contains(test.states, state) {
					t.Fatalf("seed %d ends in %s, which RC11 forbids", seed, state)
				}
				if len(m.Races()) > 0 {
					t.Fatalf("seed %d invents a race:\n%s", seed, m.Races()[0])
				}
				unseen = slices.DeleteFunc(unseen, func(other string) bool { return other == state })
			}
			if len(unseen) > 0 {
				t.Errorf("no run ends in %q", unseen)
			}
		})
	}
}

func TestRacyLitmusTestsAreCaught(t *testing.T) {
	for _, test := range readLitmus(t) {
		caught := false
		for seed := 0; test.race && !caught && seed < 5000; seed++ {
			m := newMachine(t, weak(seed))
			test.run(m, seed, m.do)
			caught = len(m.Races()) > 0
		}
		if caught != test.race {
			t.Errorf("no run of %s races", test.name)
		}
	}
}

func TestLitmusTracesValidate(t *testing.T) {
	for _, test := range readLitmus(t) {
		for seed := range 8 {
			options := rc11.Options{Model: consistency.Model(min(seed, 1)), Seed: uint64(seed)}
			recorded := record(options)
			options.Observer = recorded
			m := newMachine(t, options)
			test.run(m, seed, m.do)
			if err := recorded.validate(t); err != nil {
				t.Fatalf("%s, seed %d: %v\n%s", test.name, seed, err, &recorded.text)
			}
		}
	}
}

// impostor makes an engine that ignores orderings look, in its trace, like one that keeps them.
type impostor struct {
	*recording
	claimed    *sim.Action
	lastSeqCst sim.Occurrence
}

func (i *impostor) perform(m *machine, thread sim.ThreadID, action *sim.Action) sim.Outcome {
	i.claimed = action
	weakened := *action
	switch contract := action.Contract.(type) {
	case ir.Atomic:
		weakened.Contract = contractOf(ir.Monotonic)
	case ir.RMW:
		contract.Access.Ordering = ir.Monotonic
		weakened.Contract = contract
	case ir.CompareExchange:
		weakened.Contract = ir.CompareExchange{Success: ir.Monotonic, Failure: ir.Monotonic}
	case ir.FenceContract:
		weakened.Contract = ir.FenceContract{Ordering: ir.Acquire, Scope: ir.Scope{Kind: ir.SingleThreadScope}}
	}
	return m.do(thread, &weakened)
}

func (i *impostor) Linearized(l *sim.Linearization) sim.Occurrence {
	l.Action = i.claimed
	if effectiveOrdering(l.Action, l.Outcome) != ir.SeqCst {
		return i.recording.Linearized(l)
	}
	l.SeqCstPredecessor = i.lastSeqCst
	i.lastSeqCst = i.recording.Linearized(l)
	return i.lastSeqCst
}

func TestValidationRejectsWhatHerdForbids(t *testing.T) {
	forbidden := 0
	for _, test := range readLitmus(t) {
		for seed := 0; !test.race && seed < 60; seed++ {
			options := weak(seed)
			cheat := &impostor{recording: record(options)}
			options.Observer = cheat
			m := newMachine(t, options)
			state := test.run(m, seed, func(thread sim.ThreadID, action *sim.Action) sim.Outcome {
				return cheat.perform(m, thread, action)
			})
			// Validation says nothing of plain accesses, whose values a race can spoil.
			if slices.Contains(test.states, state) || len(m.Races()) > 0 {
				continue
			}
			forbidden++
			if cheat.validate(t) == nil {
				t.Fatalf("%s ends in %s, yet its trace validates:\n%s", test.name, state, &cheat.text)
			}
		}
	}
	if forbidden < 100 {
		t.Errorf("only %d runs ended in a forbidden state", forbidden)
	}
}
