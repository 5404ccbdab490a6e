package plan

import (
	"fmt"
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// The operations that read relations.

// span is the address of some entries and their number.
type span struct{ begin, count Operand }

func (b *builder) addSpan(op *Op) span {
	results := b.add(op, 2)
	return span{results[0], results[1]}
}

func (b *builder) viewOf(atom *program.Atom) View {
	switch {
	case atom == b.delta:
		return JustAdded
	case slices.Contains(b.earlier, atom):
		return Earlier
	default:
		return b.view
	}
}

func (b *builder) access(kind AccessKind, r *program.Relation, view View) *Access {
	return &Access{Kind: kind, Relation: r, View: view, HasStates: b.planner.Changing[r.ID]}
}

// rowWords is the size of a stored row, which ends with its state if it has one.
func (pl *planner) rowWords(r *program.Relation) int {
	if pl.Changing[r.ID] {
		return len(r.Columns) + 1
	}
	return len(r.Columns)
}

func (b *builder) require(flag, fault Operand) {
	b.test(program.NotEqual, program.Unsigned, flag, zero, fault)
}

// takeRow matches an atom against the words of a stored row, and returns the row's state.
func (b *builder) takeRow(atom *program.Atom, words []Operand, view View) (state Operand) {
	if len(words) > len(atom.Args) {
		state = words[len(atom.Args)]
		b.require(b.add(&Op{Kind: Visible, Args: []Operand{state}, Access: b.access(RowsAccess, atom.Relation, view)}, 1)[0], zero)
	}
	b.takeColumns(atom, allColumns(atom.Relation), words)
	return state
}

func (b *builder) takeColumns(atom *program.Atom, columns []int, words []Operand) {
	for i, column := range columns {
		if v, ok := atom.Args[column].(program.Var); ok && v != program.Any && b.isFree(v) {
			b.origins[v] = origin{atom.Relation, column}
		}
		b.match(atom.Args[column], value{Operand: words[i]})
	}
}

func allColumns(r *program.Relation) []int {
	columns := make([]int, len(r.Columns))
	for i := range columns {
		columns[i] = i
	}
	return columns
}

func (b *builder) evaluateKey(atom *program.Atom, key []int) (words []Operand, fault Operand) {
	var arguments []program.Expr
	for _, column := range key {
		arguments = append(arguments, atom.Args[column])
	}
	return b.evaluateAll(arguments)
}

// isComplete reports whether a relation stays as it is while the stratum is evaluated.
func (b *builder) isComplete(r *program.Relation) bool { return !b.planner.current.holds(r) }

// exists returns a word that is not zero if some row matches an atom's known columns, and that row's state if they are all known.
func (b *builder) exists(atom *program.Atom, view View) (found, state, fault Operand) {
	r, key := atom.Relation, b.keyOf(atom)
	words, fault := b.evaluateKey(atom, key)
	note, hasStates := "look up "+keyName(r, key), b.planner.Changing[r.ID]
	switch {
	case len(key) == len(atom.Args):
		b.estimate(Estimate{Kind: CheckEstimate})
		results := b.add(&Op{Kind: Find, Args: words, Access: b.access(RowsAccess, r, view), Stride: b.planner.rowWords(r), Note: note}, 2)
		return results[0], results[1], fault
	case len(key) == 0 && !hasStates && b.isComplete(r):
		return b.shards(r, note).count, zero, fault
	}
	arrangement := b.planner.arrangement(r, key, HashedForm, 0)
	b.estimate(Estimate{Kind: CheckEstimate, Arrangement: arrangement})
	entries := b.locate(arrangement, words, view, note)
	if !hasStates {
		return entries.count, zero, fault
	}
	args := []Operand{entries.begin, entries.count, constantWord(arrangement.EntryWords)}
	return b.add(&Op{Kind: AnyVisible, Args: args, Access: b.access(RowsAccess, r, view), Stride: b.planner.rowWords(r)}, 1)[0], zero, fault
}

func (b *builder) shards(r *program.Relation, note string) span {
	return b.addSpan(&Op{Kind: Shards, Access: b.access(ShardsAccess, r, Current), Note: note})
}

func (b *builder) locate(arrangement *Arrangement, key []Operand, view View, note string) span {
	access := b.access(EntriesAccess, arrangement.Relation, view)
	if access.Arrangement = arrangement; access.HasStates {
		access.View, access.HasStates = Current, false // the rows' states decide
	}
	return b.addSpan(&Op{Kind: Locate, Args: key, Access: access, Stride: arrangement.EntryWords, Note: note})
}

// expand returns the words of each entry of a span.
func (b *builder) expand(entries span, stride int) []Operand {
	return b.add(&Op{Kind: Expand, Args: []Operand{entries.begin, entries.count}, Stride: stride}, stride)
}

// join binds an atom to each row that matches its known columns, and returns that row's state.
// It takes from pending the comparisons that an ordered arrangement can answer.
func (b *builder) join(atom *program.Atom, pending *[]program.Literal) (state Operand) {
	r, key, view := atom.Relation, b.keyOf(atom), b.viewOf(atom)
	column, bounds := b.boundsOf(atom, *pending)
	*pending = slices.DeleteFunc(*pending, func(l program.Literal) bool {
		return slices.ContainsFunc(bounds, func(limit bound) bool { return limit.literal == l })
	})
	estimate := Estimate{Kind: JoinEstimate, Statistic: b.planner.statistic(r, key), Domain: b.domainOf(atom, key), Bounds: len(bounds), IsDelta: view == JustAdded}
	if len(key) == 0 && len(bounds) == 0 && b.isComplete(r) {
		b.estimate(estimate)
		shards := b.shards(r, "scan "+r.Name)
		b.require(shards.count, zero)
		rows := b.expand(shards, 2)
		return b.takeRow(atom, b.expand(span{rows[0], rows[1]}, b.planner.rowWords(r)), view)
	}

	form, note := HashedForm, "join "+keyName(r, key)
	if len(bounds) > 0 {
		form, note = OrderedForm, fmt.Sprintf("%s in a range of %s", note, r.Columns[column].Name)
	}
	estimate.Arrangement = b.planner.arrangement(r, key, form, column)
	words, _ := b.evaluateKey(atom, key)
	entries, stride := b.locate(estimate.Arrangement, words, view, note), estimate.Arrangement.EntryWords
	for _, limit := range bounds {
		args := []Operand{entries.begin, entries.count, b.evaluate(limit.value).Operand}
		entries = b.addSpan(&Op{Kind: Narrow, Args: args, Stride: stride, Comparison: limit.comparison, Type: r.Columns[column].Type})
	}
	b.require(entries.count, zero)
	if len(bounds) > 0 && b.needsOneRow(atom, column, len(bounds)) {
		entries, estimate.Kind = b.endOf(entries, stride), CheckEstimate
	}
	b.estimate(estimate)
	words = b.expand(entries, stride)
	if b.planner.Changing[r.ID] {
		results := b.add(&Op{Kind: StateOf, Args: words[stride-1:], Access: b.access(RowsAccess, r, view), Stride: b.planner.rowWords(r)}, 2)
		b.require(results[0], zero)
		state = results[1]
	}
	b.takeColumns(atom, estimate.Arrangement.Stored, words)
	return state
}

// bound is a comparison of a free variable with a known value.
type bound struct {
	literal    program.Literal
	comparison program.Comparison
	value      program.Expr
}

// boundsOf returns the column of an atom that the most pending comparisons bound, and those.
func (b *builder) boundsOf(atom *program.Atom, pending []program.Literal) (column int, bounds []bound) {
	if !b.isComplete(atom.Relation) {
		return 0, nil
	}
	for at, arg := range atom.Args {
		v, ok := arg.(program.Var)
		if !ok || v == program.Any || b.isBound(v) || atom.Relation.Columns[at].Type >= program.Symbol {
			continue
		}
		var found []bound
		for _, literal := range pending {
			if limit, ok := b.boundOn(v, literal); ok {
				found = append(found, limit)
			}
		}
		if len(found) > len(bounds) {
			column, bounds = at, found
		}
	}
	return column, bounds
}

func (b *builder) boundOn(v program.Var, literal program.Literal) (bound, bool) {
	compare, ok := literal.(*program.Compare)
	if !ok || compare.Op < program.Less || program.MayFail(compare) {
		return bound{}, false
	}
	limit := bound{literal, compare.Op, compare.Right}
	if isVariable(compare.Right, v) {
		mirrored := map[program.Comparison]program.Comparison{
			program.Less: program.Greater, program.LessEqual: program.GreaterEqual,
			program.Greater: program.Less, program.GreaterEqual: program.LessEqual,
		}
		limit = bound{literal, mirrored[compare.Op], compare.Left}
	} else if !isVariable(compare.Left, v) {
		return bound{}, false
	}
	reads := program.VarsOf(limit.value)
	return limit, !slices.ContainsFunc(reads, b.isFree) && !slices.ContainsFunc(reads, b.isDoubtful)
}

// needsOneRow reports whether the row at one end of a range is as good as all. That is so if nothing
// reads the row, or only a min or max reads its ordered column.
func (b *builder) needsOneRow(atom *program.Atom, column, bounds int) bool {
	ordered, expected := atom.Args[column].(program.Var), 1+bounds
	if b.aggregate != nil && isVariable(b.aggregate.Value, ordered) {
		expected++
	}
	isRead := func(v program.Var) bool { return v != ordered && b.isFree(v) && b.uses[v] > 1 }
	isCounted := b.aggregate != nil && b.aggregate.Fold == program.FoldSum
	repeats := len(variablesOf(atom.Args)) != len(program.VarsOf(atom.Args...))
	return !b.planner.Changing[atom.Relation.ID] && !isCounted && !repeats && b.uses[ordered] == expected && !slices.ContainsFunc(variablesOf(atom.Args), isRead)
}

// endOf returns the first entry of a span, or for a max the last.
func (b *builder) endOf(entries span, stride int) span {
	const wordBytes = 8
	if b.aggregate != nil && b.aggregate.Fold == program.FoldMax {
		before := b.compute(program.Subtract, entries.count, constantWord(1))
		entries.begin = b.compute(program.Add, entries.begin, b.compute(program.Multiply, before, constantWord(stride*wordBytes)))
	}
	return span{entries.begin, constantWord(1)}
}

func (b *builder) compute(op program.Op, left, right Operand) Operand {
	return b.add(&Op{Kind: Compute, Operator: op, Type: program.Unsigned, Args: []Operand{left, right}}, 1)[0]
}
