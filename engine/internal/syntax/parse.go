package syntax

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/weft/weft/ir"
)

// Parse reads a program and the files that it includes, and replaces the instances of
// components by what they hold. A fault in it is an [*ir.Error].
func Parse(ctx context.Context, filename string, text []byte, options Options) (*File, error) {
	definition := newLexer()
	parser := participle.MustBuild[statement](participle.Lexer(definition), participle.UseLookahead(0))
	preprocessed, err := preprocess(ctx, definition, filename, text, options)
	if err != nil {
		return nil, err
	}
	tokens, err := scan(preprocessed.types, preprocessed.output)
	if err != nil {
		return nil, err
	}
	source, err := lexer.Upgrade(&tokenList{tokens})
	if err != nil {
		return nil, err
	}
	c := converter{file: &component{}}
	for c.err == nil && !source.Peek().EOF() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := badStart(*source); err != nil {
			return nil, err
		}
		parsed, err := parser.ParseFromLexer(source, participle.AllowTrailing(true))
		if err != nil {
			return nil, syntaxError(err, tokens)
		}
		c.statement(parsed)
	}
	if c.file.enclosing != nil {
		c.fail(ir.Errorf(c.file.name.Pos, "component %s has no closing brace", c.file.name.Text))
	}
	if c.err != nil {
		return nil, c.err
	}
	file := (&flattener{converter: &c}).collect(c.file, nil, nil)
	file.Warnings = preprocessed.warnings
	return &file, c.err
}

// converter builds the tree from what the grammar matched, and keeps the first
// error.
type converter struct {
	file *component // the innermost that is open
	err  error
}

func (c *converter) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *converter) statement(s *statement) {
	switch {
	case s.Relation != nil:
		c.relation(s.Relation)
	case s.Type != nil:
		c.typeDeclaration(s.Type)
	case s.OldType != nil:
		c.oldType(s.OldType.Name, strings.TrimSuffix(s.OldType.Directive[1:], "_type"))
	case s.Directive != nil:
		c.directive(s.Directive)
	case s.Clause != nil:
		c.clause(s.Clause)
	case s.Plans != nil:
		c.plans(s.Plans)
	case s.Component != nil:
		c.openComponent(mapped(s.Component, componentUseSyntax.use))
	case s.Closing != nil && c.file.enclosing == nil:
		c.fail(ir.Errorf(position(s.Closing.Pos), "syntax error: unexpected '}'"))
	case s.Closing != nil:
		c.file = c.file.enclosing
	case s.Instance != nil:
		c.file.instances = append(c.file.instances, instance{s.Instance.Name.name(), s.Instance.Use.use()})
	case s.Override != nil:
		c.file.overrides = append(c.file.overrides, s.Override.name())
	}
}

func (u componentUseSyntax) use() componentUse {
	return componentUse{u.Name.name(), mapped(u.Arguments, identifier.name)}
}

// openComponent takes a component's name and parameters, and then its bases.
func (c *converter) openComponent(heading []componentUse) {
	opened := &component{name: heading[0].name, parameters: heading[0].arguments, bases: heading[1:], enclosing: c.file}
	if slices.ContainsFunc(c.file.nested, func(other *component) bool { return other.name.Text == opened.name.Text }) {
		c.fail(ir.Errorf(opened.name.Pos, "component %s is already declared", opened.name.Text))
	}
	c.file.nested = append(c.file.nested, opened)
	c.file = opened
}

func (c *converter) plans(parsed []planSyntax) {
	if len(c.file.Clauses) == 0 {
		c.fail(ir.Errorf(position(parsed[0].Pos), ".plan must follow a rule"))
		return
	}
	c.file.Clauses[len(c.file.Clauses)-1].Plans = mapped(parsed, func(p planSyntax) Plan { return Plan{position(p.Pos), p.Version, p.Order} })
}

func (i identifier) name() Name { return Name{Pos: position(i.Pos), Text: i.Text} }

func (c *converter) relation(r *relationSyntax) {
	declaration := RelationDeclaration{Columns: attributes(r.Columns)}
	for _, qualifier := range r.Qualifiers {
		switch q := Qualifier(qualifier.Text); q {
		case "btree", "btree_delete", "brie", "no_inline":
		case Equivalence, Inline, Magic, NoMagic, Overridable:
			declaration.Qualifiers = append(declaration.Qualifiers, q)
		case "input", "output", "printsize":
			c.directive(&directiveSyntax{Kind: "." + qualifier.Text, Names: r.Names})
		default:
			c.fail(ir.Errorf(position(qualifier.Pos), "unknown qualifier %s", qualifier.Text))
		}
	}
	declaration.Domains = mapped(r.Domains, func(d domainSyntax) []Name { return mapped(d.Columns, identifier.name) })
	for _, name := range r.Names {
		declaration.Name = name.name()
		c.file.Relations = append(c.file.Relations, declaration)
	}
}

func attributes(parsed []attributeSyntax) []Attribute {
	result := make([]Attribute, len(parsed))
	for i, a := range parsed {
		result[i] = Attribute{Name: a.Name.name(), Type: a.Type.name(), Inline: a.Storage == "inline"}
		if a.Arity != "" {
			// What is no small decimal number gives an arity that the checker refuses.
			result[i].Arity, _ = strconv.Atoi(a.Arity)
			result[i].IsCompound = true
		}
	}
	return result
}

func (c *converter) oldType(name identifier, primitive string) {
	c.typeDeclaration(&typeSyntax{Name: name, Parent: &identifier{Pos: name.Pos, Text: primitive}})
}

func (c *converter) typeDeclaration(t *typeSyntax) {
	if t.Parent == nil && t.Members == nil && !t.IsRecord {
		c.oldType(t.Name, "symbol")
		return
	}
	declaration := TypeDeclaration{Name: t.Name.name(), IsRecord: t.IsRecord, Fields: attributes(t.Fields)}
	if t.Parent != nil {
		declaration.Parent = new(t.Parent.name())
	}
	for _, member := range t.Members {
		switch name := member.Name.name(); {
		case member.IsBranch != t.Members[0].IsBranch:
			c.fail(ir.Errorf(name.Pos, "type %s mixes branches and types", t.Name.Text).WithRemedy("write a branch without fields as Name {}"))
		case member.IsBranch:
			declaration.Branches = append(declaration.Branches, BranchDeclaration{name, attributes(member.Fields)})
		default:
			declaration.Members = append(declaration.Members, name)
		}
	}
	c.file.Types = append(c.file.Types, declaration)
}

func (c *converter) directive(d *directiveSyntax) {
	var parameters []Parameter
	for _, p := range d.Parameters {
		value := p.Value.Value
		if strings.HasPrefix(value, `"`) {
			value = c.unquote(position(p.Value.Pos), value)
		}
		parameters = append(parameters, Parameter{Key: p.Key.name(), Value: value})
	}
	for _, name := range d.Names {
		c.file.Directives = append(c.file.Directives,
			Directive{Kind: DirectiveKind(d.Kind), Relation: name.name(), Parameters: parameters})
	}
}

func (c *converter) clause(parsed *clauseSyntax) {
	var clause Clause
	if parsed.Dominant != nil {
		clause.Dominant = c.atom(parsed.Dominant)
	}
	for _, head := range parsed.Heads {
		clause.Heads = append(clause.Heads, c.atom(head))
	}
	if parsed.Body != nil {
		clause.Body = c.body(parsed.Body)
	}
	c.file.Clauses = append(c.file.Clauses, clause)
}

func (c *converter) unquote(pos ir.Position, quoted string) string {
	const escapes, meanings = `"\'abfnrtv`, "\"\\'\a\b\f\n\r\t\v"
	var text strings.Builder
	for rest := quoted[1 : len(quoted)-1]; ; {
		plain, escaped, found := strings.Cut(rest, `\`)
		text.WriteString(plain)
		if !found {
			return text.String()
		}
		if escaped[0] == '\n' {
			rest = escaped[1:] // the string goes on in the next line
			continue
		}
		which := strings.IndexByte(escapes, escaped[0])
		if which < 0 {
			c.fail(ir.Errorf(pos, `unknown escape \%.1s`, escaped).WithRemedy(`write a backslash as \\`))
			return ""
		}
		text.WriteByte(meanings[which])
		rest = escaped[1:]
	}
}

func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
