package syntax

import (
	"maps"
	"slices"

	"github.com/weft/weft/ir"
)

// Limits on the instantiation of components.
const (
	maxComponentDepth = 64
	// maxCopies counts each part of a declaration or a rule once for every instance that it lies in.
	maxCopies = 1 << 22
)

// component is a .comp, or the whole program.
type component struct {
	File
	name       Name
	parameters []Name
	bases      []componentUse
	overrides  []Name
	instances  []instance
	nested     []*component
	enclosing  *component
}

// componentUse names a component and gives its arguments.
type componentUse struct {
	name      Name
	arguments []Name
}

// instance is an .init.
type instance struct {
	name Name
	use  componentUse
}

// argument is the value of a component's parameter: the name of a type or of a component, and where it was written.
type argument struct {
	name  string
	scope *component
}

type arguments map[string]argument

func (a arguments) resolve(name string, scope *component) argument {
	if given, isParameter := a[name]; isParameter {
		return given
	}
	return argument{name, scope}
}

// flattener replaces instances by what they hold. As in Souffle, names are qualified from the
// inside out, so a name means the declaration in the innermost instance that has one.
type flattener struct {
	*converter
	depth, copies int
}

// collect returns what a component holds, with its bases and its instances. Its own rules for the
// relations that its heirs override are left out; as in Souffle, those of its instances are not.
func (f *flattener) collect(c *component, given arguments, overridden []Name) File {
	var all File
	for _, base := range c.bases {
		all.add(f.use(base, c, given, slices.Concat(overridden, c.overrides)))
	}
	for _, name := range c.overrides {
		f.requireOverridable(all, name)
	}
	for _, i := range c.instances {
		all.add(f.qualify(f.use(i.use, c, given, nil), i.name))
	}
	own := f.rename(c.File, func(space namespace, name string) string {
		if space == typeNames {
			return given.resolve(name, c).name
		}
		return name
	})
	for _, name := range overridden {
		own.dropRules(name)
	}
	all.add(own)
	return all
}

func (f *File) add(other File) {
	f.Types, f.Relations = append(f.Types, other.Types...), append(f.Relations, other.Relations...)
	f.Directives, f.Clauses = append(f.Directives, other.Directives...), append(f.Clauses, other.Clauses...)
}

func (f *flattener) use(u componentUse, scope *component, given arguments, overridden []Name) File {
	wanted := given.resolve(u.name.Text, scope)
	c := scope.find(wanted.name)
	if c == nil {
		c = wanted.scope.find(wanted.name)
	}
	switch f.copies++; {
	case c == nil:
		f.fail(ir.Errorf(u.name.Pos, "unknown component %s", wanted.name).WithRemedy("declare it with .comp"))
	case len(u.arguments) != len(c.parameters):
		f.fail(ir.Errorf(u.name.Pos, "component %s has %d parameters, not %d", wanted.name, len(c.parameters), len(u.arguments)))
	case f.depth == maxComponentDepth:
		f.fail(ir.Errorf(u.name.Pos, "component %s holds or inherits itself, or components nest more than %d deep", wanted.name, maxComponentDepth))
	case f.copies > maxCopies:
		f.fail(ir.Errorf(u.name.Pos, "the components expand to more than %d terms", maxCopies))
	}
	if f.err != nil {
		return File{}
	}
	passed := arguments{}
	if c.enclosing.enclosing != nil {
		// A nested component sees the parameters of those around it.
		maps.Copy(passed, given)
	}
	for i, parameter := range c.parameters {
		passed[parameter.Text] = given.resolve(u.arguments[i].Text, scope)
	}
	f.depth++
	defer func() { f.depth-- }()
	return f.collect(c, passed, overridden)
}

// find looks for a component in c, in those that it inherits from, and in those around it.
func (c *component) find(name string) *component {
	return c.search(name, map[componentSearch]bool{})
}

type componentSearch struct {
	scope *component
	name  string
}

func (c *component) search(name string, tried map[componentSearch]bool) *component {
	if c == nil || tried[componentSearch{c, name}] {
		return nil
	}
	tried[componentSearch{c, name}] = true
	if at := slices.IndexFunc(c.nested, func(n *component) bool { return n.name.Text == name }); at >= 0 {
		return c.nested[at]
	}
	for _, base := range c.bases {
		if found := c.enclosing.find(base.name.Text).search(name, tried); found != nil {
			return found
		}
	}
	return c.enclosing.search(name, tried)
}

func (f *flattener) requireOverridable(inherited File, name Name) {
	if !slices.ContainsFunc(inherited.Relations, func(r RelationDeclaration) bool { return r.Name.Text == name.Text && r.Has(Overridable) }) {
		f.fail(ir.Errorf(name.Pos, "this component inherits no overridable relation %s", name.Text).
			WithRemedy("put overridable after its declaration in a base component"))
	}
}

// dropRules removes the rules and facts of a relation.
func (f *File) dropRules(name Name) {
	for i := range f.Clauses {
		heads := &f.Clauses[i].Heads
		*heads = slices.DeleteFunc(*heads, func(head *Term) bool { return head.Text == name.Text })
	}
	f.Clauses = slices.DeleteFunc(f.Clauses, func(c Clause) bool { return len(c.Heads) == 0 })
}

type namespace uint8

const (
	typeNames namespace = iota
	relationNames
	branchNames
)

// qualify puts an instance's name before those of all that it declares.
func (f *flattener) qualify(content File, instance Name) File {
	declared := map[namespace]map[string]bool{typeNames: {}, relationNames: {}, branchNames: {}}
	for _, t := range content.Types {
		declared[typeNames][t.Name.Text] = true
		for _, branch := range t.Branches {
			declared[branchNames][branch.Name.Text] = true
		}
	}
	for _, r := range content.Relations {
		declared[relationNames][r.Name.Text] = true
	}
	return f.rename(content, func(space namespace, name string) string {
		if declared[space][name] {
			return instance.Text + "." + name
		}
		return name
	})
}

// renaming gives the new form of a name.
type renaming func(space namespace, name string) string

func (r renaming) name(space namespace, n Name) Name { return Name{n.Pos, r(space, n.Text)} }

func (r renaming) attribute(a Attribute) Attribute {
	if !a.IsCompound {
		a.Type = r.name(typeNames, a.Type)
	}
	return a
}

func (r renaming) typeDeclaration(t TypeDeclaration) TypeDeclaration {
	t.Name, t.Fields = r.name(typeNames, t.Name), mapped(t.Fields, r.attribute)
	if t.Parent != nil {
		t.Parent = new(r.name(typeNames, *t.Parent))
	}
	t.Members = mapped(t.Members, func(member Name) Name { return r.name(typeNames, member) })
	t.Branches = mapped(t.Branches, func(b BranchDeclaration) BranchDeclaration {
		return BranchDeclaration{r.name(branchNames, b.Name), mapped(b.Fields, r.attribute)}
	})
	return t
}

// rename returns a copy of some content with other names.
func (f *flattener) rename(content File, to renaming) File {
	r := renaming(func(space namespace, name string) string {
		f.copies++
		return to(space, name)
	})
	term := func(t *Term) *Term {
		switch f.copies++; t.Kind {
		case Predicate:
			t.Text = r(relationNames, t.Text)
		case Branch:
			t.Text = r(branchNames, t.Text)
		case Cast:
			t.Text = r(typeNames, t.Text)
		}
		return t
	}
	return File{
		Types: mapped(content.Types, r.typeDeclaration),
		Relations: mapped(content.Relations, func(d RelationDeclaration) RelationDeclaration {
			d.Name, d.Columns = r.name(relationNames, d.Name), mapped(d.Columns, r.attribute)
			return d
		}),
		Directives: mapped(content.Directives, func(d Directive) Directive {
			d.Relation = r.name(relationNames, d.Relation)
			return d
		}),
		Clauses: mapped(content.Clauses, func(c Clause) Clause { return c.Rewrite(term) }),
	}
}
