package check

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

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
}

func (r *relation) addColumn(name string, t *namedType) {
	column := program.Column{Name: name}
	if t.shape != nil {
		column.Shape = t.shape.Shape
	}
	r.Columns, r.columns = append(r.Columns, column), append(r.columns, t)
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

func (c *checker) applyDirectives(directives []syntax.Directive) {
	type destination struct {
		relation  *relation
		delimiter string
	}
	written := map[string]destination{}
	for _, d := range directives {
		r := c.lookUp(d.Relation)
		if r == nil {
			return
		}
		file := c.fileOf(d)
		switch d.Kind {
		case syntax.PrintSize:
			r.PrintSize = true
		case syntax.Input:
			if slices.ContainsFunc(r.columns, func(t *namedType) bool { return t.kinds == record }) {
				c.refuse(file.Pos, "read the fields as columns and build the record in a rule",
					"%s has a record column, and records cannot be input", r.Name)
			}
			r.Inputs = append(r.Inputs, file)
		case syntax.Output:
			this := destination{r, file.Delimiter}
			if earlier, taken := written[file.Name]; !taken {
				written[file.Name], r.Outputs = this, append(r.Outputs, file)
			} else if earlier != this {
				c.fail(file.Pos, "%s is already the output file of %s", file.Name, earlier.relation.Name)
			}
		}
	}
}

func (c *checker) lookUp(name syntax.Name) *relation {
	r := c.relations[name.Text]
	switch {
	case r != nil || c.err != nil:
	case name.Text == "match" || name.Text == "contains":
		c.refuse(name.Pos, "compare the results of substr", "the constraint %s is not supported", name.Text)
	default:
		c.refuse(name.Pos, c.suggestRelation(name.Text), "unknown relation %s", name.Text)
	}
	return r
}

func (c *checker) suggestRelation(unknown string) string {
	const longest = 100 // comparing two names takes the product of their lengths
	if len(c.declared) == 0 || len(unknown) > longest {
		return "declare it with .decl"
	}
	return "it has no .decl; " + suggest.Instead(unknown, slices.Sorted(maps.Keys(c.relations)))
}

func (c *checker) fileOf(d syntax.Directive) program.File {
	file := program.File{Name: d.Relation.Text + ".csv", Delimiter: "\t", Pos: d.Relation.Pos}
	if d.Kind == syntax.Input {
		file.Name = d.Relation.Text + ".facts"
	}
	for _, p := range d.Parameters {
		switch key := p.Key.Text; {
		case key == "IO" && p.Value == "file":
		case key == "IO":
			c.refuse(p.Key.Pos, "use IO=file", "IO=%s is not supported", p.Value)
		case key != "filename" && key != "delimiter":
			c.refuse(p.Key.Pos, "the parameters are IO, filename and delimiter", "unknown parameter %s", key)
		case p.Value == "" || strings.ContainsAny(p.Value, "\r\n"):
			c.fail(p.Key.Pos, "a %s can neither be empty nor hold a line break", key)
		case key == "filename":
			file.Name = filepath.Clean(p.Value)
		default:
			file.Delimiter = p.Value
		}
	}
	return file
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
		if mixed := derived[r.Relation] || r.IsInput() && len(r.Facts) > 0; !mixed {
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
	l := c.newLowering(r.Pos)
	args := l.variablesFor(r.Columns)
	l.require(&program.Atom{Pos: r.Pos, Relation: source, Args: args})
	l.emit(r, args)
	return source
}
