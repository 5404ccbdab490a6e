// Package program is the checked, normalised and stratified form of a Datalog
// program, and the values that it computes with.
//
// Whatever the language offers beyond this form is expanded into it, with
// helper relations where needed: disjunction, multiple heads, inline
// compounds and relations, eqrel, magic, witnesses, patterns under negation,
// count, mean and most head aggregates.
package program

import (
	"slices"
	"strings"

	"github.com/weft/weft/ir"
)

// Program is a set of relations and the rules that derive them.
type Program struct {
	Relations []*Relation // by Relation.ID
	Shapes    []*Shape    // by Shape.ID
	// Strata holds every derived relation once. A stratum reads only base
	// relations, earlier strata and itself.
	Strata []*Stratum
	// Symbols are those that the text spells out, in order of appearance.
	Symbols []string
	// Warnings are about rules that may not mean what their author expects.
	Warnings []*ir.Error
}

// RelationID numbers the relations of a program from zero.
type RelationID int

// Relation is a set of tuples. It is either a base relation, whose tuples are
// its Facts or come from outside, or a derived one that belongs to a stratum.
type Relation struct {
	ID RelationID
	// Name is unique. That of a helper relation contains '#'.
	Name    string
	Pos     ir.Position
	Columns []Column

	// Inputs is not empty if tuples are loaded, inserted and retracted from
	// outside. Such a relation has neither rules nor Facts.
	Inputs []File
	// Facts are distinct tuples written in the program. A relation that has
	// any has no rules.
	Facts []Tuple

	Outputs   []File
	PrintSize bool

	// Best, if not nil, makes a derived relation keep one tuple per group.
	Best *Best
	// Limit, unless zero, ends the relation's stratum after the round in which it has so many tuples.
	Limit int
}

// SourceName is the name of the declared relation that r is or helps with.
func (r *Relation) SourceName() string {
	name, _, _ := strings.Cut(r.Name, "#")
	return name
}

// StandsForSource reports whether r holds tuples of the declared relation, rather than some step towards them.
func (r *Relation) StandsForSource() bool {
	_, role, _ := strings.Cut(r.Name, "#")
	return slices.Contains([]string{"", "copy", "offers", "pairs"}, strings.TrimRight(role, "0123456789"))
}

// IsInput reports whether r's tuples come from outside.
func (r *Relation) IsInput() bool { return len(r.Inputs) > 0 }

// IsObserved reports whether the user sees r's tuples or their number.
func (r *Relation) IsObserved() bool { return len(r.Outputs) > 0 || r.PrintSize }

// Column is one position of a relation's tuples.
type Column struct {
	Name string
	Type Type
	// Shapes are those that the values of a declared Record column may have.
	Shapes []*Shape
}

// File is where a relation is read from or written to.
type File struct {
	// Name is empty for standard input or output.
	Name      string
	Delimiter string
	Pos       ir.Position

	HasHeader    bool
	IsQuoted     bool // as in RFC 4180
	IsCompressed bool // of an output; an input says so itself
	// Fields, if not nil, has the field of a line that each column is read from.
	Fields []int
}

// Best says that of the tuples that agree outside Column, only the one with
// the least or greatest value there is kept.
type Best struct {
	Column int
	Fold   Fold // FoldMin or FoldMax
}

// Stratum is one strongly connected component of derived relations. Its rules
// negate and aggregate only relations that are complete before it starts.
type Stratum struct {
	Relations []*Relation
	Rules     []*Rule
	// Subsumptions apply after each round: first to the tuples that it has added, all at once,
	// and then to the older ones that the survivors dominate.
	Subsumptions []*Rule
	// Recursive says that some rule reads a relation of the stratum.
	Recursive bool
}

// DependsOnRounds reports whether the result may depend on the round in which each tuple is derived.
// A round applies every rule to the state at its start.
func (s *Stratum) DependsOnRounds() bool {
	return len(s.Subsumptions) > 0 ||
		slices.ContainsFunc(s.Rules, func(r *Rule) bool { return r.Selection != nil }) ||
		s.Recursive && slices.ContainsFunc(s.Relations, func(r *Relation) bool { return r.Best != nil || r.Limit > 0 })
}

// Rule derives Head for each binding of its variables that satisfies Body.
type Rule struct {
	Pos ir.Position
	// Head's arguments are variables and values, never Any.
	Head Atom
	// Body is a conjunction, possibly empty. Its order is one in which every
	// literal finds its inputs bound; any other such order means the same.
	Body      []Literal
	Variables []Variable // by Var, including those local to aggregates

	// Orders holds what .plan asks for: the order of Body's positive atoms, by their index, for the
	// version of the rule that each recursive atom's changes drive. Without such an atom there is only version 0.
	Orders map[int][]int
	// Subsumes says that the rule removes Head, which is also the first literal. The second is the tuple that dominates it.
	Subsumes  bool
	Selection *Selection
}

// Selection belongs to the only rule of a relation, which copies one other relation. In each round it
// takes the tuples that are new there one at a time, in the order of [Tuple.Compare].
type Selection struct {
	// Domains are lists of columns. A tuple is passed over if one taken earlier agrees with it in all of one list.
	Domains [][]int
	// Numbers is how many more columns the head has. They get the next values of a counter that
	// starts at zero and runs on through all strata.
	Numbers int
}

// Variable describes a [Var].
type Variable struct {
	Name string
	Type Type
}

// TypeOf returns the type of an expression of r other than Any.
func (r *Rule) TypeOf(e Expr) Type {
	switch e := e.(type) {
	case Var:
		return r.Variables[e].Type
	case Value:
		return e.Type
	default:
		return e.(*Call).Type
	}
}
