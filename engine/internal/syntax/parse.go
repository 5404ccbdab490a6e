package syntax

import (
	"context"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/weft/weft/ir"
)

// Parse reads a program. A fault in it is an [*ir.Error].
func Parse(ctx context.Context, filename string, text []byte) (*File, error) {
	if len(text) > maxSourceBytes {
		return nil, ir.Errorf(ir.Position{File: filename}, "the program is longer than %d bytes", maxSourceBytes).
			WithRemedy("move its facts to .input files")
	}
	definition := newLexer()
	parser := participle.MustBuild[statement](participle.Lexer(definition), participle.UseLookahead(0))
	tokens, err := scan(definition, filename, strings.TrimPrefix(string(text), "\uFEFF"))
	if err != nil {
		return nil, err
	}
	source, err := lexer.Upgrade(&tokenList{tokens})
	if err != nil {
		return nil, err
	}
	var c converter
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
	return &c.file, c.err
}

// converter builds the tree from what the grammar matched, and keeps the first
// error.
type converter struct {
	file File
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
	}
}

func (i identifier) name() Name { return Name{Pos: position(i.Pos), Text: i.Text} }

func (c *converter) relation(r *relationSyntax) {
	for _, qualifier := range r.Qualifiers {
		pos := position(qualifier.Pos)
		switch qualifier.Text {
		case "btree", "brie", "inline", "no_inline", "magic", "no_magic":
		case "eqrel":
			c.fail(ir.Errorf(pos, "eqrel is not supported").
				WithRemedy("write rules for reflexivity, symmetry and transitivity"))
		case "input", "output", "printsize":
			c.fail(ir.Errorf(pos, "%s is not a qualifier", qualifier.Text).
				WithRemedy("write the directive .%s %s", qualifier.Text, r.Names[0].Text))
		case "btree_delete":
			c.fail(subsumptionError(pos))
		default:
			c.fail(ir.Errorf(pos, "unknown qualifier %s", qualifier.Text))
		}
	}
	columns := attributes(r.Columns)
	for _, name := range r.Names {
		c.file.Relations = append(c.file.Relations, RelationDeclaration{Name: name.name(), Columns: columns})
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
	if t.Branches {
		c.fail(algebraicTypeError(position(t.Name.Pos)))
	}
	declaration := TypeDeclaration{Name: t.Name.name(), IsRecord: t.IsRecord, Fields: attributes(t.Fields)}
	if t.Parent != nil {
		declaration.Parent = new(t.Parent.name())
	}
	for _, member := range t.Members {
		declaration.Members = append(declaration.Members, member.name())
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
	if parsed.Subsumes {
		c.fail(subsumptionError(position(parsed.Heads[0].Pos)))
	}
	var clause Clause
	for _, head := range parsed.Heads {
		clause.Heads = append(clause.Heads, c.atom(head))
	}
	if parsed.Body != nil {
		clause.Body = c.body(parsed.Body)
	}
	c.file.Clauses = append(c.file.Clauses, clause)
}

func (c *converter) unquote(pos ir.Position, quoted string) string {
	const escapes, meanings = `"\'tnr`, "\"\\'\t\n\r"
	var text strings.Builder
	for rest := quoted[1 : len(quoted)-1]; ; {
		plain, escaped, found := strings.Cut(rest, `\`)
		text.WriteString(plain)
		if !found {
			return text.String()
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
