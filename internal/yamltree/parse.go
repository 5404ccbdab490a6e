package yamltree

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/weft/weft/ir"
)

// document converts the syntax of one file.
type document struct {
	filename string
	lines    []int32 // the numbers of those that are not blank
}

// Parse reads one YAML document without anchors or tags. Blank lines mean nothing,
// even within a scalar.
func Parse(filename string, text []byte) (*Value, error) {
	d := document{filename: filename}
	start := ir.Position{File: filename, Line: 1, Column: 1}
	if len(text) > MaxBytes {
		return nil, ir.Errorf(start, "the description is larger than %d bytes", MaxBytes)
	}
	source, err := d.screenLines(strings.TrimPrefix(string(text), "\ufeff"))
	if err != nil {
		return nil, err
	}
	tokens := slices.DeleteFunc(lexer.Tokenize(source), func(at *token.Token) bool { return at.Type == token.CommentType })
	if err := d.screen(tokens); err != nil {
		return nil, err
	}
	file, err := parseWithoutKeys(tokens)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, ir.Errorf(d.position(syntax.GetToken()), "invalid YAML: %s", syntax.GetMessage())
	}
	if err != nil {
		return nil, ir.Errorf(start, "invalid YAML: %w", err)
	}
	if len(file.Docs) > 1 {
		return nil, ir.Errorf(d.position(file.Docs[1].Start), "a file holds one YAML document")
	}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil, ir.Errorf(start, "the description is empty")
	}
	return d.convert(file.Docs[0].Body)
}

// parseWithoutKeys hides the keys' text from the parser, which would copy it into
// the path of every value below.
func parseWithoutKeys(tokens token.Tokens) (*ast.File, error) {
	hidden := map[*token.Token]string{}
	for i := 1; i < len(tokens); i++ {
		if key := tokens[i-1]; tokens[i].Type == token.MappingValueType {
			hidden[key], key.Value = key.Value, "k"
		}
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	for key, text := range hidden {
		key.Value = text
	}
	return file, err
}

func (d document) position(at *token.Token) ir.Position {
	if at == nil || at.Position == nil || len(d.lines) == 0 {
		return ir.Position{File: d.filename, Line: 1, Column: 1}
	}
	line := min(max(at.Position.Line, 1), len(d.lines))
	return ir.Position{File: d.filename, Line: d.lines[line-1], Column: int32(at.Position.Column)}
}

func (d document) convert(node ast.Node) (*Value, error) {
	pos := d.position(node.GetToken())
	switch node := node.(type) {
	case *ast.MappingNode:
		return d.convertMap(pos, node.Values)
	case *ast.MappingValueNode:
		return d.convertMap(pos, []*ast.MappingValueNode{node})
	case *ast.SequenceNode:
		return d.convertList(pos, node.Values)
	case *ast.LiteralNode:
		return &Value{Pos: pos, Text: strings.TrimSpace(node.Value.Value)}, nil
	case *ast.NullNode:
		return nil, missingValue(pos)
	case ast.ScalarNode:
		return &Value{Pos: pos, Text: node.GetToken().Value}, nil
	default:
		return nil, ir.Errorf(pos, "YAML's %s is not supported", node.Type())
	}
}

func (d document) convertMap(pos ir.Position, entries []*ast.MappingValueNode) (*Value, error) {
	result := &Value{Shape: Map, Pos: pos}
	seen := map[string]bool{}
	for _, entry := range entries {
		key := entry.Key.GetToken()
		if seen[key.Value] {
			return nil, ir.Errorf(d.position(key), "key %.70q appears twice", key.Value)
		}
		seen[key.Value] = true
		value, err := d.convert(entry.Value)
		if err != nil {
			return nil, err
		}
		result.Fields = append(result.Fields, Field{Key: key.Value, Pos: d.position(key), Value: value})
	}
	if len(entries) > 0 {
		result.Pos = result.Fields[0].Pos
	}
	return result, nil
}

func (d document) convertList(pos ir.Position, nodes []ast.Node) (*Value, error) {
	result := &Value{Shape: List, Pos: pos}
	for _, node := range nodes {
		item, err := d.convert(node)
		if err != nil {
			return nil, err
		}
		result.Items = append(result.Items, item)
	}
	return result, nil
}
