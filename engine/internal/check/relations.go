package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
	"github.com/weft/weft/internal/suggest"
)

// relation is a declared relation.
type relation struct {
	*program.Relation
	attributes []attribute
	// columns has the fields of inline compounds in place of the compounds.
	columns []*namedType

	isEquivalence, isSubsumed, isInline, isMagic, refusesMagic bool
	// domains are the lists of columns after choice-domain.
	domains [][]int
}

type attribute struct {
	*namedType
	inline bool
}

func (c *checker) declareRelation(d syntax.RelationDeclaration) {
	if earlier := c.relations[d.Name.Text]; earlier != nil {
		c.fail(d.Name.Pos, "relation %s is already declared at line %d", d.Name.Text, earlier.Pos.Line)
		return
	}
	c.checkAttributes(d.Name, d.Columns)
	r := &relation{Relation: c.addRelation(&program.Relation{Name: d.Name.Text, Pos: d.Name.Pos})}
	for _, a := range d.Columns {
		c.spend(a.Name.Pos)
		t := c.attributeType(a)
		r.attributes = append(r.attributes, attribute{t, a.Inline})
		if c.err != nil || !a.Inline {
			r.addColumn(a.Name.Text, t)
			continue
		}
		for i, field := range t.shape.fields {
			field.inferred.kinds &= scalar
			r.addColumn(fmt.Sprintf("%s.%d", a.Name.Text, i), field)
		}
	}
	c.relations[r.Name], c.declared = r, append(c.declared, r)
	c.qualify(r, d)
}

func (c *checker) qualify(r *relation, d syntax.RelationDeclaration) {
	r.isEquivalence, r.isInline = d.Has(syntax.Equivalence), d.Has(syntax.Inline)
	r.isMagic, r.refusesMagic = d.Has(syntax.Magic), d.Has(syntax.NoMagic)
	if r.isEquivalence && (len(r.columns) != 2 || r.columns[0].kinds != r.columns[1].kinds || r.columns[0].shape != r.columns[1].shape) {
		c.fail(r.Pos, "an eqrel has two columns of one type")
	}
	for _, names := range d.Domains {
		var columns []int
		for _, name := range names {
			columns = append(columns, slices.IndexFunc(r.Columns, func(column program.Column) bool { return column.Name == name.Text }))
			if columns[len(columns)-1] < 0 {
				c.fail(name.Pos, "%s has no column %s", r.Name, name.Text)
			}
		}
		r.domains = append(r.domains, columns)
	}
}

func (r *relation) addColumn(name string, t *namedType) {
	r.Columns, r.columns = append(r.Columns, program.Column{Name: name, Shapes: t.shapes()}), append(r.columns, t)
}

func (c *checker) attributeType(a syntax.Attribute) *namedType {
	switch {
	case !a.IsCompound:
		return c.resolve(a.Type, 0)
	case a.Arity < 1 || a.Arity > maxColumns:
		c.fail(a.Type.Pos, "a compound has from 1 to %d arguments", maxColumns)
		return c.types["number"]
	case a.Inline && a.Arity > maxInlineArity:
		c.refuse(a.Type.Pos, "declare it side", "an inline compound has at most %d arguments", maxInlineArity)
	}
	f := c.functor(a.Type.Text, a.Arity)
	f.declared = true
	return &namedType{name: fmt.Sprintf("%s/%d", a.Type.Text, a.Arity), kinds: compound, shape: f.shape}
}

func (c *checker) lookUp(name syntax.Name) *relation {
	r := c.relations[name.Text]
	if r == nil && c.err == nil {
		c.refuse(name.Pos, "it has no .decl; "+closest(name.Text, c.relations), "unknown relation %s", name.Text)
	}
	return r
}

func closest[T any](unknown string, known map[string]T) string {
	const longest = 100 // comparing two names takes the product of their lengths
	if len(known) == 0 || len(unknown) > longest {
		return "check its spelling"
	}
	return suggest.Instead(unknown, slices.Sorted(maps.Keys(known)))
}

// separateBaseRelations leaves each relation one source of tuples: its inputs,
// its facts or its rules. Where there are several, the first two move to helper
// relations, which new rules copy.
func (c *checker) separateBaseRelations() {
	derived := map[*program.Relation]bool{}
	for _, rule := range c.rules {
		derived[rule.Head.Relation] = true
	}
	for _, r := range c.declared {
		slices.SortFunc(r.Facts, program.Tuple.Compare)
		r.Facts = slices.CompactFunc(r.Facts, func(a, b program.Tuple) bool { return a.Compare(b) == 0 })
		if mixed := derived[r.Relation] || r.isEquivalence || r.domains != nil || r.IsInput() && len(r.Facts) > 0; !mixed {
			continue
		}
		if r.IsInput() {
			source := c.copiedInto(r.Relation, "input")
			source.Inputs, r.Inputs = r.Inputs, nil
		}
		if len(r.Facts) > 0 {
			source := c.copiedInto(r.Relation, "facts")
			source.Facts, r.Facts = r.Facts, nil
		}
	}
}

func (c *checker) copiedInto(r *program.Relation, role string) *program.Relation {
	source := c.helper(r, role, r.Columns)
	c.copyRule(r, source)
	return source
}
