package engine

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/weft/weft/engine/internal/facts"
	"github.com/weft/weft/engine/internal/machine"
	"github.com/weft/weft/engine/internal/packed"
	"github.com/weft/weft/engine/internal/program"
)

// Change is a tuple that enters or leaves a relation.
type Change struct {
	Relation string
	Tuple    []Value
	Retract  bool
}

// String returns c as a line of an updates file.
func (c Change) String() string {
	sign := "+"
	if c.Retract {
		sign = "-"
	}
	return string(facts.AppendLine([]byte(sign+c.Relation+"\t"), unwrap(c.Tuple), "\t"))
}

// Changes is the net effect of a step on the output relations. It stays valid
// when the instance moves on or closes.
type Changes struct{ parts []changedRows }

type changedRows struct {
	table
	retract bool
}

// Len returns the number of changes.
func (c *Changes) Len() int {
	count := 0
	for _, part := range c.parts {
		count += part.rows.Count
	}
	return count
}

// All yields the changes by the name of their relation, retractions first, and
// then in ascending order of their tuples.
func (c *Changes) All() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for _, part := range c.parts {
			var tuples []program.Tuple
			for tuple := range part.tuples {
				tuples = append(tuples, slices.Clone(tuple))
			}
			slices.SortFunc(tuples, program.Tuple.Compare)
			for _, tuple := range tuples {
				if !yield(Change{part.relation.Name, wrap(tuple), part.retract}) {
					return
				}
			}
		}
	}
}

func decodeChanges(ctx context.Context, m *machine.Machine, deltas []machine.Result) (*Changes, error) {
	slices.SortFunc(deltas, func(a, b machine.Result) int { return strings.Compare(a.Relation.Name, b.Relation.Name) })
	changes := &Changes{}
	for _, delta := range deltas {
		if len(delta.Relation.Outputs) == 0 {
			continue
		}
		for i, rows := range []packed.Rows{delta.Removed, delta.Added} {
			decoded, err := decode(ctx, m, delta.Relation, rows)
			if err != nil {
				return nil, err
			}
			changes.parts = append(changes.parts, changedRows{decoded, i == 0})
		}
	}
	return changes, nil
}

// table is rows of words, which are far smaller than tuples, and the values of
// those that are references.
type table struct {
	relation   *program.Relation
	rows       packed.Rows
	references []map[uint64]program.Value // by column
}

func decode(ctx context.Context, m *machine.Machine, r *program.Relation, rows packed.Rows) (table, error) {
	t := table{r, rows, make([]map[uint64]program.Value, len(r.Columns))}
	if !slices.ContainsFunc(r.Columns, func(c program.Column) bool { return isReference(c.Type) }) {
		return t, nil
	}
	for i, numbering := range rows.Number(rows.Count) {
		column, words := r.Columns[i], numbering.Words
		if !isReference(column.Type) {
			continue
		}
		known := make(map[uint64]program.Value, len(words))
		values, err := m.Decode(ctx, column.Type, words)
		if err != nil {
			return table{}, err
		}
		for j, word := range words {
			known[word] = values[j]
		}
		t.references[i] = known
	}
	return t, nil
}

func (t table) value(column int, word uint64) program.Value {
	if t.references[column] != nil {
		return t.references[column][word]
	}
	return program.Value{Type: t.relation.Columns[column].Type, Bits: word}
}

// tuples reuses one tuple for all rows.
func (t table) tuples(yield func(program.Tuple) bool) {
	tuple := make(program.Tuple, len(t.relation.Columns))
	for row := range t.rows.All() {
		for i, word := range row {
			tuple[i] = t.value(i, word)
		}
		if !yield(tuple) {
			return
		}
	}
}

// content follows an observed relation from step to step, at a cost in
// proportion to the changes.
type content struct {
	// count is all that is known of a relation without outputs.
	count     int
	isCounted bool
	base      packed.Rows
	// The rows that have since left base, and those that have joined it.
	removed, added map[string][]uint64
}

func newContent(r *program.Relation) *content {
	return &content{base: packed.Rows{Arity: len(r.Columns)}, isCounted: len(r.Outputs) == 0, removed: map[string][]uint64{}, added: map[string][]uint64{}}
}

func (c *content) size() int { return c.count }

func (c *content) apply(delta machine.Result) {
	switch {
	case c.isCounted:
	case c.count == 0:
		c.base = delta.Added
		clear(c.removed)
	default:
		c.move(delta.Removed, c.added, c.removed)
		c.move(delta.Added, c.removed, c.added)
	}
	c.count += delta.Added.Count - delta.Removed.Count
}

// move cancels each row against the opposite change, or else notes it.
func (c *content) move(rows packed.Rows, opposite, noted map[string][]uint64) {
	for row := range rows.All() {
		key := rowKey(row)
		if _, cancels := opposite[key]; cancels {
			delete(opposite, key)
		} else {
			noted[key] = slices.Clone(row)
		}
	}
}

// rows returns the relation's rows in any order.
func (c *content) rows() packed.Rows {
	if len(c.removed)+len(c.added) == 0 {
		return c.base
	}
	rows := packed.Rows{Arity: c.base.Arity}
	for row := range c.base.All() {
		if _, gone := c.removed[rowKey(row)]; !gone {
			rows.Append(row)
		}
	}
	for _, row := range c.added {
		rows.Append(row)
	}
	return rows
}
