// Package reference evaluates a program in the plainest way: naively, with
// literals in their written order. It is the oracle of the engine's tests and
// shares nothing with the planner.
package reference

import (
	"context"
	"slices"

	"github.com/google/btree"

	"github.com/weft/weft/engine/internal/program"
)

// Database holds the tuples of some relations.
type Database map[*program.Relation][]program.Tuple

type table = btree.BTreeG[program.Tuple]

func newTable() *table {
	const degree = 16
	return btree.NewG(degree, func(a, b program.Tuple) bool { return a.Compare(b) < 0 })
}

type evaluator struct {
	ctx     context.Context
	symbols []string
	tables  []*table      // by relation
	rule    *program.Rule // being applied
	// taken holds the offers that each selection has taken, and counter the next number.
	taken   map[*program.Rule]*table
	counter int64
}

// Evaluate returns the tuples of every relation, in the order of
// [program.Tuple.Compare].
func Evaluate(ctx context.Context, p *program.Program, inputs Database) (Database, error) {
	e := evaluator{ctx: ctx, symbols: p.Symbols}
	for _, r := range p.Relations {
		t := newTable()
		for _, tuple := range slices.Concat(r.Facts, inputs[r]) {
			t.ReplaceOrInsert(tuple)
		}
		e.tables = append(e.tables, t)
	}
	for _, s := range p.Strata {
		if err := e.run(s); err != nil {
			return nil, err
		}
	}
	result := Database{}
	for _, r := range p.Relations {
		result[r] = e.startingWith(r, nil)
	}
	return result, nil
}

func (e *evaluator) insert(r *program.Relation, tuple program.Tuple) bool {
	if r.Best != nil {
		column := r.Best.Column
		for _, rival := range e.startingWith(r, tuple[:column]) {
			if rival[column+1:].Compare(tuple[column+1:]) != 0 {
				continue
			}
			if fold(r.Best.Fold, program.Tuple{rival[column], tuple[column]}).Compare(rival[column]) == 0 {
				return false
			}
			e.tables[r.ID].Delete(rival)
		}
	}
	_, present := e.tables[r.ID].ReplaceOrInsert(tuple)
	return !present
}

func (e *evaluator) startingWith(r *program.Relation, prefix program.Tuple) []program.Tuple {
	var tuples []program.Tuple
	e.tables[r.ID].AscendGreaterOrEqual(prefix, func(t program.Tuple) bool {
		if t[:len(prefix)].Compare(prefix) != 0 {
			return false
		}
		tuples = append(tuples, t)
		return true
	})
	return tuples
}
