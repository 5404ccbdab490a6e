package syntax

import (
	"errors"
	"slices"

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
	return lexer.MustStateful(lexer.Rules{
		"Root": {
			{Name: "Break", Pattern: `\n\s*`},
			{Name: "Control", Pattern: `#[ \t]*(?:define|undef|include|if|ifdef|ifndef|elif|else|endif|error|warning|pragma)\b`, Action: lexer.Push("Line")},
			{Name: "HashComment", Pattern: `#[^\n]*`},
			lexer.Include("Text"),
		},
		// The rest of a line for the preprocessor.
		"Line": {
			{Name: "End", Pattern: `\n`, Action: lexer.Pop()},
			{Name: "Operator", Pattern: `##|&&|\|\||==|<<|>>|\.\.\.`},
			lexer.Include("Text"),
		},
		"Text": {
			{Name: "Space", Pattern: `[ \t\f\v]+|\\[ \t]*\n`},
			{Name: "Bracket", Pattern: `[()\[\]{}]`},
			{Name: "Choice", Pattern: `choice-domain\b`},
			{Name: "Ident", Pattern: `[\pL_?][\pL\pM\pN_?]*`},
			{Name: "Address", Pattern: `\d+\.\d+\.\d+\.\d+`},
			{Name: "Real", Pattern: `\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE][-+]?\d+)`},
			{Name: "Integer", Pattern: `(?:0x[\da-fA-F]+|0b[01]+|\d+)u?`},
			{Name: "String", Pattern: `"(?:\\(?s:.)|[^"\\\n])*"`},
			{Name: "Directive", Pattern: `\.(?:decl|type|number_type|symbol_type|input|output|printsize|plan|pragma|query|` +
				`comp|init|override|functor|lattice|include|once|limitsize)\b`},
			{Name: "Comment", Pattern: `//[^\n]*|/\*(?s:.*?)\*/`},
			{Name: "Unclosed", Pattern: `/\*|"`},
			{Name: "Punct", Pattern: `:-|<:|<=|>=|!=|[-+*/%^=<>!,;:.|$]`},
			{Name: "Stray", Pattern: `.`},
			// Never matched: markAggregates gives this type to identifiers.
			{Name: "Fold", Pattern: `\x00`},
		},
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

func scan(types map[string]lexer.TokenType, preprocessed []token) ([]lexer.Token, error) {
	s := scanner{types: types}
	tokens := s.joinNames(preprocessed)
	for _, token := range tokens {
		if err := errors.Join(s.refuse(token), s.measure(token)); err != nil {
			return nil, err
		}
	}
	s.markAggregates(tokens)
	return tokens, nil
}

// joinNames makes one token of each qualified name. A dot also ends a rule, so it is part of a
// name only if it touches both sides and the first is something that the program declares.
func (s *scanner) joinNames(tokens []token) []lexer.Token {
	qualifiers := map[string]bool{}
	for i, t := range tokens {
		if t.Value == ".init" || t.Value == ".decl" || t.Value == ".type" {
			qualifiers[tokens[i+1].Value] = qualifiers[tokens[i+1].Value] || t.Value == ".init" || s.continuation(tokens[i+2:]) > 0
		}
	}
	var joined []lexer.Token
	for len(tokens) > 0 {
		first, length := tokens[0].Token, 1
		for qualifiers[first.Value] && s.continuation(tokens[length:]) > 0 {
			length += s.continuation(tokens[length:])
		}
		first.Value = spell(tokens[:length])
		joined, tokens = append(joined, first), tokens[length:]
	}
	return joined
}

// continuation returns how many tokens make the next part of a qualified name.
func (s *scanner) continuation(rest []token) int {
	switch {
	case len(rest) < 2 || rest[0].spaced:
		return 0
	case rest[0].Type == s.types["Directive"]:
		return 1
	case rest[0].Value == "." && rest[1].Type == s.types["Ident"] && !rest[1].spaced:
		return 2
	default:
		return 0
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
