// Package check turns Datalog text into a [program.Program], or says where and
// why it cannot.
//
// Each clause is expanded into conjunctions (expand.go) and built into a typed
// draft (draft.go). Drafts are lowered only when all are built, as the fields of
// compounds get their types from the whole program. Last come the strata.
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
	maxColumns      = 128 // of a relation or a record
	maxAlternatives = 256
	maxLiterals     = 128 // of one body
	maxTerms        = 1 << 20
	maxTypeDepth    = 64
	maxUnionMembers = 256
	// maxAggregateDepth is small, as a mean is a sum and a count and so doubles its body.
	maxAggregateDepth = 4
	maxInlineArity    = 4
)

type checker struct {
	types     map[string]*namedType
	functors  map[functorKey]*functor
	relations map[string]*relation
	declared  []*relation
	shapes    []*shape

	result      program.Program
	rules       []*program.Rule
	projections map[string]*program.Relation
	spent       int // terms
	warned      map[ir.Position]bool

	// err is the first fault. A stage finishes its current clause with
	// placeholders, and no later stage runs.
	err error
}

// Source parses and checks a program. A fault in it is an [*ir.Error].
func Source(ctx context.Context, filename string, text []byte) (*program.Program, error) {
	file, err := syntax.Parse(ctx, filename, text)
	if err != nil {
		return nil, err
	}
	c := &checker{
		types:       primitiveTypes(),
		functors:    map[functorKey]*functor{},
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
			each(ctx, c, file.Clauses, func(clause syntax.Clause) { drafts = append(drafts, c.draftClause(clause)...) })
		},
		c.settleTypes,
		func() { each(ctx, c, drafts, c.lower) },
		c.warnOfEmptyRelations,
		func() { c.warnOfNoOutput(filename) },
		c.separateBaseRelations,
		c.stratify,
		c.checkMonotone,
	}
	each(ctx, c, stages, func(stage func()) { stage() })
	if c.err != nil {
		return nil, c.err
	}
	return &c.result, nil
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
	name := fmt.Sprintf("%s#%s%d", owner.Name, role, len(c.result.Relations))
	return c.addRelation(&program.Relation{Name: name, Pos: owner.Pos, Columns: columns})
}
