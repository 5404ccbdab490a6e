package machine

import (
	"context"

	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/engine/internal/program"
)

// Rows is tuples as words, one after another.
type Rows struct {
	Count int
	Words []uint64
}

// Delta is the changes of one relation.
type Delta struct {
	Relation       *program.Relation
	Added, Removed Rows
}

// Step applies changes of input relations, of which none may be both added and removed.
// It returns the net changes of the observed relations, their rows in any order. Of a relation
// without outputs it returns only how many there are.
func (m *Machine) Step(ctx context.Context, changes []Delta) ([]Delta, error) {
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
// then the added ones. A section is a frame that announces it, and frames of its words.
type stepResults struct {
	plan    *plan.Plan
	deltas  []Delta
	filling *Rows
	missing int // words
}

func (r *stepResults) receive(frame message) {
	if r.missing > 0 {
		r.filling.Words = frame.appendWords(r.filling.Words)
		r.missing -= len(frame) / wordBytes
		return
	}
	relation, effect, count := r.plan.Relations[frame.word(0)], plan.Effect(frame.word(1)), int(frame.word(2))
	if effect == plan.Remove {
		r.deltas = append(r.deltas, Delta{Relation: relation})
		r.filling = &r.deltas[len(r.deltas)-1].Removed
	} else {
		r.filling = &r.deltas[len(r.deltas)-1].Added
	}
	if len(relation.Outputs) > 0 {
		r.missing = count * len(relation.Columns)
	}
	*r.filling = Rows{count, make([]uint64, 0, r.missing)}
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
