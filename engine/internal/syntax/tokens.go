package syntax

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/weft/weft/ir"
)

// Limits on the text of a program.
const (
	maxSourceBytes     = 1 << 20
	maxStatementTokens = 10_000
	maxNesting         = 128
)

func newLexer() *lexer.StatefulDefinition {
	return lexer.MustSimple([]lexer.SimpleRule{
		{Name: "Space", Pattern: `[ \t\r\n\f]+`},
		{Name: "Bracket", Pattern: `[()\[\]{}]`},
		{Name: "Choice", Pattern: `choice-domain\b`},
		{Name: "Ident", Pattern: `[\pL_?][\pL\pM\pN_?]*`},
		{Name: "Real", Pattern: `\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE][-+]?\d+)`},
		{Name: "Integer", Pattern: `(?:0x[\da-fA-F]+|0b[01]+|\d+)u?`},
		{Name: "String", Pattern: `"(?:\\.|[^"\\\n])*"`},
		{Name: "Directive", Pattern: `\.(?:decl|type|number_type|symbol_type|input|output|printsize|plan|pragma|query|` +
			`comp|init|override|functor|include|limitsize)\b`},
		{Name: "Preprocessor", Pattern: `#(?:include|define|ifdef|ifndef|if)\b|#[ \t]+include[ \t]*["<]`},
		{Name: "Comment", Pattern: `(?://|#)[^\n]*|/\*(?s:.*?)\*/`},
		{Name: "Unclosed", Pattern: `/\*|"`},
		{Name: "Punct", Pattern: `:-|<:|<=|>=|!=|[-+*/%^=<>!,;:.|]`},
		{Name: "Stray", Pattern: `.`},
		// Never matched: markAggregates gives this type to identifiers.
		{Name: "Fold", Pattern: `\x00`},
	})
}

// tokenList is a lexer over tokens that have been read already.
type tokenList struct{ rest []lexer.Token }

func (l *tokenList) Next() (lexer.Token, error) {
	token := l.rest[0]
	if !token.EOF() {
		l.rest = l.rest[1:]
	}
	return token, nil
}

// scanner reads the tokens that matter, and refuses what no grammar rule could
// explain as well.
type scanner struct {
	types map[string]lexer.TokenType
	// depth and length describe the current statement.
	depth, length int
}

func scan(definition lexer.Definition, filename, text string) ([]lexer.Token, error) {
	source, err := definition.Lex(filename, strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	s := scanner{types: definition.Symbols()}
	var tokens []lexer.Token
	for {
		token, err := source.Next()
		if err != nil {
			return nil, err
		}
		if token.Type == s.types["Space"] || token.Type == s.types["Comment"] {
			continue
		}
		if err := errors.Join(s.refuse(token), s.measure(token)); err != nil {
			return nil, err
		}
		tokens = append(tokens, token)
		if token.EOF() {
			s.markAggregates(tokens)
			return tokens, nil
		}
	}
}

// measure bounds statements, and with them the recursion of every later stage.
func (s *scanner) measure(token lexer.Token) error {
	s.length++
	switch {
	case token.Value == "." || token.Type == s.types["Directive"]:
		s.depth, s.length = 0, 0
	case opens(token):
		s.depth++
	case closes(token):
		s.depth--
	}
	if s.depth > maxNesting {
		return ir.Errorf(position(token.Pos), "brackets nest more than %d deep", maxNesting)
	}
	if s.length > maxStatementTokens {
		return ir.Errorf(position(token.Pos), "a statement has more than %d tokens", maxStatementTokens).
			WithRemedy("split it into several rules")
	}
	return nil
}

func opens(token lexer.Token) bool {
	return token.Value == "(" || token.Value == "[" || token.Value == "{"
}

func closes(token lexer.Token) bool {
	return token.Value == ")" || token.Value == "]" || token.Value == "}"
}

// markAggregates finds the words that begin an aggregate. Only a later colon
// tells "min (a) + b : r(a, b)" from the function or the variable min, and
// looking for it here saves the parser from backtracking.
func (s *scanner) markAggregates(tokens []lexer.Token) {
	var candidates []int // in the current expression, at the current depth
	var enclosing [][]int
	for i, token := range tokens {
		switch token.Value {
		case "count", "sum", "min", "max", "mean":
			if token.Value != "count" || tokens[i+1].Value == ":" {
				candidates = append(candidates, i)
			}
		case "(", "[", "{":
			enclosing, candidates = append(enclosing, candidates), nil
		case ")", "]", "}":
			if last := len(enclosing) - 1; last >= 0 {
				enclosing, candidates = enclosing[:last], enclosing[last]
			}
		case ",", ";", ".", ":-", "=", "!=", "<", "<=", ">", ">=":
			candidates = nil
		case ":":
			if len(candidates) > 0 {
				owner := s.ownerOfColon(tokens, candidates)
				tokens[candidates[owner]].Type = s.types["Fold"]
				candidates = candidates[:owner]
			}
		}
	}
}

// ownerOfColon picks the last candidate that can be nothing but an aggregate,
// or else the first.
func (s *scanner) ownerOfColon(tokens []lexer.Token, candidates []int) int {
	for i, at := range slices.Backward(candidates) {
		next := tokens[at+1]
		startsOperand := next.Type != s.types["Punct"] && next.Type != s.types["Bracket"]
		if tokens[at].Value == "count" || startsOperand {
			return i
		}
	}
	return 0
}

func position(pos lexer.Position) ir.Position {
	return ir.Position{File: pos.Filename, Line: int32(pos.Line), Column: int32(pos.Column)}
}
