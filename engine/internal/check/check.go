// Package check turns Datalog text into a [program.Program], or says where and
// why it cannot.
//
// Each clause is expanded into conjunctions (expand.go) and built into a typed
// draft (draft.go). Drafts are lowered only when all are built, as the fields of
// compounds get their types from the whole program. Last come the strata,
// and the magic sets.
package check

import (
	"context"
	"fmt"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
	"github.com/weft/weft/ir"
)

// Limits on what a program may expand to. Updates need a plan for each atom of
// each alternative, so the code for a body grows with the square of its length.
const (
	maxColumns       = 128 // of a relation or a record
	maxHelperColumns = 500 // the runtime's WIDEST_ROW must hold these
	maxAlternatives  = 256
	maxLiterals      = 128 // of one body
	maxTerms         = 1 << 20
	maxTypeDepth     = 64
	maxUnionMembers  = 256
	// maxAggregateDepth is small, as a mean is a sum and a count and so doubles its body.
	maxAggregateDepth = 4
	maxInlineArity    = 4
)

type checker struct {
	types      map[string]*namedType
	functors   map[functorKey]*functor
	relations  map[string]*relation
	declared   []*relation
	shapes     []*shape
	branches   map[string]*branch
	signatures map[string]signature

	result      program.Program
	rules       []*program.Rule
	projections map[string]*program.Relation
	spent       int // terms
	suffixes    int // that have made the names of variables unique
	warned      map[ir.Position]bool

	// err is the first fault. A stage finishes its current clause with
	// placeholders, and no later stage runs.
	err error
}

// Options is what the preprocessor is told from outside the program.
type Options = syntax.Options

// Source parses and checks a program. A fault in it is an [*ir.Error].
func Source(ctx context.Context, filename string, text []byte, options Options) (*program.Program, error) {
	file, err := syntax.Parse(ctx, filename, text, options)
	if err != nil {
		return nil, err
	}
	c := &checker{
		types:       primitiveTypes(),
		functors:    map[functorKey]*functor{},
		branches:    map[string]*branch{},
		signatures:  signatures(),
		result:      program.Program{Warnings: file.Warnings, Symbols: symbolsOf(file.Clauses)},
		relations:   map[string]*relation{},
		projections: map[string]*program.Relation{},
		warned:      map[ir.Position]bool{},
	}
	var drafts []*draft
	stages := []func(){
		func() { c.declareTypes(file.Types) },
		func() { each(ctx, c, file.Relations, c.declareRelation) },
		func() { c.applyDirectives(file.Directives) },
		func() {
			each(ctx, c, c.inline(ctx, file.Clauses), func(clause syntax.Clause) { drafts = append(drafts, c.draftClause(clause)...) })
		},
		c.settleTypes,
		func() { each(ctx, c, drafts, c.lower) },
		c.warnOfEmptyRelations,
		func() { c.warnOfNoOutput(filename) },
		c.separateBaseRelations,
		func() { each(ctx, c, c.declared, c.applyQualifiers) },
		c.stratify,
		c.checkMonotone,
		c.applyMagic,
	}
	each(ctx, c, stages, func(stage func()) { stage() })
	if c.err != nil {
		return nil, c.err
	}
	return &c.result, nil
}

func symbolsOf(clauses []syntax.Clause) []string {
	var symbols []string
	seen := map[string]bool{}
	for _, clause := range clauses {
		for t := range (&syntax.Formula{Terms: clause.Heads, Parts: []*syntax.Formula{clause.Body}}).All() {
			if t.Kind == syntax.String && !seen[t.Text] {
				symbols, seen[t.Text] = append(symbols, t.Text), true
			}
		}
	}
	return symbols
}

// each visits items until there is a fault.
func each[T any](ctx context.Context, c *checker, items []T, visit func(T)) {
	for _, item := range items {
		if c.err == nil {
			c.err = ctx.Err()
		}
		if c.err != nil {
			return
		}
		visit(item)
	}
}

func (c *checker) fail(pos ir.Position, format string, args ...any) {
	c.refuse(pos, "", format, args...)
}

// refuse is fail with a remedy.
func (c *checker) refuse(pos ir.Position, remedy, format string, args ...any) {
	if c.err == nil {
		c.err = &ir.Error{Pos: pos, Cause: fmt.Errorf(format, args...), Remedy: remedy}
	}
}

// warn notes a doubt, unless its place has one already.
func (c *checker) warn(pos ir.Position, remedy, format string, args ...any) {
	if !c.warned[pos] {
		c.warned[pos] = true
		c.result.Warnings = append(c.result.Warnings, &ir.Error{Pos: pos, Cause: fmt.Errorf(format, args...), Remedy: remedy})
	}
}

// spend counts one term of the expanded program.
func (c *checker) spend(pos ir.Position) {
	if c.spent++; c.spent == maxTerms {
		c.refuse(pos, "name the common parts of its rules as relations", "the program expands to more than %d terms", maxTerms)
	}
}

func (c *checker) addRelation(r *program.Relation) *program.Relation {
	r.ID = program.RelationID(len(c.result.Relations))
	c.result.Relations = append(c.result.Relations, r)
	return r
}

// helper adds a relation that serves owner.
func (c *checker) helper(owner *program.Relation, role string, columns []program.Column) *program.Relation {
	if len(columns) > maxHelperColumns {
		c.refuse(owner.Pos, "split the rule", "a rule for %s has matches of more than %d values", owner.SourceName(), maxHelperColumns)
	}
	name := fmt.Sprintf("%s#%s%d", owner.Name, role, len(c.result.Relations))
	return c.addRelation(&program.Relation{Name: name, Pos: owner.Pos, Columns: columns})
}
