package check

import (
	"maps"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
)

// namedType is the type of a column or a field.
type namedType struct {
	name  string
	kinds kinds // one of them
	// members are the primitive types and subtypes that a scalar type unites.
	members domain
	shape   *shape // of a record, an algebraic type or a compound
	// inferred stands in for all of the above in a field of a compound.
	inferred *class

	// declaration is not nil until the type has been resolved.
	declaration *syntax.TypeDeclaration
}

// class returns a type for one use of t.
func (t *namedType) class() *class {
	switch {
	case t.inferred != nil:
		return t.inferred
	case t.kinds == record || t.kinds == algebraic:
		return &class{kinds: t.kinds, record: t.shape}
	default:
		return &class{kinds: t.kinds}
	}
}

// shapes returns those that t's values may have.
func (t *namedType) shapes() []*program.Shape {
	switch {
	case t.shape == nil:
		return nil
	case t.kinds == algebraic:
		return t.shape.branches
	default:
		return []*program.Shape{t.shape.Shape}
	}
}

// shape is a record type, a branch or a functor. An algebraic type has one too, only to list its branches.
type shape struct {
	*program.Shape
	fields   []*namedType
	branches []*program.Shape // of an algebraic type
}

type branch struct {
	*shape
	owner *namedType
}

type functorKey struct {
	name  string
	arity int
}

type functor struct {
	*shape
	declared bool // by some column, rather than only met inside a pattern
}

func primitiveTypes() map[string]*namedType {
	primitive := func(name string, k kinds) *namedType {
		return &namedType{name: name, kinds: k, members: domain{&subtype{}: true}}
	}
	numbers, symbols := primitive("number", number), primitive("symbol", symbol)
	return map[string]*namedType{
		"number": numbers, "int32": numbers, "int64": numbers,
		"symbol": symbols, "string": symbols,
		"unsigned": primitive("unsigned", unsigned),
		"float":    primitive("float", float),
	}
}

func (c *checker) newShape(name string, form program.Form) *shape {
	s := &shape{Shape: &program.Shape{ID: program.ShapeID(len(c.shapes)), Name: name, Form: form}}
	c.shapes, c.result.Shapes = append(c.shapes, s), append(c.result.Shapes, s.Shape)
	return s
}

func (c *checker) functor(name string, arity int) *functor {
	key := functorKey{name, arity}
	if c.functors[key] == nil {
		f := &functor{shape: c.newShape(name, program.CompoundForm)}
		for range arity {
			f.fields = append(f.fields, &namedType{inferred: &class{kinds: scalar | compound}})
		}
		c.functors[key] = f
	}
	return c.functors[key]
}

func (c *checker) declareTypes(declarations []syntax.TypeDeclaration) {
	for i, d := range declarations {
		// A program may redefine wirelog's aliases of the primitive types, since Souffle does not reserve them.
		if earlier := c.types[d.Name.Text]; earlier != nil && earlier.name == d.Name.Text {
			c.fail(d.Name.Pos, "type %s is already defined", d.Name.Text)
			return
		}
		t := &namedType{name: d.Name.Text, declaration: &declarations[i]}
		if d.IsRecord {
			t.kinds, t.shape, t.declaration = record, c.newShape(t.name, program.RecordForm), nil
		}
		if d.Branches != nil {
			c.declareBranches(t, d.Branches)
		}
		c.types[t.name] = t
	}
	for _, d := range declarations {
		c.defineFields(c.resolve(d.Name, 0).shape, d.Name, d.Fields)
		for _, b := range d.Branches {
			c.defineFields(c.branches[b.Name.Text].shape, b.Name, b.Fields)
		}
	}
}

func (c *checker) declareBranches(t *namedType, declarations []syntax.BranchDeclaration) {
	t.kinds, t.shape, t.declaration = algebraic, &shape{Shape: &program.Shape{Name: t.name}}, nil
	for _, d := range declarations {
		if earlier := c.branches[d.Name.Text]; earlier != nil {
			c.fail(d.Name.Pos, "%s is already a branch of %s", d.Name.Text, earlier.owner.name)
		}
		b := &branch{c.newShape(d.Name.Text, program.BranchForm), t}
		c.branches[d.Name.Text], t.shape.branches = b, append(t.shape.branches, b.Shape)
	}
}

func (c *checker) defineFields(s *shape, owner syntax.Name, fields []syntax.Attribute) {
	c.checkAttributes(owner, fields)
	for _, field := range fields {
		if field.IsCompound {
			c.fail(field.Type.Pos, "a record cannot hold a compound")
		}
		s.fields = append(s.fields, c.resolve(field.Type, 0))
	}
}

func (c *checker) checkAttributes(owner syntax.Name, attributes []syntax.Attribute) {
	if len(attributes) > maxColumns {
		c.fail(owner.Pos, "%s has more than %d attributes", owner.Text, maxColumns)
	}
	seen := map[string]bool{}
	for _, a := range attributes {
		if seen[a.Name.Text] {
			c.fail(a.Name.Pos, "%s has two attributes called %s", owner.Text, a.Name.Text)
		}
		seen[a.Name.Text] = true
	}
}

// resolve finds a type, working out its definition on first use.
func (c *checker) resolve(name syntax.Name, depth int) *namedType {
	t := c.types[name.Text]
	switch {
	case t == nil:
		c.refuse(name.Pos, "use number, unsigned, float, symbol or a type from .type", "unknown type %s", name.Text)
		return c.types["number"]
	case t.declaration == nil:
		return t
	case depth > maxTypeDepth || c.err != nil:
		c.fail(name.Pos, "type %s is defined by itself, or through more than %d others", name.Text, maxTypeDepth)
		return c.types["number"]
	case t.declaration.Parent != nil:
		c.defineSubtype(t, *t.declaration.Parent, depth)
	default:
		c.defineUnion(t, t.declaration.Members, depth)
	}
	t.declaration = nil
	return t
}

func (c *checker) defineSubtype(t *namedType, parentName syntax.Name, depth int) {
	parent := c.resolve(parentName, depth+1)
	if len(parent.members) != 1 {
		c.fail(parentName.Pos, "%s is a union or a record, which can have no subtype", parentName.Text)
	}
	t.kinds = parent.kinds
	for base := range parent.members {
		if base.depth == maxTypeDepth {
			c.fail(parentName.Pos, "subtypes nest more than %d deep", maxTypeDepth)
		}
		t.members = domain{&subtype{parent: base, depth: base.depth + 1}: true}
	}
}

func (c *checker) defineUnion(t *namedType, names []syntax.Name, depth int) {
	t.members = domain{}
	for i, name := range names {
		member := c.resolve(name, depth+1)
		if i > 0 && (member.kinds != t.kinds || member.shape != nil) {
			c.fail(name.Pos, "type error: the members of union %s must come from one primitive type", t.name)
		}
		t.kinds, t.shape = member.kinds, member.shape
		maps.Copy(t.members, member.members)
		if len(t.members) > maxUnionMembers {
			c.fail(name.Pos, "union %s has more than %d members", t.name, maxUnionMembers)
			return
		}
	}
}
