package check

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

// aggregate lowers an aggregate in a body and returns its value.
func (l *lowering) aggregate(n *node) program.Expr {
	if l.err != nil {
		return program.Value{Type: n.class.settled()}
	}
	atoms := 0
	for _, g := range n.body.goals {
		if g.isPositiveAtom() {
			atoms++
		}
	}
	return l.fold(n.pos, n.text, n.class.settled(), func() program.Expr {
		// Souffle's rule: over several atoms, only count tells wildcards apart.
		l.body(n.body, atoms > 1 && n.text != "count")
		if n.text == "count" {
			return nil
		}
		return l.value(n.args[0])
	})
}

// fold builds the named aggregate with a result of type t. It calls body, once
// or twice, to require the aggregate's literals and return its value.
func (l *lowering) fold(pos ir.Position, name string, t program.Type, body func() program.Expr) program.Expr {
	count := func() program.Expr {
		body()
		if t == program.Float {
			return program.FloatValue(1)
		}
		return program.Value{Type: t, Bits: 1}
	}
	converted := func() program.Expr {
		value := body()
		if l.rule.TypeOf(value) != t {
			return &program.Call{Pos: pos, Op: program.Convert, Type: t, Args: []program.Expr{value}}
		}
		return value
	}
	switch name {
	case "count":
		return l.primitiveFold(pos, program.FoldSum, count)
	case "sum":
		return l.primitiveFold(pos, program.FoldSum, body)
	case "min":
		return l.primitiveFold(pos, program.FoldMin, body)
	case "max":
		return l.primitiveFold(pos, program.FoldMax, body)
	default:
		total, size := l.primitiveFold(pos, program.FoldSum, converted), l.primitiveFold(pos, program.FoldSum, count)
		l.require(&program.Compare{Op: program.NotEqual, Left: size, Right: program.Value{Type: t}})
		return &program.Call{Pos: pos, Op: program.Divide, Type: t, Args: []program.Expr{total, size}}
	}
}

func (l *lowering) primitiveFold(pos ir.Position, fold program.Fold, body func() program.Expr) program.Var {
	outer, firstLocal := l.pending, program.Var(len(l.rule.Variables))
	l.pending = nil
	a := &program.Aggregate{Pos: pos, Fold: fold, Value: l.simple(body())}
	a.Body = l.schedule(firstLocal, []program.Expr{a.Value})
	l.pending = outer

	used := program.VarsOf(a.Value)
	for _, literal := range a.Body {
		used = append(append(used, program.Reads(literal)...), program.Binds(literal)...)
	}
	slices.Sort(used)
	a.Group = slices.DeleteFunc(slices.Compact(used), func(v program.Var) bool { return v >= firstLocal })
	a.Result = l.fresh("", l.rule.TypeOf(a.Value))
	l.require(a)
	return a.Result
}

func (c *checker) keepBest(r *program.Relation, d *draft) {
	best := program.Best{Column: d.foldColumn, Fold: program.FoldMin}
	if d.fold.Text == "max" {
		best.Fold = program.FoldMax
	}
	if r.Best != nil && *r.Best != best {
		c.fail(d.fold.Pos, "another rule keeps the %s of column %s of %s", r.Best.Fold, r.Columns[r.Best.Column].Name, r.Name)
	}
	r.Best = &best
}

// emitFold completes a rule with sum, count or average in its head, as three:
//
//	matches(keys, value, what tells matches apart) :- body.
//	groups(keys) :- matches(keys, _, _).
//	r(keys, total) :- groups(keys), total = sum value : matches(keys, value, _).
func (l *lowering) emitFold(r *program.Relation, args []program.Expr, d *draft) {
	keys := slices.Delete(slices.Clone(args), d.foldColumn, d.foldColumn+1)
	row := l.appendDistinguishing(append(keys, args[d.foldColumn]))
	matches := l.helper(r, "matches", l.columnsFor(row))
	l.emit(matches, row)

	pos, keyColumns := l.rule.Pos, matches.Columns[:len(keys)]
	matchesOf := func(known []program.Expr) *program.Atom {
		rest := slices.Repeat([]program.Expr{program.Any}, len(row)-len(known))
		return &program.Atom{Pos: pos, Relation: matches, Args: slices.Concat(known, rest)}
	}
	groups, grouping := l.helper(r, "groups", keyColumns), l.newLowering(pos)
	group := grouping.variablesFor(keyColumns)
	grouping.require(matchesOf(group))
	grouping.emit(groups, group)

	folding := l.newLowering(pos)
	group = folding.variablesFor(keyColumns)
	folding.require(&program.Atom{Pos: pos, Relation: groups, Args: group})
	result := folding.fold(d.fold.Pos, d.fold.Text, r.Columns[d.foldColumn].Type, func() program.Expr {
		value := folding.fresh("", matches.Columns[len(keys)].Type)
		folding.require(matchesOf(append(slices.Clone(group), value)))
		return value
	})
	folding.emit(r, slices.Insert(slices.Clone(group), d.foldColumn, folding.simple(result)))
}

// appendDistinguishing names the wildcards of the body's atoms, and adds every
// variable of those atoms to row.
func (l *lowering) appendDistinguishing(row []program.Expr) []program.Expr {
	for _, required := range l.pending {
		atom, ok := required[0].literal.(*program.Atom)
		if !ok {
			continue
		}
		present := program.VarsOf(row...)
		for _, v := range program.Binds(l.nameWildcards(atom)) {
			if !slices.Contains(present, v) {
				row = append(row, v)
			}
		}
	}
	return row
}

func (l *lowering) nameWildcards(atom *program.Atom) *program.Atom {
	for i, arg := range atom.Args {
		if v, ok := arg.(program.Var); ok && v == program.Any {
			atom.Args[i] = l.fresh("", atom.Relation.Columns[i].Type)
		}
	}
	return atom
}
