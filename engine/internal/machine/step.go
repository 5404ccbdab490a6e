package machine

import (
	"bytes"
	"context"

	"github.com/weft/weft/engine/internal/packed"
	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/engine/internal/program"
)

// Rows is tuples as words, one after another.
type Rows struct {
	Count int
	Words []uint64
}

// Delta is the changes of one input relation.
type Delta struct {
	Relation       *program.Relation
	Added, Removed Rows
}

// Result is the net changes of one observed relation, their rows in any order. Of a relation without
// outputs it has only how many there are.
type Result struct {
	Relation       *program.Relation
	Added, Removed packed.Rows
}

// Step applies changes of input relations, of which none may be both added and removed.
func (m *Machine) Step(ctx context.Context, changes []Delta) ([]Result, error) {
	if !m.stepped {
		facts, err := m.encodeFacts(ctx)
		if err != nil {
			return nil, err
		}
		changes = append(facts, changes...)
	}
	m.stepped = true

	// All of a relation's removals must come before its insertions.
	request := message{}.with(requestStep, uint64(2*len(changes)))
	for _, change := range changes {
		request = request.withSection(change.Relation, plan.Remove, change.Removed)
	}
	for _, change := range changes {
		request = request.withSection(change.Relation, plan.Insert, change.Added)
	}
	results := stepResults{plan: m.plan}
	if err := m.ask(ctx, request, results.receive); err != nil {
		return nil, err
	}
	return results.deltas, nil
}

func (m message) withSection(r *program.Relation, effect plan.Effect, rows Rows) message {
	return m.with(uint64(r.ID), uint64(effect), uint64(rows.Count)).with(rows.Words...)
}

// stepResults collects a reply that has two sections for each relation: the removed rows, and
// then the added ones. A section is a frame that announces it, and frames of its words,
// each after a word that says whether they are narrow.
type stepResults struct {
	plan    *plan.Plan
	deltas  []Result
	filling *packed.Rows
	missing int // words
}

func (r *stepResults) receive(frame message) {
	if r.missing > 0 {
		r.missing -= r.filling.Keep(bytes.Clone(frame[wordBytes:]), frame.word(0) != 0)
		return
	}
	relation, effect, count := r.plan.Relations[frame.word(0)], plan.Effect(frame.word(1)), int(frame.word(2))
	if effect == plan.Remove {
		r.deltas = append(r.deltas, Result{Relation: relation})
		r.filling = &r.deltas[len(r.deltas)-1].Removed
	} else {
		r.filling = &r.deltas[len(r.deltas)-1].Added
	}
	if len(relation.Outputs) > 0 {
		r.missing = count * len(relation.Columns)
	}
	*r.filling = packed.Rows{Count: count, Arity: len(relation.Columns)}
}

func (m *Machine) encodeFacts(ctx context.Context) ([]Delta, error) {
	var facts []Delta
	for _, r := range m.plan.Relations {
		if len(r.Facts) == 0 {
			continue
		}
		var values []program.Value
		for _, tuple := range r.Facts {
			values = append(values, tuple...)
		}
		words, err := m.Encode(ctx, values)
		if err != nil {
			return nil, err
		}
		facts = append(facts, Delta{Relation: r, Added: Rows{len(r.Facts), words}})
	}
	return facts, nil
}
