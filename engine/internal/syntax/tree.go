// Package syntax parses Datalog text into a tree that keeps every position.
package syntax

import (
	"slices"

	"github.com/weft/weft/ir"
)

// File is a parsed program, without the directives that have no effect.
type File struct {
	Types      []TypeDeclaration
	Relations  []RelationDeclaration
	Directives []Directive
	Clauses    []Clause
	Warnings   []*ir.Error
}

// Name is an identifier and its place.
type Name struct {
	Pos  ir.Position
	Text string
}

// TypeDeclaration is a .type directive. An alias is a union of one member.
type TypeDeclaration struct {
	Name     Name
	Parent   *Name // of a subtype
	Members  []Name
	IsRecord bool
	Fields   []Attribute
	Branches []BranchDeclaration // of an algebraic type
}

// BranchDeclaration is one form of an algebraic type.
type BranchDeclaration struct {
	Name   Name
	Fields []Attribute
}

// Attribute is a column of a relation or a field of a record.
type Attribute struct {
	Name Name
	Type Name // for a compound, its functor
	// Compound columns are written functor/arity.
	IsCompound bool
	Arity      int
	Inline     bool
}

// RelationDeclaration is one name of a .decl directive.
type RelationDeclaration struct {
	Name       Name
	Columns    []Attribute
	Qualifiers []Qualifier
	// Domains are the lists of columns after choice-domain.
	Domains [][]Name
}

// Qualifier is a word after a relation's columns.
type Qualifier string

// The qualifiers that have an effect.
const (
	Equivalence Qualifier = "eqrel"
	Inline      Qualifier = "inline"
	Magic       Qualifier = "magic"
	NoMagic     Qualifier = "no_magic"
	Overridable Qualifier = "overridable"
)

// Has reports whether the declaration has a qualifier.
func (d RelationDeclaration) Has(q Qualifier) bool { return slices.Contains(d.Qualifiers, q) }

// DirectiveKind says what a [Directive] asks for.
type DirectiveKind string

// The directives that name relations.
const (
	Input     DirectiveKind = ".input"
	Output    DirectiveKind = ".output"
	PrintSize DirectiveKind = ".printsize"
	LimitSize DirectiveKind = ".limitsize"
)

// Directive is one name of an .input, .output, .printsize or .limitsize directive.
type Directive struct {
	Kind       DirectiveKind
	Relation   Name
	Parameters []Parameter
}

// Parameter is a key=value pair of a directive.
type Parameter struct {
	Key   Name
	Value string
}

// Clause is a rule, or a fact if Body is nil.
type Clause struct {
	Heads []*Term // predicates
	// Dominant, if not nil, makes the clause a subsumption: Heads <= Dominant :- Body.
	Dominant *Term
	Body     *Formula
	Plans    []Plan
}

// Plan is one order of a .plan directive. It numbers the positive atoms of a body from one.
type Plan struct {
	Pos     ir.Position
	Version int
	Order   []int
}

// FormulaKind tells the forms of a [Formula] apart.
type FormulaKind uint8

// The kinds of formula.
const (
	Atom       FormulaKind = iota // Terms[0] is a predicate
	Comparison                    // Terms[0] Operator Terms[1]
	Not                           // of Parts[0]
	And
	Or
	// Signature only gives the arguments of the predicate Terms[0] their types. It stands where an inline relation was used.
	Signature
)

// Formula is the body of a rule or an aggregate, or a part of one.
type Formula struct {
	Pos      ir.Position
	Kind     FormulaKind
	Operator string
	Terms    []*Term
	Parts    []*Formula
}

// TermKind tells the forms of a [Term] apart.
type TermKind uint8

// The kinds of term.
const (
	Variable TermKind = iota
	Wildcard
	Integer // Text may have a minus sign, a 0x or 0b prefix and a u suffix
	Real
	String // Text has its escapes resolved
	Nil
	Record      // [Args]
	Operation   // the operator Text on one or two Args
	Application // Text(Args): a function or a compound
	Aggregate   // Text Args : Body, with no Args for count
	Predicate   // Text(Args), where Text is a relation or a constraint
	Branch      // $Text(Args)
	Cast        // as(Args, Text)
)

// Term is an argument or an expression.
type Term struct {
	Pos  ir.Position
	Kind TermKind
	Text string
	Args []*Term
	Body *Formula
}
